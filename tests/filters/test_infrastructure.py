"""Terraform plans, cluster tools, and the Maven, Gradle and .NET builds."""

import re
from collections import Counter

import pytest

from shrink.filters.text import strip_colour
from tests import cases
from tests.cases import filtered

PLANS = [name for name in cases.names("infra/t") if b" resource " in cases.load(name).stdout]


def shown(name):
    return b"".join(cases.load(name).shrunk()).decode()


@pytest.mark.parametrize("name", PLANS)
def test_a_plan_keeps_every_name_and_value_as_often_as_it_had_it(name):
    def words(plan):
        plan = plan[plan.index("# ") : plan.index("Plan: ")]
        plan = re.sub(r'resource "\w+" "\w+"|\(known after apply\)', "", plan)
        return Counter(re.findall(r'"[^"\n]*"|\w+|->(?= \S*\w)', plan))

    assert words(shown(name)) == words(strip_colour(cases.load(name).stdout.decode()))


def test_a_multi_line_string_in_a_plan_stays_exact():
    lines = "            if true; then\n          -     port   = 4\n          +     port   = 7\n"
    assert lines in shown("infra/terraform-plan-heredoc")
    assert filtered("terraform", lines + "    }\n", first=False) == lines + "    }\n"


def test_a_plan_keeps_what_forces_a_replacement_and_its_order():
    plan = (
        '  # a_b.c must be replaced\n+/- resource "a_b" "c" {\n'
        '      + zones = [\n          + "x", # forces replacement\n        ]\n    }\n'
    )
    assert filtered("terraform", plan) == (
        '# a_b.c must be replaced\n+/- resource "a_b" "c" {\n'
        '  + zones = [\n    + "x", # forces replacement\n    ]\n    }\n'
    )


def test_unknown_attributes_are_gathered_only_within_their_own_block():
    plan = (
        '  # a_b.c will be created\n  + resource "a_b" "c" {\n      + arn  = (known after apply)\n'
        "      + disk {\n          + iops = (known after apply)\n        }\n"
        "      + id   = (known after apply)\n    }\n"
    )
    assert filtered("terraform", plan) == (
        "# a_b.c will be created\n  + arn, id = (known after apply)\n  + disk {iops = (known after apply)}\n"
    )


def test_an_apply_shows_the_resource_that_never_finished():
    text = shown("infra/terraform-apply-fail")
    assert "terraform_data.script: Still creating..." in text
    assert "Modifying..." not in text


def test_the_values_of_outputs_stay_exact():
    outputs = "Outputs:\n\nbanner = <<EOT\n│ hello\n\n────\nEOT\n"
    assert filtered("terraform", "\n" * 9 + "Apply complete!\n\n" + outputs) == "Apply complete!\n" + outputs


def test_an_empty_cell_from_kubectl_keeps_its_place():
    assert "\ncontrollerrevisions\t\tapps/v1\t" in shown("infra/kubectl-api-resources")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("jvm/maven-compile-error", "variable totl"),
        ("jvm/gradle-compile-error", "variable totl"),
        ("dotnet/dotnet-errors", "error CS0103"),
        ("dotnet/dotnet-german", "error CS0103"),
        ("infra/kubectl-refused", "Unhandled Error"),
    ],
)
def test_a_restated_message_shows_once(name, message):
    assert shown(name).count(message) == 1


def test_messages_with_one_heading_and_different_details_both_stay():
    text = "".join(
        f"/src/A.java:4: error: cannot find symbol\n  symbol:   variable {name}\n" for name in "ab"
    )
    assert filtered("gradle", text, 1) == text


def test_dotnet_keeps_the_target_framework_of_a_diagnostic():
    text = "/a/B.cs(1,2): error CS0103: No name [/a/a.csproj::TargetFramework=net8.0]\n"
    assert filtered("dotnet", text, 1) == text


def test_maven_keeps_a_class_with_skipped_tests():
    result = "Tests run: 2, Failures: 0, Errors: 0, Skipped: 1, Time elapsed: 0.1 s - in a.BTest\n"
    assert filtered("maven", "[INFO] " + result) == result


def test_gradle_says_when_tests_did_not_run():
    text = "> Task :compileTestJava NO-SOURCE\n> Task :app:test NO-SOURCE\n"
    assert filtered("gradle", text) == "> Task :app:test NO-SOURCE\n"
