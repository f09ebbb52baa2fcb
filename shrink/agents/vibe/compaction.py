"""Where Vibe is told when to compact."""

from pathlib import Path

from shrink.hostkit.places import Place, agent_folder
from shrink.hostkit.survey import Survey

KEY, SWITCH, VARIABLES = "auto_compact_threshold", "", ("VIBE_AUTO_COMPACT_THRESHOLD",)


def file(place: Place) -> Path:
    return agent_folder("vibe") / "config.toml"


def files(survey: Survey) -> list[Path]:
    return [agent_folder("vibe") / "config.toml", survey.root / ".vibe/config.toml"]
