"""The sentences that answer: what shrink would save and risk, the verdict, and what to do next."""

from collections.abc import Iterator

from shrink.reports.figures import Table, counted, percent, size
from shrink.reports.reach import bill
from shrink.reports.reach.report import BY_COST, COMPACTION, FILTERS, NOT_WORTH_IT

PARTS = dict(zip(bill.PARTS, ("opening", "tool output", "tool calls", "prose", "other"), strict=True))
PRICES = (
    f"Costs are estimates, at input 1, cache read {bill.CACHE_READ}, cache write {bill.CACHE_WRITE}, "
    "output 5 or 6."
)
_FEW_RESULTS = 100


def heading(report: Table) -> str:
    read, output = report["read"], report["tool_output"]
    return (
        f"{counted(read['transcripts'], 'transcript')}, {counted(output['calls'], 'tool result')}, "
        f"{size(output['bytes'])} of output."
        + (" This is a small sample." if output["calls"] < _FEW_RESULTS else "")
    )


def unread(read: Table) -> Iterator[str]:
    if count := read["unreadable_transcripts"]:
        yield f"Not read: {counted(count, 'damaged or unreadable transcript')}."


def cold_caches(report: Table) -> Iterator[str]:
    if report["cost"] and (cold := report["cost"]["cold_cache"]):
        yield f"Cold caches, as after a break, are {percent(cold)} of the cost. Only habits change that."


def effect(report: Table) -> Iterator[str]:
    saving, harm, cost = report["saving"], report["harm"], report["cost"]
    strings, hits = (
        f"{harm[kind]['lost']:,} of {harm[kind]['count']:,}" for kind in ("used_strings", "followed_hits")
    )
    yield (
        f"shrink would change {counted(saving['changed_results'], 'result')}, and remove "
        f"{percent(saving['share_of_tool_output'])} of the tool output ({size(saving['bytes'])})."
    )
    yield f"It would cut {strings} strings and {hits} lines of files that the agent went on to use."
    if cost and (cost["already_saved"] or cost["reading_back"]):
        yield (
            f"Where installed, it saved {percent(cost['already_saved'])} of the cost; recalls and raw reruns "
            f"took {counted(cost['turns_reading_back'], 'turn')}, or {percent(cost['reading_back'])}."
        )


def erased_by(cost: Table) -> str:
    """The extra turns that would cost as much as the filters save."""
    turns, rate = cost["turns_to_erase"], cost["turns_to_erase_per_100_changed"]
    if turns is None:
        return ""
    return counted(round(turns), "turn") + ("" if rate is None else f" ({rate} per 100 changes)")


def comparison(report: Table) -> Iterator[str]:
    if before := report.get("without_policy"):
        change = report["saving"]["bytes"] - before["saving"]["bytes"]
        yield (
            f"The policy in force saves {size(before['saving']['bytes'])} ({before['verdict']}). "
            f"{report['policy']} saves {size(abs(change))} {'less' if change < 0 else 'more'}."
        )
    previews = [
        f"{percent(lever['share'])} of {each['agent']}'s cost at {each['compact_at']:,}"
        for each in report["agents"]
        for lever in each["levers"]
        if lever["name"] == COMPACTION and each["compact_at"]
    ]
    if previews:
        yield f"The policy's compact_at would save an estimated {', and '.join(previews)}."


def verdict(report: Table) -> str:
    if not report["bill"]:
        return f"Verdict: {report['verdict']}. No cost can be modelled, so this goes by bytes alone."
    saving, best = percent(report["bill"]["saving"]), report["levers"][0]
    more = f"; the best lever, {percent(best['share'])}" if _leads(best) else ""
    return f"Verdict: {report['verdict']}. The filters save an estimated {saving} of the cost{more}."


def _leads(lever: Table) -> bool:
    return bool(lever["name"] != FILTERS and lever["share"] >= BY_COST[0])


def next_step(report: Table) -> str:
    agents = report["agents"]
    levers = [(lever, each) for each in agents for lever in each["levers"] if lever["policy"]]
    if levers:
        best, helped = max(levers, key=lambda pair: pair[0]["share"] * pair[1]["cost"]["input_tokens"])
        if _leads(best):
            return f"Next: put `{best['policy']}` in your policy, and run `shrink install {helped['agent']}`."
    if worth := [
        each["agent"] for each in agents if each["verdict"] != NOT_WORTH_IT and not each["installed"]
    ]:
        return f"Next: `shrink install {' '.join(worth)}`."
    if any(each["installed"] for each in agents):
        return "Next: `shrink gain` shows what each rule has saved, and which are often read back."
    return "Next: `shrink reach --show-commands` shows which commands print the most."
