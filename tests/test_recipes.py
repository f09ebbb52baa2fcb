"""The recipes and the rollout guide, on a machine of their own: a mount namespace with invented users."""

import json
import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests import wheels
from tests.sandbox import REPO, Sandbox
from tests.test_docs import blocks

pytestmark = pytest.mark.slow

PYTHON = "/usr/bin/python3"  # unlike a version manager's, other users can run this one
MACHINE = """set -eu
mkdir layers && mount -t tmpfs none layers || exit 77
for folder in /etc /opt /usr/local /var/log; do
    top=$PWD/layers$folder; mkdir -p "$top/upper" "$top/work"
    mount -t overlay overlay -o "lowerdir=$folder,upperdir=$top/upper,workdir=$top/work" "$folder" || exit 77
done
mkdir -m 755 /opt/homes
sed -i '/^[^:]*:[^:]*:[0-9]\\{4\\}:/d' /etc/passwd
for user in dev1 dev2; do useradd -m -b /opt/homes -s /bin/bash "$user"; done
PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin
printf '#!/bin/sh\\nseq 40 | sed s/^/waiting.for.the.server/; echo deployed\\n' >/usr/local/bin/deploy
cp /usr/local/bin/deploy /usr/local/bin/mine; chmod 755 /usr/local/bin/deploy /usr/local/bin/mine
as() { user=$1; shift; (cd /; setpriv --reuid "$user" --regid "$user" --init-groups env -i \\
    HOME="/opt/homes/$user" PATH=$PATH "$@"); }
agent() { as "$1" bash -c ". /etc/shrink/hosts/claude.sh; $2" | wc -l; }
"""
RULE = 'rules.{0} = {{ commands = "{0}", filter = "{0}" }}\nfilters.{0}.drop = "^waiting"\n'


@pytest.fixture(scope="module")
def wheelhouse(tmp_path_factory):
    can_isolate = (
        os.geteuid() == 0 and subprocess.run(["unshare", "--mount", "--net", "true"]).returncode == 0
    )
    if not can_isolate or subprocess.run([PYTHON, "-c", "import ensurepip, tomllib"]).returncode:
        pytest.skip("needs root, namespaces, and a system Python 3.11 with venv")
    box = Sandbox(tmp_path_factory.mktemp("wheels"))
    wheels.installer(box, PYTHON, "-m", "venv", "venv")
    wheels.installer(box, "venv/bin/pip", "wheel", "--wheel-dir", "wheels", wheels.build_wheel(box))
    return box.project / "wheels"


def on_a_machine(box, script):
    """The machine has no network, so every installation here is an offline one."""
    done = box.run("unshare", "--mount", "--net", "sh", "-c", MACHINE + script, timeout=280)
    if done.returncode == 77:
        pytest.skip("needs overlay mounts")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_playbook_rolls_out_and_a_second_run_changes_nothing(box, wheelhouse):
    box.write("tree/policy.toml", RULE.format("deploy"))
    ansible = Path(sys.executable).with_name("ansible-playbook")
    play = (
        f"{ansible} -i localhost, -c local {REPO}/recipes/playbook.yml -e ansible_become=false "
        f"-e ansible_python_interpreter={PYTHON} -e wheels={wheelhouse} "
        "-e policy=$PWD/tree -e reports=$PWD/reports"
    )
    shown = on_a_machine(
        box,
        f"""mkdir reports; umask 077; {play}; {play} | tail -n 2
        [ "$(agent dev1 deploy)" = 1 ]
        shrink fleet reports --policy tree --json >fleet.json
        echo 'export SHRINK_ENABLED=false' >>/opt/homes/dev2/.profile
        ! {play} >failed.log || exit 1""",
    )
    report = json.loads((box.project / "fleet.json").read_text())
    assert "changed=0" in shown and "SHRINK_ENABLED" in (box.project / "failed.log").read_text()
    assert (report["machines"], report["drifted"], report["inactive"], report["failed"]) == (2, [], [], [])


def test_the_features_script_then_the_guides_steps_with_several_users(box, wheelhouse):
    shutil.copytree(REPO / "recipes/devcontainer", box.project / "feature")
    shutil.copytree(wheelhouse, box.project / "feature/wheels")
    box.write("feature/policy/policy.toml", 'locked = ["enabled"]\nenabled = true\n')
    box.write("rule.toml", RULE.format("deploy"))
    box.write("own.toml", RULE.format("mine"))
    shown = on_a_machine(
        box,
        """AGENTS=claude feature/install.sh >/dev/null; feature/install.sh >/dev/null
        digest=$(shrink audit | sed -n 's/^ *org digest *//p')
        audit() { shrink audit --all-users --org-digest "$digest" --require active,unmodified,no-conflicts; }
        audit; echo "before: $(agent dev1 deploy)"
        as dev2 sh -c 'mkdir -p ~/.config/shrink; cat >~/.config/shrink/policy.toml' <own.toml
        echo "own rule: $(agent dev1 mine) $(agent dev2 mine)"; audit >/dev/null
        mkdir -p /etc/shrink/policy.d; touch -d 2001-01-01 rule.toml; cp -p rule.toml /etc/shrink/policy.d/
        echo "copied: $(agent dev1 deploy)"; ! audit >/dev/null || exit 1
        echo 'enabled = false' >/etc/shrink/policy.d/99-off.toml; echo "off: $(agent dev1 deploy)"
        shrink apply feature/policy >/dev/null; audit >/dev/null
        echo 'return 0' >/etc/shrink/hosts/functions.bash; ! audit >/dev/null || exit 1
        shrink doctor --fix >/dev/null; audit >/dev/null""",
    )
    assert shown == "dev1: ok\ndev2: ok\nbefore: 41\nown rule: 41 1\ncopied: 1\noff: 41\n"


@pytest.mark.skipif(not shutil.which("systemctl"), reason="needs systemd's programs")
def test_the_guide_from_the_first_edit_to_complete_removal(box, wheelhouse):
    guide = REPO / "docs/rollout.md"
    install, schedule, audit, remove = blocks(guide, "sh")
    box.write("shrink/policy.toml", blocks(guide, "toml")[0])
    shutil.copytree(REPO / "recipes", box.project / "recipes")
    shown = on_a_machine(
        box,
        f"""sudo() {{ "$@"; }}; groupadd data; cp /etc/bash.bashrc before
        export WHEEL=$(echo {wheelhouse}/shrink_policy-*.whl) PIP_NO_INDEX=1 PIP_FIND_LINKS={wheelhouse}
        {{ {install} }} >&2
        for user in dev1 dev2; do agent $user 'cd; git init -q app; cd app; git status'; done
        touch -d '3 days ago' /opt/homes/dev1/.local/state/shrink/saved/*
        {{ {schedule} {audit} }} >&2
        systemd-analyze verify /etc/systemd/system/shrink-daily.timer
        $(sed -n 's/^ExecStart=//p' /etc/systemd/system/shrink-daily.service) >&2
        find /opt/homes -path '*/saved/[0-9a-f]*' | cut -d/ -f4
        shrink fleet /var/log/shrink/report.json --policy shrink --check --json >fleet.json
        {{ {remove} }} >&2
        cmp before /etc/bash.bashrc
        find /etc /usr/local/bin /var/log /opt/homes -name '*shrink*' -o -path '*/shrink/*/*' -type f""",
    )
    tops = (".cache", ".local/state")
    left = [f"/opt/homes/{user}/{top}/shrink" for user in ("dev1", "dev2") for top in tops]
    assert shown.split()[:3] == ["3", "3", "dev2"] and sorted(shown.split()[3:]) == left
    assert json.loads((box.project / "fleet.json").read_text())["machines"] == 2


def test_the_launchd_job_runs_the_same_script():
    job = plistlib.loads((REPO / "recipes/daily/shrink-daily.plist").read_bytes())
    service = (REPO / "recipes/daily/shrink-daily.service").read_text()
    assert f"ExecStart={job['ProgramArguments'][0]}\n" in service
