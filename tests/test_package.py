"""The main job, from a package installed outside the checkout."""

import shutil

import pytest

from tests import demo, wheels
from tests.shells.harness import HINT, SHELLS, init_line

pytestmark = pytest.mark.slow

MAIN_JOB = """
git status; echo '=== pytest'; pytest -v; echo "=== status {status}"
git diff > p.patch
echo '=== disabled'; SHRINK_DISABLED=1 pytest -v
echo '=== recall'; shrink recall
"""
HOSTILE = ("json", "shrink", "signal", "select", "binascii", "pydantic", "tomllib", "click", "__future__")


@pytest.mark.parametrize(
    ("tool", "source", "folder"),
    [
        ("uv", "wheel", "my tööls"),
        ("uv", "git", "tools"),
        ("pip", "wheel", "it's a vénv"),
        ("pipx", "git", "tools"),
    ],
)
def test_the_main_job_in_each_shell(tmp_path, tool, source, folder):
    box = demo.project(tmp_path)
    package = wheels.build_wheel(box) if source == "wheel" else f"git+{wheels.source_copy(box).as_uri()}"
    wheels.install(box, tool, package, box.root / folder)
    shutil.rmtree(box.root / "source")
    for shell in SHELLS:
        before = len(box.history())
        job = MAIN_JOB.format(status="$status" if shell == "fish" else "$?")
        done = box.run(shell, "-c", init_line(shell) + job)
        status, shrunk, exit_status, disabled, recalled = done.stdout.split("\n=== ")
        assert done.stderr == ""
        assert "prices.py" in status and HINT not in status
        assert "assert 1198 == 1199" in shrunk and "PASSED" not in shrunk
        assert exit_status == "status 1"
        assert disabled.count("PASSED") == recalled.count("PASSED") == 30
        assert (box.project / "p.patch").read_text() == box.run("git", "diff").stdout
        assert [record["kind"] for record in box.history()[before:]] == ["run", "run", "recall"]
    sources = list((box.root / folder).rglob("shrink/**/*.py"))
    uncompiled = [path for path in sources if not list(path.parent.glob(f"__pycache__/{path.stem}.*.pyc"))]
    assert len(sources) > 100 and uncompiled == []

    functions = box.shrink("init", "bash").stdout
    shutil.rmtree(box.root / folder)
    done = box.run("bash", "-c", f"{functions}\ngit status")
    assert (done.stdout, done.stderr) == (box.run("git", "status").stdout, "")


@pytest.mark.parametrize("env", [{}, {"PYTHONPATH": "."}, {"PYTHONPATH": ":"}])
def test_a_hostile_folder_is_never_imported_by_the_command(box, env):
    box.repository()
    for name in HOSTILE:
        box.write(f"{name}.py", "open('imported', 'w'); raise SystemExit(9)")
    done = box.shrink("run", "--", "git", "status", env=env)
    assert (done.returncode, done.stderr, HINT in done.stdout) == (0, "", False)
    assert box.shrink("explain", "git status", env=env).returncode == 0
    assert not (box.project / "imported").exists()


def test_no_python_variable_reaches_shrink_through_a_function(box):
    box.repository()
    for name in (*HOSTILE, "re", "sitecustomize", "encodings"):
        box.write(f"{name}.py", "open('imported', 'w'); raise SystemExit(9)")
    variables = "PYTHONPATH=. PYTHONHOME=/nowhere PYTHONVERBOSE=1 PYTHONINSPECT=1 SHRINK_LEVEL=aggressive"
    done = box.run("bash", "-c", f"{init_line('bash')}; export {variables}; git status")
    assert (done.returncode, done.stderr, HINT in done.stdout) == (0, "", False)
    assert not (box.project / "imported").exists()


def test_the_demo_shows_both_sides(capsys):
    demo.main()
    shown = capsys.readouterr().out
    assert shown.count("--- raw") == shown.count("--- through shrink") == 3
    assert all("PASSED" not in part.partition("===")[0] for part in shown.split("--- through shrink")[1:])
    assert "unchanged since the last `git diff`" in shown and "is locked by" in shown
