"""The parts of a self-contained web page with tables and bar charts. It has no script and fetches nothing.

Every function escapes the text that it is given, and passes `Html` through, so parts can be nested.
"""

from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

from shrink.reports.figures import printable

_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<style>
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif; --line: #8884; --tone: #2f7ed8 }
.good { --tone: #2e9e5b } .warning { --tone: #d9930d } .bad { --tone: #d9443f } .quiet { --tone: #8a8f98 }
body { max-width: 72rem; margin: 1.5rem auto; padding: 0 1.5rem }
h1 { margin: 0 } h2 { margin: 2rem 0 .5rem } h3 { margin: 0; font-size: 1.05rem }
p { margin: .4rem 0; overflow-wrap: anywhere } a { color: inherit } .note { opacity: .72 }
code, pre { background: #8882; border-radius: 3px; padding: .05rem .3rem; font-size: .9em }
pre { padding: .6rem; white-space: pre-wrap }
.tiles { display: flex; flex-wrap: wrap; gap: .75rem; margin: 1rem 0 }
.tiles div { flex: 1 1 8rem; padding: .5rem .8rem; background: #8881; border-top: 3px solid var(--tone) }
.tiles b { display: block; font-size: 1.6rem }
section { margin: .75rem 0; padding: .6rem .9rem; background: #8881; border-left: 3px solid var(--tone) }
summary { padding: .3rem 0 }
.wide { overflow-x: auto } table { border-collapse: collapse; width: 100% }
th, td { text-align: left; vertical-align: top; padding: .25rem .6rem; border-bottom: 1px solid var(--line) }
.prose { overflow-wrap: anywhere; min-width: 14rem } .name { white-space: nowrap }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
.bar { height: .85rem; min-width: 1px; margin-top: .3rem; background: var(--tone) }
td:has(.bar) { width: 38%; min-width: 8rem }
</style>"""
_COLUMNS = {"<": "prose", "=": "name", ">": "number"}


class Html(str):
    """Markup that is safe to put on a page as it is."""


class Bar(NamedTuple):
    label: str
    value: float
    figure: str  # the value as people read it
    tone: str = ""  # good, warning, bad or quiet; a negative value is bad


def text(value: str) -> Html:
    if isinstance(value, Html):
        return value
    return Html("\n".join(escape(printable(line)) for line in value.split("\n")))


def tag(name: str, *children: str, **attributes: str) -> Html:
    """`kind` stands for the attribute `class`."""
    given = {"class" if key == "kind" else key: value for key, value in attributes.items() if value}
    pairs = "".join(f' {key}="{escape(value)}"' for key, value in given.items())
    return Html(f"<{name}{pairs}>{''.join(map(text, children))}</{name}>")


def paragraph(sentence: str, kind: str = "") -> Html:
    """What stands between backticks is shown as code."""
    parts = sentence.split("`")
    return tag(
        "p", *(tag("code", part) if place % 2 else part for place, part in enumerate(parts)), kind=kind
    )


def tiles(figures: Iterable[tuple[str, str, str]]) -> Html:
    """Headline figures side by side, each as its value, label and tone."""
    return tag(
        "div", *(tag("div", tag("b", each), label, kind=tone) for each, label, tone in figures), kind="tiles"
    )


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], columns: str) -> Html:
    """`columns` has a letter for each: `<` for prose, `=` for a name that never breaks, `>` for a number."""

    def row(cell: str, values: Sequence[str]) -> Html:
        return tag(
            "tr", *(tag(cell, each, kind=_COLUMNS[side]) for each, side in zip(values, columns, strict=True))
        )

    head = [row("th", headings)] if headings else []
    return tag("div", tag("table", *head, *(row("td", each) for each in rows)), kind="wide")


def bar(fraction: float, tone: str = "") -> Html:
    """One bar, for a table's cell."""
    return tag(
        "div", kind=f"bar {'bad' if fraction < 0 else tone}".strip(), style=f"width: {abs(fraction):.1%}"
    )


def chart(bars: Sequence[Bar], whole: float = 0) -> Html:
    """Bars on one scale, on which `whole`, or else the largest value, fills the width."""
    most = whole or max((abs(each.value) for each in bars), default=0) or 1
    return table((), ([each.label, each.figure, bar(each.value / most, each.tone)] for each in bars), "<><")


def folded(summary: str, *children: str) -> Html:
    return tag("details", tag("summary", summary), *children)


def document(title: str, parts: Iterable[str]) -> str:
    """In ASCII, so that the page is right in whatever encoding it is written."""
    whole = "\n".join([_HEAD, tag("title", title), tag("h1", title), *map(text, parts), "</html>"])
    return whole.encode("ascii", "xmlcharrefreplace").decode()
