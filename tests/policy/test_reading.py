"""Files as people save them, and the messages for those that cannot be read."""

import codecs
import tomllib

import pytest

from shrink.policy.problems import line_of
from shrink.policy.reading.layer import from_bytes

CLEAN = """\
# café
level = "standard"
[commands]
exclude = ["git push"]
[[tests]]
command = "pytest"
expect = "pytest"
input = '''
one
two'''
"""
VARIANTS = {
    "bom": codecs.BOM_UTF8 + CLEAN.encode(),
    "two boms": 2 * codecs.BOM_UTF8 + CLEAN.encode(),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "mixed ends": CLEAN.replace("\n", "\r\n", 3).encode(),
    "powershell": codecs.BOM_UTF16_LE + CLEAN.replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16-be": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "utf-16 unmarked": CLEAN.encode("utf-16-le"),
    "utf-32": CLEAN.encode("utf-32"),
    "no final newline": CLEAN.rstrip().encode(),
    "capitals": CLEAN.replace("standard", "Standard").encode(),
    "spaces": CLEAN.replace("standard", " standard ").replace("git push", " git \t push ").encode(),
    "full width": CLEAN.replace("standard", "ｓｔａｎｄａｒｄ").encode(),
    "no-break space": CLEAN.replace("git push", "git\u00a0push").encode(),
    "one string": CLEAN.replace('["git push"]', '"git push"').encode(),
    "one table": CLEAN.replace("[[tests]]", "[tests]").encode(),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_the_same_result_as_a_clean_file(name):
    layer = from_bytes("user", "p.toml", VARIANTS[name])
    assert (layer.problems, layer.data) == ([], tomllib.loads(CLEAN))


@pytest.mark.parametrize(
    "content", [b"", b"\n", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, b"# nothing", b"[rules]"]
)
def test_an_empty_file_changes_nothing(machine, content):
    before = machine.snapshot().digest
    machine.user(content)
    assert machine.snapshot().digest == before


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("level = “light”", "line 1: curly quotes; use straight ones"),
        ('commands.exclude = ["a", ‘b’]', "curly quotes"),
        ('commands.exclude = "“git push”"', "in curly quotes"),
        ("\nenabled = yes", "line 2: `yes` is ambiguous; write true or false"),
        ("enabled = False", "has capitals"),
        ('enabled = "no"', 'enabled: must be true or false, without quotes, not "no"'),
        ("enabled = 0", "must be true or false"),
        ("level = light", 'text needs quotes; write "light"'),
        ("level = false", "must be one of off, light, standard, aggressive, not false"),
        ('level = "agressive"', "did you mean `aggressive`?"),
        ('level = "off"\nlevel = "light"', "line 2: duplicate key: `level` is set twice"),
        ("[history]\n[history]", "line 2: duplicate key: `[history]` is set twice"),
        ("level: light", "looks like YAML"),
        ('level\u00a0= "light"', "invisible character (U+00A0)"),
        ("<<<<<<< HEAD", "merge conflict"),
        ('filters.a.drop = "\\d+"', "backslash in double quotes"),
        ('filters.a.drop = "\\berror"', "means a backspace"),
        ("filters.a.drop = '('", "not a valid regular expression"),
        ("filters.a.drop = '[[:digit:]]'", "not a valid regular expression"),
        ("filters.a.drop = ''", "would match everywhere"),
        ("filters.a.replace = { pattern = 'a', to = '\\2' }", "does not fit the pattern"),
        ("filters.a.replace = { pattern = 'a' }", "filters.a.replace.to: is missing"),
        ("filters.a.base = 'pytset'", "did you mean `pytest`?"),
        ("filters.a.command = 'rm -rf .'", "unknown key"),
        ("[commands]\nexclued = []", "line 2: commands.exclued: unknown key; did you mean `exclude`?"),
        ("exclude = []", "did you mean `commands.exclude`?"),
        ("Level = 'off'", "did you mean `level`?"),
        ("[history]\nlevel = 'off'", "move it above the first [table]"),
        ("telemetry = false", "telemetry: must be a table, not false"),
        ("[[rules]]\nx = 1", "rules: must be a table, not a list"),
        ("commands.exclude = 'git push, terraform'", "more than one command"),
        ("commands.exclude = ['']", "is empty"),
        ("commands.exclude = '^git.*'", "can never match"),
        ("commands.exclude = [1]", "must be text in quotes, not 1"),
        ("commands.skip_flags = 'json'", "is not an option"),
        ("disable.env = '$CI'", "not a variable's name"),
        ("history.days = 0", "greater than or equal to 1"),
        ("history.days = '30'", "whole number, without quotes"),
        ("limits.filter_seconds = nan", "limits.filter_seconds: must be"),
        ("telemetry.path = 'out.jsonl'", "not an absolute path"),
        ("rules.pytset.level = 'light'", "no earlier rule has this name; did you mean `pytest`?"),
        ("rules.mine.commands = 'mine'", "has no filter"),
        ("rules.'a.b'.commands = 'mine'", "cannot be a name"),
        ("rules.pytest.filter = 'pytets'", "unknown filter `pytets`; did you mean `pytest`?"),
        ("launchers.tmeout.operands = 1", "did you mean `timeout`?"),
        ("tests = [{ command = 'a', expect = 'raw', keeps = 'x' }]", "add `input`"),
        ("tests = { command = '', expect = 'raw' }", "tests.command: is empty"),
        ("tests = { command = 'git\u00a0push', expect = 'raw' }", "holds an invisible character"),
        ("```toml", "a Markdown fence"),
        ("version = 2\nnew_key = 1", "format 2 is newer"),
        ("requires = '>=99'\nnew_key = 1", "needs shrink >=99"),
        ("requires = '0.1'", "not a range of versions"),
        ('"a\\nb" = 1', "a\\nb: unknown key"),
        (b"# caf\xe9\nlevel = 'caf\xe9'", "not valid UTF-8 text; save it as UTF-8"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="deep list"),
        pytest.param("a." * 100_000 + "a = 1", "nested too deeply", id="deep key"),
        pytest.param("version = " + "9" * 9000, "too long", id="long number"),
        pytest.param("#" * (1024 * 1024 + 1), "larger than 1 MB", id="large file"),
    ],
)
def test_a_broken_file_gets_one_line_with_its_name_and_the_cause(machine, content, message):
    path = machine.user(content)
    error = machine.error()
    assert error.startswith(f"{path}: ") and message in error
    assert "\n" not in error and "more)" not in error


def test_a_broken_policy_runs_raw_and_records_nothing(box):
    box.replay("pytest", b"\x1b[31mfailed\x1b[0m\n", status=3)
    box.policy("[history]\nenabeld = false")
    result = box.shrink("run", "--", "pytest")
    assert (result.returncode, result.stdout) == (3, "\x1b[31mfailed\x1b[0m\n")
    assert result.stderr.count("\n") == 1 and f"{box.user_policy}: line 2: history.enabeld" in result.stderr
    assert not list(box.state.rglob("*"))


AWKWARD = """\
# [commands] = "no"
"a=b".'c]' = 1
[ commands ]  # x = 1
exclude = [
  "one, # [two]",  # ]
  'three',
]
[[tests]]
input = '''
[rules.x]
level = ""
''''
[[tests]]
keeps = "\\" ="
inline = { a = { b = 1 } }
"""


@pytest.mark.parametrize(
    ("place", "line"),
    [
        (("a=b", "c]"), 2),
        (("commands",), 3),
        (("commands", "exclude", 1), 6),
        (("tests", 0, "input"), 9),
        (("tests", 1, "keeps"), 14),
        (("tests", 1, "absent"), 13),
        (("tests", 1, "inline", "a", "b"), 15),
        (("rules", "x"), None),
    ],
)
def test_lines_are_found_past_strings_and_comments(place, line):
    assert tomllib.loads(AWKWARD)
    assert line_of(AWKWARD, place) == line
