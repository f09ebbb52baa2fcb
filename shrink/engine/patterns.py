"""Matching a command's arguments against the patterns in a policy, without importing `re`."""

from __future__ import annotations

OWN_PROGRAMS = "./*"  # a pattern's first word for any unknown program that is called by a relative path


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


def is_setting(assignment: str) -> bool:
    """Whether it would move shrink's own files, or load something into its interpreter."""
    return assignment.startswith(("HOME=", "TMPDIR=", "XDG_", "LD_", "DYLD_"))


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


def has_flag(flag: str, arguments: list[str], clusters: bool = True) -> bool:
    """Whether `flag` is given: `--json` also as `--json=x`, `-z` also in `-sz`, `-o json` as `-ojson`."""
    name, _, value = flag.partition(" ")
    short = _is_short(name)
    for word, following in zip(arguments, [*arguments[1:], ""], strict=False):
        if value:
            spellings = [f"{name}={value}", name + value] if short else [f"{name}={value}"]
            if (word == name and glob(value, following)) or any(glob(each, word) for each in spellings):
                return True
            continue
        in_cluster = short and clusters and _is_cluster(word) and name[1] in word
        if in_cluster or glob(name, word) or word.startswith(name + "="):
            return True
    return False


def first_flag(flags: list[str], arguments: list[str], pattern: list[str], value_flags: list[str]) -> str:
    """The first of `flags` that is given to the subcommand that `pattern` names, or ""."""
    # A program with an option such as `-json` spells its options as words: `-run` does not hold `-n`.
    clusters = not any(_is_word(flag.partition(" ")[0]) for flag in (*flags, *value_flags))
    own = _own_options(arguments, pattern, value_flags, clusters)
    return next((flag for flag in flags if has_flag(flag, arguments if " " in flag else own, clusters)), "")


def _own_options(
    arguments: list[str], pattern: list[str], value_flags: list[str], clusters: bool
) -> list[str]:
    """Without values, as in `make -Cnative`, and the `-f FILE` that stands before `logs` in `compose`."""
    awaited = sum(not is_option(word) for word in pattern)
    own = []
    words = iter(arguments)
    for word in words:
        if word in value_flags and word not in pattern:
            next(words, None)
            own += [] if awaited > 0 and _is_short(word) else [word]
        elif clusters and _is_cluster(word):
            own.append(next((word[: i + 1] for i in range(len(word)) if f"-{word[i]}" in value_flags), word))
        else:
            awaited -= not is_option(word)
            own.append(word)
    return own


def _is_short(flag: str) -> bool:
    return len(flag) == 2 and flag[0] == "-"


def _is_cluster(word: str) -> bool:
    return word[:1] == "-" and word[1:].isalnum()


def _is_word(flag: str) -> bool:
    return _is_cluster(flag) and len(flag) > 3 and len(set(flag)) > 2  # `-vvv` is one letter, repeated
