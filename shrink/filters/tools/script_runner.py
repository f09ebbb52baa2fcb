"""What npm, pnpm and yarn print around a package's script. The script's own command line stays."""

from __future__ import annotations

import re

from shrink.filters.job import Job
from shrink.filters.reducers.noise import Noise

_BANNER = r"> [^ \n]+@[^ \n]* [\w:.-]+(?: /[^ \n]*)?"
SIGNATURE = rf"^(?:{_BANNER}\n> |yarn run v\d|info Visit https://yarnpkg|npm (?:error|ERR!) )"

_YARN_AND_NPM = Noise(
    r"yarn run v[\d.]+|info Visit https://yarnpkg\.com/[^ \n]+ for documentation about this command\.",
    r"npm (?:error|ERR!)(?: A complete log of this run can be found in: [^ \n]+)? ?",
    r"npm (?:error|ERR!) +(?:To see a list of scripts, run:|npm run)",
)


def reduce(text: str, job: Job) -> str:
    # With several packages or scripts, a banner says whose output follows.
    if job.first and len(re.findall(rf"\n{_BANNER}\n> ", text)) == 1:
        text = re.sub(rf"\A\n{_BANNER}\n(> [^\n]*\n)\n", r"\1", text)
    return _YARN_AND_NPM.drop(text) if "npm " in text or "yarn" in text else text
