"""The one decision: is this command wrapped, by which rule, and at what level?"""

from __future__ import annotations

import os

from shrink.engine import outcomes, patterns
from shrink.engine.patterns import OWN_PROGRAMS
from shrink.engine.shell_state import BUILTINS
from shrink.filters.job import WHOLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from shrink.engine.settings import Program, Rule
    from shrink.engine.snapshot import Snapshot

_NOT_SET = ("", "0", "false", "no", "off")
_MOST_LAUNCHERS = 8
FILE_FILTER = "file"  # its rules wait for `memory.files`
OTHERS = "others"  # the rule that `commands.others` gives to a command without one


class Decision:
    """`outcome` is one of `outcomes`; `detail` and `source` say more."""

    def __init__(self, outcome: str, detail: str = "", source: str = "", rule: Rule | None = None) -> None:
        self.outcome = outcome
        self.detail = detail
        self.source: str = source or (rule["source"] if rule else "")
        self.rule: str = rule["name"] if rule else ""
        self.filter: str = rule["filter"] if rule else ""
        self.level: str = rule["level"] if rule else "off"
        self.argv: list[str] = []  # the command as its filter sees it
        self.assigned: dict[str, str] = {}  # variables set on the way to it, as by `env`
        self.view = WHOLE  # how much of the command's output reaches the reader
        self.head_lines = self.tail_lines = 0  # how many lines a final `head` or `tail` asked for
        self.followed = False  # whether a later command of the line, or a loop's next round, may print too
        self.certain = not (rule and rule["guess"])  # False when the filter is a guess
        self.min_bytes = rule["min_bytes"] if rule else None  # its rule's own floor
        self.may_change: Callable[[], bool] | None = None  # False while a script may compute on the output
        self.cause: Decision | None = None  # what the policy said, where the line or the route overruled it
        self.rival = ""  # a rival that is active too, under `conflicts.action = "warn"`
        self.notes: list[str] = []  # what the caller should be told, such as a flag that a lock overrode

    @property
    def wrapped(self) -> bool:
        return self.outcome == outcomes.WRAPPED


def is_set(value: str | None) -> bool:
    return (value or "").strip().lower() not in _NOT_SET


def decide(
    snapshot: Snapshot,
    argv: list[str],
    *,
    environment: Mapping[str, str] | None = None,
    terminal: bool = False,
    level: str | None = None,
    filter_name: str | None = None,
) -> Decision:
    """Decide for `argv`, which may begin with assignments. `level` and `filter_name` are flags."""
    if snapshot.error:
        return Decision(outcomes.BROKEN_POLICY, snapshot.error)
    stages, assigned = unwrap(snapshot, argv)
    refusal = _switched_off(snapshot, assigned, os.environ if environment is None else environment)
    refusal = refusal or _excluded(snapshot, stages)
    if refusal:
        return refusal
    stage, rule = _find_rule(snapshot, stages)
    rule = rule or _rule_for_others(snapshot, stage)
    rule, notes = _with_flags(snapshot, rule, level, filter_name)
    decision = _judge(snapshot, stage, rule, terminal) if rule and stage else Decision(outcomes.NO_RULE)
    decision.argv, decision.assigned, decision.notes = stage, assigned, notes
    return decision


def unwrap(snapshot: Snapshot, argv: list[str]) -> tuple[list[list[str]], dict[str, str]]:
    """The command and each one that it launches, outermost first, and the variables assigned on the way."""
    stages: list[list[str]] = []
    assigned: dict[str, str] = {}
    for _ in range(_MOST_LAUNCHERS):
        while argv and patterns.is_assignment(argv[0]):
            name, _equals, assigned[name] = argv[0].partition("=")
            argv = argv[1:]
        if not argv:
            break
        stages.append([_name(snapshot, argv[0]), *argv[1:]])
        argv = _launched(snapshot.program(stages[-1][0]), argv[1:])
    return stages, assigned


def _name(snapshot: Snapshot, word: str) -> str:
    """The usual name of a program that the policy knows; a project's own keeps a `./` to tell it by."""
    name = snapshot.usual_name(word)
    is_relative_path = "/" in word and not word.startswith(("/", "~", "$"))
    return f"./{name}" if is_relative_path and snapshot.program(name) is None else name


def _launched(program: Program | None, arguments: list[str]) -> list[str]:
    if program is None:
        return []
    for launcher in program["launchers"]:
        wanted, to_skip = list(launcher["commands"]), launcher["operands"]
        words = iter(enumerate(arguments))
        for position, word in words:
            if wanted and word == wanted[0]:
                wanted.pop(0)
            elif word in launcher["value_flags"] or word in program["value_flags"]:
                next(words, None)
            elif patterns.is_option(word):
                continue
            elif wanted:
                break
            elif to_skip:
                to_skip -= 1
            else:
                return arguments[position:]
    return []


def _switched_off(
    snapshot: Snapshot, assigned: dict[str, str], environment: Mapping[str, str]
) -> Decision | None:
    for name in snapshot.settings["disable"]["env"]:
        if is_set(assigned.get(name, environment.get(name, ""))):
            return Decision(outcomes.DISABLED, f"{name} is set", snapshot.origins.get("disable.env", ""))
    if not snapshot.settings["enabled"]:
        return Decision(outcomes.DISABLED, "enabled = false", snapshot.origins.get("enabled", ""))
    return None


def _excluded(snapshot: Snapshot, stages: list[list[str]]) -> Decision | None:
    for pattern, source in snapshot.exclude:
        if _names_any(snapshot, pattern, stages, loose=True):
            return Decision(outcomes.EXCLUDED, f"commands.exclude has {pattern!r}", source)
    for only, source in snapshot.only:
        if not any(_names_any(snapshot, pattern, stages, loose=False) for pattern in only):
            return Decision(outcomes.EXCLUDED, "not in commands.only", source)
    return None


def _names_any(snapshot: Snapshot, pattern: str, stages: list[list[str]], loose: bool) -> bool:
    head, *words = pattern.split()
    for name, *arguments in stages:
        is_named = name.removeprefix("./") == snapshot.usual_name(head)
        is_own = head == OWN_PROGRAMS and "/" in name
        if (is_named or is_own) and patterns.match(words, arguments, snapshot.value_flags(name), loose):
            return True
    return False


def _find_rule(snapshot: Snapshot, stages: list[list[str]]) -> tuple[list[str], Rule | None]:
    """The innermost program that has rules settles it. Failing that, it may be a project's own."""
    known = (stage for stage in reversed(stages) if (found := snapshot.program(stage[0])) and found["rules"])
    innermost = stages[-1] if stages else []
    stage = next(known, innermost)
    rule = _best_rule(snapshot.program(stage[0]), stage) if stage else None
    if rule is None and innermost and "/" in innermost[0]:
        return innermost, _best_rule(snapshot.program(snapshot.usual_name(OWN_PROGRAMS)), innermost)
    return stage, rule


def _best_rule(program: Program | None, stage: list[str]) -> Rule | None:
    if program is None:
        return None
    matching = [rule for rule in program["rules"] if _applies(rule, stage, program["value_flags"])]
    return max(matching, key=_precedence, default=None)


def _rule_for_others(snapshot: Snapshot, stage: list[str]) -> Rule | None:
    if snapshot.settings["commands"]["others"] == "raw" or not stage or stage[0] in BUILTINS:
        return None
    source = snapshot.origins.get("commands.others", "")
    return {**_plain_rule(snapshot, OTHERS), "filter": "auto", "guess": True, "source": source}


def _plain_rule(snapshot: Snapshot, name: str) -> Rule:
    return {
        "name": name,
        "source": "",
        "rank": 0,
        "commands": [],
        "filter": "",
        "level": snapshot.settings["level"],
        "min_bytes": None,
        "skip_flags": [],
        "skip_args": [],
        "operands": [],
        "terminal": False,
        "guess": False,
        "raw": "",
    }


def _precedence(rule: Rule) -> tuple[int, bool, int, bool]:
    """The strongest layer, then a rule that knows its tool, then the longest pattern."""
    return rule["rank"], not rule["guess"], len(rule["commands"]), bool(rule["operands"])


def _applies(rule: Rule, stage: list[str], value_flags: list[str]) -> bool:
    if not patterns.match(rule["commands"], stage[1:], value_flags):
        return False
    if not rule["operands"]:
        return True
    subcommands = sum(not patterns.is_option(word) for word in rule["commands"])
    given = patterns.operands(stage[1:], value_flags)[subcommands:]
    return bool(given) and all(any(patterns.glob(each, word) for each in rule["operands"]) for word in given)


def _with_flags(
    snapshot: Snapshot, rule: Rule | None, level: str | None, filter_name: str | None
) -> tuple[Rule | None, list[str]]:
    notes = []
    if filter_name and (lock := _lock_on(snapshot, "filter", rule)):
        notes.append(f"--filter is ignored: {lock}")
    elif filter_name:
        rule = rule or _plain_rule(snapshot, filter_name)
        if rule["level"] == "off" and not _lock_on(snapshot, "level", rule):
            rule = {**rule, "level": snapshot.settings["level"]}  # as for a script, whose rule is an opt-in
        rule = {**rule, "filter": filter_name, "raw": "", "terminal": True, "source": "--filter"}
    if level and (lock := _lock_on(snapshot, "level", rule)):
        notes.append(f"--level is ignored: {lock}")
    elif level and rule:
        rule = {**rule, "level": level}
    return rule, notes


def _lock_on(snapshot: Snapshot, key: str, rule: Rule | None) -> str | None:
    binding = ["rules", "level"] if key == "level" else ["rules", "filters"]
    if rule:
        binding += [f"rules.{rule['name']}", f"rules.{rule['name']}.{key}"]
        binding += [f"filters.{rule['filter']}"] if key == "filter" else []
    for name in binding:
        if name in snapshot.locks:
            return f"{name} is locked by {snapshot.locks[name]}"
    return None


def _judge(snapshot: Snapshot, stage: list[str], rule: Rule, terminal: bool) -> Decision:
    if rule["raw"]:
        return Decision(outcomes.RAW_BY_RULE, rule["raw"], rule=rule)
    if rule["filter"] == FILE_FILTER and not snapshot.settings["memory"]["files"]:
        return Decision(outcomes.RAW_BY_RULE, "prints file contents, and memory.files is off", rule=rule)
    arguments = stage[1:]
    flags = [*rule["skip_flags"], *snapshot.settings["commands"]["skip_flags"]]
    if flag := patterns.first_flag(flags, arguments, rule["commands"], snapshot.value_flags(stage[0])):
        return Decision(outcomes.SKIPPED_FLAG, flag, rule=rule)
    for pattern in rule["skip_args"]:
        if any(patterns.glob(pattern, word) for word in arguments if not patterns.is_option(word)):
            return Decision(outcomes.SKIPPED_FLAG, f"an argument like {pattern}", rule=rule)
    if terminal and not rule["terminal"]:
        return Decision(outcomes.TERMINAL, "the command may prompt or open an editor", rule=rule)
    return Decision(outcomes.LEVEL_OFF if rule["level"] == "off" else outcomes.WRAPPED, rule=rule)
