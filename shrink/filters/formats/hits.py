"""Search hits as rows, and as ripgrep shows them on a terminal: each file's path once, above its lines."""

from __future__ import annotations

from shrink.filters.formats.search_command import SearchCommand, has_number

# A path and the rest of its line, from the separator on. A line that names no file has no path.
Row = tuple[str, str]

GAP: Row = ("", "--")


def under_paths(rows: list[Row]) -> list[str]:
    lines: list[str] = []
    above = ""
    for path, rest in rows:
        if path and path != above:
            lines.append(heading(path))
        if (path, rest) != GAP:
            above = path
        # Without a number the separator stays, so that no text can pass for a path.
        lines.append(rest[1:] if path and has_number(rest) else rest)
    return lines


def heading(path: str) -> str:
    """The path, written so that `2024-notes.md` cannot pass for line 2024."""
    return "./" + path if path.lstrip("0123456789")[:1] in (":", "-", "=") else path


def parse(lines: list[str], command: SearchCommand) -> list[Row]:
    """Names contain dashes too, so a line of context is known by the hit before or after it."""
    paths = [command.hit_path(line) for line in lines]
    rows = [(path, line[len(path) :]) for path, line in zip(paths, lines, strict=True)]
    for order in (range(len(lines)), range(len(lines) - 1, -1, -1)):
        near = ""
        for i in order:
            path, rest = rows[i]
            if path and path == near:
                continue
            if near and (context := _context(lines[i], near, path, command)):
                rows[i] = (near, context)
            elif path and rest[0] == ":":
                near = path
    return rows


def _context(line: str, near: str, own: str, command: SearchCommand) -> str:
    """The line from its separator on, if it is context in the file `near`."""
    if not line.startswith((near + "-", near + "=")):
        # Claude Code's own search gives a hit's path relative, and its context's absolute.
        if not command.native or line[:1] != "/":
            return ""
        folder, found, rest = line.partition(f"/{near}-")
        return "-" + rest if found and has_number("-" + rest) and ":" not in folder else ""
    rest = line[len(near) :]
    # `a.py-3-x:y` looks like a hit in the file `a.py-3-x`, and `a.py-old:3:x` is one in `a.py-old`.
    is_numbered = own and command.may_number and has_number(line[len(own) :])
    return "" if is_numbered and not has_number(rest) else rest


def is_heading(line: str) -> bool:
    return line.lstrip("0123456789")[:1] not in (":", "-", "=", "[") or (line[:1] == "[" and "/" in line)
