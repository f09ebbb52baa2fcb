"""pytest names a failure as it runs, over its report and in the summary. Once is enough."""

from __future__ import annotations

from shrink.filters.blocks import Block
from shrink.filters.formats import causes, failures
from shrink.filters.job import Job
from shrink.filters.tools.python import _pytest_sections as pytest_sections
from shrink.filters.tools.python import _pytest_traces as pytest_traces
from shrink.filters.tools.python._pytest_sections import UNOPENED, Section, is_capture_rule, is_title

_SUMMARY = "short test summary info"
_OUTCOMES = {UNOPENED: "FAILED", "FAILURES": "FAILED", "ERRORS": "ERROR"}
_SUMMARY_WORDS = ("FAILED ", "ERROR ", "SKIPPED ", "XFAIL ", "XPASS ", "PASSED ", "SUBFAIL", "RERUN ")


def reduce_failures(sections: list[Section], finished: bool, job: Job) -> list[Block]:
    """Rewrite the sections of one report, or of several in a row as tox prints them."""
    shown: list[Block] = []
    start = 0
    for i, (name, _) in enumerate(sections):
        if (i and not name) or i == len(sections) - 1:
            parts = _report(sections[start : i + 1], finished and not name, job)
            start = i
            if i < len(sections) - 1:
                parts.pop()  # what follows the totals is also the start of the next report
            shown += [block for part in parts for block in pytest_sections.blocks(*part)]
    return shown


def _report(sections: list[Section], complete: bool, job: Job) -> list[tuple[str, list[Block]]]:
    entries = _summary_entries([line for name, body in sections if name == _SUMMARY for line in body])
    titled: set[str] = set()
    reduced: list[tuple[str, list[Block]]] = []
    for name, body in sections:
        shown = [Block(body)]
        if name in _OUTCOMES:
            start, reports = _reports(body, entries)
            named = _retitle(reports, entries if complete else [], _OUTCOMES[name])
            titled.update(named)
            name = "" if named and len(named) == len(reports) and not start else name
            shown = [Block(pytest_traces.captured(start, job)), *_folded(reports, job)]
        elif name == _SUMMARY:
            shown, entries = [Block(_summary(entries))], []
            name = name if shown[0].lines else ""
        reduced.append((name, shown))
    progress = reduced[0][1][0]
    progress.lines = [line for line in progress.lines if _as_title(line) not in titled]
    return reduced


def _folded(reports: list[Section], job: Job) -> list[Block]:
    return causes.fold([pytest_traces.parse(title, lines, job) for title, lines in reports], job)


def _summary(entries: list[list[str]]) -> list[str]:
    """What the reports have not said. A list that lacks some failures must not read as all of them."""
    lines = [line for entry in entries for line in entry]
    settled = sum(not entry for entry in entries)
    if settled and any(line.startswith(("FAILED ", "ERROR ")) for line in lines):
        lines.append(f"[and the {settled} named above]")
    return lines


def _as_title(progress: str) -> str:
    """`id FAILED`, or xdist's `[gw0] [ 5%] FAILED id`, as the summary would write it."""
    if progress.startswith("[gw"):
        return progress.partition("%] ")[2].rstrip()
    test, _, outcome = progress.rpartition(" ")
    return f"{outcome} {test}"


def _summary_entries(lines: list[str]) -> list[list[str]]:
    entries: list[list[str]] = []
    for line in lines:
        if entries and not line.startswith(_SUMMARY_WORDS):
            entries[-1].append(line)
        else:
            entries.append([line])
    return entries


def _reports(body: list[str], entries: list[list[str]]) -> tuple[list[str], list[Section]]:
    """The lines before the first title, and each report. In what a test printed, a title must name a test."""
    names = {_short_name(_split_entry(entry[0])[0]) for entry in entries if entry}
    reports: list[Section] = [("", [])]
    is_printed = False
    for line in body:
        title = f"_{line.strip('_')}_" if is_title(line) else ""
        if title and not (is_printed and names and _split_title(title)[1].partition(" [")[0] not in names):
            reports.append((title, []))
            is_printed = False
        else:
            reports[-1][1].append(line)
            is_printed = is_printed or is_capture_rule(line)
    return failures.trimmed(reports[0][1]), reports[1:]


def _retitle(reports: list[Section], entries: list[list[str]], outcome: str) -> list[str]:
    """Title reports with their ids from the summary, and empty the entries that say nothing more."""
    by_title: dict[str, list[list[str]]] = {}
    for entry in entries:
        if entry and entry[0].startswith(outcome + " "):
            by_title.setdefault(_short_name(_split_entry(entry[0])[0]), []).append(entry)
    positions: dict[str, list[int]] = {}
    for i, (title, _) in enumerate(reports):
        positions.setdefault(_split_title(title)[1], []).append(i)
    named = []
    for name, numbers in positions.items():
        if len(numbers) != len(by_title.get(name, ())):
            continue
        for i, entry in zip(numbers, by_title[name], strict=True):
            title, body = reports[i]
            test, message = _split_entry(entry[0])
            named.append(f"{outcome} {test}")
            reports[i] = (f"{_split_title(title)[0] or outcome} {test}", body)
            if _is_said(message, entry[1:], body):
                entry.clear()
    return named


def _split_title(title: str) -> tuple[str, str]:
    title = title[2:-2]
    for phase in ("ERROR collecting ", "ERROR at setup of ", "ERROR at teardown of "):
        if title.startswith(phase):
            return phase.rstrip(), title[len(phase) :]
    return "", title


def _split_entry(line: str) -> tuple[str, str]:
    rest = line.partition(" ")[2]
    test, _, message = rest.partition(" - ")
    if "[" in test and not test.endswith("]"):  # the dash is part of a parameter
        test, bracket, message = rest.partition("] - ")
        test += bracket[:1]
    return test, message


def _short_name(test: str) -> str:
    path, bracket, parameters = test.partition("[")
    return (path.partition("::")[2] or path).replace("::", ".") + bracket + parameters


def _is_said(message: str, more: list[str], body: list[str]) -> bool:
    said = {(line[1:] if line.startswith("E  ") else line).strip() for line in body if line[:1] != " "}
    start = message.removesuffix("...").removeprefix("Failed: ").strip()
    start = "" if "Failed:".startswith(start) else start  # a narrow terminal leaves no more than that
    return (not start or any(line.removeprefix("Failed: ").startswith(start) for line in said)) and all(
        line.strip() in said for line in more
    )
