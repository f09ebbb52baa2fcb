"""What the policy in force is made of, as plain data for reports."""

import pwd
import stat

from shrink.policy.build import Resolution
from shrink.policy.layer import Layer
from shrink.policy.model import Table


def evidence(resolution: Resolution) -> Table:
    """Layers, digest, settings, origins and locks. With `error` set, the last four are empty."""
    policy = resolution.policy
    return {
        "error": policy.get("error"),
        "digest": policy.get("digest", ""),
        "layers": [_described(layer) for layer in resolution.layers],
        **{name: policy.get(name, {}) for name in ("settings", "origins", "locks")},
        "problems": [str(problem) for problem in resolution.problems],
        "ignored": [str(problem) for problem in resolution.ignored + resolution.awaiting_trust],
    }


def _described(layer: Layer) -> Table:
    return {
        "layer": layer.kind,
        "path": layer.source,
        "owner": layer.status and _user_name(layer.status.st_uid),
        "mode": layer.status and f"{stat.S_IMODE(layer.status.st_mode):04o}",
        "sha256": layer.sha256 or None,
        "trusted": layer.trusted,
    }


def _user_name(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return str(uid)
