"""The fleet report for a terminal, a browser or a spreadsheet."""

from collections.abc import Iterator
from typing import TextIO

from shrink.reports import page
from shrink.reports.figures import Table, counted, percent, printable, share, size, table, write_csv
from shrink.reports.page import Bar, tag

_FIRST_ACCOUNTS, _FIRST_ROWS = 5, 20
_SHORT_HASH = 12
_AGES = {"under a day": 1, "1 to 7 days": 7, "7 to 30 days": 30, "over 30 days": float("inf")}
_RULE_HEADINGS = ("rule", "runs", "recalls", "recall rate", "saved", "share")
_CSV_FIELDS = "machine status findings user host machine_id time age_days last_used version org_digest"
_CSV_SUMS = "runs recalls baseline_bytes saved_bytes"


def _summary(report: Table) -> list[str]:
    labels = {"drifted": "drifted", "inactive": "inactive", "failed": "failing a check", "stale": "stale"}
    counts = [f"{len(report[key]):,} {label}" for key, label in labels.items()]
    counts += [f"{len(report['missing']):,} never reported"] if report["missing"] else []
    digest = (report["org_digest"] or "unknown")[:_SHORT_HASH]
    origin = "approved" if report["org_digest_given"] else "most common"
    saved, baseline = _saving(report)
    has_gains = any(row["runs"] is not None for row in report["accounts"])
    return [
        f"{counted(report['machines'], 'account')} on {counted(report['hosts'], 'machine')}, "
        f"{report['audits']:,} with an audit: {', '.join(counts)}.",
        f"The {origin} org digest is {digest}. "
        + (
            f"Saved {size(saved)} of {size(baseline)}."
            if has_gains
            else "No `shrink gain --json` was collected."
        ),
    ]


def _saving(report: Table) -> list[int]:
    return [sum(row[key] for row in report["rules"]) for key in ("saved_bytes", "baseline_bytes")]


def _age(row: Table) -> str:
    if (days := row.get("age_days")) is None:
        return "no date" if "age_days" in row else ""
    if days < -1:
        return "in the future"
    return f"{counted(int(days), 'day') if days >= 1 else counted(max(int(days * 24), 0), 'hour')} old"


def _affected(cause: Table) -> list[list[str]]:
    return [[each["machine"], _age(each), each["detail"]] for each in cause["accounts"]]


def _tallies(report: Table) -> dict[str, dict[str, int]]:
    ages = dict.fromkeys([*_AGES, "no date"], 0)
    for days in (row["age_days"] for row in report["accounts"]):
        ages["no date" if days is None else next(label for label, most in _AGES.items() if days < most)] += 1
    return {
        "Age of reports": {label: count for label, count in ages.items() if count},
        "Versions": report["versions"],
        "Org digests": {digest[:_SHORT_HASH]: count for digest, count in report["digests"].items()},
    }


def _rule(row: Table) -> list[str]:
    counts = (f"{row['runs']:,}", f"{row['recalls']:,}", percent(row["recall_rate"]))
    return [row["rule"], *counts, size(row["saved_bytes"]), percent(row["saved_share"])]


def lines(report: Table) -> Iterator[str]:
    yield from map(printable, _summary(report))
    for cause in report["causes"]:
        rows, note = _affected(cause), "" if cause["is_finding"] else " (not a finding)"
        yield from ["", printable(f"{cause['count']:,} x {cause['title']}{note}"), f"  Fix: {cause['fix']}"]
        yield from _some(rows[: _FIRST_ROWS // 2], len(rows), "<><")
    for title, tally in _tallies(report).items():
        rows = [[name, f"{count:,}"] for name, count in tally.items()]
        yield from ["", title, *_some(rows[:_FIRST_ROWS], len(rows), "<>")] if rows else ()
    if rules := report["rules"]:  # one that loses bytes is shown however many come before it
        rows = [
            _rule(row) for place, row in enumerate(rules) if place < _FIRST_ROWS or row["saved_bytes"] < 0
        ]
        yield from ["", "Savings by rule", *_some([list(_RULE_HEADINGS), *rows], len(rules) + 1, "<>>>>>")]


def _some(rows: list[list[str]], total: int, align: str) -> list[str]:
    more = [f"  and {total - len(rows):,} more in --html and --json"] if total > len(rows) else []
    return [*table(rows, align), *more]


def web_page(report: Table) -> str:
    return page.document("shrink fleet", [*_overview(report), *_causes(report), *_inventory(report)])


def _overview(report: Table) -> Iterator[str]:
    statuses, (saved, baseline) = [row["status"] for row in report["accounts"]], _saving(report)
    yield page.paragraph(f"As of {report['time']}. " + " ".join(_summary(report)), "note")
    problems = (
        (statuses.count("finding"), "accounts with a finding"),
        (len(report["stale"]), "stale reports"),
        (len(report["missing"]), "machines that never reported"),
        (len(report["skipped"]), "reports not read"),
    )
    yield page.tiles(
        [
            (f"{statuses.count('ok'):,}", f"of {counted(len(statuses), 'account')} sound", "good"),
            *((f"{count:,}", label, "bad" if count else "quiet") for count, label in problems),
            *([(size(saved), f"saved ({percent(share(saved, baseline))})", "")] if baseline else []),
        ]
    )
    bars = [
        Bar(
            tag("a", cause["title"], href=f"#cause-{place}"),
            cause["count"],
            f"{cause['count']:,}",
            _tone(cause),
        )
        for place, cause in enumerate(report["causes"])
    ]
    yield tag("h2", "Causes")
    yield page.chart(bars[:_FIRST_ROWS]) if bars else page.paragraph("Nothing needs attention.")
    if len(bars) > _FIRST_ROWS:
        yield page.paragraph(f"{len(bars) - _FIRST_ROWS:,} more follow below.", "note")


def _tone(cause: Table) -> str:
    return "bad" if cause["is_finding"] else "quiet"


def _causes(report: Table) -> Iterator[str]:
    yield tag("h2", "What to do") if report["causes"] else ""
    for place, cause in enumerate(report["causes"]):
        rows = _affected(cause)
        first, rest = rows[:_FIRST_ACCOUNTS], rows[_FIRST_ACCOUNTS:]
        yield tag(
            "section",
            tag(
                "h3",
                f"{cause['count']:,} × {cause['title']}",
                "" if cause["is_finding"] else " (not a finding)",
            ),
            page.paragraph(f"Fix: {cause['fix']}"),
            page.table((), first, "==<"),
            page.folded(f"{len(rest):,} more", page.table((), rest, "==<")) if rest else "",
            kind=_tone(cause),
            id=f"cause-{place}",
        )


def _inventory(report: Table) -> Iterator[str]:
    if rules := report["rules"]:
        most = max(1, *(abs(row["saved_bytes"]) for row in rules))
        rows = ([*_rule(row), page.bar(row["saved_bytes"] / most)] for row in rules)
        yield from (tag("h2", "Savings by rule"), page.table((*_RULE_HEADINGS, ""), rows, "<>>>>><"))
    for title, tally in _tallies(report).items():
        if tally:
            yield from (tag("h2", title), page.chart([Bar(name, n, f"{n:,}") for name, n in tally.items()]))
    accounts = (
        [row["machine"], row["status"], _age(row), (row["last_used"] or "")[:10], row["version"]]
        for row in report["accounts"]
    )
    yield tag("h2", "Every account")
    headings = ("account", "status", "report", "last used", "version")
    yield page.folded(counted(report["machines"], "account"), page.table(headings, accounts, "====="))


def spreadsheet(report: Table, out: TextIO) -> None:
    """A row for each account, each machine that never reported, and each report that was not read."""
    fields = [*_CSV_FIELDS.split(), *_CSV_SUMS.split(), "file"]
    rows = [
        *({**row, "findings": "; ".join(row["findings"])} for row in report["accounts"]),
        *({"machine": name, "status": "never reported"} for name in report["missing"]),
        *(
            {"status": "not read", "findings": each["reason"], "file": each["file"]}
            for each in report["skipped"]
        ),
    ]
    write_csv(out, fields, (dict.fromkeys(fields) | row for row in rows))
