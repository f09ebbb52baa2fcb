"""Finding the value that goes with a telling name, in settings, flags, headers, markup and code.

`secret_values` judges the two. Every digit of the text is 0 (see `secrets`).
"""

from __future__ import annotations

import re

from shrink.store.secret_values import ANY, OPAQUE, RANDOM, is_code, is_jumble, is_random, is_secret, rank_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Span = tuple[int, int]

_JUDGED = 200  # characters of a value, so that refusing one takes a bounded time
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0_.-"
_NAME_END = re.compile(
    r"(?ai)(?:secret|token|pass(?!ed|ing)|pw|psk|key|cred|auth(?!ors?\b)|bearer|cookie|salt|_pat\b|dockerc"
    r"|data\b)[\w.-]{0,60}+(?![/\w]|::)"
)
_MARGIN = r"(?:^|[:|\t+-]|0Z|\xe2\x86\x92)"  # where a file's own line begins, in a diff, a search or a log
_JOINT = r"""(?x) \\?["'`]?\]?(?:
    (?P<pair>(?:,?\s{1,9}|,|</\w+>\s{0,9})\\?["'<]?\w{0,9}(?:[vV]alue|string)\\?["']?\ ?[:=>]\ ?
      | \ --value[\ =])
  | [ \t]{0,40}(?::\ ?[&\w\[\].]{1,20}\ =|(?<=\ )string\ =|:=|=>|\?=|:-|=(?!=)|:)[ \t]{0,40}
  | (?P<tag>(?:\ \w+="\w+")?>(?:<!\[CDATA\[|(?=[^<\n]{1,9999}+</)))
  | (?P<call>(?<=["']),\ {0,40}|\()(?=\\?["'])
  | (?P<space>(?:\ is:?)?[ \t]{1,40}))"""
_SCHEME = r"""\\?["']?(?:[Bb]earer|[Bb]asic|[Tt]oken|ApiKey|Bot) +(?=\S{8})"""
_QUOTED = r"""[bruN@]?(\\?["'`])((?>(?:(?!\1)(?:\\.|.)){0,%s}))"""


def named_values(text: str, lines: list[Span]) -> Iterator[Span]:
    """The secrets that the names on these lines announce, there or on the lines below."""
    known: dict[str, list[Span]] = {}
    for start, end in lines:
        line = text[start:end]
        found = known.get(line)
        if found is None:
            found = [(first - start, last - start) for first, last in _on_line(text, start, end)]
            if all(first < last for first, last in found):  # its neighbours played no part
                known[line] = found
        yield from ((start + first, start + last) for first, last in found)


def _on_line(text: str, start: int, end: int) -> Iterator[Span]:
    place = start
    while found := _NAME_END.search(text, place, end):
        before = text[max(start, found.start() - 80) : found.start()]
        name = before[len(before.rstrip(_NAME_CHARACTERS)) :] + found[0]
        name = re.sub(r".*\.[a-z]+-0+-", "", name) if "0-" in name else name  # as `grep -C` prints a line
        lead, place = (before + found[0]).removesuffix(name), found.end()
        for span in _Name(text, lead, name, place, end).secrets() if name else ():
            place = max(place, span[1])
            yield span


class _Name:
    """A name in a text. `lead` is what stands before it. The rest of its line is from `place` to `end`."""

    def __init__(self, text: str, lead: str, name: str, place: int, end: int) -> None:
        self.text, self.lead, self.name, self.place, self.end = text, lead, name, place, end
        self.is_flag = name.startswith("--") or (name[0] == "-" and lead.endswith(" "))

    def secrets(self) -> Iterator[Span]:
        name, lead = self.name, self.lead
        rest = self.text[self.place : self.end].strip() if self.end - self.place < 12 else None
        if name.lower().endswith("cookie"):
            yield from self._cookies()
        elif rest in (":", '": {') and name.lstrip("-") in ("data", "stringData"):
            yield from self._entries()
        elif rest is not None or self._at(_JOINT, self.place):
            is_two_words = name.lower() == "key" and lead[-2:-1].isalpha()
            if rank := rank_of(lead[-12:] + name if is_two_words else name):
                yield from self._beside(rank)
                yield from self._below(rank, rest) if rest is not None else ()

    def _at(self, pattern: str, place: int) -> re.Match[str] | None:
        return re.compile(pattern).match(self.text, place, self.end)

    def _follows(self, pattern: str) -> bool:
        return bool(re.search(rf"{pattern}$", self.lead))

    def _beside(self, rank: int) -> Iterator[Span]:
        joint = self._at(_JOINT, self.place)
        if not joint:
            return
        name, place, sign = self.name, joint.end(), joint[0]
        is_text = (
            self.is_flag or bool(joint["pair"]) or sign == ":-" or (sign == "=" and self._follows("[;?&]"))
        )
        if joint["tag"]:
            if (inner := self._at(r"[^<\]]++", place)) and is_secret(inner[0].strip()[:_JUDGED], name, rank):
                yield inner.span()
            return
        if joint["space"] and not (is_text := self.is_flag or self._is_directive(place)):
            if not self._at(r"""["']?[\w+/=.~-]{8}[\w+/=.~-]{0,9999}+(?![^\s"',;)])""", place):
                return
            rank = min(rank, OPAQUE) if name.lower() in ("bearer", "password") else RANDOM
        elif joint["call"] and not (self.is_flag or "setP" in name or self._follows(r"define\( ?['\"]")):
            rank = RANDOM if "(" in sign else min(rank, OPAQUE)
        elif sign == ":" and not self._at("[\"']", place):  # often a path before a search's hit
            rank = RANDOM if "." in name or self._follows("[/:]") else min(rank, OPAQUE)
        elif sign == "=" and name.endswith(("TOKEN", "API_KEY")) and not self._at(r"0++\b", place):
            rank = rank if self._follows("[,(]") else ANY  # an environment variable
        if scheme := self._at(_SCHEME, place):
            place, is_text = scheme.end(), True
        yield from self._value(rank, sign, is_text, place)

    def _is_directive(self, place: int) -> bool:
        """Whether a space alone sets the value, as in netrc, Dockerfiles and SQL. Elsewhere it is prose."""
        if self.name.lstrip("-") in ("password", "requirepass") and self._follows(rf"{_MARGIN}\s*"):
            return bool(self._at(r"\S{1,200}+\s*$", place))
        is_sql = self.name == "PASSWORD" and bool(self._at(r"'\S", place))
        return is_sql or self._follows(r"(?:\b(?:login|machine) \S+|ENV|\bset(?:env)?(?: -\w+)?)\s+")

    def _value(self, rank: int, sign: str, is_text: bool, place: int) -> Iterator[Span]:
        """`is_text`: no expression can stand there."""
        if quoted := self._at(_QUOTED % _JUDGED, place):
            # A quote that closes the string in which the name stood opens no value.
            closes = self.lead.count(quoted[1]) % 2 and quoted[1] not in sign and quoted[2][:1] in " ,;)+]"
            if not closes and is_secret(quoted[2], self.name, rank):
                quoted = self._at(_QUOTED % "", place) or quoted
                yield quoted.span(2)
                if planned := self._at(r'" -> "([^"]++)', quoted.end()):
                    yield planned.span(1)
            return
        bare = self._at(rf"[^\0- ]{{4,{_JUDGED}}}+", place)
        if not bare or (is_text and bare[0][0] == "-" and not is_random(bare[0]) and not is_jumble(bare[0])):
            return
        is_followed = not self._at(r"\s{0,80}+(?:$|#|\0)", bare.end())
        is_variable = sign == "=" and self.name.isupper()
        is_alone = self._follows(r"(?<![^\s+:\0\x92-])") and (is_variable or is_text or not is_followed)
        if sign == "=":
            is_setting = is_variable or is_followed or self._follows(rf"{_MARGIN} ?")
        else:  # in an INI file, the name begins its line
            is_setting = is_alone and ("=" not in sign or self._follows(rf"(?!\t){_MARGIN} ?"))
        is_setting &= not self.name.startswith(("self.", "this."))
        is_text |= is_variable and bare[0][-1] not in ",;)]}" and not re.match(r"[a-z]+[.(]\w\w", bare[0])
        if not is_text and is_code(bare[0], self.name, is_setting, is_followed):
            return
        # Punctuation is part of a value that has the line to itself. Otherwise it ends the value.
        in_string = self.lead.count('"') % 2 or self.lead.count("'") % 2
        stops = "\"'`&;,)}\\]<\\\\" if not is_alone else "\"'\\\\" if in_string else ""
        value = self._at(rf"[^\0- {stops}]{{0,{_JUDGED}}}+", place) or bare
        if is_secret(value[0].rstrip(",;"), self.name, rank):
            value = self._at(rf"[^\0- {stops}]++", place) or value
            yield place, place + len(value[0].rstrip(",;"))

    def _cookies(self) -> Iterator[Span]:
        if header := self._at(r"""\\?["']?\]?(?:: ?| = | (?=["']))\[?\\?["']?([^"'\\]++)""", self.place):
            for pair in re.compile(r"(?<![^\s;:\"'])([\w.-]++)=([^\s;]++)").finditer(
                self.text, *header.span(1)
            ):
                if pair[1].lower() not in ("domain", "path") and is_secret(
                    pair[2][:_JUDGED], pair[1], OPAQUE
                ):
                    yield pair.span(2)
            yield header.end(), header.end()

    def _lines_below(self, most: int) -> Iterator[Span]:
        end = self.end
        while most and end < len(self.text):
            start, end, most = end + 1, self.text.find("\n", end + 1), most - 1
            end = len(self.text) if end < 0 else end
            yield start, end

    def _below(self, rank: int, rest: str) -> Iterator[Span]:
        """A value on a later line. A diff has two: the old and the new."""
        is_closed = rest.strip("\"',{ ") in ("", "</name>", "</key>")
        if is_closed and self._follows(r"""(?i:name|key|variable)\\?["']?\s*[:=> ]\s*["']?"""):
            opener = r"""(?:(?<![\w.])\w{0,9}[vV]alue|default)["']? *+[:=] *+|<(?:value|string)>"""
        elif re.fullmatch(r":\s+[|>][-+]?", rest) or (
            self.is_flag and is_closed and self._follows("- [\"']?")
        ):
            opener = rf"(?m){_MARGIN} ++(?:- )?(?=[^\s-]\S{{0,999}}+\s*+$)"
        else:
            return
        yield self.end, self.end
        for start, end in self._lines_below(5):
            found = re.compile(opener).search(self.text, start, min(end, start + 1200))
            if found:
                below = _Name(self.text, "<" * found[0].endswith(">"), self.name, found.end(), end)
                yield from below._value(rank, ": ", True, found.end())
            is_part = re.search(r"(?i)\b(?:type|description|sensitive)\b", self.text[start:end][:200])
            if not (self.text[start : start + 1] == "-" if found else is_part):
                return

    def _entries(self) -> Iterator[Span]:
        """Those of a Kubernetes secret, whose `kind` may come later or not at all."""
        yield self.end, self.end
        entry = re.compile(r"""(?<! )( *+)(?<![^\s:+-])"?\w[\w.-]{0,99}+"?: "?([^\s"]*+)"?,?\r?$""")
        lead = self.lead.rstrip('"')
        depth = (len(lead) - len(lead.rstrip(" "))) // 2  # halved, since a diff's margin may be a space
        for start, end in self._lines_below(100):
            found = entry.search(self.text, start, end)
            if not found or len(found[1]) // 2 <= depth or not found[2]:
                return
            value = found[2][:_JUDGED]
            is_encoded = len(value) % 4 == 0 and re.fullmatch(r"[A-Za-z0+/]{6,}={0,2}", value)
            is_opaque = value[-1] == "=" or is_jumble(value) or is_random(value)
            is_plain_secret = self.name.endswith("stringData") and is_secret(value, self.name, OPAQUE)
            if (is_encoded and is_opaque) or is_plain_secret:
                yield found.span(2)
