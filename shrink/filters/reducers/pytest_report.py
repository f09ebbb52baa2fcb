"""pytest names a failure as it runs, over its report and in the summary. Once is enough."""

from __future__ import annotations

from shrink.filters.job import Job
from shrink.filters.reducers import failures, pytest_source, pytest_traces

Section = tuple[str, list[str]]

_SUMMARY = "short test summary info"
_NARROWEST = 40  # pytest pads a title to the terminal's width, which is never less
_OUTCOMES = {"FAILURES": "FAILED", "ERRORS": "ERROR"}
_SUMMARY_WORDS = ("FAILED ", "ERROR ", "SKIPPED ", "XFAIL ", "XPASS ", "PASSED ", "SUBFAIL", "RERUN ")


def reduce_failures(sections: list[Section], finished: bool, job: Job) -> list[Section]:
    """Rewrite the sections of one report, or of several in a row as tox prints them."""
    reduced: list[Section] = []
    start = 0
    for i, (name, _) in enumerate(sections):
        if (i and not name) or i == len(sections) - 1:
            reduced += _report(sections[start : i + 1], finished and not name, job)
            start = i
            if i < len(sections) - 1:
                reduced.pop()  # what follows the totals is also the start of the next report
    return reduced


def _report(sections: list[Section], complete: bool, job: Job) -> list[Section]:
    entries = _summary_entries([line for name, body in sections if name == _SUMMARY for line in body])
    titled: set[str] = set()
    reduced: list[Section] = []
    for name, body in sections:
        if name in _OUTCOMES:
            start, reports = _reports(body)
            named = _retitle(reports, entries if complete else [], _OUTCOMES[name])
            titled.update(named)
            parsed = [pytest_traces.parse(title, lines, job) for title, lines in reports]
            name = "" if named and len(named) == len(reports) and not start else name
            body = pytest_traces.captured(start, job) + pytest_source.refer_back(failures.fold(parsed, job))
        elif name == _SUMMARY:
            body, entries = [line for entry in entries for line in entry], []
            name = name if body else ""
        reduced.append((name, body))
    if titled:
        reduced[0] = (reduced[0][0], [line for line in reduced[0][1] if _as_title(line) not in titled])
    return reduced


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


def _reports(body: list[str]) -> tuple[list[str], list[Section]]:
    reports: list[Section] = [("", [])]
    for line in body:
        title = line.strip("_")
        ruled = len(line) >= _NARROWEST and line[0] == line[-1] == "_"
        if ruled and title[:1] == title[-1:] == " " and title.strip("_ "):
            reports.append((f"_{title}_", []))
        else:
            reports[-1][1].append(line)
    return [line for line in reports[0][1] if line], reports[1:]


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
    start = message.removesuffix("...").strip()
    return (not start or any(line.startswith(start) for line in said)) and all(
        line.strip() in said for line in more
    )
