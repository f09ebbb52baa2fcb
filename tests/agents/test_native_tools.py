"""Built-in search tools in the real clients, with and without shrink."""

import re
import shutil

import pytest

from tests.agents.clients import drive

pytestmark = pytest.mark.agents

FOLDER = "src/some_package/handlers"
SEARCHES = {
    "claude": [
        ("Grep", {"pattern": "needle", "output_mode": "content", "-C": 1}),
        ("Grep", {"pattern": "needle"}),
        ("Glob", {"pattern": "**/*.py"}),
    ],
    "copilot": [
        ("grep", {"pattern": "needle", "output_mode": "content", "-n": True}),
        ("grep", {"pattern": "needle"}),
        ("glob", {"pattern": "**/*.py"}),
    ],
    "opencode": [("grep", {"pattern": "needle"}), ("glob", {"pattern": "**/*.py"})],
    "pi": [("grep", {"pattern": "needle", "context": 1}), ("find", {"pattern": "*.py"})],
}
# Calls that reach the host's limit, so that it adds a notice.
LIMITED = {
    "claude": [
        ("Glob", {"pattern": "**/*.txt"}),
        ("Grep", {"pattern": "hay"}),
        ("Grep", {"pattern": "hay", "output_mode": "content"}),
    ],
    "copilot": [("glob", {"pattern": "**/*.txt"})],
    "opencode": [("grep", {"pattern": "hay"}), ("glob", {"pattern": "**/*.txt"})],
    "pi": [("grep", {"pattern": "hay"}), ("ls", {"path": "data/generated", "limit": 900})],
}
READS = {
    "claude": ("Read", "file_path"),
    "copilot": ("view", "path"),
    "opencode": ("read", "filePath"),
    "pi": ("read", "path"),
}
ARGUMENTS = {"claude": ["--tools", "Grep,Glob,Read"], "pi": ["--tools", "grep,find,ls,read"]}


def notices(text):
    return [
        line for line in text.splitlines() if re.match(r"Found |[(\[](?!cut: |original: |see more )", line)
    ]


@pytest.fixture
def project(box):
    box.repository()
    box.policy("limits.min_bytes = 0")
    for number in range(8):
        box.write(f"{FOLDER}/module_{number}.py", f"def f():\n    needle({number})\n\n\tneedle = 'a: b'\n")
    for number in range(1000):
        box.write(f"data/generated/record_with_a_long_name_{number}.txt", "hay\n" * 3)
    box.write("paths.lst", f"{FOLDER}/a.py\n{FOLDER}/b.py\n" * 20)
    (box.bin / "fd").symlink_to(shutil.which("fd") or shutil.which("fdfind"))  # Pi would download it
    return box


@pytest.mark.parametrize("client", SEARCHES)
def test_searches_shrink_and_reads_do_not(project, client):
    tool, key = READS[client]
    calls = [*SEARCHES[client], *LIMITED[client], (tool, {key: str(project.project / "paths.lst")})]
    *before, read_before = drive(client, project, calls, arguments=ARGUMENTS.get(client, ()))
    project.shrink("install", client, check=True)
    *after, read_after = drive(client, project, calls, arguments=ARGUMENTS.get(client, ()))

    assert read_after == read_before
    assert f"{FOLDER}/b.py" in read_after
    for raw, shown in zip(before, after, strict=True):
        assert len(shown) < len(raw)
        assert notices(shown) == notices(raw)
    for shown in after[: len(SEARCHES[client])]:
        assert all(f"module_{number}.py" in shown for number in range(8))
    assert all(f"    needle({number})" in after[0] for number in range(8))
    assert all(notices(shown) for shown in after[len(SEARCHES[client]) :])
    assert [each["host"] for each in project.history()] == [client] * len(after)


@pytest.mark.parametrize("client", SEARCHES)
def test_user_and_project_copies_filter_once(project, client):
    project.shrink("install", client, check=True)
    project.shrink("install", client, "--project", check=True)
    trust = {"pi": ["--approve"], "copilot": ["--trust-folder"]}.get(client, [])
    (shown,) = drive(client, project, SEARCHES[client][-1:], arguments=[*ARGUMENTS.get(client, ()), *trust])
    assert shown.count(FOLDER) == 1
    assert len(project.history()) == 1
