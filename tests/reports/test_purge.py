import os

import pytest

from shrink import changelog
from shrink.store import folders, totals
from tests.reports.samples import contents, record, write_history

RULE = "rules.deploy = { commands = ['deploy-tool'], filter = 'f' }\nfilters.f.drop = ['^Waiting']\n"
NOISE = b"Waiting for the cluster\n" * 50


def deploy(box, policy="", output=NOISE + b"token=fake-789\n"):
    box.policy(RULE + policy)
    box.replay("deploy-tool", output)
    done = box.shrink("run", "--", "deploy-tool", "--password", "fake-456", env={"API_KEY": "fake-123"})
    assert "token=fake-789" in done.stdout


def on_disk(box):
    return b"".join({**contents(box.home), **contents(box.tmp)}.values())


def test_arguments_and_variables_are_never_stored_and_output_is_private(box):
    deploy(box, "recall.mask_secrets = false")
    assert b"fake-789" in on_disk(box)
    assert b"fake-456" not in on_disk(box)
    assert b"fake-123" not in on_disk(box)
    assert {path.stat().st_mode & 0o077 for path in [box.state, *box.state.rglob("*")]} == {0}


def test_with_history_and_recall_off_nothing_is_written(box):
    deploy(box, "history.enabled = false\nrecall.enabled = false")
    assert contents(box.state) == contents(box.tmp) == {}


def test_secrets_are_masked_before_saving_wherever_the_batches_end(box):
    output = (
        b"".join(b"Waiting token=fake-789 %d\n" % number for number in range(100_000)) + b"token=fake-789\n"
    )
    deploy(box, r"recall.redact = ['token=\S+']", output)
    assert b"fake" not in on_disk(box)
    assert box.shrink("recall", text=False).stdout == output.replace(b"token=fake-789", b"[redacted]")


def test_purge_deletes_history_and_output_everywhere_and_keeps_the_rest(shrink, inside):
    write_history(inside.state, record(days_ago=200))
    write_history(inside.root / folders.candidates("STATE")[1], record())
    deploy(inside, "telemetry.enabled = true")
    shrink("telemetry", "export")
    inside.write(".shrink.toml", "level = 'light'")
    shrink("policy", "trust", input="y\n")
    inside.write(inside.state / "saved/notes.txt", "not shrink's")
    inside.policy("broken = ")

    assert shrink.json("purge", "--yes")["deleted"]["files"] >= 5
    assert {path.name for path in contents(inside.state)} == {"trusted.json", "changes.jsonl", "notes.txt"}
    assert contents(inside.tmp) == {}
    assert changelog.read()[-1]["event"] == "purge"
    assert "no history or saved output" in shrink("purge").stdout


@pytest.mark.parametrize(("answer", "deleted"), [("y\n", True), ("n\n", False), ("\n", False), ("", False)])
def test_purge_asks_first(shrink, inside, answer, deleted):
    path = write_history(inside.state, record())
    result = shrink("purge", input=answer, status=0 if deleted else 1)
    assert path.exists() is not deleted
    assert deleted or "--yes" in result.stderr


def test_a_linked_folder_loses_only_shrinks_files(shrink, inside):
    path = write_history(inside.root / "disk", record())
    other = inside.write(path.with_name("thesis.jsonl"), "mine")
    inside.state.mkdir(parents=True)
    (inside.state / "history").symlink_to(path.parent)
    shrink("purge", "--yes")
    assert list(path.parent.iterdir()) == [other]


def test_a_file_that_cannot_be_deleted_is_reported(shrink, inside, monkeypatch):
    def refuse(path):
        raise PermissionError(13, "Permission denied", path)

    path = write_history(inside.state, record())
    monkeypatch.setattr(os, "unlink", refuse)
    assert str(path) in shrink("purge", "--yes", status=1).stderr


def test_a_long_backlog_goes_into_the_totals_whole(shrink, inside, monkeypatch):
    monkeypatch.setattr(totals, "_BYTES_PER_RUN", 1)
    for days in (400, 401, 402):
        os.utime(write_history(inside.state, record(days_ago=days)), (0, 0))
    assert shrink.json("purge", "--expired")["deleted"]["files"] == 3
    assert totals.current(str(inside.state / "history"))["pytest"]["runs"] == 3
