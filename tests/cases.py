"""The corpus of captured output, and replaying it through the real decision and filters in this process."""

import functools
import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from shrink.engine import cache, snapshot
from shrink.engine.decide import decide
from shrink.engine.reduce import preview
from shrink.policy.build import build

CORPUS = Path(__file__).parent / "corpus"


@dataclass(frozen=True)
class Case:
    name: str
    argv: list
    status: int
    facts: list
    stdout: bytes
    stderr: bytes
    about: dict

    def missing_facts(self, *streams):
        shown = " ".join(b"\n".join(streams).decode(errors="replace").split())
        return [fact for fact in self.facts if " ".join(fact.split()) not in shown]

    def shrunk(self, level=None):
        """The (stdout, stderr) that a reader gets, recall line included."""
        return shrunk(self.argv, self.stdout, self.stderr, self.status, level)


def load(name):
    folder = CORPUS / name
    about = json.loads((folder / "case.json").read_text())
    streams = [(folder / stream).read_bytes() for stream in ("stdout", "stderr")]
    return Case(name, about["argv"], about["exit"], about["facts"], *streams, about)


def names(prefix=""):
    found = (str(path.parent.relative_to(CORPUS)) for path in CORPUS.glob("*/*/case.json"))
    return sorted(name for name in found if name.startswith(prefix))


@functools.cache
def builtin_policy():
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, {"HOME": home}, clear=True):
        policy = snapshot.Snapshot(snapshot.pack(build(snapshot.Where(home), cache.Watch())))
    assert not policy.error, policy.error
    return policy


def decision(argv, level=None, **options):
    return decide(builtin_policy(), argv, environment={}, level=level, **options)


def shrunk(argv, stdout, stderr=b"", status=0, level=None):
    return preview(builtin_policy(), decision(argv, level), stdout, stderr, status)
