from pathlib import Path

from shrink import changelog


def test_events_are_kept_in_order_in_a_private_file(inside, capsys):
    changelog.record("trust", file=Path("/home/dev/project/.shrink.toml"))
    changelog.record("install", hosts=["bash"])

    first, second = changelog.read()
    assert (first["event"], first["file"], first["version"]) == ("trust", "/home/dev/project/.shrink.toml", 1)
    assert second["hosts"] == ["bash"]
    assert (inside.state / changelog.NAME).stat().st_mode & 0o777 == 0o600
    assert capsys.readouterr() == ("", "")


def test_a_log_that_cannot_be_written_stops_nothing(inside):
    (inside.state / changelog.NAME).mkdir(parents=True)
    changelog.record("purge")
    assert changelog.read() == []


def test_a_full_log_rotates_and_torn_lines_are_skipped(inside, monkeypatch):
    monkeypatch.setattr(changelog, "MOST_BYTES", 10)
    for event in ("one", "two", "three"):
        changelog.record(event)
    with (inside.state / changelog.NAME).open("a") as log:
        log.write('[]\n{"event": "to')
    assert [entry["event"] for entry in changelog.read()] == ["two", "three"]
