import base64
import csv
import json
import time
from html.parser import HTMLParser

import pytest

from shrink.reports.figures import stamp
from tests.reports.samples import record, write_history

APPROVED = "level = 'standard'\nrecall.days = 2\n"


def audit(host="a", failing=False, **changes):
    checks = [{"name": "redaction", "ok": not failing, "detail": "off"}]
    who = {"host": host, "user": "dev", "machine_id": "1" * 32, "time": stamp(time.time()), "shrink": "0.3.0"}
    return {"version": 1, **who, "checks": checks, "active": {"reasons": []}, **changes}


def write(box, name, *reports):
    return box.write(f"reports/{name}", "".join(json.dumps(each) + "\n" for each in reports))


def causes(report):
    return {each["kind"]: [one["machine"] for one in each["accounts"]] for each in report["causes"]}


@pytest.fixture
def collect(shrink, inside, org_policy):
    """Writes what a real audit or gain prints, as if on another machine."""

    def run(host, policy=APPROVED, verb="audit", **changes):
        org_policy(policy)
        report = {**shrink.json(verb), "host": host, "user": "dev", **changes}
        return inside.write(f"reports/{len(list(inside.project.glob('reports/*')))}.json", json.dumps(report))

    return run


def test_drift_is_named_by_key_and_a_users_own_file_is_not_drift(shrink, inside, collect):
    collect("a")
    inside.policy("commands.exclude = ['ls']")
    collect("b")
    collect("c", "level = 'light'\nrecall.days = 2\n", shrink="0.0.5")
    report = shrink.json("fleet", "reports")
    assert [(each["machine"], each["keys"]) for each in report["drifted"]] == [("dev@c", ["level"])]
    assert list(report["versions"].items())[1] == ("0.0.5", 1)
    assert [each["machine"] for each in report["inactive"]] == ["dev@a", "dev@b", "dev@c"]


def test_the_approved_tree_outranks_the_majority(shrink, inside, collect):
    collect("a"), collect("b")
    tree = inside.write("tree/policy.toml", "level = 'standard'\nrecall.days = 1\n").parent
    drifted = shrink.json("fleet", "reports", "--policy", tree)["drifted"]
    assert [each["keys"] for each in drifted] == [["recall.days"]] * 2


def test_the_newest_report_of_an_account_counts_once(shrink, inside, collect):
    write_history(inside.state, record(rule="pytest", raw=9000, shown=1000))
    for host, day in (("a", "2027-01-02"), ("a", "2027-01-01"), ("b", "2027-01-01")):
        collect(host, verb="gain", time=day)
    (row,) = shrink.json("fleet", "reports")["rules"]
    assert (row["rule"], row["runs"], row["saved_bytes"]) == ("pytest", 2, 16_000)


@pytest.mark.parametrize(
    "content", [b'{"version": 1, "che', b"[]", b"7", b'{"name": "x"}', b"\xff\x00\x01", b""]
)
def test_a_torn_or_foreign_file_is_named_and_skipped(shrink, inside, collect, content):
    bad = inside.write("bad.json", content)
    assert "bad.json" in shrink("fleet", bad, status=1).stderr
    text = shrink("fleet", collect("a"), bad, "missing.json").stdout
    assert text.startswith("1 account") and "bad.json" in text and "missing.json" in text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_another_tool_reads_the_same(shrink, collect, encoding):
    path = collect("a")
    clean = shrink("fleet", path).stdout
    path.write_text(path.read_text() + "\r\n", encoding)
    assert shrink("fleet", path).stdout == clean


def test_the_page_escapes_every_value_and_asks_for_nothing(shrink, inside, collect):
    nasty = '<script src="//x">\x1b'
    write_history(inside.state, record(rule=nasty, raw=9000, shown=1000))
    collect(nasty, shrink=nasty), collect(nasty, verb="gain"), inside.write("reports/<img>.json", "")
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed(shrink("fleet", "reports", "--html").stdout)
    assert not {"script", "img", "iframe"} & {tag for tag, _ in tags}
    links = [each.get("href") or each["src"] for _, each in tags if {"href", "src"} & set(each)]
    assert [link for link in links if not link.startswith("#")] == ["data:,"]
    assert any('<script src="//x">' in text for text in texts) and "\x1b" not in "".join(texts)


A, B = audit("a"), audit("b", failing=True)
PRETTY = [json.dumps(each, indent=2) for each in (A, B)]
PLAY = {
    "plays": [
        {
            "tasks": [
                {"hosts": {"a": {"rc": 0, "stdout": "Successfully installed"}}},
                {
                    "hosts": {
                        "a": {"rc": 0, "stdout": PRETTY[0]},
                        "b": {"rc": 1, "failed": True, "stdout": PRETTY[1]},
                    }
                },
            ]
        }
    ],
    "stats": {"a": {"ok": 2, "unreachable": 0}},
}
COLLECTED = {
    "array": json.dumps([A, B], indent=2),
    "lines": f"{json.dumps(A)}\r\n\r\n{json.dumps(B)}",
    "joined": "".join(PRETTY),
    "by name": json.dumps({"a": A, "b": B}),
    "all users": json.dumps({"version": 1, "users": [A, B]}),
    "results": json.dumps([{"rc": 0, "stdout": each, "stdout_lines": each.splitlines()} for each in PRETTY]),
    "slurp": json.dumps(
        {"encoding": "base64", "content": base64.b64encode("".join(PRETTY).encode()).decode()}
    ),
    "ad hoc": f"a | CHANGED | rc=0 >>\n{PRETTY[0]}\nb | FAILED | rc=1 >>\n{PRETTY[1]}non-zero return code\n",
    "play": json.dumps(PLAY),
}


@pytest.mark.parametrize("form", COLLECTED)
def test_every_collected_form_reads_alike_from_stdin(shrink, form):
    report = shrink.json("fleet", "-", input=COLLECTED[form])
    assert (report["machines"], causes(report)) == (2, {"failed": ["dev@b"]})


@pytest.mark.parametrize(
    ("lost", "named"),
    [
        (json.dumps(A)[:50], "line 2 is not valid JSON"),
        (PRETTY[0][:-30], "line 2 is not valid JSON"),
        ('{"name": "x"}', "not a report"),
        (json.dumps(audit("c", version=2)), "a later version"),
        (
            'c | UNREACHABLE! => {"msg": "timed out", "unreachable": true}',
            "c: Ansible got no report: timed out",
        ),
        (json.dumps({"version": 1, "user": "dev", "host": "c", "error": "no answer"}), "dev@c: no answer"),
    ],
)
def test_what_is_lost_among_good_reports_is_a_finding(shrink, lost, named):
    given = f"{json.dumps(A)}\n{lost}\n{json.dumps(audit('b'))}\n"
    report = shrink.json("fleet", "--check", input=given, status=1)
    assert report["machines"] == 2
    assert [named in each["reason"] for each in report["skipped"]] == [True]


def test_no_machine_vanishes_behind_another(shrink, inside):
    early = stamp(time.time() - 60)
    write(inside, "other-id", audit(failing=True, machine_id="2" * 32, time=early), audit())
    assert causes(shrink.json("fleet", "reports")) == {"failed": ["dev@a (22222222)"]}
    write(inside, "other-id", audit(failing=True, time=early), audit())
    assert "other-id" in shrink("fleet", "reports", "--check").stdout
    write(inside, "other-id", audit(failing=True, time=early, machine_id=""), audit(machine_id=""))
    assert causes(shrink.json("fleet", "reports", "--check", status=1)) == {"replaced": ["dev@a"]}


@pytest.mark.parametrize("when", ["2020-01-05T01:00:00Z", "2999-01-01T00:00:00+02:00", "", "yesterday"])
def test_a_report_that_is_old_or_has_no_true_date_is_stale(shrink, inside, when):
    write(inside, "all", audit(time=when), audit("b", time=stamp(time.time() - 3 * 86400)))
    assert causes(shrink.json("fleet", "reports", "--check", status=1)) == {"stale": ["dev@a"]}
    assert "3 days old" in shrink("fleet", "reports", "--max-age", "2d").stdout


@pytest.mark.parametrize(
    "listing",
    [
        "# laptops\nA.example.com\nb\nalias\ngone\nops@b\nc.eu\nc.us\n",
        "\ufeffhost,owner\r\na,x\r\n\r\ngone,y\r\nops@b,\r\nc.eu\r\nc.us\r\n",
        "[dev]\na ansible_host=x\ngone\n[dev:vars]\nx=1\n[more]\nops@b\nc.eu\nc.us",
        "  hosts (5):\n    dev@a\n    gone\n    ops@b\n    c.eu\n    c.us\n",
    ],
)
def test_expected_machines_that_never_reported_are_named(shrink, inside, listing):
    write(inside, "alias.json", audit("a"), audit("b.example.com"), audit("c"))
    report = shrink.json("fleet", "reports", "--expect", inside.write("list", listing), "--check", status=1)
    assert report["missing"] == ["gone", "ops@b", "c.eu", "c.us"]


def test_one_cause_stands_once_whoever_has_it(shrink, inside):
    for user in ("ann", "bob"):
        reason = f"SHRINK_DISABLED is set (from /home/{user}/.env)"
        checks = [{"name": "active", "ok": False, "detail": reason}]
        write(inside, user, audit(user=user, checks=checks, active={"reasons": [reason]}))
    (cause,) = shrink.json("fleet", "reports")["causes"]
    assert (cause["count"], cause["title"]) == (2, "Inactive: SHRINK_DISABLED is set (from ~/.env)")
    assert cause["fix"].startswith("Remove that variable")


def test_the_spreadsheet_has_every_machine_and_no_formula(shrink, inside):
    write(inside, "all", audit(user="=1+1", time="@now", last_used={"claude": "=2"}), B)
    text = shrink("fleet", "reports", "--csv", "--expect", "b,gone").stdout
    rows = list(csv.DictReader(text.splitlines()))
    assert [(row["machine"], row["status"]) for row in rows] == [
        ("'=1+1@a", "finding"),
        ("dev@b", "finding"),
        ("gone", "never reported"),
    ]
    assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "@", "+"))]


def test_an_audit_can_carry_the_savings(shrink, inside):
    write_history(inside.state, record(raw=9000, shown=1000))
    report = shrink.json("fleet", input=shrink("audit", "--gain", "--json").stdout)
    assert (report["machines"], report["accounts"][0]["saved_bytes"]) == (1, 8000)
