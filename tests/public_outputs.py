"""Sizes and facts on a folder of other people's captures, beside RTK's: `make logs OUTPUTS=FOLDER`.

The folder holds TOOL/CASE/ with `stdout`, `stderr` and a `case.json` as in tests/faults.
"""

import json
import shlex
import statistics
import sys
import tempfile
import time
from pathlib import Path

from shrink.filters.text import strip_colour
from tests.hosts.helpers import RTK
from tests.sandbox import Sandbox

LIMIT = 30_000  # what an agent passes on


def plain(text):
    return " ".join(strip_colour(text).split())


def measure(folder, wrapper):
    """The bytes printed, the facts missing from what the agent receives, and the seconds taken."""
    case = json.loads((folder / "case.json").read_text())
    argv = shlex.split(case["command"])
    with tempfile.TemporaryDirectory() as root:
        box = Sandbox(root)
        program = box.project / argv[0] if "/" in argv[0] else argv[0]
        box.replay(
            program, (folder / "stdout").read_bytes(), (folder / "stderr").read_bytes(), case["status"]
        )
        box.run("true")
        start = time.monotonic()
        done = box.run(*wrapper(box), *argv, text=False, env={"RTK_TELEMETRY_DISABLED": "1"})
    shown = done.stdout + done.stderr
    received = plain(shown[:LIMIT].decode(errors="replace"))
    return (
        len(shown),
        [fact for fact in case["must_keep"] if plain(fact) not in received],
        time.monotonic() - start,
    )


def main(top):
    tools = {"shrink": lambda box: [box.bin / "shrink", "run", "--"]}
    tools |= {"RTK": lambda _: [RTK]} if RTK.exists() else {}
    rows = []
    for path in sorted(Path(top).glob("*/*/case.json")):
        folder, facts = path.parent, len(json.loads(path.read_text())["must_keep"])
        raw = sum((folder / name).stat().st_size for name in ("stdout", "stderr"))
        results = {name: measure(folder, wrapper) for name, wrapper in tools.items()}
        rows.append((folder.parent.name, raw, facts, results))
        cells = [
            f"{name} {size:>9,} B, {facts - len(lost)}/{facts}" for name, (size, lost, _) in results.items()
        ]
        name = str(folder.relative_to(top))[:44]
        print(f"{name:44} {raw:>9,} B  {'  '.join(cells)}  {results['shrink'][2]:.1f} s")
        for fact in results["shrink"][1] if "-v" in sys.argv else ():
            print(f"    lost: {fact[:150]}")
    for group in dict.fromkeys(row[0] for row in rows):
        own = [row for row in rows if row[0] == group]
        for name in tools:
            sizes, facts = [row[3][name][0] for row in own], sum(row[2] for row in own)
            kept = facts - sum(len(row[3][name][1]) for row in own)
            removed = 1 - sum(sizes) / sum(row[1] for row in own)
            print(
                f"{group:11}{name:7} removed {removed:6.1%}  median {statistics.median(sizes):>9,.0f} B  "
                f"largest {max(sizes):>9,} B  facts {kept}/{facts}"
            )


if __name__ == "__main__":
    main(sys.argv[1])
