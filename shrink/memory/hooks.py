"""Memory for a finished result, where a hook knows the context and can replace what the model gets."""

from __future__ import annotations

from shrink.memory import units
from shrink.memory.runs import subject_of
from shrink.memory.store import Context
from shrink.store import history

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from shrink.routes.gate import Gate
    from shrink.routes.results import Results, Table

RULE = "memory"  # in history and among the originals
READ_TOOL = "tool:read"


def subject_of_read(gate: Gate, agent: str, folder: str, path: str) -> units.Subject | None:
    """A built-in read has a rule like any command, so that a policy's switches and exclusions bind it."""
    decision = gate.decide([[READ_TOOL, path]], agent, folder)
    subject = subject_of(decision, gate.snapshot_in(folder).for_agent(agent))
    return units.Subject([path]) if subject and subject.files else None


def subject_of_line(
    gate: Gate, agent: str, folder: str, line: str, text: str, status: int
) -> units.Subject | None:
    """Memory must be allowed for every command that may have printed some of the text."""
    from shrink.routes import sections
    from shrink.routes.plan import plan

    found = [
        subject_of(step.decision, gate.snapshot_in(step.folder or folder).for_agent(agent))
        for section in sections.split(plan(line, agent, gate, folder, route=""), text, status)
        for step in section.speakers
    ]
    subjects = [each for each in found if each]
    is_allowed = subjects and len(subjects) == len(found)
    return units.Subject(name for each in subjects for name in each.files) if is_allowed else None


class HookMemory:
    """`call` is the id of the call that the hook is asked about, and `plugins` are those that are loaded."""

    def __init__(
        self, results: Results, context: Context, call: str = "", plugins: Sequence[str] = ()
    ) -> None:
        self._results, self.context, self._call, self._plugins = results, context, call, [*plugins]

    def shell(self, line: str, text: str, status: int) -> str:
        gate, agent, folder = self._results.gate, self._results.host, self._results.folder
        return self._shortened(line, text, lambda: subject_of_line(gate, agent, folder, line, text, status))

    def read(self, path: str, text: str) -> str:
        gate, agent, folder = self._results.gate, self._results.host, self._results.folder
        return self._shortened(path, text, lambda: subject_of_read(gate, agent, folder, path))

    def _shortened(self, command: str, text: str, find_subject: Callable[[], units.Subject | None]) -> str:
        earlier, fingerprint = self.context.earlier(self._call), self.context.fingerprint
        is_rerun = fingerprint(command) in [each.command for each in earlier]
        subject = find_subject() if is_rerun and len(text) >= units.LEAST_BYTES else None
        if not subject or units.shorten(text, command, subject, earlier, fingerprint) == text:
            return text
        recall_id = "" if self._results.memory_obstacle(self._plugins) else self._saved(text)
        if not recall_id:
            return text
        shorter = units.shorten(text, command, subject, earlier, fingerprint, recall_id)
        self._count(text, shorter)
        return shorter

    def _saved(self, text: str) -> str:
        """The id under which the text can be recalled, or "" if it cannot."""
        from shrink.engine.originals import Keeper

        keeper = Keeper(self._results.settings, RULE, self._results.folder, store=True)
        keeper.add(text.encode(errors="replace"), "both")
        keeper.complete()
        is_saved = keeper.keep()
        keeper.close()
        return keeper.id if is_saved else ""

    def _count(self, text: str, shorter: str) -> None:
        settings, agent = self._results.settings, self._results.host
        if settings["history"]["enabled"] and self._results.is_first_hook():
            raw, shown = (len(each.encode(errors="replace")) for each in (text, shorter))
            days, level = settings["history"]["days"], settings["level"]
            history.append("run", RULE, days=days, raw=raw, shown=shown, level=level, host=agent, cut=True)


def for_extension(
    results: Results, place: Table, command: str, text: str, status: int | None, is_read: bool = False
) -> str:
    """Shorten a result and note it, for an extension that names the context and numbers its calls.

    Without a status, the result is not all that the command printed.
    """
    memory = HookMemory(results, Context(place["context"], "", place["reply"]), "", place.get("plugins", ()))
    if status is not None:
        text = memory.read(command, text) if is_read else memory.shell(command, text, status)
    memory.context.note(command, None if status is None else text, number=place["number"])
    return text
