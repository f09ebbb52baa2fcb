"""RSpec: progress and gems' frames go, and failures with one cause are folded."""

from __future__ import annotations

import re
from itertools import groupby

from shrink.filters.blocks import Filtered
from shrink.filters.formats import causes, failures
from shrink.filters.formats.failures import Failure
from shrink.filters.formats.stacks import Frame, add_frames, is_installed
from shrink.filters.job import Job
from shrink.filters.noise import Noise
from shrink.filters.text import split

_TOTALS = r"\d+ examples?, \d+ failures?"
SIGNATURE = rf"^(?:{_TOTALS}|     Failure/Error:)"

_NOISE = Noise(
    r"[.F*]++(?=\n\n(?:Pending: |Failures:|Finished in ))",
    r"Finished in [\d. a-z]+ \(files took [\d. a-z]+ to load\)",
)
_PENDING = "Pending: (Failures listed here are expected and do not affect your suite's status)"
_OWN_LINE = rf"{_TOTALS}|(?:Pending|Failures|Failed examples):$|rspec \S|Randomized with seed "
_LIBRARIES = (".0/gems/", "/lib/ruby/", "/bundler/gems/", "/.rvm/gems/", "/lib/gems/", "/share/gems/")
_FRAME = re.compile(r" +# ([^ :]+:\d+)(?::in .+)?")
RUNS_TESTS = True
RESTATED = "Pending: "


def reduce(text: str, job: Job) -> Filtered:
    lines = ["Pending:" if line == _PENDING else line for line in split(_NOISE.drop(text))]
    return causes.fold_reports(lines, job, _title_size, _ends, _parse, _between)


def _between(lines: list[str], job: Job) -> list[str]:
    return failures.unspaced(lines, lambda line: re.match(_OWN_LINE, line))


def _title_size(lines: list[str], i: int) -> int:
    return int(") " in lines[i][:10] and re.match(r"  \d+\) ", lines[i]) is not None)


def _ends(lines: list[str], i: int) -> bool:
    return bool(lines[i]) and not lines[i].startswith(" ")


def _parse(title: list[str], body: list[str], job: Job) -> Failure:
    failure = Failure(title)
    for is_stack, group in groupby(body, lambda line: _FRAME.fullmatch(line) is not None):
        if not is_stack:
            failure.add_message(failures.trimmed(list(group)))
            continue
        frames = [Frame([line], is_installed(line, _LIBRARIES, job)) for line in group]
        places = (frame.lines[0].split()[1].removesuffix(":in") for frame in frames if not frame.library)
        failure.place = failure.place or next(places, "")
        add_frames(failure, frames, job)
    return failure
