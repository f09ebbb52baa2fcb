"""The trees of npm ls, pnpm list, yarn list and uv tree, with every package, version and edge."""

from __future__ import annotations

from shrink.filters.job import Job
from shrink.filters.reducers import dependencies, progress
from shrink.filters.reducers.noise import Noise

_NOISE = Noise("", "│", "Legend: production dependency, optional only, dev only", r"yarn list v[\d.]+")
# Linux's and macOS's usual builds stay: a missing one may be the fault that the reader is looking for.
_OTHER_PLATFORM = Noise(
    r" +UNMET OPTIONAL DEPENDENCY [@\w./-]{1,100}[/-](?!(?:linux|darwin)-(?:x64|arm64))"
    r"(?:aix|android|(?:free|net|open)bsd|linux|openharmony|sunos|wasm32|win32)-[\w-]{1,40}@\S+"
)


def reduce(text: str, job: Job) -> str:
    if "npm error " in text:
        from shrink.filters.tools import npm

        text = npm.reduce(text, job)
    text = dependencies.flatten(_NOISE.drop(text), progress.is_whole(job))
    if "UNMET OPTIONAL" not in text:
        return text
    text = progress.cut_runs(text, _OTHER_PLATFORM, "unmet optional platform build", job)
    return progress.gather(text, r"( +UNMET OPTIONAL DEPENDENCY )(\S+)")
