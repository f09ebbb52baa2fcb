"""What an agent went on to use of each result, judging by the calls that followed it."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from shrink.hostkit.events import Compaction, Context, Event, NewSession, Request, Result, to_bytes
from shrink.reports.reach import hits
from shrink.reports.reach.hits import Hit

LATER_CALLS = 5
_MOST_WAITING = 500  # events; a subagent's last results get no later calls
_WORD = re.compile(r"\w{5,}+")
_COMPOUND = re.compile(r"(?<![\w.@/-])[\w@]*+[./-][\w.@/-]++")
_IDENTIFIER = re.compile(r"_|[a-z][A-Z]|[A-Za-z]\d|\d[A-Za-z]|\w\.[A-Za-z]|\w/\w|\w-\w+-\w")
_HASH = re.compile(r"[0-9a-f]{8,}")
_SHORT_HASH = 7
_PHRASE = re.compile(r"""(?<=["'|])\w[\w:,.-]*+(?: [\w:,.-]++){2,12}(?=["'|]|\\\|)""")
_BETWEEN_STRINGS = bytes(
    code if code > 127 or re.match(r"[\w.@/-]", chr(code)) else 32 for code in range(256)
)


@dataclass
class Uses:
    strings: set[str] = field(default_factory=set)  # first seen in this result, and then typed
    hits: set[Hit] = field(default_factory=set)  # inside a window of a file that was then read


def strings_of(text: str) -> set[str]:
    """Words, file names with and without their folder, and hashes by their start."""
    found = {word[:_SHORT_HASH] if _HASH.fullmatch(word) else word for word in set(_WORD.findall(text))}
    for compound in set(_COMPOUND.findall(text)):
        *folders, name = compound.rstrip("./-").split("/")
        found.add(name.lstrip("-"))
        if folders and folders[-1].strip("."):
            found.add(f"{folders[-1]}/{name}")
    return found


def shows(text: str, string: str) -> bool:
    """A path counts when its folder and its name are both there, as in a listing by folder."""
    return all(part in text for part in string.split("/"))


def texts_of(arguments: object) -> Iterator[str]:
    """Every string in a call's arguments."""
    if isinstance(arguments, str):
        yield arguments
    elif isinstance(arguments, list | dict):
        for value in arguments.values() if isinstance(arguments, dict) else arguments:
            yield from texts_of(value)


class _Watched:
    def __init__(self, result: Result, reply: int, new: set[str]) -> None:
        self.result, self.reply, self.new = result, reply, new
        self.uses, self.later_calls = Uses(), 0
        self._hits: dict[str, set[int]] | None = None

    def follow(self, windows: list[hits.Window]) -> None:
        if windows and self.result.kind != "read":
            self._hits = hits.places(self.result.text) if self._hits is None else self._hits
            self.uses.hits.update(hits.inside(self._hits, windows))


class _Conversation:
    def __init__(self) -> None:
        self.reply = 0
        self._seen: set[str] = set()
        self._runs: set[bytes] = set()
        self._phrases: set[str] = set()
        self._watched: list[_Watched] = []

    def forget(self) -> None:
        self._seen.clear()
        self._runs.clear()

    def _new_strings(self, text: str) -> set[str]:
        """Most of a text has been seen before, so only its new runs of letters meet the slow patterns."""
        runs = set(to_bytes(text).translate(_BETWEEN_STRINGS).split()) - self._runs
        self._runs |= runs
        new = strings_of(b" ".join(runs).decode()) - self._seen
        self._seen |= new
        return new

    def add(self, result: Result) -> _Watched:
        typed = "\n".join(texts_of(result.arguments))
        strings = strings_of(b" ".join(set(to_bytes(typed).translate(_BETWEEN_STRINGS).split())).decode())
        if earlier := [each for each in self._watched if each.reply != self.reply]:
            self._note_uses(earlier, result, typed, strings)
        self._seen |= strings
        new = self._new_strings(result.text)
        self._watched = [each for each in self._watched[-_MOST_WAITING:] if each.later_calls < LATER_CALLS]
        self._watched.append(_Watched(result, self.reply, new))
        return self._watched[-1]

    def _note_uses(self, earlier: list[_Watched], call: Result, typed: str, strings: set[str]) -> None:
        windows = hits.windows(call)
        phrases = set(_PHRASE.findall(typed)) - self._phrases
        self._phrases |= phrases
        for each in earlier:
            each.later_calls += 1
            if each.later_calls <= LATER_CALLS:
                found = {phrase for phrase in phrases if phrase in each.result.text}
                phrases -= found
                each.uses.strings |= found | set(filter(_IDENTIFIER.search, strings & each.new))
                each.follow(windows)


def with_uses(events: Iterable[Event]) -> Iterator[tuple[Event, Uses]]:
    """The same events in order, each result once the calls that may use it have been read."""
    waiting: deque[tuple[Event, _Watched | None]] = deque()
    contexts = {"": _Conversation()}
    current = contexts[""]
    for event in events:
        if isinstance(event, NewSession):
            contexts = {"": (current := _Conversation())}
        elif isinstance(event, Context):
            current = contexts.setdefault(event.name, _Conversation())
        elif isinstance(event, Compaction):
            current.forget()
        elif isinstance(event, Request):
            current.reply += 1
        waiting.append((event, current.add(event) if isinstance(event, Result) else None))
        while waiting and (isinstance(event, NewSession) or _is_settled(waiting)):
            yield _released(*waiting.popleft())
    yield from (_released(*each) for each in waiting)


def _is_settled(waiting: deque[tuple[Event, _Watched | None]]) -> bool:
    first = waiting[0][1]
    return first is None or first.later_calls >= LATER_CALLS or len(waiting) > _MOST_WAITING


def _released(event: Event, watched: _Watched | None) -> tuple[Event, Uses]:
    return event, watched.uses if watched else Uses()
