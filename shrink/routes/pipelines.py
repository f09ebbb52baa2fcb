"""Select first, then reduce: whether what leaves a pipeline is still its producer's lines, and which."""

from __future__ import annotations

from shrink.engine import outcomes, patterns
from shrink.engine.decide import Decision, decide, unwrap
from shrink.filters.job import HEAD, SELECTION, TAIL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from shrink.engine.snapshot import Snapshot

_BINDING = (outcomes.BROKEN_POLICY, outcomes.DISABLED, outcomes.EXCLUDED)
_SEARCH_WORDS = ("--invert-match", "--ignore-case", "--fixed-strings", "--word-regexp", "--line-regexp")


def _operands(arguments: list[str], plain: str, valued: str, words: tuple[str, ...] = ()) -> list[str] | None:
    """The operands, with "" for each `-e` value; None if an option is not among those given.

    An option that is not known here may number, count or alter the lines.
    """
    found: list[str] = []
    rest = iter(arguments)
    for word in rest:
        if word == "--":
            found += rest
        elif word[:1] != "-" or word == "-":
            found.append(word)
        elif word not in words and (letters := word[1:].lstrip(plain)):
            if letters[0] not in valued:
                return None
            if letters[0] == "e":
                found += [] if "" in found else [""]
            if not letters[1:]:
                next(rest, None)
    return found


def _head(arguments: list[str]) -> str:
    return HEAD if _operands(arguments, "0123456789", "n") == [] else ""


def _tail(arguments: list[str]) -> str:
    return (
        TAIL
        if _head(["-1" if word[:1] == "+" and word[1:].isdigit() else word for word in arguments])
        else ""
    )


def _lines_asked(stage: list[str]) -> int:
    """The count of a `head`, a `tail` or a `sed -n 1,Np`. It is 0 for forms such as `tail -n +5`."""
    if stage[0] == "sed":
        count = stage[-1].strip("; ").removeprefix("1,").removesuffix("p")
    elif stage[-2:-1] == ["-n"]:
        count = stage[-1]
    else:
        count = stage[-1].removeprefix("-").removeprefix("n") if stage[1:] else "10"
    return int(count) if count.isascii() and count.isdigit() and len(count) < 10 else 0


def _sed(arguments: list[str]) -> str:
    """Only `sed -n 5,90p` and its kin; any other script may rewrite the lines."""
    if len(arguments) != 2 or arguments[0] != "-n":
        return ""
    ranges = [part.strip() for part in arguments[1].rstrip(";").split(";")]
    if not all(part.endswith("p") and part[:-1] and not part[:-1].strip("0123456789,$") for part in ranges):
        return ""
    if len(ranges) > 1:
        return SELECTION
    return HEAD if ranges[0].startswith("1,") else TAIL


def _grep(arguments: list[str]) -> str:
    patterns_given = _operands(arguments, "viEFPwxa0123456789", "eABCm", _SEARCH_WORDS)
    return SELECTION if patterns_given is not None and len(patterns_given) == 1 else ""


def _rg(arguments: list[str]) -> str:
    patterns_given = _operands(arguments, "viFPSwxa", "eABCm", _SEARCH_WORDS)
    return SELECTION if patterns_given is not None and len(patterns_given) == 1 else ""


def _sort(arguments: list[str]) -> str:
    return SELECTION if _operands(arguments, "bdfghnrsuV", "kt", ("--unique", "--reverse")) == [] else ""


def _uniq(arguments: list[str]) -> str:
    return SELECTION if _operands(arguments, "diu", "") == [] else ""


# For each program that can pass on some of its input's lines unchanged: the view that its arguments give.
SELECTORS = {
    "head": _head,
    "tail": _tail,
    "sed": _sed,
    "grep": _grep,
    "rg": _rg,
    "sort": _sort,
    "uniq": _uniq,
}


def decide_stages(snapshot: Snapshot, stages: list[list[str]], **options: Any) -> Decision:
    """The decision for what leaves the last stage: the producer's, with the view that the others leave."""
    producer, *later = stages
    decision = decide(snapshot, producer, **options)
    if not later or decision.outcome in _BINDING:
        return decision
    if not snapshot.settings["commands"]["pipelines"]:
        source = snapshot.origins.get("commands.pipelines", "")
        return Decision(outcomes.EXCLUDED, "commands.pipelines = false", source)
    owns = [decide(snapshot, stage, **options) for stage in later]
    if refusal := next((own for own in owns if own.outcome in _BINDING), None):
        return refusal
    if owns[-1].wrapped and owns[-1].certain and owns[-1].argv[0] not in (*SELECTORS, "cat"):
        return owns[-1]  # as in `yes | npm install`: what it prints is its own
    views = set()
    for stage in later:
        views.add(_view(snapshot, stage))
        if "" in views:
            return Decision(outcomes.EXACT_PIPELINE, f"`{' '.join(stage)}` may do more than select lines")
    if any(_sets_policy(word) for stage in stages[:-1] for word in stage):
        return Decision(
            outcomes.EXACT_PIPELINE, "the last stage cannot see an earlier one's SHRINK_ variable"
        )
    if not decision.wrapped:
        why = f"{decision.outcome}: {decision.detail}" if decision.detail else decision.outcome
        exact = Decision(outcomes.EXACT_PIPELINE, f"its producer stays raw: {why}", decision.source)
        exact.argv, exact.cause = decision.argv, decision
        return exact
    decision.view = next(view for view in (SELECTION, TAIL, HEAD) if view in views)
    if _view(snapshot, later[-1]) == HEAD:
        decision.head_lines = _lines_asked(owns[-1].argv)
    elif owns[-1].argv[0] == "tail":
        decision.tail_lines = _lines_asked(owns[-1].argv)
    return decision


def _view(snapshot: Snapshot, stage: list[str]) -> str:
    commands, _assigned = unwrap(snapshot, stage)
    if len(commands) != 1 or commands[0][0] not in SELECTORS:
        return ""
    return SELECTORS[commands[0][0]](commands[0][1:])


def _sets_policy(word: str) -> bool:
    return word.upper().startswith("SHRINK_") and patterns.is_assignment(word)
