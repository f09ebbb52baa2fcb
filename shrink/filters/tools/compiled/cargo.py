"""cargo build, check and clippy: rustc's diagnostics with their labels and help, and no progress."""

from __future__ import annotations

import re

from shrink.filters.blocks import Filtered
from shrink.filters.formats.diagnostic_layout import write
from shrink.filters.formats.diagnostics import (
    PATH,
    PLACE,
    Diagnostic,
    Item,
    only_diagnostics,
    read,
    read_arrows,
)
from shrink.filters.formats.excerpts import tighten
from shrink.filters.job import Job
from shrink.filters.noise import Noise

SIGNATURE = (
    r"^ {1,12}(?:(?<=[ ]{3})(?:Compiling|Checking) [\w-]{1,100} v\d+\.\d+\.\d|--> [^:\n]{1,500}\.rs:\d)"
)
_NOISE = Noise(
    r" {1,7}(?:Compiling|Checking|Downloaded|Documenting|Fresh) [\w-]++ v\d+\.\d+\.\d[\w.+-]*+"
    r"(?: \([^\n]*\))?",
    r" Downloading crates \.\.\.",
    r"  Downloaded \d+ crates? \([^\n]{1,40}\) in [\d.ms ]{1,20}(?:\(largest was [^\n]{1,200}\))?",
    r"    Updating (?:crates\.io|`[^`\n]+`) index",
    r"    Blocking waiting for file lock on package cache",
    r"Some errors have detailed explanations: [E\d, .]+",
    r"For more information about (?:an|this) error, try `rustc --explain E\d+`\.",
)
_SEVERITY = r"(?:error|warning)(?:\[\w+\])?: "
_SHORT_HEAD = rf"{PATH}(?<=\.rs):{PLACE}: (?P<message>{_SEVERITY}.*)"
# The standard library's paths name a folder on the machine that built it.
_COMPILER_COMMIT = r"((?:-->|:::) /rustc/)[0-9a-f]{40}(?=/library/)"
_ENDINGS = ("warning: `", "error: could not compile ")
_COUNT = r"warning: `[^`]+` \([^()]+\) generated \d+ warnings?.*"
_NIGHTLY_ADVICE = " (in Nightly builds, run with -Z macro-backtrace for more info)\n"
# Remarks that say no more than which lint this is.
_LINT_NAME = (
    r" +(?:= note: `#\[(?:warn|deny)\(([\w:]+)\)\]`(?: \(part of `[^`]+`\))? on by default"
    r"|= help: to override `-[DW] [\w:-]+` add `#\[allow\(([\w:]+)\)\]`"
    r"|= help: for further information visit https://rust-lang\.github\.io/rust-clippy/[^#\s]+#(\w+))"
)
COMMAND = "cargo build"
RESTATED = "Some errors have detailed"


def reduce(text: str, job: Job) -> Filtered:
    text = _NOISE.drop(text)
    if "--> " in text:
        if "/rustc/" in text:
            text = re.sub(_COMPILER_COMMIT, r"\1...", text)
        text = text.replace(_NIGHTLY_ADVICE, "\n")
        items = _with_counts_last(read_arrows(text, job, _SEVERITY))
        denials: set[str] = set()
        for each in only_diagnostics(items):
            _name_lint(each, denials)
            each.body = tighten(each.body, each.line)
        return write(items, job)
    if ".rs:" not in text:
        return text
    return write(_with_counts_last(read(text, job, _SHORT_HEAD, endings=_ENDINGS)), job)


def _with_counts_last(items: list[Item]) -> list[Item]:
    """Each target's count of warnings would part its diagnostics from the next one's, errors included."""
    end = max((i + 1 for i, item in enumerate(items) if isinstance(item, Diagnostic)), default=0)
    if not end or not only_diagnostics(items)[-1].movable:
        return items
    counts = [item for item in items[:end] if isinstance(item, str) and re.fullmatch(_COUNT, item)]
    moved = set(counts)
    return [*(item for item in items[:end] if item not in moved), *counts, *items[end:]]


def _name_lint(diagnostic: Diagnostic, denials: set[str]) -> None:
    """Put the lint's name after the message, in place of the remarks that give it."""
    match_remark = re.compile(_LINT_NAME).fullmatch
    remarks = {line: found for line in diagnostic.body if " = " in line and (found := match_remark(line))}
    names = dict.fromkeys(found[1] or found[2] or "clippy::" + found[3] for found in remarks.values())
    if names:
        diagnostic.message += f" [{', '.join(names)}]"
        body = (line for line in diagnostic.body if line not in remarks)
        diagnostic.body = [line for line in body if not _denied_before(line, denials)]


def _denied_before(line: str, denials: set[str]) -> bool:
    """Once is enough to say which option turned the lints on."""
    remark, implied, option = line.partition("` implied by `")
    if not implied or not remark.lstrip().startswith("= note: `-"):
        return False
    said = option in denials
    denials.add(option)
    return said
