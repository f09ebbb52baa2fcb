"""The resolved policy as plain data, laid out so that a run unpacks only the entries that it needs."""

from __future__ import annotations

import marshal
import os
import time

from shrink.engine import cache
from shrink.store import folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    from shrink.engine.settings import AgentLimits, Program, Settings

    Table = dict[str, Any]
    Build = Callable[["Where", cache.Watch], Table]

ORG_FOLDER = "/etc/shrink"
PROJECT_FILE = ".shrink.toml"
POLICY_VARIABLES = (
    "SHRINK_ENABLED",
    "SHRINK_LEVEL",
    "SHRINK_TELEMETRY__ENABLED",
    "SHRINK_HISTORY__ENABLED",
    "SHRINK_RECALL__ENABLED",
    "SHRINK_CONFLICTS__ACTION",
    "SHRINK_LIMITS__BUDGET_BYTES",
    "DO_NOT_TRACK",
)


class Where:
    """Everything about the caller that selects policy layers. The org layer's path is fixed.

    A `shared` one is no particular caller: it has the org's and the user's layers only.
    """

    def __init__(self, folder: str | None = None, shared: bool = False) -> None:
        environment: Mapping[str, str] = {} if shared else os.environ
        config, extra = folders.home_folder("CONFIG"), environment.get("SHRINK_POLICY")
        self.folder = "" if shared else folder or working_folder()
        self.time = time.time()
        self.user_file = config and os.path.join(config, "policy.toml")
        self.project_file = _nearest_project_file(self.folder) if self.folder else None
        self.extra_file = os.path.join(self.folder, extra) if extra else None
        self.state_folder = folders.home_folder("STATE")  # holds the record of trusted projects
        self.variables = {
            name: environment[name] for name in sorted(environment) if name.upper() in POLICY_VARIABLES
        }

    def key(self) -> tuple[object, ...]:
        return (self.user_file, self.project_file, self.extra_file, self.state_folder, self.variables)


def working_folder() -> str:
    """The working directory, or "" when it has been deleted."""
    try:
        return os.getcwd()
    except OSError:
        return ""


def _nearest_project_file(folder: str) -> str | None:
    while True:
        path = os.path.join(folder, PROJECT_FILE)
        if os.path.isfile(path):
            return path
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)


def pack(policy: Table) -> Table:
    """Index an effective policy by program. `Snapshot` describes what `policy` holds."""
    if policy.get("error"):
        return {**policy, "names": " ".join(policy.get("names", ()))}
    aliases = {alias: name for name, entry in policy["programs"].items() for alias in entry["aliases"]}
    programs: dict[str, Table] = {}

    def program(name: str) -> Table:
        return programs.setdefault(aliases.get(name, name), {"value_flags": [], "rules": [], "launchers": []})

    for name, entry in policy["programs"].items():
        program(name)["value_flags"] = entry["value_flags"]
    for table in ("rules", "launchers"):
        for name, entry in policy[table].items():
            for pattern in entry["commands"]:
                head, *words = pattern.split()
                program(os.path.basename(head))[table].append({**entry, "name": name, "commands": words})
    return {
        **{key: value for key, value in policy.items() if key not in ("rules", "launchers")},
        "aliases": aliases,
        "agents": {name: marshal.dumps(pack(own)) for name, own in policy.get("agents", {}).items()},
        "programs": {name: marshal.dumps(entry) for name, entry in programs.items()},
        "filters": {name: marshal.dumps(entry) for name, entry in policy["filters"].items()},
        "names": " ".join(policy["names"]),
    }


class Snapshot:
    """A packed policy. A broken one has only `error` ("FILE: cause"), `names` and `sources`."""

    def __init__(self, data: Table) -> None:
        self._data = data
        self.error: str | None = data.get("error")
        self.digest: str = data.get("digest", "")
        # Effective values, nested as in a policy file, without rules, filters, launchers and programs.
        self.settings: Settings = data.get("settings", {})
        # The file or variable behind each dotted key of `settings`, and the file behind each lock.
        self.origins: dict[str, str] = data.get("origins", {})
        self.locks: dict[str, str] = data.get("locks", {})
        self.sources: list[str] = data.get("sources", [])  # the files that were read, or looked for
        # Every exclusion, and every layer's non-empty `commands.only`, each with its file.
        self.exclude: list[tuple[str, str]] = data.get("exclude", [])
        self.only: list[tuple[list[str], str]] = data.get("only", [])

    @property
    def names(self) -> list[str]:
        """The programs that get a shell function: those of all layers and all trusted projects."""
        names: str = self._data.get("names", "")
        return names.split()

    def for_agent(self, name: str) -> Snapshot:
        """The policy for an agent's commands. It differs only where an override names that agent."""
        packed = self._data.get("agents", {}).get(name)
        return Snapshot(marshal.loads(packed)) if packed else self

    def by_agent(self) -> dict[str, Snapshot]:
        """The policy of each agent that an override names. Every other agent has this one."""
        return {name: self.for_agent(name) for name in self._data.get("agents", ())}

    def agent_limits(self, name: str) -> AgentLimits:
        """The `[agents.NAME]` table as that agent gets it, with None for a key that is not set."""
        tables = self.for_agent(name).settings.get("agents", {})
        return tables.get(name) or {"output_limit": None, "compact_at": None}

    def usual_name(self, word: str) -> str:
        """`python` for `.venv/bin/python3`."""
        name = word.rpartition("/")[2]
        usual: str = self._data["aliases"].get(name, name)
        return usual

    def program(self, name: str) -> Program | None:
        packed = self._data["programs"].get(name)
        return marshal.loads(packed) if packed else None

    def value_flags(self, name: str) -> list[str]:
        """A program's options that take the next word."""
        program = self.program(name)
        return program["value_flags"] if program else []

    def custom_filter(self, name: str) -> Table | None:
        packed = self._data["filters"].get(name)
        return marshal.loads(packed) if packed else None


def load(build: Build, folder: str | None = None, shared: bool = False) -> Snapshot:
    """The snapshot for a folder. `build` resolves the policy, and is called only when it has changed."""
    where = Where(folder, shared)
    key = ("policy", *where.key())

    def packed(watch: cache.Watch) -> Table:
        policy = pack(build(where, watch))
        return {**policy, "situation": _situation(where, policy)}

    data = cache.load(key, packed)
    here = _situation(where, data)
    return Snapshot(data if here == data["situation"] else cache.load((*key, here), packed))


def _situation(where: Where, policy: Table) -> object:
    if not policy.get("asked"):
        return None
    from shrink.engine import situation

    return situation.of(where.folder, where.time, policy["asked"])
