"""What shrink saved, from history: what the agent would have received, less what it did and read back."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from heapq import merge
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import tomlkit

from shrink.reports.figures import estimate_tokens, share
from shrink.store import folders, records

if TYPE_CHECKING:
    from shrink.store.records import Record, Sums

Table = dict[str, Any]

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


class History:
    """The records since a moment, oldest first. Going through them counts those that are torn."""

    def __init__(self, since: float = 0) -> None:
        self.since = since
        found = [path for top in folders.existing("STATE") for path in Path(top, "history").glob("*.jsonl")]
        self._days: defaultdict[str, list[Path]] = defaultdict(list)
        self.size = self.torn = 0
        self.unreadable: list[Path] = []
        for path in sorted(found, key=lambda path: path.name):
            if path.stem >= _day(int(since // _DAY)):
                with suppress(OSError):  # a run has just expired it
                    self.size += path.stat().st_size
                    self._days[path.stem].append(path)

    def read(self, advance: Callable[[int], None] = lambda size: None) -> Iterator["Record"]:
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
    moment = datetime.fromtimestamp(record["t"], UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    recorded = (record[key] for key in ("kind", "rule", "level", "host", "status", "raw"))
    return dict(zip(ENTRY_FIELDS, (moment, *recorded, baseline, shown, baseline - shown), strict=True))


def summarise(history: Iterable["Record"]) -> Table:
    rules: defaultdict[str, Sums] = defaultdict(records.no_sums)
    days: defaultdict[int, Sums] = defaultdict(records.no_sums)
    # The agents' limits bound how many different savings there can be, however long the history is.
    savings: Counter[int] = Counter()
    levels: dict[str, str] = {}
    for record in history:
        baseline, shown = records.sizes(record)
        records.add(rules[record["rule"]], record, baseline, shown)
        records.add(days[int(record["t"] // _DAY)], record, baseline, shown)
        if record["kind"] == "run":
            savings[baseline - shown] += 1
            levels[record["rule"]] = record["level"]
    total = _with_saving({key: sum(sums[key] for sums in rules.values()) for key in records.COUNTERS})
    by_rule = [{"rule": rule, **_with_saving(sums)} for rule, sums in sorted(rules.items())]
    return {
        "total": total,
        "estimated_tokens_saved": estimate_tokens(total["saved_bytes"]),
        "median_saved_bytes": _median(savings),
        "unchanged_share": share(total["unchanged"], total["runs"]),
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
