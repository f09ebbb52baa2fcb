"""RSpec: progress and gems' frames go, and failures with one cause are folded."""

from __future__ import annotations

import re
from itertools import groupby

from shrink.filters.job import Job
from shrink.filters.reducers import failures
from shrink.filters.reducers.failures import OWN, Failure
from shrink.filters.reducers.noise import Noise
from shrink.filters.reducers.stacks import Frame, add_frames
from shrink.filters.reducers.text import join, split

_TOTALS = r"\d+ examples?, \d+ failures?"
SIGNATURE = rf"^(?:{_TOTALS}|     Failure/Error:)"

_NOISE = Noise(
    r"[.F*]++(?=\n\n(?:Pending: |Failures:|Finished in ))",
    r"Finished in [\d. a-z]+ \(files took [\d. a-z]+ to load\)",
)
_PENDING = "Pending: (Failures listed here are expected and do not affect your suite's status)"
_FRAME = re.compile(r" +# ([^ :]+:\d+)(?::in .+)?")


def reduce(text: str, job: Job) -> str:
    lines = ["Pending:" if line == _PENDING else line for line in split(_NOISE.drop(text))]
    return join(failures.fold_reports(lines, job, _title_size, _ends, _parse))


def _title_size(lines: list[str], i: int) -> int:
    return int(") " in lines[i][:10] and re.match(r"  \d+\) ", lines[i]) is not None)


def _ends(line: str) -> bool:
    return bool(line) and not line.startswith(" ")


def _parse(title: list[str], body: list[str], job: Job) -> Failure:
    failure = Failure(title)
    for is_stack, group in groupby(body, lambda line: _FRAME.fullmatch(line) is not None):
        if not is_stack:
            failure.add(OWN, failures.trimmed(list(group)))
            continue
        frames = [Frame([line], "/gems/" in line or "/lib/ruby/" in line) for line in group]
        places = (frame.lines[0].split()[1].removesuffix(":in") for frame in frames if not frame.library)
        failure.cause = failure.cause or next(places, "")
        add_frames(failure, frames, job)
    return failure
