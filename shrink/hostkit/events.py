"""What every transcript comes down to."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from shrink.roster import ToolKind

Json = dict[str, Any]


@dataclass(frozen=True)
class Stamp:
    """When something happened. A forked session repeats its parent's events, with the same `identity`."""

    time: float | None = None
    id: str = ""
    redated: bool = False  # a fork's copy gets a new time, so the id alone tells the event

    @property
    def identity(self) -> tuple[float | None, str] | None:
        return (None if self.redated else self.time, self.id) if self.id and self.time is not None else None

    def is_since(self, moment: float) -> bool:
        return self.time is None or self.time >= moment


@dataclass(frozen=True)
class Shell:
    """A shell call, with the agent's framing taken off its output."""

    line: str
    stdout: str  # both streams, for an agent that merges them
    status: int | None
    stderr: str = ""
    whole: bool = True  # False when the agent recorded only a part of the output
    computed: bool = False  # a script made the call, and may do more with the output than print it

    def __post_init__(self) -> None:
        texts = (self.line, self.stdout, self.stderr)
        if not all(isinstance(text, str) for text in texts) or not isinstance(self.status, int | None):
            raise TypeError("not a shell call")


@dataclass(frozen=True)
class Search:
    """The result of a native search tool that one of shrink's after-tool hooks covers."""

    tool: str  # grep, glob, find or ls
    text: str
    mode: object = "content"  # for grep, as in ripgrep: or "files_with_matches", or "count"


@dataclass(frozen=True)
class Result:
    """One tool result; `size` is the bytes of text that the model received."""

    kind: "ToolKind"
    size: int
    stamp: Stamp
    detail: Shell | Search | None = None
    text: str = ""  # as the model received it
    arguments: object = None  # of its call, as the model typed them
    folder: str = ""  # where the call began, if that is recorded
    in_pieces: bool = False  # its bytes have been given already, as `Piece` events

    @property
    def path(self) -> str:
        """The file that a built-in tool was given."""
        given = self.arguments if isinstance(self.arguments, dict) else {}
        return str(given.get("file_path") or given.get("filePath") or given.get("path") or "")


@dataclass(frozen=True)
class Piece:
    """One call and its answer, in bytes, as they joined the context. A polled command comes in several."""

    typed: int
    size: int
    poll: bool = False  # the call only waited for a command that was running
    idle: bool = False  # and next to nothing came of it


@dataclass
class Request:
    """One request to the model, in tokens. The results of its reply follow it."""

    fresh: int  # input that was not read from the cache
    cached: int
    stamp: Stamp
    written: int = 0  # the part of `fresh` that was charged as a write to the cache
    output: int = 0  # reasoning included
    output_price: int = 5  # in fresh input tokens
    summed: bool = False  # only the session's totals are recorded, and these are some or all of them


@dataclass(frozen=True)
class NewSession:
    """What follows belongs to another conversation in the same file."""


@dataclass(frozen=True)
class Context:
    """What follows belongs to a subagent of this session, or to the session itself if `name` is empty."""

    name: str


@dataclass(frozen=True)
class Compaction:
    """The model no longer has the earlier results."""


Event = Result | Piece | Request | NewSession | Context | Compaction


def result(
    kind: "ToolKind",
    text: str,
    when: Stamp,
    arguments: object,
    detail: Shell | Search | None,
    folder: object = "",
) -> Result:
    return Result(
        kind, size_of(text), when, detail, text, arguments, folder if isinstance(folder, str) else ""
    )


def stamp(time: object, identity: object = "") -> Stamp:
    """From an ISO date or milliseconds since 1970."""
    if isinstance(time, str):
        moment = datetime.fromisoformat(time)
        return Stamp(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), str(identity))
    return Stamp(int(time) / 1000 if isinstance(time, int | float) else None, str(identity))


def text_of(content: Any) -> str:
    """The text of a string or of a list of content blocks. Images have none."""
    if content is None or isinstance(content, str):
        return content or ""
    return "".join(block.get("text", "") for block in content)


def to_bytes(text: str) -> bytes:
    return text.encode(errors="replace")  # JSON can hold half of a surrogate pair


def size_of(text: str) -> int:
    return len(text) if text.isascii() else len(to_bytes(text))


def tokens(usage: Json, *names: str) -> int:
    return sum(max(int(usage.get(name) or 0), 0) for name in names)


def request_including_cache(usage: Json, total: str, cached: str, when: Stamp, *output: str) -> Request:
    """For an agent whose input count includes the cache reads. The arguments name fields of `usage`."""
    fresh = max(tokens(usage, total) - tokens(usage, cached), 0)
    written = min(tokens(usage, "cacheWriteTokens"), fresh)
    return Request(fresh, tokens(usage, cached), when, written, tokens(usage, *output))
