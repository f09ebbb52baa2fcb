import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shrink.engine.scanner import scan


def found(line):
    return [(" ".join(command.argv), command.obstacle) for command in scan(line)]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("", []),
        ("# git status", []),
        ("a && b || c; d\ne", [("a", ""), ("b", ""), ("c", ""), ("d", ""), ("e", "")]),
        ("a 2>&1", [("a", "")]),
        ("a \\\n  b # c; d", [("a b", "")]),
        ("a 2>&1 | b", [("a", "piped"), ("b", "")]),
        ("a |& b |\n c", [("a", "piped"), ("b", "piped"), ("c", "")]),
        ("a >f; >>f b; c 2>f; d &>f; e >&2", [(name, "redirected") for name in "abcde"]),
        ("a && b & c", [("a", "background"), ("b", "background"), ("c", "")]),
        ("sudo a; command b", [("sudo a", "under sudo"), ("command b", "under command")]),
        ("(a; b) > f; { c; } | d", [("a", "redirected"), ("b", "redirected"), ("c", "piped"), ("d", "")]),
        ("for x in a b; do c; done | d", [("c", "piped"), ("d", "")]),
        ("if a; then b; elif c; then d; else e; fi", [(name, "") for name in "abcde"]),
        ("x=$(a; b) c `d` <(e)", [("x=$(a; b) c `d` <(e)", "")]),
        ("a <<E\nb\n E\nc\nE\nd", [("a", ""), ("d", "")]),
        ("a <<-'E' <<F; b\n\tE\nc\nF", [("a", ""), ("b", "")]),
        ("time a; ! b", [("a", ""), ("b", "")]),
    ],
)
def test_commands_and_their_obstacles(line, expected):
    assert found(line) == expected


@pytest.mark.parametrize("words", ["""'a && b' "c; \\"d\\" \\e" f\\ g a#b '' $'h\\'\\ti' "j\\\nk" "$" é"""])
def test_words_are_unquoted_as_bash_does(box, words):
    printed = box.run("bash", "-c", f"printf '%s\\0' {words}").stdout
    assert scan(f"x {words}")[0].argv[1:] == printed.split("\0")[:-1]


def test_offsets_point_into_the_line():
    line = "cd é &&  A='1 2' git status 2>&1"
    command = scan(line)[1]
    assert line[command.start : command.end] == "A='1 2' git status"
    assert line[command.program_start :] == "git status 2>&1"


def test_conditions_and_inputs():
    commands = scan("a && b || c; d | e; f <g; while h; do i; done; j && { k && l; }")
    conditions = {command.program: command.condition for command in commands if command.condition}
    assert conditions == {"b": "&&", "c": "other", "h": "other", "i": "other", "k": "&&", "l": "other"}
    assert [command.program for command in commands if command.fed] == ["e", "f"]


@pytest.mark.parametrize(
    "line",
    [
        *("a 'b", 'a "b', "a `b", "a $(b", "a ${b", "a &&", "a |", "; a", "a ;; b", "a >", "a )", "(a", "()"),
        *("{ a }", "if a; then b", "a; done", "a <<E\nb", "a <<E", "a <<E\nb\\\nE\nE", "a\0b"),
        *("exec >f; a", "command exec >f; a", "f() { a; }", "function f { a; }", "case a in b) c;; esac"),
        *("a=(b c)", "a[1;b]=c", "[[ a && b ]]", "((a))", "coproc a", '"A"=1 b', "a &\\\n& b", "i\\\nf a"),
        *("a ${ b; }", 'a ${b:-"}"}', "a $(b <<E\nE)\nE\n)"),
        pytest.param("$(" * 5000, id="deep substitutions"),
        pytest.param("( " * 5000, id="deep groups"),
        pytest.param("a;" * 5000, id="very many commands"),
        pytest.param("a " + "b" * 1_000_000, id="over 1 MB"),
    ],
)
def test_gives_up_when_unsure(line):
    assert scan(line) is None


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(st.text("ab2 \n\t\\'\"`$(){}<>|&;#!=-"))
def test_any_text_gives_ordered_commands_or_none(line):
    offsets = [offset for each in scan(line) or [] for offset in (each.start, each.program_start, each.end)]
    assert offsets == sorted(offsets)
    assert all(0 <= offset <= len(line) for offset in offsets)
