"""The reach report as data: the bill, the levers that would lower it, and the verdict."""

import re
from collections.abc import Callable, Iterator

from shrink import roster
from shrink.engine.shell_state import BUILTINS
from shrink.engine.snapshot import Snapshot
from shrink.policy.build import Resolution
from shrink.policy.reading.layer import from_bytes
from shrink.reports.figures import Table, percent, share
from shrink.reports.gain import History
from shrink.reports.reach import bill, replay
from shrink.reports.reach.reading import Reading, Trial
from shrink.reports.reach.tally import Sums, Tally
from shrink.reports.reach.transcripts import READERS, Transcript

VERDICTS = NOT_WORTH_IT, MARGINAL, WORTH_TRYING = ("not worth it", "marginal", "worth trying")
BY_COST, BY_BYTES = (0.01, 0.03), (0.05, 0.15)  # where the second and the third verdict begin
FILTERS, COMPACTION, POLLS, NO_RULE, OTHERS = "filters", "compact_at", "polls", "no_rule", "commands.others"
USUAL_COMPACT_AT = 200_000
_OPT_INS = {  # the policy, what it does, and its catch
    OTHERS: (
        'commands.others = "general"',
        "Filter every other command",
        "The filter guesses, and every command starts shrink.",
    ),
    "script": (
        'rules.script.level = "standard"',
        "Filter your own scripts",
        "A script may print anything, so the filter guesses.",
    ),
    "python": (
        'rules.python.level = "standard"',
        "Filter your own Python programs",
        "A program may print anything, so the filter guesses.",
    ),
    "memory.output": (
        "memory.output = true",
        "Leave out repeated output",
        "It can add hooks to every call.",
    ),
    "memory.files": (
        "memory.files = true",
        "Leave out files read again",
        "An agent that edits the file may have to read it once more.",
    ),
}


class Measurement:
    """Of a policy, of each opt-in that it allows and has not taken, and perhaps of the policy in force."""

    def __init__(self, policy: Resolution, in_force: Snapshot | None, since: float) -> None:
        self._policy, self._snapshot, self._in_force, self._since = policy, policy.snapshot(), in_force, since
        self._trials, self._opt_ins = [Trial(self._snapshot)], dict[str, int]()
        for name, (keys, *_) in _OPT_INS.items():
            if (snapshot := self._with(keys)) and not self._has(name):
                within = 0 if name.startswith("memory.") else self._opt_ins.get(OTHERS)
                self._opt_ins[name] = len(self._trials)
                self._trials.append(Trial(snapshot, True, within))
        self._trials += [Trial(in_force)] if in_force else []
        self._compact_at = {agent: at for agent in READERS if (at := self._compaction_to_try(agent))}
        self._tally = Tally(since, self._thresholds)

    def _with(self, keys: str) -> Snapshot | None:
        """The policy with these lines added, unless a lock keeps them from changing it."""
        layer = from_bytes("extra", "a lever", keys.encode())
        snapshot = Resolution([*self._policy.layers, layer], caller=self._policy.caller).snapshot()
        return None if snapshot.error or snapshot.digest == self._snapshot.digest else snapshot

    def _has(self, opt_in: str) -> bool:
        """Whether it is a rule that is on already, perhaps at another level."""
        program = self._snapshot.program("python" if opt_in == "python" else "bash")
        return (
            any(rule["name"] == opt_in and rule["level"] != "off" for rule in program["rules"])
            if program
            else False
        )

    def _compaction_to_try(self, agent: str) -> int | None:
        if own := self._snapshot.agent_limits(agent)["compact_at"]:
            return own
        is_open = roster.agent(agent).compact_range and self._with(
            _compaction_policy(agent, USUAL_COMPACT_AT)
        )
        return USUAL_COMPACT_AT if is_open else None

    def _thresholds(self, agent: str) -> set[int]:
        return {_threshold(agent, self._compact_at[agent])} if agent in self._compact_at else set()

    def read(self, transcripts: list[Transcript], advance: Callable[[int], None]) -> None:
        for digest in Reading(self._trials, self._since, advance).digests(transcripts):
            self._tally.add(digest)
        self._tally.add_history(History(self._since).read())

    def report(self, show_commands: bool) -> Table:
        total = self._tally.total
        used = [name for name, sums in self._tally.agents.items() if sums.output.calls or sums.total_cost]
        agents = sorted(used, key=lambda name: (-self._tally.agents[name].output.bytes, name))
        report = {
            "read": self._tally.read,
            **total.bytes_report(show_commands),
            **_judged(total, 0, show_commands),
            "estimate": total.estimate(),
            **self._costs(total, agents),
            "agents": [
                self._agent(name, 0) | self._costs(self._tally.agents[name], [name]) for name in agents
            ],
            "opt_ins": [
                {"name": name, "keys": _OPT_INS[name][0], **_judged(total, trial, show_commands)}
                | {"agents": [self._agent(agent, trial) for agent in agents]}
                for name, trial in self._opt_ins.items()
            ],
        }
        if self._in_force:
            report["without_policy"] = _judged(total, len(self._trials) - 1, show_commands)
        return report

    def _agent(self, name: str, trial: int) -> Table:
        sums = self._tally.agents[name]
        saving = sums.saving(trial)
        return {
            "agent": name,
            **sums.output.sums(),
            "changed_results": saving["changed_results"],
            "saved_bytes": saving["bytes"],
            "share_saved": saving["share_of_tool_output"],
            "estimate": sums.estimate(),
            "harm": sums.harm(trial),
            "verdict": _verdict(saving),
            "installed": bool(sums.reasons[replay.SHRUNK].calls or sums.costs["already_saved"]),
            "compact_at": self._snapshot.agent_limits(name)["compact_at"],
        }

    def _costs(self, sums: Sums, agents: list[str]) -> Table:
        whole, outcome = sums.total_cost, sums.outcomes[0]
        if not whole:
            return {"bill": None, "cost": None, "levers": []}
        shares = {part: share(sums.costs[part], whole) for part in bill.PARTS}
        largest = max(shares, key=shares.__getitem__)
        shares[largest] = round(shares[largest] + 1 - sum(shares.values()), 4)  # so that they sum to 1
        saved = sums.net_cost_saved(0)
        turn = outcome.one_more_turn / outcome.priced if outcome.priced else 0
        turns = round(max(saved, 0) / turn, 1) if turn else None
        is_replayed = turns is not None and not sums.costs["already_saved"]
        return {
            "bill": {**shares, "saving": share(saved, whole)},
            "cost": {
                "input_tokens": round(whole),
                "turns_to_erase": turns,
                "turns_to_erase_per_100_changed": round(100 * (turns or 0) / outcome.priced)
                if is_replayed
                else None,
                "turns_reading_back": sums.counts["turns_reading_back"],
                **{
                    name: share(sums.costs[name], whole)
                    for name in ("already_saved", "reading_back", "polls", "cold_cache")
                },
            },
            "levers": sorted(self._levers(sums, agents), key=lambda lever: -lever["share"]),
        }

    def _levers(self, sums: Sums, agents: list[str]) -> Iterator[Table]:
        def lever(name: str, cost: float, policy: str, action: str, catch: str) -> Table:
            return {
                "name": name,
                "share": share(cost, sums.total_cost),
                "policy": policy,
                "action": action,
                "catch": catch,
            }

        catch = "A cut can send the agent back for the rest."
        yield lever(FILTERS, sums.net_cost_saved(0), "enabled = true", "Use shrink's filters", catch)
        for name, trial in self._opt_ins.items():
            yield lever(name, sums.outcomes[trial].cost - sums.outcomes[0].cost, *_OPT_INS[name])
        if saved := self._compactions(agents):
            policy = "\n".join(_compaction_policy(agent, self._compact_at[agent]) for agent in saved)
            catch = "A summary loses detail; the effect on the work is unmeasured."
            yield lever(COMPACTION, sum(saved.values()), policy, "Compact long contexts earlier", catch)
        if sums.costs["polls"]:
            polls = percent(share(sums.costs["polls"], sums.total_cost))
            catch = f"No setting does it: ask the agent to wait longer. All polls cost {polls}."
            yield lever(POLLS, sums.costs["idle_polls"], "", "Spare the polls that return nothing", catch)
        if OTHERS in self._opt_ins and (program := self._largest_without_rule(sums)):
            name = re.sub(r"[^a-z0-9]+", "-", f"my-{program.lower()}").strip("-")
            policy = f'rules.{name} = {{ commands = ["{program}"], filter = "auto", guess = true }}'
            printed = percent(share(sums.program_costs[program], sums.total_cost))
            catch = f"Its output is {printed} of the cost; a filter of your own may take more."
            cost = (
                sums.outcomes[self._opt_ins[OTHERS]].by_program[program]
                - sums.outcomes[0].by_program[program]
            )
            yield lever(NO_RULE, cost, policy, f"Give {program} a rule", catch) | {"program": program}

    def _compactions(self, agents: list[str]) -> dict[str, float]:
        """Where it would pay, and wherever the policy asks for it."""
        saved = {
            agent: self._tally.agents[agent].costs[_threshold(agent, at)]
            for agent, at in self._compact_at.items()
            if agent in agents
        }
        return {
            agent: cost
            for agent, cost in saved.items()
            if cost > 0 or self._snapshot.agent_limits(agent)["compact_at"]
        }

    def _largest_without_rule(self, sums: Sums) -> str:
        """A rule for the whole of a program that has some would take the place of those."""
        names = [
            name
            for name, cost in sums.program_costs.items()
            if cost and re.fullmatch(r"\w[\w.+-]{0,40}", name, re.ASCII)
            if name not in BUILTINS and not self._snapshot.program(name)
        ]
        return max(names, key=sums.program_costs.__getitem__, default="")


def _compaction_policy(agent: str, tokens: int) -> str:
    return f"agents.{agent}.compact_at = {tokens}"


def _threshold(agent: str, compact_at: int) -> int:
    return compact_at - int(getattr(READERS[agent], "COMPACTS_EARLY_BY", 0))


def _judged(sums: Sums, trial: int, show_commands: bool) -> Table:
    saving = sums.saving(trial)
    verdict = _verdict(saving) if sums.output.calls else None
    return {"saving": saving, "harm": sums.harm(trial, show_commands), "verdict": verdict}


def _verdict(saving: Table) -> str:
    """By cost, or by bytes where no tokens are recorded."""
    is_priced = saving["share_of_cost"] is not None
    value, starts = (
        (saving["share_of_cost"], BY_COST) if is_priced else (saving["share_of_tool_output"], BY_BYTES)
    )
    return VERDICTS[sum(value >= start for start in starts)]
