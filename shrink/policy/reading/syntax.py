"""From a file's bytes to TOML data, however the file was saved."""

import json
import re
import tomllib

from shrink.policy.model import Table
from shrink.policy.problems import PolicyError
from shrink.policy.values import CURLY_QUOTES

# tomllib takes quadratic time and memory over the parts of one key.
_ENDLESS_KEY = re.compile(
    r"""(?m)(?:^|[{,])[ \t\[]*+(?:(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){200}"""
)
_CAUSES = (
    (r"^(<{7}|={7}|>{7})", "a merge conflict's marker; finish the merge"),
    (r"^\s*```", "a Markdown fence; remove the line"),
    (f"^[^#\"']*[{CURLY_QUOTES}]", 'curly quotes; use straight ones (")'),
    (
        r"(?i)=\s*(yes|no|on|off|y|n)\s*(#.*)?$",
        "`{1}` is ambiguous; write true or false, or quote it if it is text",
    ),
    (r"(?i)=\s*(?!(?-i:true|false))(true|false)\b", "`{1}` has capitals; write true or false"),
    (r"=\s*(?!true|false)([A-Za-z][\w -]*?)\s*(#.*)?$", 'text needs quotes; write "{1}"'),
    (r"^\s*[\w.-]+\s*:", "this looks like YAML; write key = value"),
    (r"^\s*(//|;)", "not a TOML comment; begin it with #"),
    (f"^[^#]*[{CURLY_QUOTES}]", 'curly quotes; use straight ones (")'),
)


def decode(content: bytes, source: str) -> str:
    """The text, without a byte-order mark and with LF line ends."""
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise PolicyError(
            source, f"not valid {error.encoding.upper()} text; save it as UTF-8", line=line
        ) from None
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def parse(text: str, source: str) -> Table:
    if _ENDLESS_KEY.search(text):
        raise PolicyError(source, "a key is nested too deeply; no key has more than four parts")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _explained(str(error), text, source) from None
    except (RecursionError, ValueError):
        raise PolicyError(source, "a value is nested too deeply or is too long; simplify it") from None


def _explained(report: str, text: str, source: str) -> PolicyError:
    cause, _, position = report.rpartition(" (at ")
    numbers = re.findall(r"\d+", position)
    number = int(numbers[0]) if numbers else text.rstrip("\n").count("\n") + 1
    line = text.split("\n")[number - 1][:1000]
    return PolicyError(source, _cause(cause, line), line=number)


def _cause(report: str, line: str) -> str:
    if re.search("overwrite|twice|Duplicate|redefine|immutable", report):
        return f"duplicate key: `{line.partition('=')[0].strip()}` is set twice; keep one, or join the two"
    if re.search("Unescaped|hex value", report):
        return "a backslash in double quotes; put patterns and paths in 'single quotes'"
    if hidden := [each for each in line if not each.isprintable() and each != "\t"]:
        return f"an invisible character (U+{ord(hidden[0]):04X}); delete it, or type a plain space"
    for pattern, cause in _CAUSES:
        if found := re.search(pattern, line):
            return cause.format(found[0], *found.groups())
    return f"not valid TOML: {report[:1].lower()}{report[1:]}; check the quotes, commas and brackets"
