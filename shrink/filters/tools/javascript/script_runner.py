"""What npm, pnpm and yarn print around a package's script. The script's own command line stays."""

from __future__ import annotations

import re

from shrink.filters.job import Job
from shrink.filters.noise import Noise

_BANNER = r"> [^ \n]+@[^ \n]* [\w:.-]+(?: /[^ \n]*)?"
SIGNATURE = rf"^(?:{_BANNER}\n> |yarn run v\d|info Visit https://yarnpkg|npm (?:error|ERR!) )"

# `npx` prints this too.
NPM_NOTICE = (
    r"npm notice(?: New \w+ version of npm available! [\d.]+ -> [\d.]+"
    r"| Changelog: https://github\.com/npm/[^ \n]+"
    r"| To update run: npm install -g npm@[\d.]+| Run `?npm install -g npm@[\d.]+`? to update!| ?)"
)
_YARN_AND_NPM = Noise(
    NPM_NOTICE,
    r"yarn run v[\d.]+|info Visit https://yarnpkg\.com/[^ \n]+ for documentation about this command\.",
    r"npm (?:error|ERR!)(?: A complete log of this run can be found in: [^ \n]+)? ?",
    r"npm (?:error|ERR!) +(?:To see a list of scripts, run:|npm run)",
)
FOLLOWS = True
RESTATED = r"npm \S+ +(?:To see a list|npm run$|A complete log)"
COMMAND = ""


def reduce(text: str, job: Job) -> str:
    # With several scripts, or one that the command did not name, a banner says whose output follows.
    scripts = [banner.split()[2] for banner in re.findall(rf"\n({_BANNER})\n> ", text)]
    if job.first and len(scripts) == 1 and scripts[0] in ("test", *job.argv):
        text = re.sub(rf"\A\n{_BANNER}\n(> [^\n]*\n)\n", r"\1", text)
    return _YARN_AND_NPM.drop(text) if "npm " in text or "yarn" in text else text
