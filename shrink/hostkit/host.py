"""What a host is: a shell or an agent that shrink can be set up in."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from shrink.edits.base import Edit
from shrink.hostkit.finding import Finding
from shrink.hostkit.places import Place
from shrink.hostkit.survey import Sighting, Survey
from shrink.hostkit.trial import Trial


class Host(Protocol):
    """An agent's `setup` module has these names, and so does a `ShellHost`."""

    SCOPES: tuple[str, ...]

    def edits(self, place: Place) -> list[Edit]:
        """What sets it up. Nothing is written here."""

    def others(self, survey: Survey) -> Iterator[Sighting]:
        """Every hook or wrapper, in any scope, that could rewrite its commands or replace their output."""

    def obstacles(self, place: Place, survey: Survey) -> Iterator[Finding]:
        """Settings under which the host would ignore shrink. `install` and `doctor` report them."""

    def probe(self, place: Place, trial: Trial) -> Iterator[Finding]:
        """Send the trial's command down the installed route, as the host would."""


def no_obstacles(place: Place, survey: Survey) -> Iterator[Finding]:
    return iter(())


def caveat(host: Host, place: Place) -> str:
    """What whoever installs should know and no setting shows, if the host defines `caveat(place)`."""
    return str(getattr(host, "caveat", lambda _: "")(place))


def condition(host: Host | None) -> str:
    """When the agent's output stays raw whatever the policy says, if its set-up defines `CONDITION`."""
    return str(getattr(host, "CONDITION", ""))


def plugin_lacks(host: Host, survey: Survey) -> str:
    """What the policy asks for and only `install` can give, if the host defines `plugin_lacks(survey)`."""
    return str(getattr(host, "plugin_lacks", lambda _: "")(survey))


def plugin_file(host: Host, survey: Survey) -> Path | None:
    """The main file of shrink's own plugin, if the host defines `plugin(survey)` and has it turned on."""
    found: Path | None = getattr(host, "plugin", lambda _: None)(survey)
    return found
