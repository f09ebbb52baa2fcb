"""Is shrink working here, and what conflicts with it?"""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from shrink import roster
from shrink.edits.base import Refusal
from shrink.engine.decide import decide, is_set
from shrink.engine.snapshot import Snapshot
from shrink.hostkit import bash_env, places, trial
from shrink.hostkit.finding import Finding
from shrink.hostkit.host import caveat, condition, plugin_lacks
from shrink.hostkit.places import PROJECT, SYSTEM, USER, Place
from shrink.hostkit.survey import Survey
from shrink.policy import build
from shrink.setup import compaction, conflicts, install, status, support, usage
from shrink.setup.changes import Change
from shrink.setup.conflicts import Conflict
from shrink.setup.hosts import HOSTS, detected
from shrink.setup.status import Installed
from shrink.shells import SHELLS
from shrink.store import folders

WORKING, BROKEN, NOT_PROBED, UNUSED = "working", "not working", "not probed", "ready, but no agent uses it"


@dataclass
class Report:
    hosts: list[dict[str, str]] = field(default_factory=list)  # host, scope, state, last_used, memory
    findings: list[Finding] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def examine(snapshot: Snapshot) -> Report:
    report = Report(findings=list(_store_problems()))
    installed = status.installed()
    if snapshot.error:
        report.findings.append(Finding(snapshot.error, "correct it; until then, commands run raw"))
        report.hosts = [{"host": each.host, "scope": each.scope, "state": BROKEN} for each in installed]
        return report
    report.conflicts = conflicts.find(snapshot)
    report.findings += changed_support(installed)
    names = list(dict.fromkeys(each.host for each in installed))
    relevant = [each for each in report.conflicts if not names or each.host in (*names, conflicts.EVERY_HOST)]
    no_agent, used = without_agent(snapshot, installed), usage.last_used()
    for each in installed:
        own = snapshot.for_agent(each.host)
        state, findings = _state(each, installed, own, report)
        facts = {"last_used": used.get(each.host, ""), "memory": usage.memory(each.host, snapshot)}
        state = UNUSED if no_agent and state == WORKING else state
        report.hosts.append({"host": each.host, "scope": each.scope, "state": state, **facts})
        report.findings += [replace(finding, host=each.host) for finding in findings]
    report.findings += [
        *unmet(snapshot, installed),
        *untrusted_project(),
        *rival_findings(snapshot, relevant),
    ]
    notes = [*report.notes, *map(usage.untested_version, names)]
    notes += [f"warning: {problem}" for problem in build.resolve().ignored]
    for each in installed:
        host = HOSTS[each.host]
        notes += [f"{each.host}: {text}" for text in (caveat(host, each.place), condition(host)) if text]
    report.notes = list(dict.fromkeys(filter(None, [*notes, no_agent])))
    return report


def _state(
    one: Installed, every: list[Installed], snapshot: Snapshot, report: Report
) -> tuple[str, list[Finding]]:
    findings = list(_set_up_problems(one, every))
    argv = trial.wrapped_command(snapshot, {each.program for each in report.conflicts})
    if argv is None:
        reason = decide(snapshot, ["git", "status"])
        report.notes.append(f"No command is wrapped ({reason.detail or reason.outcome}), so none was probed.")
    elif one.unmodified:
        findings += _probe(one, argv, snapshot)
    if findings or _stood_aside(snapshot, {one.host}, report.conflicts):
        return BROKEN, findings
    return WORKING if argv else NOT_PROBED, findings


def without_agent(snapshot: Snapshot, installed: list[Installed]) -> str:
    """What to tell someone whose set-up serves no agent, or "" if it serves one."""
    names = {each.host for each in installed}
    found = [name for name in roster.AGENTS if detected(name)]
    if names - SHELLS.keys():
        return ""
    if names and (
        snapshot.settings["shell"]["activate"] == "always"
        or any(roster.agent(name).own_shell for name in found)
        or usage.last_used().keys() - {"", *HOSTS}  # one that names itself in SHRINK_AGENT
    ):
        return ""
    if found:
        return f"No agent is set up, so nothing is filtered. Run `shrink install {' '.join(found)}`."
    place = next((each.place for each in installed), None)
    loader = bash_env.value(place) if place else "~/.local/share/shrink/env.sh"
    return (
        "No agent was found, so nothing is filtered. `shrink install --help` lists those that shrink knows.\n"
        f"For any other, {'' if place else 'run `shrink install bash`, and '}"
        "have it add these two variables to the shell that runs its commands:\n"
        f"    SHRINK_AGENT=mine BASH_ENV={loader}"
    )


def untrusted_project() -> list[Finding]:
    """Any edit withdraws trust, and nothing else would show that the project's filters have stopped."""
    files = dict.fromkeys(problem.source for problem in build.resolve().awaiting_trust)
    problem = "it is not trusted as it now stands, so its rules, filters and settings are ignored"
    return [Finding(problem, "read it, then run `shrink policy trust`", file=file) for file in files]


def unmet(snapshot: Snapshot, installed: list[Installed]) -> list[Finding]:
    """What the policy asks of an agent that is set up, beyond filtering, and the agent does not have."""
    lacking = _plugins_lacking(installed)
    findings = [Finding(f"its plugin lacks {lacking[name]}", _repair(USER), name) for name in lacking]
    # Where an entry has changed, that is the finding.
    names = {each.host for each in installed} - {each.host for each in installed if not each.unmodified}
    return findings + [finding for name in sorted(names) for finding in compaction.problems(name, snapshot)]


def _plugins_lacking(installed: list[Installed]) -> dict[str, str]:
    others = {each.host for each in installed if each.scope != status.PLUGIN}
    plugins = [each for each in installed if each.host not in others]
    lacks = {each.host: plugin_lacks(HOSTS[each.host], Survey(Path(each.root))) for each in plugins}
    return {name: what for name, what in lacks.items() if what}


def _for_the_user_scope(installed: list[Installed]) -> list[str]:
    """Agents that are set up some other way, which cannot carry all that the policy asks for."""
    narrow = {each.host for each in installed} - {each.host for each in installed if each.scope == USER}
    without = [name for name in sorted(narrow) if compaction.is_the_users_own(name)]
    return list(dict.fromkeys([*_plugins_lacking(installed), *without]))


def needs_fix() -> bool:
    """Whether the agents' settings lag behind the policy, as they do once an opt-in is turned on."""
    try:
        installed = status.installed()
        return not all(each.unmodified for each in installed) or bool(_for_the_user_scope(installed))
    except (Refusal, OSError):
        return False  # the policy has been changed all the same, and `doctor` says what is wrong


def why_inactive(snapshot: Snapshot, installed: list[Installed], found: list[Conflict]) -> list[str]:
    """All that keeps shrink from acting for this user, as far as files and variables show. Nothing is run."""
    if snapshot.error:
        return ["the policy is broken"]
    settings = snapshot.settings
    reasons = [] if installed else ["no host is set up"]
    reasons += [f"{name} is set" for name in settings["disable"]["env"] if is_set(os.environ.get(name))]
    if not settings["enabled"] or (not reasons and trial.wrapped_command(snapshot, ()) is None):
        key = "level" if settings["enabled"] else "enabled"
        reasons.append(f"no command is wrapped; see `{key}` in {snapshot.origins[key]}")
    findings = [finding for each in installed for finding in _set_up_problems(each, installed)]
    findings += changed_support(installed)
    findings += _stood_aside(snapshot, {each.host for each in installed}, found)
    return list(
        dict.fromkeys([*reasons, *(f"{each.file}: {each.problem}".removeprefix(": ") for each in findings)])
    )


def _stood_aside(snapshot: Snapshot, names: set[str], found: list[Conflict]) -> list[Finding]:
    """The rivals that leave every command of these hosts raw."""
    rivals = [each for each in found if each.host in (*names, conflicts.EVERY_HOST) and not each.program]
    return rival_findings(snapshot, rivals) if snapshot.settings["conflicts"]["action"] == "defer" else []


@contextmanager
def outside_anothers_home() -> Iterator[bool]:
    """Root must neither run a user's start-up files nor write in their folder. Gives whether HOME moved."""
    if not places.is_anothers_home():
        yield False
        return
    before = dict(os.environ)
    with tempfile.TemporaryDirectory() as home:
        for name, value in before.items():
            if name != "PATH" and Path(value).is_relative_to(before["HOME"]):
                del os.environ[name]
        os.environ["HOME"] = home
        try:
            yield True
        finally:
            os.environ.update(before)


def changed_support(installed: list[Installed]) -> list[Finding]:
    """What is wrong with the function files and scripts that the hosts load."""
    # A plugin writes them when its agent first starts, if it needs any.
    relying = [
        each for each in installed if each.scope != status.PLUGIN or support.exists(each.place.support)
    ]
    by_folder = {each.place.support: each.place for each in relying}
    return [each for place in by_folder.values() for each in support.problems(place, _repair(place.scope))]


def heal() -> list[Change]:
    """Install again what is installed. Machine-wide files are left to those who may write them."""
    installed = status.installed()
    also = _for_the_user_scope(installed)
    by_place: dict[Place, list[str]] = {}
    for each in installed:
        if each.scope == status.PLUGIN:
            support.write(each.place)
        elif each.scope != SYSTEM or os.access(each.root, os.W_OK):
            by_place.setdefault(each.place, []).append(each.host)
    if also:
        by_place.setdefault(Place.of(USER), []).extend(also)
    return [change for place, names in by_place.items() for change in install.install(names, place)]


def _repair(scope: str) -> str:
    return "run `shrink doctor --fix` as root" if scope == SYSTEM else "run `shrink doctor --fix`"


def _set_up_problems(one: Installed, every: list[Installed]) -> Iterator[Finding]:
    for file in one.files:
        if not file.unmodified:
            yield Finding(f"shrink's entry {file.fault}", _repair(one.scope), file=file.path)
    yield from obstacles(one.host, one.place, every)


def obstacles(name: str, place: Place, every: list[Installed]) -> Iterator[Finding]:
    """A host's settings matter only where no machine-wide installation makes up for them."""
    if place.scope == PROJECT and shutil.which("shrink") is None:
        problem = "a project's or a plugin's hooks look for shrink on the PATH, and it is not there"
        yield Finding(problem, "add the folder that holds `shrink` to the PATH", name)
    if place.scope == SYSTEM or not any(each.host == name and each.scope == SYSTEM for each in every):
        survey = Survey(Place.of(PROJECT).root)
        yield from (replace(finding, host=name) for finding in HOSTS[name].obstacles(place, survey))


def _probe(one: Installed, argv: list[str], snapshot: Snapshot) -> list[Finding]:
    # Not under the system's temporary folder, where running programs is often forbidden.
    with tempfile.TemporaryDirectory(prefix="probe-", dir=folders.writable("CACHE")) as folder:
        return list(HOSTS[one.host].probe(one.place, trial.Trial(argv, Path(folder), snapshot)))


def rival_findings(snapshot: Snapshot, found: list[Conflict]) -> list[Finding]:
    action = snapshot.settings["conflicts"]["action"]
    findings = []
    for each in found:
        if each.is_active_rival and action != "ignore":
            effect = "shrink stands aside" if action == "defer" else "output may be filtered twice"
            effect += f" for {each.program}" if each.program else ""
            fix = f'remove it with {each.rival}\'s own uninstaller, or add "{each.rival}" to conflicts.allow'
            problem = f"{each.rival} is active ({each.kind} `{each.entry}`), so {effect}"
            findings.append(Finding(problem, fix, each.host, each.file))
    return findings


def _store_problems() -> Iterator[Finding]:
    lost = {"STATE": "history and originals for `recall`", "CACHE": "compiled policy"}
    for kind, content in lost.items():
        usual, used = folders.home_folder(kind), folders.writable(kind)
        if used != usual:
            effect = f"keeps its {content} in {used}" if used else f"has nowhere for its {content}"
            fix = f"make it a folder that you, and only you, can write to, or set XDG_{kind}_HOME"
            yield Finding(f"the store cannot be written, so shrink {effect}", fix, file=usual or "")
