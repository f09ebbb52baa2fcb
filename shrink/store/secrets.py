"""Finding secrets in text, for `masking`. `secret_names` finds those that only a name gives away.

Each form has signs, which are cheap to search for. Its pattern is compiled only when a sign is there, and
sees only the lines that have one. Every repeat is bounded or possessive, so that time is linear.
The text has had every digit turned to 0, so lines that differ only in their numbers get the same answer.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Iterator

    Span = tuple[int, int]

MASK = "[redacted]"
SAME_DIGITS = bytes.maketrans(b"123456789", b"000000000")

_CHARACTERS = [bytes([code]) for code in range(256)]
_WORDS = b"".join(each.lower() if each.isalnum() or each in b"\n@$~" else b" " for each in _CHARACTERS)
_RUNS = b"".join(b"x" if each.isalnum() or each in b"+/" else b" " for each in _CHARACTERS)

# How providers' tokens begin, under the pattern of what follows.
_TOKENS = {
    r"[\w-]{20,}+(?:\.[\w-]++){0,4}": """
        ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glptt- glrt- glrtr- gldt- gloas- glcbt- glft- glffct-
        glimt- glagent- glsoat- glwt- GR1348941 xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxe- xapp-1- sk-ant-
        sk-proj- sk-svcacct- sk-admin- sk-or- sk-lf- pypi-Ag CLOJARS_ dop_v1_ doo_v1_ dor_v1_ AIza ya29.
        GOCSPX- dp.pt. dp.ct. dp.sa. hvs. hvb. hvr. lin_api_ PMAK- sq0atp- sq0csp- glsa_ sntryu_ NRAK-
        AGE-SECRET-KEY-1 fo1_ tskey- dckr_pat_ dckr_oat_ xkeysib- HRKU- figd_ sha256~ dt0c01. sb_secret_
        lsv2_ nvapi- tk-us- fio-u- FLWSECK- EAAA""",
    r"[\w.=-]{32,}+": "pscale_tkn_ pscale_pw_ pscale_oauth_ dp.st. ATATT3 ATCTT3 duffel_live_ duffel_test_",
    r"[\w+/=-]{32,}+": """
        glc_ sntrys_ ops_eyJ ABSK bedrock-api-key-Y fm2_ fm1a_ fm1r_ whsec_ eyJrIjoi xoxd-""",
    # These also begin ordinary names, which have no run this long.
    r"(?![a-z]++\b(?<![a-f]{9}))[A-Za-z0]{20,}+(?:-0\b)?": """
        sk- sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ npm_ rubygems_ hf_ api_org_ shpat_ shpss_
        shpca_ shppa_ pul- nfp_ sbp_ pplx- gsk_ xai- r8_ ntn_ pnu_ AKCp cmVmdGtu LTAI p8e- EZAK EZTK rdme_
        sgp_ tvly- shippo_live_ shippo_test_ bkua_""",
    r"[A-Z0]{16}\b": "AKIA ASIA ABIA ACCA",
    r"[\w-]{16,}+\.[\w-]{32,}+": "SG.",
    r"[\w-]{8,}+(?:\.[\w-]*+){2,4}": "eyJ",
    r"(?!BDRVJU|BQVUJM)[\w+/=]{40,}+": "LS0tLS1CRUdJTi",  # a key in base 64, unless a certificate or public
    r"[\w$./=,+-]{20,}+": "$2a$ $2b$ $2y$ $6$ $y$ $apr1$ $argon2",  # password hashes
}
_WORD = r"""(?:\\?"([^"\n]{1,200}?)\\?"|'([^'\n]{1,200})'|([^\s"'`-][^\s"'`]*+))"""
_GAP = r"""(?:[ =]++|["'], *+)"""
_USER = r"""["']?[^\s:]{0,99}+:(?!0++\b(?<!00000))([^\s"']++)"""
_OPTIONS = r"\b[^\n|;]{0,300}?[\s\"']"

# Signs, and a pattern whose last group is the secret, unless that only refers to one.
_FORMS = (
    ("@", r"""://[^\s/:"']{0,200}+:(?!0++[#?])([^\s/"'`]{1,2000})@(?=[\w\[.$%{-])"""),
    ("@", r"://((?=[a-zA-Z]*+0)[A-Za-z0]{20,}+):?@"),
    ("@tcp", r"\w:([^\s:@]{1,200}+)@tcp\("),
    ("Q~", r"(?<![\w~.-])([\w~.-]{3}0Q~[\w~.-]{31,}+)"),
    ("atlasv1", r"\b([A-Za-z0]{14}\.atlasv0\.[\w=-]{40,}+)"),
    ("00000000:AA", r"(?<!0)(0{8,10}:AA[\w-]{32,}+)"),
    ("slack|webhook", r"(?:hooks\.slack\.com/\w++|/api/webhooks/0++|/IncomingWebhook)/([\w/-]{20,}+)"),
    ("sig=|signature=", r"[?&;](?i:sig|(?:x-amz-|x-goog-)?signature)=([\w%+/=-]{20,}+)"),
    ("curl", rf"\bcurl{_OPTIONS}(?:-[a-zA-Z]{{0,4}}[uU]|--(?:proxy-)?user){_GAP}?{_USER}"),
    (" -u | --user ", rf"^[-+ \t]*?(?:-u|--user) (?=\S++ *+\\?\r?$){_USER}"),  # a continued line
    ("mysql|mariadb", rf"\b(?:mysql|mariadb)[a-z-]{{0,9}}+{_OPTIONS}-p(?!0++:|assword|ort\b){_WORD}"),
    (
        "login|mongo",
        rf"(?:\w login|mongo(?:sh|dump|restore|export|import)?(?= )){_OPTIONS}-p{_GAP}(?!0++:){_WORD}",
    ),
    ("sshpass", rf"\bsshpass -p ?{_WORD}"),
    ("redis-cli", rf"\bredis-cli{_OPTIONS}-a{_GAP}{_WORD}"),
    ("sqlcmd|zip ", rf"\b(?:sqlcmd|zip|unzip){_OPTIONS}-P{_GAP}{_WORD}"),
    ("ldap", rf"\bldap[a-z]{{3,6}}{_OPTIONS}-w{_GAP}{_WORD}"),
    ("htpasswd", rf"\bhtpasswd(?= [^\n]{{0,9}}-\w{{0,3}}b)(?: \S{{1,200}}+){{2,6}}? {_WORD}\s*+(?:$|[|>;&])"),
    (" pass:", rf" -pass(?:in|out|word)? pass:{_WORD}"),
    ("password-stdin", rf"\becho (?:-n )?{_WORD} ?\|[^\n|]{{0,300}}?--password-stdin"),
    ("identified ", r"(?:IDENTIFIED|identified(?=.{0,200}';)) (?i:(?:with \w++ )?by) '([^']{1,200})'"),
)
# Forms with no sign but a long run of letters and digits.
_LONG = (
    r"\b((?:SK|dapi|key-)[0a-f]{32}(?:-0)?|[0a-f]{32}-us0{1,2}|pat[A-Za-z0]{14}\.[0a-f]{64}"
    r"|secret_[A-Za-z0]{43}|EAA[A-Za-z0]{90,}+)\b"
)
_NAME_SIGNS = (
    "secret|token|passw|passp|pass |pwd| pw |psk |key|cred|auth |authoriz|bearer|cookie|salt | pat |dockerc"
    "|data:"
)
_FRAME = r"---- ?(BEGIN|END) ([A-Z0 ]{1,40}?) ?----+"
_ROW = r"(?m)(?<![A-Za-z0+/\\])\+?([A-Za-z0+/]++={0,2})(?=(?:\\[rn]|[^\w\n]){0,12}$)"
_ROWS_ON_ONE_LINE = (
    r"(?:\\++[rn]| ){0,4}(?=[\w+/]{16}|Proc-Type)(?:[ \w+/=:,\\]++(?:-(?!-))?){1,6}(?:-----END[ A-Z]+-----)?"
)


def spans(shape: bytes) -> Iterator[Span]:
    """Where the secrets are, in no order. An empty span is a line whose meaning depends on its neighbours."""
    text, words, runs = shape.decode("latin-1"), shape.translate(_WORDS), shape.translate(_RUNS)
    vocabulary = b" ".join(set(words.split())) + b" "

    def lines(signs: str) -> list[Span]:
        likely = [sign for sign, parts in _searched(signs) if all(map(vocabulary.__contains__, parts))]
        return _lines_with(likely, words, text)

    for rest, prefixes in _TOKENS.items():
        if places := lines("|".join(prefixes.split())):
            yield from _tokens(prefixes, rest, text, places)
    long = _lines_with([b"x" * 32], runs, text)
    for places, pattern in [(long, _LONG), *((lines(signs), pattern) for signs, pattern in _FORMS)]:
        if places:
            yield from _matches(pattern, text, places)
    if places := sorted({*_lines_with([b"x" * 62], runs, text), *lines("private key|  begin ")}):
        yield from _key_parts(text, places)
    if places := lines(_NAME_SIGNS):
        from shrink.store.secret_names import named_values

        yield from named_values(text, places)


def _searched(signs: str) -> list[tuple[bytes, list[bytes]]]:
    """Each sign as it stands among a text's words, with its own words."""
    plain = signs.encode().translate(SAME_DIGITS).replace(b"|", b"\n").translate(_WORDS)
    return [(sign, sign.lstrip().replace(b" ", b" |").split(b"|")) for sign in plain.split(b"\n")]


def _lines_with(signs: list[bytes], view: bytes, text: str) -> list[Span]:
    found = set()
    for sign in signs:
        end = 0
        while (place := view.find(sign, end)) >= 0:
            end = _line_end(text, place)
            found.add((text.rfind("\n", 0, place) + 1, end))
    return sorted(found)


def _line_end(text: str, place: int) -> int:
    end = text.find("\n", place)
    return len(text) if end < 0 else end


def _tokens(prefixes: str, rest: str, text: str, places: list[Span]) -> Iterator[Span]:
    near = "\n".join(text[start:end] for start, end in places)
    for prefix in prefixes.encode().translate(SAME_DIGITS).decode().split():
        if prefix not in near:
            continue
        import re

        # It begins a word, perhaps after an escape, and does not just happen to stand in base 64.
        size = len(prefix)
        begins = rf"(?:(?<![A-Za-z0].{{{size}}})|(?<=\\[nrt].{{{size}}})|(?<=%0[0D].{{{size}}}))"
        begins += rf"(?<![A-Za-z0+/]{{{size + 24}}})"
        # A word that is no token is passed over whole, or one full of prefixes would take quadratic time.
        pattern = re.compile(
            rf"{re.escape(prefix)}{begins}(?:(?![xX]{{12}})({rest})|[\w-]{{200,}}+)", re.ASCII
        )
        if pattern.search(near):
            yield from (match.span() for match in pattern.finditer(text) if match[1])


def _matches(source: str, text: str, places: list[Span]) -> Iterator[Span]:
    import re

    pattern = re.compile(source, re.ASCII | re.MULTILINE)
    for place in places:
        for match in pattern.finditer(text, *place):
            from shrink.store.secret_values import is_reference

            if not is_reference(match[match.lastindex or 0]):
                yield match.span(match.lastindex or 0)


def _key_parts(text: str, places: list[Span]) -> Iterator[Span]:
    """The rows of private keys. A diff or a search may show some without their frame, so any row of the
    right width counts, unless it stands in the frame of something public.
    """
    import re

    row, done = re.compile(_ROW), 0
    for start, end in places:
        if start < done:
            continue
        opened = None
        for frame in re.compile(_FRAME).finditer(text, start, end):
            yield start, start
            opened = frame if frame[1] == "BEGIN" else None
            if "PRIVATE" not in frame[2]:
                continue
            if opened and (body := re.compile(_ROWS_ON_ONE_LINE).match(text, frame.end(), end)):
                yield body.span()
            elif opened and not text[frame.end() : min(end, frame.end() + 9)].strip():
                at = text.find("PRIVATE", frame.start())  # scanners take the frame for a key, even if empty
                yield at, at + len("PRIVATE")
            elif not opened and start and frame.start() < start + 200:
                last = row.search(text, text.rfind("\n", 0, start - 1) + 1, start - 1)
                yield last.span(1) if last and _is_row(last[1]) else (start, start)
        if opened:
            rows = _rows_below(text, end, framed=True)
            yield from rows if "PRIVATE" in opened[2] else ()
        elif (first := row.search(text, start, end)) and _is_whole_row(first, text[start : first.start()]):
            rows = [first.span(1), *_rows_below(text, end, framed=False)]
            yield from rows
        else:
            continue
        done = rows[-1][1] if rows else done


def _rows_below(text: str, end: int, framed: bool) -> list[Span]:
    import re

    rows: list[Span] = []
    headers = 4 * framed  # an encrypted key has some, and a blank line
    while end < len(text):
        start, end = end + 1, _line_end(text, end + 1)
        found = re.compile(_ROW).search(text, start, end)
        if found and (_is_row(found[1]) or (framed and len(found[1]) >= 40)):
            rows.append(found.span(1))
        elif rows or not headers or "----" in text[start:end]:
            break
        else:
            headers -= 1
    return rows


def _is_row(row: str) -> bool:
    """Base 64 has many capitals, unlike a word, a path or a hexadecimal number."""
    capitals = sum(map(str.isupper, row))
    is_mixed = capitals * 7 >= len(row) and capitals > 1 and row != row.upper()
    return is_mixed or (row[-1] == "=" and len(row) % 4 in (0, 3))


def _is_whole_row(row: re.Match[str], before: str) -> bool:
    is_digest = any(word in before[-24:].lower() for word in ("sha000", "integrity", "hash", "digest", "sum"))
    if is_digest or not {len(row[0]), len(row[1])} & {64, 70, 76}:
        return False
    import re

    in_words = sum(map(len, re.findall(r"[a-z]{3,}", row[1])))  # as in a long name
    return _is_row(row[1]) and in_words < len(row[1]) * 0.55 and "abcdefgh" not in row[1]
