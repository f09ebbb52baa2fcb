"""Compilers and linters. The corpus checks chosen facts; these check every diagnostic, and the layout."""

import re
from collections import Counter

import pytest

from tests import cases

PLACES = r"(\d+(?::\d+)?(?:, ?\d+(?::\d+)?)*)"


def shown(name, level=None):
    return b"".join(cases.load(name).shrunk(level)).decode()


def raw(name):
    case = cases.load(name)
    return re.sub(r"\x1b\[[\d;]*[mK]", "", (case.stdout + case.stderr).decode())


def filtered(tool, text, status=1, argv=None, **circumstances):
    return cases.filtered(tool, text, status, argv, **circumstances)


def read_back(text):
    """Each (path, place, message), worked out from the grouped form as a reader would."""
    found = Counter()
    heading = ""
    for line in text.splitlines():
        if alone := re.fullmatch(r"([^\s:]+):(\d+(?::\d+)?): (.+)", line):
            found[alone.groups()] += 1
        elif under_file := re.fullmatch(rf" {PLACES} (.+)", line):
            path, _, rest = heading.partition(": ")
            severity = rest + " " if rest in ("error:", "warning:") else ""
            found.update((path, place, severity + under_file[2]) for place in re.split(", ?", under_file[1]))
        elif under_message := re.fullmatch(rf" ([^\s:]+):{PLACES}", line):
            path = under_message[1]
            found.update((path, place, heading) for place in re.split(", ?", under_message[2]))
        elif not line.startswith((" ", "\t")):
            heading = line
    listed = dict(re.findall(r"(?m)^(#\d+) \(\d+ times\) (.+)", text))
    return Counter({(path, place, spelt(said, listed)): n for (path, place, said), n in found.items()})


def spelt(message, listed):
    number, _, name = message.partition(" ")
    return listed[number].replace("<name>", name) if number in listed else message


ONE_LINE = r"(?m)^(?P<path>[^\s:]+):(?P<place>\d+(?::\d+)?): (?P<message>.+)"
ARROW = r"(?m)^(?P<message>(?!note|help)\S.*)\n *--> (?P<path>[^:]+):(?P<place>\d+:\d+)"


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("pycheck/flake8-errors", ONE_LINE),
        ("pycheck/pylint-errors", ONE_LINE),
        ("pycheck/ruff-concise", ONE_LINE),
        ("pycheck/ruff-old-full", ONE_LINE),
        ("pycheck/ruff-many", ARROW),
        ("pycheck/ruff-all-rules", ARROW),
        ("pycheck/ruff-format-many", ARROW),
        ("pycheck/ruff-previews", ARROW),
        ("cargo/build-macros", ARROW),
        ("cargo/check-short", ONE_LINE),
        ("go/build-packages", ONE_LINE),
        ("native/clang-fixits", ONE_LINE),
        ("native/gcc-german", ONE_LINE),
    ],
)
def test_every_diagnostic_can_be_read_back_with_its_place(name, pattern):
    printed = Counter(found.group("path", "place", "message") for found in re.finditer(pattern, raw(name)))
    assert len(printed) > 3
    assert read_back(shown(name)) == printed


@pytest.mark.parametrize("name", cases.names("cargo/") + cases.names("pycheck/ruff"))
def test_every_kind_of_help_stays(name):
    helps = re.findall(r"help: (?!for further information|to override).+", raw(name))
    output = shown(name)
    if "of help, given once above]" in output:
        output, helps = re.sub("`.*?`", "", output), [re.sub("`.*?`", "", line) for line in helps]
    assert [line for line in helps if line not in output] == []


def warning(name, path="src/lib.rs", line=1, severity="warning"):
    return (
        f"{severity}: unknown setting: `{name}`\n --> {path}:{line}:7\n  |\n"
        f"  = help: declare `{name}` in the manifest, or remove the condition that depends on it\n"
        f"  = help: a setting with a similar name exists: `like_{line}`\n\n"
    )


def test_a_lints_help_is_given_once_and_help_that_differs_stays():
    output = filtered("cargo", "".join(warning(f"name_{n}", line=n) for n in range(1, 13)))
    assert output.count("help: declare") == 1
    assert all(f"`like_{n}`" in output for n in range(1, 13))
    assert output.endswith("[cut: 11 lines of help, given once above]\n")


def test_errors_come_before_an_earlier_crates_warnings():
    count = "warning: `a` (lib) generated 2 warnings\n"
    text = warning("x") + warning("y", line=2) + count + warning("z", "b/src/main.rs", severity="error")
    output = filtered("cargo", text)
    assert output.startswith("b/src/main.rs:1:7: error: ")
    assert output.endswith(count)


def test_paths_under_the_working_directory_are_relative():
    text = "".join(f"/srv/shop/{name}.py:1:1: E{n}01 bad\n" for n, name in enumerate("abcdef", 1))
    assert filtered("flake8", text, folder="/srv/shop") == text.replace("/srv/shop/", "")


@pytest.mark.parametrize("files", [3, 90])
def test_a_files_problems_stand_in_one_place(files):
    messages = ["E111 indentation is not a multiple of 4", "F821 undefined name 'value_{}'"]
    printed = [
        (f"services/catalog/part_{n}.py", f"{line}:1", message.format(n))
        for line, message in enumerate(messages, 1)
        for n in range(files)
    ]
    output = filtered("flake8", "".join("{}:{}: {}\n".format(*each) for each in printed))
    assert read_back(output) == Counter(printed)
    assert all(output.count(path) == 1 for path, _, _ in printed)


def test_suggested_code_stays_however_many_diagnostics_are_alike():
    block = raw("cargo/clippy-warnings").split("\n\n")[3] + "\n\n"
    many = "".join(block.replace("best", f"best_{n}").replace("35", str(40 + n)) for n in range(20))
    output = filtered("cargo", many)
    assert all(f"\n  +     best_{n}\n" in output for n in range(20))


@pytest.mark.parametrize("name", ["native/gcc-fixits", "native/clang-fixits"])
def test_a_fix_it_stays_under_the_text_that_it_replaces(name):
    source, _, fix = re.search(r"(.*m\.color; \})\n(.*)\n(.*colour)\n", shown(name)).groups()
    assert fix.index("colour") == source.index("color")


def test_only_the_first_of_many_alike_shows_its_source():
    output = shown("pycheck/ruff-many")
    assert output.count("seen=None") == 1
    assert re.search(r"\[cut: \d+ source lines from above\]\n(\[cut: .*\]\n)?Found 97 errors", output)


def test_aggressive_cuts_source_but_not_suggestions():
    standard, aggressive = (shown("native/gcc-fixits", level) for level in ("standard", "aggressive"))
    assert "#define SCALE" in standard
    assert "#define SCALE" not in aggressive
    assert "+#include <stdio.h>" in aggressive


def test_a_diagnostic_that_an_unknown_line_may_continue_stays_next_to_it():
    text = (
        "src/shop/a.py:1:1: E999 odd\nsrc/shop/a.py:2:1: E111 indent\nsrc/shop/a.py:3:1: E999 odd\nbecause\n"
    )
    expected = "src/shop/a.py\n 1:1 E999 odd\n 2:1 E111 indent\n 3:1 E999 odd\nbecause\n"
    assert filtered("flake8", text) == expected


def test_a_diagnostic_printed_twice_is_counted():
    assert filtered("go", "cmd/shop/a.go:3:1: undefined: x\n" * 2) == (
        "cmd/shop/a.go\n 3:1 (2 times) undefined: x\n"
    )


def test_a_time_of_day_is_not_a_place():
    text = "started 12:30:45: E101 first\nstarted 12:30:46: E101 first\nstarted 12:30:47: E101 first\n"
    assert filtered("flake8", text) == text


def test_a_go_package_is_named_unless_the_path_says_it():
    assert "# example.com/ferry/dock" not in shown("go/build-packages")
    assert filtered("go", "# example.com/ferry\n./main.go:3:1: x\n").startswith("# example.com/ferry\n")


def test_columns_count_a_tab_as_one_character():
    expected = re.findall(r"backup\.sh:(\d+:\d+)", raw("infra/shellcheck-gcc"))
    assert re.findall(r"(?m)^ (\d+:\d+) SC", shown("infra/shellcheck-two-files"))[:5] == expected
    assert " 7:14 error: cannot find symbol\n  symbol:   method find(String)\n" in shown("native/javac-lint")


def test_library_overloads_are_cut_and_the_projects_own_are_not():
    output = shown("native/gxx-overloads")
    assert "candidate: ‘void put(int, std::string)’" in output
    assert "push_back(value_type&&)" in output
    assert "reverse_iterator" in raw("native/gxx-overloads")
    assert "reverse_iterator" not in output


def test_an_indented_unknown_line_among_library_overloads_stays():
    lines = raw("native/gxx-template").splitlines(keepends=True)
    for place in range(0, len(lines), 7):
        text = "".join([*lines[:place], "  ccache: no space left\n", *lines[place:]])
        assert "ccache: no space left" in filtered("gcc", text), place


def test_a_headers_warning_is_shown_once_and_each_files_own_every_time():
    output = shown("native/make-keep-going")
    assert output.count("unused parameter ‘unused’") == 1
    assert output.count("unused variable ‘spare’") == 3


def test_a_failed_build_keeps_the_command_that_failed():
    commands = raw("native/make-ok").splitlines()
    text = "\n".join([*commands, "make: *** [Makefile:9: build/crc32.o] Error 1\n"])
    assert [line for line in filtered("make", text).splitlines() if line in commands] == [
        commands[2],
        commands[-1],
    ]


def test_a_build_that_passed_counts_its_commands_and_names_what_it_linked():
    output = filtered("make", raw("native/make-ok"), status=0)
    assert output.startswith("[cut: 13 compiler commands]\ncc -o build/ringd ")
    assert filtered("make", raw("native/make-ok") + "done\n", status=0) == (
        "[cut: 14 compiler commands, linking build/ringd]\ndone\n"
    )


@pytest.mark.parametrize("flag", ["V=1", "VERBOSE=1"])
def test_commands_that_were_asked_for_stay(flag):
    assert filtered("make", raw("native/make-ok"), 0, ["make", flag]) == raw("native/make-ok")


def test_a_folder_is_named_where_a_path_may_depend_on_it():
    text = cases.load("native/make-recursive").stdout.decode()
    entered = "make[1]: Entering directory '/home/dev/meter/lib'"
    assert entered in filtered("make", text, 0, stream="stdout")
    assert entered not in filtered("make", text, 0, stream="both")
    assert "Entering directory '/home/dev/meter/app'" in filtered("make", text, 2, stream="both")


def test_a_sub_make_in_the_same_folder_does_not_name_it_again():
    assert re.findall(r"\w+ directory .*", shown("native/make-cmake-tree")) == [
        "Entering directory '/home/dev/kiln/b'",
        "Leaving directory '/home/dev/kiln/b'",
    ]


def test_a_return_to_a_folder_from_another_is_named():
    visits = ["Entering a", "Entering a", "Entering b", "Entering a", "Leaving a", "Leaving b", "Leaving a"]
    lines = [f"make[1]: {visit[:-2]} directory '/{visit[-1]}'\nworking\n" for visit in visits]
    kept = re.findall(r"(\w+) directory '/(\w)'", filtered("make", "".join(lines), 0))
    assert [" ".join(visit) for visit in kept] == [visits[0], *visits[2:6]]


def test_a_chain_of_deleted_functions_keeps_every_error_and_names_each_once():
    errors = re.findall(r"error: (.+)", raw("native/gxx-deleted-chain"))
    output = shown("native/gxx-deleted-chain")
    assert [error for error in errors if error not in output] == []
    assert output.count("::unordered_set() [with") == 1


def test_a_span_of_lines_keeps_its_source_without_the_bracket():
    text = (
        "warning: needless\n --> src/a.rs:2:13\n  |\n2 |       let x = f(\n  |  _____________^\n"
        "3 | |         1);\n  | |__________^\n\n"
    )
    expected = "src/a.rs:2:13: warning: needless\n  2 |     let x = f(\n  3 |         1);\n"
    assert filtered("cargo", text) == expected


def test_a_flood_keeps_the_underline_above_a_fix_it():
    assert re.search(
        r"\^~~~~\n +\| +colour\n", filtered("gcc", raw("native/gcc-fixits") * 500, None, first=False)
    )


@pytest.mark.parametrize(
    "name",
    [
        "cargo/check-traits",
        "go/build-packages",
        "infra/shellcheck-two-files",
        "jscheck/eslint-colour",
        "jscheck/prettier-check",
        "jscheck/tsc-pretty",
        "jscheck/vite-build",
        "native/cmake-checks",
        "native/gcc-fixits",
        "native/javac-lint",
        "native/ninja-clang-errors",
        "pycheck/flake8-errors",
        "pycheck/mypy-notes",
        "pycheck/mypy-pretty",
        "pycheck/pre-commit-fail",
        "pycheck/pylint-errors",
        "pycheck/pyright-overloads",
        "pycheck/ruff-concise",
        "pycheck/ruff-errors",
        "pycheck/ruff-old-full",
    ],
)
def test_a_tool_run_by_make_is_reduced_as_when_run_directly(name):
    case = cases.load(name)
    directly = filtered(cases.decision(case.argv).filter, raw(name), case.status)
    assert len(directly) < len(raw(name))
    assert filtered("auto", raw(name), case.status, ["make"]) == directly
