"""The hot verbs' own loader must never run bytecode that Python's would not."""

import pytest

from tests.hosts.helpers import separate_copy


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    return separate_copy(tmp_path_factory.mktemp("copy") / "env")


def outdate(source, compiled):
    source.write_text(source.read_text().replace("no command given", "nothing to run"))
    return "nothing to run"


def tear(source, compiled):
    compiled.write_bytes(compiled.read_bytes()[:10])
    return "no command given"


def delete(source, compiled):
    compiled.unlink()
    return "no command given"


@pytest.mark.parametrize("spoil", [outdate, tear, delete])
def test_the_source_counts_when_its_bytecode_does_not(box, copy, spoil):
    python, launcher = copy
    source = launcher.parent / "shrink/cli/hot.py"
    original = source.read_text()
    assert "no command given" in box.run(python, "-IS", launcher, "run", "--").stderr
    (compiled,) = source.parent.glob("__pycache__/hot.*.pyc")
    expected = spoil(source, compiled)
    said = box.run(python, "-IS", launcher, "run", "--").stderr
    source.write_text(original)
    assert expected in said


def test_current_bytecode_needs_no_search(box, copy):
    python, launcher = copy
    box.run(python, "-IS", launcher, "run", "--")
    trace = box.run(python, "-ISv", launcher, "run", "--").stderr
    assert "import 'shrink.engine.proxy' # <shrink.loader.Loader" in trace
