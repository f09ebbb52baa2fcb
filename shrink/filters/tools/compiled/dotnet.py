"""dotnet build, restore, publish and test: each diagnostic once, failures, the outputs and the verdict."""

from __future__ import annotations

import os
import re

from shrink.filters import noise
from shrink.filters.formats import passes
from shrink.filters.job import Job
from shrink.filters.noise import Noise

_NOISE = Noise(
    "",
    r"MSBuild version \S+ for \.NET",
    r"  (?:Determining projects to restore\.\.\.|All projects are up-to-date for restore\.)",
    r"Time Elapsed [\d:.]+",
)
_TEST_NOISE = Noise(
    r"(?:VSTest version|Microsoft \(R\) Test Execution Command Line Tool Version) .*",
    r"Copyright \(c\) Microsoft Corporation\.  All rights reserved\.",
    r"Starting test execution, please wait\.\.\.",
    r"A total of \d+ test files matched the specified pattern\.",
    r"\[xUnit\.net [\d:.]+\] +(?:xUnit\.net VSTest Adapter .*|(?:Discover(?:ing|ed)|Starting|Finished): .*)",
    r"  (?:Determining projects to restore\.\.\.|All projects are up-to-date for restore\.)",
)
_PASS = r"  Passed \S[^\n]* \[[^\n]*\]\n"
_FRAME = r" +at (?:System|Microsoft|Xunit|NUnit|InvokeStub_\w+)\.[^\n]*\)\n"
_MESSAGE = r"\S[^\n]{0,500}: (?:error|warning) [A-Z]{2,10}\d+: .*"


def reduce(text: str, job: Job) -> str:
    reduced = _tests(text, job) if "test" in job.argv else _NOISE.drop(text)
    reduced = noise.cut_restated(reduced, _MESSAGE, job)
    return re.sub(f"(?m)^{_MESSAGE}", _without_project, reduced) or text


def _tests(text: str, job: Job) -> str:
    """Blank lines stay, since they may be part of a message."""
    text = passes.cut(_TEST_NOISE.drop(text), _FRAME, _FRAME, job, "library frame")
    return text if passes.are_few(text.count("\n  Passed "), job) else passes.cut(text, _PASS, _PASS, job)


def _without_project(found: re.Match[str]) -> str:
    """The project's name adds nothing to a diagnostic whose file is in the project's folder."""
    message, _, project = found[0].rpartition(" [")
    folder = os.path.dirname(project)
    return message if folder and project.endswith("proj]") and message.startswith(folder + "/") else found[0]
