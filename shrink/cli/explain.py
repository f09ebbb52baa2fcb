"""`shrink explain`: what would happen to each command of a line, and why."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from itertools import takewhile

import click

from shrink.cli import hot
from shrink.cli.common import json_option, print_json
from shrink.cli.policy.common import origin, say
from shrink.engine import outcomes, reader
from shrink.engine.decide import Decision
from shrink.engine.patterns import is_assignment
from shrink.engine.snapshot import POLICY_VARIABLES, Snapshot, working_folder
from shrink.filters.job import WHOLE
from shrink.hostkit.host import condition
from shrink.policy.build import Resolution, resolve
from shrink.policy.keys import Key
from shrink.policy.merging import opt_ins, overrides
from shrink.policy.model import Table
from shrink.policy.proposals import if_installed
from shrink.policy.review import evidence
from shrink.routes.gate import Gate
from shrink.routes.plan import plan
from shrink.routes.steps import Plan, Step
from shrink.setup import usage
from shrink.setup.hosts import HOSTS
from shrink.shells import SHELLS

Variables = tuple[tuple[str, str], ...]


@dataclass
class Explanation:
    command: str
    outcome: str
    detail: str = ""
    rule: str = ""
    filter: str = ""
    level: str = "off"
    source: str = ""
    level_source: str = ""
    level_lock: str | None = None
    notes: list[str] = field(default_factory=list)
    min_bytes: int = 0  # shorter output passes as it is
    min_bytes_reason: str = ""
    output_limit: int | None = None  # the bytes that the named agent passes on whole
    memory: str = ""  # whether repeats are cut for this host
    overrides: list[Table] = field(default_factory=list)  # those in force for this caller and folder


@click.command("explain", context_settings={"allow_interspersed_args": False})
@click.argument("words", nargs=-1, required=True, metavar="LINE")
@click.option("--host", default="", metavar="NAME", help="The agent that runs it.")
@click.option("--shell", type=click.Choice(list(SHELLS)), default="bash", help="The shell that runs it.")
@click.option(
    "--policy",
    type=click.Path(exists=True),
    metavar="FILE|DIR",
    help="Answer as if this file or tree were installed.",
)
@json_option
def command(words: tuple[str, ...], host: str, shell: str, policy: str | None, as_json: bool) -> None:
    """Say what shrink would do with a command line, and why.

    Nothing is executed. Exits 1 when the policy is broken or the line cannot be read.

    \b
    Examples:
      shrink explain git status
      shrink explain 'pytest -x && git diff | head'
      shrink explain --host claude --json 'npm test'
      shrink explain --policy shrink/ 'terraform plan'
    """
    line = words[0] if len(words) == 1 else _joined(words)
    folder = working_folder()
    gate = _ExplainingGate(policy, host, folder)
    planned = plan(line, host, gate, folder, shell)
    if planned.understood and not planned.steps:
        raise click.UsageError("the line holds no command; try: shrink explain 'git status'")
    found = [_explain(step, planned, gate) for step in planned.steps] or [
        Explanation(
            line, outcomes.UNSURE, "its syntax is invalid or too intricate; explain each command alone"
        )
    ]
    verdict, summary = _verdict(found)
    if as_json:
        print_json({"line": line, "verdict": verdict, "summary": summary, "commands": [*map(asdict, found)]})
    else:
        say(summary)
        say()
        for each in found:
            _print(each)
    raise SystemExit(
        1 if any(each.outcome in (outcomes.UNSURE, outcomes.BROKEN_POLICY) for each in found) else 0
    )


def _verdict(found: list[Explanation]) -> tuple[str, str]:
    """One word and one sentence for the whole line. A pipeline counts once, by what leaves it."""
    printing = [each for each in found if each.outcome != outcomes.PIPED] or found
    wrapped = [each for each in printing if each.outcome == outcomes.WRAPPED]
    if not wrapped:
        reasons = ", ".join(dict.fromkeys(each.outcome for each in printing))
        if outcomes.UNSURE in reasons:
            return outcomes.UNSURE, "Unsure: shrink cannot tell what this line would print."
        return "raw", f"Raw: this line's output stays as it is ({reasons})."
    rules = list(dict.fromkeys(each.rule for each in wrapped))
    how = f"by the {'rule' if len(rules) == 1 else 'rules'} {', '.join(rules)}"
    if floor := min(each.min_bytes for each in wrapped):
        how += f", unless it is too short to be changed (under {floor:,} bytes)"
    if len(wrapped) == len(printing):
        return outcomes.WRAPPED, f"Filtered: this line's output is filtered {how}."
    commands = ", ".join(f"`{each.command}`" for each in wrapped)
    return "partly wrapped", f"Partly filtered: only the output of {commands} is filtered, {how}."


def _joined(words: tuple[str, ...]) -> str:
    """Words that the caller's shell has already split. An assignment's name must stay unquoted."""
    return " ".join(
        name + equals + shlex.quote(value)
        if equals and name.isidentifier()
        else shlex.quote(name + equals + value)
        for name, equals, value in (word.partition("=") for word in words)
    )


class _ExplainingGate(Gate):
    """Straight from the files, so that it can say where each value came from."""

    def __init__(self, proposal: str | None, agent: str, folder: str) -> None:
        self._proposal, self._agent = proposal, agent
        self._resolved: dict[tuple[Variables, str], Resolution] = {}
        super().__init__(self.resolution([], folder).snapshot())

    def resolution(self, argv: list[str], folder: str) -> Resolution:
        with _assigned(argv) as variables:
            if (variables, folder) not in self._resolved:
                found = if_installed(self._proposal, folder) if self._proposal else resolve(folder)
                self._resolved[variables, folder] = found.for_agent(self._agent)
        return self._resolved[variables, folder]

    def decide(self, stages: list[list[str]], agent: str, folder: str) -> Decision:
        snapshot = self.resolution(stages[-1], folder).snapshot()
        with _assigned(stages[-1]):
            return hot.decide_for(snapshot, stages[-1], agent, folder, stages[:-1])

    def has_folder(self, path: str) -> bool:
        return os.path.isdir(path)


def _explain(step: Step, planned: Plan, gate: _ExplainingGate) -> Explanation:
    command, decision = step.command, step.decision
    resolution = gate.resolution(step.stages[-1], step.folder or planned.folder)
    found = Explanation(planned.line[command.start : command.end], decision.outcome, decision.detail)
    found.rule, found.filter, found.level = decision.rule, decision.filter, decision.level
    found.source = decision.source
    if not resolution.problems:
        rows = evidence.rows(resolution)
        if decision.rule and (row := rows.get(("rules", decision.rule, "level")) or rows.get(("level",))):
            found.level_source, found.level_lock = row.origin, row.lock
        found.notes = [*decision.notes, *_notes(step, planned, resolution)]
        if step.reduced:
            snapshot = resolution.snapshot()
            found.min_bytes, found.min_bytes_reason = _floor(decision, snapshot, rows)
            found.memory = usage.memory(planned.agent, snapshot)
            if planned.agent:
                found.output_limit = reader.limit(snapshot.settings, planned.agent, 0, planned.folder).size
        found.overrides = resolution.described(resolution.applied)
    return found


def _floor(decision: Decision, snapshot: Snapshot, rows: dict[Key, evidence.Row]) -> tuple[int, str]:
    if snapshot.custom_filter(decision.filter):
        return 0, "a filter that a policy defines always runs"
    key = next(key for key in (("rules", decision.rule, "min_bytes"), ("limits", "min_bytes")) if key in rows)
    return rows[key].value, f"{'.'.join(key)}, from {origin(rows[key].origin)}"


@contextmanager
def _assigned(argv: list[str]) -> Iterator[Variables]:
    """In a real run, `SHRINK_LEVEL=light pytest` reaches shrink through its environment."""
    before = dict(os.environ)
    variables = tuple(
        (name, os.path.expanduser(value))
        for name, _, value in (each.partition("=") for each in takewhile(is_assignment, argv))
        if name.upper() in POLICY_VARIABLES or name == "SHRINK_POLICY"
    )
    os.environ.update(variables)
    try:
        yield variables
    finally:
        os.environ.clear()
        os.environ.update(before)


def _notes(step: Step, planned: Plan, resolution: Resolution) -> Iterator[str]:
    command, decision = step.command, step.decision
    if step.reduced and decision.view != WHOLE:
        producer = command.pipeline[0].program
        yield f"it gets {producer}'s raw output, and the {decision.view} that leaves it is reduced"
    elif step.reduced and not decision.certain:
        yield "the filter is a guess, so all that it removes is marked"
    if step.reduced and not step.folder:
        yield "its folder is not certain, so this is the present folder's policy"
    if step.reduced and (always := condition(HOSTS.get(planned.agent))):
        yield always
    if decision.outcome == outcomes.PIPED:
        lasts = (each for each in planned.steps if each.reduced and command in each.command.pipeline)
        yield from (f"its output is filtered where it leaves `{each.command.program}`" for each in lasts)
    wanted = decision.cause or decision
    if wanted.outcome == outcomes.LEVEL_OFF and opt_ins.is_untouched(resolution.ledger, wanted.rule):
        yield f"this rule is off until you ask for it: shrink policy set rules.{wanted.rule}.level standard"
    if resolution.awaiting_trust and not command.obstacle:
        file = resolution.awaiting_trust[0].source
        yield f"{file} is not trusted, so part of it is ignored; read it, then run `shrink policy trust`"


def _print(found: Explanation) -> None:
    verdict = (
        found.outcome
        if found.outcome in (outcomes.WRAPPED, outcomes.UNSURE, outcomes.PIPED)
        else f"raw: {found.outcome}"
    )
    say(found.command)
    say(f"  {verdict} ({found.detail})" if found.detail else f"  {verdict}")
    if found.rule:
        say(f"  rule    {found.rule}" + (f", with filter {found.filter}" if found.filter else ""))
    if found.source:
        say(f"  source  {origin(found.source)}")
    if found.outcome in (outcomes.WRAPPED, outcomes.LEVEL_OFF):
        lock = f", locked by {found.level_lock}" if found.level_lock else ""
        say(f"  level   {found.level}, from {origin(found.level_source)}{lock}")
    if found.min_bytes:
        short = f"output under {found.min_bytes:,} bytes, or made barely smaller, passes as it is"
        say(f"  floor   {short} ({found.min_bytes_reason})")
    elif found.min_bytes_reason:
        say(f"  floor   none ({found.min_bytes_reason})")
    if found.output_limit:
        say(f"  limit   the agent passes on {found.output_limit:,} bytes whole")
    if found.memory:
        say(f"  memory  {found.memory}")
    for override in found.overrides:
        say(f"  override {overrides.summary(override)}")
    for note in found.notes:
        say(f"  note    {note}")
