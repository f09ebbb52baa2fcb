import pytest

from tests.policy.machine import Machine


@pytest.fixture
def machine(inside, monkeypatch):
    return Machine(inside, monkeypatch)
