"""What shrink saved, from history: what the agent would have received, less what it did and read back."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from heapq import merge
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING

import tomlkit

from shrink.reports.figures import (
    TOKEN_NOTE,
    Table,
    counted,
    estimate_tokens,
    percent,
    printable,
    share,
    size,
    stamp,
    table,
)
from shrink.store import folders, records

if TYPE_CHECKING:
    from shrink.store.records import Record, Sums

ENTRY_FIELDS = (
    "time",
    "kind",
    "rule",
    "level",
    "host",
    "status",
    "raw_bytes",
    "baseline_bytes",
    "shown_bytes",
    "saved_bytes",
)
SUM_FIELDS = (*records.COUNTERS, "saved_bytes", "saved_share")
_OFTEN_RECALLED, _FEWEST_RECALLS = 0.2, 3
_DAY = 86400
_RULES_SHOWN, _DAYS_SHOWN, _BAR_WIDTH = 15, 14, 30


class History:
    """The records since a moment, oldest first. Going through them counts those that are torn."""

    def __init__(self, since: float = 0, tops: Iterable[str] = ()) -> None:
        self.since = since
        found = [
            path for top in tops or folders.existing("STATE") for path in Path(top, "history").glob("*.jsonl")
        ]
        self._days: defaultdict[str, list[Path]] = defaultdict(list)
        self.size = self.torn = 0
        self.unreadable: list[Path] = []
        for path in sorted(found, key=lambda path: path.name):
            if path.stem >= _day(int(since // _DAY)):
                with suppress(OSError):  # a run has just expired it
                    self.size += path.stat().st_size
                    self._days[path.stem].append(path)

    def read(self, advance: Callable[[int], None] = lambda count: None) -> Iterator["Record"]:
        for paths in self._days.values():
            yield from merge(*(self._read_file(path, advance) for path in paths), key=itemgetter("t"))

    def _read_file(self, path: Path, advance: Callable[[int], None]) -> Iterator["Record"]:
        try:
            for line in records.lines(str(path)):
                advance(len(line))
                record = records.parse(line)
                if record is None:
                    self.torn += bool(line.strip())
                elif record["t"] >= self.since:
                    yield record
        except OSError:
            self.unreadable.append(path)


@lru_cache(maxsize=16)
def _day(number: int) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(number * _DAY))


def entry(record: "Record") -> Table:
    """One line of `--history`."""
    baseline, shown = records.sizes(record)
    moment = stamp(record["t"])
    recorded = (record[key] for key in ("kind", "rule", "level", "host", "status", "raw"))
    return dict(zip(ENTRY_FIELDS, (moment, *recorded, baseline, shown, baseline - shown), strict=True))


def summarise(history: Iterable["Record"]) -> Table:
    rules: defaultdict[str, Sums] = defaultdict(records.no_sums)
    days: defaultdict[int, Sums] = defaultdict(records.no_sums)
    # The agents' limits bound how many different savings there can be, however long the history is.
    savings: Counter[int] = Counter()
    levels: dict[str, str] = {}
    under_floor = 0
    for record in history:
        baseline, shown = records.sizes(record)
        records.add(rules[record["rule"]], record, baseline, shown)
        records.add(days[int(record["t"] // _DAY)], record, baseline, shown)
        if record["kind"] == "run":
            savings[baseline - shown] += 1
            levels[record["rule"]] = record["level"]
            under_floor += record.get("floor") is True
    total = _with_saving({key: sum(sums[key] for sums in rules.values()) for key in records.COUNTERS})
    by_rule = [{"rule": rule, **_with_saving(sums)} for rule, sums in sorted(rules.items())]
    return {
        "total": total,
        "estimated_tokens_saved": estimate_tokens(total["saved_bytes"]),
        "median_saved_bytes": _median(savings),
        "unchanged_share": share(total["unchanged"], total["runs"]),
        "under_floor": {"runs": under_floor, "share": share(under_floor, total["runs"])},
        "shown_instead_of_preview": {
            "runs": sum(count for saved, count in savings.items() if saved < 0),
            "bytes": -sum(saved * count for saved, count in savings.items() if saved < 0),
        },
        "rules": sorted(by_rule, key=lambda row: -row["saved_bytes"]),
        "days": [{"day": _day(day), **_with_saving(sums)} for day, sums in sorted(days.items())],
        "often_recalled": list(_often_recalled(rules, levels)),
    }


def _with_saving(sums: "Sums") -> Table:
    saved = sums["baseline_bytes"] - sums["shown_bytes"] - sums["recalled_bytes"]
    return {**sums, "saved_bytes": saved, "saved_share": share(saved, sums["baseline_bytes"])}


def _median(counts: Counter[int]) -> int:
    total, passed, middle = counts.total(), 0, []
    for value, count in sorted(counts.items()):
        middle += [value for place in ((total - 1) // 2, total // 2) if passed <= place < passed + count]
        passed += count
    return sum(middle) // 2


def _often_recalled(rules: dict[str, "Sums"], levels: dict[str, str]) -> Iterator[Table]:
    for rule, level in sorted(levels.items()):
        sums = rules[rule]
        if sums["recalls"] >= max(_FEWEST_RECALLS, _OFTEN_RECALLED * (sums["cuts"] or sums["runs"])):
            softer = {"aggressive": "standard", "standard": "light"}.get(level, "off")
            line = f'{tomlkit.key(["rules", rule, "level"]).as_string()} = "{softer}"'
            yield {"rule": rule, "runs": sums["runs"], "recalls": sums["recalls"], "policy": line}


def lines(report: Table) -> Iterator[str]:
    total = report["total"]
    yield (
        f"Saved {size(total['saved_bytes'])} ({percent(total['saved_share'])}) over "
        f"{counted(total['runs'], 'wrapped command')}: about {report['estimated_tokens_saved']:,} tokens."
    )
    yield from table(
        [
            ["the agent would have received", size(total["baseline_bytes"])],
            ["it received", size(total["shown_bytes"])],
            [f"it read back in {counted(total['recalls'], 'recall')}", size(total["recalled_bytes"])],
            ["median saving per command", size(report["median_saved_bytes"])],
            ["commands left unchanged", percent(report["unchanged_share"])],
            ["too little to gain (limits.min_bytes)", percent(report["under_floor"]["share"])],
        ],
        "<>",
    )
    yield from ["", *_by_rule(report["rules"]), "", *_by_day(report["days"])]
    yield from _advice(report)
    yield from ["", f"{TOKEN_NOTE} Smaller output does not promise a lower bill."]


def _by_rule(rules: list[Table]) -> list[str]:
    rows = [row for place, row in enumerate(rules) if place < _RULES_SHOWN or row["saved_bytes"] < 0]
    more = [f"  and {len(rules) - len(rows)} more in --csv and --json"] if len(rules) > len(rows) else []
    return ["By rule", *_sums_table("rule", rows), *more]


def _sums_table(key: str, sums: list[Table]) -> list[str]:
    rows = [
        [row[key], f"{row['runs']:,}", size(row["baseline_bytes"]), f"{row['recalls']:,}", *_saved(row)]
        for row in sums
    ]
    return table([["", "runs", "baseline", "recalls", "saved", ""], *rows], "<>>>>>")


def _by_day(days: list[Table]) -> list[str]:
    shown = [row for row in days[:-_DAYS_SHOWN] if row["saved_bytes"] < 0] + days[-_DAYS_SHOWN:]
    most = max(1, *(abs(row["saved_bytes"]) for row in shown))
    rows = [[row["day"], *_saved(row), _bar(row["saved_bytes"] / most)] for row in shown]
    scope = f", {len(shown)} of {len(days)}" if len(days) > len(shown) else ""
    return [f"By day (UTC{scope})", *table(rows, "<>><")]


def _saved(row: Table) -> list[str]:
    return [size(row["saved_bytes"]), percent(row["saved_share"])]


def _bar(fraction: float) -> str:
    return ("#" if fraction > 0 else "-") * round(abs(fraction) * _BAR_WIDTH)


def _advice(report: Table) -> Iterator[str]:
    if (fitted := report["shown_instead_of_preview"])["runs"]:
        yield ""
        yield (
            f"In {counted(fitted['runs'], 'run')} the result fitted where the agent would have cut the "
            f"original to a short preview. That counts as a loss of {size(fitted['bytes'])}."
        )
    for row in report["often_recalled"]:
        yield ""
        yield (
            f"{printable(row['rule'])} is often read back ({counted(row['recalls'], 'recall')} in "
            f"{counted(row['runs'], 'run')}). This line at the top of a policy would soften it:"
        )
        yield f"  {printable(row['policy'])}"


def by_user(reports: list[Table]) -> list[Table]:
    return [{"user": each["user"], **each["total"]} for each in reports if "total" in each]


def user_lines(users: list[Table]) -> list[str]:
    saved, baseline = (sum(row[key] for row in users) for key in ("saved_bytes", "baseline_bytes"))
    return [
        f"Saved {size(saved)} ({percent(share(saved, baseline))}) in {counted(len(users), 'account')}.",
        *_sums_table("user", users),
    ]


def history_lines(entries: Iterable[Table]) -> list[str]:
    rows = [
        [
            *(entry[key] for key in ("time", "kind", "rule", "host")),
            "" if entry["status"] is None else str(entry["status"]),
            *(size(entry[key]) for key in ("baseline_bytes", "shown_bytes", "saved_bytes")),
        ]
        for entry in entries
    ]
    return table(
        [["time", "kind", "rule", "host", "status", "baseline", "shown", "saved"], *rows], "<<<<>>>>"
    )
