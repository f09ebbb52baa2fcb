"""Reducing a tool's finished result, whichever agent it came from.

Most of a hook's calls need no filter, so what filters is loaded late.
"""

from __future__ import annotations

import os

from shrink import roster

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from shrink.engine.decide import Decision
    from shrink.engine.settings import Settings
    from shrink.routes import sections
    from shrink.routes.gate import Gate

    Table = dict[str, Any]


class NativeResults:
    """The results of an agent's built-in tools. Each method gives the text for the model."""

    def __init__(self, folder: str, reduce: Callable[[list[str], str], str]) -> None:
        self.folder, self._reduce_native = folder, reduce

    def hits(self, text: str, path: object, mode: object = "content") -> str:
        """The result of a search below `path`, in one of ripgrep's modes."""
        if mode == "content" and isinstance(path, str) and os.path.isfile(os.path.join(self.folder, path)):
            return text  # one file's own lines, with no paths to regroup
        flags = {"content": [], "files_with_matches": ["-l"], "count": ["-c"]}.get(str(mode))
        return text if flags is None else self.native("grep", text, *flags)

    def native(self, tool: str, text: str, *flags: str) -> str:
        """The result of a built-in tool. The host's notices above and below it never reach a filter."""
        rows = text.split("\n")
        start, end = 0, len(rows)
        while start < end and _is_notice(rows[start]):
            start += 1
        while start < end and _is_notice(rows[end - 1]):
            end -= 1
        body = "\n".join(rows[start:end])
        reduced = self._reduce_native([f"tool:{tool}", *flags], body) if body else body
        return (
            text if reduced == body else "\n".join([*rows[:start], reduced.removesuffix("\n"), *rows[end:]])
        )


class Results(NativeResults):
    """All that an after-tool hook can reduce, with the original saved and the saving recorded."""

    def __init__(self, host: str, folder: str, gate: Gate) -> None:
        super().__init__(folder, self._tool)
        self.host, self.gate = host, gate
        self.is_first_hook: Callable[[], bool] = lambda: True  # only that one writes history
        # Given the plugins that the agent says it has loaded: why memory must stay off, or "". It is slow.
        self.memory_obstacle: Callable[[list[str]], str] = lambda _: ""

    @property
    def settings(self) -> Settings:
        return self.gate.snapshot_in(self.folder).for_agent(self.host).settings

    @property
    def has_memory(self) -> bool:
        return self.settings["enabled"] and any(self.settings["memory"].values())

    def shell(self, line: str, output: str, status: int | None, whole: bool = True) -> str:
        """The output of a shell line. It is not `whole` when the host has dropped its beginning."""
        from shrink.routes import sections
        from shrink.routes.plan import plan

        planned = plan(line, self.host, self.gate, self.folder, route=roster.AFTER_TOOL)
        parts = sections.split(planned, output, status)
        return "".join(self._section(part, whole or part is not parts[0]) for part in parts)

    def _section(self, part: sections.Section, whole: bool) -> str:
        if part.step is None:
            return part.text
        return self._reduce(part.step.decision, part.text, part.status, part.step.folder, whole)

    def _tool(self, argv: list[str], text: str) -> str:
        return self._reduce(self.gate.decide([argv], self.host, self.folder), text, 0, self.folder)

    def _reduce(
        self, decision: Decision, text: str, status: int | None, folder: str, whole: bool = True
    ) -> str:
        if not decision.wrapped:
            return text
        from shrink.engine.pipeline import reduce_finished

        snapshot = self.gate.snapshot_in(folder).for_agent(self.host)
        history = snapshot.settings["history"]
        if history["enabled"] and not self.is_first_hook():
            history["enabled"] = False
        reduced = reduce_finished(snapshot, decision, text.encode(), status, self.host, folder, first=whole)
        return reduced.decode()


def _is_notice(row: str) -> bool:
    bracketed = row[:1] + row[-1:] in ("[]", "()") and " " in row
    return not row or bracketed or (row.startswith(("Found ", "No ")) and ":" not in row and "/" not in row)
