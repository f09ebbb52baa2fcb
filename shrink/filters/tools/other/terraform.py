"""Terraform and OpenTofu: every planned change and diagnostic, without refreshes, legends and advice."""

from __future__ import annotations

import re
from itertools import takewhile

from shrink.filters.job import Job
from shrink.filters.noise import Noise
from shrink.filters.text import join, split

_TOOL = "(?:Terraform|OpenTofu)"
_ADDRESS = r'[\w.-]+(?:\[(?:\d+|"[^"\n]*")\][\w.-]*)*'
_NOISE = Noise(
    r"─+|[╷╵]|│ ?",
    _ADDRESS + r": (?:Refreshing state\.\.\.|Read complete after \w+)(?: \[\w+=[^\n]*\])?",
    _TOOL + " used the selected providers to generate the following execution(?: plan\\.)?",
    r"(?:plan\. )?Resource actions are indicated with the following symbols:",
    r"  \+ create|  ~ update in-place|  - destroy| <= read \(data resources\)",
    r"-/\+ destroy and then create replacement",
    _TOOL + " will perform the following actions:",
    f"Note: You didn't use the -out option to save this plan, so {_TOOL} can't",
    r'guarantee to take exactly these actions if you run "\w+ apply" now\.',
    _TOOL + " has compared your real infrastructure against your configuration(?: and)?",
    r"(?:and )?found no differences, so no changes are needed\.",
    rf'You may now begin working with {_TOOL}\. Try running "\w+ plan" to see',
    rf"any changes that are required for your infrastructure\. All {_TOOL} commands",
    r"should now work\.",
    f"If you ever set or change modules or backend configuration for {_TOOL},",
    r"rerun this command to reinitialize your working directory\. If you forget, other",
    r"commands will detect it and remind you to do so if necessary\.",
    r"Initializing (?:the backend|provider plugins(?: found in the configuration)?)\.\.\.",
    rf"- terraform\.io/builtin/terraform is built in to {_TOOL}",
    "",
)
_STEP = (
    f"({_ADDRESS}): (?:((?:Still )?(?:[Cc]reating|[Mm]odifying|[Dd]estroying|[Rr]eading)\\.\\.\\.)"
    r"|\w+ complete after \w+)(?: \[.*\])?"
)


_RESOURCE = re.compile(r' {0,2}(?:[-+~]|-/\+|\+/-|<=| ) (?:resource|data) "[^"]+" "[^"]+" \{')
_HEADING = re.compile(r"  # (?:\(.*\)|[a-z][^\s.]*\.\S.* (?:will be|must be|has|is tainted,) [a-z].*)")
_ENTRY = re.compile(r"((?:    )+?)(?:  ([-+~] )|    )(\S.*)")
_PADDED_NAME = re.compile(r'([\w-]+|"[^"\\]*") {2,}= ')
_HEREDOC = re.compile(r"<<-?(\w+)(?: # [a-z ]+)?$")
_UNKNOWN = " = (known after apply)"
_MOST_INLINE = 12
_LONGEST_INLINE = 200


def reduce(text: str, job: Job) -> str:
    # The values of outputs are data, and a later batch may begin inside one.
    report, heading, outputs = ("\n" + text).partition("\nOutputs:\n")
    report = report[1:] + "\n" if heading and report else report[1:]
    if not job.first and "\nEOT\n" in "\n" + report:
        return text
    if "..." in report:
        report = _drop_overtaken_steps(report)
    report = re.sub(r"(?m)^│ ", "", _NOISE.drop(report))
    return (_tighten_plan(report) if '" {\n' in report else report) + heading[1:] + outputs


def _drop_overtaken_steps(text: str) -> str:
    """Drop `Creating...` once there is later word of that resource, so that what is unfinished shows."""
    pattern = re.compile(_STEP)
    later: set[str] = set()
    kept = []
    for line in reversed(split(text)):
        step = pattern.fullmatch(line)
        if not (step and step[2] and step[1] in later):
            kept.append(line)
        if step:
            later.add(step[1])
    return join(kept[::-1])


class _Line:
    """An attribute at some depth; with a depth of 0, text that is kept as it is."""

    __slots__ = ("depth", "mark", "text")

    def __init__(self, text: str, depth: int = 0, mark: str = "") -> None:
        self.text, self.depth, self.mark = text, depth, mark


def _tighten_plan(text: str) -> str:
    """Only blocks that lie wholly in the text change: a fragment could be part of a multi-line string."""
    kept: list[str] = []
    start = None
    for line in split(text):
        if _RESOURCE.fullmatch(line):
            start = len(kept)
        elif line == "    }" and start is not None:
            # The comment above a block gives its address and its fate, though not create-before-destroy.
            introduced = start > 0 and kept[start - 1].startswith("# ") and "+/-" not in kept[start][:3]
            body = _body(kept[start + 1 :])
            kept[start:] = body if introduced else [kept[start], *body, line]
            start = None
            continue
        kept.append(line[2:] if _HEADING.fullmatch(line) else line)
    return join(kept)


def _body(lines: list[str]) -> list[str]:
    body: list[_Line] = []
    terminator = ""
    for line in lines:
        entry = _ENTRY.fullmatch(line) if not terminator else None
        if not entry:
            if line or terminator:
                body.append(_Line(line))
            if terminator and (line + " ").startswith(terminator):
                terminator = ""
        else:
            if heredoc := _HEREDOC.search(line[-60:]):
                terminator = f"{entry[1]}    {heredoc[1]} "
            padded = _PADDED_NAME.match(entry[3])
            text = f"{padded[1]} = {entry[3][padded.end() :]}" if padded else entry[3]
            _add(body, _Line(text, len(entry[1]) // 4, entry[2] or ""))
    return ["  " * line.depth + (line.mark or "  ") + line.text if line.depth else line.text for line in body]


def _add(body: list[_Line], line: _Line) -> None:
    if line.text[0] in "}])" and _inlined(body, line):
        return
    if _is_unknown(line.text):
        for earlier in takewhile(lambda other: other.depth >= line.depth, reversed(body[-_MOST_INLINE:])):
            if (earlier.depth, earlier.mark) == (line.depth, line.mark) and _is_unknown(earlier.text):
                earlier.text = f"{earlier.text.removesuffix(_UNKNOWN)}, {line.text}"
                return
    body.append(line)


def _is_unknown(text: str) -> bool:
    return len(text) < _LONGEST_INLINE and text.endswith(_UNKNOWN) and text.count("=") == 1


def _inlined(body: list[_Line], closer: _Line) -> bool:
    """Put a short collection on its opening line, if all of it changes in the same way."""
    for count, opener in enumerate(reversed(body[-_MOST_INLINE - 1 :])):
        if opener.depth == closer.depth + 1:
            continue
        members = body[len(body) - count :]
        removed = opener.mark == "~ " and opener.text.endswith("{")  # as before `-> (known after apply)`
        mark = "- " if removed else ""
        inside = ", ".join(mark + member.text.removesuffix(",") for member in members)
        alike = all(member.mark == (mark or opener.mark) != "~ " for member in members)
        opens = opener.depth == closer.depth and opener.text.endswith(("{", "[", "("))
        if not (opens and alike) or "# " in inside or len(inside) > _LONGEST_INLINE:
            return False
        del body[len(body) - count :]
        opener.text += inside + closer.text
        return True
    return False
