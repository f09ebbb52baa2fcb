"""`shrink explain`: what would happen to each command of a line, and why."""

import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import cache

import click

from shrink.cli import hot
from shrink.cli.common import json_option, print_json, working_snapshot
from shrink.cli.policy_common import origin, say
from shrink.engine import scanner
from shrink.engine.decide import Decision
from shrink.engine.snapshot import POLICY_VARIABLES, Snapshot
from shrink.policy import listing
from shrink.policy.build import Resolution, resolve

Variables = tuple[tuple[str, str], ...]
Resolver = Callable[[Variables], Resolution]

_CHANGE_THE_SHELL = ("cd", "pushd", "popd", "export", "unset")
_OBSTACLES = {
    "piped": "another program reads its output",
    "redirected": "its output does not go to the reader",
    "background": "it runs in the background",
}


@dataclass
class Explanation:
    command: str
    outcome: str
    detail: str = ""
    rule: str = ""
    filter: str = ""
    level: str = "off"
    source: str = ""
    level_source: str = ""
    level_lock: str | None = None
    notes: list[str] = field(default_factory=list)


@click.command("explain", context_settings={"allow_interspersed_args": False})
@click.argument("words", nargs=-1, required=True, metavar="LINE")
@click.option(
    "--host", default="", metavar="NAME", help="The agent that runs it, whose other hooks may conflict."
)
@json_option
def command(words: tuple[str, ...], host: str, as_json: bool) -> None:
    """Say what shrink would do with each command of a line, and which file decided it.

    Nothing is executed. Exits 1 when the policy is broken or the line cannot be read.

    \b
    Examples:
      shrink explain git status
      shrink explain 'pytest -x && git diff | head'
      shrink explain --host claude --json 'npm test'
    """
    line = words[0] if len(words) == 1 else _joined(words)
    commands = scanner.scan(line)
    if commands == []:
        raise click.UsageError("the line holds no command; try: shrink explain 'git status'")
    unsure = Explanation(line, "unsure", "its syntax is invalid or too intricate; explain each command alone")
    resolved = cache(lambda _variables: resolve())
    found = [_explain(each, line, host, resolved) for each in commands] if commands else [unsure]
    if as_json:
        print_json({"line": line, "commands": [asdict(each) for each in found]})
    else:
        for each in found:
            _print(each)
    raise SystemExit(1 if any(each.outcome in ("unsure", "broken policy") for each in found) else 0)


def _joined(words: tuple[str, ...]) -> str:
    """Words that the caller's shell has already split. An assignment's name must stay unquoted."""
    return " ".join(
        name + equals + shlex.quote(value)
        if equals and name.isidentifier()
        else shlex.quote(name + equals + value)
        for name, equals, value in (word.partition("=") for word in words)
    )


def _explain(command: scanner.Command, line: str, host: str, resolved: Resolver) -> Explanation:
    with _assigned(command.argv[: command.assignments]) as variables:
        snapshot, resolution = working_snapshot(), resolved(variables)
        decision = hot.decide_for(snapshot, command.argv, host)
    if command.obstacle and decision.outcome not in ("broken policy", "disabled"):
        decision = Decision(command.obstacle, _OBSTACLES.get(command.obstacle, "shrink never comes between"))
    found = Explanation(line[command.start : command.end], decision.outcome, decision.detail, decision.rule)
    found.filter, found.level, found.source = decision.filter, decision.level, decision.source
    if not resolution.problems:
        if row := listing.rows(resolution).get(("rules", decision.rule, "level")):
            found.level_source, found.level_lock = row.origin, row.lock
        found.notes = [*decision.notes, *_notes(command, decision, snapshot, resolution)]
    return found


@contextmanager
def _assigned(assignments: list[str]) -> Iterator[Variables]:
    """In a real run, `SHRINK_LEVEL=light pytest` reaches shrink through its environment."""
    before = dict(os.environ)
    variables = tuple(
        (name, os.path.expanduser(value))
        for name, _, value in (each.partition("=") for each in assignments)
        if name.upper() in POLICY_VARIABLES or name == "SHRINK_POLICY"
    )
    os.environ.update(variables)
    try:
        yield variables
    finally:
        os.environ.clear()
        os.environ.update(before)


def _notes(
    command: scanner.Command, decision: Decision, snapshot: Snapshot, resolution: Resolution
) -> Iterator[str]:
    if command.program in _CHANGE_THE_SHELL:
        yield "what follows is explained for the present folder and variables"
        return
    folder = os.path.dirname(command.program)
    if decision.wrapped and folder and os.path.normpath(folder) not in snapshot.settings["shell"]["folders"]:
        yield f"no shell function has this spelling, as {folder} is not in shell.folders"
    if resolution.awaiting_trust and not command.obstacle:
        yield f"{resolution.awaiting_trust[0].source} is not trusted, so part of it is ignored"


def _print(found: Explanation) -> None:
    verdict = found.outcome if found.outcome in ("wrapped", "unsure") else f"raw: {found.outcome}"
    say(found.command)
    say(f"  {verdict} ({found.detail})" if found.detail else f"  {verdict}")
    if found.rule:
        say(f"  rule    {found.rule}" + (f", with filter {found.filter}" if found.filter else ""))
    if found.source:
        say(f"  source  {origin(found.source)}")
    if found.outcome in ("wrapped", "level off"):
        lock = f", locked by {found.level_lock}" if found.level_lock else ""
        say(f"  level   {found.level}, from {origin(found.level_source)}{lock}")
    for note in found.notes:
        say(f"  note    {note}")
