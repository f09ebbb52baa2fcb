"""What is off until a policy asks for it, and which programs therefore get a shell function."""

import os
import re

from shrink.engine import patterns
from shrink.engine.decide import FILE_FILTER
from shrink.policy.merging.ledger import Ledger
from shrink.policy.model import Table
from shrink.policy.reading.layer import Layer

_PLAIN_WORD = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.+-]*")
_LONG_OPTION = re.compile(r"--[A-Za-z0-9-]+")
_TAKES_OVER = ("filter", "commands")  # whoever gives an opt-in rule one of these wants it to run


def is_untouched(ledger: Ledger, rule: str) -> bool:
    """Whether the rule is an opt-in, a built-in one at level "off", and no file has set its level."""
    stated = ledger.entries.get(("rules", rule, "level"), [])
    return [(each.rank, each.value) for each in stated] == [(0, "off")]


def own_level(ledger: Ledger, rule: str) -> str | None:
    """A rule's own level. An opt-in that has been turned on has none, and follows the general one."""
    is_on = is_untouched(ledger, rule) and (
        ledger.value("commands", "others") == "general"
        or any(each.rank for key in _TAKES_OVER for each in ledger.entries.get(("rules", rule, key), ()))
    )
    return None if is_on else ledger.value("rules", rule, "level")


def function_names(layers: list[Layer]) -> list[str]:
    """The programs that get a function, and the marked names that `shells.functions` explains.

    Functions are fixed when a shell starts, so whatever any layer turns on counts, and nothing turns it off.
    """
    wraps_others = any(layer.data.get("commands", {}).get("others", "raw") != "raw" for layer in layers)
    reads_files = any(layer.data.get("memory", {}).get("files") for layer in layers)
    asleep = set() if wraps_others else _opt_ins_left_off(layers)
    active: list[str] = []
    idle: list[str] = []
    raw: list[str] = []
    for name, rule in _entries(layers, "rules"):
        is_raw = rule.get("raw") or (rule.get("filter") == FILE_FILTER and not reads_files)
        (raw if is_raw else idle if name in asleep else active).extend(rule.get("commands", ()))
    launchers = [pattern for _, each in _entries(layers, "launchers") for pattern in each.get("commands", ())]
    families = [{name, *each.get("aliases", ())} for name, each in _entries(layers, "programs")]

    def spellings(pattern: str) -> set[str]:
        name = os.path.basename(pattern.split()[0])
        return {name}.union(*(family for family in families if name in family))

    wanted = {name for pattern in (*active, *launchers) for name in spellings(pattern)}
    names = sorted(filter(_PLAIN_WORD.fullmatch, wanted))
    if os.path.basename(patterns.OWN_PROGRAMS) in wanted:
        names.append("+own")
    if wraps_others:
        return [*names, "+others", *sorted({f"-{name}" for name in raw if _PLAIN_WORD.fullmatch(name)})]
    needs: dict[str, set[str]] = {name: set() for name in names if name != "+own"}
    for pattern in (*idle, *launchers):
        for name in spellings(pattern) & needs.keys():
            needs[name].add("")
    for pattern in active:
        for name in spellings(pattern) & needs.keys():
            if word := _needed_word(pattern):
                needs[name].add(word)
            else:
                del needs[name]
    return [*names, *sorted(f"+{name}+{word}" for name, words in needs.items() for word in words)]


def _entries(layers: list[Layer], table: str) -> list[tuple[str, Table]]:
    return [entry for layer in layers for entry in layer.data.get(table, {}).items()]


def _opt_ins_left_off(layers: list[Layer]) -> set[str]:
    asleep = set()
    for layer in layers:
        for name, rule in layer.data.get("rules", {}).items():
            if layer.kind == "built-in" and rule.get("level") == "off":
                asleep.add(name)
            elif rule.get("level", "off") != "off" or rule.keys() & _TAKES_OVER:
                asleep.discard(name)
    return asleep


def _needed_word(pattern: str) -> str:
    """An argument that every command which matches the pattern has, or "" if there is none."""
    words = pattern.split()[1:]
    return next((word for word in words if _PLAIN_WORD.fullmatch(word) or _LONG_OPTION.fullmatch(word)), "")
