"""`git log`: hash, date, author and subject on one line, then the rest of the message and any patch."""

from __future__ import annotations

import re

from shrink.filters.blocks import (
    NAME,
    QUOTED,
    Block,
    Filtered,
    under,
)
from shrink.filters.formats import diffs
from shrink.filters.formats.diffs import Diff, uncoloured
from shrink.filters.job import WHOLE, Job
from shrink.filters.text import join, split

EXACT = True
QUOTES_FILES = True
LOSSLESS = True
BREAKS, reopen = diffs.BREAKS, diffs.reopen

_COMMIT = re.compile(
    r"^commit (?P<hash>[0-9a-f]{7,64})(?P<refs>(?: \(.*)?)\n(?:Merge: (?P<parents>.*)\n)?"
    r"Author: (?P<author>.*)\nDate:   (?P<date>.*)\n\n(?P<message>(?:    .*\n)+)\n?",
    re.MULTILINE,
)
_DATE = re.compile(r"\w{3} (\w{3}) (\d\d?) (\d\d:\d\d):\d\d (\d{4}) ([+-]\d{4})")
_CREDIT = re.compile(r"([A-Za-z-]{1,30}-[bB]y: )([^<]+ <[^<>]+>)")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_HASH_DIGITS = 9
_LONG_HISTORY = 16384
_NEWEST_COMMITS = 30
_NEWEST_SUBJECTS = 100
_SELECT_NOTHING = ("--oneline", "--decorate", "--no-decorate", "--color", "--no-color", "--no-merges")


def reduce(text: str, job: Job) -> Filtered:
    text = uncoloured(text)
    if not job.standard:
        return text
    if len(text) > _LONG_HISTORY and job.view == WHOLE and _asks_for_everything(job.argv):
        text = _newest(text, job)
    commits = list(_COMMIT.finditer(text))
    ends = [commit.start() for commit in commits] + [len(text)]
    diff = Diff(job)
    blocks = diff.blocks(split(text[: ends[0]]))
    # One commit is usually looked up for its particulars.
    is_exact = len(commits) == 1 or any("abbrev" in word for word in job.argv)
    titles = _Titles(is_exact)
    for commit, end in zip(commits, ends[1:], strict=True):
        subject, *body = (line[4:] for line in split(commit["message"]))
        title = f"{titles.of(commit)}: {subject}"
        message = [f"  {titles.trailer(line)}" for line in body if line]
        rest = split(text[commit.end() : end])
        changes = diff.blocks(rest[:-1] if rest[-1:] == [""] and end < len(text) else rest)
        blocks += under(Block([title], worth=NAME), [Block(message, worth=QUOTED), *changes])
    return diff.index(blocks)


class _Titles:
    """A person's address and the time zone are given only when they differ from the last ones given."""

    def __init__(self, exact: bool) -> None:
        self._exact = exact
        self._addresses: dict[str, str] = {}
        self._zone = ""

    def of(self, commit: re.Match[str]) -> str:
        merge = f" (merge of {commit['parents']})" if commit["parents"] else ""
        if self._exact:
            return f"{commit['hash']}{commit['refs']}{merge} {commit['date']} {commit['author']}"
        who = self._author(commit["author"])
        return f"{commit['hash'][:_HASH_DIGITS]}{commit['refs']}{merge} {self._date(commit['date'])} {who}"

    def trailer(self, line: str) -> str:
        credit = None if self._exact else _CREDIT.fullmatch(line)
        return credit[1] + self._author(credit[2]) if credit else line

    def _author(self, author: str) -> str:
        name, _, address = author.partition(" <")
        known = self._addresses.get(name) == address
        self._addresses[name] = address
        return name if known else author

    def _date(self, date: str) -> str:
        parts = _DATE.fullmatch(date)
        if not parts or parts[1] not in _MONTHS:
            return date
        month, day, time, year, zone = parts.groups()
        changed, self._zone = zone != self._zone, zone
        return f"{year}-{_MONTHS.index(month) + 1:02}-{day:0>2} {time}" + (f" {zone}" if changed else "")


def _asks_for_everything(argv: list[str]) -> bool:
    """Whether no count, range, path or search chose the commits."""
    return "log" in argv and all(word.startswith(_SELECT_NOTHING) for word in argv[argv.index("log") + 1 :])


def _newest(text: str, job: Job) -> str:
    oneline = "--oneline" in job.argv
    pattern = re.compile(r"^[0-9a-f]{7,64} .*\n", re.MULTILINE) if oneline else _COMMIT
    older = list(pattern.finditer(text))[_NEWEST_SUBJECTS if oneline else _NEWEST_COMMITS :]
    if not older:
        return text
    head, tail = text[: older[0].start()], text[older[0].start() :]
    return head + join(job.cut(split(tail), f"{len(older)} older commits", split(pattern.sub("", tail))))
