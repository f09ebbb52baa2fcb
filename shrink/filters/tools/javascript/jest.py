"""Jest: passing files and tests go, and failures with one cause are folded, across files too."""

from __future__ import annotations

import re

from shrink.filters.blocks import Block, Filtered
from shrink.filters.formats import causes, failures, js_traces, passes
from shrink.filters.formats.failures import Failure
from shrink.filters.job import Job
from shrink.filters.noise import Noise
from shrink.filters.text import split
from shrink.filters.tools.javascript.script_runner import NPM_NOTICE

_FILE = r"(?:[^ \n]++ ){0,2}[^ \n]+\.[cm]?[jt]sx?(?: \([\d.]+ m?s(?:, [^\n)]+)?\))?"
SIGNATURE = rf"^(?: ?(?:PASS|FAIL)  ?(?=.*(?:test|spec)){_FILE}$|Test Suites: \d|-+\|[-|]+\nFile +\| % Stmts)"

_PASSED_FILE = Noise(rf" ?PASS  ?{_FILE}(?!\n  )")
_NOISE = Noise(
    r"Snapshots: +0 total|Time: +[\d.]+ m?s(?:, estimated \d+ s)?|Ran all test suites\.",
    NPM_NOTICE,
)
# Once tests have run, this only repeats the command's arguments.
_SELECTION = r"(\nTests: +[1-9][^\n]*)\nRan all test suites (?:matching|with tests matching) [^\n]*"
# A call to the console: its message, and the source and frames that say where it was made.
_CONSOLE = (
    r"(?m)^(( ++)console\.\w++\n(?:(?:\2  (?! *+>? *+\d*+ \|| *+at )[^\n]*+)?\n)++)"
    r"((?: ++(?:> ++)?\d*+ ?\|[^\n]*+\n)*+\n?(?: ++at [^\n]++\n)++)"
)
# The preamble of every syntax error. The list of remedies stays.
_PARSE_PREAMBLE = Noise(
    r"    Jest failed to parse a file\. This happens [^\n]+|    Out of the box Jest supports Babel, [^\n]+",
    r'    By default "node_modules" folder is ignored by transformers\.',
    r"    (?:You'll find more details and examples of|For information about custom transformations,) [^\n]+:"
    r"\n    https://jestjs\.io/[^ \n]+",
)
_PASSED_TREE = rf"\n ?PASS  ?{_FILE}(?:\n(  ++)(?:✓ [^\n]*+|[^\n:]++(?=\n\1  )))+\n(?=\n(?!  ))"
_REPRISE = "Summary of all failing tests"
_AFTER_REPORTS = ("Test Suites: ", "Snapshot Summary", "  ● ", "  console.", " › ", "---", _REPRISE)
RUNS_TESTS = True
BREAKS = ("  ● ".encode(),)
RESTATED = _REPRISE


def reduce(text: str, job: Job) -> Filtered:
    if "✓" in text or "✕" in text:
        is_asked = passes.is_verbose(text, job, "--verbose", "--verbose=true")
        if not (is_asked and passes.are_few(_passed(text), job)):
            text = _without_settled_tests(_without_passed_trees(text, job), job)
    text = _NOISE.drop(passes.drop(text, _PASSED_FILE, job, "passing file"))
    if "\nRan all test suites " in text:
        text = re.sub(_SELECTION, r"\1", text)
    if "  console." in text:
        text = _counted_calls(text)
    if "Jest failed to parse" in text:
        text = _PARSE_PREAMBLE.drop(text)
    return (
        _fold(split(text), job) if "  ● " in text else [Block(_between(split(text), job), is_title=_is_file)]
    )


def _passed(text: str) -> int:
    totals = re.search(r"\nTests: [^\n]*?(\d{1,9}) passed", text)
    return int(totals[1]) if totals else text.count(" ✓ ")


def _between(lines: list[str], job: Job) -> list[str]:
    lines = js_traces.tighten(failures.unspaced(lines, _is_own), job)
    lines = failures.shorten_runs(lines, lambda line: " ○ skipped " in line, "skipped tests", job)
    return js_traces.tighten_coverage(lines)


def _is_own(line: str) -> bool:
    return _is_file(line) or line.startswith((*_AFTER_REPORTS, "    console.", "Tests: ", "> "))


def _counted_calls(text: str) -> str:
    """Identical neighbours among the calls to the console are shown once, with a count."""
    pieces = re.split(_CONSOLE, text)
    shown = [pieces[0]]
    count = 1
    for i in range(1, len(pieces), 4):
        message, _margin, place, after = pieces[i : i + 4]
        if not after.strip() and pieces[i + 4 : i + 7 : 2] == [message, place]:
            count += 1
            continue
        message = message[:-1] if message.endswith("\n\n") else message
        shown += [message.replace("\n", f" [{count} times]\n", 1) if count > 1 else message, place, after]
        count = 1
    return "".join(shown)


def _without_settled_tests(text: str, job: Job) -> str:
    """In the list that --verbose prints under a file, a failure is settled once its report is here."""
    reported = {title.rpartition(" › ")[2] for title in re.findall(r"\n  ● ([^\n]+)", text)}

    def settle(failed: re.Match[str]) -> str:
        return " ✓ " if re.sub(r" \(\d+ m?s\)$", "", failed[1]) in reported else failed[0]

    def prune(tree: re.Match[str]) -> str:
        return (
            "\n" + js_traces.without_passed(re.sub(r" ✕ ([^\n]+)", settle, tree[0][1:]) + "\n", "✓", job)[:-1]
        )

    return re.sub(r"\n ?(?:PASS|FAIL) [^\n]*(?:\n  ++[^\n●][^\n]*)+", prune, "\n" + text)[1:]


def _is_file(line: str) -> bool:
    return line.startswith(("FAIL ", " FAIL ", "PASS ", " PASS "))


def _is_title(line: str) -> bool:
    return line.startswith("  ● ") and line != "  ● Console"


def _ends(lines: list[str], i: int) -> bool:
    return _is_file(lines[i]) or lines[i].startswith(_AFTER_REPORTS)


def _fold(lines: list[str], job: Job) -> list[Block]:
    """Folding reorders reports, so each carries its file's line until they are in their new order."""
    seen: set[tuple[str, ...]] = set()

    def parse(title: list[str], body: list[str], job: Job) -> Failure:
        report = (*title, *failures.trimmed(body))
        if reprised and report in seen:
            return Failure([])
        seen.add(report)
        return js_traces.parse(title, body, job)

    reprised = _REPRISE in lines  # with many files, every report is printed again at the end
    start = next((i for i, line in enumerate(lines) if _is_file(line)), len(lines))
    folded: list[Block] = []
    for part in (lines[:start], _with_files(lines[start:])):
        folded += causes.fold_reports(part, job, _title_size, _ends, parse, _between)
    return _without_repeated_files(folded)


def _with_files(lines: list[str]) -> list[str]:
    named: list[str] = []
    file = ""
    for line in lines:
        file = line if _is_file(line) else file
        if _is_title(line):
            if not named[-1]:
                named.pop()
            named += [] if named[-1] == file else [file]
        named.append(line)
    return named


def _title_size(lines: list[str], i: int) -> int:
    if _is_file(lines[i]) and i + 1 < len(lines) and _is_title(lines[i + 1]):
        return 2
    return int(_is_title(lines[i]))


def _without_repeated_files(blocks: list[Block]) -> list[Block]:
    """Each file's line stands once above what follows it."""
    file = ""
    for block in blocks:
        kept = []
        for line in block.lines:
            if line not in (file, _REPRISE) or not line:
                kept.append(line)
            file = line if _is_file(line) else file
        block.lines = kept
    return blocks


def _without_passed_trees(text: str, job: Job) -> str:
    return re.sub(_PASSED_TREE, "", "\n" + text)[1:] if passes.are_counted_later(job) else text
