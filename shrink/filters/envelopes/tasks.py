"""Monorepo task runners. Nx puts the task above its lines, and the others before each line."""

from __future__ import annotations

import re

from shrink.filters.envelopes.part import FAILED, PASSED, Part, between
from shrink.filters.job import Job

_TURBO = re.compile(r"(?m)^(\S+:\S+): (cache (?:miss|hit|bypass))\b.*")
_PNPM = re.compile(r"(?m)^([\w./@-]+ [\w:.-]+)\$ (.+)")
# Bun and mise do not announce a task first, so its name is known by how it ends.
_ENDING = re.compile(
    r"(?m)^(?:(\S+ [\w:.-]+): Exited with code \d+|(\[[\w:./-]+\]) (?:Finished in |ERROR task failed))"
)
_NX = re.compile(r"(?m)^(?:[^\w\s>]{1,3} )?> nx run (\S+:\S+) *(.*)")
_NX_OWN = re.compile(r" ?>? +NX  ")
_TURBO_FAILED = re.compile(r"Failed: +(\S+#.*)")
_GAVE_UP = (
    *("ERROR: command finished with error", " ERROR  command finished with error"),
    *("Exited with code ", "ERROR task failed"),
)


def recognises(text: str, job: Job) -> bool:
    return any(start.search(text) for start in (_TURBO, _NX, _PNPM, _ENDING))


def read(lines: list[str], job: Job) -> list[Part]:
    before, tasks, after = _headed(lines) if any(map(_NX.match, lines)) else _prefixed(lines)
    for name in _named_as_failed(after):
        if name in tasks:
            tasks[name].state = FAILED
    return between(before, list(tasks.values()), after)


def _prefixed(lines: list[str]) -> tuple[list[str], dict[str, Part], list[str]]:
    tasks: dict[str, Part] = {}
    before: list[str] = []
    after: list[str] = []
    ending = {found[1] or found[2] for found in map(_ENDING.match, lines) if found}
    for line in lines:
        name, _, text = line.partition(" ") if line[:1] == "[" else f"{line} ".partition(": ")
        if name in tasks or name in ending:
            task = tasks.setdefault(name, Part(name))
            task.lines.append(text if line[:1] == "[" else text[:-1])
            task.state = _state_after(task.lines[-1]) or task.state
        elif (start := _TURBO.match(line) or _PNPM.match(line)) and start[1] not in tasks:
            tasks[start[1]] = Part(start[1])
            tasks[start[1]].note = start[2]
        else:
            (after if tasks else before).append(line)
    return before, tasks, after


def _state_after(text: str) -> str:
    if text in ("Done", "Exited with code 0") or text.startswith("Finished in "):
        return PASSED
    return FAILED if text == "Failed" or text.startswith(_GAVE_UP) else ""


def _headed(lines: list[str]) -> tuple[list[str], dict[str, Part], list[str]]:
    tasks: dict[str, Part] = {}
    before: list[str] = []
    after: list[str] = []
    target = before
    for line in lines:
        if start := _NX.match(line):
            task = tasks.setdefault(start[1], Part(start[1]))
            task.note, target = start[2].strip("[]"), task.lines
            continue
        if tasks and _NX_OWN.match(line):
            target = after
        target.append(line)
    return before, tasks, after


def _named_as_failed(summary: list[str]) -> list[str]:
    names: list[str] = []
    for line in summary:
        if found := _TURBO_FAILED.match(line.strip()):
            names += found[1].replace("#", ":").split(", ")
    stripped = [line.strip() for line in summary]
    if "Failed tasks:" in stripped:
        names += [line[2:] for line in stripped[stripped.index("Failed tasks:") :] if line.startswith("- ")]
    return names
