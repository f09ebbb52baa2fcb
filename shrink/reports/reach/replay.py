"""What shrink would have done with one recorded call. The command is never run."""

import re
from collections import deque
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from shrink import roster
from shrink.engine import outcomes
from shrink.engine.decide import Decision, unwrap
from shrink.engine.pipeline import preview
from shrink.engine.snapshot import Snapshot
from shrink.hostkit.events import Result, Search, Shell, size_of, to_bytes
from shrink.memory import units
from shrink.memory.hooks import subject_of_line, subject_of_read
from shrink.memory.store import MOST_CALLS, MOST_SECONDS
from shrink.routes import sections
from shrink.routes.gate import Gate
from shrink.routes.plan import plan
from shrink.routes.results import NativeResults
from shrink.routes.steps import Plan, Step

REPLAYED, SHRUNK, PARTIAL, MIXED = REACHED = (
    "replayed",
    "already shrunk",
    "recorded only in part",
    "mixed with other output",
)
PIPED, FILE_CONTENTS, NO_RULE, EXCLUDED, KEPT_RAW, OUT_OF_REACH, RECALLED, UNSURE, COMPUTED = RAW = (
    "piped or redirected",
    "file contents",
    "no rule",
    "excluded or switched off",
    "raw by flag or rule",
    "out of the route's reach",
    "read back with shrink recall",
    "shell syntax not followed",
    "a script may compute on it",
)
OPEN_TO_OPT_INS = (PIPED, NO_RULE, EXCLUDED, OUT_OF_REACH)
NATIVE = "native"  # a built-in tool's result that is left as it is

_REASONS = {
    outcomes.NO_RULE: NO_RULE,
    outcomes.OUT_OF_REACH: OUT_OF_REACH,
    **dict.fromkeys((outcomes.EXCLUDED, outcomes.DISABLED, outcomes.LEVEL_OFF), EXCLUDED),
    **dict.fromkeys((outcomes.EXACT_PIPELINE, outcomes.REDIRECTED, outcomes.BACKGROUND), PIPED),
}
# They print a line or two that every filter keeps, so they do not blur whose output the rest is.
_BRIEF = ("echo", "printf", "pwd", "date", "false", "exit", "popd", "pushd")
_FILE_RULES = ("file-contents", "file-lines")
_MOST_DECISIONS = 2000
_RECALL_ID = "3fa9c1"  # stands for any
_RECALL_LINE = re.compile(r"^\[.*\bshrink recall \w+.*\]$", re.MULTILINE)

# What each filter made of a text. Policies with the same filters share it.
Previews = dict[tuple[object, ...], str]


@dataclass
class Part:
    """Some of a result's text, and what the model would have received in its place."""

    reason: str  # one of REACHED or RAW, or NATIVE
    text: str
    name: str = ""  # the rule, or else the program
    shown: str = ""
    command: tuple[str, ...] = ()  # without launchers, assignments and bypasses, so that a rerun matches
    bypassed: bool = False  # the line itself keeps shrink away
    rules: list[str] = field(default_factory=list)  # of each command that printed some; "" for a raw one

    def __post_init__(self) -> None:
        self.shown = self.shown if self.reason == REPLAYED else self.text

    @property
    def saved(self) -> int:
        return 0 if self.shown == self.text else size_of(self.text) - size_of(self.shown)


class _RememberingGate(Gate):
    """Agents run the same commands again and again, and a decision takes longer than most filters."""

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(copy(snapshot))
        self.snapshot.program = lru_cache(_MOST_DECISIONS)(snapshot.program)  # type: ignore[method-assign]
        self._decisions: dict[str, Decision] = {}

    def decide(self, stages: list[list[str]], agent: str, folder: str) -> Decision:
        key = repr(stages)
        if key not in self._decisions:
            if len(self._decisions) >= _MOST_DECISIONS:
                self._decisions.clear()
            self._decisions[key] = super().decide(stages, agent, folder)
        return self._decisions[key]


class Replayer:
    """One policy on one agent."""

    def __init__(self, snapshot: Snapshot, agent: str) -> None:
        self._gate, self._agent = _RememberingGate(snapshot.for_agent(agent)), agent

    def new_memory(self) -> "Memory | None":
        settings = self._gate.snapshot.settings["memory"]
        is_on = roster.agent(self._agent).memory.by and (settings["output"] or settings["files"])
        return Memory(self._gate, self._agent) if is_on else None

    def replay(self, result: Result, previews: Previews) -> list[Part]:
        if isinstance(result.detail, Shell):
            return self._shell(result.detail, result.folder, previews)
        if isinstance(result.detail, Search):
            return [self._search(result.detail, result.folder, previews)]
        return [Part(NATIVE, result.text)]

    def _search(self, search: Search, folder: str, previews: Previews) -> Part:
        """The after-tool hooks' own handling, storing nothing."""
        rules = []

        def reduce(argv: list[str], text: str) -> str:
            decision = self._gate.decide([argv], self._agent, folder)
            rules.append(decision.rule)
            return self._preview(decision, Shell("", text, 0), folder, previews)

        native = NativeResults(folder, reduce)
        is_grep = search.tool == "grep"
        shown = (
            native.hits(search.text, None, search.mode)
            if is_grep
            else native.native(search.tool, search.text)
        )
        return (
            Part(NATIVE, search.text)
            if shown == search.text
            else Part(REPLAYED, search.text, rules[0], shown)
        )

    def _shell(self, shell: Shell, folder: str, previews: Previews) -> list[Part]:
        text = shell.stdout + shell.stderr
        if shell.computed:
            return [Part(COMPUTED, text)]
        planned = plan(shell.line, self._agent, self._gate, folder)
        if not planned.understood:
            return [Part(UNSURE, text)]
        if shell.stderr or not shell.whole or not text:
            found = [sections.whole(planned, text, shell.status)]
        else:
            found = sections.split(planned, text, shell.status)
        return [self._section(section, shell, planned, previews) for section in found]

    def _section(self, section: sections.Section, shell: Shell, planned: Plan, previews: Previews) -> Part:
        steps = [step for step in section.speakers if step.command.program not in _BRIEF]
        if not steps:
            return Part(NO_RULE, section.text, "echo")
        parts = [self._judge(step, section.text) for step in steps]
        reached = [part for part in parts if part.reason in REACHED]
        if not reached:
            return next((part for part in parts if part.reason == FILE_CONTENTS), parts[-1])
        part, step = reached[-1], steps[0]
        if part.reason == SHRUNK or ("shrink recall" in section.text and _RECALL_LINE.search(section.text)):
            part.reason = SHRUNK
        elif not shell.whole or len(steps) > 1 or step.command.condition == "other":
            part.reason = MIXED if shell.whole else PARTIAL
            part.rules = [each.decision.rule if each.reduced else "" for each in steps]
        else:
            status = section.status if step is section.speakers[-1] else None
            output = shell.stdout if shell.stderr else section.text
            ran = Shell("", output, status, shell.stderr)
            part.reason, part.shown = REPLAYED, self._preview(step.decision, ran, step.folder, previews)
        return part

    def _judge(self, step: Step, text: str) -> Part:
        """What the plan says of one command, whatever else printed beside it."""
        argv, through_shrink = _without_wrapper(step.stages[0])
        stages, _assigned = unwrap(self._gate.snapshot, argv)
        inner = tuple(stages[-1]) if stages else ("",)
        if step.reduced or (through_shrink and not step.command.obstacle):
            reason = MIXED if step.reduced else SHRUNK
            return Part(reason, text, step.decision.rule or inner[0], command=inner)
        decision = step.decision
        bypassed = decision.outcome == outcomes.DISABLED and self._gate.snapshot.settings["enabled"]
        return Part(self._why_raw(decision, inner), text, inner[0].removeprefix("./"), "", inner, bypassed)

    def _why_raw(self, decision: Decision, argv: tuple[str, ...]) -> str:
        if argv[:2] == ("shrink", "recall"):
            return RECALLED
        reason = EXCLUDED if decision.outcome.startswith(outcomes.UNDER) else _REASONS.get(decision.outcome)
        shows_blob = (
            argv[0] == "git" and "show" in argv and any(":" in each for each in argv if each[:1] != "-")
        )
        is_file = shows_blob or self._gate.decide([list(argv)], self._agent, "").rule in _FILE_RULES
        return FILE_CONTENTS if is_file and reason != EXCLUDED else reason or KEPT_RAW

    def _preview(self, decision: Decision, ran: Shell, folder: str, previews: Previews) -> str:
        key = (decision.rule, decision.view, *decision.argv, ran)
        if key not in previews:
            given = to_bytes(ran.stdout), to_bytes(ran.stderr)
            shown = preview(
                self._gate.snapshot, decision, *given, ran.status, self._agent, folder, not ran.stderr
            )
            same = shown == given
            previews[key] = ran.stdout + ran.stderr if same else b"".join(shown).decode(errors="replace")
        return previews[key]


@dataclass
class _Shown:
    command: str  # a line, or the path that a built-in tool read
    text: str | None
    time: float

    @cached_property
    def showing(self) -> units.Showing:
        return units.Showing.of(self.command, self.text)


class Memory:
    """What one recorded context would still have held, and so been spared."""

    def __init__(self, gate: Gate, agent: str) -> None:
        self._gate, self._agent, self._way = gate, agent, roster.agent(agent).memory
        self._earlier: deque[_Shown] = deque(maxlen=MOST_CALLS)  # newest first
        self._this_reply: list[_Shown] = []

    def reply(self) -> None:
        """The model is asked again. If its last reply made no call, a person has typed a prompt since."""
        if self._way.per_prompt and not self._this_reply:
            self._earlier.clear()
        self._earlier.extendleft(self._this_reply)
        self._this_reply = []

    def saved(self, result: Result, parts: list[Part]) -> int:
        """The bytes that it would have taken from what the filters left. The result is noted as shown."""
        shell = result.detail if isinstance(result.detail, Shell) else None
        command, now = shell.line if shell else result.path, result.stamp.time or 0
        text = shorter = "".join(part.shown for part in parts)
        is_whole = shell.whole and not shell.computed if shell else result.kind == "read"
        earlier = [each for each in self._earlier if now and now - each.time <= MOST_SECONDS]
        is_rerun = len(text) >= units.LEAST_BYTES and any(each.command == command for each in earlier)
        if is_whole and is_rerun and (subject := self._subject(result, shell)):
            showings = [each.showing.unread() for each in reversed(self._this_reply)]
            showings += [each.showing for each in earlier]
            shorter = units.shorten(text, command, subject, showings, recall_id=_RECALL_ID)
        self._this_reply.append(_Shown(command, shorter if is_whole else None, now))
        return 0 if shorter == text else size_of(text) - size_of(shorter)

    def _subject(self, result: Result, shell: Shell | None) -> units.Subject | None:
        asked = (self._gate, self._agent, result.folder)
        if not shell:
            return subject_of_read(*asked, result.path) if self._way.by == roster.AFTER_TOOL else None
        if shell.status != 0 and not self._way.failures:
            return None
        return subject_of_line(*asked, shell.line, shell.stdout + shell.stderr, shell.status or 0)


def _without_wrapper(argv: list[str]) -> tuple[list[str], bool]:
    """The command behind `command` or `shrink run --`, and whether it was the latter."""
    if argv[:1] == ["command"]:
        return argv[1:], False
    own = argv[: argv.index("--")] if "--" in argv else []
    if "run" in own and any(word.rpartition("/")[2] in ("shrink", "shrink_launch.py") for word in own):
        return argv[len(own) + 1 :], True
    return argv, False
