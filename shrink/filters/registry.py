"""Finding a filter by its name, and running it with the care that every filter gets."""

from __future__ import annotations

import os

from shrink import modules
from shrink.filters import documents, marks
from shrink.filters.blocks import Block, blocks_of, exact, is_exact, lines_behind, lines_of, refilter, text_of
from shrink.filters.guard import guarded
from shrink.filters.job import SELECTION, WHOLE, Job
from shrink.filters.text import fold_repeats, join, settle_redraws, split

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from shrink.filters.job import Reduce

_TOOLS = os.path.join(os.path.dirname(__file__), "tools")
_ROOMS = ("git", "files", "python", "javascript", "compiled", "packages", "other", "")
_BATCH_BYTES = 2 << 20


def builtin_names() -> list[str]:
    files = (name for room in _ROOMS for name in os.listdir(f"{_TOOLS}/{room}"))
    return sorted(name[:-3].replace("_", "-") for name in files if name.endswith(".py") and name[0] != "_")


def tool_module(name: str) -> Any:
    name = name.replace("-", "_")
    room = next((room for room in _ROOMS if os.path.exists(f"{_TOOLS}/{room}/{name}.py")), "")
    return modules.load(".".join(filter(None, ("filters.tools", room, name))))


class Filter:
    """A built-in filter, with what its module declares; or a policy's own `spec`, which may build on one."""

    def __init__(self, name: str, spec: dict[str, Any] | None = None) -> None:
        self.module = module = tool_module(name if spec is None else spec["base"] or "plain")
        self._steps: Callable[[list[Block], Job], list[Block]] | None = None
        if spec is not None:
            from shrink.filters.custom import Steps

            self._steps = Steps(spec).apply
        self.quotes_files: bool = getattr(module, "QUOTES_FILES", False)
        self.is_lossless: bool = getattr(module, "LOSSLESS", False) and spec is None
        self.batch_bytes: int = getattr(module, "BATCH_BYTES", _BATCH_BYTES)
        self._is_exact: bool = getattr(module, "EXACT", False)

    def run(self, text: str, job: Job) -> list[Block]:
        """From whole lines to blocks: protect data, take off presentation, filter, guard."""
        takes_json = hasattr(self.module, "TAKES_JSON_LINES") and not documents.is_one(text)
        if documents.is_json(text) and not takes_json:
            return exact(text)
        given = text if self._is_exact else _without_presentation(text)
        blocks = protected = blocks_of(given) if self.quotes_files else documents.protect(given)
        if job.standard or self._is_exact:
            blocks = refilter(protected, lambda open_text: self.reduce(open_text, job))
        if is_exact(blocks):
            return exact(text)
        if not self._is_exact and job.view != SELECTION:
            for block in blocks:
                block.lines = fold_repeats(block.lines)
        if "\r\n" in text and text_of(blocks) == given and "\x1b" not in text:
            blocks = blocks_of(text)  # the line ends alone are no reason for a change
        # Someone chose each line of a selection, so none may go even to fit.
        if job.view == SELECTION or (not takes_json and documents.are_most_of(given, protected)):
            return exact(text_of(blocks))
        return blocks

    def reduce(self, text: str, job: Job) -> list[Block]:
        """The tool's own filter under the guard, and then a policy's steps."""
        if job.view == SELECTION and not getattr(self.module, "KEEPS_SELECTIONS", False):
            return blocks_of(text)
        blocks = guarded_reduce(self.module, text, job)
        is_bare = all(not line.strip() or marks.is_mark(line) for line in lines_of(blocks))
        if is_bare and not hasattr(self.module, "SHOWS_CHANGES"):
            blocks = self._with_last_line(text, job, blocks)
        if job.guess and not self.quotes_files and not is_exact(blocks):
            blocks = _with_noise_counted(text, job, blocks)
        if self._steps and job.standard and job.view != SELECTION and not is_exact(blocks):
            return self._steps(blocks, job)
        return blocks

    def _with_last_line(self, text: str, job: Job, blocks: list[Block]) -> list[Block]:
        """A result is never only a mark. Nor is part of a command's output ever nothing."""
        is_silent = not any(marks.has_cut(line) for line in lines_of(blocks))
        *earlier, last = split(text.rstrip("\n")) or [""]
        if is_silent and (not last.strip() or (job.view == WHOLE and job.status is not None)):
            return blocks
        return (
            [*guarded_reduce(self.module, join(earlier), job), Block([last])] if earlier else blocks_of(text)
        )


def guarded_reduce(module: Any, text: str, job: Job) -> list[Block]:
    reduce: Reduce = module.reduce
    filtered = reduce(text, job)
    if filtered == text or getattr(module, "DELEGATES", False):
        return blocks_of(filtered)
    restated, quotes_files = getattr(module, "RESTATED", ""), getattr(module, "QUOTES_FILES", False)
    return guarded(text, blocks_of(filtered), restated, quotes_files)


def _without_presentation(text: str) -> str:
    if "\x1b" in text:
        from shrink.filters.colour import strip_own

        text = strip_own(text)
    from_a_terminal = "\r\n" in text and text.count("\r\n") == text.count("\n")
    return settle_redraws(text.replace("\r\n", "\n") if from_a_terminal else text)


def _with_noise_counted(text: str, job: Job, blocks: list[Block]) -> list[Block]:
    """Under a guess, even what is taken for noise leaves a mark."""
    gone = marks.lines_behind(split(text)) - lines_behind(blocks)
    if gone <= 0:
        return blocks
    what = f"{marks.counted(gone, 'line')} of banners, progress and spacing, here and there below"
    return [Block([marks.gap(gone, what)]), *blocks] if job.may_cut else blocks_of(text)
