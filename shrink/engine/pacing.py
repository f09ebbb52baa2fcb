"""When held output goes out while the command still runs.

A script or a server may never end, so its output follows it. A tool that reports and ends is waited for.
Since a time-out may kill it unannounced, its new errors and signs of how far it has got go ahead.
Nothing here reads a clock, so a run's timing can be replayed.
"""

from __future__ import annotations

import re

from shrink.filters import errors, marks
from shrink.filters.blocks import lines_of
from shrink.filters.guard import reports
from shrink.filters.text import size_of, split, strip_colour, to_bytes, to_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shrink.engine.pipeline import Pipeline
    from shrink.engine.stream import Stream

# In seconds.
_SILENCE, _LONGEST_WAIT = 1, 1.5  # output that follows its command goes out after either
_ERROR_WAIT = 1.4  # a command that ends right after its errors need not say them twice
_FIRST_SIGN, _RAREST_SIGN = 3, 60  # in between, each sign of life comes when the run is half as old again
_LONG_SILENCE = 8  # a report that stops for this long may hang

# Shares of the room that a failing run has.
_EARLY_SHARE = 0.4  # for all that goes out ahead of a report
_WATCHERS_SHARE = 0.5  # for each release to a reader who polls, and has the whole limit each time
_SMALL = 1000  # bytes; so little may always go out
_WIDEST, _MOST_WAITING = 200, 200
_PROMPT = re.compile(r"(?:[?:>$#]|\(Pdb\)|[\[(](?i:y(?:es)?/no?|y)[^\n]{0,30}) *\Z|\? *\n\Z|(?i:y/n)\W*\Z")
_WAITS = re.compile(
    r"(?i)\bwatching\b|waiting for (?:file )?changes|\bwatch (?:mode|usage)|\b(?:listening|serving"
    r"|running) (?:on|at)\b"
    r"|ctrl[-+ ]c\b|\bpress \w+ to\b|\bready in \d"
)
_WATCHING = ("watch", "dev", "serve", "start", "--continuous")


class Pacer:
    """Call `look` about twice a second while the stream holds something, and print what it returns."""

    def __init__(self, stream: Stream, pipeline: Pipeline) -> None:
        self._stream, self._pipeline, self._stages = stream, pipeline, pipeline.stages
        self._is_watcher = self._asks_to_watch()
        self._is_report = False  # for good, once a test runner has been seen
        self._looks: list[tuple[float, int]] = []  # when, and how many bytes had come by then
        self._searched = 0
        self._known: set[str] = set()  # the wordings of the errors so far
        self._waiting: list[str] = []
        self._spent = 0  # on lines that the result will repeat
        self._sizes = (0, 0)  # of the held text, and of its result, when last measured
        self._judged = (-1, False)  # up to which byte, and whether that was a tool at work
        self._started: float | None = None
        self._held_since: float | None = None
        self._next_sign, self._signed = 0.0, 0

    def look(self, now: float, last_read: float) -> bytes:
        if self._started is None:
            self._started, self._next_sign = last_read, last_read + _FIRST_SIGN
        if self._held_since is None:
            self._held_since = min(last_read, now)
        is_silent = now - last_read >= _SILENCE
        end = strip_colour(to_text(self._stream.held[-400:]))
        self._find_errors(now)
        if is_silent and _is_prompt(end):
            return self._release(True, is_watched=True)
        if not is_silent and now - self._held_since < _LONGEST_WAIT:
            return b""
        self._is_watcher |= is_silent and _WAITS.search(end) is not None
        if self._is_watcher or (not self._reports() and (is_silent or self._is_affordable())):
            return self._release(is_silent or b"\n" not in self._stream.held, self._is_watcher)
        if now - last_read >= _LONG_SILENCE and self._is_affordable():
            return self._release(True)
        return self._ahead(now, end, now - last_read >= _LONG_SILENCE)

    def _asks_to_watch(self) -> bool:
        """Whether the command line says that it will not end by itself."""
        chosen, words = self._stages.filter, self._pipeline.decision.argv[1:]
        if chosen is None or chosen.quotes_files:
            return False
        watches = getattr(chosen.module, "WATCHES", None)
        return any(
            word in _WATCHING
            or (word.startswith(("--watch", "--follow")) and not word.endswith("=false"))
            or (watches and re.fullmatch(watches, word))
            for word in words
        )

    def _reports(self) -> bool:
        """Whether this is a tool that reports and ends. Behind a script, its latest output tells."""
        stream, chosen = self._stream, self._stages.filter
        if chosen is None or self._pipeline.decision.level == "light" or hasattr(chosen.module, "FOLLOWS"):
            return False
        if self._is_report or not hasattr(chosen.module, "at_work"):
            return True
        if self._judged[0] != stream.taken + len(stream.held) and not self._judged[1]:
            recent = to_text(stream.held[max(self._signed - stream.taken, 0) :])
            tools = self._stages.safely(len(recent), lambda: chosen.module.at_work(recent)) or []
            self._is_report = any(hasattr(tool, "RUNS_TESTS") for tool in tools)
            self._judged = (stream.taken + len(stream.held), bool(tools))
        return self._judged[1]

    def _is_affordable(self) -> bool:
        """Whether the result so far can go out and leave most of the room to the rest."""
        room, result = self._pipeline.whole_room(None).aim, self._result_size()
        return not room or result <= _SMALL or self._pipeline.shown + result <= room * _EARLY_SHARE

    def _release(self, unfinished: bool, is_watched: bool = False) -> bytes:
        """Nothing is cut while the reader could take it all. Past that, room is left for the end."""
        pipeline = self._pipeline
        room = pipeline.room(0)
        if is_watched:
            room = pipeline.whole_room(0).share(1 if not pipeline.shown else _WATCHERS_SHARE)
        elif room.aim and self._result_size() > room.aim:
            room = pipeline.room(None).share(_EARLY_SHARE).at_least(_SMALL)
        shown = pipeline.release(self._stream, room, unfinished)
        self._waiting.clear()
        self._searched = self._signed = self._stream.taken
        self._sizes, self._judged, self._spent, self._held_since = (0, 0), (-1, False), 0, None
        return shown

    def _find_errors(self, now: float) -> None:
        stream = self._stream
        self._looks.append((now, stream.taken + len(stream.held)))
        ripe = 0
        while now - self._looks[0][0] >= _ERROR_WAIT:
            ripe = self._looks.pop(0)[1]
        if ripe <= self._searched:
            return
        start = max(self._searched - stream.taken, 0)
        end = max(stream.held.rfind(b"\n", start, max(ripe - stream.taken, 0)) + 1, start)
        earlier = lines_of(stream.earlier) if self._searched < stream.taken else []
        self._searched = stream.taken + end
        lines = earlier + split(strip_colour(to_text(stream.held[start:end])).replace("\0", ""))
        for line in reports(lines, bool(self._stages.filter and self._stages.filter.quotes_files)):
            if errors.wording(line) not in self._known and len(self._waiting) < _MOST_WAITING:
                self._known.add(errors.wording(line))
                self._waiting.append(marks.render(line).rpartition("\r")[2] or line)

    def _ahead(self, now: float, end: str, may_hang: bool) -> bytes:
        """The first error goes out at once, and others with the next sign of life: the latest line.

        The result repeats such lines. Where the result so far costs little more, that goes instead.
        """
        stream = self._stream
        came = stream.taken + len(stream.held)
        is_due = (now >= self._next_sign or may_hang) and (came > self._signed or bool(self._waiting))
        if not is_due and (self._spent or not self._waiting):
            return b""
        lines = self._affordable_errors(1 if not is_due else _MOST_WAITING)
        if is_due:
            self._next_sign = now + min(max((now - (self._started or 0)) / 2, _FIRST_SIGN), _RAREST_SIGN)
            latest = end.rstrip().rpartition("\n")[2].rpartition("\r")[2]
            lines += [latest] if came > self._signed and latest not in lines else []
            self._signed, self._judged = came, (-1, False)
        text = to_bytes("".join(f"{marks.EARLY}{_clipped(line)}\n" for line in lines))
        if not text:
            return b""
        result = self._result_size()
        would_grow = self._spent + len(text) > self._sizes[0] - result
        is_cheaper = result <= 2 * len(text) or (would_grow and self._is_affordable())
        if stream.in_document or stream.ending != b"\n" or is_cheaper:
            return self._release(b"\n" not in stream.held)
        self._spent += len(text)
        return self._pipeline.pass_on(stream, text)

    def _affordable_errors(self, most: int) -> list[str]:
        allowance = (self._pipeline.whole_room(None).aim or 30_000) * _EARLY_SHARE / 4 - self._spent
        lines: list[str] = []
        for line in self._waiting[:most]:
            allowance -= len(marks.EARLY) + min(len(line), _WIDEST) + 1
            lines += [line] if allowance > 0 else []
        del self._waiting[:most]
        return lines

    def _result_size(self) -> int:
        """Measured again only when a tenth more has come, which keeps the cost linear."""
        stream = self._stream
        if len(stream.held) > self._sizes[0] * 1.1 or stream.earlier:
            is_raw = stream.earlier or self._pipeline.is_under_the_floor([stream]) or b"\0" in stream.held
            blocks = None if is_raw else self._stages.filtered(stream, to_text(stream.held), None, True)
            result = len(stream.held) if blocks is None else size_of(lines_of(blocks))
            self._sizes = len(stream.held), result + size_of(lines_of(stream.earlier))
        return self._sizes[1]


def _clipped(line: str) -> str:
    return line if len(line) <= _WIDEST else line[:_WIDEST] + marks.render(marks.clip(len(line) - _WIDEST))


def _is_prompt(end: str) -> bool:
    """A test's name, printed before it runs, is none."""
    last_line = end[end.rfind("\n", 0, -1) + 1 :]
    return "::" not in last_line and _PROMPT.search(last_line) is not None
