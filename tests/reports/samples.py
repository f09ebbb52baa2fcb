"""History and transcripts for tests to lay out in a scratch home."""

import json
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

DATA = Path(__file__).parent / "data"
DAY = 86400
PLACES = {
    "claude": ".claude/projects/-home-dev-project/session.jsonl",
    "codex": ".codex/sessions/2026/12/25/rollout-1.jsonl",
    "codex-code-mode": ".codex/sessions/2026/12/25/rollout-2.jsonl",
    "pi": ".pi/agent/sessions/--home-dev-project--/session.jsonl",
    "gemini": ".gemini/tmp/project/chats/session-1.jsonl",
    "copilot": ".copilot/session-state/1/events.jsonl",
    "opencode": ".local/share/opencode/opencode.db",
    "vibe": ".vibe/logs/session/unified/1",
}


def record(raw=1000, shown=400, days_ago=0, **fields):
    usual = {"kind": "run", "rule": "pytest", "level": "standard", "host": "", "status": 0, "cut": False}
    return {"v": 1, "t": int(time.time()) - days_ago * DAY, **usual, "raw": raw, "shown": shown, **fields}


def write_history(state, *records):
    """Append records to their days' files, and return the last file."""
    (state / "history").mkdir(parents=True, exist_ok=True)
    state.chmod(0o700)
    for each in records:
        path = state / "history" / time.strftime("%Y-%m-%d.jsonl", time.gmtime(each["t"]))
        with path.open("a") as file:
            file.write(json.dumps(each) + "\n")
    return path


def install_transcript(box, name):
    """Put a transcript captured from the real client where that client keeps it."""
    path = box.home / PLACES[name]
    path.parent.mkdir(parents=True, exist_ok=True)
    if name == "vibe":
        shutil.copytree(DATA / name, path)
    elif name == "opencode":
        _build_database(path)
    else:
        shutil.copy(DATA / f"{name}.jsonl", path)
    return path


def _build_database(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA journal_mode = WAL")
        for table, rows in json.loads((DATA / "opencode.json").read_text()).items():
            database.execute(f"CREATE TABLE {table} ({', '.join(rows[0])})")
            values = [
                [json.dumps(each) if isinstance(each, dict) else each for each in row.values()]
                for row in rows
            ]
            database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", values)


def claude_session(box, calls, name="session", fresh=100, cached=0, time="2026-12-25T00:00:00Z"):
    """A transcript of `(call, output)` pairs. A call is a shell line or `(tool, arguments)`."""
    lines = []
    for number, (call, output) in enumerate(calls):
        tool, arguments = ("Bash", {"command": call}) if isinstance(call, str) else call
        identity = f"{name}-{number}"
        use = {"type": "tool_use", "id": identity, "name": tool, "input": arguments}
        usage = {"input_tokens": fresh, "cache_read_input_tokens": cached}
        failed = output.startswith("Exit code ")
        result = {"type": "tool_result", "tool_use_id": identity, "content": output, "is_error": failed}
        lines += [
            {
                "type": "assistant",
                "timestamp": time,
                "message": {"id": identity, "content": [use], "usage": usage},
            },
            {"type": "user", "timestamp": time, "message": {"content": [result]}},
        ]
    path = (box.home / PLACES["claude"]).with_stem(name)
    return box.write(path, "".join(json.dumps(line) + "\n" for line in lines))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and not path.is_symlink()}
