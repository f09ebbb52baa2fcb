"""Which step of a filter removes each line of a sample, for `shrink filter --why`."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from shrink.engine.decide import Decision
from shrink.engine.pipeline import preview
from shrink.engine.snapshot import Snapshot
from shrink.engine.stages import Stages
from shrink.engine.stream import Stream
from shrink.filters import marks
from shrink.filters.blocks import text_of
from shrink.filters.registry import Filter
from shrink.filters.text import join, split, strip_colour, to_text

MOST_LINES = 5000
_STEPS = (("drop",), ("replace",), ("fold",), ("head", "tail"))
_KEPT = "kept"


def explained(
    snapshot: Snapshot, decision: Decision, data: bytes, status: int | None, host: str
) -> Iterator[str]:
    """Each line of the sample beside what became of it, and then the outcome."""
    lines = split(strip_colour(to_text(data)).replace("\r\n", "\n").replace("\0", ""))
    result = preview(snapshot, decision, data, status=status, host=host, merged=True)[0]
    stages = list(_stages(snapshot, decision, join(lines), status))
    fates = _fates(lines, stages if result == data else [*stages, ("fit", to_text(result))])
    spec = snapshot.custom_filter(decision.filter) or {}
    for number, (fate, line) in enumerate(zip(fates, lines, strict=True)):
        if fate in ("drop", "fold"):
            fates[number] += next((f" {each}" for each in spec[fate] if re.search(each, line)), "")
    width = max(map(len, fates), default=0)
    yield from (f"{fate:{width}} | {line}" for fate, line in zip(fates, lines, strict=True))
    yield f"\nRule {decision.rule}, filter {decision.filter}: {len(data):,} bytes become {len(result):,}."
    if result == data and set(fates) != {_KEPT}:
        yield "The agent would get this sample as it is, since the change saves too little."


def _stages(
    snapshot: Snapshot, decision: Decision, text: str, status: int | None
) -> Iterator[tuple[str, str]]:
    """The text after each step, in their order."""
    name, spec = decision.filter, snapshot.custom_filter(decision.filter)
    job = Stages(snapshot, decision, "", replayed=True).job(Stream("both"), status, may_cut=True)
    if job.standard and spec is None:
        yield name, text_of(Filter(name).reduce(text, job))
    elif job.standard and spec:
        so_far = {**spec, "drop": [], "replace": [], "fold": [], "head": 0, "tail": 0}
        yield f"base {spec['base']}", text_of(Filter(name, so_far).reduce(text, job))
        for keys in _STEPS:
            so_far |= {key: spec[key] for key in keys}
            yield ", ".join(keys), text_of(Filter(name, so_far).reduce(text, job))
    yield "repeat", text_of(Filter(name, spec).run(text, job))


def _fates(lines: list[str], stages: list[tuple[str, str]]) -> list[str]:
    fates = [_KEPT] * len(lines)
    origins = dict(enumerate(range(len(lines))))  # for each line of the latest stage, its place in the sample
    for step, text in stages:
        after, moved = split(marks.render(text)), {}
        for kind, start, end, new_start, new_end in SequenceMatcher(None, lines, after).get_opcodes():
            is_rewritten = step == "replace" and end - start == new_end - new_start
            for place in origins.keys() & range(start, end):
                if kind == "equal" or is_rewritten:
                    moved[new_start + place - start] = origins[place]
                if kind != "equal":
                    fates[origins[place]] = "kept, replace" if is_rewritten else step
        lines, origins = after, moved
    return fates
