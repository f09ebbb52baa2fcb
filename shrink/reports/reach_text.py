"""The reach report for a terminal."""

from collections.abc import Iterator

from shrink.reports import replay
from shrink.reports.figures import TOKEN_NOTE, counted, percent, share, size, table
from shrink.reports.reach import LEAST_INPUT_SHARE, WORTH_LITTLE, Table

_FEW_RESULTS = 100
_GROUPS = {
    "shell_reached": "shell that shrink reaches",
    "shell_raw": "shell left raw",
    "native_search": "native search",
    "native_reads": "native reads",
    "other_tools": "other tools",
}


def lines(report: Table) -> Iterator[str]:
    yield from _heading(report)
    yield from ["", "Where the tool output came from", *table(list(_split(report)), "<>>>")]
    yield from ["", "What the filters would remove", *_saving(report["saving"])]
    yield from _ranking("Rules that save most", report["rules"], "rule")
    yield from _ranking("Largest commands with no rule", report["no_rule"], "program")
    reruns = report["raw_reruns"]
    yield from ["", f"Raw reruns after a shrunk result: {reruns['calls']:,} ({size(reruns['bytes'])})", ""]
    if "without_policy" in report:
        before = report["without_policy"]
        change = report["saving"]["bytes"] - before["saving"]["bytes"]
        yield (
            f"The policy in force saves {size(before['saving']['bytes'])} ({before['verdict']}). "
            f"{report['policy']} saves {size(abs(change))} {'less' if change < 0 else 'more'}."
        )
    yield from _verdict(report)


def skipped(read: Table) -> str:
    return (
        f"Skipped: {counted(read['torn_lines'], 'torn line')}, {counted(read['unknown_lines'], 'line')} of "
        f"other kinds, {counted(read['unreadable_transcripts'], 'unreadable transcript')}."
    )


def _heading(report: Table) -> Iterator[str]:
    output = report["tool_output"]
    agents = ", ".join(f"{each['agent']} {size(each['bytes'])}" for each in report["agents"])
    yield (
        f"{counted(report['read']['transcripts'], 'transcript')}, {counted(output['calls'], 'tool result')}, "
        f"{size(output['bytes'])} of output ({agents})."
    )
    yield skipped(report["read"])


def _split(report: Table) -> Iterator[list[str]]:
    def row(label: str, sums: Table) -> list[str]:
        return [label, f"{sums['calls']:,}", size(sums["bytes"]), percent(sums["share"])]

    yield ["", "calls", "output", "share"]
    for group, label in _GROUPS.items():
        yield row(label, report["split"][group])
        yield from (
            row(f"  {reason}", sums) for reason, sums in report.get(group, {}).items() if sums["calls"]
        )


def _saving(saving: Table) -> list[str]:
    rows = [["tool output", size(saving["bytes"]), percent(saving["share_of_tool_output"]), ""]]
    for label, saved, spent in (
        ("fresh input", saving["estimated_fresh_tokens_saved"], saving["fresh_input_tokens"]),
        ("cache reads", saving["estimated_cache_read_tokens_saved"], saving["cache_read_tokens"]),
    ):
        part = (
            [percent(min(share(saved, spent), 1)), f"of {spent:,} recorded"]
            if spent
            else ["", "none recorded"]
        )
        rows.append([label, f"about {saved:,} tokens", *part])
    return [*table(rows, "<>><"), f"  {TOKEN_NOTE}"]


def _ranking(title: str, entries: list[Table], label: str) -> list[str]:
    rows = [
        [
            entry[label],
            counted(entry["calls"], "call"),
            (f"{size(entry['saved_bytes'])} of " if label == "rule" else "") + size(entry["bytes"]),
            entry.get("largest", ""),
        ]
        for entry in entries
    ]
    return ["", title, *table(rows, "<>><")] if rows else []


def _verdict(report: Table) -> Iterator[str]:
    saving, reached = report["saving"], report["shell_reached"]
    removed = percent(saving["share_of_tool_output"])
    yield f"Verdict: {report['verdict']}. shrink would remove {removed} of this tool output."
    if report["verdict"] == "not worth it" and saving["share_of_tool_output"] >= WORTH_LITTLE:
        yield f"That is under {LEAST_INPUT_SHARE:.0%} of the input tokens."
    if unmeasured := reached[replay.PARTIAL]["share"] + reached[replay.MIXED]["share"]:
        yield f"Another {percent(unmeasured)} is in reach but cannot be replayed, and counts as no saving."
    if reached[replay.SHRUNK]["calls"]:
        yield "shrink was already at work here, so this is only what is left; see `shrink gain`."
    if report["tool_output"]["calls"] < _FEW_RESULTS:
        yield "This is a small sample; look again after more sessions."
    yield "Smaller output leaves more room in the context. It does not promise a lower bill."
