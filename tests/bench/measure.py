"""Timing commands against each other."""

import os
import random
import shutil
import statistics
import sys
import time

# A process inherits its parent's peak memory, so that is measured from a small parent.
_PEAK = """import os, sys
pid = os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ)
peak = os.wait4(pid, 0)[2].ru_maxrss * (1 if sys.platform == "darwin" else 1024)
open(sys.argv[1], "w").write(str(peak))"""


def once(box, argv, stdin=os.devnull):
    """Seconds from start to exit, with stdout and stderr drained from one pipe; and the bytes printed."""
    program = shutil.which(argv[0], path=box.env["PATH"])
    reader, writer = os.pipe()
    actions = [
        (os.POSIX_SPAWN_OPEN, 0, stdin, os.O_RDONLY, 0),
        (os.POSIX_SPAWN_DUP2, writer, 1),
        (os.POSIX_SPAWN_DUP2, writer, 2),
    ]
    os.chdir(box.project)
    size, start = 0, time.perf_counter()
    pid = os.posix_spawn(program, argv, box.env, file_actions=actions)
    os.close(writer)
    while chunk := os.read(reader, 1 << 20):
        size += len(chunk)
    status = os.waitpid(pid, 0)[1]
    seconds = time.perf_counter() - start
    os.close(reader)
    assert os.waitstatus_to_exitcode(status) in (0, 1, 3), (argv, status)
    return seconds, size


def medians(contestants, rounds):
    """Each contestant is a list of steps for `once`. Every round runs them all, in a new order."""
    times = {name: [] for name in contestants}
    order, chance = list(contestants), random.Random(0)
    for _ in range(rounds + 1):
        chance.shuffle(order)
        for name in order:
            times[name].append(sum(once(*step)[0] for step in contestants[name]))
    return {name: statistics.median(found[1:]) for name, found in times.items()}  # the first round warms up


def peak_mb(box, argv):
    report = box.tmp / "peak"
    once(box, [sys.executable, "-IS", "-c", _PEAK, str(report), *argv])
    return int(report.read_text()) / 1e6
