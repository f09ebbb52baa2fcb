import json

import pytest
from click.testing import CliRunner

from shrink.cli.app import app
from shrink.policy import sources


class Shrink:
    def __call__(self, *arguments, status=0, **options):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, **options)
        assert status in (None, result.exit_code), result.output
        return result

    def json(self, *arguments, **options):
        report = json.loads(self(*arguments, "--json", **options).stdout)
        assert report["version"] == 1
        return report


@pytest.fixture
def shrink(inside, monkeypatch):
    """Runs a verb in this process, in a scratch home, and checks its exit status."""
    monkeypatch.setattr(sources, "ORG_FOLDER", str(inside.root / "etc/shrink"))
    return Shrink()


@pytest.fixture
def org_policy(inside, shrink, monkeypatch):
    """Writes the organisation's file. Who may own it is the policy tests' business."""
    monkeypatch.setattr("shrink.policy.ownership.check", lambda *_: None)
    return lambda content: inside.write(inside.root / "etc/shrink/policy.toml", content)
