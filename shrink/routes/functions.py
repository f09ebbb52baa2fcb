"""Which commands of a line the shell functions reach. A generated test holds the real shells to this."""

from __future__ import annotations

from shrink.engine import outcomes
from shrink.routes import stages
from shrink.routes.pipelines import SELECTORS
from shrink.shells import SHELLS, functions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shrink.engine.scanner import Command
    from shrink.routes.steps import Plan

_LOOKUPS = ("type", "which", "hash", "whence", "where", "command -v", "command -V", "command -pv")
_PRINT_FILES = ("cat", "head", "tail")
_LIST_PROCESSES = ("ps", "pgrep", "pstree", "top")
_QUICK = ("grep", "egrep", "fgrep", "rg", "head", "tail", "cat", "ls", "find", "git")
_LONGEST_LINE = 4000


def limit(plan: Plan) -> None:
    whole_line = next(filter(None, map(_spoils_the_line, plan.commands)), "")
    if sum(each.end - each.start for each in plan.commands) > _LONGEST_LINE:
        whole_line = f"the shell reads no more than {_LONGEST_LINE:,} bytes of a line, apart from heredocs"
    for step in plan.steps:
        if step.reduced and (reason := whole_line or _out_of_reach(step.command, plan)):
            step.leave_raw(reason)


def _spoils_the_line(command: Command) -> str:
    if command.obstacle == outcomes.BACKGROUND:
        return "a function would change what `&` starts, so the whole line stays raw"
    text = " ".join(command.argv[command.assignments :]) + " "
    inner = " ".join(command.argv) if command.substitutes else ""
    for lookup in _LOOKUPS:
        if text.startswith(f"{lookup} ") or f"$({lookup} " in inner or f"`{lookup} " in inner:
            return f"a function would change what `{lookup}` says, so the whole line stays raw"
    return ""


def _out_of_reach(command: Command, plan: Plan) -> str:
    producer = command.pipeline[0]
    reason = SHELLS[plan.shell].out_of_reach(command, plan.commands)
    is_quick = command.looped and plan.shell != "fish" and producer.program in _QUICK
    if is_quick and (producer is not command or _is_brief(command)):
        return "a loop would start shrink again and again for a line or two"
    if reason or producer is command:
        return reason or _lacks_function(command.program, plan)
    if any(each.program in _LIST_PROCESSES and each.obstacle == outcomes.PIPED for each in plan.commands):
        return "a list of processes would show shrink, so the line's pipelines stay exact"
    if any(each.program == "eval" and not each.expands for each in plan.commands):
        return "`eval` may hold another pipeline with the same end"
    if not stages.among(command.argv[command.assignments :], plan.commands):
        return "another command on the line is spelled like its last stage"
    if command.program not in SELECTORS:
        return _lacks_function(command.program, plan)
    if producer.program in _PRINT_FILES:
        return f"what {producer.program} prints into a pipe stays exact"
    return _lacks_function(producer.program, plan)


def _is_brief(command: Command) -> bool:
    given = command.argv[command.assignments + 1 :]
    if command.program in ("head", "tail"):
        return any(word.removeprefix("-n").removeprefix("-") in list("123456789") for word in given)
    letters = set("".join(word for word in given if word[:1] == "-" and word[:2] != "--"))
    if not command.program.endswith("grep") or "--recursive" in given or letters & set("rR"):
        return False
    return "--count" in given or bool(letters & set("clLm"))


def _lacks_function(program: str, plan: Plan) -> str:
    names, name = plan.gate.snapshot.names, program.rpartition("/")[2]
    is_own = "/" in program[1:] and "+own" in names and not program.startswith("/")
    is_other = "+others" in names and f"-{name}" not in names
    has_one = (name in names and functions.can_be_function(name)) or is_own or is_other
    return "" if has_one and functions.is_plain(program, "/") else f"{program} has no shell function"
