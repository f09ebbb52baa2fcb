"""The kinds of value in a policy file: forgiving about how one is typed, strict about what it means."""

import re
import unicodedata
import warnings
from datetime import date
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator

import shrink
from shrink.engine import patterns
from shrink.policy.problems import JOINERS

_Item = TypeVar("_Item")
_SHELL_OPERATORS = {"|", "||", "&", "&&", ";", ">", ">>", "<", "2>&1"}
CURLY_QUOTES = "“”‘’„«»"


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str | dict) else value


def _lowered(value: object) -> object:
    return unicodedata.normalize("NFKC", value).strip().lower() if isinstance(value, str) else value


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _visible(text: str) -> str:
    if not text:
        raise ValueError("is empty; fill it in or remove it")
    if not JOINERS.sub("", text).replace("\n", "").replace("\t", "").isprintable():
        raise ValueError(f"{text!a} holds an invisible character; type it again")
    if text[0] in CURLY_QUOTES:
        raise ValueError(f"{text!r} is in curly quotes; remove them")
    return text


def _command(text: str) -> str:
    program, *rest = text.split()
    if _SHELL_OPERATORS.intersection(rest) or any(word.endswith((",", ";")) for word in text.split()):
        raise ValueError(f'{text!r} is more than one command; list each alone, as in ["git push", "make"]')
    if patterns.is_option(program) or patterns.is_assignment(program) or program.endswith("/"):
        raise ValueError(f"{text!r} does not begin with a program; write it as in 'git push'")
    if program != patterns.OWN_PROGRAMS and set(program) & set("*?^$|()\\\"'"):
        raise ValueError(f"{text!r} can never match; name the program exactly, with * only in later words")
    return text


def _flag(text: str) -> str:
    if not patterns.is_option(text):
        raise ValueError(f"{text!r} is not an option; begin it with - or --")
    return text


def _variable(text: str) -> str:
    if not (text.isascii() and text.isidentifier()):
        raise ValueError(f"{text!r} is not a variable's name; use only letters, digits and _")
    return text


def _name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_][A-Za-z0-9_+:-]*", text):
        raise ValueError(f"{text!r} cannot be a name; use only letters, digits, - and _")
    return text


def _program(text: str) -> str:
    if not re.fullmatch(r"[^\s/*]+", text):
        raise ValueError(f"{text!r} is not a program's name; leave out folders, spaces and *")
    return text


def _path(text: str) -> str:
    if not text.isprintable() or (text and not text.startswith(("/", "~/"))):
        raise ValueError(f"{text!r} is not an absolute path; begin it with / or ~/")
    return text


def _day(value: object) -> object:
    try:
        return date.fromisoformat(value.strip()) if isinstance(value, str) else value
    except ValueError:
        raise ValueError(f"{value!r} is not a day; write it as in 2027-03-01") from None


def is_this_version(wanted: str) -> bool:
    """Whether this shrink is in a range of versions. Raises ValueError for text that is not one."""
    from packaging.specifiers import InvalidSpecifier, SpecifierSet  # slow, and most files do without

    try:
        return SpecifierSet(wanted).contains(shrink.__version__, prereleases=True)
    except InvalidSpecifier:
        raise ValueError(f'{wanted!r} is not a range of versions; write one like ">=0.1"') from None


def _versions(text: str) -> str:
    is_this_version(text)
    return text


def compiled(pattern: str) -> re.Pattern[str]:
    """Compile a policy's regular expression, refusing one that Python would warn about on every run."""
    try:
        with warnings.catch_warnings(action="error"):
            return re.compile(pattern)
    except (re.error, Warning, OverflowError, RecursionError) as error:
        raise ValueError(
            f"{pattern!r} is not a valid regular expression ({error}); put \\ before a literal ( [ * + or ?"
        ) from None


def _expression(pattern: str) -> str:
    if not pattern:
        raise ValueError("is empty, so it would match everywhere; remove it")
    if "\b" in pattern:
        raise ValueError("has \\b in double quotes, where it means a backspace; use 'single quotes'")
    compiled(pattern)
    return pattern


AnyCase = BeforeValidator(_lowered)
Many = Annotated[list[_Item], BeforeValidator(_as_list)]
Level = Annotated[Literal["off", "light", "standard", "aggressive"], AnyCase]
Text = Annotated[str, AfterValidator(str.strip)]
Typed = Annotated[Text, AfterValidator(_visible)]
Words = Annotated[str, AfterValidator(_spaced), AfterValidator(_visible)]
Command = Annotated[Words, AfterValidator(_command)]
Flag = Annotated[Words, AfterValidator(_flag)]
Variable = Annotated[Words, AfterValidator(_variable)]
Name = Annotated[str, AfterValidator(_name)]
ProgramName = Annotated[Text, AfterValidator(_program)]
AbsolutePath = Annotated[Text, AfterValidator(_path)]
Expression = Annotated[str, AfterValidator(_expression)]
FolderPattern = Annotated[Typed, AfterValidator(_path)]
Day = Annotated[date, BeforeValidator(_day)]
Versions = Annotated[Words, AfterValidator(_versions)]
