"""Diffs of lockfiles and of generated files, summed up by their size and by the packages that changed."""

from __future__ import annotations

import re

from shrink.filters.job import Job

_LOCKFILES = (
    *(".lock", "-lock.json", "-lock.yaml", ".lock.json", ".lockfile", ".lock.hcl", "npm-shrinkwrap.json"),
    *("go.sum", "go.work.sum"),
)
_ENDINGS = (*_LOCKFILES, ".min.js", ".min.css", ".js.map", ".css.map", ".pb.go", "_pb2.py")
_SMALLEST = 1500


OLD, NEW = "-", "+"

# A package is named on one line and given its version on a later one, or both are on the same line.
_FIELDS = r"(?:\w*[dD]ependencies\w*|requires?|engines|funding|bin|source|dist|packages|extra|autoload)"
_NAME = re.compile(
    r'name = "([^"]+)"|"name": "([^"]+)",?|"(?:[^"]*/)?node_modules/([^"]+)": \{|provider "([^"]+)" \{'
    rf'|"(?!{_FIELDS}")([^"]+)": \{{|"?(@?[^@" ]+)@[^:]*(?::[^:]+)*:'
)
_VERSION = re.compile(r'"?version"?(?: *=|:)? "?([^" ,]+)"?,?')
_BOTH = re.compile(
    r"(\S+) (v[^ /]+)(?:/go\.mod)? h1:\S+|([\w.-]+) \((\d[^)]*)\)"
    r"|'?/?(@?[\w./-]+)@(\d[^:(' ]*)(?:\(.*\))?'?:(?: \{\})?|([\w.-]+)==(\S+)(?: ;.*| \\)?"
    r'|"[^"]+": \["(@?[^@"]+)@([^"]+)",.*|([\w.-]+:[\w.-]+):([^=]+)=.*'
)
_SOURCE = re.compile(
    r'\b(?:resolved|resolution|source|registry|tarball|remote|revision|reference|rev|git|url)"?(?: =|:)? '
    r'(?:\{ ?(?:integrity: \S+, )?(?:\w+ = |tarball: )?)?"?(?!integrity)([^"\s,{}\[]+)'
)
_CHECKSUM = re.compile(r"integrity|checksum|hash|shasum|sha\d{1,3}[-:]| h1:|\"(?:h1|zh):")
_HOST = re.compile(r"[a-z+]{3,20}://(?:[^/@]+@)?([^/]+)")
_CHECKED_OUT = ("git+", "git:", "git@", "github:", "file:", "link:")


def is_bulk(path: str, lines: list[str], job: Job) -> bool:
    """Whether the diff is machine-written, large, free of conflicts, and not asked for by name."""
    if not path.endswith(_ENDINGS) or sum(map(len, lines)) < _SMALLEST:
        return False
    name = path.rpartition("/")[2]
    asked = any(word.endswith(name) or ("*" in word and word.endswith(_ENDINGS)) for word in job.argv)
    return not asked and not any(line.startswith("+<<<<<<<") for line in lines)


def summarise(path: str, hunks: list[list[str]], job: Job) -> list[str] | None:
    """What to show in place of the hunks, if they may be cut."""
    lines = [line for hunk in hunks for line in hunk]
    added, removed = (sum(line[:1] == mark for line in lines) for mark in "+-")
    instead = _packages(hunks) if path.endswith(_LOCKFILES) else []
    summary = job.cut(lines, f"generated file, +{added} -{removed} lines", instead)
    return None if summary is lines else summary


def _packages(hunks: list[list[str]]) -> list[str]:

    lockfile = Lockfile()
    unexplained = [line for hunk in hunks if not lockfile.read(hunk) for line in hunk]
    lines = [" ".join(change) for change in lockfile.changes()]
    # A package that moves to another server keeps its version, and a reviewer must still see it.
    return [*lines, *(f"downloads from {host}" for host in lockfile.new_hosts()), *unexplained]


class _Package:
    def __init__(self) -> None:
        self.versions: dict[str, set[str]] = {OLD: set(), NEW: set()}
        self.sources: dict[str, list[str]] = {OLD: [], NEW: []}
        self.checksums: set[str] = set()  # the sides on which one changed

    def only(self, side: str) -> list[str]:
        return sorted(self.versions[side] - self.versions[NEW if side == OLD else OLD])


class Lockfile:
    def __init__(self) -> None:
        self._packages: dict[str, _Package] = {}
        self._old_hosts: set[str] = set()
        self._new_hosts: set[str] = set()

    def read(self, hunk: list[str]) -> bool:
        """Take in a hunk. False when it changes a version or a source, and does not say whose."""
        current: dict[str, _Package | None] = {OLD: None, NEW: None}
        understood = True
        in_source = False
        for line in hunk[1:]:
            if line.endswith(("{", "[")):
                in_source = line.endswith(('"source": {', '"dist": {'))
            if '"url": ' in line[:40] and not in_source:
                continue  # a home page, or an appeal for funding
            changed = line[:1] in (OLD, NEW)
            for side in line[:1] if changed else (OLD, NEW):
                content = line[1:1000].strip()
                current[side] = self._named(content, side) or (current[side] if content else None)
                understood &= self._detail(content, side, changed, current[side])
        return understood

    def _named(self, content: str, side: str) -> _Package | None:
        match = _BOTH.fullmatch(content) or _NAME.fullmatch(content)
        if not match:
            return None
        name, *version = filter(None, match.groups())
        package = self._packages.setdefault(name, _Package())
        package.versions[side].update(version)
        return package

    def _detail(self, content: str, side: str, changed: bool, package: _Package | None) -> bool:
        version, source = _VERSION.fullmatch(content), _SOURCE.search(content)
        if source and (host := _HOST.match(source[1])):
            (self._new_hosts if changed and side == NEW else self._old_hosts).add(host[1])
        if package is None:
            return not (changed and (version or source))
        if version:
            package.versions[side].add(version[1])
        if changed and source:
            package.sources[side].append(source[1])
        if changed and _CHECKSUM.search(content):
            package.checksums.add(side)
        return True

    def changes(self) -> list[tuple[str, str, str]]:
        """What happened, to which package, and the particulars."""
        found = []
        for name, package in self._packages.items():
            old, new = ", ".join(package.only(OLD)), ", ".join(package.only(NEW))
            source = _odd_source(name, package)
            if old and new:
                found.append(("changed", name, f"{old} -> {new}{source}"))
            elif old or new:
                found.append(("added" if new else "removed", name, (new or old) + source))
            elif source or len(package.checksums) == 2:
                found.append(("changed", name, source.lstrip() or "checksum"))
        return found

    def new_hosts(self) -> list[str]:
        return sorted(self._new_hosts - self._old_hosts)


def _odd_source(name: str, package: _Package) -> str:
    """Where the package comes from, unless a new version alone explains it."""
    old, new = package.sources[OLD], package.sources[NEW]
    fresh = [source for source in new if source not in old]
    if not fresh:
        return " from the default source" if old and not new and not package.only(OLD) else ""
    if package.only(NEW):
        usual = {_origin(source, name) for source in old}
        fresh = [source for source in fresh if _is_unusual(source, name, usual)]
    return f" from {fresh[0]}" if fresh else ""


def _is_unusual(source: str, name: str, usual: set[str]) -> bool:
    if source.startswith(_CHECKED_OUT) or ".git#" in source:
        return True
    if "/-/" in source and not source.partition("/-/")[0].replace("%2f", "/").endswith("/" + name):
        return True  # a registry's archive of another package
    return bool(usual) and _origin(source, name) not in usual


def _origin(source: str, name: str) -> str:
    """The part of a source that every version of a package shares."""
    if "/-/" in source:
        return source.partition("/-/")[0]
    host = _HOST.search(source)
    return host[1] if host else source.removeprefix(name + "@").partition(":")[0] if ":" in source else ""
