"""`shrink policy diff`."""

import os
import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import click

from shrink.cli.common import json_option, print_json
from shrink.cli.policy.common import as_data, counted, kind_option, say, shown
from shrink.engine.snapshot import PROJECT_FILE
from shrink.policy import proposals
from shrink.policy.build import Resolution
from shrink.policy.reading.layer import Kind
from shrink.policy.review.diff import RAW, CommandChange, Diff, Treatment, compare

_UNCHANGED = "No key, lock, override or decision changes."


@click.command()
@click.argument("old", type=click.Path(exists=True))
@click.argument("new", type=click.Path(exists=True))
@kind_option
@json_option
@click.option("--markdown", is_flag=True, help="Print Markdown, for a pull request.")
def diff(old: str, new: str, kind: Kind | None, as_json: bool, markdown: bool) -> None:
    """Show what changes from one tree or file to another: keys, locks, overrides and commands.

    Give /dev/null as OLD for a first policy. Exits 1 when NEW is broken.

    \b
    Examples:
      shrink policy diff /etc/shrink shrink/
      shrink policy diff base/shrink shrink --markdown
    """
    if as_json and markdown:
        raise click.UsageError("--json and --markdown are different formats; give one")
    before, after = _resolved(old, kind), _resolved(new, kind)
    found = None if after.problems else compare(before, after)
    if as_json:
        problems = {"old_problems": as_data(before.problems), "problems": as_data(after.problems)}
        print_json({"ok": found is not None, **(asdict(found) if found else {}), **problems})
    else:
        for side, resolution in (("old", before), ("new", after)):
            for problem in resolution.problems:
                cause = f"{_code(str(problem))}  " if markdown else problem
                say(f"The {side} policy is broken, which leaves every command raw: {cause}")
        for line in (_markdown(found) if markdown else text(found)) if found else ():
            say(line)
    raise SystemExit(0 if found else 1)


def _resolved(path: str, kind: Kind | None) -> Resolution:
    """A lone file is an organisation's whether or not it has a lock yet, so that both sides are alike."""
    is_lone = not os.path.isdir(path) and os.path.basename(path) != PROJECT_FILE
    return proposals.alone(path, kind or ("org" if is_lone else None))


def text(found: Diff) -> Iterator[str]:
    sections = {
        "Keys": [f"{each.key}: {_value(each.old)} -> {_value(each.new)}" for each in found.keys],
        "Locks": [f"{change} {name}" for name, change in _locks(found)],
        "Overrides": [f"{verb} {shown(each)}" for verb, every in found.overrides.items() for each in every],
        "Tests": [f"{verb} {shown(each)}" for verb, every in found.tests.items() for each in every],
        "Commands": [
            f"{change}{f' (override: {reason})' if reason else ''}: {', '.join(commands)}"
            for (reason, change), commands in _grouped(found.commands).items()
        ],
    }
    for title, lines in sections.items():
        yield from (title, *(f"  {line}" for line in lines)) if lines else ()
    if not any(sections.values()):
        yield _UNCHANGED
    yield f"old org digest {found.old_org_digest or 'none'}"
    yield f"new org digest {found.new_org_digest or 'none'}"


def _markdown(found: Diff) -> Iterator[str]:
    tables: dict[tuple[str, ...], list[tuple[str, ...]]] = {
        ("Key", "Old", "New"): [
            (_cell(each.key), _cell(_value(each.old)), _cell(_value(each.new))) for each in found.keys
        ],
        ("Lock", "Change"): [(_cell(name), change) for name, change in _locks(found)],
        ("Override", "Change"): [
            (_cell(shown(each)), verb) for verb, every in found.overrides.items() for each in every
        ],
        ("Test", "Change"): [
            (_cell(shown(each)), verb) for verb, every in found.tests.items() for each in every
        ],
        ("Decision", "For", "Commands"): [
            (_cell(change), _cell(reason) if reason else "everyone", _listed(commands))
            for (reason, change), commands in _grouped(found.commands).items()
        ],
    }
    yield from ("", "### shrink policy", "")
    for heads, rows in tables.items():
        if rows:
            yield from (f"| {' | '.join(row)} |" for row in (heads, ["---"] * len(heads), *rows))
            yield ""
    if not any(tables.values()):
        yield from (_UNCHANGED, "")
    yield f"- Old org digest: `{found.old_org_digest or 'none'}`"
    yield f"- New org digest: `{found.new_org_digest or 'none'}`"


def _locks(found: Diff) -> Iterator[tuple[str, str]]:
    yield from ((name, verb) for verb, names in found.locks.items() for name in names)
    for each in found.lifted_locks:
        what = f"{each.lock} (override {shown(each.override)} sets {each.key} = {shown(each.value)})"
        yield what, "refused to lift" if each.ignored else "lifted"


def _listed(commands: list[str]) -> str:
    cells = ", ".join(map(_cell, commands))
    if len(commands) <= 10:
        return cells
    return f"<details><summary>{counted(len(commands), 'command')}</summary>{cells}</details>"


def _code(words: str) -> str:
    """A code span, so that nothing in a policy becomes markup, a link or a mention."""
    fence = "`" + max(re.findall("`+", words), key=len, default="")
    return f"`{words}`" if fence == "`" else f"{fence} {words} {fence}"


def _cell(words: str) -> str:
    return _code(words).replace("|", "\\|")


def _value(value: Any) -> str:
    return "not set" if value is None else shown(value)


def _grouped(changes: list[CommandChange]) -> dict[tuple[str | None, str], list[str]]:
    groups: dict[tuple[str | None, str], list[str]] = {}
    for each in changes:
        groups.setdefault((each.override, _summary(each)), []).append(each.command)
    return groups


def _summary(change: CommandChange) -> str:
    """Only what differs, so that commands with the same change share a line."""
    old, new = change.old, change.new
    if RAW in (old.rule, new.rule):
        return f"{_state(old)} -> {_state(new)}"
    parts = [
        f"{name} {before} -> {after}"
        for (name, before), after in zip(asdict(old).items(), asdict(new).values(), strict=True)
        if before != after
    ]
    return ", ".join([*parts, f"filter {new.filter} is edited"] if change.filter_edited else parts)


def _state(treatment: Treatment) -> str:
    return RAW if treatment.rule == RAW else f"wrapped at {treatment.level}"
