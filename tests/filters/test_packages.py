"""Package managers, their trees and their tables."""

import re

import pytest

from tests import cases
from tests.cases import filtered


def shown(name):
    return b"".join(cases.load(f"pkg/{name}").shrunk()).decode()


def test_a_pip_install_comes_down_to_its_last_line():
    assert shown("pip-editable") == cases.load("pkg/pip-editable").stdout.decode().splitlines(True)[-1]


def test_a_running_install_shows_how_far_it_got():
    start = "".join(cases.load("pkg/pip-install").stdout.decode().splitlines(True)[:9])
    assert filtered("pip", start, None) == "Collecting click (from -r requirements.txt (line 3))\n"


def test_pip_keeps_the_versions_around_a_missing_one():
    assert "..., 6.7.dev0, 6.7, 7.0, 7.1, 7.1.1, 7.1.2, ..., 8.3.1" in shown("pip-missing-middle")
    assert "8.5.1)\n[cut: 52 versions]\n" in shown("pip-missing-middle")


def test_satisfied_requirements_keep_their_versions_and_their_own_folders():
    text = "".join(
        f"Requirement already satisfied: {name} in {folder} ({version})\n"
        for name, folder, version in [("a", "./v", "1"), ("b>=2", "./v", "2.1"), ("c", "/usr/lib", "3")]
    )
    assert filtered("pip", text) == (
        "Requirement already satisfied: a 1, b>=2 (2.1) in ./v\n"
        "Requirement already satisfied: c 3 in /usr/lib\n"
    )


def test_uv_keeps_removals_apart_from_additions():
    assert "\n- pydantic-core==2.18.1\n+ pydantic-core==2.50.5 rich==15.0.0 " in shown("uv-add")


def test_npm_names_its_log_only_when_the_error_may_not_be_enough():
    assert "debug-0.log" in shown("npm-script-fail")
    assert (
        shown("npm-no-version")
        == "npm error code ETARGET\n notarget No matching version found for express@99.\n"
    )


def test_apt_keeps_the_list_of_packages_until_each_is_set_up():
    assert "NEW packages" not in shown("apt-install")
    unfinished = cases.load("pkg/apt-install").stdout.decode().partition("Setting up cowsay")[0]
    assert "  cowsay figlet libtext-charwidth-perl\n" in filtered("apt", unfinished, 100)


def test_pnpm_says_when_a_newer_version_is_available():
    assert "multer 1.4.4 (2.5.0 is available), zod 4.6.7\n" in shown("blind-pnpm-add")


def test_versions_for_another_python_keep_their_own_requirement():
    lead = "ERROR: Ignored the following versions that require a different python version: "
    text = lead + "1.0 Requires-Python <3.9; 2.0 Requires-Python >=3.12; 2.1 Requires-Python >=3.12\n"
    assert filtered("pip", text, 1) == lead + "1.0 Requires-Python <3.9; 2.0, 2.1 Requires-Python >=3.12\n"


def test_uv_gives_a_warning_once():
    assert shown("blind-uv-add-dev").count("is yanked") == 1


def test_a_simulated_install_keeps_each_version_and_archive():
    line = "Inst jq [1.6-2.1+deb12u1] (1.6-2.1+deb12u3), libjq1 [1.6-2.1+deb12u1] (1.6-2.1+deb12u3)"
    assert f"\n{line} from Debian-Security:12/oldstable-security\n" in shown("blind-apt-simulate")


def test_an_unmet_build_stays_if_it_could_be_for_this_system():
    assert "@esbuild/darwin-arm64@0.19.0" in shown("npm-ls-deep")
    assert "@esbuild/linux-arm64@0.19.0" in shown("npm-ls-deep")
    assert "win32" not in shown("npm-ls-deep")


def edges(entries):
    """The (parent, child) names of a tree given as (depth, labels)."""
    found, parents = [], {0: ""}
    for depth, labels in entries:
        names = [re.sub(r"(?<=.)@.*", "", label) for label in labels]
        found += [(parents[depth - 1], name) for name in names]
        parents[depth] = names[0] if len(names) == 1 else None
    return sorted(found)


def test_a_dependency_tree_keeps_every_edge_and_version():
    raw, flat = cases.load("pkg/npm-ls-all").stdout.decode(), shown("npm-ls-all")
    drawn = [(len(lead) // 2 + 1, [label]) for lead, label in re.findall(r"(?m)^([│ ]*)[├└]─. (\S+)", raw)]
    indented = [
        (len(lead), re.split("[,;] ", rest.replace("deduped: ", "")))
        for lead, rest in re.findall(r"(?m)^( +)(.+)", flat)
    ]
    assert len(drawn) > 100
    assert edges(indented) == edges(drawn)
    assert set(re.findall(r"[\w.-]+@[\d.]+", flat)) == set(re.findall(r"[\w.-]+@[\d.]+", raw))


def test_a_deduped_package_keeps_its_version_when_there_could_be_another():
    tree = "├── ms@2.0.0\n├─┬ a@1.0.0\n│ └── ms@2.1.3\n└─┬ b@1.0.0\n  └── ms@2.0.0 deduped\n"
    assert filtered("dependency-tree", tree).endswith("  deduped: ms@2.0.0\n")
    part = "├── ms@2.0.0\n└─┬ b@1.0.0\n  └── ms@2.0.0 deduped\n"
    assert filtered("dependency-tree", part, first=False).count("ms@2.0.0") == 2


@pytest.mark.parametrize(
    ("table", "tightened"),
    [
        ("NAME    AGE\nweb     3d\n", "NAME AGE\nweb 3d\n"),
        ("NAME   PORTS   AGE\nweb            3d\n", "NAME\tPORTS\tAGE\nweb\t\t3d\n"),
        ("NAME   NOTE\nweb    two  spaces\n", "NAME\tNOTE\nweb\ttwo  spaces\n"),
        ("NAME   RESTARTS   AGE\nweb    1 (2m)     3d\n", "NAME\tRESTARTS\tAGE\nweb\t1 (2m)\t3d\n"),
    ],
)
def test_cells_stay_under_their_headings(table, tightened):
    assert filtered("table", table) == tightened


@pytest.mark.parametrize("stray", ["error: disk quota exceeded", "a-very-long-name 3d"])
def test_a_table_with_a_line_that_does_not_fit_is_left_alone(stray):
    table = f"NAME   AGE\nweb    3d\n{stray}\ndb     4d\n"
    assert filtered("table", table) == table
