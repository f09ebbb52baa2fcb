"""Writing diagnostics with each file's problems in one place, errors first, and every place.

src/cart.ts: error:                  a file, and the severity when all share it
 4:56,9:3 TS2339: No such property
  | total += item.cents              the source at that place
 12:1 #1                             in a long report, a message from the list at its top
Missing semicolon                    a message that is all that these files have
 src/a.ts:1:13,3:22
 src/b.ts:7:2
"""

from __future__ import annotations

import re
from collections import Counter
from itertools import groupby
from operator import attrgetter

from shrink.filters import marks
from shrink.filters.blocks import HEADING, VERDICT, Block, lines_of
from shrink.filters.formats.diagnostics import Diagnostic, Item, only_diagnostics
from shrink.filters.formats.excerpts import OWN_LINE, Context, Excerpt
from shrink.filters.job import Job
from shrink.filters.marks import counted

_SEVERITIES = ("error: ", "error ", "warning: ", "warning ")
_ERRORS = ("error", "fatal")
_SHARED_BY = 3  # diagnostics, in more than one file
_WORTH_A_NUMBER = 150  # bytes that a message's repeats take
_WORTH_A_LIST = 2000
_MANY_NAMES = 8
_QUOTED = r"""('[^']{1,80}'|`[^`]{1,80}`|"[^"]{1,80}")"""
_PATH = attrgetter("path")


_NAMES_AND_NUMBERS = r"[`‘'\"][^`’'\"]*[`’'\"]|\d+"
# How many diagnostics of one kind may each show their source. Past that, only the first does.
_MANY_ERRORS = 10
_MANY_OTHERS = 3
_REMARKS = ("  help: ", "  note: ")
_WORTH_CUTTING = 400  # bytes of repeated help
_LONG_BODY = 7  # lines


def write(items: list[Item], job: Job) -> list[Block]:
    end = max((i + 1 for i, item in enumerate(items) if isinstance(item, Diagnostic)), default=0)
    report, summary = items[:end], [item for item in items[end:] if isinstance(item, str)]
    for each in only_diagnostics(report) if job.folder else ():
        each.path = job.relative(each.path)
    runs = [list(run) for _, run in groupby(report, lambda item: isinstance(item, str))]
    ordered = [_ordered(only_diagnostics(run)) for run in runs]
    cuts = _trim([each for run in ordered for each in run], job) if job.may_cut else []
    blocks: list[Block] = []
    for run, diagnostics in zip(runs, ordered, strict=True):
        above = "".join(lines_of(blocks[-2:])[-1:])
        blocks += _layout(diagnostics, above) if diagnostics else [Block(list(map(str, run)))]
    return [*blocks, Block(cuts + summary)]


def _block(lines: list[str], group: list[Diagnostic], heading: Block | None = None) -> Block:
    """The lines that show these diagnostics. Where room is short, the first stands in for a long body."""
    size = sum(each.size for each in group)
    short = [lines[0], marks.gap(size - 1)] if len(lines) > _LONG_BODY else None
    return Block(lines, heading, gist=group[0].head, stands_for=size, short=short)


def _ordered(run: list[Diagnostic]) -> list[Diagnostic]:
    """By file, errors first. The order stays where one diagnostic may explain its neighbour."""
    if not run or not all(each.movable for each in run[:-1]):
        return run
    last = [] if run[-1].movable else run[-1:]  # the unknown line after it may continue it
    files: dict[str, list[Diagnostic]] = {}
    for each in sorted(run[: len(run) - len(last)], key=lambda each: not each.message.startswith(_ERRORS)):
        files.setdefault(each.path, []).append(each)
    closing = files.pop(last[0].path, []) if last else []
    return [*(each for in_file in files.values() for each in in_file), *closing, *last]


def _layout(run: list[Diagnostic], above: str) -> list[Block]:
    layouts = (_by_file(run, above), _by_message(run, above), _numbered(run))
    return min(filter(None, layouts), key=lambda blocks: sum(map(len, lines_of(blocks))))


def _by_message(run: list[Diagnostic], above: str) -> list[Block]:
    """Files that share their only message are listed under it. Empty if there are none."""
    said: dict[str, set[object]] = {}
    for each in run:
        said.setdefault(each.path, set()).add((each.message, *each.body) if each.movable else None)
    alike: dict[object, list[Diagnostic]] = {}
    for each in run:
        if each.movable and len(said[each.path]) == 1:
            alike.setdefault((each.message, *each.body), []).append(each)
    shared = [
        group for group in alike.values() if len(group) >= _SHARED_BY and group[0].path != group[-1].path
    ]
    if not shared:
        return []
    leaders = {group[0]: group for group in shared}
    followers = {each for group in shared for each in group[1:]}
    blocks: list[Block] = []
    for is_shared, part in groupby((each for each in run if each not in followers), leaders.__contains__):
        if not is_shared:
            blocks += _by_file(list(part), "" if blocks else above)
            continue
        for leader in part:
            heading = Block([leader.message], gist=leader.head)
            files = [list(same) for _, same in groupby(leaders[leader], _PATH)]
            places = [_block([f" {same[0].path}:{_places(same)}"], same, heading) for same in files]
            blocks += [heading, *places, Block(leader.body, heading)]
    return blocks


def _numbered(run: list[Diagnostic]) -> list[Block]:
    """By file, under a list of the messages that many repeat. Empty unless that saves much."""
    if len(run) * _WORTH_A_NUMBER < _WORTH_A_LIST:
        return []
    forms = _forms({each.message for each in run})
    uses = Counter(forms[message][0] for _, message in {(each.path, each.message) for each in run})
    saved = {form: (count - 1) * len(form) for form, count in uses.items() if count >= _SHARED_BY}
    common = {form for form, size in saved.items() if size >= _WORTH_A_NUMBER}
    if sum(saved[form] for form in common) < _WORTH_A_LIST:
        return []
    counts = Counter(form for each in run if (form := forms[each.message][0]) in common).most_common()
    counts.sort(key=lambda pair: not pair[0].startswith(_ERRORS))
    numbers = {form: f"#{n}" for n, (form, _) in enumerate(counts, 1)}
    short = {
        text: f"{numbers[form]} {name}".rstrip() for text, (form, name) in forms.items() if form in common
    }
    listed = [f"{numbers[form]} ({count} times) {form}" for form, count in counts]
    legend = [
        Block([line], worth=VERDICT) for line in ("[frequent messages, given by number below]", *listed)
    ]
    return legend + _by_file(run, "", short)


def _forms(messages: set[str]) -> dict[str, tuple[str, str]]:
    """Each message as (form, name). The name is taken out only where many messages differ in nothing else."""
    pieces = {message: re.split(_QUOTED, message) for message in messages}
    blanked = {text: (f"{p[0]}<name>{p[2]}", p[1]) for text, p in pieces.items() if len(p) == 3}
    variety = Counter(form for form, _ in blanked.values())
    return {
        text: blanked[text] if text in blanked and variety[blanked[text][0]] >= _MANY_NAMES else (text, "")
        for text in messages
    }


def _by_file(run: list[Diagnostic], above: str, numbered: dict[str, str] | None = None) -> list[Block]:
    """`numbered` has the short form of the messages that a list at the top gives in full."""
    alike: dict[object, list[Diagnostic]] = {}
    for each in run:
        alike.setdefault((each.path, each.message, *each.body) if each.movable else each, []).append(each)
    blocks: list[Block] = []
    shown: set[tuple[str, str, str]] = set()
    for path, in_file in groupby(alike.values(), lambda group: group[0].path):
        groups = list(in_file)
        messages = [(numbered or {}).get(group[0].message, group[0].message) for group in groups]
        if len(groups) == 1 and len(groups[0]) == 1:
            (each,) = groups[0]
            blocks.append(_block([f"{path}:{each.place}: {messages[0]}", *_unseen(each, shown)], [each]))
            continue
        severity, heading = "", None
        if blocks or not (above.startswith(path + ": ") and above.endswith(":")):  # "a.c: In function f:"
            severity = _shared_severity(messages)
            heading = Block([f"{path}: {severity.rstrip(': ')}:" if severity else path], worth=HEADING)
            blocks.append(heading)
        for group, message in zip(groups, messages, strict=True):
            row = f" {_places(group)} {message[len(severity) :]}"
            blocks.append(_block([row, *_unseen(group[0], shown)], group, heading))
    return blocks


def _shared_severity(messages: list[str]) -> str:
    severity = next((each for each in _SEVERITIES if messages[0].startswith(each)), "")
    return severity if len(messages) > 1 and all(each.startswith(severity) for each in messages) else ""


def _places(group: list[Diagnostic]) -> str:
    if len(group) == 1:
        return group[0].place
    places = [each.place for each in group]
    if len(set(places)) < len(places):
        places = [place if n == 1 else f"{place} ({n} times)" for place, n in Counter(places).items()]
    return ("," if ":" in places[0] else ", ").join(places)  # bare "1,204" would read as one number


def _unseen(diagnostic: Diagnostic, shown: set[tuple[str, str, str]]) -> list[str]:
    """The body, less its first line if that is source which an earlier diagnostic has just shown."""
    body = diagnostic.body
    if not body or not body[0].startswith(OWN_LINE):
        return body
    source = (diagnostic.path, diagnostic.line, body[0])
    alone = isinstance(body[0], Excerpt) and not "".join(body[1:2]).startswith(OWN_LINE)
    repeated = alone and source in shown
    shown.add(source)
    return body[1:] if repeated else body


def _trim(diagnostics: list[Diagnostic], job: Job) -> list[str]:
    """Take out the lines that this level cuts, if that pays, and return the markers."""
    detailed = [each for each in diagnostics if each.body]
    return _trim_source(detailed, job) + _trim_help(detailed, job)


def _trim_source(detailed: list[Diagnostic], job: Job) -> list[str]:
    quoting = [each for each in detailed if Excerpt in map(type, each.body)]
    bulk = set(quoting) if job.aggressive else _many_alike(quoting)
    bodies: list[list[str]] = []
    removed: list[str] = []
    for each in detailed:
        unwanted = Excerpt if each in bulk else Context
        notes = ("  note: ",) if job.aggressive and each.message.startswith("warning") else ()
        bodies.append([])
        for line in each.body:
            (removed if isinstance(line, unwanted) or line.startswith(notes) else bodies[-1]).append(line)
    distinct = list(set(removed))  # the layout might not have repeated the others
    what = counted(len(removed), "detail line" if job.aggressive else "source line")
    if job.cut(distinct, what) is distinct:
        return []
    for each, body in zip(detailed, bodies, strict=True):
        each.body = body
    return [marks.gap(0, f"{what} from above")]  # each diagnostic still stands for its own lines


def _many_alike(diagnostics: list[Diagnostic]) -> set[Diagnostic]:
    kinds: dict[str, list[Diagnostic]] = {}
    if len(diagnostics) <= _MANY_OTHERS:
        return set()
    kind_of = {text: re.sub(_NAMES_AND_NUMBERS, "", text[:200]) for text in {d.message for d in diagnostics}}
    for each in diagnostics:
        kinds.setdefault(kind_of[each.message], []).append(each)
    return {
        each
        for kind, alike in kinds.items()
        if len(alike) > (_MANY_ERRORS if kind.startswith("error") else _MANY_OTHERS)
        for each in alike[1:]
    }


def _trim_help(detailed: list[Diagnostic], job: Job) -> list[str]:
    """A remark goes when an earlier one says the same, apart from the names that their messages quote."""
    first: dict[str, Diagnostic] = {}
    bodies: dict[Diagnostic, list[str]] = {}
    removed: list[str] = []
    for each in detailed:
        if not any(line.startswith(_REMARKS) for line in each.body):
            continue
        bodies[each] = []
        for block in _remarks(each.body):
            owner = first.setdefault(_template(block, each), each) if _is_prose(block) else each
            is_merged = (owner.path, owner.message, owner.body) == (each.path, each.message, each.body)
            (bodies[each] if is_merged else removed).extend(block)
    if sum(map(len, removed)) < _WORTH_CUTTING:
        return []
    for each, body in bodies.items():
        each.body = body
    return [marks.gap(0, f"{counted(len(removed), 'line')} of help, given once above")]


def _remarks(body: list[str]) -> list[list[str]]:
    blocks: list[list[str]] = []
    for line in body:
        if not blocks or line.startswith(_REMARKS):
            blocks.append([])
        blocks[-1].append(line)
    return blocks


def _is_prose(block: list[str]) -> bool:
    """Whether this is advice or a link, with no source under it. Any other note is a fact about its place."""
    pointing = (line.lstrip(" 0123456789").startswith(("|", "+", "-", "~", ":::")) for line in block)
    is_advice = block[0].startswith("  help: ") or (block[0].startswith(_REMARKS) and "https://" in block[0])
    return is_advice and not any(pointing)


def _template(block: list[str], diagnostic: Diagnostic) -> str:
    text = "\n".join(line.strip() for line in block)
    for name in re.findall(r"`([^`]{1,200})`", diagnostic.message):
        for before, after in ("``", "()"):
            text = text.replace(before + name + after, before + after)
    return text
