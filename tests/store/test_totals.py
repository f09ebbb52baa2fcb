import fcntl
import os
import sys

import pytest

from shrink.store import folders, history, totals
from tests.reports.samples import record, write_history


def runs(box):
    return totals.current(str(box.state / "history"))["pytest"]["runs"]


def append(days=30):
    history.append("run", "pytest", days=days, raw=1000, shown=400)


def test_expired_days_are_deleted_and_still_counted(inside):
    write_history(
        inside.state, record(days_ago=40), record(0, 7, days_ago=32, kind="recall"), record(days_ago=29)
    )
    append()
    assert len(inside.history()) == 2
    sums = totals.current(str(inside.state / "history"))["pytest"]
    assert (sums["runs"], sums["baseline_bytes"], sums["shown_bytes"], sums["recalled_bytes"]) == (
        3,
        3000,
        1200,
        7,
    )

    append(days=1)
    assert (len(inside.history()), runs(inside)) == (2, 4)
    assert (inside.state / "history" / totals.NAME).stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("step", ["replace_file", "remove"])
def test_a_crash_while_expiring_counts_nothing_twice(inside, monkeypatch, step):
    def crash(*_):
        raise OSError

    write_history(inside.state, record(days_ago=40))
    with monkeypatch.context() as broken:
        broken.setattr(folders, step, crash)
        append()
    assert runs(inside) == 2
    write_history(inside.state, record(days_ago=40))  # the clock was set back, and the day has a file again
    append()
    assert runs(inside) == 4
    assert not list(inside.state.glob("history/*.expiring"))


def test_a_run_does_not_wait_for_a_reader(inside):
    write_history(inside.state, record(days_ago=40))
    lock = os.open(inside.state / "history", os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_SH)
    append()
    os.close(lock)
    assert len(inside.history()) == 2


def test_a_backlog_is_spread_over_runs(inside, monkeypatch):
    monkeypatch.setattr(totals, "_BYTES_PER_RUN", 1)
    write_history(inside.state, record(days_ago=40), record(days_ago=41))
    for expected in (1, 0):
        append()
        assert sum(each["t"] < record(days_ago=30)["t"] for each in inside.history()) == expected


WRITER = """
from shrink.store import history, totals
totals._BYTES_PER_RUN = 1
for _ in range(100):
    history.append("run", "pytest", days=1)
"""


def test_the_count_never_falls_while_runs_expire_days_at_once(box):
    write_history(box.state, *(record(days_ago=age) for age in range(5, 105)))
    writers = [box.start(sys.executable, "-c", WRITER) for _ in range(4)]
    seen = [runs(box)]
    while any(writer.poll() is None for writer in writers):
        seen.append(runs(box))
    assert [writer.communicate() for writer in writers] == [(b"", b"")] * 4
    assert seen == sorted(seen)
    assert runs(box) == 500
    box.run(
        sys.executable, "-c", WRITER, check=True
    )  # so far the reader may have kept each one from expiring
    assert runs(box) == 600
    assert (box.state / "history" / totals.NAME).exists()
