"""A log, as `cat`, `head`, `tail`, a CI service or a service's own command prints it."""

from shrink.filters import envelopes
from shrink.filters.blocks import Block, Filtered, blocks_of, refilter
from shrink.filters.job import HEAD, TAIL, WHOLE, Job
from shrink.filters.text import fold_repeats, settle_redraws, split, strip_colour
from shrink.filters.tools import auto
from shrink.filters.tools.general import LONG_LOG

EXACT = FOLLOWS = DELEGATES = True
TAKES_JSON_LINES = True  # they would otherwise pass for a machine format, and stay whole
WATCHES = r"-\w*[fF]\w*"
BATCH_BYTES = 5 << 20  # a CI log's steps are ranked against each other, so it should come in one piece

_FILE_READERS = {"cat": WHOLE, "head": HEAD, "tail": TAIL}
_SCREENFUL = 50  # whoever asks for so few lines wants every one


def reduce(text: str, job: Job) -> Filtered:
    count, view = text.count("\n"), _FILE_READERS.get(job.argv[0])
    if view and count + (view != WHOLE) <= LONG_LOG and job.first:  # a window's file has more lines
        return text
    text = settle_redraws(strip_colour(text))
    is_long = count > _SCREENFUL
    if job.standard and (is_long or job.argv[0] in ("gh", "glab")):
        if (shown := envelopes.shorten(text, job)) is not None:
            return shown
        if is_long:
            # The status is the reader's, and says nothing of the tool that wrote the log.
            inner = job.but(status=1, view=view if view and job.view == WHOLE else job.view)
            return refilter(blocks_of(auto.reports(text, inner)), lambda rest: _folded(rest, job))
    return [Block(fold_repeats(split(text)))]


def _folded(text: str, job: Job) -> list[Block]:
    from shrink.filters.formats import logs

    return [Block(fold_repeats(logs.fold(split(text), job)))]
