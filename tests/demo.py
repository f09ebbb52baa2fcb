"""`make demo`: real commands in a scratch repository, before and after."""

import subprocess
import sys
import tempfile
from pathlib import Path

from tests.sandbox import Sandbox

PRICES = "def with_tax(cents, percent):\n    return cents + cents * percent // 100\n"
TESTS = """import pytest

from prices import with_tax


@pytest.mark.parametrize("cents", range(0, 3000, 100))
def test_whole_amounts(cents):
    assert with_tax(cents, 20) == cents * 1.2


def test_rounds_up():
    assert with_tax(999, 20) == 1199
"""
LINES = ("git status", "pytest -v", "pytest -v 2>&1 | tail -40")
LOCKED = 'locked = ["telemetry"]\n[telemetry]\nenabled = false\n'


def project(root):
    box = Sandbox(root)
    (box.bin / "pytest").symlink_to(Path(sys.executable).with_name("pytest"))
    box.write(".gitignore", "__pycache__/\n.pytest_cache/\n")
    box.write("prices.py", PRICES.replace("percent // 100", "percent / 100"))
    for step in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "Add tax to prices"]):
        box.run("git", *step, check=True)
    box.write("prices.py", PRICES)
    box.write("test_prices.py", TESTS)
    return box


def show(title, done):
    print(f"\n--- {title}: {len(done.stdout)} bytes, exit {done.returncode}\n{done.stdout}", end="")


def main():
    with tempfile.TemporaryDirectory() as root:
        box = project(root)

        def wrapped(line):
            return box.run("bash", "-c", f'eval "$(shrink init bash)"; {line}', stderr=subprocess.STDOUT)

        for line in LINES:
            print(f"\n=== {line} ".ljust(80, "="))
            show("raw", wrapped(f"SHRINK_DISABLED=1 {line}"))
            show("through shrink", wrapped(line))
        print("\n=== A repeat, with memory turned on ".ljust(80, "="))
        box.write(
            "rates.py", "".join(f"RATE_{year} = {year % 7 + 15}  # percent\n" for year in range(2000, 2028))
        )
        box.run("git", "add", "--intent-to-add", "rates.py", check=True)
        box.policy("memory.output = true\n")
        for title in ("git diff", "git diff again"):
            show(title, wrapped("SHRINK_SESSION=demo git diff"))
        print("\n=== A user's file against an organisation's lock ".ljust(80, "="))
        box.write("tree/policy.toml", LOCKED)
        box.policy("telemetry.enabled = true\n")
        print(f"{LOCKED}\n$ SHRINK_POLICY=tree shrink policy show")
        shown = wrapped("SHRINK_POLICY=tree shrink policy show").stdout.replace(str(box.root), "")
        print(*(line for line in shown.splitlines() if "telemetry.enabled" in line), sep="\n")
        print("\n=== The way back, and the sum ".ljust(80, "="))
        for line in (
            "shrink recall --grep RATE_2010 -C 1",
            "git diff > p.patch; wc -c p.patch",
            "shrink gain",
        ):
            print(f"\n$ {line}\n{wrapped(line).stdout}", end="")


if __name__ == "__main__":
    main()
