"""Java stack traces, as build tools print them."""

from __future__ import annotations

from shrink.filters.job import Job
from shrink.filters.reducers.noise import Noise
from shrink.filters.reducers.progress import cut_runs

_LIBRARY_FRAME = Noise(
    r"[ \t]+at (?:[\w.@]{1,60}/{1,2})?(?:javax?|jdk|sun|kotlinx?|groovy|junit|worker\.org\.gradle"
    r"|org\.(?:junit|opentest4j|testng|assertj|hamcrest|mockito|gradle|codehaus|springframework"
    r"|apache\.maven|eclipse\.(?:aether|sisu)))\.[\w.$<>/]+ ?\([\w .:$-]+\)"
)


def fold_library_frames(text: str, job: Job) -> str:
    return cut_runs(text, _LIBRARY_FRAME, "library frame", job) if "at " in text else text
