"""One run of a client beside its mock model, in namespaces of their own where the system allows.

There the client has only loopback, sees none of the machine's managed settings, and leaves no process behind.
"""

import functools
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import unittest
from pathlib import Path

from tests.agents.mock_model import MockModel, ScriptedModel
from tests.sandbox import REPO, SYSTEM_PATH

_MANAGED_FOLDERS = ("claude-code", "codex", "gemini-cli", "github-copilot", "opencode", "shrink")
_SECONDS = 240
_OWN_ETC = """mkdir -p "$1"; mount -t tmpfs none "$1"; mkdir -m 755 "$1/upper" "$1/work"
mount -t overlay overlay -o "lowerdir=/etc,upperdir=$1/upper,workdir=$1/work" /etc"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@functools.cache
def _isolation():
    unshare, ip = (shutil.which(tool, path=SYSTEM_PATH) for tool in ("unshare", "ip"))
    if not unshare or not ip:
        return []
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    command = [unshare, *as_root, "--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"]
    return command if subprocess.run([*command, "true"], capture_output=True).returncode == 0 else []


def run(box, argv, env, calls, port, before="", may_stop=False):
    """What the model received for each call. The client's own output is left in `client.log`."""
    if before and not _isolation():
        raise unittest.SkipTest("needs namespaces, to have an /etc of its own")
    received, log = box.root / "received.json", box.root / "client.log"
    received.unlink(missing_ok=True)
    plan = {
        "argv": [str(word) for word in argv],
        "env": box.options(env)["env"],
        "cwd": str(box.project),
        "calls": calls,
        "port": port,
        "received": str(received),
        "before": before,
        "layers": str(box.root / "etc-layers"),
        "isolated": bool(_isolation()),
    }
    command = [*_isolation(), sys.executable, "-m", __name__]
    with log.open("w") as output:
        options = {"cwd": REPO, "stdout": output, "stderr": output}
        box.run(*command, input=json.dumps(plan), timeout=_SECONDS + 20, **options)
    results, offered = json.loads(received.read_text()) if received.exists() else ([], [])
    assert may_stop or len(results) >= len(calls), (
        f"stopped after {len(results)} calls:\n{log.read_text()[-4000:]}"
    )
    # A client may run a tool that it did not offer, and the test would then be of a mode that nobody uses.
    made = [call for each in calls for call in (each["calls"] if isinstance(each, dict) else [each])]
    direct = {name for name, _ in made if "/" not in name}  # those in a namespace are offered on request
    assert may_stop or not offered or direct <= set(offered), offered
    return results[: len(calls)]  # a client may add calls of its own, to read a background command


def _seal_off():
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    for name in _MANAGED_FOLDERS:
        if Path("/etc", name).is_dir():
            subprocess.run(["mount", "-t", "tmpfs", "-o", "mode=755", "none", f"/etc/{name}"], check=True)


def _serve(plan):
    if plan["before"]:
        subprocess.run(["sh", "-euc", _OWN_ETC, "sh", plan["layers"]], check=True)
    if plan["isolated"]:
        _seal_off()
    model = (ScriptedModel if any(isinstance(each, dict) for each in plan["calls"]) else MockModel)(
        plan["port"], plan["calls"]
    )
    options = {"env": plan["env"], "cwd": plan["cwd"], "stdin": subprocess.DEVNULL}
    subprocess.run(["sh", "-euc", plan["before"]], check=True, timeout=_SECONDS, **options)
    client = subprocess.Popen(plan["argv"], start_new_session=True, **options)
    try:
        client.wait(_SECONDS)
    except subprocess.TimeoutExpired:
        print(f"stopped after {_SECONDS} s")
        os.killpg(client.pid, signal.SIGKILL)
    Path(plan["received"]).write_text(json.dumps([model.received, sorted(model.offered)]))


if __name__ == "__main__":
    _serve(json.load(sys.stdin))
