"""The reach report as a web page. It names agents, rules and programs, but no arguments or content."""

from collections.abc import Iterator

from shrink.reports import page
from shrink.reports.figures import Table, percent, size
from shrink.reports.page import Bar
from shrink.reports.reach import summary, text
from shrink.reports.reach.report import VERDICTS

_TONES = dict(zip(VERDICTS, ("quiet", "warning", "good"), strict=True))


def document(report: Table) -> str:
    if not report["verdict"]:
        return page.document("Where the tokens go", [page.paragraph("No tool results were found.")])
    return page.document("Where the tokens go", [*_answer(report), *_costs(report), *_output(report)])


def _answer(report: Table) -> Iterator[str]:
    saving = report["saving"]
    tiles = [
        (percent(saving["share_of_tool_output"]), "of tool output removed", "quiet"),
        (f"{saving['changed_results']:,}", "results changed", "quiet"),
    ]
    if report["bill"]:
        best = report["levers"][0]
        tiles[:0] = [
            (percent(best["share"]), f"of cost, estimated: {best['action']}", "good"),
            (
                percent(report["bill"]["saving"]),
                "of cost saved by the filters, estimated",
                _TONES[report["verdict"]],
            ),
        ]
    yield page.paragraph(" ".join([summary.heading(report), *summary.unread(report["read"])]), "note")
    yield page.tiles(tiles)
    sentences = [summary.verdict(report), " ".join(summary.effect(report)), *summary.comparison(report)]
    yield page.tag(
        "section",
        *map(page.paragraph, [*sentences, summary.next_step(report)]),
        kind=_TONES[report["verdict"]],
    )


def _costs(report: Table) -> Iterator[str]:
    if not report["bill"]:
        return
    yield page.tag("h2", "Where the cost goes")
    yield _bill(report)
    note = "The opening is the system prompt, the tools and the first prompt. Prose includes reasoning."
    yield page.paragraph(" ".join([note, summary.PRICES]), "note")
    yield from map(page.paragraph, summary.cold_caches(report))
    yield page.tag("h2", "Levers")
    yield page.paragraph(
        "Each is an estimate of the cost that it would save alone, so they do not add up.", "note"
    )
    yield _levers(report["levers"])
    yield page.tag("h2", "By agent")
    headings, *rows = text.cost_rows(report, report["agents"])
    yield page.table(headings, rows, "=>>>>>>=")
    for each in report["agents"]:
        if each["bill"] and len(report["agents"]) > 1:
            yield page.folded(
                f"The cost and the levers of {each['agent']}", _bill(each), _levers(each["levers"])
            )


def _bill(sums: Table) -> str:
    shares = sums["bill"]
    return page.chart(
        [Bar(label, shares[part], percent(shares[part])) for part, label in summary.PARTS.items()]
    )


def _levers(levers: list[Table]) -> str:
    most = max(abs(each["share"]) for each in levers) or 1
    rows = (
        [
            page.tag(
                "div",
                page.tag("b", each["action"]),
                page.paragraph(each["catch"], "note"),
                *(page.tag("p", page.tag("code", line)) for line in each["policy"].splitlines()),
            ),
            percent(each["share"]),
            page.bar(each["share"] / most, "good"),
        ]
        for each in levers
    )
    return page.table((), rows, "<><")


def _output(report: Table) -> Iterator[str]:
    yield page.tag("h2", "Where the tool output comes from")
    groups = [(label, report["split"][group]) for group, label in text.GROUPS.items()]
    yield page.chart([Bar(label, sums["bytes"], size(sums["bytes"])) for label, sums in groups])
    for title, entries, label, key, tone in (
        ("Rules that remove most", report["rules"], "rule", "saved_bytes", "good"),
        ("Largest commands with no rule", report["no_rule"], "program", "bytes", "quiet"),
    ):
        if bars := [Bar(each[label], each[key], size(each[key]), tone) for each in entries if each[key]]:
            yield from (page.tag("h2", title), page.chart(bars))
