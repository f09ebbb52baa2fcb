"""A policy tree: a folder with `policy.toml` and `policy.d/*.toml`."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from shrink.engine.cache import Watch
from shrink.policy import files, ownership
from shrink.policy.model import PolicyFile
from shrink.policy.problems import PolicyError, Problem
from shrink.policy.reading import syntax
from shrink.policy.reading.layer import DROP_INS as DROP_INS
from shrink.policy.reading.layer import Kind, Layer, from_file, is_drop_in

MAIN_FILE = "policy.toml"
INCOMING = "incoming"  # while `shrink apply` replaces the installed files, this copy of the new tree counts
_MOST_READINGS = 5
_SET_ASIDE = re.compile(r"(^|/)[.#]|\.toml(?!\.txt$)[^/]+$")  # hidden, or as in 10.toml.bak and 10.toml~
_SETTINGS_FILES = (".toml", ".yaml", ".yml", ".json")


def is_tree(folder: str) -> bool:
    return any(os.path.lexists(os.path.join(folder, name)) for name in (MAIN_FILE, DROP_INS))


def around(path: str) -> str | None:
    """The tree that a file would belong to, by its name and its folder's."""
    folder, name = os.path.split(path)
    if is_drop_in(path):
        return os.path.normpath(os.path.join(folder, os.pardir))
    return os.path.normpath(folder) if name == MAIN_FILE else None


def toml_files(folder: str, watch: Watch) -> list[str]:
    """A folder's policies by name. Editors' and package managers' leftovers are not among them."""
    watch.content(folder)
    try:
        names = os.listdir(folder)
    except FileNotFoundError:
        return []
    return [os.path.join(folder, name) for name in sorted(names) if name.endswith(".toml") and name[0] != "."]


def misplaced(folder: str) -> Iterator[Problem]:
    """The files in and near a tree that look meant for it, and that nothing reads."""
    top, drop_ins = Path(folder), Path(folder, DROP_INS)
    for path in sorted({*top.glob("*"), *top.glob("*.d/**/*"), *drop_ins.glob("*/*")}):
        is_read = path == top / MAIN_FILE or (path.parent == drop_ins and path.name.endswith(".toml"))
        is_set_aside = _SET_ASIDE.search(str(path.relative_to(top)))
        has_the_name = drop_ins in path.parents or path.stem.lower() == "policy"
        if is_read or is_set_aside or not path.is_file():
            continue
        if (has_the_name and path.suffix.lower() in _SETTINGS_FILES) or _reads_as_policy(path):
            fix = f"only {MAIN_FILE} and {DROP_INS}/NAME.toml count, so move or rename it"
            yield Problem(str(path), f"is never read; {fix}")


def _reads_as_policy(path: Path) -> bool:
    with suppress(PolicyError):
        if found := files.read_policy(str(path)):
            stated = syntax.parse(syntax.decode(found[0], str(path)), str(path)).keys()
            return 2 * len(stated & PolicyFile.model_fields.keys()) > len(stated)
    return False


def read(kind: Kind, folder: str, watch: Watch, managed: bool = False) -> list[Layer]:
    """A tree's files, weakest first. A `managed` tree must be root's alone."""
    prefix = "" if os.path.normpath(folder) == os.curdir else folder
    drop_ins = os.path.join(prefix, DROP_INS)
    try:
        paths = [os.path.join(prefix, MAIN_FILE), *toml_files(drop_ins, watch)]
        layers = [layer for path in paths if (layer := from_file(kind, path, watch, managed=managed))]
        for each in filter(os.path.lexists, (folder, drop_ins)):
            if not any(layer.problems for layer in layers):
                os.listdir(each)
                if managed:  # whoever can write to a folder can have removed a file from it
                    ownership.check(each, os.stat(each), watch)
        return layers
    except PolicyError as error:
        problem = error.problem
    except OSError as error:
        problem = Problem(error.filename, f"cannot be read ({error.strerror}); it must be a readable folder")
    return [Layer(kind, problem.source, problems=[problem])]


def named(kind: Kind, folder: str, watch: Watch) -> list[Layer]:
    """A tree that somebody asked for. A folder without one is more likely a wrong path than no policy."""
    problem = Problem(folder, f"holds no {MAIN_FILE} and no {DROP_INS}; name the folder that does")
    layers = read(kind, folder, watch)
    return layers if is_tree(folder) else [Layer(kind, folder, problems=[problem])]


def installed(folder: str, watch: Watch) -> list[Layer]:
    """The machine's tree: the old one or the new, even while `shrink apply` is at work."""
    watch.content(folder)
    incoming = os.path.join(folder, INCOMING)
    for _ in range(_MOST_READINGS):
        before = _last_change(folder)
        layers = read("org", incoming if os.path.isdir(incoming) else folder, watch, managed=True)
        if _last_change(folder) == before:
            break
    return layers


def _last_change(folder: str) -> tuple[int, bool] | None:
    try:
        return os.stat(folder).st_ctime_ns, os.path.isdir(os.path.join(folder, INCOMING))
    except OSError:
        return None
