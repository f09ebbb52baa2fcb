"""Going through transcripts, several at a time, and keeping of each only what the sums need."""

import json
import multiprocessing
import os
import signal
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, wait
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from shrink.engine.snapshot import Snapshot
from shrink.hostkit.events import (
    Compaction,
    Context,
    Event,
    NewSession,
    Piece,
    Request,
    Result,
    Shell,
    Stamp,
    size_of,
)
from shrink.hostkit.source import Source
from shrink.reports.reach import hits, replay
from shrink.reports.reach.replay import Part
from shrink.reports.reach.transcripts import READERS, Transcript
from shrink.reports.reach.uses import Uses, shows, with_uses

STRINGS, HITS = KINDS = ("used_strings", "followed_hits")
COUNTS = ("transcripts", "unreadable_transcripts", "torn_lines", "unknown_lines")
_GROUPS = {"search": "native_search", "read": "native_reads", "other": "other_tools"}
_RERUN_WITHIN = 5  # shell calls
_WORTH_PROCESSES = 8_000_000  # bytes of transcripts
_MOST_PROCESSES, _MOST_AHEAD = 4, 64  # these bound the memory


class Trial(NamedTuple):
    """A policy to replay. An opt-in is the first trial's policy with more switched on."""

    snapshot: Snapshot
    is_opt_in: bool = False
    within: int | None = None  # an earlier trial that filters all that this one does


class Portion(NamedTuple):
    """A `Part` without its text."""

    group: str
    reason: str
    name: str
    size: int
    saved: int
    rules: list[str]


class Effect(NamedTuple):
    saved: int
    lost: list[tuple[str, str, str]]  # one of KINDS, the rule, and what the agent would have had to recall


class Call(NamedTuple):
    """What became of one result."""

    stamp: Stamp
    line: str
    portions: list[Portion]  # under the first trial, largest first
    uses: tuple[int, int]  # by KINDS
    effects: dict[int, Effect]  # by trial, where the result would have changed
    is_rerun: bool


Entry = Call | Piece | Request | NewSession | Context | Compaction


@dataclass
class Digest:
    agent: str
    entries: list[Entry] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)


class _Conversation:
    def __init__(self, trials: list[Trial], replayers: list[replay.Replayer]) -> None:
        self._trials, self._replayers = trials, replayers
        self.memories = [each.new_memory() for each in replayers]
        self._recent: deque[list[Part]] = deque(maxlen=_RERUN_WITHIN)

    def call(self, result: Result, uses: Uses) -> Call:
        replayed = self._replay(result)
        parts, effects = replayed[0], dict[int, Effect]()
        for number, (own, memory) in enumerate(zip(replayed, self.memories, strict=True)):
            saved = sum(part.saved for part in own) + (memory.saved(result, own) if memory else 0)
            if saved or any(part.shown != part.text for part in own):
                is_known = own is parts and 0 in effects
                effects[number] = Effect(saved, effects[0].lost if is_known else list(_losses(own, uses)))
        ranked = sorted(parts, key=lambda part: -len(part.text))
        is_rerun = self._is_rerun(ranked[0])
        if isinstance(result.detail, Shell):
            self._recent.append(parts)
        line = result.detail.line[:200] if isinstance(result.detail, Shell) else f"built-in {result.kind}"
        portions = _portions(result, ranked, effects[0].saved if 0 in effects else 0)
        return Call(result.stamp, line, portions, (len(uses.strings), len(uses.hits)), effects, is_rerun)

    def _replay(self, result: Result) -> list[list[Part]]:
        """By trial. An opt-in changes few results, so it is replayed only where it might."""
        previews: replay.Previews = {}
        found = [first := self._replayers[0].replay(result, previews)]
        floor = self._trials[0].snapshot.settings["limits"]["min_bytes"]
        is_open = any(part.reason in replay.OPEN_TO_OPT_INS and len(part.text) >= floor for part in first)
        for trial, replayer in zip(self._trials[1:], self._replayers[1:], strict=True):
            if not trial.is_opt_in:
                found.append(replayer.replay(result, {}))
            elif is_open and (trial.within is None or found[trial.within] is not first):
                own = replayer.replay(result, previews)
                found.append(first if [part.shown for part in own] == [part.shown for part in first] else own)
            else:
                found.append(first)
        return found

    def _is_rerun(self, part: Part) -> bool:
        """A result without a cut bears no mark, but switching shrink off for a rerun shows that it was on."""
        if part.reason not in replay.RAW or not part.command:
            return False
        earlier = [each for call in self._recent for each in call if each.command == part.command]
        return bool(earlier) and earlier[-1].reason in (replay.REACHED if part.bypassed else (replay.SHRUNK,))


def _portions(result: Result, ranked: list[Part], saved: int) -> list[Portion]:
    """The agent's framing of a result, and what memory saved of it, are put down to its largest part."""
    sizes, savings = [size_of(part.text) for part in ranked], [part.saved for part in ranked]
    sizes[0], savings[0] = max(result.size - sum(sizes[1:]), 0), saved - sum(savings[1:])
    return [
        Portion(_group(result, part), part.reason, part.name, size, own, part.rules)
        for part, size, own in zip(ranked, sizes, savings, strict=True)
    ]


def _group(result: Result, part: Part) -> str:
    return _GROUPS.get(result.kind) or ("shell_reached" if part.reason in replay.REACHED else "shell_raw")


def _losses(parts: list[Part], uses: Uses) -> Iterator[tuple[str, str, str]]:
    changed = [part for part in parts if part.shown != part.text]
    shown = "".join(part.shown for part in parts)
    for string in sorted(uses.strings):
        holder = next((part for part in changed if string in part.text), None)
        if holder and not shows(shown, string):
            yield STRINGS, holder.name, string
    lost = sorted(hits.lost(uses.hits, shown)) if uses.hits and changed else []
    places = [(part, hits.places(part.text)) for part in changed] if lost else []
    for hit in lost:
        if holder := next((part for part, named in places if hit.line in named.get(hit.path, ())), None):
            yield HITS, holder.name, str(hit)


@dataclass
class Reading:
    trials: list[Trial]
    since: float
    advance: Callable[[int], None]
    _replayers: dict[str, list[replay.Replayer]] = field(default_factory=dict)

    def digest(self, transcript: Transcript) -> Digest:
        found = Digest(transcript.agent)
        if transcript.agent not in self._replayers:
            self._replayers[transcript.agent] = [
                replay.Replayer(each.snapshot, transcript.agent) for each in self.trials
            ]
        replayers = self._replayers[transcript.agent]
        talks: dict[str, _Conversation] = {}
        context = ""
        for event, uses in with_uses(self._events(transcript, found.counts)):
            if context not in talks:
                talks[context] = _Conversation(self.trials, replayers)
            found.entries.append(talks[context].call(event, uses) if isinstance(event, Result) else event)
            if isinstance(event, NewSession):
                talks, context = {}, ""
            elif isinstance(event, Context):
                context = event.name
            elif isinstance(event, Compaction):
                del talks[context]
            elif isinstance(event, Request):
                for memory in filter(None, talks[context].memories):
                    memory.reply()
        return found

    def _events(self, transcript: Transcript, counts: Counter[str]) -> Iterator[Event]:
        """A result that is too old is not replayed, but the later requests still carry it."""
        left = transcript.size

        def advance(size: int) -> None:
            nonlocal left
            self.advance(min(size, left))
            left -= min(size, left)

        source = Source(advance)
        try:
            for event in READERS[transcript.agent].read(transcript.path, source):
                if isinstance(event, Result) and not event.in_pieces:
                    yield Piece(size_of(json.dumps(event.arguments, ensure_ascii=False)), event.size)
                if not isinstance(event, Result) or event.stamp.is_since(self.since):
                    yield event
            counts["transcripts"] += 1
        except OSError:
            counts.update(unreadable_transcripts=1)
        advance(left)
        counts.update(torn_lines=source.torn, unknown_lines=source.unknown)

    def digests(self, transcripts: list[Transcript]) -> Iterator[Digest]:
        """In the order given."""
        processes = min(os.cpu_count() or 1, _MOST_PROCESSES, len(transcripts))
        if processes < 2 or sum(each.size for each in transcripts) < _WORTH_PROCESSES:
            return map(self.digest, transcripts)
        forking = multiprocessing.get_context("fork")
        try:
            done = forking.Value("q", 0)
        except (OSError, ImportError):  # a sandbox may have no shared memory
            return map(self.digest, transcripts)

        def count(size: int) -> None:
            with done.get_lock():
                done.value += size

        pool = ProcessPoolExecutor(
            processes, forking, _begin_work, (Reading(self.trials, self.since, count),)
        )
        return self._gather(pool, iter(transcripts), lambda: int(done.value))

    def _gather(
        self, pool: ProcessPoolExecutor, waiting: Iterator[Transcript], done: Callable[[], int]
    ) -> Iterator[Digest]:
        begun: deque[Future[Digest]] = deque()
        shown = 0
        try:
            while True:
                begun.extend(pool.submit(_work, each) for each in islice(waiting, _MOST_AHEAD - len(begun)))
                if not begun:
                    return
                is_ready = wait([begun[0]], timeout=0.2).done
                self.advance((now := done()) - shown)
                shown = now
                if is_ready:
                    yield begun.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


_worker: Reading  # in a process of the pool


def _begin_work(reading: Reading) -> None:
    global _worker
    _worker = reading
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, and without a traceback


def _work(transcript: Transcript) -> Digest:
    return _worker.digest(transcript)
