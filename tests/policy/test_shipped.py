"""The built-in policy, the starters, the examples, the schema and the key reference."""

import re
import runpy
import tomllib
import types
import typing
from collections import Counter
from pathlib import Path

import jsonschema
import pytest

from shrink.engine.cache import Watch
from shrink.filters.registry import builtin_names
from shrink.policy import keys, proposals, reference, sources
from shrink.policy.build import Resolution
from shrink.policy.model import Header, Policy
from shrink.policy.review import lint, run_tests
from tests.sandbox import REPO

BUILT_IN = Resolution(sources.built_in(Watch()))
OFFERED = sorted(REPO.glob("policies/examples/*.toml")) + sorted(REPO.glob("policies/starters/*.toml"))
each_built_in_file = pytest.mark.parametrize(
    "layer", BUILT_IN.layers, ids=lambda each: Path(each.source).name
)


def stated(table):
    return [item for layer in BUILT_IN.layers for item in layer.data.get(table, {}).items()]


@each_built_in_file
def test_a_built_in_files_own_tests_pass(layer):
    results = run_tests.verdicts(proposals.alone(layer.source))
    assert [(result.command, result.failures) for result in results if result.failures] == []
    assert layer.data["version"] == 1


@each_built_in_file
def test_every_built_in_pattern_can_match(layer):
    assert [str(problem) for problem in lint.idle_parts(layer, BUILT_IN)] == []


def test_the_gates_take_a_built_in_file_as_built_in(machine):
    path = REPO / "policies/rules/git.toml"
    assert machine.report("policy", "check", path)["files"] == [{"path": str(path), "layer": "built-in"}]
    assert machine.report("policy", "test", path)["tests"]


def test_every_built_in_rule_is_reached_by_a_test():
    tests = [test for layer in BUILT_IN.layers for test in layer.data.get("tests", ())]
    snapshot = BUILT_IN.snapshot()
    reached = {test["expect"] for test in tests}
    reached |= {
        run_tests.decision_for(test["command"], snapshot).rule for test in tests if test["expect"] == "raw"
    } & {name for name, rule in stated("rules") if rule.keys() & {"raw", "level"} or rule["filter"] == "file"}
    assert {name for name, _ in stated("rules")} - reached == set()


def test_built_in_rules_have_a_filter_or_a_reason_and_no_level():
    for name, rule in stated("rules"):
        assert (rule.get("filter") in builtin_names()) != bool(rule.get("raw")), name
        assert rule.get("level") == ("off" if name in ("script", "python") else None), name


@pytest.mark.parametrize("table", ["rules", "launchers", "programs", "rivals"])
def test_a_built_in_name_is_defined_once(table):
    names = [each for name, entry in stated(table) for each in (name, *entry.get("aliases", ()))]
    assert [name for name, count in Counter(names).items() if count > 1] == []


def test_default_toml_states_every_setting():
    settings = {key for key in keys.every_key() if key[0] in Policy.model_fields and "NAME" not in key}
    assert {
        key for key, _ in keys.flatten(BUILT_IN.layers[0].data) if key[0] not in Header.model_fields
    } == settings


@pytest.mark.parametrize("path", OFFERED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_examples_and_starters_pass_both_gates(machine, path):
    kind = path.stem if path.stem in ("user", "project") else "org"
    assert machine.report("policy", "check", "--as", kind, path)["problems"] == []
    report = machine.report("policy", "test", "--as", kind, path)
    assert report["ok"] and (report["tests"] or kind == "user")


def test_the_schema_accepts_what_ships_and_refuses_mistakes(machine):
    schema = reference.schema()
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    for path in REPO.glob("policies/**/*.toml"):
        validator.validate(tomllib.loads(path.read_text()))
    assert validator.is_valid({"commands": {"exclude": "git push"}})
    for mistake in ({"levle": "off"}, {"level": "max"}, {"rules": {"a": {"comands": []}}}, {"tests": [{}]}):
        assert not validator.is_valid(mistake)
    assert schema["properties"]["history"]["properties"]["days"]["default"] == 90
    assert '"description": "How long history is kept."' in machine.shrink("policy", "schema").output


def test_the_key_reference_is_current():
    page = (REPO / "docs/policy-keys.md").read_text()
    assert page == reference.page(), "run: python -m shrink.policy.reference > docs/policy-keys.md"
    assert all(f"| `{key[-1]}` |" in page for key in keys.every_key())


@pytest.mark.parametrize("gate", [".pre-commit-hooks.yaml", "policies/examples/github-workflow.yml"])
def test_the_shipped_gates_pass_a_sound_policy_and_stop_a_bad_one(box, gate):
    text = (REPO / gate).read_text()
    commands = re.findall(r"(?:entry|run): (.*shrink policy .*)", text)
    files = ["shrink/policy.toml", "shrink/policy.d/10-tests.toml"]
    assert all(re.search(pattern, name) for pattern in re.findall("files: (.*)", text) for name in files)
    box.write(files[0], 'rules.mine = { commands = "mine", filter = "general" }')
    box.run("git", "init", "-q", check=True)
    suffix = f" {files[0]}" if "entry" in text else ""
    for expected, statuses in (("mine", [0, 0]), ("yours", [1, 1])):
        box.write(files[1], f'tests = [{{ command = "mine", expect = "{expected}" }}]')
        assert [box.run("sh", "-c", command + suffix).returncode for command in commands] == statuses


def test_the_hot_paths_types_are_the_models():
    stubs = runpy.run_path(str(REPO / "shrink/engine/settings.pyi"))
    snapshot = BUILT_IN.snapshot()
    assert_shape(snapshot.settings, stubs["Settings"])
    for name in ("git", "env"):
        assert_shape(snapshot.program(name), stubs["Program"])


def assert_shape(value, kind):
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if typing.is_typeddict(kind):
        assert value.keys() == kind.__annotations__.keys(), f"change {kind.__name__} in engine/settings.pyi"
        for name, each in value.items():
            assert_shape(each, kind.__annotations__[name])
    elif origin in (list, dict):
        assert isinstance(value, origin)
        for each in value.values() if origin is dict else value:
            assert_shape(each, parts[-1])
    elif origin is types.UnionType:
        assert isinstance(value, kind)
    else:
        assert value in parts if parts else isinstance(value, kind)
