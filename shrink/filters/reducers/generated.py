"""Diffs of lockfiles and of generated files, summarised by size and by the versions that changed."""

from __future__ import annotations

import re

from shrink.filters.job import Job

_ENDINGS = (
    *(".lock", "-lock.json", "-lock.yaml", ".lock.json", ".lockfile", ".lock.hcl", "npm-shrinkwrap.json"),
    *("go.sum", "go.work.sum", ".min.js", ".min.css", ".js.map", ".css.map", ".pb.go", "_pb2.py"),
)
_SMALLEST = 1500
_MOST_PACKAGES = 200

# A package is named on one line and given its version on a later one, or both are on the same line.
_NAME = (
    r'name = "([^"]+)"|"name": "([^"]+)",?|"(?:[^"]*/)?node_modules/([^"]+)": \{|provider "([^"]+)" \{'
    r'|"?(@?[^@" ]+)@[^:]*(?::[^:]+)?:'
)
_VERSION = r'"?version"?(?: *=|:)? "?([^" ,]+)"?,?'
_SOURCE = (
    r'(?:resolved|source|registry|tarball|remote|git)"?(?: =|:)? "?[a-z+]{3,20}://(?:[^/@" ]+@)?([^/" ]+)'
)
_BOTH = (
    r"(\S+) (v[^ /]+)(?:/go\.mod)? h1:\S+|([\w.-]+) \((\d[^)]*)\)"
    r"|'?/?(@?[\w./-]+)@(\d[^:(' ]*)'?:(?: \{\})?|([\w.-]+)==(\S+)(?: \\)?"
)


def is_bulk(path: str, lines: list[str], job: Job) -> bool:
    """Whether the diff is machine-written, large, free of conflicts, and not asked for by name."""
    if not path.endswith(_ENDINGS) or sum(map(len, lines)) < _SMALLEST:
        return False
    name = path.rpartition("/")[2]
    asked = any(word.endswith(name) or ("*" in word and word.endswith(_ENDINGS)) for word in job.argv)
    return not asked and not any(line.startswith("+<<<<<<<") for line in lines)


def summarise(hunks: list[str], job: Job) -> list[str]:
    """A summary of the hunks, or the same list if it may not be cut."""
    added, removed = (sum(line[:1] == mark for line in hunks) for mark in "+-")
    changes = [_change(name, sides["-"], sides["+"]) for name, sides in _versions(hunks).items()]
    changes = list(filter(None, changes))
    note = f"generated file, +{added} -{removed} lines"
    if len(changes) > _MOST_PACKAGES:
        note += f", {len(changes) - _MOST_PACKAGES} more packages"
    return job.cut(hunks, note, changes[:_MOST_PACKAGES] + _new_hosts(hunks))


def _new_hosts(hunks: list[str]) -> list[str]:
    """A package that moves to another server keeps its version, and a reviewer must still see it."""
    added: set[str] = set()
    known: set[str] = set()
    for line in hunks:
        if source := re.search(_SOURCE, line[:300]):
            (added if line[0] == "+" else known).add(source[1])
    return [f"downloads from {host}" for host in sorted(added - known)]


def _versions(hunks: list[str]) -> dict[str, dict[str, list[str]]]:
    """For each package, the versions on the old and the new side of the diff."""
    named, versioned, both = map(re.compile, (_NAME, _VERSION, _BOTH))
    found: dict[str, dict[str, list[str]]] = {}
    current = {"-": "", "+": ""}
    for line in hunks:
        mark, content = line[:1], line[1:300].strip()
        sides = mark if mark in ("-", "+") else "-+"
        if mark == "@":
            current = {"-": "", "+": ""}
        elif match := both.fullmatch(content):
            name, version = filter(None, match.groups())
            for side in sides:
                found.setdefault(name, {"-": [], "+": []})[side].append(version)
        elif match := named.fullmatch(content):
            current.update(dict.fromkeys(sides, next(filter(None, match.groups()))))
        elif match := versioned.fullmatch(content):
            for side in filter(current.get, sides):
                found.setdefault(current[side], {"-": [], "+": []})[side].append(match[1])
                current[side] = ""
    return found


def _change(name: str, before: list[str], after: list[str]) -> str:
    old, new = (
        ", ".join(sorted(set(these) - set(those))) for these, those in ((before, after), (after, before))
    )
    if old and new:
        return f"changed {name} {old} -> {new}"
    return f"added {name} {new}" if new else f"removed {name} {old}" if old else ""
