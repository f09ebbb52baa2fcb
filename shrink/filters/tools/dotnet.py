"""dotnet build, restore and publish: each diagnostic once, the outputs and the verdict."""

from __future__ import annotations

import os
import re

from shrink.filters.job import Job
from shrink.filters.reducers import progress
from shrink.filters.reducers.noise import Noise

_NOISE = Noise(
    "",
    r"MSBuild version \S+ for \.NET",
    r"  (?:Determining projects to restore\.\.\.|All projects are up-to-date for restore\.)",
    r"Time Elapsed [\d:.]+",
)
_MESSAGE = r"\S[^\n]{0,500}: (?:error|warning) [A-Z]{2,10}\d+: .*"


def reduce(text: str, job: Job) -> str:
    reduced = progress.cut_restated(_NOISE.drop(text), _MESSAGE, job)
    return re.sub(f"(?m)^{_MESSAGE}", _without_project, reduced) or text


def _without_project(found: re.Match[str]) -> str:
    """The project's name adds nothing to a diagnostic whose file is in the project's folder."""
    message, _, project = found[0].rpartition(" [")
    folder = os.path.dirname(project)
    return message if folder and project.endswith("proj]") and message.startswith(folder + "/") else found[0]
