"""What a filter is told about the text that it gets. It changes none of this, and never learns the limit."""

from __future__ import annotations

from shrink.filters import marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from shrink.filters.blocks import Filtered

    Reduce = Callable[[str, "Job"], Filtered]
    # Given the command of a tool that `auto` found: the level that the policy sets for that tool, and the
    # filter that it puts in its place. Either is empty when the policy leaves it alone.
    ToolPolicy = Callable[[str], tuple[str, Reduce | None]]

LEVELS = ("off", "light", "standard", "aggressive")
# How much of its command's output a text is. A pipeline's later stages make it less than the whole.
WHOLE, HEAD, TAIL, SELECTION = "whole", "head", "tail", "selection"

_BEFORE_A_PATH = ("", " ", "\t", "\n", "(", "[", "'", '"', "`")


class Job:
    def __init__(
        self,
        argv: list[str],
        level: str = "standard",
        status: int | None = None,
        *,
        stream: str = "both",
        first: bool = True,
        before: str = "",
        may_cut: bool = True,
        view: str = WHOLE,
        guess: bool = False,
        followed: bool = False,
        folder: str = "",
        variables: Mapping[str, str] | None = None,
        tool_policy: ToolPolicy | None = None,
    ) -> None:
        self.argv = argv  # without launchers; argv[0] is the program's usual bare name
        self.level = level
        self.status = status  # None while the command runs, or when the caller cannot know it
        self.stream = stream  # "stdout", "stderr", or "both" when they share a file
        self.first = first  # False when earlier text has gone, so this may begin in the middle of a section
        self.before = before  # the end of that earlier text
        self.may_cut = may_cut  # False when the original is not being saved
        self.view = view
        self.guess = guess  # the program may print anything, so whatever goes is marked
        self.followed = followed  # another command's output may come straight after
        self.folder = folder  # the working directory, or "" when it is not known
        self.variables = variables or {}  # the command's environment, as far as it is known
        self.tool_policy = tool_policy

    def but(self, **changes: object) -> Job:
        other = Job(self.argv)
        vars(other).update(vars(self), **changes)
        return other

    @property
    def standard(self) -> bool:
        """Whether the level is `standard` or above."""
        return self.level in ("standard", "aggressive")

    @property
    def aggressive(self) -> bool:
        return self.level == "aggressive"

    def cut(
        self, lines: list[str], what: str = "", instead: list[str] | None = None, errors: bool = False
    ) -> list[str]:
        """`instead` and a mark, or `lines` itself when cutting is not allowed or would not pay.

        `what` says how much of what went, such as "12 library frames". Lines carry no newline.
        """
        if not self.may_cut:
            return lines
        kept = instead or []
        gone = max(marks.lines_behind(lines) - marks.lines_behind(kept), 0)
        replacement = [*kept, marks.gap(gone, what, errors)]
        return replacement if _length(replacement) < _length(lines) else lines

    def relative(self, text: str) -> str:
        """A path, or a line of the tool's own, with paths under the working directory made relative.

        Never give it payload: a diff's lines, a hit's text, a file's contents or values being compared.
        """
        return (
            text if not self.folder or self.folder not in text or self._wants_absolute() else self.local(text)
        )

    def _wants_absolute(self) -> bool:
        """The command asked for them, or the next one may run in another folder."""
        if self.argv[0].startswith("tool:"):  # an agent's own tools take and give nothing else
            return False
        return self.followed or any(_asks_for_absolute(word) for word in self.argv[1:])

    def local(self, text: str) -> str:
        """The text without the working directory at the start of any path."""
        prefix = self.folder.rstrip("/") + "/"
        if prefix == "/" or prefix not in text:
            return text
        first, *pieces = text.split(prefix)
        result = [first]
        for piece in pieces:
            before = result[-1][-1:]
            starts_a_path = before in _BEFORE_A_PATH and (bool(before) or len(result) == 1)
            names_a_file = piece[:1].isalnum() or piece[:1] in ("_", ".", "@")
            result.append(piece if starts_a_path and names_a_file else prefix + piece)
        return "".join(result)


def _asks_for_absolute(word: str) -> bool:
    return word[:1] in ("/", "~", "$") or (word[:1] == "-" and ("abs" in word or "full" in word))


def _length(lines: list[str]) -> int:
    return len(marks.render("\n".join(lines))) + bool(lines)
