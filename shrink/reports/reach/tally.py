"""The sums of a reach report, in all and for each agent."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from shrink.hostkit.events import Compaction, Context, NewSession, Piece, Request, Stamp
from shrink.reports.figures import Table, estimate_tokens, share
from shrink.reports.reach import bill, replay
from shrink.reports.reach.bill import Turn
from shrink.reports.reach.reading import COUNTS, KINDS, Call, Digest, Effect
from shrink.store import records

GROUPS = ("shell_reached", "shell_raw", "native_search", "native_reads", "other_tools")
_LISTED = 10


@dataclass
class Amount:
    calls: int = 0
    bytes: int = 0
    saved: int = 0
    largest: tuple[int, str] = (0, "")

    def add(self, size: int, saved: int = 0, line: str = "", calls: int = 1) -> None:
        self.calls += calls
        self.bytes += size
        self.saved += saved
        self.largest = max(self.largest, (size, line))

    def sums(self) -> Table:
        return {"calls": self.calls, "bytes": self.bytes}


@dataclass
class Outcome:
    """What one policy would have done."""

    changed: int = 0
    saved: int = 0
    reread: int = 0  # tokens that later requests would not have read from the cache
    cost: float = 0  # of the saved bytes
    one_more_turn: float = 0  # the cost of one after each changed result that has a price
    priced: int = 0
    exposed: Counter[str] = field(default_factory=Counter)  # the uses of changed results, by KINDS
    lost: Counter[tuple[str, str]] = field(default_factory=Counter)  # by rule and kind
    examples: dict[str, list[Table]] = field(default_factory=dict)
    by_program: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))  # with no rule

    def add(self, call: Call, effect: Effect, turn: Turn, is_new: bool) -> None:
        self.cost += effect.saved * turn.byte_price
        self.reread += estimate_tokens(effect.saved) * turn.rereads
        if call.portions[0].reason == replay.NO_RULE:
            self.by_program[call.portions[0].name] += effect.saved * turn.byte_price
        if not is_new:
            return
        self.changed += 1
        self.saved += effect.saved
        if turn.context and not turn.request.summed:
            self.priced += 1
            self.one_more_turn += turn.price(bill.TURN_OUTPUT)
        self.exposed.update(dict(zip(KINDS, call.uses, strict=True)))
        for kind, rule, what in effect.lost:
            self.lost[rule, kind] += 1
            if self.lost[rule, kind] <= _LISTED:
                self.examples.setdefault(rule, []).append({"lost": what, "command": call.line})


class Sums:
    def __init__(self) -> None:
        self.output, self.reruns = Amount(), Amount()
        self.outcomes: defaultdict[int, Outcome] = defaultdict(Outcome)  # by trial
        self.costs: bill.Costs = defaultdict(float)
        self.program_costs: defaultdict[str, float] = defaultdict(float)  # of those with no rule
        self.counts: Counter[str] = Counter()
        self._groups, self.reasons, self._rules, self._no_rule = (
            defaultdict[str, Amount](Amount) for _ in range(4)
        )
        self._unknown: defaultdict[str, float] = defaultdict(float)  # bytes reached but not replayed, by rule

    def add(self, call: Call, turn: Turn, is_new: bool) -> None:
        """A result that a fork has copied counts once, but the fork's own requests pay for it again."""
        for number, effect in call.effects.items():
            self.outcomes[number].add(call, effect, turn, is_new)
        for portion in call.portions:
            if portion.reason == replay.NO_RULE:
                self.program_costs[portion.name] += portion.size * turn.byte_price
        if not is_new:
            return
        for kind, count in zip(KINDS, call.uses, strict=True):
            self.counts[kind] += count
        if call.is_rerun:
            self.reruns.add(sum(portion.size for portion in call.portions))
        for place, (group, reason, name, size, saved, rules) in enumerate(call.portions):
            for amount in (
                self.output,
                self._groups[group],
                self.reasons[reason if group in GROUPS[:2] else ""],
            ):
                amount.add(size, saved, calls=not place)
            if reason in (replay.REPLAYED, replay.NO_RULE):
                (self._rules if reason == replay.REPLAYED else self._no_rule)[name].add(
                    size, saved, call.line
                )
            for rule in rules:
                self._unknown[rule] += size / len(rules)

    @property
    def total_cost(self) -> float:
        return sum(self.costs[part] for part in bill.PARTS)

    def net_cost_saved(self, trial: int) -> float:
        return self.outcomes[trial].cost + self.costs["already_saved"] - self.costs["reading_back"]

    def bytes_report(self, show_commands: bool) -> Table:
        return {
            "tool_output": self.output.sums(),
            "split": self._split(self._groups, GROUPS),
            "shell_reached": self._split(self.reasons, replay.REACHED),
            "shell_raw": self._split(self.reasons, replay.RAW),
            "rules": _ranked(self._rules, "rule", lambda amount: amount.saved, show_commands),
            "no_rule": _ranked(self._no_rule, "program", lambda amount: amount.bytes, show_commands),
            "raw_reruns": self.reruns.sums(),
        }

    def _split(self, amounts: dict[str, Amount], names: Iterable[str]) -> Table:
        chosen = {name: amounts.get(name, Amount()) for name in names}
        return {
            name: {**each.sums(), "share": share(each.bytes, self.output.bytes), "saved_bytes": each.saved}
            for name, each in chosen.items()
        }

    def estimate(self) -> Table:
        """What could not be replayed, if each rule did as well there as where it could."""
        rates = {rule: each.saved / each.bytes for rule, each in self._rules.items() if each.bytes}
        saved = round(sum(size * rates.get(rule, 0) for rule, size in self._unknown.items()))
        size = round(sum(self._unknown.values()))
        return {"bytes": size, "saved_bytes": saved, "share_saved": share(saved, self.output.bytes)}

    def saving(self, trial: int) -> Table:
        outcome, fresh, cached = self.outcomes[trial], self.counts["fresh"], self.counts["cached"]
        fresh_saved, cached_saved = estimate_tokens(outcome.saved), min(outcome.reread, cached)
        return {
            "bytes": outcome.saved,
            "changed_results": outcome.changed,
            "share_of_tool_output": share(outcome.saved, self.output.bytes),
            "share_of_cost": share(self.net_cost_saved(trial), self.total_cost) if self.total_cost else None,
            "fresh_input_tokens": fresh,
            "cache_read_tokens": cached,
            "estimated_fresh_tokens_saved": fresh_saved,
            "estimated_cache_read_tokens_saved": cached_saved,
            "estimated_share_of_input": min(share(fresh_saved + cached_saved, fresh + cached), 1.0),
        }

    def harm(self, trial: int, show_commands: bool = False) -> Table:
        outcome = self.outcomes[trial]
        report: Table = {}
        for kind in KINDS:
            count, lost = self.counts[kind], sum(outcome.lost[rule, kind] for rule in outcome.examples)
            kept = (count - lost) * 10_000 // count / 10_000 if count else None  # never rounded up to all
            report[kind] = {
                "count": count,
                "in_changed_results": outcome.exposed[kind],
                "lost": lost,
                "kept": kept,
            }
        rules: list[Table] = [
            {"rule": rule}
            | {kind: outcome.lost[rule, kind] for kind in KINDS}
            | ({"examples": examples} if show_commands else {})
            for rule, examples in sorted(outcome.examples.items())
        ]
        return {**report, "rules": sorted(rules, key=lambda each: -sum(each[kind] for kind in KINDS))}


def _ranked(
    amounts: dict[str, Amount], label: str, weight: Callable[[Amount], int], lines: bool
) -> list[Table]:
    ranked = sorted(amounts.items(), key=lambda item: (-weight(item[1]), item[0]))[:_LISTED]
    return [
        {label: name, **each.sums(), "saved_bytes": each.saved}
        | ({"largest": each.largest[1]} if lines else {})
        for name, each in ranked
    ]


class Tally:
    """`thresholds` gives the sizes of context at which an agent's compaction is to be tried."""

    def __init__(self, since: float, thresholds: Callable[[str], set[int]]) -> None:
        self._since, self._thresholds = since, thresholds
        self._seen: set[int] = set()
        self._hours: set[tuple[str, int]] = set()  # in which each agent made a request that has a price
        self.total = Sums()
        self.agents: defaultdict[str, Sums] = defaultdict(Sums)
        self.read = dict.fromkeys(COUNTS, 0)

    def add(self, digest: Digest) -> None:
        for name, count in digest.counts.items():
            self.read[name] += count
        session, calls = bill.Session(), list[tuple[Call, Turn, bool]]()
        for entry in [*digest.entries, NewSession()]:
            if isinstance(entry, Call):
                calls.append((entry, session.turn, self._is_new(Call, entry.stamp)))
            elif isinstance(entry, Piece):
                session.turn.add(entry)
            elif isinstance(entry, Request):
                session.request(entry, self._count(digest.agent, entry))
            elif isinstance(entry, Context):
                session.context = entry.name
            elif isinstance(entry, Compaction):
                session.compacted()
            else:
                self._settle(digest.agent, session, calls)
                session, calls = bill.Session(), []

    def add_history(self, history: Iterable["records.Record"]) -> None:
        """A transcript cannot show what an installed shrink took out, so that comes from shrink's history."""
        saved: Counter[str] = Counter()
        for record in history:
            if record["kind"] == "run" and (record["host"], int(record["t"] // 3600)) in self._hours:
                baseline, shown = records.sizes(record)
                saved[record["host"]] += baseline - shown
        for agent, size in saved.items():
            own = self.agents[agent]
            cost = size * own.costs["tool_output"] / (own.output.bytes or 1)
            for sums in (self.total, own):
                sums.costs["already_saved"] += cost

    def _is_new(self, kind: type, stamp: Stamp) -> bool:
        key = hash((kind, stamp.identity))
        is_new = not stamp.identity or key not in self._seen
        self._seen.add(key)
        return is_new

    def _count(self, agent: str, request: Request) -> bool:
        if not (self._is_new(Request, request.stamp) and request.stamp.is_since(self._since)):
            return False
        self._hours.add((agent, int((request.stamp.time or 0) // 3600)))
        for sums in (self.total, self.agents[agent]):
            sums.counts["fresh"] += request.fresh
            sums.counts["cached"] += request.cached
        return True

    def _settle(self, agent: str, session: bill.Session, calls: list[tuple[Call, Turn, bool]]) -> None:
        costs = session.settle(self._thresholds(agent))
        back = [
            (call, turn)
            for call, turn, is_new in calls
            if is_new and (call.is_rerun or call.portions[0].reason == replay.RECALLED)
        ]
        costs["reading_back"] = sum(
            each.size * turn.byte_price for call, turn in back for each in call.portions
        )
        # A turn that made another call too would have been taken anyway.
        turns = [turn for turn, count in Counter(turn for _, turn in back).items() if count >= turn.calls]
        costs["reading_back"] += sum(turn.price() for turn in turns if not turn.request.summed)
        for sums in (self.total, self.agents[agent]):
            sums.counts["turns_reading_back"] += len(turns)
            for name, cost in costs.items():
                sums.costs[name] += cost
            for each in calls:
                sums.add(*each)
