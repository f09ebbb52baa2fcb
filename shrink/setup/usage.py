"""What a probe cannot show: whether a host is really used, which client it is, and whether it has memory."""

import os
import re
import subprocess
import time
from pathlib import Path

from shrink import roster
from shrink.engine.snapshot import Snapshot
from shrink.hostkit.memory import obstacle
from shrink.hostkit.places import PROJECT, Place
from shrink.hostkit.survey import Survey
from shrink.setup.hosts import HOSTS, program
from shrink.store import folders, records

_SECONDS = 10


def last_used() -> dict[str, str]:
    """For each host in the history, when its output last went through shrink, in UTC."""
    newest: dict[str, float] = {}
    for top in folders.existing("STATE"):
        for path in Path(top, "history").glob("*.jsonl"):
            for record in filter(None, map(records.parse, records.lines(str(path)))):
                newest[record["host"]] = max(record["t"], newest.get(record["host"], 0))
    return {host: time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(when)) for host, when in newest.items()}


def memory(host: str, snapshot: Snapshot) -> str:
    """ "on", and for what; or "off", and why."""
    settings = snapshot.for_agent(host).settings
    kinds = [kind for kind in ("output", "files") if settings["memory"][kind]]
    if not kinds:
        return "off; `memory.output = true` turns it on"
    if not settings["recall"]["enabled"]:
        return "off, since recall.enabled is false"
    way = roster.agent(host).memory
    if not host:
        return f"on in {', '.join(name for name, row in roster.AGENTS.items() if row.memory.by)}; see --host"
    if host not in roster.AGENTS and not os.environ.get("SHRINK_SESSION"):
        return "off, until an agent names its context in SHRINK_SESSION"
    if host in roster.AGENTS and not way.by:
        return f"off, since {way.why_not}"
    if host in HOSTS and (why := obstacle(HOSTS[host], Survey(Place.of(PROJECT).root))):
        return f"off, since {why}"
    return f"on for {' and '.join(kinds)}" + (f", but {way.why_not}" if way.by and way.why_not else "")


def untested_version(host: str) -> str:
    """A note, if the client on the PATH is not of a series that shrink's tests drive."""
    tested, path = roster.agent(host).tested, program(host) if host in roster.AGENTS else None
    if host in roster.AGENTS and not tested:
        return f"{host}: no real client has been tested, so the probe imitates what is published about it."
    if not path:
        return ""
    try:
        asked = subprocess.run(
            [path, "--version"], capture_output=True, stdin=subprocess.DEVNULL, timeout=_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return f"{host}: `{path} --version` gave no answer, so its version is not known."
    found = re.search(r"(\d+\.\d+\.)\d+", asked.stdout.decode(errors="replace"))
    if found and any(each.startswith(found[1]) for each in tested):
        return ""
    version = f"version {found[0]}" if found else "an unknown version"
    return f"{host}: this is {version}, outside the tested range ({', '.join(tested)})."
