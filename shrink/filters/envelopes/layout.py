"""Showing an envelope's parts: those that failed lead, and each name is stated once."""

import re
from itertools import groupby

from shrink.filters import errors, marks, ranking
from shrink.filters.blocks import ASIDE, NAME, VERDICT, Block, blocks_of, is_exact, lines_of, under
from shrink.filters.envelopes.part import FAILED, OUTSIDE, PASSED, ROUTINE, SERVICE, Part
from shrink.filters.fit import keep_only
from shrink.filters.formats import logs
from shrink.filters.job import Job
from shrink.filters.registry import tool_module
from shrink.filters.text import fold_repeats, join, size_of

_SHORT = 1200  # bytes; a part that passed and is no longer than this is shown whole
_LONG_REPORT = 25_000  # bytes; a CI step that stays longer runs many tools, and is better rated line by line
_FEW_LINES = 5
# How many lines of each worth stay of a part that passed: beside a failure, where all passed, and in set-up.
_BESIDE_A_FAILURE = {ranking.ERROR: 8, ranking.TROUBLE: 2, ranking.RARE: 2}
_AMONG_PASSES = {
    VERDICT: 3,
    ranking.ERROR: 50,
    ranking.TROUBLE: 20,
    ranking.WARNING: 50,
    ranking.RARE: 10,
    ranking.REPEAT: 20,
}
_OF_ROUTINE = {ranking.ERROR: 4}
_MOST_STEPS = 60
_WIDEST_NAME = 160
_LONGEST_SCRIPT = 15
_STATUSES = {FAILED: 1, PASSED: 0, ROUTINE: 0}
_DURATION = re.compile(r"[\d.]+ ?(?:m?s|seconds)\b")


def lay_out(parts: list[Part], job: Job) -> list[Block]:
    outside = [_filtered(part, job) for part in parts if part.state == OUTSIDE]
    failed = [part for part in parts if part.state == FAILED]
    others = [part for part in parts if part.state not in (FAILED, OUTSIDE)]
    _drop_repeats(failed, job)
    shown: list[Block] = []
    for part in failed:
        heading = Block(
            [f"== {part.owner}: {_title(part)}" if part.owner else f"== {_title(part)}"], worth=VERDICT
        )
        shown += under(heading, [_script(part, job), *_filtered(part, job)])
    if failed and job.may_cut:
        others = _merged(others, {part.owner for part in failed})
    shown += _listed(others, bool(failed), job)
    before, after = outside or ([], [])
    if lines_of(after) and shown:
        after = under(Block(["== end"]), after)
    return [*before, *shown, *after]


def _filtered(part: Part, job: Job) -> list[Block]:
    """The part's lines, after the filter of whatever tool wrote them."""
    if part.state == SERVICE:
        blocks = [Block(logs.fold(part.lines, job))]
    elif len(part.lines) < 3 or size_of(part.lines) <= part.unfiltered_bytes:
        blocks = [Block(part.lines)]
    else:
        inner = job.but(status=job.status if part.state == OUTSIDE else _STATUSES.get(part.state))
        blocks = blocks_of(tool_module("auto").reduce(join(part.lines), inner))
        if part.unfiltered_bytes and size_of(lines_of(blocks)) > _LONG_REPORT and not is_exact(blocks):
            blocks = [Block(part.lines)]
    for block in blocks if not is_exact(blocks) else ():
        block.lines = logs.fold_counting(fold_repeats(block.lines), job) if block.is_plain else block.lines
    return blocks


def _script(part: Part, job: Job) -> Block:
    rest = part.script[_LONGEST_SCRIPT:]
    what = f"{marks.counted(len(rest), 'line')} of the script"
    return Block(part.script[:_LONGEST_SCRIPT] + (job.cut(rest, what) if rest else []), worth=NAME)


def _drop_repeats(failed: list[Part], job: Job) -> None:
    """The jobs of a matrix often fail alike. That they share one error, the exit status, says nothing."""
    firsts: dict[tuple[str, frozenset[str]], Part] = {}
    for part in failed if len(failed) > 1 else ():
        grave = (index for index, level in errors.severities(part.lines).items() if level >= errors.TROUBLE)
        said = frozenset(_DURATION.sub("", part.lines[index]) for index in grave)
        first = firsts.setdefault((part.name, said), part)
        if first is not part and len(said) > 1 and size_of(part.lines) > _SHORT:
            count = marks.counted(len(part.lines), "line")
            what = f"{count}, with the same lines of error as {first.owner or first.name}"
            part.script, part.lines = [], job.cut(part.lines, what)


def _merged(parts: list[Part], failed_owners: set[str]) -> list[Part]:
    """A job in which nothing failed becomes one part. So does each job, where steps are too many to list."""
    merged: list[Part] = []
    for owner, group in groupby(parts, lambda part: part.owner):
        steps = list(group)
        if len(steps) > 1 and ((owner and owner not in failed_owners) or len(steps) > _MOST_STEPS):
            whole = Part(f"{len(steps)} steps", ROUTINE, owner)
            whole.lines = [line for step in steps for line in step.lines]
            steps = [whole]
        merged += steps
    return merged


def _listed(parts: list[Part], beside_a_failure: bool, job: Job) -> list[Block]:
    shown: list[Block] = []
    for owner, steps in groupby(parts, lambda part: part.owner):
        title = ": ".join(filter(None, (owner, "other steps" * beside_a_failure)))
        own: list[Block] = []
        for part in steps:
            heading, body = f"{'--' if title else '=='} {_title(part)}", _body(part, beside_a_failure, job)
            lines = lines_of(body)
            worth = ASIDE if beside_a_failure else NAME
            if len(lines) == 1 and marks.is_mark(lines[0]):
                own.append(Block([f"{heading} {lines[0]}"], worth=worth, stands_for=len(part.lines) + 1))
            else:
                own += under(Block([heading], worth=worth), body)
        shown += under(Block([f"== {title}"]), own) if title else own
    return shown


def _body(part: Part, beside_a_failure: bool, job: Job) -> list[Block]:
    if not job.may_cut:
        return [Block(part.script + part.lines)]
    if part.state == ROUTINE:
        return keep_only([Block(part.lines)], _OF_ROUTINE)
    if beside_a_failure:
        # A step can pass and still be the cause, as when a pipe hides its status.
        blocks = [Block(part.lines)]
        return keep_only(blocks, _BESIDE_A_FAILURE) if len(part.lines) > _FEW_LINES else blocks
    blocks = _filtered(part, job)
    if part.state != PASSED:
        return [_script(part, job), *blocks]
    return (
        keep_only(blocks, _AMONG_PASSES)
        if size_of(lines_of(blocks)) > _SHORT and not is_exact(blocks)
        else blocks
    )


def _title(part: Part) -> str:
    widest = _WIDEST_NAME * (3 if part.state == FAILED else 1)
    name = (
        part.name
        if len(part.name) <= widest + 30
        else part.name[:widest] + marks.clip(len(part.name) - widest)
    )
    return f"{name} ({part.note})" if part.note else name
