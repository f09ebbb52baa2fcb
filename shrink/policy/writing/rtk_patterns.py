"""RTK's regular expressions, which are Rust's, as command patterns and as Python's."""

import re

from shrink.policy.values import compiled

_MOST_COMMANDS = 64
_LONGEST = 1000
_WORD_END = re.compile(r"\\b|\((?:\?:)?(?:(?:\\s| )\+?\|\$|\$\|(?:\\s| )\+?)\)")
_SPACE = re.compile(r"(?:\\s| )\+?")
_ANY_WORD = re.compile(r"(?:\\S|\[\^ \])[+*]")
_INNER_GROUP = re.compile(r"(?<!\\)\((?:\?:)?([^()]*)\)(\??)")
_OPTIONAL_LETTER = re.compile(r"(?<!\\)(\w)\?")
_LITERAL = re.compile(r"(?:[\w /=:@,\0-]|\\[./+_:=@ -])*")
_REFERENCE = re.compile(r"\$(?:\{(\w+)\}|(\w+)|\$)|\\")


def commands(pattern: str) -> list[tuple[str, bool]]:
    """The commands that an expression matches, each with whether it says all that the expression does.

    One that does not is the plain words at its start, which may be none.
    """
    if len(pattern) > _LONGEST:
        return [("", False)]
    text = _ANY_WORD.sub("\0", _SPACE.sub(" ", _WORD_END.sub(" ", pattern)))
    pending = [_OPTIONAL_LETTER.sub(r"(\1)?", text)]
    branches: list[str] = []
    while pending and len(pending) + len(branches) <= _MOST_COMMANDS:
        text = pending.pop(0)
        if group := _INNER_GROUP.search(text):
            repeats = text[group.end() :].startswith(("*", "+", "{"))
            choices = ["."] if repeats else [*group[1].split("|"), *([""] if group[2] else [])]
            pending += [text[: group.start()] + choice + text[group.end() :] for choice in choices]
        else:
            branches += text.split("|")
    return [("", False)] if pending else [*dict.fromkeys(map(_command, branches))]


def _command(branch: str) -> tuple[str, bool]:
    body = branch.removeprefix("^").removesuffix(".*$").removesuffix(".*")
    literal = (_LITERAL.match(body) or [""])[0] if branch.startswith("^") else ""
    words = literal.replace("\\", "").replace("\0", "*").split()
    rest = body[len(literal) :]
    if rest and not rest.startswith(("$", ".*")) and not literal.endswith(" "):
        words = words[:-1]  # only the start of a word
    return " ".join(words), bool(words) and not rest


def expression(pattern: str) -> str:
    """Python's spelling, fit to be part of a longer expression. Raises ValueError where there is none."""
    pattern = re.sub(
        r"\\.|\(\?<(?=\w)", lambda found: {"\\z": "\\Z", "(?<": "(?P<"}.get(found[0], found[0]), pattern
    )
    if re.search(r"\[:\^?\w+:\]|\\[<>]", pattern):  # Python would read these as other text
        raise ValueError(f"{pattern!r} uses syntax that only RTK reads")
    if flags := re.match(r"\(\?([ims]+)\)", pattern):
        pattern = f"(?{flags[1]}:{pattern[flags.end() :]})"
    compiled(pattern)
    return pattern


def replacement(text: str, pattern: str) -> str:
    """`$1` and `${name}` as Python writes them. In RTK, a group that does not exist is empty."""
    found = compiled(pattern)
    groups = {*map(str, range(found.groups + 1)), *found.groupindex}

    def spelled(reference: re.Match[str]) -> str:
        if name := reference[1] or reference[2]:
            return f"\\g<{name}>" if name in groups else ""
        return "$" if reference[0] == "$$" else "\\\\"

    return _REFERENCE.sub(spelled, text)
