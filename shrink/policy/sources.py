"""Where the layers come from, weakest first."""

import os

from shrink.engine import snapshot
from shrink.engine.cache import Watch
from shrink.engine.decide import is_set
from shrink.engine.situation import is_within
from shrink.engine.snapshot import Where
from shrink.policy.merging.ledger import TRUSTED_PATHS
from shrink.policy.merging.merge import DO_NOT_TRACK, Merge
from shrink.policy.merging.overrides import real_folder
from shrink.policy.model import Policy, Table
from shrink.policy.reading import trees, trust
from shrink.policy.reading.layer import Layer, from_bytes, from_file, from_named_file
from shrink.policy.reading.repository import are_twins
from shrink.store import folders

ORG_FOLDER = snapshot.ORG_FOLDER


def installed(where: Where, watch: Watch, org: list[Layer] | None = None) -> list[Layer]:
    """Every layer that applies to a caller. `org` stands in for the files in /etc/shrink."""
    earlier, extra = before_project(where, watch, org), _extra(where.extra_file, watch)
    project = _project(where, [*earlier, *extra], watch)
    return [*earlier, *([project] if project else []), *extra, *layers(where.variables)]


def before_project(where: Where, watch: Watch, org: list[Layer] | None = None) -> list[Layer]:
    user = from_file("user", where.user_file, watch) if where.user_file else None
    return [*built_in(watch), *(organisation(watch) if org is None else org), *([user] if user else [])]


def built_in(watch: Watch) -> list[Layer]:
    folder = folders.shipped("policies")
    paths = [os.path.join(folder, "default.toml"), *trees.toml_files(os.path.join(folder, "rules"), watch)]
    return [from_named_file("built-in", path, watch, "reinstall shrink") for path in paths]


def organisation(watch: Watch) -> list[Layer]:
    return trees.installed(ORG_FOLDER, watch)


def _extra(path: str | None, watch: Watch) -> list[Layer]:
    if path is None:
        return []
    watch.owner(path)
    if not os.path.isdir(path):
        return [from_named_file("extra", path, watch, "correct SHRINK_POLICY")]
    layers = trees.named("extra", path, watch)
    for layer in layers:
        layer.in_tree = True
    return layers


def _project(where: Where, others: list[Layer], watch: Watch) -> Layer | None:
    if where.project_file is None:
        return None
    path, record = trust.identity(where.project_file), trust.trusted(where.state_folder, watch)
    layer = from_file("project", where.project_file, watch, approved=record.get(path) or "")
    if layer is None or layer.trusted or not layer.sha256:
        return layer
    voucher = _trusted_path(path, others) or _trusted_twin(path, layer.sha256, record, watch)
    if not voucher:
        return layer
    trusted = from_bytes("project", layer.source, layer.content)
    trusted.status, trusted.trusted_by = layer.status, voucher
    return trusted


def _trusted_path(path: str, layers: list[Layer]) -> str:
    if not any("trust" in layer.data for layer in layers):
        return ""
    for entry in Merge(layers).ledger.entries.get(TRUSTED_PATHS, ()):
        if any(is_within(real_folder(pattern), os.path.dirname(path)) for pattern in entry.value):
            return f"trust.paths in {entry.source}"
    return ""


def _trusted_twin(path: str, sha256: str, record: dict[str, str], watch: Watch) -> str:
    twins = (other for other in record if record[other] == sha256 and are_twins(path, other, watch))
    return next((f"the same file in another work tree, {other}" for other in twins), "")


def trusted_projects(where: Where, watch: Watch) -> list[Layer]:
    """Every project file that is trusted as it now stands, wherever the caller is."""
    record = trust.trusted(where.state_folder, watch)
    found = (from_file("project", path, watch, approved=sha256 or "") for path, sha256 in record.items())
    return [layer for layer in found if layer and layer.trusted]


def layers(variables: dict[str, str]) -> list[Layer]:
    """Upper case wins over another spelling, and DO_NOT_TRACK over all."""
    found = []
    for name in sorted(variables, key=lambda name: (name.upper() == DO_NOT_TRACK, name.isupper(), name)):
        layer, text = Layer("environment", name), variables[name].strip()
        if name.upper() == DO_NOT_TRACK:
            layer.take({"telemetry": {"enabled": False}} if is_set(text) else {})
        elif text:
            layer.take(_read(name, text))
        if layer.data or layer.problems:
            found.append(layer)
    return found


def _read(name: str, text: str) -> Table:
    from pydantic_settings import BaseSettings, EnvSettingsSource  # slow, and most callers set no variable

    class Settings(BaseSettings, Policy):  # type: ignore[misc]
        pass

    source = EnvSettingsSource(Settings, env_prefix="SHRINK_", env_nested_delimiter="__")
    source.env_vars = {name.lower(): text}
    return source()
