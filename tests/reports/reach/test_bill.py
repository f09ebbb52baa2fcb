"""The bill, the levers and the verdict, on sessions whose cost is worked out in the comments."""

from datetime import datetime
from html.parser import HTMLParser

import pytest

from shrink.reports.reach import bill, text
from tests.reports.reach.sessions import TIME, Rollout, claude
from tests.reports.samples import PLACES, install_transcript, record, write_history

# The filter takes about 8,000 bytes from a deployment.
POLICY = "rules.deploy = { commands = ['deploy'], filter = 'deploy' }\nfilters.deploy.drop = ['^wait']\n"
DEPLOY = ("deploy", ("wait" + "." * 35 + "\n") * 200 + "done\n" * 800)
READ = ("cat notes", "x" * 4000)
CUT = ("pytest", "1 failed\n[original: shrink recall 3fa9c1]\n".rjust(400, "\n"))


def agent(shrink, *arguments):
    (found,) = shrink.json("reach", *arguments)["agents"]
    return found


def levers(found):
    return {lever["name"]: lever for lever in found["levers"]}


def near(cost, whole):
    return pytest.approx(cost / whole, abs=0.00011)


def test_each_part_is_paid_for_when_it_is_written_and_in_every_later_request(shrink, inside):
    claude(inside, [READ, None])
    # Opening: 10,000 written to the cache and read once. Result: 1,000 written.
    # The call's 50 tokens and the 50 of prose are output, then written; the last reply is 100 of output.
    costs = {"opening": 13_500, "tool_output": 1250, "tool_calls": 312.5, "prose": 812.5, "other": 0}
    found = agent(shrink)
    assert found["cost"]["input_tokens"] == 15_875 == sum(costs.values())
    assert found["bill"] == {**{part: near(cost, 15_875) for part, cost in costs.items()}, "saving": 0}
    assert sum(found["bill"][part] for part in bill.PARTS) == pytest.approx(1, abs=1e-9)


def test_codex_pays_no_more_for_a_cache_write_and_more_for_output(shrink, inside):
    Rollout().run("cat notes", "x" * 3965).reply().save(inside)
    found = agent(shrink)
    assert found["cost"]["input_tokens"] == 10_000 + 1000 + 1100 + 2 * 600
    assert found["bill"]["tool_output"] == near(1000, 13_300)


def test_a_result_is_not_paid_for_after_a_compaction(shrink, inside):
    session = Rollout().run("cat notes", "x" * 39_965).reply()
    session.records.append({"type": "compacted", "payload": {}})
    session.cached, session.context = 10_000, 19_000  # the opening and a summary
    session.reply().save(inside)
    found = agent(shrink)
    whole = found["cost"]["input_tokens"]
    assert (found["bill"]["tool_output"], found["bill"]["other"]) == (near(10_000, whole), near(9000, whole))


def test_a_cold_cache_costs_the_full_price_again(shrink, inside):
    claude(inside, [READ, READ, None], cold=[2])
    found = agent(shrink)
    whole = 12_500 + (1000 + 1375) + 12_200 * 1.25 + 3 * 500
    assert found["cost"]["input_tokens"] == whole
    assert found["cost"]["cold_cache"] == near(11_100 * (1.25 - 0.1), whole)
    assert found["bill"]["tool_output"] == near(3 * 1250, whole)
    assert "Only habits change that" in shrink("reach").stdout


def test_the_saving_is_priced_like_the_result_and_set_against_extra_turns(shrink, inside):
    claude(inside, [DEPLOY, None, None, None])
    found = agent(shrink, "--policy", inside.write("proposed.toml", POLICY))
    saved = found["saved_bytes"] / 4 * (1.25 + 0.1 + 0.1)
    assert found["saved_bytes"] > 7000
    assert (
        found["bill"]["saving"]
        == levers(found)["filters"]["share"]
        == near(saved, found["cost"]["input_tokens"])
    )
    turns = saved / (0.1 * 10_000 + 150 * 5)
    assert found["cost"]["turns_to_erase"] == round(turns, 1)
    assert found["cost"]["turns_to_erase_per_100_changed"] == pytest.approx(100 * turns, abs=5)


@pytest.mark.parametrize(
    ("opening", "verdict"), [(10_000, "worth trying"), (100_000, "marginal"), (400_000, "not worth it")]
)
def test_the_verdict_follows_the_cost_and_not_the_bytes(shrink, inside, opening, verdict):
    claude(inside, [DEPLOY, None], opening=opening)
    shown = shrink("reach", "--policy", inside.write("proposed.toml", POLICY)).stdout
    assert f"Verdict: {verdict}." in shown
    assert "Costs are estimates" in shown
    assert "$" not in shown


@pytest.mark.parametrize(
    ("then", "turns"),
    [
        (("shrink recall 3fa9c1", "x" * 4000), 1),
        (("command pytest", "x" * 4000), 1),
        ([("shrink recall 3fa9c1", "x" * 4000), ("true", "")], 0),  # that turn was needed anyway
    ],
)
def test_reading_back_is_taken_from_the_saving(shrink, inside, then, turns):
    claude(inside, [CUT, then, None])
    found = agent(shrink)
    cost = 1250 + turns * (0.1 * 10_200 + 500)
    assert found["cost"]["turns_reading_back"] == turns
    assert found["bill"]["saving"] == near(-cost, found["cost"]["input_tokens"])


def test_what_an_installed_shrink_saved_comes_from_its_history(shrink, inside):
    claude(inside, [CUT, None])
    then = int(datetime.fromisoformat(TIME).timestamp())
    runs = [("claude", then), ("claude", then - 7200), ("codex", then)]  # only the first is of this session
    write_history(inside.state, *(record(4400, 400, host=host, t=time) for host, time in runs))
    found = agent(shrink)
    assert found["bill"]["saving"] == near(1250, found["cost"]["input_tokens"])
    assert "Next: `shrink gain`" in shrink("reach").stdout


def long_session(box):
    session = Rollout().run("cat big", "x" * (4 * 239_900 - 35))  # the context grows to 250,000
    for _ in range(40):
        session.reply()
    session.save(box)


def test_compacting_earlier_is_charged_its_summary_and_the_turns_to_recover(shrink, inside):
    long_session(inside)
    found = agent(shrink)
    # After the second request 215,000 tokens go, which 39 requests would have read from the cache.
    charge = 25_000 + 5000 * 6 + 25_000 + 5 * (3500 + 150 * 6)
    assert found["levers"][0]["name"] == "compact_at"
    assert found["levers"][0]["share"] == near(39 * 21_500 - charge, found["cost"]["input_tokens"])
    assert "Next: put `agents.codex.compact_at = 200000` in your policy" in shrink("reach").stdout


def test_a_policy_previews_its_own_compact_at(shrink, inside):
    long_session(inside)
    proposed = inside.write("proposed.toml", "agents.codex.compact_at = 300000")
    lever = levers(agent(shrink, "--policy", proposed))["compact_at"]
    assert (lever["share"], lever["policy"]) == (0, "agents.codex.compact_at = 300000")
    assert "0.0% of codex's cost at 300,000" in shrink("reach", "--policy", proposed).stdout


def test_only_polls_that_return_nothing_could_be_spared(shrink, inside):
    running, poll = "Process running with session ID 7\nOutput:\n", {"session_id": 7, "chars": ""}
    session = Rollout().call("exec_command", {"cmd": "make"}, running.ljust(400, "\n"))
    session.call("write_stdin", poll, running + "..").call("write_stdin", poll, running + "x" * 358)
    session.call("write_stdin", poll, "Process exited with code 0\nOutput:\n").reply().save(inside)
    found = agent(shrink)
    whole, turns = (
        found["cost"]["input_tokens"],
        [0.1 * context + 600 for context in (10_200, 10_311, 10_511)],
    )
    assert levers(found)["polls"]["share"] == near(turns[0], whole)
    assert found["cost"]["polls"] == near(sum(turns), whole)


def test_each_levers_policy_is_valid_and_saves_what_it_said(shrink, inside):
    noise = "Waiting for the lock\n" * 200
    frames = "".join(f'  File "/site-packages/a/m{n}.py", line 5, in f\n    g()\n' for n in range(40))
    trace = f"Traceback (most recent call last):\n{frames}KeyError: 'id'\n"
    search = ("rg -n word", "".join(f"{number}:word {number * 'ab'}\n" for number in range(60)))
    calls = [("in-house_Tool", noise * 3), ("./build", noise * 2), ("python job.py", trace), search, search]
    lines = ("cat app.py", "".join(f"value_{number} = {number}\n" for number in range(60)))
    claude(inside, [*calls, lines, lines, None])
    before = agent(shrink)
    shares = [lever["share"] for lever in before["levers"]]
    assert shares == sorted(shares, reverse=True)
    pulled = {name: lever for name, lever in levers(before).items() if name != "filters"}
    assert set(pulled) == {"commands.others", "no_rule", "script", "python", "memory.output", "memory.files"}
    for name, lever in pulled.items():
        after = agent(shrink, "--policy", inside.write("proposed.toml", lever["policy"]))
        assert lever["share"] > 0, name
        assert after["bill"]["saving"] - before["bill"]["saving"] == pytest.approx(lever["share"], abs=0.0002)
        assert name not in levers(after)


def test_a_lever_that_a_lock_holds_is_not_offered(shrink, inside, org_policy):
    long_session(inside)
    org_policy('locked = ["agents", "memory"]')
    assert not {"compact_at", "memory.output", "memory.files"} & set(levers(agent(shrink)))


def test_a_fork_pays_for_its_copied_history_only_in_its_own_requests(shrink, inside):
    parent = Rollout().run("cat notes", "x" * 3965).reply()
    parent.save(inside)
    parent.fork("fork").reply().save(inside, time="2026-12-26T00:00:00Z")
    found = agent(shrink)
    assert (found["calls"], found["bytes"]) == (1, 4000)
    assert found["cost"]["input_tokens"] == 13_300 + 1110 + 100 + 600
    assert found["bill"]["tool_output"] == near(1000 + 100, 15_110)

    Rollout("stranger").run("cat notes", "x" * 3965).reply().save(inside)
    assert agent(shrink)["calls"] == 2


def test_an_agent_that_records_only_totals_has_no_bill(shrink, inside):
    install_transcript(inside, "vibe")
    found = agent(shrink)
    assert (found["bill"], found["levers"]) == (None, [])
    assert "goes by bytes alone" in shrink("reach").stdout


def test_the_first_screen_stays_short_whatever_there_is_to_say(shrink, inside):
    for name in PLACES:
        install_transcript(inside, name)
    long_session(inside)
    claude(
        inside,
        [DEPLOY, CUT, ("shrink recall 3fa9c1", "x"), ("./x", "Waiting\n" * 900), None],
        cold=[2],
        name="b",
    )
    inside.write(inside.home / ".codex/sessions/rollout-3.jsonl.zst", "damaged")
    proposed = inside.write("proposed.toml", POLICY + "agents.codex.compact_at = 100000")
    first, whole = (shrink("reach", "--policy", proposed, *more).stdout for more in ([], ["--verbose"]))
    assert len(first.splitlines()) <= text.FIRST_SCREEN < len(whole.splitlines())
    assert "Best levers" in first
    assert whole.startswith(first)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, _attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_the_page_escapes_names_and_holds_no_arguments_or_content(shrink, inside):
    claude(inside, [("'<img src=x>' --password fake-1", "fake-2\n" * 200), DEPLOY, None])
    html = shrink("reach", "--html", "--policy", inside.write("<script>.toml", POLICY)).stdout
    page = Page(html)
    assert not page.tags & {"img", "script"}
    assert all(each in page.text for each in ("<script>.toml", "Verdict", "tool output", "Levers"))
    assert "fake-" not in html
    assert "--show-commands" in shrink("reach", "--html", "--show-commands", status=2).stderr
