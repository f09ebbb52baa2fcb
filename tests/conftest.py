import os

import pytest

from tests.sandbox import Sandbox


@pytest.fixture
def box(tmp_path):
    """A scratch home and project, for running programs in an environment built from nothing."""
    return Sandbox(tmp_path)


@pytest.fixture
def inside(box, monkeypatch):
    """The same, with this process moved into it, for calling shrink's functions directly."""
    for name in list(os.environ):
        if not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    for name, value in box.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(box.project)
    return box
