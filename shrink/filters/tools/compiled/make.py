"""Native builds under make, ninja or cmake --build: the steps go, and the compiler's diagnostics stay."""

from __future__ import annotations

import re

from shrink.filters.blocks import Filtered
from shrink.filters.job import Job
from shrink.filters.marks import counted
from shrink.filters.noise import Noise
from shrink.filters.text import join, split

# Compiler commands alone are no sign: a script's dry run prints them too.
SIGNATURE = (
    r"^g?make(?:\[\d{1,3}\])?: (?:Entering directory|\*\*\* )|^  (?:CC|CXX) {2,9}\S+\.l?o$"
    r"|^\[(?:[ \d]{3}%|\d{1,9}/\d{1,9})\] (?:(?:Building|Compiling) \S+ object |Built target \S+$"
    r"|Linking (?:\S+ (?:executable|s\w+ (?:library|module))|target) )"
)
_STEP = (
    r"(?:Building|Compiling) [\w+-]{1,9} object \S+|Linking (?:[\w+]{1,9} ){1,3}\S+"
    r"|Generating [\w./-]+|Automatic MOC (?:and UIC )?for target \S+"
)
# The last line of a batch stays: it names what was built, or shows how far the build has got.
_STEPS = Noise(
    rf"\[(?:[ \d]{{3}}%|\d+/\d+)\] (?:{_STEP})(?=\n.)",
    r"\[[ \d]{3}%\] Built target \S+(?=\n\[[ \d]{3}%\] )",
    r"  (?:CC|CXX|AS) {2,9}\S+\.l?o(?=\n.)",
    r"(?:Scanning|Consolidate compiler generated) dependencies of target \S+",
)
_IDLE = r"(?m)^g?make\[\d+\]: Nothing to be done for '([^'\n]+)'\.\n"
_ASKS_FOR_COMMANDS = {"-v", "--verbose", "-n", "--dry-run", "--just-print", "--trace"}
_VERBOSE_VARIABLES = ("V", "VERBOSE")


_COMPILER = (
    r"(?:(?:ccache|sccache|libtool: (?:compile|link):) {1,2})?(?:[\w./+-]{0,200}[/-])?"
    r"(?:(?:g?cc|[gc]\+\+|clang(?:\+\+)?)(?:-\d{1,2})?(?= )(?=.* -[co] )"
    r"|ar -?[rcqsuD]{1,5} |ranlib \S+\.a(?=\n))"
)
_MAKE = r"g?make(?:\[\d{1,3}\])?"
_FOLDER = _MAKE + r": (?:Entering|Leaving) directory ['`]"
_RUN = rf"\n(?:(?:{_COMPILER}|{_FOLDER})[^\n]*+\n)++"
_FAILED_TARGET = r"\*\*\* \[(?:[^\n\]]{0,500}: )?([^\s\]]{1,500})\] "
_LINKS_NAMED = 5
COMMAND = ""
_DRY_RUN = re.compile(r"-[Bkrsw]*n[Bkrsw]*")


def _asks_for_commands(job: Job) -> bool:
    """By a flag, or by a variable on either side of the program's name."""
    given = dict(word.partition("=")[::2] for word in job.argv if "=" in word)
    values = (given.get(name, job.variables.get(name, "")) for name in _VERBOSE_VARIABLES)
    is_set = any(value.lower() not in ("", "0", "false", "no", "off") for value in values)
    is_dry = "n" in job.variables.get("MAKEFLAGS", "").partition(" ")[0] or any(
        map(_DRY_RUN.fullmatch, job.argv)
    )
    return is_set or is_dry or not _ASKS_FOR_COMMANDS.isdisjoint(job.argv)


def reduce(text: str, job: Job) -> Filtered:
    if not _asks_for_commands(job):
        text = _drop_reentries(text) if "]: Entering directory " in text else text
        text = re.sub(_IDLE, lambda idle: idle[0] * (idle[1] in job.argv), text)
        text = _cut_commands(_STEPS.drop(text), job)
    if not any(mark in text for mark in (": error: ", ": warning: ", "^")):
        return text
    from shrink.filters.tools.compiled import gcc

    return gcc.reduce(text, job)


def _drop_reentries(text: str) -> str:
    """Drop a sub-make's word of entering and leaving the folder that it was already in."""
    current = ""
    visits: dict[str, list[bool]] = {}  # for each folder, whether each open visit was a re-entry

    def judge(line: re.Match[str]) -> str:
        nonlocal current
        open_visits = visits.setdefault(line[2], [])
        if line[1] == "Entering":
            again, current = current == line[2], line[2]
            open_visits.append(again)
        else:
            again = bool(open_visits) and open_visits.pop()
            current = current if again else ""  # parallel jobs leave in any order
        return "" if again else line[0]

    return re.sub(rf"\n{_MAKE}: (Entering|Leaving) directory (.+)", judge, "\n" + text)[1:]


def _cut_commands(text: str, job: Job) -> str:
    """Count the commands instead of listing them, but keep any that failed or may have."""
    failed = set(re.findall(_FAILED_TARGET, text)) if "*** [" in text else set()
    return re.sub(_RUN, lambda run: "\n" + join(_fold(run[0][1:], failed, job)), "\n" + text)[1:]


def _fold(run: str, failed: set[str], job: Job) -> list[str]:
    lines = split(run)
    commands = list(range(len(lines)))
    if "make" in run:
        commands = [i for i in commands if not lines[i].startswith(("make", "gmake"))]
    if not commands and job.stream == "stdout" and job.status != 0:
        return lines  # silent recipes: the errors on the other stream may be relative to any of these
    wanted = {i for i in commands if _output(lines[i]) in failed} if failed else set()
    if job.status != 0:
        wanted.update(commands[-1:])
    # Diagnostics that went to the other stream may be relative to any folder in which a command ran.
    in_use = _folders_around(lines, set(commands)) if len(commands) < len(lines) else set()
    folders = _folders_around(lines, wanted) if in_use and job.stream != "stdout" else in_use
    unwanted = [i for i in commands if i not in wanted]
    everything = [lines[i] for i in sorted([*commands, *in_use])]
    if not unwanted:
        return everything
    kept = sorted(wanted | folders)
    folded = job.cut(everything, _summary([lines[i] for i in unwanted]), [lines[i] for i in kept])
    if folded is not everything:
        folded.insert(sum(i < unwanted[0] for i in kept), folded.pop())
    return folded


def _folders_around(lines: list[str], wanted: set[int]) -> set[int]:
    """The folder lines to keep: all but the pairs that enclose none of the `wanted` lines."""
    kept: set[int] = set()
    entered: list[int] = []
    latest_wanted = -1
    for i, line in enumerate(lines):
        if i in wanted:
            latest_wanted = i
        elif line.startswith(("make", "gmake")):
            kept.add(i)
            if ": Entering " in line:
                entered.append(i)
            elif entered and lines[entered[-1]] == line.replace(": Leaving ", ": Entering ", 1):
                start = entered.pop()
                kept -= {start, i} if latest_wanted < start else set()
    return kept


def _summary(commands: list[str]) -> str:
    links = [line for line in commands if " -c " not in line and " -o " in line]
    summary = counted(len(commands), "compiler command")
    return (
        f"{summary}, linking {', '.join(map(_output, links))}" if 0 < len(links) <= _LINKS_NAMED else summary
    )


def _output(command: str) -> str:
    return command.partition(" -o ")[2].lstrip().partition(" ")[0]
