"""Files in, snapshot out."""

import os
import re
from functools import cached_property

from shrink.engine.cache import Watch
from shrink.engine.snapshot import PROJECT_FILE, Snapshot, Where, pack
from shrink.policy import sources
from shrink.policy.effective import effective
from shrink.policy.layer import Kind, Layer, from_named_file
from shrink.policy.merge import Merge
from shrink.policy.model import Table

_FUNCTION_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.+-]*")


class Resolution(Merge):
    """Layers, and all that follows from them."""

    def __init__(self, layers: list[Layer], elsewhere: list[Layer] | None = None) -> None:
        super().__init__(layers)
        self.layers = layers
        self.named: Layer | None = None  # the file that was asked about, if one was
        self._elsewhere = elsewhere or []  # other trusted projects, which only add function names

    @cached_property
    def policy(self) -> Table:
        """What `engine.snapshot.pack` takes."""
        # A shell that starts while the policy is broken needs its functions once that is fixed.
        names = _function_names([*self.layers, *self._elsewhere])
        if not self.problems:
            return {**effective(self), "names": names}
        more = len(self.problems) - 1
        return {"error": f"{self.problems[0]}" + (f" (and {more} more)" if more else ""), "names": names}

    def snapshot(self) -> Snapshot:
        return Snapshot(pack(self.policy))

    def files(self) -> list[Layer]:
        """The layers that people wrote."""
        return [layer for layer in self.layers if layer.kind not in ("built-in", "environment")]

    def subjects(self) -> list[Layer]:
        """The layers that a check or a test is about."""
        return [self.named] if self.named else self.files()

    def up_to(self, layer: Layer) -> "Resolution":
        """The policy as one layer leaves it, before later ones have their say."""
        is_last = layer is self.layers[-1] or layer.kind == "built-in"  # the built-in files are one layer
        return self if is_last else Resolution(self.layers[: self.layers.index(layer) + 1])


def build(where: Where, watch: Watch) -> Table:
    return Resolution(sources.installed(where, watch), sources.trusted_projects(where, watch)).policy


def resolve(folder: str | None = None) -> Resolution:
    """The policy in force in a folder, straight from the files."""
    where, watch = Where(folder), Watch()
    return Resolution(sources.installed(where, watch), sources.trusted_projects(where, watch))


def resolve_file(path: str, kind: Kind | None = None) -> Resolution:
    """The policy that a file would give, installed or not, over the layers that it could not change."""
    layers = sources.built_in(Watch())
    layer = next((each for each in layers if os.path.realpath(each.source) == os.path.realpath(path)), None)
    if layer is None:
        layer = from_named_file(kind or "user", path, Watch())
        layer.kind = kind or likely_kind(layer)
        layers += [*beneath(layer), layer]
    resolution = Resolution(layers)
    resolution.named = layer
    return resolution


def resolve_as_trusted(project_file: str) -> Resolution:
    """The files up to a project's, as they would apply once it is trusted."""
    watch = Watch()
    earlier = sources.before_project(Where(), watch)
    return Resolution([*earlier, from_named_file("project", project_file, watch)])


def likely_kind(layer: Layer) -> Kind:
    path = os.path.abspath(layer.source)
    folder, name = os.path.split(path)
    if name == PROJECT_FILE:
        return "project"
    managed = folder == sources.ORG_FOLDER or os.path.basename(folder) == sources.DROP_INS
    has_drop_ins = name == sources.MAIN_FILE and os.path.isdir(os.path.join(folder, sources.DROP_INS))
    return "org" if managed or has_drop_ins or "locked" in layer.data else "user"


def beneath(layer: Layer) -> list[Layer]:
    """The organisation's files under a layer: this machine's, or for a drop-in, those before it."""
    watch = Watch()
    if layer.kind != "org":
        return sources.organisation(watch)
    folder, name = os.path.split(layer.source)
    earlier = []
    if os.path.basename(os.path.abspath(folder)) == sources.DROP_INS:
        main = os.path.normpath(os.path.join(folder, os.pardir, sources.MAIN_FILE))
        earlier = [main] if os.path.lexists(main) else []
        earlier += [
            path for path in sources.toml_files(folder or ".", watch) if os.path.basename(path) < name
        ]
    return [from_named_file("org", path, watch) for path in earlier]


def _function_names(layers: list[Layer]) -> list[str]:
    """Functions are fixed when a shell starts, so these ignore every switch that can change later."""
    wanted: set[str] = set()
    families: list[set[str]] = []
    for layer in layers:
        entries = [*layer.data.get("rules", {}).values(), *layer.data.get("launchers", {}).values()]
        commands = [each for entry in entries if not entry.get("raw") for each in entry.get("commands", ())]
        wanted.update(os.path.basename(pattern.split()[0]) for pattern in commands)
        families += [
            {name, *each.get("aliases", ())} for name, each in layer.data.get("programs", {}).items()
        ]
    wanted.update(*(family for family in families if family & wanted))
    return sorted(filter(_FUNCTION_NAME.fullmatch, wanted))
