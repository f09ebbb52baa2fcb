"""Codex: one JSON-lines rollout per session, with direct tool calls or scripts that make them."""

import json
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from shrink import roster
from shrink.agents.codex.script import Script
from shrink.hostkit.events import (
    Compaction,
    Event,
    Json,
    Piece,
    Request,
    Result,
    Shell,
    Stamp,
    request_including_cache,
    size_of,
    stamp,
    text_of,
)
from shrink.hostkit.source import Source

_AGENT = roster.AGENTS["codex"]
_EXITED = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)
_PARTIAL = re.compile(r"…\d+ (?:tokens|chars) truncated…|\AWarning: truncated output ")
_SCRIPT_HEADER = re.compile(
    r"Script (?:running with cell ID (\S+)|.*)\nWall time (\d+(?:\.\d+)?) .*\nOutput:\n?"
)
_SESSION_NOTE = re.compile(
    r"^[^\n]{0,30}session[^\n\d]{0,12}(\d+)[^\n]{0,30}\s*\Z", re.IGNORECASE | re.MULTILINE
)
_RUNS_A_COMMAND = re.compile(r"\b(?:exec_command|shell_command|write_stdin)\b")
_NEXT_TO_NOTHING = 100  # characters
_AT_ONCE = 0.05  # seconds
_UNIQUE_ID = 16  # characters; local models number their calls from 0 in every session
_OUTPUT_PRICE = 6
FILES = "*sessions/**/rollout-*.jsonl*"  # archived and compressed ones too


def folder() -> Path:
    return Path(_AGENT.settings_folder())


@dataclass
class _Chunk:
    """What one call to a shell tool gave back."""

    arguments: Json
    output: str
    status: int | None = None
    session: str = ""  # by which it can be polled, if it still runs
    whole: bool = True
    seconds: float = 1  # how long the call waited


@dataclass
class _Cell:
    """A script, and what it has printed. `wait` calls go on with one that outlives its own call."""

    source: str
    script: Script
    when: Stamp
    blocks: list[str] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    size: int = 0


class _Session:
    def __init__(self) -> None:
        self.calls: dict[str, Json] = {}
        self.cells: dict[str, _Cell] = {}
        self.executed: list[_Chunk] = []  # the commands that have ended, in versions that record them
        self.running: dict[str, Result] = {}  # what each process that outlived its call has printed so far
        self.held: list[Event] | None = None  # a reply's usage comes after its results, but was spent before
        self.folder = self.family = self.last_call = ""
        self.total: object = None

    def take(self, record: Json) -> list[Event] | None:
        payload, time = record.get("payload") or {}, record.get("timestamp")
        kind = payload.get("type")
        if record.get("type") == "compacted":
            return [*self.release(), Compaction()]
        if record.get("type") in ("session_meta", "turn_context"):
            self.folder = payload.get("cwd", self.folder)
            if record["type"] == "session_meta":  # a fork copies its ancestors' too, and the oldest is last
                self.family = self.last_call = str(payload.get("forked_from_id") or payload.get("id") or time)
        elif kind in ("function_call", "custom_tool_call"):
            self.calls[payload["call_id"]], self.last_call = payload, self._unique(payload["call_id"])
            uncounted = self.release() if self.held else []
            self.held = []
            return uncounted
        elif kind in ("function_call_output", "custom_tool_call_output"):
            when = replace(stamp(time, self._unique(payload["call_id"])), redated=True)
            events = self._answer(self.calls.pop(payload["call_id"], {}), payload["output"], when)
            if self.held is None:
                return events
            self.held += events
        elif kind == "item_completed" and (item := payload["item"])["type"] == "CommandExecution":
            output = str(item.get("aggregated_output") or "")
            self.executed.append(_Chunk({"cmd": item["command"]}, output, item.get("exit_code")))
        elif kind == "token_count" and (info := payload.get("info")):
            # The event is sent again, unchanged, whenever the rate limits are refreshed.
            if info["total_token_usage"] != self.total:
                self.total, usage = info["total_token_usage"], info["last_token_usage"]
                when = replace(stamp(time, f"{self.last_call} {self.total}"), redated=True)
                request = request_including_cache(
                    usage, "input_tokens", "cached_input_tokens", when, "output_tokens"
                )
                return self.release(replace(request, output_price=_OUTPUT_PRICE))
        else:
            return None
        return []

    def release(self, request: Request | None = None) -> list[Event]:
        held, self.held = self.held or [], None
        return [request or Request(0, 0, Stamp()), *held] if request or held else []

    def _unique(self, call: str) -> str:
        return call if len(call) >= _UNIQUE_ID else f"{self.family} {call}"

    def _answer(self, call: Json, output: object, when: Stamp) -> list[Event]:
        name, typed, text = (
            call.get("name"),
            str(call.get("arguments", call.get("input", ""))),
            text_of(output),
        )
        piece = Piece(size_of(typed), size_of(text))
        if name in _AGENT.tools:
            chunk, self.executed = _direct(json.loads(typed), text), []
            whole = Result("shell", piece.size, when, None, text, chunk.arguments, in_pieces=True)
            return [_polled(piece, [chunk]), *self._follow(chunk, whole)]
        cell = None
        if name == "exec":
            cell = _Cell(typed, Script(typed if _RUNS_A_COMMAND.search(typed) else ""), when)
        elif name == "wait":
            cell = self.cells.pop(str(json.loads(typed).get("cell_id")), None)
        if not cell:
            return [piece, Result("other", piece.size, when, None, text, typed, in_pieces=True)]
        blocks = [text_of([each]) for each in output] if isinstance(output, list) and output else [text]
        header = _SCRIPT_HEADER.match(blocks[0])
        first = blocks[0][header.end() if header else 0 :]
        cell.blocks += [first] * bool(first) + blocks[1:]
        cell.seconds.append(float(header[2]) if header else 0)
        cell.size += piece.size
        if header and header[1]:
            self.cells[header[1]] = cell
            is_poll = name == "wait" or _only_poll([given for _, given in cell.script.calls])
            return [
                replace(piece, poll=is_poll, idle=is_poll and piece.size - header.end() < _NEXT_TO_NOTHING)
            ]
        chunks, self.executed = _chunks(cell, self.executed), []
        return [_polled(piece, chunks, name == "wait"), *self._printed(cell, chunks, when)]

    def _printed(self, cell: _Cell, chunks: list[_Chunk], when: Stamp) -> Iterator[Result]:
        """A result for each of a script's commands. Whatever else it printed is put down to the first."""
        if not chunks:
            yield Result("other", cell.size, when, None, "".join(cell.blocks), cell.source, in_pieces=True)
        sizes = [size_of(chunk.output) * chunk.whole for chunk in chunks]
        for place, chunk in enumerate(chunks):
            size = sizes[place] if place else max(cell.size - sum(sizes[1:]), 0)
            own = replace(when, id=f"{when.id}/{place}")
            found = Result("shell", size, own, None, chunk.output, cell.source, in_pieces=True)
            yield from self._follow(chunk, found, cell.script)

    def _follow(self, chunk: _Chunk, found: Result, script: Script | None = None) -> list[Result]:
        """A command that is polled gives one result, when it ends."""
        given = chunk.arguments
        # At a terminal, or with typed input, the text is a dialogue.
        whole = chunk.whole and not (_PARTIAL.search(chunk.output) or given.get("tty") or given.get("chars"))
        # Of a command that ended between two polls, shrink cannot know which script will get the output.
        was_over = "session_id" in given and not chunk.session and chunk.seconds < _AT_ONCE
        computed = bool(script and (was_over or not script.only_prints))
        shell = Shell(_line(given), chunk.output, chunk.status, whole=whole, computed=computed)
        found = replace(found, detail=shell, folder=str(given.get("workdir") or self.folder))
        if earlier := self.running.pop(str(given.get("session_id")), None):
            found = _joined(earlier, found)
        if not chunk.session:
            return [found]
        stale, self.running[chunk.session] = self.running.get(chunk.session), found
        return [_unfinished(stale)] if stale else []


def _direct(arguments: Json, text: str) -> _Chunk:
    header, framed, output = text.partition("\nOutput:\n")
    exited, running = _EXITED.search(header), _RUNNING.search(header)
    status = int(exited[1]) if exited else None
    return _Chunk(arguments, output if framed else text, status, running[1] if running else "")


def _only_poll(calls: list[Json]) -> bool:
    return bool(calls) and all("session_id" in given and not given.get("chars") for given in calls)


def _polled(piece: Piece, chunks: list[_Chunk], waited: bool = False) -> Piece:
    is_poll = waited or _only_poll([chunk.arguments for chunk in chunks])
    is_idle = bool(chunks) and all(each.session and len(each.output) < _NEXT_TO_NOTHING for each in chunks)
    return replace(piece, poll=is_poll, idle=is_poll and is_idle)


def _chunks(cell: _Cell, executed: list[_Chunk]) -> list[_Chunk]:
    """Which command gave which of the blocks that a script printed. Where that is unclear, none is whole."""
    calls = [given for name, given in cell.script.calls if name in _AGENT.tools]
    text, is_clear = "".join(cell.blocks), cell.script.only_prints and len(calls) == len(cell.script.calls)
    is_spelled_out = is_clear and calls and all(_line(given) or "session_id" in given for given in calls)
    if is_spelled_out and len(cell.blocks) % len(calls) == 0:
        each = len(cell.blocks) // len(calls)  # an output may come with labels
        found = [
            _from_blocks(given, cell.blocks[place * each : (place + 1) * each], cell)
            for place, given in enumerate(calls)
        ]
        ended = {chunk.output: chunk for chunk in executed}
        for chunk in found:
            if chunk.output in ended and not chunk.session:
                chunk.status, chunk.whole = ended[chunk.output].status, True
        return found
    if executed:
        for chunk in executed:
            chunk.whole = chunk.output in text or json.dumps(chunk.output, ensure_ascii=False)[1:-1] in text
        return executed
    if calls or not cell.script.only_prints:
        return [_Chunk({"cmd": "\n".join(map(_line, calls))}, text, whole=False)]
    return []


def _from_blocks(given: Json, blocks: list[str], cell: _Cell) -> _Chunk:
    """A script prints a call's whole result as JSON, or its output and perhaps its session's number."""
    seconds = sum(cell.seconds)
    for block in blocks:
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            ran = json.loads(block)
            if isinstance(ran["output"], str) and ran.keys() & {"chunk_id", "exit_code", "session_id"}:
                session, seconds = (
                    str(ran.get("session_id") or ""),
                    float(ran.get("wall_time_seconds", seconds)),
                )
                return _Chunk(given, ran["output"], ran.get("exit_code"), session, seconds=seconds)
    chunk = _Chunk(given, max(blocks, key=len, default=""), seconds=seconds)
    if ".session_id" not in cell.source:
        # It would not say that the command still runs, but then the call has used all of its time.
        time = given.get("yield_time_ms")
        if seconds >= min(time / 1000, 30) if isinstance(time, int) else cell.seconds[-1] >= 10:
            chunk.session = str(given.get("session_id", ""))
            chunk.whole = bool(chunk.session)
    elif blocks and (note := _SESSION_NOTE.search(blocks[-1][-_NEXT_TO_NOTHING:])):
        chunk.output, chunk.session = max(blocks[:-1] or blocks, key=len), note[1]
    return chunk


def _joined(earlier: Result, later: Result) -> Result:
    first, last = earlier.detail, later.detail
    assert isinstance(first, Shell) and isinstance(last, Shell)
    whole, computed = first.whole and last.whole, first.computed or last.computed
    shell = Shell(first.line, first.stdout + last.stdout, last.status, whole=whole, computed=computed)
    size, text = earlier.size + later.size, earlier.text + later.text
    return replace(earlier, size=size, stamp=later.stamp, detail=shell, text=text)


def _unfinished(found: Result) -> Result:
    assert isinstance(found.detail, Shell)
    return replace(found, detail=replace(found.detail, whole=False))


def _line(arguments: Json) -> str:
    command = arguments.get("cmd") or arguments.get("command")
    if not isinstance(command, list):
        return command if isinstance(command, str) else ""
    return str(command[2]) if len(command) == 3 and command[1] in ("-c", "-lc") else shlex.join(command)


def read(path: Path, source: Source) -> Iterator[Event]:
    if path.suffix not in (".jsonl", ".zst"):
        return
    session = _Session()
    yield from source.lines(path, session.take)
    yield from session.release()
    yield from map(_unfinished, session.running.values())
    for cell in session.cells.values():
        yield Result("other", cell.size, cell.when, None, "".join(cell.blocks), cell.source, in_pieces=True)
