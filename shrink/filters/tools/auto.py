"""`npm run`, `make`, `tox` and the like run some other tool: recognise it from the output."""

from __future__ import annotations

from shrink.filters import envelopes
from shrink.filters.blocks import Block, Filtered, blocks_of, exact, refilter, text_of
from shrink.filters.job import LEVELS, WHOLE, Job
from shrink.filters.registry import guarded_reduce, tool_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType

DELEGATES = True
# Finding a clue costs far less than loading a filter, whose SIGNATURE then settles it. Filters apply in this
# order: test reports come last, because they drop the blank lines that end a compiler's diagnostics.
CLUES = {
    "script_runner": ("\n> ", "yarn run v", "info Visit ", "npm error ", "npm ERR! "),
    "pre_commit": ("...Passed", "...Failed", ")Skipped"),
    "cmake": ("compiler identification", "-- Configuring "),
    "make": (
        "make: ",
        "make[",
        "%] ",
        "] Building",
        "] Compiling",
        "] Linking",
        "] Built",
        "  CC ",
        "  CXX ",
    ),
    "gcc": (": error: ", ": warning: ", ": note: ", ".c:", ".h:", ".cc:", "pp:"),
    "cargo": (" Compiling ", " Checking ", ".rs:"),
    "go": (".go:", "go: downloading "),
    "javac": (".java:",),
    "ruff": (".py:", ".pyi:", ".ipynb:", "Would reformat: "),
    "flake8": (".py:",),
    "mypy": (": error: ", ": note: "),
    "pylint": ("*** Module ",),
    "pyright": (" - error: ", " - warning: ", " - information: "),
    "tsc": (" error TS",),
    "eslint": ("  error  ", "  warning  "),
    "biome": ("━━━━━━━━━━\n",),
    "prettier": ("Checking formatting", "[warn] ", " (unchanged)"),
    "vite": ("vite v", "error during build:"),
    "tsup": ("CLI tsup v", " Build start\n", " Build success in "),
    "shellcheck": ("- SC", "^ SC"),
    "pytest": (
        "%]",
        " passed in ",
        " failed in ",
        "= test session",
        "= FAILURES",
        "= ERRORS",
        "= short test",
    ),
    "unittest": ("-\nRan ", ") ... ok", "=\nFAIL: ", "=\nERROR: "),
    "traceback": ('  File "',),
    "jest": ("PASS ", "FAIL ", "Test Suites: ", "| % Stmts"),
    "vitest": (" RUN  v", " DEV  v", " Test Files ", "⎯", "\n ✓ ", "\n ❯ "),
    "mocha": (" passing (", "mocha"),
    "node_test": ("# Subtest: ", " duration_ms ", " --test"),
    "tap": ("\nok 1", "\n1..", "\nTAP version "),
    "sanitizer": ("\nShadow bytes ",),
    "node_stack": ("\n    at ",),
    "go_test": ("=== RUN", "--- PASS", "--- FAIL", "\nok  \t", "\nFAIL\t", "\n?   \t"),
    "cargo_test": ("\ntest ", "     Running ", "   Doc-tests "),
    "ctest": (" Test ", "% tests passed"),
    "bun_test": ("(pass) ", "(fail) ", "bun test v", " across "),
    "deno_test": (" from ./", " from file:"),
    "playwright": (" worker",),
    "mix_test": ("ExUnit", "s async"),
    "xcodebuild": ("' from project '", "** BUILD ", "** TEST "),
    "swift": ("Test Suite '", "Test suite '", "Building for ", "Test run started"),
    "phpunit": ("PHPUnit ", "ParaTest v"),
    "rspec": (" example", "Failure/Error:"),
}
# Package managers come before the rest, and get only the runs of lines that are theirs.
INSTALL_CLUES = {
    "pip": ("\nCollecting ", "\nRequirement already satisfied: ", "\nSuccessfully installed "),
    "uv": (" packages in ", " package in "),
    "poetry": ("\nPackage operations: ",),
    "npm": ("\nnpm warn ", "\nnpm WARN ", " looking for funding\n", " packages in ", " package in "),
    "pnpm": ("\nProgress: resolved ",),
    "yarn": ("\nyarn install v", "\nyarn add v", "➤ YN0"),
    "apt": ("\nReading package lists...", "\nPreparing to unpack "),
}
# Filters that already do another's work, which must not be done twice.
_INCLUDES = {
    "pre_commit": ("ruff", "flake8", "mypy", "pylint", "eslint", "shellcheck"),
    "make": ("gcc",),
    "xcodebuild": ("swift", "gcc"),
    "swift": ("gcc",),
    "cargo_test": ("cargo",),
    "go_test": ("go",),
    "pytest": ("traceback",),
    "unittest": ("traceback",),
    "jest": ("node_stack",),
    "mocha": ("node_stack",),
    "node_test": ("node_stack", "tap"),
    "tap": ("node_stack",),
}
_RUN_OTHERS = ("script_runner", "make", "pre_commit")
_BETWEEN_OWN_LINES = r"(?:(?:  .*+)?\n){0,12}?"
_WINDOW = 16384
_WINDOWS = 4


def reduce(text: str, job: Job) -> Filtered:
    if job.view == WHOLE and (shown := envelopes.shorten(text, job)) is not None:
        return shown
    sample = "\n" + _sample(text)
    for name, clues in INSTALL_CLUES.items():
        if any(clue in sample for clue in clues):
            text = _installs(text, name, job)
    found = _found(text)
    if job.argv[0] in ("make", "gmake", "ninja") and "make" not in found and _has_commands(sample):
        found = [name for name in CLUES if name in found or name == "make"]
    if set(found) - {"script_runner"}:
        return _by_tools(text, found, job)
    return tool_module("general").reduce(text_of(_by_tools(text, found, job)), job)  # type: ignore[no-any-return]


def reports(text: str, job: Job) -> Filtered:
    """For a log, which may hold a tool's report. A server's own stack traces are none."""
    found = [name for name in _found(text) if not hasattr(tool_module(name), "FOLLOWS")]
    return _by_tools(text, found, job) if found else text


def recognise(text: str) -> list[str]:
    """The filters whose tools wrote part of the text."""
    return _outermost(_found(text))


def at_work(text: str) -> list[ModuleType]:
    """The modules of the tools in the text that report and end."""
    names = recognise(text) or ["make"] * _has_commands(text)
    return [module for module in map(tool_module, names) if not hasattr(module, "FOLLOWS")]


def reopen(text: str) -> str | None:
    found = (tool.reopen(text) for tool in at_work(text) if hasattr(tool, "reopen"))
    return next((opener for opener in found if opener is not None), None)


def _has_commands(text: str) -> bool:
    return any(clue in text for clue in ("cc ", "cc-", "++ ", "++-", "clang"))


def _by_tools(text: str, found: list[str], job: Job) -> list[Block]:
    tools, blocks = _outermost(found), blocks_of(text)
    for name in tools:
        called = [other for other in _INCLUDES.get(name, ()) if other in found and name in _RUN_OTHERS]
        blocks = refilter(blocks, _under_policy([name, *called], job))
    if set(tools) - {"script_runner"}:
        from shrink.filters import blank_lines

        blank_lines.restore(
            text, blocks, [tool_module(name).SIGNATURE for name in tools if name not in _RUN_OTHERS]
        )
    return blocks


def _installs(text: str, name: str, job: Job) -> str:
    """A package manager's filter drops blank lines and plain words, so it gets only runs of its own lines."""
    import re

    module, reduce = tool_module(name), _under_policy([name], job)
    own = f"(?>(?:{module.OWN_LINES})\n)"

    def reduced(run: re.Match[str]) -> str:
        return text_of(reduce(run[0])) if re.search(module.SURE_SIGN, run[0]) else run[0]

    return re.sub(f"(?m)^{own}(?:{_BETWEEN_OWN_LINES}{own})*+", reduced, text)


def _under_policy(names: list[str], job: Job) -> Callable[[str], Filtered]:
    """The first tool's filter, which serves them all, as the policy has it for them.

    Nothing says where a tool's output ends, so one that is to stay raw leaves it all raw.
    """
    commands = filter(None, map(command_of, names))
    policies = [job.tool_policy(command) for command in commands] if job.tool_policy else []
    level = min((level for level, _ in policies if level), key=LEVELS.index, default=job.level)
    replacement = next((replacement for _, replacement in policies if replacement), None)
    inner = job.but(level=level)

    def run(text: str) -> Filtered:
        if not inner.standard:
            return exact(text) if level == "off" else text
        return replacement(text, inner) if replacement else guarded_reduce(tool_module(names[0]), text, inner)

    return run


def command_of(name: str) -> str:
    """The command whose rule binds a tool wherever it is found. Empty if it is no one tool's."""
    return getattr(tool_module(name), "COMMAND", name.replace("_", " "))


def _found(text: str) -> list[str]:
    sample = "\n" + _sample(text)
    suspects = [name for name, clues in CLUES.items() if any(clue in sample for clue in clues)]
    if not suspects:
        return []
    import re

    return [name for name in suspects if re.search(tool_module(name).SIGNATURE, sample, re.MULTILINE)]


def _outermost(found: list[str]) -> list[str]:
    included = {other for name in found for other in _INCLUDES.get(name, ())}
    return [name for name in found if name not in included]


def _sample(text: str) -> str:
    """Whole lines from a few places in a large batch. A tool that is missed is only left as it is."""
    if len(text) <= _WINDOW * _WINDOWS:
        return text
    starts = [(len(text) - _WINDOW) * step // (_WINDOWS - 1) for step in range(_WINDOWS)]
    windows = [text[start : start + _WINDOW] for start in starts]
    return "".join(
        window[window.find("\n") + 1 if i else 0 : window.rfind("\n") + 1] for i, window in enumerate(windows)
    )
