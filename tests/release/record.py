"""Record what a release writes on a machine, and lay such a record out again for the current code.

    python -m tests.release.record PATH/TO/THE/RELEASE/bin/shrink

A record is one JSON file in `data/`. Placeholders stand for the machine's paths and for the time.
"""

import hashlib
import json
import re
import shlex
import sys
import tempfile
import time
from pathlib import Path

from tests.sandbox import REPO, SHRINK, Sandbox

DATA = Path(__file__).with_name("data")
SUPPORT = "home/.local/share/shrink"
# What the user had before shrink was installed.
OWN_FILES = {
    "home/.bashrc": "export EDITOR=vi\n",
    "home/.claude/settings.json": '{\n    "model": "opus"\n}\n',
    "home/.codex/config.toml": '# mine\nmodel = "gpt-5"\n',
}
PROJECT_POLICY = """[rules.deploy]
commands = ["deploy"]
filter = "deploy"

[filters.deploy]
drop = ["^waiting"]
"""


def _use(box):
    """Do, with the release, everything that leaves a file behind."""
    box.repository()
    for name, text in OWN_FILES.items():
        box.write(box.root / name, text)
    box.write(".shrink.toml", PROJECT_POLICY)
    box.shrink("policy", "set", "commands.exclude", "git blame", check=True)
    box.shrink("policy", "trust", input="y\n", check=True)
    hosts = re.search(r"HOST is (?:one of )?(.*?)\.", box.shrink("install", "--help").stdout, re.S)[1]
    box.shrink("install", *re.split(r",\s+|\s+or\s+", hosts), check=True)
    box.shrink("install", "--project", "claude", "copilot", "opencode", "pi", check=True)
    box.shrink("run", "--host", "codex", "--", "git", "status", check=True)
    (day,) = box.state.glob("history/*.jsonl")
    day.rename(day.with_name("2020-01-01.jsonl"))  # the next run turns it into totals
    box.shrink("run", "--host", "claude", "--", "git", "status", check=True)
    call = {"tool_name": "Bash", "tool_input": {"command": "git diff"}, "tool_use_id": "call-1"}
    call["tool_response"] = box.run("git", "diff").stdout
    event = {"hook_event_name": "PostToolBatch", "session_id": "s", "prompt_id": "p", "tool_calls": [call]}
    box.shrink("hook", "claude", input=json.dumps({**event, "cwd": str(box.project)}), check=True)  # memory
    box.shrink("recall", check=True)


def _backup_name(path):
    return f"{SUPPORT}/backups/{hashlib.sha256(str(path).encode()).hexdigest()[:12]}-{path.name}"


def _placeholders(box, python, launcher):
    backups = {f"@BACKUP {name}@": _backup_name(box.root / name) for name in OWN_FILES}
    return {
        **backups,
        "@ROOT@": str(box.root),
        "@LAUNCHER@": str(launcher),
        "@BIN@": str(Path(python).parent),
        "@TODAY@.jsonl": time.strftime("%Y-%m-%d.jsonl", time.gmtime()),
    }


def record(box, command):
    (box.bin / "shrink").unlink()
    (box.bin / "shrink").symlink_to(command)
    box.warm = False
    _use(box)
    launch = (box.root / SUPPORT / "launch").read_text()
    python, _, launcher, _ = shlex.split(re.search(r"(?m)^set -- (.*)", launch)[1])
    paths = [path for top in (box.home, box.project) for path in sorted(top.rglob("*")) if path.is_file()]
    files = {
        str(path.relative_to(box.root)): {
            "mode": f"{path.stat().st_mode & 0o777:o}",
            "text": path.read_text(errors="surrogateescape"),
        }
        for path in paths
        if not {".git", ".cache"} & set(path.parts) and not path.name.startswith(("app.py", "notes.txt"))
    }
    text = re.sub(r'(\\"t\\":)\d+', r"\1@NOW@", json.dumps(files, indent=1))
    for placeholder, value in _placeholders(box, python, launcher).items():
        text = text.replace(value, placeholder)
    return text + "\n"


def restore(box, path):
    """Make `box` the machine on which that release ran, just after an upgrade to this code."""
    box.repository()
    text = path.read_text().replace("@NOW@", str(int(time.time())))
    for placeholder, value in _placeholders(box, SHRINK, REPO / "shrink_launch.py").items():
        text = text.replace(placeholder, value)
    for name, file in json.loads(text).items():
        box.write(box.root / name, file["text"].encode(errors="surrogateescape")).chmod(int(file["mode"], 8))
    for folder in (box.state, box.root / SUPPORT):
        folder.chmod(0o700)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as root:
        machine = Sandbox(root)
        content = record(machine, Path(sys.argv[1]).absolute())
        (DATA / f"{machine.shrink('--version').stdout.split()[-1]}.json").write_text(content)
