"""Running every `[[tests]]` entry against its whole tree, and again under each override."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import click

from shrink.engine import outcomes
from shrink.engine.decide import Decision
from shrink.engine.pipeline import preview
from shrink.engine.snapshot import Snapshot, pack
from shrink.filters.job import LEVELS
from shrink.filters.marks import MARK
from shrink.policy.build import Resolution
from shrink.policy.merging import opt_ins, overrides
from shrink.policy.merging.overrides import Caller
from shrink.policy.model import Table
from shrink.policy.problems import line_of
from shrink.policy.reading.layer import Layer, Override
from shrink.routes.gate import Gate
from shrink.routes.plan import plan
from shrink.store.masking import masked

_WORTH_A_MARK, _WORTH_ANY_CUT = 100, 10_000  # characters


@dataclass(frozen=True)
class Verdict:
    source: str
    line: int | None
    command: str  # empty for a test of masking alone
    failures: list[str]


class _Trial(Resolution):
    @cached_property
    def floorless(self) -> Snapshot:
        """Tests have short samples, which `min_bytes` would let through unfiltered."""
        settings, rules = self.policy["settings"], self.policy["rules"]
        return Snapshot(
            pack(
                {
                    **self.policy,
                    "settings": {**settings, "limits": {**settings["limits"], "min_bytes": 0}},
                    "rules": {name: {**rule, "min_bytes": None} for name, rule in rules.items()},
                }
            )
        )


def verdicts(resolution: Resolution) -> list[Verdict]:
    """Nothing is executed or stored, and neither the caller's variables nor a rival affects the result."""
    subjects = [] if resolution.problems else resolution.subjects()
    return [verdict for layer in subjects for verdict in _of_file(layer, resolution)]


def switches_off(resolution: Resolution) -> list[str]:
    """The files whose `enabled = false` another file's tests were spared."""
    tested = [layer for layer in resolution.subjects() if layer.data.get("tests")]
    return list(dict.fromkeys(each.source for layer in tested for each in _switches(layer, resolution)))


def decision_for(line: str, snapshot: Snapshot) -> Decision | None:
    """The decision for one command, or for what leaves one pipeline. None for any other line."""
    steps = plan(line, "", Gate(snapshot), route="").steps
    is_one = steps and all(step.command.obstacle == outcomes.PIPED for step in steps[:-1])
    return steps[-1].decision if is_one else None


def _switches(layer: Layer, resolution: Resolution) -> list[Layer]:
    tree = resolution.through_tree_of(layer)
    others = [each for each in tree if each.data.get("enabled") is False and each is not layer]
    return [
        each
        for each in others
        if tree.index(each) > tree.index(layer)
        or (each.kind == layer.kind and each.is_drop_in and "enabled" in each.data.get("locked", ()))
    ]


def _without_switch(layer: Layer) -> Layer:
    data = {name: value for name, value in layer.data.items() if name != "enabled"}
    return replace(layer, data={**data, "locked": [*filter("enabled".__ne__, data.get("locked", ()))]})


def _of_file(layer: Layer, resolution: Resolution) -> Iterator[Verdict]:
    # An emergency switch-off must pass the gate, so the tests judge what would hold without it.
    spared = _switches(layer, resolution)
    tree = [_without_switch(each) if each in spared else each for each in resolution.through_tree_of(layer)]
    trials: dict[str, _Trial] = {}

    def trial(facts: Table) -> _Trial:
        name = json.dumps(facts, sort_keys=True)
        if name not in trials:
            trials[name] = _Trial(tree, caller=Caller(**facts))
        return trials[name]

    for index, test in enumerate(layer.data.get("tests", ())):
        failures = [*_failures(test, trial(test.get("when", {})))]
        failures = failures or [*dict.fromkeys(_under_each_override(test, layer, trial))]
        yield Verdict(layer.source, line_of(layer.text, ("tests", index)), test.get("command", ""), failures)


def _under_each_override(test: Table, layer: Layer, trial: Callable[[Table], _Trial]) -> Iterator[str]:
    when = test.get("when", {})
    usual = trial(when)
    # The same file may test the same thing with a `when`, and so say what that override is meant to do.
    own_tests = [each for each in layer.data["tests"] if _subject(each) == _subject(test) and "when" in each]
    excused = {override for each in own_tests for override in _meant(each["when"], trial(each["when"]))}
    for override in overrides.of(usual.layers):
        for facts in overrides.callers(override):
            under = trial({name: [*when.get(name, ()), *facts.get(name, ())] for name in when | facts})
            added = [each for each in under.applied if each not in usual.applied]
            if override in added and excused.isdisjoint(added):
                is_own = all(each.file.source == layer.source for each in added)
                for failure in _failures_under_override(test, usual, under, is_own):
                    yield f"under the override `{override.reason}` in {override.file.source}: {failure}"


def _meant(when: Table, trial: _Trial) -> list[Override]:
    """The overrides that a test's `when` spells out, or failing any, all that it brings into force."""
    spelled_out = [
        each
        for each in trial.applied
        if any({*values} & {*each.when.get(name, ())} for name, values in when.items())
    ]
    return spelled_out or [each for each in trial.applied if each.when]


def _subject(test: Table) -> object:
    return test.get("command") or test["input"]


def _failures(test: Table, trial: _Trial) -> Iterator[str]:
    if "command" in test:
        yield from _command_failures(test, trial)
    if test.get("masks") or test.get("unmasked"):
        saved = masked(test["input"], trial.floorless.settings["recall"])
        yield from _compared(test, "unmasked", "masks", saved, ("left unmasked", "masked", "the saved copy"))


def _failures_under_override(test: Table, usual: _Trial, under: _Trial, is_own: bool) -> Iterator[str]:
    """An override may have shrink do less, but never lose a kept line or a mask.

    Only one in the test's own file may have it do more, or use another rule.
    """
    wanted: Table = {name: test[name] for name in ("input", "status", "masks") if name in test}
    before, after = (decision_for(test.get("command", ""), each.floorless) for each in (usual, under))
    if before and after and after.wrapped:
        plain = click.unstyle(test.get("input", ""))  # `keeps` may also list marks, which vary by level
        wanted |= {"keeps": [text for text in test.get("keeps", ()) if text in plain]}
        wanted |= {"command": test["command"], "expect": after.rule if is_own else test["expect"]}
        if not is_own and LEVELS.index(after.level) >= LEVELS.index(before.level):
            wanted |= {name: test[name] for name in ("level", "drops") if name in test}
    yield from _failures(wanted, under)


def _command_failures(test: Table, trial: _Trial) -> Iterator[str]:
    decision, expected = decision_for(test["command"], trial.floorless), test["expect"]
    if decision is None:
        yield "this is not one command; give each its own test, and check the quotes"
    elif expected != (decision.rule if decision.wrapped else "raw"):
        why = f"{decision.outcome}: {decision.detail}" if decision.detail else decision.outcome
        got = f"rule {decision.rule}" if decision.wrapped else f"raw ({why})"
        fix = f'; this rule is off by default, so set rules.{expected}.level = "standard", or expect raw'
        is_asleep = opt_ins.is_untouched(trial.ledger, expected) and decision.outcome == outcomes.LEVEL_OFF
        yield f"expected {expected}, got {got}{fix if is_asleep else ''}"
    else:
        level = decision.level if decision.wrapped else "off"
        if test.get("level", level) != level:
            yield f"expected level {test['level']}, got {level}"
        if "input" in test:
            output = _filtered(test, trial.floorless, decision)
            yield from _compared(test, "keeps", "drops", output, ("kept", "dropped", "the output"))


def _filtered(test: Table, snapshot: Snapshot, decision: Decision) -> str:
    def shown(text: str) -> str:
        streams = preview(snapshot, decision, text.encode(), b"", test.get("status", 0))
        return b"".join(streams).decode(errors="replace")

    given = test["input"]
    output = shown(given)
    if output == given and 0 < len(given) < _WORTH_A_MARK:
        # A filter that drops everything leaves a mark, and a text that is shorter than the mark stays.
        longer = shown((given.removesuffix("\n") + "\n") * (_WORTH_ANY_CUT // len(given)))
        return longer if longer.startswith(MARK) else output
    return output


def _compared(test: Table, stays: str, goes: str, result: str, words: tuple[str, str, str]) -> Iterator[str]:
    kept, gone, place = words
    for text in test.get(stays, ()):
        if text not in result:
            yield f"{text!r} should be {kept}, but is not in {place}"
    for text in test.get(goes, ()):
        if text not in test["input"]:
            yield f"{text!r} is not in `input`, so listing it in `{goes}` proves nothing"
        elif text in result:
            yield f"{text!r} should be {gone}, but is in {place}"
