"""Mistral Vibe: two variables in its `.env`, and a line in `.zshenv`, because it prefers zsh."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from shrink.edits.base import Edit, dig
from shrink.edits.lines import EnvLine
from shrink.hostkit import bash_env, startup
from shrink.hostkit.finding import Finding
from shrink.hostkit.places import USER, Place, agent_folder
from shrink.hostkit.survey import Sighting, Survey, commands, strings
from shrink.hostkit.trial import Trial

NAME = "vibe"
SCOPES: tuple[str, ...] = (USER,)


def edits(place: Place) -> list[Edit]:
    dotenv = agent_folder(NAME) / ".env"
    return [
        *startup.zshenv_lines(place, NAME),
        bash_env.through_dotenv(place, NAME, dotenv, escapes=True),
        EnvLine(dotenv, "SHRINK_AGENT", NAME),
    ]


def _chosen_shells(survey: Survey) -> Iterator[Sighting]:
    """A `shell` setting that names neither bash nor zsh."""
    for path in (agent_folder(NAME) / "config.toml", survey.root / ".vibe/config.toml"):
        for shell in strings([dig(survey.table(path), "tools", "bash", "shell")]):
            if Path(shell).name not in ("bash", "zsh"):
                yield Sighting(path, shell, "command prefix")


def obstacles(place: Place, survey: Survey) -> Iterator[Finding]:
    for entry in _chosen_shells(survey):
        problem = f"`tools.bash.shell` is {entry.text}, which does not load the functions"
        yield Finding(problem, "set it to bash or zsh, or remove it", file=str(entry.file))


def variable_files(survey: Survey) -> list[tuple[Path, tuple[str, ...]]]:
    return [(agent_folder(NAME) / ".env", ())]


def others(survey: Survey) -> Iterator[Sighting]:
    for path in (agent_folder(NAME) / "hooks.toml", survey.root / ".vibe/hooks.toml"):
        hooks = survey.table(path).get("hooks")
        for hook in hooks if isinstance(hooks, list) else []:
            if dig(hook, "type") in ("pre_tool", "post_tool"):
                yield from (Sighting(path, command) for command in commands([hook], ("bash",)))
    yield from _chosen_shells(survey)


def probe(place: Place, trial: Trial) -> Iterator[Finding]:
    startup_file = bash_env.existing_for(agent_folder(NAME) / ".env") or bash_env.value(place)
    return bash_env.probe(
        trial, {"SHRINK_AGENT": NAME, "NO_TTY": "1", bash_env.NAME: startup_file}, "bash", "zsh"
    )
