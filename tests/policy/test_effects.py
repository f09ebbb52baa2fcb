"""Every key changes something that a user can see."""

import json
import os
import time
from pathlib import Path

import pytest

from shrink.cli import hot
from shrink.engine.pipeline import reduce_finished
from shrink.policy import keys
from shrink.policy.build import resolve
from shrink.routes.pipelines import decide_stages
from shrink.shells import functions
from shrink.store import saved

RULE = {
    "limits.min_bytes": "0",
    "rules.t.commands": '"tool"',
    "rules.t.filter": '"t"',
    "filters.t.drop": '"^noise"',
}
STEPS = "".join(f"step number {number} of the job\n" for number in range(100))
HOOK = {
    "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "/x/trim.sh"}]}]}
}
DAY = 86400


def outcome(line, **options):
    return lambda machine: machine.decide(line, **options).outcome


def run(machine, text):
    return reduce_finished(machine.snapshot(), machine.decide("tool"), text.encode(), 0).decode()


def shows(wanted, text=STEPS):
    return lambda machine: wanted in run(machine, text)


def original_holds(wanted, padding=0):
    def probe(machine):
        run(machine, f"noise\ntoken=k3Jx9Qp2mZ\n{'x' * padding}\n")
        return any(wanted in Path(each.path).read_text() for each in saved.listing())

    return probe


def old_original_survives(machine):
    run(machine, "noise\nold\n")
    for path in (machine.box.state / "saved").iterdir():
        os.utime(path, (time.time() - 1.5 * DAY,) * 2)
    run(machine, "noise\nnew\n")
    return len(saved.listing()) == 2


def runs_in_history(machine):
    run(machine, "noise\n")
    return len(machine.box.history())


def old_history_survives(machine):
    day = time.strftime("%Y-%m-%d", time.gmtime(time.time() - 10 * DAY))
    runs_in_history(machine)
    (today,) = machine.box.state.glob("history/*.jsonl")
    old = today.rename(today.with_name(f"{day}.jsonl"))
    runs_in_history(machine)
    return old.exists()


def function_files(machine):
    functions.write(machine.snapshot(), str(machine.box.tmp / "functions"))
    return {path.name: path.read_text() for path in (machine.box.tmp / "functions").iterdir()}


def exported(machine):
    machine.shrink("telemetry", "export")
    return [path.name for path in machine.box.home.rglob("*.prom")]


def beside_a_rival(machine):
    machine.setenv("TRIM_ACTIVE", "1")
    machine.setenv("PATH", f"{machine.box.bin}:/x/trim/shims")
    machine.box.program("tool", "exec trim tool")
    machine.box.write(machine.box.home / ".claude/settings.json", json.dumps(HOOK))
    machine.box.write(machine.box.home / ".bashrc", 'eval "$(trim init)"\n')
    snapshot = machine.snapshot()
    return {hot.decide_for(snapshot, ["tool"], host).outcome for host in ("claude", "bash")} == {"wrapped"}


def with_variable(machine):
    machine.setenv("PLAIN", "1")
    return machine.decide("tool").outcome


def loads(machine):
    return machine.error() is None


def pipeline_outcome(machine):
    return decide_stages(resolve().snapshot(), [["tool"], ["head"]]).outcome


def level_despite_variable(machine):
    machine.org(machine.box.user_policy.read_text())
    machine.setenv("SHRINK_LEVEL", "light")
    return machine.decide("tool").level


RIVAL = 'rivals.trim.variables = "TRIM_ACTIVE"'
BANNER = "===== test session starts =====\nplatform linux -- Python 3.12.1, pytest-8.0.0, pluggy-1.4.0\n"
SLOW = "a" * 20 + "!\nnoise\n"
# The key, its value, what is observed, the result without and with the key, and what else the file needs.
EFFECTS = [
    ("version", "2", loads, True, False),
    ("requires", '"<0.0.1"', loads, True, False),
    ("locked", '"level"', level_despite_variable, "light", "standard"),
    ("enabled", "false", outcome("tool"), "wrapped", "disabled"),
    ("level", '"light"', shows("noise", "noise\nrest\n"), False, True),
    ("disable.env", '"PLAIN"', with_variable, "wrapped", "disabled"),
    ("commands.only", '"git"', outcome("tool"), "wrapped", "excluded"),
    ("commands.exclude", '"tool x"', outcome("tool x"), "wrapped", "excluded"),
    ("commands.skip_flags", '"--raw"', outcome("tool --raw"), "wrapped", "skipped flag"),
    ("commands.pipelines", "false", pipeline_outcome, "wrapped", "excluded"),
    ("commands.others", '"general"', outcome("other"), "no rule", "wrapped"),
    ("limits.budget_bytes", "500", shows("number 50 "), True, False, 'level = "aggressive"'),
    ("limits.filter_seconds", "0.01", shows("noise", SLOW), False, True, "filters.t.keep = '^(a+)+$'"),
    ("shell.activate", '"always"', lambda machine: "always" in function_files(machine), False, True),
    (
        "shell.folders",
        '"my/bin"',
        lambda machine: "my/bin" in function_files(machine)["functions.bash"],
        False,
        True,
    ),
    ("telemetry.enabled", "true", exported, [], ["shrink.prom"]),
    ("telemetry.path", '"~/a.prom"', exported, ["shrink.prom"], ["a.prom"], "telemetry.enabled = true"),
    ("conflicts.action", '"ignore"', beside_a_rival, False, True, RIVAL),
    ("conflicts.allow", '"trim"', beside_a_rival, False, True, RIVAL),
    ("history.enabled", "false", runs_in_history, 1, 0),
    ("history.days", "5", old_history_survives, True, False),
    ("recall.enabled", "false", original_holds("token"), True, False),
    ("recall.days", "1", old_original_survives, True, False),
    ("recall.max_mb", "1", original_holds("xxx\n", padding=1_100_000), True, False),
    ("recall.mask_secrets", "false", original_holds("token=k3Jx9Qp2mZ"), False, True),
    (
        "recall.redact",
        "'token=\\S+'",
        original_holds("token=k3J"),
        True,
        False,
        "recall.mask_secrets = false",
    ),
    ("rules.t.commands", '"other"', outcome("other"), "no rule", "wrapped"),
    ("rules.t.filter", '"plain"', shows("noise", "noise\nrest\n"), False, True),
    ("rules.t.level", '"off"', outcome("tool"), "wrapped", "level off"),
    ("rules.t.skip_flags", '"-o yaml"', outcome("tool -oyaml"), "wrapped", "skipped flag"),
    ("rules.t.skip_args", '"*.json"', outcome("tool a.json"), "wrapped", "skipped flag"),
    ("rules.t.operands", '"*.log"', outcome("tool a.txt"), "wrapped", "no rule"),
    ("rules.t.terminal", "true", outcome("tool", terminal=True), "terminal", "wrapped"),
    ("rules.t.guess", "true", lambda machine: machine.decide("tool").certain, True, False),
    ("rules.t.raw", '"a reason"', outcome("tool"), "wrapped", "raw by rule"),
    ("filters.t.base", '"pytest"', shows("pluggy", BANNER), True, False),
    ("filters.t.drop", '"fact"', shows("fact", "fact\nrest\n"), True, False),
    ("filters.t.keep", '"vital"', shows("noise", "noise vital\nrest\n"), False, True),
    ("filters.t.replace", '{ pattern = "number ", to = "" }', shows("step 7 "), False, True),
    ("filters.t.fold", '"^step"', shows("[cut: 99 similar lines]"), False, True),
    ("filters.t.head", "2", shows("number 1 of the job\n[cut: 98 lines]"), False, True),
    ("filters.t.tail", "2", shows("[cut: 98 lines]\nstep number 98"), False, True),
    ("launchers.l.commands", '"within"', outcome("within tool"), "no rule", "wrapped"),
    (
        "launchers.l.value_flags",
        '"-e"',
        outcome("via -e x tool"),
        "no rule",
        "wrapped",
        'launchers.l.commands = "via"',
    ),
    (
        "launchers.l.operands",
        "1",
        outcome("via x tool"),
        "no rule",
        "wrapped",
        'launchers.l.commands = "via"',
    ),
    ("programs.tool.aliases", '"tool2"', outcome("tool2"), "no rule", "wrapped"),
    (
        "programs.tool.value_flags",
        '"-e"',
        outcome("tool -e x a.log"),
        "no rule",
        "wrapped",
        'rules.t.operands = "*.log"',
    ),
    ("rivals.trim.programs", '"trim"', beside_a_rival, True, False),
    ("rivals.trim.files", '"trim.sh"', beside_a_rival, True, False),
    ("rivals.trim.markers", '"trim init"', beside_a_rival, True, False),
    ("rivals.trim.variables", '"TRIM_ACTIVE"', beside_a_rival, True, False),
    ("rivals.trim.shim_folders", '"trim/shims"', beside_a_rival, True, False),
]


@pytest.mark.parametrize("is_set", [False, True], ids=["unset", "set"])
@pytest.mark.parametrize("effect", EFFECTS, ids=lambda effect: effect[0])
def test_a_key_has_its_effect(machine, effect, is_set):
    key, value, observe, without, with_it, *needs = effect
    values = {**RULE, key: value} if is_set else RULE
    machine.user("\n".join([*needs, *(f"{name} = {text}" for name, text in values.items())]))
    assert observe(machine) == (with_it if is_set else without)


# These need whole runs, and have their effects in tests/engine, tests/store and tests/hosts.
IN_A_RUN = {
    ("limits", "fit"),
    ("limits", "min_bytes"),
    ("rules", "NAME", "min_bytes"),
    ("recall", "allow"),
    ("agents", "NAME", "output_limit"),
    ("agents", "NAME", "compact_at"),
    ("memory", "output"),
    ("memory", "files"),
}


def test_no_key_is_left_out():
    """Tests, overrides and trust have their effects in test files of their own."""
    shown = {
        (*key[:1], "NAME", key[2]) if len(key) == 3 else key
        for key in (keys.split(each[0]) for each in EFFECTS)
    }
    assert shown | IN_A_RUN == {
        key[:3] for key in keys.every_key() if key[0] not in ("tests", "overrides", "trust")
    }
