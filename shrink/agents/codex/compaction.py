"""Where Codex is told when to compact."""

from pathlib import Path

from shrink.agents.codex import setup
from shrink.hostkit.places import Place
from shrink.hostkit.survey import Survey

KEY, SWITCH, VARIABLES = "model_auto_compact_token_limit", "", ()


def file(place: Place) -> Path:
    return next(edit.path for edit in setup.edits(place) if edit.path.name == "config.toml")


def files(survey: Survey) -> list[Path]:
    return [path for path, _ in setup.variable_files(survey)]
