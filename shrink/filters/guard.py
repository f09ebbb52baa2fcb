"""The guard: whatever a built-in filter does, each distinct error reaches the reader."""

from __future__ import annotations

from shrink.filters import errors, marks
from shrink.filters.blocks import Block, lines_of
from shrink.filters.text import split, strip_colour

# Among quoted files and names, only a program's own message counts: `fatal: x`, `grep: x: y`, `Killed`.
_OWN_MESSAGE = (
    r"(?:[\w-]+|/bin/\w+): (?!.*: binary file matches)|(?:Killed|Terminated|Aborted|Segmentation fault)\b"
)
# Headings and stock advice speak of failure and report none.
_ADVICE = (
    r"^\W*(?i:failures|errors|traceback(?: \(most recent call last\))?)\W*$"
    r"|(?i:for more information|re-run|please refer to)"
)
# A line's level, or a diagnostic's place and severity, which a filter may move to a heading.
_TAG = r"^(?:\[[A-Z]+\]|(?:.{0,300}?\d\)?(?::| -|) +)?error(?:\[\w+\])?(?::|  | TS))"
_WORDS_BEFORE = 2


def guarded(given: str, blocks: list[Block], restated: str = "", quotes_files: bool = False) -> list[Block]:
    """The blocks, then any errors that they lack. `restated` matches what the tool says twice anyway."""
    shown = lines_of(blocks)
    kept = set(shown)
    found = reports([line for line in split(given) if line not in kept], quotes_files)
    lost = _unsaid(found, shown, restated) if found else []
    return [*blocks, Block([marks.RESTORED, *lost], is_title=marks.RESTORED.__eq__)] if lost else blocks


def reports(lines: list[str], quotes_files: bool) -> list[str]:
    """The first line of each distinct error, of those that can be read out of their place."""
    # What is indented belongs to a report: its source, its frames, its values.
    lines = [line for line in lines if line[:1] not in " \t"]
    lines = _own_messages(lines) if quotes_files else lines
    found = [strip_colour(lines[index]) for index in errors.distinct(lines).values()]
    if not found:
        return []
    import re

    return [line for line in found if not re.search(_ADVICE, line[:1000]) and not errors.is_note(line[:1000])]


def _own_messages(lines: list[str]) -> list[str]:
    unindented = [line for line in lines if line[:1].isalpha() or line.startswith("/bin/")]
    likely = [line for line in unindented if ": " in line[:40] or line[0] in "KTAS"]
    if not errors.severities(likely):
        return []
    import re

    return list(filter(re.compile(_OWN_MESSAGE).match, likely))


def _unsaid(lines: list[str], shown: list[str], restated: str) -> list[str]:
    """Those whose words stand together on no line that is shown. A filter may reword or regroup an error."""
    import re

    words = re.compile("[a-z]{3,}").findall
    lines = [line for line in lines if not (restated and re.match(restated, line[:1000]))]
    if not lines:
        return []
    places: dict[str, set[int]] = {}
    for number, line in enumerate(set(shown)):
        for word in words(strip_colour(line).lower()):
            places.setdefault(word, set()).add(number)
    lost = []
    for line in lines:
        text = errors.wording(re.sub(_TAG, "", line[:1000]))
        start = errors.complaint(text)  # a long prefix, such as a job's name, may have gone
        said = words(text[:start].lower())[-_WORDS_BEFORE:] + words(text[start:].lower())
        needed = sorted((places.get(word, set()) for word in said), key=len)
        if needed and not needed[0].intersection(*needed[1:]):
            lost.append(line)
    return lost
