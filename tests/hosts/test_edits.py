"""Each kind of edit can be made twice, keeps everything else, and can be taken back."""

import dataclasses
import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shrink.edits import jsonc, toml_values
from shrink.edits.base import OwnFile, Refusal
from shrink.edits.json_hook import JsonHook, marked
from shrink.edits.lines import EnvLine, foreign_value
from shrink.edits.outline import Outline
from shrink.edits.setting import Setting
from shrink.edits.toml_values import TomlValues
from shrink.hostkit.guard_line import GuardLine

PATH = Path("file")
OURS = {"command": marked("ours")}
GROUP = {"matcher": "Grep", "hooks": [OURS]}
HOOK = JsonHook(PATH, "After", json.dumps(GROUP))
VALUES = TomlValues(PATH, "policy.set", '{"A": "1", "B": "it\'s \\"2\\""}')
EARLY, LATE = (GuardLine(PATH, "~/guard.sh", stage, "one") for stage in ("env", "rc"))

JSON_FILES = [
    "{}",
    "{\n}\n",
    '{"theme": "dark", /* mine */ "hooks": {},}',
    '\ufeff{\r\n\t"a": 1.50, // why\r\n\t"é": "\\u00e9" // last\r\n}\r\n',
    '{\n    "hooks": {\n        "After": []\n    }\n}',
    '{"hooks":{"After":[{"matcher":"Grep","hooks":[{"command":"theirs"}]}],"Before":[]}}',
    '{\n  "hooks": { // none yet\n  }\n}\n',
    '// top\n{"url": "https://example.com/*x*/", "list": [1, 2,],\n}\n/* end */',
]
TOML_FILES = [
    '# mine\nmodel = "m" # why\n',
    'model = "m"',
    "[policy]\ninherit = 'all'\n\n[other]\nx = 1\n",
    '[policy]\nset = { MINE = "x" } # inline\n',
    "[policy]\nset = {}\n",
    '[policy.set]\nMINE = "x"\n\n# next\n[other]\nx = 1\n',
    'policy.set.MINE = "x"\nmodel = "m"\n',
    'policy = { inherit = "all" }\n',
    '[policy]\ninherit = "all"\n[other]\nx = 1\n[policy.set]\nMINE = "x"\n',
    'model = "m"\r\n[other]\r\nx = 1\r\n',
]
SHELL_FILES = ["a\n", "a", "#!/bin/bash\na\n", "a\r\nb\r\n", "a\n\n\n", "a\x0cb\n\udcff\n"]


@pytest.mark.parametrize(
    ("edit", "text"),
    [(HOOK, text) for text in JSON_FILES]
    + [(edit, text) for edit in (EARLY, LATE, EnvLine(PATH, "A", "'1'")) for text in SHELL_FILES],
)
def test_an_edit_is_idempotent_and_reversible(edit, text):
    added = edit.add(text)
    assert added != text
    assert edit.add(added) == added
    outline = Outline.of("file", text)
    assert outline.restored(edit.remove(added, outline.containers)) == text
    assert edit.remove(text, None) == text


@pytest.mark.parametrize("text", JSON_FILES)
def test_a_hook_is_added_beside_what_is_there(text):
    expected = jsonc.loads(text)
    expected.setdefault("hooks", {}).setdefault("After", []).append(GROUP)
    assert jsonc.loads(HOOK.add(text)) == expected
    remaining = iter(HOOK.add(text))
    assert all(letter in remaining for letter in text), "something was rewritten"


SCALARS = st.none() | st.integers() | st.text('a"\\/*é,]}', max_size=4)
KEYS = st.sampled_from(["a", "b", "command", "matcher"])
DATA = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=6)
HOOKS = st.fixed_dictionaries({}, optional={"Before": DATA, "After": st.lists(DATA, max_size=2)})


@settings(derandomize=True, deadline=None, database=None)
@given(st.fixed_dictionaries({}, optional={"a": DATA, "hooks": HOOKS}), st.sampled_from([None, 0, 2, "\t"]))
def test_strict_json_stays_strict_and_comes_back(data, indent):
    text = json.dumps(data, indent=indent)
    assert json.loads(HOOK.add(text))["hooks"]["After"][-1] == GROUP
    assert HOOK.remove(HOOK.add(text), text) == text


@pytest.mark.parametrize("theirs_first", [True, False])
def test_another_hook_in_our_group_stays(theirs_first):
    theirs = {"command": "theirs"}
    hooks = [theirs, OURS] if theirs_first else [OURS, theirs]
    text = json.dumps({"hooks": {"After": [{**GROUP, "hooks": hooks}]}}, indent=2)
    assert HOOK.add(text) == text
    assert HOOK.remove(text, None) == json.dumps(
        {"hooks": {"After": [{**GROUP, "hooks": [theirs]}]}}, indent=2
    )


def test_stale_and_doubled_hooks_become_one():
    stale = {"matcher": "Grep", "hooks": [{"command": marked("old")}]}
    for groups in ([stale], [stale, GROUP], [{**GROUP, "matcher": "Other"}]):
        assert json.loads(HOOK.add(json.dumps({"hooks": {"After": groups}}))) == {"hooks": {"After": [GROUP]}}


def test_a_comment_beside_our_hook_stays():
    left = HOOK.remove(f'{{"hooks": {{"After": [ // mine\n{json.dumps(GROUP)}]}}}}', None)
    assert "// mine" in left
    assert jsonc.loads(left) == {"hooks": {"After": []}}


@pytest.mark.parametrize(
    "text",
    [
        "{",
        '{"a": 1 "b": 2}',
        "{} {}",
        "{1: 2}",
        "[]",
        '{"hooks": []}',
        '{"hooks": {"After": {}}}',
        "[" * 9999,
    ],
    ids=lambda text: text[:20],
)
def test_json_of_another_shape_is_refused(text):
    with pytest.raises(Refusal, match="JSON"):
        HOOK.add(text)


@pytest.mark.parametrize("text", TOML_FILES)
def test_toml_keys_are_added_in_any_layout_and_taken_out_again(text):
    expected = tomllib.loads(text)
    expected.setdefault("policy", {}).setdefault("set", {}).update(json.loads(VALUES.values))
    added = VALUES.add(text)
    assert tomllib.loads(added) == expected
    assert VALUES.add(added) == added
    later = '\n[later]\nkey = "kept" # mine\n'
    left = VALUES.remove(added + later, text)
    assert tomllib.loads(left) == tomllib.loads(text + later)
    assert "".join(left.split()) == "".join((text + later).split())


@pytest.mark.parametrize("text", ["[policy", "policy = 3", "[[policy]]\n"])
def test_toml_of_another_shape_is_refused(text):
    with pytest.raises(Refusal, match=r"TOML|table"):
        VALUES.add(text)


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.json", text) for text in [*JSON_FILES, '{"limit": 1.5e5, "a": 1}', '{"limit": "auto"}']]
    + [("a.toml", text) for text in [*TOML_FILES, "", "\ufeff#:schema x\n[a]\nlimit = 1\n"]]
    + [("a.toml", '\ufeff"limit"=150_000 # mine\r\n[a]\r\nlimit = 1\r\n')],
)
def test_a_setting_is_made_at_the_top_and_the_earlier_spelling_comes_back(name, text):
    loads = toml_values.loads if name.endswith("toml") else jsonc.loads
    edit = Setting(Path(name), "limit", 7)
    edit = dataclasses.replace(edit, earlier=edit.spelled(text))
    added = edit.add(text)
    assert loads(added) == {**loads(text), "limit": 7}
    assert edit.add(added) == added
    assert edit.remove(added, "") == text.replace("{\n}", "{}")


def test_a_setting_that_only_seems_to_be_on_a_line_of_its_own_is_refused():
    with pytest.raises(Refusal, match="line of its own"):
        Setting(Path("a.toml"), "limit", 7).add('note = """\nlimit = 1\n"""\nlimit = 2\n')


def test_hosts_share_a_line_until_the_last_one_goes():
    other = GuardLine(PATH, "~/guard.sh", "rc", "two")
    both = other.add(LATE.add("mine\n"))
    assert both.count("\n") == 2
    assert LATE.remove(both, None) == other.add("mine\n")
    assert LATE.remove(other.add("mine\n"), None) == other.add("mine\n")


def test_an_early_line_comes_before_the_users_return_and_a_moved_line_stays_where_it_is():
    assert EARLY.add("#!/bin/bash\nreturn\n") == f"#!/bin/bash\n{EARLY.snippet}\nreturn\n"
    moved = f"if true; then\n  {LATE.snippet}\nfi\n"
    assert LATE.add(moved) == moved


def test_a_line_is_not_joined_to_an_unfinished_one():
    with pytest.raises(Refusal, match="backslash"):
        LATE.add("echo \\\n")


def test_a_namesake_file_is_neither_replaced_nor_removed():
    own = OwnFile(PATH, "// shrink install")
    assert own.remove("theirs", None) == "theirs"
    with pytest.raises(Refusal, match="not written by shrink"):
        own.add("theirs")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("A=/x\n", "/x"),
        ("export A = '/x y' # why\r\n", "/x y"),
        ('A=1\nA="/x#"', "/x#"),
        ("# A=/x\nBA=/y\n", ""),
        (EnvLine(PATH, "A", "'/x'").snippet, ""),
    ],
)
def test_reading_somebody_elses_variable(text, value):
    assert foreign_value(text, "A") == value


def test_a_host_name_may_hold_a_hyphen():
    first, second = (GuardLine(Path("rc"), "~/guard.sh", "rc", host) for host in ("amazon-q2", "bash"))
    both = second.add(first.add(""))
    assert second.remove(both, None) == first.add("")
