import shutil

import pytest

from tests.hooks.events import ask
from tests.sandbox import REPO

OWN = REPO / "shrink/agents/pi/shrink.ts"


def may_rewrite(*argv, title="pi"):
    return ask("pi", {"type": "setup", "title": title, "argv": ["node", "pi", *argv]})["rewrite"]


def test_shrink_s_own_copies_and_other_files_are_no_gate(inside):
    for folder in (inside.home / ".pi/agent", inside.project / ".pi"):
        inside.write(folder / "extensions/README.md", "")
        inside.write(folder / "settings.json", '{"theme": "dark", "extensions": ["-builtin:mcp"]}')
        shutil.copy(OWN, folder / "extensions")
    assert may_rewrite("-e", str(OWN))


@pytest.mark.parametrize("scope", ["home/.pi/agent", "project/.pi"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("extensions/gate.ts", "export { default } from 'elsewhere'"),
        ("extensions/gate/index.js", ""),
        ("extensions/shrink.ts", "// a namesake"),
        ("settings.json", '{"packages": ["npm:gate"]}'),
        ("settings.json", '{"extensions": ["../gate.ts"]}'),
        ("settings.json", '{"shellCommandPrefix": "git() { false; }"}'),
        ("settings.json", '{"shellPath": "/usr/bin/in-container"}'),
        ("settings.json", "{ broken"),
    ],
)
def test_anything_else_could_be(inside, scope, name, content):
    inside.write(inside.root / scope / name, content)
    assert not may_rewrite()


def test_a_moved_folder(inside, monkeypatch):
    inside.write(inside.home / "elsewhere/extensions/gate.ts", "")
    monkeypatch.setenv("PI_CODING_AGENT_DIR", "~/elsewhere")
    assert not may_rewrite()


def test_the_command_line_and_an_embedding_program(inside):
    assert not may_rewrite("--extension", "gate.ts")
    assert not may_rewrite("-e", "npm:gate")
    assert not may_rewrite(title="node")
