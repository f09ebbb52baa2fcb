"""xcodebuild: diagnostics, failing tests and the verdict, without the commands of each build step."""

from __future__ import annotations

import re

from shrink.filters import noise
from shrink.filters.formats import passes
from shrink.filters.job import Job
from shrink.filters.tools.compiled import swift

SIGNATURE = r"^(?:\*\* [A-Z ]+ (?:SUCCEEDED|FAILED) \*\*|[A-Z]\S+ .*\(in target '.+' from project '.+'\)$)"
RESTATED = swift.RESTATED
BATCH_BYTES = 5 << 20

_TARGET = r"\(in target '[^\n]+' from project '[^\n]+'\)"
_ROUTINE = (
    r"(?:[^\n]*: )?note: (?:detected encoding of input file|Using codesigning|Building targets in|Planning"
    r"|Metadata extraction skipped|Removed stale file)[^\n]*\n|/\* com\.apple\.[\w.-]+ \*/\n(?:/[^\n:]+\n)*+"
)
# A step is its title, then its command, indented. What it reports follows at the margin, and stays.
_STEP = rf"[^\n]*\n(?:    [^\n]*\n)*+(?:{_ROUTINE})*+\n*+"
_TITLE = rf"^(?:[A-Z][\w\\]+ [^\n]*{_TARGET}\n|[A-Z][\w\\]+(?: [^\n]*)?\n    cd )"
_GRAPH = r"(?:note: Target dependency graph[^\n]*\n)(?:    [^\n]*\n)++"
_MESSAGE = r"\S[^\n]*?: (?:warning|error): [^\n]*(?:\n[^\n]*\n[ \t~]*\^[~ ]*(?=\n))?"


def reduce(text: str, job: Job) -> str:
    text = passes.cut(text, f"(?={_TITLE[1:]}){_STEP}", _TITLE, job, "build step")
    text = passes.cut(text, _GRAPH, r"^    Target ", job, "target")
    text = re.sub(f"^(?:{_ROUTINE})", "", text, flags=re.MULTILINE)
    return swift.without_passes(noise.cut_restated(text, _MESSAGE, job), job)
