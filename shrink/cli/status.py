"""`shrink status`: is shrink on here, and what has it done?"""

import textwrap
import time

import click

import shrink
from shrink.cli.common import json_option, print_json, working_snapshot
from shrink.cli.hosts_common import one_line, say
from shrink.reports import gain
from shrink.reports.figures import counted, percent, size
from shrink.setup import conflicts, doctor, status, usage

_DAYS = 7


@click.command("status")
@json_option
def command(as_json: bool) -> None:
    """Say whether shrink is on here, and what it has done.

    It only reads files; `shrink doctor` also tries a command in each agent's way.

    \b
    Examples:
      shrink status
    """
    snapshot, installed, used = working_snapshot(), status.installed(), usage.last_used()
    reasons, no_agent = [snapshot.error or ""], ""
    if not snapshot.error:
        reasons = doctor.why_inactive(snapshot, installed, conflicts.find(snapshot))
        reasons += map(one_line, [*doctor.unmet(snapshot, installed), *doctor.untrusted_project()])
        no_agent = doctor.without_agent(snapshot, installed)
        reasons += filter(None, [no_agent])
    hosts = {each.host: used.get(each.host) for each in installed}
    total = gain.summarise(gain.History(time.time() - _DAYS * 86400).read())["total"]
    if as_json:
        print_json(
            {
                "shrink": shrink.__version__,
                "on": not reasons,
                "reasons": reasons,
                "hosts": hosts,
                "week": total,
            }
        )
        return
    state = "is not fully on here:" if reasons else f"is on here, at level {snapshot.settings['level']}."
    say(f"shrink {shrink.__version__} {'is not filtering anything:' if no_agent else state}")
    for reason in reasons:
        say(textwrap.indent(reason, "  "))
    if hosts:
        say(
            "Set up: "
            + ", ".join(f"{name} (last used {when[:10]})" if when else name for name, when in hosts.items())
        )
    saved = f"{size(total['saved_bytes'])} saved ({percent(total['saved_share'])})"
    runs, recalls = counted(total["runs"], "command"), counted(total["recalls"], "recall")
    say(f"Last {_DAYS} days: {runs}, {saved}, {recalls}.")
    if not no_agent:
        say(f"Next: shrink {'doctor' if reasons else 'gain'}")
