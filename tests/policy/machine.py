"""A scratch machine with every policy layer, for tests that run in this process."""

import json
import os

from click.testing import CliRunner

from shrink.cli.app import app
from shrink.engine.cache import Watch
from shrink.engine.decide import decide
from shrink.engine.scanner import scan
from shrink.policy import ownership, sources
from shrink.policy.build import resolve

BUILT_IN = sources.built_in(Watch())  # read once: it is most of the cost of resolving a policy


class Machine:
    def __init__(self, box, monkeypatch):
        self.box, self.setenv = box, monkeypatch.setenv
        self.org_folder = box.root / "etc/shrink"
        monkeypatch.setattr(sources, "ORG_FOLDER", str(self.org_folder))
        monkeypatch.setattr(sources, "built_in", lambda _watch: [*BUILT_IN])
        allowed = ownership.administrators() | {os.geteuid()}
        monkeypatch.setattr(ownership, "administrators", lambda: allowed)

    def org(self, content, name="policy.toml"):
        path = self.box.write(self.org_folder / name, content)
        path.chmod(0o644)
        for folder in path.parents[: len(path.relative_to(self.box.root).parts)]:
            folder.chmod(0o755)
        return path

    def user(self, content):
        return self.box.policy(content)

    def project(self, content, trusted=True):
        path = self.box.write(".shrink.toml", content)
        if trusted:
            result = self.shrink("policy", "trust")
            assert result.exit_code == 0, result.output
        return path

    def extra(self, content):
        path = self.box.write(self.box.root / "extra.toml", content)
        self.setenv("SHRINK_POLICY", str(path))
        return path

    def snapshot(self):
        snapshot = resolve().snapshot()
        assert snapshot.error is None
        return snapshot

    def error(self):
        return resolve().snapshot().error

    def decide(self, line, **flags):
        return decide(self.snapshot(), scan(line)[0].argv, **flags)

    def shrink(self, *arguments):
        return CliRunner().invoke(app, [str(word) for word in arguments], catch_exceptions=False)

    def report(self, *arguments):
        return json.loads(self.shrink(*arguments, "--json").stdout)
