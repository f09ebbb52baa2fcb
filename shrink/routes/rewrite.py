"""Putting a prefix before the reduced commands of a shell line, and changing nothing else in it."""

from __future__ import annotations

import os

from shrink.engine import outcomes, shell_state
from shrink.engine.patterns import is_setting
from shrink.shells.bash import quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shrink.routes.steps import Plan, Step

_LONGEST_ARGUMENT = 128 * 1024  # Linux refuses to start `bash -c LINE` with a longer one


def limit(plan: Plan) -> None:
    whole_line = shell_state.why_unpredictable(plan.commands)
    for step in plan.steps:
        if step.reduced and (reason := whole_line or _refuses_prefix(step, plan.line)):
            step.leave_raw(reason)


def _refuses_prefix(step: Step, line: str) -> str:
    command = step.command
    if command.fed == outcomes.REDIRECTED or command.substitutes:
        return "it reads a file or holds a substitution"
    if any(map(is_setting, [*step.assigned, *command.argv[: command.assignments]])):
        return "its variables would reach shrink too"
    for stage in command.pipeline:
        program = stage.program
        if program in shell_state.BUILTINS or f"BASH_FUNC_{program}%%" in os.environ:
            return f"{program} is the shell's own"
        if "/" not in program and not line.startswith(program, stage.program_start):
            return "a quoted name asks for the plain program"
    return ""


def rewritten(plan: Plan, prefix: list[str]) -> str:
    """The line with `prefix`, which takes `shrink run`'s options, before each reduced command."""
    line, pieces, position = plan.line, [], 0
    for command in (step.command for step in plan.steps if step.reduced):
        earlier = " | ".join(line[stage.start : stage.end] for stage in command.pipeline[:-1])
        words = [*prefix, *(["--after", earlier] if earlier else []), "--"]
        pieces += [line[position : command.program_start], " ".join(map(_as_word, words)), " "]
        position = command.program_start
    result = "".join(pieces) + line[position:]
    return line if len(os.fsencode(line)) < _LONGEST_ARGUMENT <= len(os.fsencode(result)) else result


def _as_word(text: str) -> str:
    return text if text and all(each.isalnum() or each in "/._-" for each in text) else quote(text)
