"""What the hot verbs share: hand-parsed options, and the ways down to the slow code when a cache is stale."""

from __future__ import annotations

import os

from shrink import log, modules, roster
from shrink.engine import process
from shrink.engine import snapshot as snapshots
from shrink.engine.decide import is_set
from shrink.filters.job import LEVELS
from shrink.routes.gate import Gate
from shrink.routes.pipelines import decide_stages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from shrink.engine.cache import Watch
    from shrink.engine.decide import Decision
    from shrink.engine.memory import Memory
    from shrink.engine.snapshot import Build, Snapshot, Table, Where


class Misuse(Exception):
    """The message names the cause and the fix."""


def parse(arguments: list[str], known: tuple[str, ...]) -> tuple[dict[str, str], list[str]]:
    """Split `--name VALUE` options from the command that follows them, or follows `--`."""
    options: dict[str, str] = {}
    rest = list(arguments)
    while rest and rest[0].startswith("-"):
        name, equals, value = rest.pop(0).partition("=")
        if name == "--":
            break
        if name not in known:
            raise Misuse(f"unknown option {name}; the command's own options go after `--`")
        if not equals and (not rest or rest[0] == "--"):
            raise Misuse(f"{name} needs a value")
        options[name] = value if equals else rest.pop(0)
    if not rest:
        raise Misuse("no command given; put one after `--`")
    return options, rest


def misuse(verb: str, error: Misuse) -> int:
    log.tell(f"{error} (see `shrink {verb} --help`)")
    return 2


def rebuild(where: Where, watch: Watch) -> Table:
    log.enable_dependencies()
    from shrink import bytecode
    from shrink.policy.build import build

    bytecode.ensure()
    policy = build(where, watch)
    log.debug("snapshot_rebuilt", error=policy.get("error"))
    return policy


def current_snapshot(
    folder: str | None = None, build: Build = rebuild, shared: bool = False
) -> Snapshot | None:
    """The snapshot, or None when there is none to be had and commands must run raw."""
    try:
        return snapshots.load(build, folder, shared)
    except Exception as error:
        log.debug("no_snapshot", error=repr(error))
        return None


def refresh_functions() -> None:
    from shrink.shells import functions

    functions.refresh_installed(lambda: current_snapshot(shared=True))


def _rebuild_with_functions(where: Where, watch: Watch) -> Table:
    refresh_functions()
    return rebuild(where, watch)


def sound_snapshot(folder: str | None = None) -> Snapshot | None:
    """The same, or None for a broken policy too, after saying what is wrong with it."""
    snapshot = current_snapshot(folder, _rebuild_with_functions)
    if snapshot and snapshot.error:
        log.tell(f"{snapshot.error} (output is not filtered until this is fixed)")
        return None
    return snapshot


class LiveGate(Gate):
    """The policy of each folder on this machine, with the present variables and rivals."""

    def __init__(self, snapshot: Snapshot, folder: str) -> None:
        super().__init__(snapshot)
        self._snapshots = {folder: snapshot}

    def snapshot_in(self, folder: str) -> Snapshot:
        if folder not in self._snapshots:
            unavailable = snapshots.Snapshot({"error": f"the policy for {folder} cannot be loaded"})
            self._snapshots[folder] = current_snapshot(folder) or unavailable
        return self._snapshots[folder]

    def decide(self, stages: list[list[str]], agent: str, folder: str) -> Decision:
        return decide_for(self.snapshot_in(folder), stages[-1], agent, folder, earlier=stages[:-1])

    def has_folder(self, path: str) -> bool:
        return os.path.isdir(path)


def decide_for(
    snapshot: Snapshot,
    argv: list[str],
    host: str = "",
    folder: str | None = None,
    earlier: list[list[str]] | None = None,
    **options: Any,
) -> Decision:
    """Decide for a command that follows the `earlier` stages, and stand aside if a rival is active."""
    snapshot = snapshot.for_agent(host)
    decision = decide_stages(snapshot, [*(earlier or ()), argv], **options)
    if decision.wrapped:
        from shrink.engine import rivals

        decision = rivals.consider(snapshot, decision, host, _find_rivals, folder)
    log.debug("decided", outcome=decision.outcome, rule=decision.rule, detail=decision.detail)
    return decision


def _find_rivals(snapshot: Snapshot, host: str, folder: str, watch: Watch) -> Any:
    log.enable_dependencies()
    from shrink.setup.conflicts import for_run

    return for_run(snapshot, host, folder, watch)


def _may_filter(options: dict[str, str]) -> bool:
    if is_set(os.environ.get("SHRINK_DISABLED", "")) or None in map(process.identity, (1, 2)):
        return False
    return "--reader" not in options or process.goes_to_reader(options["--reader"])


def _earlier_stages(options: dict[str, str], argv: list[str]) -> list[list[str]] | None:
    """The stages before this command, or None if there is any doubt about whose lines arrive."""
    if "--after" not in options and "--line" not in options:
        return []
    from shrink.routes import stages

    return (
        stages.spelled(options["--after"]) if "--after" in options else stages.before(argv, options["--line"])
    )


def wrapping(options: dict[str, str], argv: list[str], terminal: bool) -> tuple[Snapshot, Decision] | None:
    """What `run` or `filter` needs in order to reduce this command's output, or None to leave it raw."""
    if options.get("--level", "off") not in LEVELS:
        raise Misuse(f"--level must be one of {', '.join(LEVELS)}, not {options['--level']!r}")
    snapshot = sound_snapshot() if _may_filter(options) else None
    if snapshot is None:
        return None
    snapshot = snapshot.for_agent(options.get("--host", ""))
    wanted = options.get("--filter")
    if wanted and snapshot.custom_filter(wanted) is None:
        from shrink.filters.registry import builtin_names

        if wanted not in builtin_names():
            raise Misuse(f"no filter is named {wanted!r}; the built-in ones are {', '.join(builtin_names())}")
    try:
        host, level = options.get("--host", ""), options.get("--level")
        earlier = _earlier_stages(options, argv)
        if earlier is None:
            return None
        decision = decide_for(
            snapshot, argv, host, None, earlier, terminal=terminal, level=level, filter_name=wanted
        )
    except Exception as error:
        log.debug("decide_failed", error=repr(error))
        return None
    for note in decision.notes:
        log.tell(note)
    return (snapshot, decision) if decision.wrapped and _is_only_printed(decision, host) else None


def _is_only_printed(decision: Decision, host: str) -> bool:
    """Some agents run commands from a script, which gets the output first and may compute on it."""
    if not roster.agent(host).scripted:
        return True
    only_print = decision.may_change = modules.load(f"agents.{host}.readers").Readers().only_print
    log.debug("readers", only_print=(is_printed := bool(only_print())))
    return is_printed


def memory_for(snapshot: Snapshot, decision: Decision, host: str) -> Memory | None:
    """The memory of a run whose context its own environment names. Hooks serve the other agents."""
    row, session = roster.agent(host), os.environ.get("SHRINK_SESSION", "")
    is_named = row.memory.by == roster.FUNCTIONS or (session and host not in roster.AGENTS)
    if not (is_named and any(snapshot.settings["memory"].values())):
        return None
    from shrink.memory import runs

    subject = runs.subject_of(decision, snapshot)
    if host not in roster.AGENTS:
        return runs.SessionMemory(session, host, " ".join(decision.argv), subject)
    if subject is None:
        return None
    return runs.TranscriptMemory(subject, lambda: modules.load(f"agents.{host}.memory").read())
