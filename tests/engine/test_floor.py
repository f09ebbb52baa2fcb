"""shrink changes only what pays."""

import pytest

from shrink.shells.functions import launcher
from tests import cases

DEFAULTS = f"{cases.DEFAULTS}# limits.min_bytes is left as it is\n"


def repeated(size):
    return b"the tide is turning\n" * (size // 20)


def distinct(size):
    return b"".join(b"tide %04d is %06x\n" % (n, n * 7919) for n in range(size // 20))


def is_changed(output, policy=DEFAULTS, argv=("pytest",), **options):
    return cases.shrunk(list(argv), output, policy=policy, **options)[0] != output


def test_output_under_the_floor_passes_as_it_is():
    assert not is_changed(repeated(480)) and is_changed(repeated(500))


@pytest.mark.parametrize("key", ["limits.min_bytes", "rules.pytest.min_bytes"])
def test_the_floor_can_be_moved(key):
    assert is_changed(repeated(200), f"{key} = 0")
    assert not is_changed(repeated(1900), f"{key} = 2000")


@pytest.mark.parametrize(("noise", "other"), [(200, 600), (800, 9000)], ids=["200 bytes", "a tenth"])
def test_a_small_saving_is_not_made(noise, other):
    output = repeated(noise) + distinct(other)
    assert not is_changed(output)
    assert is_changed(output, "limits.min_bytes = 0")
    assert is_changed(output, limit=len(output) - 1)


def test_git_status_and_a_policys_own_filter_have_no_floor():
    hint = b'  (use "git add <file>..." to include in what will be committed)\n'
    assert is_changed(b"On branch main\nUntracked files:\n" + hint + b"\ta.py\n", argv=["git", "status"])
    own = 'rules.t = { commands = "t", filter = "t" }\nfilters.t.drop = "^noise"\n'
    assert is_changed(b"noise\nfact\n", DEFAULTS + own, ["t"])


@pytest.mark.parametrize(("size", "is_filtered"), [(480, False), (2000, True)])
def test_under_the_floor_no_filter_is_loaded_and_no_text_is_stored(box, size, is_filtered):
    box.replay("pytest", repeated(size))
    python, *rest = launcher()
    box.shrink("run", "--", "pytest")  # the first run reads the policy
    imports = box.run(python, "-X", "importtime", *rest, "run", "--", "pytest").stderr
    assert ("shrink.filters.registry" in imports) == is_filtered
    assert any(box.state.glob("saved/[0-9a-f]*")) == is_filtered


def test_a_diff_that_stays_a_patch_keeps_its_index_lines():
    head = "diff --git a/a.py b/a.py\nindex 1a2b3c4..5d6e7f8 100644\n--- a/a.py\n+++ b/a.py\n"
    hunk = "@@ -0,0 +1,40 @@\n" + "".join(f"+value_{n} = 7 * 1000\n" for n in range(40))
    assert not is_changed((head + hunk).encode(), argv=["git", "diff"])
