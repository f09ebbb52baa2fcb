"""Where Droid is told when to compact."""

from pathlib import Path

from shrink.hostkit.places import Place, agent_folder
from shrink.hostkit.survey import Survey

KEY, SWITCH, VARIABLES = "compactionTokenLimit", "compactionThresholdCheckEnabled", ()


def file(place: Place) -> Path:
    return agent_folder("droid") / "settings.json"


def files(survey: Survey) -> list[Path]:
    folders = (agent_folder("droid"), survey.root / ".factory")
    return [folder / name for folder in folders for name in ("settings.json", "settings.local.json")]
