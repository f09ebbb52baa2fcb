import pytest

from shrink.hostkit import places
from tests.hosts.helpers import as_administrator


@pytest.fixture
def machine(inside, monkeypatch):
    """`inside`, with a scratch folder standing for `/`, and bash as the user's shell."""
    inside.system = inside.root / "system"
    (inside.system / "etc").mkdir(parents=True)
    monkeypatch.setattr(places, "SYSTEM_ROOT", inside.system)
    as_administrator(monkeypatch)
    monkeypatch.setenv("SHELL", "/bin/bash")
    for rival in ("rtk", "tokf", "lean-ctx", "snip", "sqz", "squeez"):  # or their hooks would not count
        inside.program(rival, "exit 1")
    for folder in (".local/share/fish/generated_completions", ".cache/fish/generated_completions"):
        (inside.home / folder).mkdir(parents=True)  # or fish builds them
    return inside
