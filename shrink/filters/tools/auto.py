"""`npm run`, `make`, `tox` and the like run some other tool: recognise it from the output."""

from __future__ import annotations

import sys

from shrink.filters.job import Job

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

# Finding a clue costs far less than loading a filter, whose SIGNATURE then settles it. Filters apply in this order.
CLUES = {
    "script_runner": ("\n> ", "yarn run v", "info Visit ", "npm error ", "npm ERR! "),
    "pytest": (
        "%]",
        " passed in ",
        " failed in ",
        "= test session",
        "= FAILURES",
        "= ERRORS",
        "= short test",
    ),
    "unittest": ("\nRan ", ") ... ok", "=\nFAIL: ", "=\nERROR: "),
    "traceback": ('  File "',),
    "jest": ("PASS ", "FAIL ", "Test Suites: ", "| % Stmts"),
    "vitest": (" RUN  v", " DEV  v", " Test Files ", "⎯", "\n ✓ ", "\n ❯ "),
    "mocha": (" passing (", "    ✔ "),
    "node_test": ("# Subtest: ", " duration_ms ", "✔ ", "✖ "),
    "node_stack": ("\n    at ",),
    "go_test": ("=== RUN", "--- PASS", "--- FAIL", "\nok  \t", "\nFAIL\t", "\n?   \t"),
    "cargo_test": ("\ntest ", "     Running ", "   Doc-tests "),
    "ctest": (" Test ", "% tests passed"),
    "rspec": (" example", "Failure/Error:"),
}
_WINDOW = 16384
_WINDOWS = 4


def reduce(text: str, job: Job) -> str:
    for name in recognise(text) or ["general"]:
        text = _load(name).reduce(text, job)
    return text


def recognise(text: str) -> list[str]:
    """The modules whose tools wrote part of the text."""
    sample = "\n" + _sample(text)
    suspects = [name for name, clues in CLUES.items() if any(clue in sample for clue in clues)]
    if not suspects:
        return []
    import re

    return [name for name in suspects if re.search(_load(name).SIGNATURE, sample, re.MULTILINE)]


def _sample(text: str) -> str:
    """Whole lines from the start, the middle and the end of a large batch. A tool missed is only left as it is."""
    if len(text) <= _WINDOW * _WINDOWS:
        return text
    starts = [(len(text) - _WINDOW) * step // (_WINDOWS - 1) for step in range(_WINDOWS)]
    windows = [text[start : start + _WINDOW] for start in starts]
    return "".join(
        window[window.find("\n") + 1 if i else 0 : window.rfind("\n") + 1] for i, window in enumerate(windows)
    )


def _load(name: str) -> ModuleType:
    path = "shrink.filters.tools." + name
    __import__(path)
    return sys.modules[path]
