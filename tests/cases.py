"""The corpus of captured output, and replaying it through the real decision and filters in this process."""

import functools
import json
import os
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from shrink import log, roster
from shrink.engine import cache, snapshot
from shrink.engine.decide import decide
from shrink.engine.pipeline import preview
from shrink.policy.build import build

CORPUS = Path(__file__).parent / "corpus"
DEFAULTS = "# no opt-ins\n"
CLOSING = re.compile(rb"(?:\[see more with recall .*\n)?\[original: shrink recall \w+\]\n")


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

    def shrunk(self, level=None, **options):
        """The (stdout, stderr) that a reader gets, recall line included."""
        return shrunk(self.argv, self.stdout, self.stderr, self.status, level, **options)


def load(name):
    folder = CORPUS / name
    about = json.loads((folder / "case.json").read_text())
    streams = [(folder / stream).read_bytes() for stream in ("stdout", "stderr")]
    return Case(name, about["argv"], about["exit"], about["facts"], *streams, about)


def names(prefix=""):
    found = (str(path.parent.relative_to(CORPUS)) for path in CORPUS.glob("*/*/case.json"))
    return sorted(name for name in found if name.startswith(prefix))


@functools.cache
def builtin_policy(text=""):
    """The defaults with no floor, so that no test passes because shrink stood aside, and then `text`."""
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, {"HOME": home}, clear=True):
        # The corpus has scripts' output too, so the two opt-in rules are on.
        own = "" if DEFAULTS in text else "rules.script.level = 'standard'\nrules.python.level = 'standard'\n"
        user = Path(home, ".config/shrink/policy.toml")
        user.parent.mkdir(parents=True)
        user.write_text(own + "limits.min_bytes = 0\n" * ("min_bytes" not in text) + text)
        policy = snapshot.Snapshot(snapshot.pack(build(snapshot.Where(home), cache.Watch())))
    assert not policy.error, policy.error
    return policy


def decision(argv, level=None, policy="", **options):
    return decide(builtin_policy(policy), argv, environment={}, level=level, **options)


def shrunk(argv, stdout, stderr=b"", status=0, level=None, policy="", **options):
    """The (stdout, stderr) that a reader gets for that command."""
    return through(decision(argv, level, policy), stdout, stderr, status, policy, **options)


def through(decision, stdout, stderr, status, policy="", limit=30_000, **options):
    """The pipeline that users run, except that a fault is raised rather than hidden by raw output."""

    def raise_faults(event, **fields):
        if event.endswith("_failed"):
            raise  # the exception that the pipeline is handling

    reader = roster.Agent(limit=roster.Limit(limit or 1 << 40))
    with mock.patch.dict(roster.AGENTS, {"reader": reader}), mock.patch.object(log, "debug", raise_faults):
        return preview(builtin_policy(policy), decision, stdout, stderr, status, "reader", **options)


def filtered(name, text, status=0, argv=None, level="standard", policy="", limit=0, may_cut=True, **about):
    """What the filter `name` makes of a text or bytes, without the closing lines about recall.

    `about` may give `stream`, `first`, `folder` and any attribute of the decision, such as `view`.
    """
    policy = "recall.enabled = false\n" * (not may_cut) + policy
    chosen = decision(["any"], level, policy, filter_name=name)
    options = {key: about.pop(key) for key in ("first", "folder") if key in about}
    stream = about.pop("stream", "both")
    assert set(about) <= set(vars(chosen))
    vars(chosen).update(about, argv=list(argv or [name]))
    data = text if isinstance(text, bytes) else text.encode(errors="surrogateescape")
    streams = (b"", data) if stream == "stderr" else (data, b"")
    shown = b"".join(through(chosen, *streams, status, policy, limit, merged=stream == "both", **options))
    shown = CLOSING.sub(b"", shown)
    return shown if isinstance(text, bytes) else shown.decode(errors="surrogateescape")
