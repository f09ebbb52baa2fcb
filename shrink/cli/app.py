"""The `shrink` command for people. Each verb's module is imported only when it is needed."""

from __future__ import annotations

import click

import shrink
from shrink import modules

_GROUPS = {
    "To start": ("reach", "install", "status", "doctor"),
    "For every day": ("recall", "explain", "gain", "on", "off"),
    "To change what is filtered": ("policy", "filter", "import"),
    "To leave": ("uninstall", "purge"),
    "Only for those who run many machines": ("apply", "audit", "fleet", "telemetry"),
    "Called by shells, hooks and scripts": ("init", "run", "rewrite", "hook"),
}
_ELSEWHERE = {
    **{verb: f"hot_help:{verb}" for verb in ("init", "run", "rewrite", "hook")},
    "filter": "hot_help:filter_",
    "import": "import_rtk:command",
    "on": "switch:on",
    "off": "switch:off",
}
_COMPLETION = """\b
Completion (likewise zsh_source; in fish, pipe fish_source to `source`):
  eval "$(_SHRINK_COMPLETE=bash_source shrink)"
"""
VERBS = {verb: _ELSEWHERE.get(verb, f"{verb}:command") for verbs in _GROUPS.values() for verb in verbs}


class Verbs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(VERBS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in VERBS:
            return None
        module, _, attribute = VERBS[cmd_name].partition(":")
        command: click.Command = getattr(modules.load(f"cli.{module}"), attribute)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, VERBS))
        for title, verbs in _GROUPS.items():
            commands = {verb: self.get_command(ctx, verb) for verb in verbs}
            with formatter.section(title):
                formatter.write_dl(
                    [
                        (verb.ljust(width), each.get_short_help_str(80))
                        for verb, each in commands.items()
                        if each
                    ]
                )

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in VERBS and not args[0].startswith("-") and not ctx.resilient_parsing:
            from difflib import get_close_matches

            close = get_close_matches(args[0], VERBS, n=1, cutoff=0.7)
            fix = f"Did you mean `{close[0]}`?" if close else f"To run a program: shrink run -- {args[0]} ..."
            ctx.fail(f"No such command {args[0]!r}. {fix}")
        return super().resolve_command(ctx, args)


@click.group(
    cls=Verbs,
    epilog=_COMPLETION,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(shrink.__version__, "-V", "--version", message="shrink %(version)s")
def app() -> None:
    """Smaller shell output for coding agents, governed by a policy file.

    \b
    Examples:
      shrink reach                    see what it would save you
      shrink run -- git status        see what an agent would read
      shrink install                  set up the agents that you have
      shrink explain 'git status'     see what would happen, and why
      shrink recall                   read the last original
    """
