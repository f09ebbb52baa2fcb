"""Which units of a result repeat their latest showing, and the marks that stand for them. All pure.

A unit is the whole result, or all that a diff or a grouped search says about one file.
"""

from __future__ import annotations

from shrink.filters import marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

    Fingerprint = Callable[[str], Hashable]

LEAST_BYTES = 200  # a mark must save this much
MOST_BYTES = 1 << 18  # far more than any agent passes on
_LONGEST_NAME = 80
_WHOLE = ""  # the name of the unit that is the whole result
_MARKED = True  # in place of a unit's fingerprint: it was a mark, so the showing before it counts
_RECALL_LINE = "[original: shrink recall "
_JSON_STARTS = ("{", "[{", "[[", '["')
_IN_A_DIFF = (
    *(" ", "+", "-", "@", "\\", "[", "index ", "new ", "old ", "deleted "),
    *("rename ", "copy ", "similarity ", "Binary "),
)
_BETWEEN_WORDS = str.maketrans(dict.fromkeys("/\\'\"`;&|()<>:,=", " "))


class Subject:
    """A text that memory may act on: a command's own output, or the contents of the `files`."""

    def __init__(self, files: Iterable[str] = ()) -> None:
        # By its last word a file is known in any command, however that spells the folder.
        self.files = {word for path in files for word in _words(path)[-1:]}


class Showing:
    """An earlier result, as fingerprints. A unit has None if the model cannot be relied on to have it."""

    def __init__(self, command: Hashable, words: Iterable[Hashable], units: dict[Hashable, Hashable]) -> None:
        self.command, self.words, self.units = command, set(words), units

    @classmethod
    def of(cls, command: str, text: str | None, fingerprint: Fingerprint = str) -> Showing:
        """`command` is a line, or the path that a built-in tool read. `text` is what the model received."""
        units: dict[str, Hashable] = {}
        if text is not None and len(text) <= MOST_BYTES:
            lines, mark = _lines(text), _unchanged(command)
            for name, (start, end) in [(_WHOLE, (0, len(lines))), *_files(lines).items()]:
                is_mark = start < end and marks.MARK in lines[start] and mark in lines[start]
                units[name] = None if start == end else is_mark or fingerprint(_content(lines[start:end]))
        named = {name and fingerprint(name): content for name, content in units.items()}
        return cls(fingerprint(command), map(fingerprint, _words(command)), named)

    def unread(self) -> Showing:
        """The same for a call that ran beside the present one: it is the latest, but nothing rests on it."""
        return Showing(self.command, self.words, dict.fromkeys(self.units))


def shorten(
    text: str,
    command: str,
    subject: Subject,
    earlier: Sequence[Showing],
    fingerprint: Fingerprint = str,
    recall_id: str = "",
) -> str:
    """`earlier` is newest first. The first mark carries the id. Data stays whole, so that it still parses."""
    lines = _lines(text)
    if len(text) > MOST_BYTES or any(line == "[" or line.startswith(_JSON_STARTS) for line in lines):
        return text
    now, files = Showing.of(command, text, fingerprint), set(map(fingerprint, subject.files))
    parts = {} if files else _files(lines)
    same = [span for name, span in parts.items() if _repeats(now, fingerprint(name), files, earlier)]
    choices = [same]
    is_diff = any(name.startswith("diff ") for name in parts)  # its headings are the best summary
    if len(same) == len(parts) and not is_diff and _repeats(now, _WHOLE, files, earlier):
        choices.append([(0, same[-1][0] - 1 if same else _closing_line(lines))])
    ending = text[len(text.rstrip("\n")) :]
    return min((_with_marks(lines, spans, command, recall_id) + ending for spans in choices), key=len)


def _repeats(now: Showing, name: Hashable, files: set[Hashable], earlier: Sequence[Showing]) -> bool:
    """Whether the command last showed this very unit, and nothing has shown its file otherwise since."""
    content = now.units[name]
    for showing in earlier:
        if showing.command == now.command:
            if showing.units.get(_WHOLE) is not _MARKED and showing.units.get(name) is not _MARKED:
                return content is not None and showing.units.get(name) == content
            if files:
                return False  # a file that is asked for again after a mark is wanted whole
        elif files & showing.words or (name and showing.units.get(name, content) not in (content, _MARKED)):
            return False
    return False


def _with_marks(lines: list[str], spans: list[tuple[int, int]], command: str, recall_id: str) -> str:
    shown: list[str] = []
    position = 0
    for start, end in spans:
        recall = f"; shrink recall {recall_id}" if recall_id and not shown else ""
        mark = marks.cut(f"{end - start} line{'s' * (end - start != 1)}, {_unchanged(command)}{recall}")
        if len(_content(lines[start:end])) - len(mark) >= LEAST_BYTES:
            shown += [*lines[position:start], mark]
            position = end
    return "\n".join(shown + lines[position:])


def _unchanged(command: str) -> str:
    name, half = " ".join(command.split()), _LONGEST_NAME // 2
    name = name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[-half:]}"
    return f"unchanged since the last `{name}`"


def _closing_line(lines: list[str]) -> int:
    """It stays after a mark for the whole result, since that is where a verdict is."""
    ours = (marks.MARK, _RECALL_LINE)
    return max((at for at, line in enumerate(lines) if line.strip() and not line.startswith(ours)), default=0)


def _files(lines: list[str]) -> dict[str, tuple[int, int]]:
    """Each heading, and the span of the lines under it. That is empty unless it is surely the file's all."""
    spans: dict[str, tuple[int, int]] = {}
    for heading, start, end in _headed(lines):
        spans[heading] = (start, start if heading in spans else end)
    return spans


def _headed(lines: list[str]) -> Iterator[tuple[str, int, int]]:
    end = 0
    while end < len(lines):
        heading, start = lines[end], end + 1
        end = start
        if heading.startswith("diff "):
            while end < len(lines) and (not lines[end] or lines[end].startswith(_IN_A_DIFF)):
                end += 1
            is_all = end == len(lines) or lines[end].startswith(("diff ", "commit "))
        elif heading and " " not in heading and not _is_hit(heading) and start < len(lines):
            while end < len(lines) and (_is_hit(lines[end]) or lines[end].startswith(marks.MARK)):
                end += 1 + (lines[end + 1 : end + 2] == ["--"])
            if end == start:
                continue
            is_all = True
        else:
            continue
        while end > start and (not lines[end - 1] or lines[end - 1].startswith(_RECALL_LINE)):
            end -= 1
        yield heading, start, end if is_all else start


def _is_hit(line: str) -> bool:
    rest = line.lstrip("0123456789")
    return rest != line and rest.startswith((":", "-"))


def _lines(text: str) -> list[str]:
    return text.rstrip("\n").split("\n")


def _content(lines: list[str]) -> str:
    """Without recall lines, whose ids differ from run to run."""
    return "\n".join(line for line in lines if not line.startswith(_RECALL_LINE))


def _words(command: str) -> list[str]:
    return command.translate(_BETWEEN_WORDS).split()
