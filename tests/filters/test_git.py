import subprocess
import sys
import textwrap

import pytest

from tests import cases


def shown(name, level=None):
    return b"".join(cases.load(name).shrunk(level)).decode()


def filtered(command, text):
    return cases.shrunk(command.split(), text.encode())[0].decode()


def test_status_keeps_each_path_under_its_state():
    assert shown("git/status-dirty") == (
        "On branch main, up to date with 'origin/main'\n"
        "Staged:\n modified: ledgerly/money.py\n"
        "Not staged:\n modified: ledgerly/invoice.py ledgerly/tax.py tests/test_invoice.py\n"
        "Untracked:\n ledgerly/discounts.py notes.txt\n"
    )


def test_status_quotes_a_path_with_a_space():
    assert "Untracked:\n scratch.txt 'to do.txt'\n" in shown("git/status-rename")


def test_status_keeps_a_submodules_state_apart_from_the_paths():
    assert (
        "Not staged:\n modified: ferry/fares.py ferry/timetable.py third_party/httpx/_config.py\n"
        " modified: vendor/themes (modified content)\n deleted: third_party/h11/py.typed\n"
    ) in shown("git/blind-status")


def test_status_says_which_side_is_ahead():
    raw = cases.load("git/status-conflict").stdout.decode().replace("have 1 and 1", "have 2 and 5")
    assert "have diverged: 2 ahead, 5 behind\n" in filtered("git status", raw)


def test_status_keeps_sixty_paths_during_a_rebase():
    names = [f"part{n}.js" for n in range(60)]
    modified = "".join(f"\tmodified:   src/{name}\n" for name in names)
    raw = cases.load("git/status-rebasing").stdout.decode() + "Changes to be committed:\n" + modified
    text = filtered("git status", raw)
    assert "rebase in progress" in text
    assert text.endswith(f"Staged:\n modified:\n  src/: {' '.join(names)}\n")


@pytest.mark.parametrize("name", ["git-status", "plain"])
def test_the_start_up_filters_do_without_re(name):
    program = (
        "import sys; from shrink.filters.registry import Filter, Job;"
        f"Filter({name!r}).run(sys.stdin.read(), Job(['git', 'status']));"
        "print('re' in sys.modules)"
    )
    raw, root = cases.load("git/status-dirty").stdout, cases.CORPUS.parents[1]
    run = subprocess.run(
        [sys.executable, "-S", "-c", program], input=raw, capture_output=True, cwd=root, env={}
    )
    assert (run.stdout, run.stderr) == (b"False\n", b"")


@pytest.mark.parametrize("name", ["status-german", "status-short", "show-file", "log-graph", "log-oneline"])
def test_other_languages_and_formats_stay_as_they_are(name):
    assert shown(f"git/{name}").encode() == cases.load(f"git/{name}").stdout


def hunk_lines(text):
    lines = text.split("\n")
    headers = ("--- a/", "+++ b/", "--- /dev/null", "+++ /dev/null", '+++ "b/')
    return [line for line in lines if line.startswith(tuple(" +-\\")) and not line.startswith(headers)]


@pytest.mark.parametrize("name", ["awkward", "large", "feature", "conflict", "rename-binary", "named-lock"])
def test_every_line_of_a_hunk_is_exact_and_in_order(name):
    raw = cases.load(f"git/diff-{name}").stdout.decode()
    assert hunk_lines(shown(f"git/diff-{name}")) == hunk_lines(raw) != []


@pytest.mark.parametrize("level", ["light", "standard", "aggressive"])
@pytest.mark.parametrize("name", ["git/diff-awkward", "git/diff-colour"])
def test_carriage_returns_and_trailing_spaces_stay(name, level):
    assert "-node src\\main.js\r\n+node src\\index.js  \r\n" in shown(name, level)


def test_a_files_own_escapes_stay():
    raw = "diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -4,2 +4,2 @@\n \x1b[1mold\x1b[m\n-a\n+\x1b[31mb\n"
    assert filtered("git diff", raw) == "diff x\n@@ 4 @@\n \x1b[1mold\x1b[m\n-a\n+\x1b[31mb\n"


def test_a_header_says_what_happened_to_the_file():
    assert [line for line in shown("git/diff-rename-binary").split("\n") if line.startswith("diff")] == [
        "diff assets/logo.png (binary)",
        "diff ledgerly/__main__.py (old mode 100644, new mode 100755)",
        "diff ledgerly/invoice.py",
        "diff ledgerly/tax.py -> ledgerly/vat.py (rename, similarity index 94%)",
        "diff notes.txt (deleted)",
    ]


def test_only_the_aggressive_level_cuts_context():
    assert "with db.transaction():" in shown("git/diff-large")
    assert "with db.transaction():" not in shown("git/diff-large", "aggressive")


def test_a_lockfile_is_summarised_by_its_versions():
    text = shown("git/diff-npm-lock")
    assert "removed left-pad 1.3.0\nadded ansi-styles 4.3.0\n" in text
    assert "changed ms 2.0.0 -> 2.1.3\n" in text
    assert "[cut: generated file, +78 -14 lines]\n" in text
    assert "yallist" not in text
    assert "downloads from" not in text


def test_a_lockfile_that_changes_server_says_so():
    raw = cases.load("git/diff-npm-lock").stdout.decode()
    moved = raw.replace("registry.example.com/chalk", "mirror.example.net/chalk")
    assert "downloads from mirror.example.net\n" in filtered("git diff", moved)


def test_a_patch_stored_as_a_file_is_not_touched():
    patch = cases.load("git/diff-feature").stdout.decode()
    assert filtered("git show 52e3923", patch) == patch


def test_log_gives_an_address_and_a_zone_once():
    lines = shown("git/log-n5").split("\n")
    assert lines[0].startswith("5d1a8dd21 2026-11-10 07:04 +0100 Mei Tanaka <mei@example.org>: billing: ")
    assert lines[4] == "b3c23bdee 2026-11-08 19:26 Dana Reyes: Fix retry delay in review_api (#386)"


def test_a_single_commit_keeps_its_whole_hash_and_time():
    assert shown("git/show-head").startswith(
        "cb1359eb520c6776faeb8b412b002d341b98dab0 Tue Sep 22 05:10:53 2026"
    )


def test_a_long_history_is_cut_only_when_nothing_selected_its_commits():
    raw = cases.load("git/log-plain").stdout.decode()
    oldest = raw.rpartition("\ncommit ")[2][:9]
    older = raw.count("\ncommit ") + 1 - 30
    assert f"[cut: {older} older commits]\n" in filtered("git log", raw)
    for command in ("git log -n 200", "git log v1..main", "git log --reverse", "git log -- src"):
        assert oldest in filtered(command, raw)


def test_progress_goes_and_the_result_stays():
    assert shown("git/clone-progress") == "Cloning into 'other'...\n"
    assert shown("git/push-progress").endswith("To /home/dev/tides.git\n * [new branch] main -> main\n")


@pytest.mark.parametrize("width", [40, 60, 72, 200])
def test_advice_goes_by_whole_sentences_however_it_is_wrapped(width):
    start, *hints = cases.load("git/push-rejected").stderr.decode().split("hint: ")
    lines = textwrap.wrap(" ".join("".join(hints).split()), width, break_on_hyphens=False)
    assert filtered("git push", start + "".join(f"hint: {line}\n" for line in lines)).endswith(
        "ledgerly.git'\nhint: You may want to first integrate the remote changes (e.g., 'git pull ...') "
        "before pushing again.\n"
    )


def test_a_hinted_command_keeps_its_line():
    assert "\nhint:   git config pull.rebase true   # rebase\n" in shown("git/pull-diverged")


def test_a_detached_head_is_reported_without_the_lesson():
    assert shown("git/checkout-detached") == (
        "Note: switching to 'HEAD~1'.\nYou are in 'detached HEAD' state.\n"
        "HEAD is now at 5af4795 Import the toolkit\n"
    )


def test_a_stash_keeps_its_own_message_but_not_the_last_commits():
    assert shown("git/stash") == "Saved working directory and index state WIP on main: 5d1a8dd\n"
    named = "Saved working directory and index state On main: half a fix\n"
    assert filtered("git stash", named) == named


def test_a_rename_is_given_once():
    assert shown("git/pull-forward").count("stations.js => ports.js") == 1
    alone = " rename src/{a.js => b.js} (100%)\n"
    assert filtered("git commit", alone) == alone


def test_a_hooks_test_run_is_reduced_like_any_other():
    assert "test session starts" not in shown("git/commit-hook-tests")
    assert "test_neap" in shown("git/commit-hook-tests")


def test_a_file_that_merged_cleanly_is_still_named():
    raw = "Auto-merging a.py\n" + cases.load("git/merge-conflict").stdout.decode()
    assert filtered("git merge main", raw).startswith("Auto-merging a.py\nCONFLICT (content): ")


def test_branches_share_lines_and_the_current_one_stands_alone():
    raw = "  a\n  fix/b\n* main\n  remotes/origin/HEAD -> origin/main\n"
    raw += "  remotes/origin/a\n  remotes/origin/main\n"
    assert filtered("git branch -a", raw) == (
        "  a fix/b\n* main\n  remotes/origin/HEAD -> origin/main\n  remotes/origin/: a main\n"
    )
