"""How bad a line is. Nothing else in shrink has a list of words for an error.

Text with none of the clues is answered without importing `re`.
"""

from __future__ import annotations

from shrink.filters.text import strip_colour

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re

FINE = 0
WARNING = 1  # also skipped work, and a message about a place that does not say how grave it is
TROUBLE = 2  # a sentence with a word of failure in it
ERROR = 3  # what a program writes in order to report one

# As compilers and common tools are translated. A label is followed by a colon.
_ERROR_LABELS = (
    *("fehler", "erreur", "errore", "erro", "eroare", "fout", "fel", "feil", "fejl", "virhe", "hata", "hiba"),
    *("chyba", "błąd", "lỗi", "galat", "ошибка", "помилка", "грешка", "σφάλμα"),
    *("エラー", "错误", "錯誤", "오류"),
)
_WARNING_LABELS = (
    *(
        "warnung",
        "avertissement",
        "attention",
        "aviso",
        "advertencia",
        "avviso",
        "attenzione",
        "waarschuwing",
    ),
    *("varning", "advarsel", "varoitus", "uyarı", "varování", "ostrzeżenie", "предупреждение"),
    *("попередження", "警告", "경고"),
)
_FAILURE_WORDS = (
    *("fehlgeschlagen", "nicht gefunden", "échec", "échoué", "introuvable", "falló", "falhou", "fallito"),
    *("не удалось", "не найден", "失敗", "失败", "실패", "できません", "无法", "找不到"),
)
_FAILURE_SIGNS = "✕✖✗✘❌×●"

# In lower case, every line that is not fine holds one of these at the start of a word...
_STEMS = (
    *("err", "fail", "fatal", "panic", "traceback", "crit", "severe", "abort", "crash", "emerg", "alert"),
    *("seg", "terminated", "dumped", "illegal", "of memory", "overflow", "deadlock", "timed out", "exceeded"),
    *("denied", "refused", "rejected", "forbidden", "unauthori", "unreachable", "reset by", "broken pipe"),
    *("cannot", "not found", "not permitted", "not ok", "unable", "no such", "no space", "undefined ref"),
    *("conflict", "exit", "skip", "sig", "warn", "wrn", "ftl", "deprecat", "e: ", "w: ", "e   ", "e/", "e ["),
    *("e0", "e1", "f0", "f1", "w0", "w1", "e, [", '"e"', '"f"', "assert", "bus error", "*** "),
    *filter(str.isascii, (*_ERROR_LABELS, *_WARNING_LABELS, *_FAILURE_WORDS)),
)
# ...or one of these anywhere.
_FRAGMENTS = ("error", "exception", "warning:", "kill", "n't", "d not", "0: ", "1: ", "): ", "1 e ", "0 e ")
_OTHER_SCRIPTS = (
    *(word for word in (*_ERROR_LABELS, *_WARNING_LABELS, *_FAILURE_WORDS) if not word.isascii()),
    *_FAILURE_SIGNS,
)

_WORDS = (
    r"err(?:ors?|ored|no)?|fail(?:s|ed|ing|ures?)?|fatal|panic(?:ked)?|exception|traceback|crit(?:ical)?"
    r"|severe|abort(?:ed|ing)?|crash(?:ed)?|segfault|segmentation fault|(?:oom-?)?killed|terminated"
    r"|core dumped|illegal instruction|out of memory|stack overflow|deadlock|timed out|exceeded"
    r"|sig(?:segv|abrt|kill|term|bus)|denied|refused|rejected|forbidden|unauthori[sz]ed|unreachable"
    r"|reset by peer|broken pipe|cannot|can't|could not|couldn't|unable to|not (?:found|permitted|ok)"
    r"|no such|no space left|undefined reference|conflict"
    r"|exit(?:ed)?(?: with)? (?:code|status):? [1-9]\d*"
)
# A word inside a path, a flag or a name, as in `src/error.py`, `--fail-fast` or `on_error(`, is no report.
_TROUBLE = (
    rf"(?<![\w/.\\-])(?:(?i:{_WORDS})|(?:[a-z]\w*+\.)*+[A-Z]\w*(?:Error|Exception)(?=:|$))"
    rf"(?![\w/\\-]|\.\w|\((?!\w+\):))|(?i:{'|'.join(_FAILURE_WORDS)})|[❌✗✘]"
)
_ERROR_LEVEL = (
    r"^[EF]\d{4} \d|^[Ee]: |^[EF], \[|^E/\w|\d [EF] (?:\[|[\w.]+ *:)|\"s\":\"[EF]\""
    r"|[\[<](?:\w*:)?(?:emerg|alert|crit|err|error|fatal)[\]>]"
    r"|(?i:(?:level|lvl|severity)\W{1,3}(?:err|fatal|crit|panic|alert|emerg))"
    r"|(?<![\w-])(?:ERR(?:OR|!)?|FATAL|FTL|CRIT(?:ICAL)?|SEVERE|PANIC|EMERG)(?![\w-])"
)
_ERROR = (
    rf"{_ERROR_LEVEL}|^\s*+(?:error |Failed |E   |[{_FAILURE_SIGNS}] ?(?!Console$)\S)|\*\*\* \[|\.\.Failed$"
    r"|\w(?:Error|Exception)(?::|$)|[\d)]: error "
    r"|(?<![\w-])(?:(?i:error|fatal|panic)(?:\[\w+\]| [A-Z]+\d+)? ?: |FAIL(?:ED|URES?)?\b|panicked|Traceback"
    r"|Segmentation fault|Bus error|Killed\b|not ok |undefined reference|Assertion .* failed"
    r"|[1-9]\d* (?:errors?|failed|failing|failures?)\b|exit (?:code|status):? [1-9]|(?:npm|yarn) error )"
    rf"|(?<![a-z])(?i:{'|'.join(_ERROR_LABELS)})(?: [a-zé]+)?[ \xa0]?[:：]"
    # A shell's own complaint, and a program's about a call that the system refused.
    r"|^\S*(?:sh|\.\w+): (?:line )?\d+: (?!warning)|^[\w./-]+: line \d+: (?!warning)"
    r"|^[\w./-]+: .*(?i:: (?:command )?not found|no such file or directory|permission denied"
    r"|connection refused)$"
)
_WARNING = (
    r"(?<![\w/.\\-])(?i:warn(?:ing)?|wrn|skip(?:ped|ping)|deprecat(?:ed|ion))(?![\w/\\-]|\.\w)"
    rf"|[a-z]Warning: |^[Ww]: |^W\d{{4}} \d|(?<![a-z])(?i:{'|'.join(_WARNING_LABELS)})[ \xa0]?[:：]"
)
_NOTE = r"(?:^\W*|\d: )(?i:note|hint|help): "
_PLACED = r"\s*+[^\s:]+\.\w+(?::\d+(?::\d+)?|\(\d+(?:,\d+)?\)): "
_NOTHING_WRONG = (
    r"(?i)\b(?:0|no|zero|without) (?:\w+ )?(?:errors?|fail(?:ed|ures?|ing)|skipped|warnings?)\b"
    r"|\b(?:err(?:ors?)?|fail(?:ed|ures?)?|skipped)\"?(?:[:=] ?| )(?:0|nil|null|none|false)(?![\w.:])"
)
# A test that passed may have any word in its name.
_PASSED = (
    r"\s*+(?:[✓✔√] |ok \d|ok  |PASS\b|--- PASS|=== (?:RUN|PAUSE|CONT|NAME)|# Subtest: |\[ +(?:OK|RUN) +\])"
    r"|.*(?: \.\.\. ok$| PASSED\b|\.\.\. *Passed\b| passed (?:\([\d.]+ sec|after [\d.]+ sec))"
)
_SOURCE = r"\s*(?:>? *\d+ +(?:[|│]|[+-]  )|[+-]\s{2}|\++ |at |echo |trap |//|#(?!#\[)\s(?!fail))"
# A server's failure, and the levels of pino and bunyan. These are read before digits are made alike.
_BAD_CODE = (
    r'(?:HTTP/[\d.]+"? |(?:GET|POST|PUT|PATCH|DELETE) \S{1,500} |status(?:_code|Code)?"?[=:] ?)5\d\d\b'
    r'|"level": ?[56]0\b'
)
_CODE_CLUES = ("HTTP/", "GET ", "POST ", "PUT ", "PATCH ", "DELETE ", "status", '"level"')
# What differs between two reports of one thing: quoted values, and words with a digit or a path's marks.
_PARTICULARS = (
    r"""(?<!\w)['‘`»«][^'’`«»\n]{0,200}['’`«»]|"[^"\n]{0,200}"|(?<!\S)(?=[^\s\d/\\]*+[\d/\\]|\S*::)[!-~]++"""
)
_LONGEST = 1000  # of a longer line, only the two ends are read
_CHUNK = 5000  # lines
SAME_DIGITS = bytes.maketrans(b"23456789", b"11111111")  # a zero says that nothing went wrong, so it stays

_compiled: dict[str, re.Pattern[str]] = {}


def _pattern(source: str) -> re.Pattern[str]:
    if source not in _compiled:
        import re

        _compiled[source] = re.compile(source)
    return _compiled[source]


def severity(line: str) -> int:
    return severities([line]).get(0, FINE)


def severities(lines: list[str]) -> dict[int, int]:
    """The severity of each line that is not fine, by index. Like lines are read only once."""
    found: dict[int, int] = {}
    known: dict[str, int] = {}
    for start in range(0, len(lines), _CHUNK):
        chunk = [
            line if len(line) <= _LONGEST and "\n" not in line else _ends(line)
            for line in lines[start : start + _CHUNK]
        ]
        text = strip_colour("\n".join(chunk))
        data = text.encode(errors="surrogateescape")
        shapes = data.translate(SAME_DIGITS).decode(errors="surrogateescape").split("\n")
        fresh = [shape for shape in dict.fromkeys(shapes) if shape not in known]
        known.update((shape, _rate(shape.rstrip())) for shape in _suspects(fresh))
        if known:
            found.update((i, known[shape]) for i, shape in enumerate(shapes, start) if known.get(shape))
        if ("5" in text or "60" in text) and any(clue in text for clue in _CODE_CLUES):
            has_bad_code = _pattern(_BAD_CODE).search
            found.update((i, ERROR) for i, line in enumerate(chunk, start) if has_bad_code(line))
    return dict(sorted(found.items()))


def _ends(line: str) -> str:
    line = line.replace("\n", " ")
    return line if len(line) <= _LONGEST else f"{line[: _LONGEST * 3 // 4]} {line[-_LONGEST // 4 :]}"


def _suspects(lines: list[str]) -> list[str]:
    """The lines that hold a clue. Searching the whole text for each is much faster than any pattern."""
    lowered = "\n".join(lines).lower() + "\n"
    anywhere = _FRAGMENTS if lowered.isascii() else (*_FRAGMENTS, *_OTHER_SCRIPTS)
    ends = set()
    for clue in (*anywhere, *_STEMS):
        end, is_stem = 0, clue not in anywhere
        while (place := lowered.find(clue, end)) >= 0:
            end = place + 1
            before = lowered[place - 1]
            if not (is_stem and (before.isalnum() or before in "/_")):
                end = lowered.find("\n", place)
                ends.add(end)
    suspects = []
    index = previous = 0
    for end in sorted(ends):
        index += lowered.count("\n", previous, end)
        previous = end
        suspects.append(lines[index])
    return suspects


def _rate(line: str) -> int:
    if line.startswith("\0") or _pattern(_PASSED).match(line):
        return FINE
    said = _pattern(_NOTHING_WRONG).sub("", line)
    error, warning = _pattern(_ERROR).search(said), _pattern(_WARNING).search(said)
    if not error and not _pattern(_TROUBLE).search(said):
        is_placed = _pattern(_PLACED).match(line) and not _pattern(_NOTE).search(line)
        return WARNING if warning or is_placed else FINE
    if _pattern(_SOURCE).match(line) or (warning and not (error and error.start() < warning.start())):
        return WARNING
    return ERROR if error else TROUBLE


def distinct(lines: list[str], least: int = TROUBLE) -> dict[str, int]:
    """For each wording that is at least that bad, the index of its first line."""
    firsts: dict[str, int] = {}
    for index, level in severities(lines).items():
        if level >= least:
            firsts.setdefault(wording(lines[index]), index)
    return firsts


def wording(line: str) -> str:
    """The line without its values, ids and paths. Two errors are of different kinds when this differs."""
    return " ".join(_pattern(_PARTICULARS).sub(" ", _ends(line)).split())


def complaint(line: str) -> int:
    """Where in the line its first word of failure or warning stands, or 0."""
    found = _pattern(_TROUBLE).search(line) or _pattern(_WARNING).search(line)
    return found.start() if found else 0


def is_note(line: str) -> bool:
    return _pattern(_NOTE).search(line) is not None
