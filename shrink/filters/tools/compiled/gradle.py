"""Gradle: tasks that failed or had something to say, failing tests and the verdict."""

from __future__ import annotations

import re

from shrink.filters import noise
from shrink.filters.formats import passes, stacks
from shrink.filters.job import Job
from shrink.filters.marks import counted
from shrink.filters.noise import Noise
from shrink.filters.text import join, split
from shrink.filters.tools import general

_NOISE = Noise(
    r"Starting a Gradle Daemon[ ,][\w ,()-]{1,200}",
    r"Consider enabling configuration cache to speed up this build: \S+",
    r"\[Incubating\] Problems report is available at: \S+",
    r"You can use '--warning-mode all' to show the individual deprecation warnings[\w ]*\.",
    r"(?:> )?For more on [\w ]{1,40}, please refer to "
    r"https://docs\.gradle\.org/\S+ in the Gradle documentation\.",
    r"> Run with --(?:stacktrace|info or --debug) option to get (?:the stack trace|more log output)\.",
    r"> Run with --scan to get full insights(?: from a Build Scan \(powered by Develocity\))?\.",
    r"[>*] Get more help at https://help\.gradle\.org\.?",
    r"> Check your code and dependencies to fix the compilation error\(s\)",
)
# Other blank lines may be part of what a test printed or compared.
_SPACING = Noise(
    r"(?:\* Try:(?=\n\n)|)(?=\n(?:\n|> Task |BUILD |FAILURE: |\* |\d+ (?:actionable|tests? completed)"
    r"|\S.{0,300} (?:PASSED|FAILED|SKIPPED)\n))"
)
_PASSED = Noise(r"\S.{0,300} > .{1,300} PASSED")
_MESSAGE = r" {0,2}\S+\.java:\d+: (?:error|warning): .*(?:\n  (?! *\d+ (?:error|warning)|\S+\.java:\d).*)*"
RESTATED = "Starting a Gradle Daemon"
WATCHES = "bootRun|run|-t"
# A task's heading stays above its output, and a test task's always: it says whether tests ran.
_QUIET_TASK = (
    r"(?m)^> Task ([\w:.-]+)(?<![tT]est)(?:( (?:UP-TO-DATE|NO-SOURCE|FROM-CACHE))\n|\n(?=> Task |\n))"
)


def reduce(text: str, job: Job) -> str:
    text = _SPACING.drop(_without_quiet_tasks(_NOISE.drop(text), job))
    if " PASSED\n" in text:
        text = noise.cut_runs(text, _PASSED, "passing test", job)
    if ".java:" in text:
        text = noise.cut_restated(text, _MESSAGE, job)
    if "--- " in text:
        text = _trees_once(text, job)
    if any(f" {level} " in text for level in ("INFO", "WARN", "DEBUG")):
        text = general.reduce(text, job)
    return stacks.fold_library_frames(text, job)


def _trees_once(text: str, job: Job) -> str:
    """`gradle dependencies` prints much the same tree for each configuration, and names the empty ones."""
    firsts: dict[str, str] = {}

    def once(found: re.Match[str]) -> str:
        heading, tree = found.groups()
        first = firsts.setdefault(tree, heading.split()[0])
        lines = split(tree)
        if first != heading.split()[0]:
            lines = job.cut(lines, f"{counted(len(lines), 'line')}, the same tree as {first}")
        return heading + join([*map(_indented, lines)])

    text = passes.cut(text, r"\w[^\n]*\nNo dependencies\n\n", "^No dep", job, "empty configuration")
    return re.sub(r"(?m)^(\w[^\n]*\n)((?:[| ]*[+\\]--- [^\n]*\n)++)", once, text)


def _indented(line: str) -> str:
    drawn, branch, label = line.partition("--- ")
    return " " * (len(drawn) // 5 + 1) + label if branch else line


def _without_quiet_tasks(text: str, job: Job) -> str:
    """A task that was asked for and did nothing stays, or the verdict would read as its success."""
    tasks = set(re.findall(r"(?m)^> Task [\w:.-]*:([\w.-]+)", text))
    asked: set[str] = set()
    for name in (word.rpartition(":")[2] for word in job.argv[1:] if word[:1] != "-"):
        short = re.compile(r"[a-z\d]*".join(map(re.escape, re.split("(?=[A-Z])", name))))  # `sC`, `smoke`
        asked.update([name] if name in tasks else filter(short.match, tasks))
    return re.sub(
        _QUIET_TASK, lambda task: task[0] * bool(task[2] and task[1].rpartition(":")[2] in asked), text
    )
