"""How well secrets are masked: `python -m tests.store.measure [--show] [FOLDER...]`.

It counts misses among invented secrets, and the lines masked in the corpus and in each folder's text files.
`--show` prints those lines, so that they can be judged. Nothing is written.
"""

import random
import sys
import time
from collections import Counter
from pathlib import Path

from shrink.store.masking import masked
from tests import cases
from tests.store.secrets import KEYS, PASSWORDS, PREFIXES, TOKENS, filled, leaks, placed, private_key

EACH = 300
SETTINGS = (
    "DB_PASSWORD=@@",
    'export DB_PASSWORD="@@"',
    "  password: @@",
    '"password": "@@"',
    "a --password '@@'",
)


def misses(forms, shapes, chance):
    missed = Counter()
    for form in forms:
        for shape in shapes:
            secrets = [filled(shape, chance) for _ in range(EACH // len(shapes) if len(forms) > 1 else EACH)]
            texts = [placed(form, secret, chance.choice(PREFIXES)) for secret in secrets]
            safe = masked("next line\n".join(texts)).split("next line\n")
            for secret, text in zip(secrets, safe, strict=True):
                missed[form, shape] += leaks(secret, text)
                missed["all"] += 1
    return missed


def key_misses(chance):
    missed = Counter()
    for _ in range(EACH * 10):
        start, size = chance.randrange(13), chance.randint(1, 7)
        rows = private_key(chance, chance.choice((64, 70)))[start : start + size]
        safe = masked(placed("\n".join(rows), "", chance.choice(PREFIXES)))
        missed["rows"] += any(leaks(row, safe) for row in rows if "-" not in row)
        missed["all"] += 1
    return missed


def texts_in(folder):
    for path in sorted(Path(folder).rglob("*")):
        if path.is_file() and not path.is_symlink() and path.stat().st_size < 2 << 20:
            data = path.read_bytes()
            if b"\0" not in data and ".git" not in path.parts:
                yield path, data.decode(errors="replace")


def main(arguments):
    show, chance = "--show" in arguments, random.Random(0)
    print("| Invented | Tried | Missed |\n|---|---|---|")
    for title, missed in (
        ("providers' tokens", misses(["found @@ here"], TOKENS, chance)),
        ("random keys beside a name", misses(KEYS, ("{w24}", "{h32}", "{w40}"), chance)),
        ("passwords of letters and digits", misses(PASSWORDS, ("{w12}", "{w24}", "winter{d4}"), chance)),
        ("passwords with punctuation", misses(SETTINGS, ("{p16}",), chance)),
        ("parts of a private key", key_misses(chance)),
    ):
        print(f"| {title} | {missed.pop('all'):,} | {missed.total():,} |")
        print(
            *(f"  {count} {what}\n" for what, count in missed.most_common() if count and show), sep="", end=""
        )
    print("\n| Real text | MB | Lines | Masked | Seconds |\n|---|---|---|---|---|")
    for folder in [cases.CORPUS, *(each for each in arguments if each != "--show")]:
        size = lines = changed = seconds = 0
        for path, text in texts_in(folder):
            start = time.process_time()
            safe = masked(text)
            seconds += time.process_time() - start
            size, lines = size + len(text), lines + text.count("\n")
            for before, after in zip(text.split("\n"), safe.split("\n"), strict=True) if safe != text else ():
                changed += before != after
                if show and before != after:
                    at = max(0, after.find("[redacted]") - 50)
                    print(f"  {path.name}: {before[at : at + 130].strip()!r}")
        print(
            f"| {Path(folder).name} | {size / 1e6:.1f} | {lines:,} | {changed:,} | {seconds:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:])
