"""Matching a command's arguments against the patterns in a policy, without importing `re`."""

from __future__ import annotations


def glob(pattern: str, word: str) -> bool:
    """Match a whole word, where `*` stands for any text."""
    if "*" not in pattern:
        return pattern == word
    first, *middle, last = pattern.split("*")
    end = len(word) - len(last)
    if end < len(first) or not word.startswith(first) or not word.endswith(last):
        return False
    position = len(first)
    for part in middle:
        position = word.find(part, position, end)
        if position < 0:
            return False
        position += len(part)
    return True


def is_option(word: str) -> bool:
    return len(word) > 1 and word[0] in "-+"  # `cargo +nightly`, `tail +5`


def is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isascii() and name.isidentifier()


def operands(arguments: list[str], value_flags: list[str]) -> list[str]:
    """The arguments that are neither options nor their values."""
    found: list[str] = []
    words = iter(arguments)
    for word in words:
        if word == "--":
            found += words
        elif word in value_flags:
            next(words, None)
        elif not is_option(word):
            found.append(word)
    return found


def match(pattern: list[str], arguments: list[str], value_flags: list[str], loose: bool = False) -> bool:
    """Whether the operands begin with the pattern's words, and the pattern's options are present.

    With `loose`, a word after an unknown option may be that option's value. Exclusions match so,
    because leaving a command alone is the safe mistake.
    """
    wanted = [word for word in pattern if not is_option(word)]
    if not all(has_flag(word, arguments) for word in pattern if is_option(word)):
        return False
    previous = ""
    for word in arguments:
        if not wanted:
            break
        is_value = previous in value_flags and previous not in pattern
        if not is_value and not is_option(word):
            if glob(wanted[0], word):
                wanted.pop(0)
            elif not (loose and is_option(previous)):
                return False
        previous = "" if is_value else word
    return not wanted


def has_flag(flag: str, arguments: list[str]) -> bool:
    """Whether `flag` is given: `--json` also as `--json=x`, `-z` also in `-sz`, `-o json` as `-ojson`."""
    name, _, value = flag.partition(" ")
    short = len(name) == 2 and name[0] == "-"
    for word, following in zip(arguments, [*arguments[1:], ""], strict=False):
        if value:
            spellings = [f"{name}={value}", name + value] if short else [f"{name}={value}"]
            if (word == name and glob(value, following)) or any(glob(each, word) for each in spellings):
                return True
        elif glob(name, word) or word.startswith(name + "=") or (short and _in_cluster(name[1], word)):
            return True
    return False


def _in_cluster(letter: str, word: str) -> bool:
    return word[:1] == "-" and word[1:].isalnum() and letter in word
