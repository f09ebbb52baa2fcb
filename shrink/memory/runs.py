"""Memory in the proxy, for a run whose own environment names its context. Hooks serve the other agents."""

from __future__ import annotations

from shrink.engine.decide import FILE_FILTER
from shrink.memory import units
from shrink.memory.store import Context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from shrink.engine.decide import Decision
    from shrink.engine.snapshot import Snapshot


def subject_of(decision: Decision, snapshot: Snapshot) -> units.Subject | None:
    """What a command's output is, or None if the policy keeps memory away from it."""
    settings = snapshot.settings
    if not (
        decision.wrapped and decision.level in ("standard", "aggressive") and settings["recall"]["enabled"]
    ):
        return None
    if decision.filter == FILE_FILTER:
        operands = [word for word in decision.argv[1:] if not word.startswith("-")]
        files = [word for word in operands if "." in word or "/" in word] or operands[-1:]
        return units.Subject(files) if files else None
    return units.Subject() if settings["memory"]["output"] else None


class SessionMemory:
    """For an agent that sets SHRINK_SESSION. A run without a `subject` is only noted."""

    def __init__(self, session: str, agent: str, command: str, subject: units.Subject | None) -> None:
        self._context, self._command, self._subject = Context(session, agent), command, subject
        self._shown = ""

    def shorten(self, text: str, exact: bool) -> str:
        if not self._subject or (exact and not self._subject.files):
            return text
        context = self._context
        return units.shorten(text, self._command, self._subject, context.earlier(), context.fingerprint)

    def note(self, text: str) -> None:
        if len(self._shown) <= units.MOST_BYTES:
            self._shown += text

    def close(self, is_whole: bool) -> None:
        self._context.note(self._command, self._shown if is_whole else None)


class TranscriptMemory:
    """For an agent whose own transcript says what it holds. `read` gives this call's line and the past."""

    def __init__(self, subject: units.Subject, read: Callable[[], tuple[str, list[units.Showing]]]) -> None:
        self._subject, self._read = subject, read

    def shorten(self, text: str, exact: bool) -> str:
        if len(text) < units.LEAST_BYTES or (exact and not self._subject.files):
            return text
        command, earlier = self._read()
        return units.shorten(text, command, self._subject, earlier)

    def note(self, text: str) -> None:
        pass

    def close(self, is_whole: bool) -> None:
        pass
