"""A package manager's lines among the output of a script.

These filters drop blank lines, which can be part of another tool's message. So each gets only its own runs.
"""

from __future__ import annotations

import re

from shrink.filters.job import Job

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_OWN_LINES = {
    "pip": r"(?:Collecting|Obtaining|Requirement already satisfied:|Successfully (?:installed|built)"
    r"|(?:Installing|Building wheels for) collected packages:|\[notice\]) .+|Processing \S+\.(?:whl|gz).*"
    r"| *+(?:Downloading|Using cached) \S+\.(?:whl|gz|metadata) \(.+| ++[━╸╺]{10}.+ eta .+",
    "uv": r"(?:Resolved|Prepared|Installed|Uninstalled|Audited) \d+ packages? in .+| [-+~] [\w.-]+==\S+.*"
    r"| ?Download(?:ing|ed) [\w.-]+ \([\d.]+[KMG]iB\)",
    "poetry": r"Installing dependencies from lock file|Package operations: \d.+"
    r"|Updating dependencies|Resolving dependencies\.\.\..*"
    r"|  [-•] (?:Installing|Updating|Downgrading|Removing) [\w.-]+ \(.+",
    "npm": r"npm (?:warn|WARN|notice)\b.*"
    r"|(?:(?:added|removed|changed) \d+ packages?|up to date)[\w ,]* in \d+m?s?"
    r"|\d+ packages? (?:is|are) looking for funding|  run `npm fund` for details|found \d+ vulnerabilities",
    "pnpm": r"Progress: resolved \d+, reused .+|Packages: [-+]\d.*|\+++-*|Lockfile is up to date, .+"
    r"|Done in [\dms. ]+ using pnpm .+",
    "yarn": r"yarn (?:install|add) v\d.*"
    r"|\[\d/\d\] (?:Validating|Resolving|Fetching|Linking|Building) .+\.\.\."
    r"|➤ YN\d{4}: .+",
    "apt": r"(?:Get|Hit):\d+ .+|\(?Reading (?:package lists|state information|database ).+"
    r"|Building dependency tree.+"
    r"|(?:Preparing to unpack|Unpacking|Setting up|Processing triggers for) .+ \.\.\."
    r"|Selecting previously unselected package .+",
}
_BETWEEN = r"(?:(?:  .*+)?\n){0,12}?"


def shorten(text: str, manager: str, reduce: Callable[[str, Job], str], job: Job) -> str:
    own = f"(?>(?:{_OWN_LINES[manager]})\n)"
    return re.sub(f"(?m)^{own}(?:{_BETWEEN}{own})*+", lambda run: reduce(run[0], job), text)
