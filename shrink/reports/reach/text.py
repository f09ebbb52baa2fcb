"""The reach report for a terminal."""

from collections.abc import Iterator

from shrink.reports.figures import TOKEN_NOTE, Table, counted, percent, printable, share, size, table
from shrink.reports.reach import summary
from shrink.reports.reach.reading import HITS, KINDS, STRINGS

FIRST_SCREEN = 25  # lines
_MOST_AGENTS, _MOST_LEVERS = 5, 4
_BAR_WIDTH = 40
GROUPS = {
    "shell_reached": "shell that shrink reaches",
    "shell_raw": "shell left raw",
    "native_search": "native search",
    "native_reads": "native reads",
    "other_tools": "other tools",
}


def first_screen(report: Table) -> list[str]:
    agents = report["agents"]
    costs = table(cost_rows(report, agents[:_MOST_AGENTS]), "<>>>>>><") if report["bill"] else []
    top = [summary.heading(report), *summary.unread(report["read"]), ""]
    top += [*costs, *summary.cold_caches(report), *summary.effect(report), *summary.comparison(report), ""]
    end = [summary.verdict(report), summary.next_step(report)]
    end += [f"{summary.PRICES} More: --verbose." if costs else "More: --verbose."]
    room = min((FIRST_SCREEN - len(top) - len(end) - 2) // 2, _MOST_LEVERS)
    best = [lever for lever in report["levers"] if lever["share"] > 0][:room]
    levers = ["Best levers, by the estimated share of cost that each would save", *_levers(best), ""]
    return [printable(line) for line in (*top, *(levers if best else ()), *end)]


def cost_rows(report: Table, agents: list[Table]) -> list[list[str]]:
    def row(name: str, sums: Table) -> list[str]:
        if not sums["bill"]:
            return [name, *["-"] * (len(summary.PARTS) + 1), "no tokens recorded by request"]
        shares = [f"{sums['bill'][part]:.0%}" for part in summary.PARTS]
        return [name, *shares, percent(sums["bill"]["saving"]), summary.erased_by(sums["cost"])]

    rows = [row(each["agent"], each) for each in agents] + [row("all", report)] * (len(report["agents"]) > 1)
    return [["cost of", *summary.PARTS.values(), "shrink saves", "erased by extra"], *rows]


def _levers(levers: list[Table]) -> Iterator[str]:
    for lever in levers:
        policy = "; ".join(lever["policy"].splitlines())
        yield f"{percent(lever['share']):>7}  {lever['action']}" + (f":  {policy}" if policy else "")
        yield f"{'':7}  {lever['catch']}"


def details(report: Table) -> Iterator[str]:
    for each in report["agents"]:
        if each["levers"]:
            yield from ["", f"Levers for {each['agent']}, by the estimated share of its cost"]
            rows = [[percent(lever["share"]), lever["action"], lever["policy"]] for lever in each["levers"]]
            yield from table(
                [*rows, [percent(each["cost"]["cold_cache"]), "(goes on cold caches)", ""]], "><<"
            )
    if len(report["agents"]) > _MOST_AGENTS and report["bill"]:
        yield from ["", *table(cost_rows(report, report["agents"]), "<>>>>>><")]
    if report["levers"]:
        yield from [
            "",
            "Every lever, with its catch. They overlap, so they do not add up.",
            *_levers(report["levers"]),
        ]
    yield from ["", *_by_agent(report), "", *_chart(report), *_opt_ins(report), *_losses(report["harm"])]
    yield from ["", "The shell's output in detail", *table(list(_split(report)), "<>>>")]
    yield from ["", "What the filters would remove", *_saving(report["saving"]), *_estimate(report)]
    yield from _ranking("Rules that save most", report["rules"], "rule")
    yield from _ranking("Largest commands with no rule", report["no_rule"], "program")
    reruns = report["raw_reruns"]
    yield from ["", f"Raw reruns after a shrunk result: {reruns['calls']:,} ({size(reruns['bytes'])})"]
    yield skipped(report["read"])


def skipped(read: Table) -> str:
    return (
        f"Skipped: {counted(read['torn_lines'], 'torn line')}, {counted(read['unknown_lines'], 'line')} of "
        f"other kinds, {counted(read['unreadable_transcripts'], 'unreadable transcript')}."
    )


def _by_agent(report: Table) -> list[str]:
    def row(name: str, output: int, changed: int, removed: float, sums: Table) -> list[str]:
        harms = [sums["harm"][kind] for kind in KINDS]
        kept = [
            f"{each['kept']:.2%} of {each['count']:,}" if each["count"] else "none seen" for each in harms
        ]
        return [name, size(output), f"{changed:,}", percent(removed), *kept, sums["verdict"] or ""]

    saving = report["saving"]
    rows = [
        row(each["agent"], each["bytes"], each["changed_results"], each["share_saved"], each)
        for each in report["agents"]
    ]
    if len(rows) > 1:
        output = report["tool_output"]["bytes"]
        rows.append(row("all", output, saving["changed_results"], saving["share_of_tool_output"], report))
    heading = ["agent", "output", "results changed", "removed", "used strings kept", "followed hits kept", ""]
    return [
        *table([heading, *rows], "<>>>>><"),
        "  A used string is a name or path that the agent went on to type; a followed hit, a line it opened.",
    ]


def _chart(report: Table) -> list[str]:
    total = report["tool_output"]["bytes"] or 1

    def bar(sums: Table) -> str:
        width, removed = (int(_BAR_WIDTH * sums[key] / total + 0.5) for key in ("bytes", "saved_bytes"))
        return "#" * (width - removed) + "-" * removed

    groups = [(label, report["split"][group]) for group, label in GROUPS.items()]
    rows = [[label, percent(sums["share"]), bar(sums)] for label, sums in groups]
    return ["Where the bytes go (# stays, - is removed)", *table(rows, "<><")]


def _opt_ins(report: Table) -> list[str]:
    def row(label: str, sums: Table) -> list[str]:
        saving = sums["saving"]
        lost = [f"{sums['harm'][kind]['lost']:,}" for kind in KINDS]
        return [label, f"{saving['changed_results']:,}", percent(saving["share_of_tool_output"]), *lost]

    rows = [row(each["keys"], each) for each in report["opt_ins"]]
    heading = [["", "results changed", "removed", "strings lost", "hits lost"], row("as it is", report)]
    return ["", "What each opt-in would add, and cost", *table([*heading, *rows], "<>>>>")] if rows else []


def _losses(sums: Table) -> Iterator[str]:
    if not sums["rules"]:
        return
    yield from ["", "What the agent would have had to recall"]
    rows = [
        [each["rule"], counted(each[STRINGS], "used string"), counted(each[HITS], "followed hit")]
        for each in sums["rules"]
    ]
    for row, each in zip(table(rows, "<>>"), sums["rules"], strict=True):
        yield row
        examples = [[example["lost"], "from", example["command"]] for example in each.get("examples", ())]
        yield from (f"  {line}" for line in table(examples, "<<<"))


def _split(report: Table) -> Iterator[list[str]]:
    def row(label: str, sums: Table) -> list[str]:
        return [label, f"{sums['calls']:,}", size(sums["bytes"]), percent(sums["share"])]

    yield ["", "calls", "output", "share"]
    for group in ("shell_reached", "shell_raw"):
        yield row(GROUPS[group], report["split"][group])
        yield from (row(f"  {reason}", sums) for reason, sums in report[group].items() if sums["calls"])


def _estimate(report: Table) -> Iterator[str]:
    if (estimate := report["estimate"])["bytes"]:
        yield f"  Not counted: {size(estimate['bytes'])} was recorded in part, or mixed with other output."
        yield f"  At each rule's own rate, an estimated {percent(estimate['share_saved'])} more would go."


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
