"""Where Claude Code is told when to compact. It begins some 33,000 tokens short of this window."""

from pathlib import Path

from shrink.agents.claude import setup
from shrink.hostkit.places import Place
from shrink.hostkit.survey import Survey

KEY, SWITCH = "autoCompactWindow", "autoCompactEnabled"
VARIABLES = ("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "DISABLE_AUTO_COMPACT", "DISABLE_COMPACT")


def file(place: Place) -> Path:
    return setup.edits(place)[0].path


def files(survey: Survey) -> list[Path]:
    return [path for path, _ in setup.variable_files(survey)]
