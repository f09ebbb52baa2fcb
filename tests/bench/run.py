"""`make bench`: shrink, installed from a wheel, beside RTK and the raw command."""

import argparse
import json
import os
import platform
import re
import shutil
import tempfile
import time
from itertools import product
from pathlib import Path

from tests import cases, wheels
from tests.bench.measure import medians, once, peak_mb
from tests.sandbox import REPO, Sandbox

RTK = REPO / ".tools/rtk/bin/rtk"
MEGABYTE = 1_000_000
# Each is a real capture whose repeating part is multiplied: (argv, case, what marks a repeating line).
BULK = (
    (["pytest", "-v"], "pytest/pass-verbose", b"PASSED"),
    (["cargo", "test"], "cargo/test-workspace", b"... ok"),
    (["cargo", "build"], "cargo/build-cold", b"Compiling"),
    (["make"], "native/make-ok", b" -c "),
)


def machine(root, shrink):
    box = Sandbox(root)
    box.repository()
    (box.bin / "shrink").unlink()
    (box.bin / "shrink").symlink_to(shrink)
    (box.bin / "rtk").symlink_to(RTK)
    box.env["RTK_TELEMETRY_DISABLED"] = "1"
    return box


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def heading(*cells):
    print()
    row(*cells)
    print("|" + "---|" * len(cells))


def per_command(ours, theirs, rounds):
    """Each side is set up for Claude Code by its own installer, in its own home."""
    ours.shrink("install", "claude", check=True)
    (theirs.home / ".claude").mkdir()
    theirs.run("rtk", "init", "--global", "--auto-patch", check=True)
    load = f". {ours.home}/.local/share/shrink/claude.sh"

    def whole(shell, line, rewritten):
        event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": line}}
        payload = str(theirs.write(theirs.tmp / f"{len(line)}.json", json.dumps(event)))
        return (
            [(ours, [shell, "-c", line])],
            [(ours, [shell, "-c", f"{load}\n{line}"])],
            [(theirs, ["rtk", "hook", "claude"], payload), (theirs, [shell, "-c", rewritten])],
        )

    status = ["git", "status"]
    python = str(Path(os.path.realpath(ours.bin / "shrink")).with_name("python"))
    measures = {
        **{
            f"Wrapped `git status`, whole cost, {shell}": whole(shell, "git status", "rtk git status")
            for shell in ("bash", "zsh")
        },
        **{
            f"Unwrapped `date`, whole cost, {shell}": whole(shell, "date", "date")
            for shell in ("bash", "zsh")
        },
        "Wrapped `git diff` under the floor, whole cost, bash": whole("bash", "git diff", "rtk git diff"),
        "A reduced pipeline, `git status \\| tail -20`": whole(
            "bash", "git status | tail -20", "rtk git status | tail -20"
        ),
        "An exact pipeline, `date \\| head -1`": whole("bash", "date | head -1", "date | head -1"),
        "`rewrite 'git status'`": (
            [],
            [(ours, ["shrink", "rewrite", "git status"])],
            [(theirs, ["rtk", "rewrite", "git status"])],
        ),
        "`shrink run -- git status`": (
            [(ours, status)],
            [(ours, ["shrink", "run", "--", *status])],
            [(theirs, ["rtk", *status])],
        ),
        "`shrink run -- git diff`, under the floor": (
            [(ours, ["git", "diff"])],
            [(ours, ["shrink", "run", "--", "git", "diff"])],
            [(theirs, ["rtk", "git", "diff"])],
        ),
        "For comparison, Python importing `os`": (
            [],
            [(ours, [python, "-c", "import os; os._exit(0)"])],
            [(theirs, ["rtk", *status])],
        ),
    }
    heading("Measure", "Raw", "shrink", "RTK", "Ratio")
    for title, (raw, shrink, rtk) in measures.items():
        if raw and "`git status`" in title:
            assert once(*shrink[0])[1] < once(*raw[0])[1], "it was not shrunk"
        found = medians({"raw": raw, "shrink": shrink, "rtk": rtk}, rounds)
        times = (f"{seconds * 1000:.1f} ms" if seconds else "" for seconds in found.values())
        row(title, *times, f"{found['shrink'] / found['rtk']:.2f}")
    wrapped = (ours, ["shrink", "run", "--", *status]), (theirs, ["rtk", *status])
    row("Peak memory of `run`", "", *(f"{peak_mb(*each):.0f} MB" for each in wrapped), "")


def loops(ours, rounds):
    heading("100 calls in one loop", "Raw", "shrink", "Ratio")
    ours.shrink("install", "claude", check=True)
    for number in range(100):
        ours.write(f"loop/{number}.sh", "echo one\necho two\n")
    for shell, call in product(("bash", "zsh"), ("grep -c echo", "head -1", "grep -n two")):
        line = f"for f in loop/*.sh; do {call} $f; done"
        texts = {"raw": line, "shrink": f". {ours.home}/.local/share/shrink/claude.sh\n{line}"}
        raw, shrunk = medians(
            {key: [(ours, [shell, "-c", each])] for key, each in texts.items()}, rounds
        ).values()
        row(f"`{call}`, {shell}", f"{raw * 1000:.0f} ms", f"{shrunk * 1000:.0f} ms", f"{shrunk / raw:.2f}")
    shutil.rmtree(ours.project / "loop")


def reach(ours, transcripts):
    """Ten times over, each copy has ids of its own, or it would count as a fork."""
    heading("`shrink reach` over", "Time", "Memory of the largest process")
    run = (ours, ["shrink", "reach", "--json"])
    for copies in (range(1), range(1, 10)):
        for copy, source in product(copies, Path(transcripts).rglob("*.jsonl")):
            path = (ours.home / source.relative_to(transcripts)).with_stem(f"{source.stem}-{copy}")
            ours.write(path, re.sub(rb"\b(?=(?:toolu|call|msg)_\w{8})", b"c%d" % copy, source.read_bytes()))
        size = json.loads(ours.run(*run[1], timeout=900).stdout)["tool_output"]["bytes"] / MEGABYTE
        row(f"{size:.0f} MB of tool output", f"{once(*run)[0]:.1f} s", f"{peak_mb(*run):.0f} MB")


def bulk_output(path, case, mark, size):
    """The case's output with its repeating lines numbered and multiplied, so that no two are the same."""
    case = cases.load(case)
    lines = (case.stderr + case.stdout).splitlines(keepends=True)
    repeating = [line for line in lines if mark in line]
    first = lines.index(repeating[0])
    template = b"".join(_numbered(line) for line in repeating)
    with open(path, "wb") as file:
        file.writelines(lines[:first])
        for number in range(size // len(template) + 1):
            file.write(template.replace(b"\0\0\0\0\0\0", b"%06d" % number))
        file.writelines(lines[first:])


def _numbered(line):
    signs = (b"::test_", b" ... ok", b" v", b".o")
    place = next(line.rindex(sign) + len(sign) * (sign == signs[0]) for sign in signs if sign in line)
    return line[:place] + b"\0" * 6 + line[place:]


def bulk(ours, theirs, rounds):
    heading("200 MB of", "Raw", "shrink", "RTK", "Ratio", "shrink's memory", "RTK's memory", "shrink printed")
    output = ours.root / "bulk"
    for argv, case, mark in BULK:
        bulk_output(output, case, mark, 200 * MEGABYTE)
        for box in (ours, theirs):
            box.program(argv[0], f"exec cat {output}")
        shrink, rtk = (ours, ["shrink", "run", "--", *argv]), (theirs, ["rtk", *argv])
        found = medians({"raw": [(ours, argv)], "shrink": [shrink], "rtk": [rtk]}, rounds)
        times = (f"{seconds:.2f} s" for seconds in found.values())
        memory = (f"{peak_mb(*each):.0f} MB" for each in (shrink, rtk))
        ratio = found["shrink"] / found["rtk"]
        row(f"`{' '.join(argv)}`", *times, f"{ratio:.2f}", *memory, f"{once(*shrink)[1] / 1000:,.1f} kB")


def dense(ours):
    """Output that is nearly all trouble, and a CI log. Time should grow with size, and memory not."""
    heading("Output", "Size", "Time", "Memory", "Printed")
    failure = "____ test_case_{0} ____\n\n>   assert total == {0}\n"
    failure += "E   assert 7 == {0}\n\ntests/test_a.py:{0}: AssertionError\n"
    step = "build\tCompile\t2026-03-04T10:00:00.1000003Z fetching crate-{0} from the mirror, try {0}\n"
    for title, argv, first, each, sizes in (
        ("pytest failures", ["pytest"], "==== FAILURES ====\n", failure, (10, 100)),
        (
            "mypy errors",
            ["mypy", "."],
            "",
            "src/m{0}.py:{0}: error: Name 'v{0}' is not defined  [name-defined]\n",
            (10, 100),
        ),
        ("a CI log", ["gh", "run", "view", "1", "--log"], "", step, (4,)),
    ):
        for size in sizes:
            count = size * MEGABYTE // len(each.format(99_999))
            ours.write(ours.root / "bulk", first + "".join(map(each.format, range(count))))
            ours.program(argv[0], f"cat {ours.root}/bulk; exit 1")
            run = (ours, ["shrink", "run", "--", *argv])
            seconds, printed = once(*run)
            row(
                title, f"{size} MB", f"{seconds:.2f} s", f"{peak_mb(*run):.0f} MB", f"{printed / 1000:.1f} kB"
            )


def fleet(ours):
    heading("`shrink fleet` over", "Time")
    reports = [json.loads(ours.shrink(verb, "--json").stdout) for verb in ("audit", "gain")]
    for number in range(10_000):
        for kind, report in enumerate(reports):
            ours.write(
                ours.root / f"fleet/{number}-{kind}.json",
                json.dumps({**report, "host": f"m{number}"}, indent=2),
            )
    row(
        "10,000 machines, two files each",
        f"{once(ours, ['shrink', 'fleet', str(ours.root / 'fleet'), '--html'])[0]:.1f} s",
    )


def _output(box, size):
    bulk_output(box.root / "bulk", *BULK[0][1:], size * MEGABYTE)
    box.program("git", f"exec cat {box.root}/bulk")
    return ["--filter", "pytest"]


def _rules(box, count):
    box.policy(
        "".join(f'[rules.r{n}]\ncommands = ["tool{n} go"]\nfilter = "general"\n' for n in range(count))
    )


def _history(box, count):
    box.shrink("run", "--", "git", "status")
    (today,) = box.state.glob("history/*.jsonl")
    today.write_bytes(today.read_bytes() * count)


def _originals(box, count):
    box.shrink("run", "--", "git", "status")
    (original,) = box.state.glob("saved/[!.]*")
    for number in range(count):
        shutil.copy(original, original.with_name(f"{number:06x}"))


def scaling(root, shrink, rounds):
    heading("Ten times the", "From", "Time", "Time at ten times", "Ratio")
    for title, size, prepare in (
        ("output (MB)", 10, _output),
        ("rules", 200, _rules),
        ("history records", 100_000, _history),
        ("saved originals", 1_000, _originals),
    ):
        contestants = {}
        for amount in (size, size * 10):
            box = machine(root / f"{prepare.__name__}{amount}", shrink)
            flags = prepare(box, amount) or []
            contestants[amount] = [(box, ["shrink", "run", *flags, "--", "git", "status"])]
        time.sleep(0.1)  # a policy written this instant is not cached
        small, large = medians(contestants, 5 if prepare is _output else rounds).values()
        row(title, f"{size:,}", f"{small * 1000:.1f} ms", f"{large * 1000:.1f} ms", f"{large / small:.2f}")


def main():
    parts = ["commands", "loops", "reach", "fleet", "bulk", "dense", "scaling"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--transcripts", help="a folder laid out like a home folder, for `reach`")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        builder = Sandbox(root / "builder")
        wheels.install(builder, "uv", wheels.build_wheel(builder), root / "tools")
        shrink = os.path.realpath(builder.bin / "shrink")
        ours, theirs = machine(root / "ours", shrink), machine(root / "theirs", shrink)
        rival = theirs.run("rtk", "--version").stdout.strip()
        print(f"Python {platform.python_version()}, {rival}, {os.cpu_count()} cores, {platform.machine()}")
        if options.only in (None, "commands"):
            per_command(ours, theirs, options.rounds)
        if options.only in (None, "loops"):
            loops(ours, max(1, options.rounds // 10))
        if options.only in (None, "reach") and options.transcripts:
            reach(machine(root / "reach", shrink), options.transcripts)
        if options.only in (None, "fleet"):
            fleet(ours)
        if options.only in (None, "dense"):
            dense(ours)
        if options.only in (None, "bulk"):
            bulk(ours, theirs, max(1, options.rounds // 33))
        if options.only in (None, "scaling"):
            scaling(root, shrink, options.rounds)
        os.chdir(REPO)


if __name__ == "__main__":
    main()
