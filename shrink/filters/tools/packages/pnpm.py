"""pnpm's installs: the packages that changed, warnings and errors, without progress and boxes."""

from __future__ import annotations

import re

from shrink.filters import noise
from shrink.filters.job import Job
from shrink.filters.noise import Noise

OWN_LINES = (
    r"Progress: resolved \d+, reused .+|Packages: [-+]\d.*|\+++-*|Lockfile is up to date, .+"
    r"|Done in [\dms. ]+ using pnpm .+"
)
SURE_SIGN = r"Progress: resolved |Packages: [-+]|pnpm|Lockfile"
_NOISE = Noise(
    "",
    r"(?:\S+ +\| )?Progress: resolved \d+, reused \d+, downloaded \d+, added \d+(?:, done)?",
    r"\+{1,200}-{0,200}|-{1,200}",
    r"Downloading \S+: [\d.]+ [kMG]?B/[\d.]+ [kMG]?B(?:, done)?",
    r"Lockfile is up to date, resolution step is skipped",
    r" *(?:╭─+╮|╰─+╯|│ +│)",
    r" *│ +(?:Update available! \S+ → \S+|Changelog: https://(?:pnpm\.io|github\.com/pnpm)/\S+) +│",
    r" *│ +(?:To update, run: [^│\n]{1,100}|Run \"[^\"\n]{1,60}\" to update\. +)│",
)
_TRIMMINGS = (
    r"(?m)^│ {1,40}(\S.{0,200}?) {1,200}│$|^╭ (\w+) ─+╮$"
    r"|^(Done) in [\dms. ]{1,20}(?:using pnpm \S+)?$"
)
COMMAND = "pnpm install"


def reduce(text: str, job: Job) -> str:
    text = re.sub(_TRIMMINGS, lambda found: found[found.lastindex or 0], _NOISE.drop(text))
    return noise.gather(text, r"([-+] )([@\w./-]+ \d\S*(?: \(\S+ is available\))?)")
