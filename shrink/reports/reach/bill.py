"""What a session cost, and what for. The unit is one fresh input token; docs/savings.md has the method.

A context is a row of turns. Each request pays for all the earlier ones: the cache's price for as many tokens
as it read from the cache, counted from the start, and the full price for the rest.
"""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate, pairwise

from shrink.hostkit.events import Piece, Request, Stamp
from shrink.reports.figures import BYTES_PER_TOKEN

PARTS = ("opening", "tool_output", "tool_calls", "prose", "other")
CACHE_READ, CACHE_WRITE = 0.1, 1.25
TURN_OUTPUT = 150  # tokens that the model writes in one more turn
SUMMARY, READ_AGAIN, TURNS_TO_RECOVER = 5_000, 20_000, 5  # what one more compaction is taken to cost
_COMPACTED = 0.8  # a context that shrinks to this share of its size was compacted, recorded or not
_TELLING_BYTES = 1000  # a smaller result says little about its bytes per token
_BYTES_PER_TOKEN = (2.0, 5.0)

Costs = defaultdict[str | int, float]  # by PARTS and other names; under a number, what compacting there saves


@dataclass(eq=False)
class Turn:
    """A request, and what its reply added to the context."""

    request: Request
    counted: bool  # not if a fork has copied it, or it is too old
    typed: int = 0
    size: int = 0
    calls: int = 0
    polls: int = 0
    idle_polls: int = 0
    byte_price: float = 0  # what later requests paid for each byte of its results
    rereads: int = 0  # how many of them could read those from the cache

    def add(self, piece: Piece) -> None:
        self.typed += piece.typed
        self.size += piece.size
        self.calls += 1
        self.polls += piece.poll
        self.idle_polls += piece.idle

    @property
    def context(self) -> int:
        return self.request.fresh + self.request.cached

    @property
    def fresh_price(self) -> float:
        return 1 + (CACHE_WRITE - 1) * self.request.written / (self.request.fresh or 1)

    def price(self, output: int | None = None) -> float:
        """What leaving this turn out would spare. Its fresh input would only have been paid for later."""
        written = self.request.output if output is None else output
        return CACHE_READ * self.context + written * self.request.output_price


class Session:
    """The turns of a session and its subagents. `settle` prices them, once all are known."""

    def __init__(self) -> None:
        self._rows: list[tuple[str, list[Turn]]] = []
        self._open: dict[str, list[Turn]] = {}
        self.context = ""

    def request(self, request: Request, counted: bool) -> None:
        turn = Turn(request, counted)
        if not turn.context:
            return
        row = self._open.get(self.context)
        if not row or turn.context < _COMPACTED * row[-1].context:
            row = self._open[self.context] = []
            self._rows.append((self.context, row))
        row.append(turn)

    def compacted(self) -> None:
        self._open.pop(self.context, None)

    @property
    def turn(self) -> Turn:
        """The present one. Without token counts, one that costs nothing."""
        row = self._open.get(self.context)
        return row[-1] if row else Turn(Request(0, 0, Stamp()), counted=False)

    def settle(self, thresholds: set[int]) -> Costs:
        costs: Costs = defaultdict(float)
        ratio = _bytes_per_token([row for _, row in self._rows])
        openings: dict[str, int] = {}
        for context, row in self._rows:
            _count_rereads(row)
            if not row[0].request.summed:
                opening = min(openings.setdefault(context, row[0].context), row[0].context)
                _price(row, opening, ratio, costs)
                _price_habits(row, costs)
                for threshold in thresholds:
                    costs[threshold] += _saved_by_compacting(row, opening, threshold)
        return costs


def _bytes_per_token(rows: list[list[Turn]]) -> float:
    """The median, by bytes, of what large results made the context grow by. It differs between models."""
    samples = sorted(
        (turn.size / growth, turn.size)
        for row in rows
        for turn, after in pairwise(row)
        if turn.size >= max(_TELLING_BYTES, 4 * turn.typed)
        and (growth := after.context - turn.context - turn.request.output) > 0
    )
    half = sum(size for _, size in samples) / 2
    for ratio, size in samples:
        if (half := half - size) <= 0:
            return min(max(ratio, _BYTES_PER_TOKEN[0]), _BYTES_PER_TOKEN[1])
    return BYTES_PER_TOKEN


def _count_rereads(row: list[Turn]) -> None:
    for place in range(len(row) - 3, -1, -1):
        later = row[place + 2]
        row[place].rereads = row[place + 1].rereads + (later.counted and later.request.cached > 0)


def _written(turn: Turn, ratio: float) -> dict[str, float]:
    """The reply's tokens. Some versions of agents record only its first few, so then its calls count."""
    calls, output = turn.typed / ratio, turn.request.output
    calls = min(calls, output) if output > calls / 2 else calls
    return {"tool_calls": calls, "prose": max(output - calls, 0)}


def _price(row: list[Turn], opening: int, ratio: float, costs: Costs) -> None:
    for turn in row:
        for part, count in _written(turn, ratio).items() if turn.counted else ():
            costs[part] += count * turn.request.output_price
    stretches = _stretches(row, opening, ratio)
    ends = list(accumulate((sum(each.values()) for each in stretches), initial=0.0))
    for place, price in enumerate(_token_prices(row, ends)):
        for part, count in stretches[place].items():
            costs[part] += count * price
        if place:
            row[place - 1].byte_price = price / ratio
    if (first := row[0]).counted:  # after a compaction, the cache holds the opening and not the summary
        cached = min(first.request.cached, opening) - first.request.cached * opening / first.context
        costs["opening"] -= cached * (first.fresh_price - CACHE_READ)
        costs["other"] += cached * (first.fresh_price - CACHE_READ)


def _stretches(row: list[Turn], opening: int, ratio: float) -> list[dict[str, float]]:
    """The tokens that were new in each request, by part. What nothing else explains is `other`."""
    stretches: list[dict[str, float]] = [{"opening": opening, "other": row[0].context - opening}]
    held, with_prose = float(row[0].context), []
    for before, turn in pairwise(row):
        new = {**_written(before, ratio), "tool_output": before.size / ratio}
        new["other"] = max(turn.context - held - sum(new.values()), 0)
        held += sum(new.values())
        stretches.append(new)
        with_prose.append(new)
        # Reasoning is not always sent again, and a new prompt may drop all that went before it.
        while held > turn.context and with_prose and (with_prose[-1] is new or not before.calls):
            dropped = min(held - turn.context, with_prose[-1]["prose"])
            with_prose[-1]["prose"] -= dropped
            held -= dropped
            if with_prose[-1]["prose"]:
                break
            with_prose.pop()
    return stretches


def _token_prices(row: list[Turn], ends: list[float]) -> list[float]:
    """What all requests together paid for one token of each stretch, which lies between two of `ends`."""
    up_to, prices = [0.0] * (len(row) + 1), [0.0] * len(row)  # up_to[n] is paid by each stretch before n
    for place, turn in enumerate(row, 1):
        if turn.counted:
            scale = turn.context / ends[place]  # under 1 where more was added than the context grew by
            full, discount = turn.fresh_price * scale, (turn.fresh_price - CACHE_READ) * scale
            cached = turn.request.cached / scale
            whole = min(bisect_right(ends, cached) - 1, place)
            up_to[place] += full
            up_to[whole] -= discount
            if whole < place:
                prices[whole] -= discount * (cached - ends[whole]) / (ends[whole + 1] - ends[whole])
    paid = 0.0
    for place in reversed(range(len(row))):
        paid += up_to[place + 1]
        prices[place] += paid
    return prices


def _price_habits(row: list[Turn], costs: Costs) -> None:
    """Turns that only waited, and requests that paid in full for what the cache had held."""
    has_cache = any(turn.request.cached for turn in row)
    for turn in row:
        if turn.counted and turn.calls:
            costs["polls"] += turn.price() * (turn.polls == turn.calls)
            costs["idle_polls"] += turn.price() * (turn.idle_polls == turn.calls)
    for before, turn in pairwise(row):
        if turn.counted and has_cache and turn.request.cached < before.context / 2:
            again = min(before.context - turn.request.cached, turn.request.fresh)
            costs["cold_cache"] += again * (turn.fresh_price - CACHE_READ)


def _saved_by_compacting(row: list[Turn], opening: int, threshold: int) -> float:
    """The same requests with a context that is summarised whenever it passes the threshold."""
    saved, gone = 0.0, 0
    restart = opening + SUMMARY + READ_AGAIN
    for before, turn in pairwise(row):
        request, cost = turn.request, 0.0
        if before.context - gone > max(threshold, restart):
            cost += CACHE_READ * (before.context - gone) + SUMMARY * request.output_price
            cost += (SUMMARY + READ_AGAIN) * turn.fresh_price
            cost += TURNS_TO_RECOVER * (CACHE_READ * restart + TURN_OUTPUT * request.output_price)
            gone = before.context - restart
        if turn.counted:
            # What has gone lay right after the opening, so a cold cache had charged the full price for it.
            was_cached = min(max(request.cached - opening, 0), gone)
            saved += was_cached * CACHE_READ + (gone - was_cached) * turn.fresh_price - cost
    return saved
