"""Maven: diagnostics, failing tests, artifacts and the verdict, without downloads and banners."""

from __future__ import annotations

import re

from shrink.filters import noise
from shrink.filters.formats import passes, stacks
from shrink.filters.job import Job
from shrink.filters.noise import Noise

_PASSED = r"Tests run: \d+, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: [\d.,]+ s --? in [\w.$]+"
_INFO = (
    r"|-{20,}| T E S T S|Results:|Scanning for projects\.\.\.|Reactor Build Order:",
    r"-+(?:< \S+ >|\[ [\w-]+ \])-+|  from \S*pom\.xml",
    r"\S.{0,200}  \[(?:pom|jar|war|ear|bundle|maven-plugin)\]",
    r"Loaded \d+ auto-discovered prefixes for remote repository .*",
    r"Total time: +[\d.:]+ (?:s|min|h)(?: \(Wall Clock\))?|Finished at: \S+",
    r"skip non existing resourceDirectory \S+|Copying \d+ resources?(?: from \S+ to \S+)?",
    r"Using '[\w-]+' encoding to copy filtered (?:resources|properties files)\.",
    r"Changes detected - recompiling the module!(?: :\w+)?|Recompiling the module because of [\w ]+\.",
    r"Using auto detected provider [\w.]+",
    rf"(?:Running [\w.$]+\n\[INFO\] )?{_PASSED}",
)
_ADVICE = (
    r"|-> \[Help \d\]|\[Help \d\] https?://cwiki\.apache\.org/\S+",
    r"To see the full stack trace of the errors, re-run Maven with the '?-e'? switch\.?",
    r"Re-run Maven using the '?-X'? switch to enable (?:full debug logging|verbose output)\.?",
    r"For more information about the errors and possible solutions, please read the following articles:",
    r"(?:Please refer to|See) dump files \(if any exist\) \[date\]\.dump, \S+ and \[date\]\.dumpstream\.",
)
_NOISE = Noise(
    r"(?:\[INFO\] )?Download(?:ing|ed) from [\w.-]+: \S+(?: \([\d.]+ [kMG]?B at [\d.]+ [kMG]?B/s\))?",
    r"Progress \(\d+\): [\w./ |()-]*",
    rf"\[INFO\] ?(?:{'|'.join(_INFO)})",
    rf"\[ERROR\] ?(?:{'|'.join(_ADVICE)})",
    r"\[WARNING\] ?",
)
_UP_TO_DATE = Noise(r"\[INFO\] Nothing to compile - all classes are up to date\.?")
_STEPS = Noise(
    r"\[INFO\] --- \S+ \([\w.-]+\) @ \S+ ---",
    r"\[INFO\] Compiling \d+ source files? (?:with javac \[[\w -]+\] )?to \S+",
)
_MESSAGE = (
    r"\[(?:ERROR|WARNING)\] \S+:\[\d+,\d+\] .*(?:\n(?:\[(?:ERROR|WARNING)\] )?  .*)*"
    r"|\[WARNING\] .{1,200}build is platform dependent!"
)
# What plugins log while they work. A tree, a test count, an artifact or a verdict is never part of it.
_CHATTER = (
    r"\[INFO\] (?![-+|\\ ]*[-+\\]- |--- |BUILD |Building |Reactor |Tests run|No tests |Tests are skipped"
    r"|Running |Installing |Uploaded "
    r"|[^\n]*(?:SUCCESS|FAILURE|SKIPPED| -> |:(?:jar|pom|war):))[^\n]*\n"
)
_MOST_CHATTER = 12  # lines in a row
_LIFECYCLE = ("compile", "test-compile", "test", "package", "verify", "install", "deploy")
_MODULE_RESULT = r"(?m) \.{3,200} (SUCCESS|FAILURE|SKIPPED)(?: \[ *[\d.:]+ (?:s|min|h)\])?$"
WATCHES = "spring-boot:run"
RESTATED = r"\[ERROR\] *(?:$|See dump files|.*\[Help \d\])"


def reduce(text: str, job: Job) -> str:
    text = _NOISE.drop(text if any("compile" in word for word in job.argv) else _UP_TO_DATE.drop(text))
    if not set(job.argv).isdisjoint(_LIFECYCLE):  # a goal that is named alone may report at that level
        text = passes.cut(text, f"(?:{_CHATTER}){{{_MOST_CHATTER},}}+", "\n", job, "INFO line")
    names_its_step = "[ERROR] Failed to execute goal " in text
    text = _STEPS.drop(text) if names_its_step else noise.drop_steps(text, _STEPS, job)
    text = noise.cut_restated(text, _MESSAGE, job, r"(?m)^\[(?:ERROR|WARNING)\] ")
    text = re.sub(_MODULE_RESULT, r" \1", stacks.fold_library_frames(text, job))
    return ("\n" + text).replace("\n[INFO] ", "\n")[1:]
