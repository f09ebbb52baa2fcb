"""A file or a tree that somebody names: the layer that it is meant for, and the policy that it would give."""

import os

from shrink.engine.cache import Watch
from shrink.engine.snapshot import PROJECT_FILE, Where
from shrink.policy import sources
from shrink.policy.build import Resolution, in_force
from shrink.policy.reading import trees
from shrink.policy.reading.layer import Kind, Layer, from_named_file

_ORDER: tuple[Kind, ...] = ("built-in", "org", "user", "project", "extra", "environment")


def alone(path: str, kind: Kind | None = None) -> Resolution:
    """The result over only the layers that it could not change, for nobody in particular."""
    layers = sources.built_in(Watch())
    named = [each for each in layers if _is_same(each.source, path)]
    if not named:
        named = layers_at(path, kind)
        is_org = all(layer.kind == "org" for layer in named)
        layers += named if is_org else [*sources.organisation(Watch()), *named]
    resolution = Resolution(layers)
    resolution.named = named
    folder = trees.around(os.path.join(path, trees.MAIN_FILE) if os.path.isdir(path) else path)
    if (
        folder
        and all(layer.kind == "org" for layer in named)
        and (os.path.isdir(path) or _is_shipped(folder))
    ):
        resolution.folders = [folder]
    return resolution


def of_organisation(tree: list[Layer]) -> Resolution:
    """What a tree gives every user of a machine, before their own files."""
    resolution = Resolution([*sources.built_in(Watch()), *tree])
    resolution.named = tree
    return resolution


def if_installed(path: str, folder: str | None = None) -> Resolution:
    """This caller's policy, with the file or tree in the place of the one that is installed."""
    where, watch, named = Where(folder), Watch(), layers_at(path)
    if all(layer.kind == "org" for layer in named):
        if not os.path.isdir(path) and not _has_drop_ins(trees.around(path)):
            named += [layer for layer in sources.organisation(watch) if layer.is_drop_in]
        return in_force(where, watch, sources.installed(where, watch, org=named))
    others = [layer for layer in sources.installed(where, watch) if layer.kind != named[0].kind]
    return in_force(where, watch, sorted([*others, *named], key=lambda layer: _ORDER.index(layer.kind)))


def layers_at(path: str, kind: Kind | None = None) -> list[Layer]:
    """An organisation's file brings its whole tree, since any file there can undo it."""
    if os.path.isdir(path):
        return _in_folder(path, kind)
    layer = from_named_file(kind or "user", path, Watch())
    layer.kind = kind or likely_kind(layer)
    folder = trees.around(path)
    if layer.kind != "org" or folder is None:
        return [layer]
    tree = trees.read("org", folder, Watch())
    return tree if any(_is_same(each.source, path) for each in tree) else [*tree, layer]


def _in_folder(folder: str, kind: Kind | None) -> list[Layer]:
    main_file, project_file = os.path.join(folder, trees.MAIN_FILE), os.path.join(folder, PROJECT_FILE)
    if os.path.basename(os.path.abspath(folder)) == trees.DROP_INS:
        folder = os.path.normpath(os.path.join(folder, os.pardir))
    if kind == "project" or (not kind and not trees.is_tree(folder) and os.path.lexists(project_file)):
        return [from_named_file("project", project_file, Watch())]
    if kind == "user" or (not kind and _is_same(main_file, Where().user_file or "")):
        return [from_named_file("user", main_file, Watch())]
    return trees.named("org", folder, Watch())


def likely_kind(layer: Layer) -> Kind:
    folder, name = os.path.split(os.path.abspath(layer.source))
    if name == PROJECT_FILE:
        return "project"
    uses_powers = layer.data.keys() & {"locked", "overrides", "trust"}
    in_tree = layer.is_drop_in or _has_drop_ins(trees.around(layer.source))
    return "org" if folder == sources.ORG_FOLDER or in_tree or uses_powers else "user"


def in_place(layer: Layer) -> list[Layer]:
    """A file that is being edited, among the files that bind it: this machine's, or a drop-in's own tree."""
    if layer.kind != "org":
        around = [*sources.organisation(Watch()), layer]
    elif layer.is_drop_in:
        tree = trees.read("org", trees.around(layer.source) or "", Watch())
        around = [*(each for each in tree if not _is_same(each.source, layer.source)), layer]
        around.sort(key=lambda each: (each.is_drop_in, os.path.basename(each.source)))
    else:
        around = [layer]
    return [*sources.built_in(Watch()), *around]


def _has_drop_ins(folder: str | None) -> bool:
    return folder is not None and os.path.isdir(os.path.join(folder, trees.DROP_INS))


def _is_shipped(folder: str) -> bool:
    """A lone policy.toml may lie among other files that are none of shrink's business."""
    return _has_drop_ins(folder) or os.path.basename(os.path.abspath(folder)) == "shrink"


def _is_same(first: str, second: str) -> bool:
    return os.path.realpath(first) == os.path.realpath(second)
