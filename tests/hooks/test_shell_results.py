import json

import pytest

from tests.hooks.events import HINT, STATUS, ask, copilot, pi

FOOTER = "<shellId: 4 completed with exit code 128>"


def test_copilot_keeps_its_status_line(inside):
    text = ask("copilot", copilot("bash", STATUS + FOOTER, command="git status"))["modifiedResult"][
        "textResultForLlm"
    ]
    assert "app.py" in text
    assert HINT not in text
    assert text.endswith("\n" + FOOTER)
    assert [(each["host"], each["status"], each["raw"]) for each in inside.history()] == [
        ("copilot", 128, len(STATUS))
    ]


@pytest.mark.parametrize(
    "text",
    [
        STATUS + "<command with shellId: 4 is still running after 30 seconds>",
        f"Output too large to read at once (42.9 KB). Saved to: /tmp/x\n\n{STATUS}{FOOTER}",
    ],
)
def test_copilot_partial_results_stay(inside, text):
    assert ask("copilot", copilot("bash", text, command="git status")) is None


def test_a_second_copilot_hook_leaves_the_first_one_s_answer(inside):
    event = copilot("bash", STATUS + FOOTER, command="git status")
    assert ask("copilot", {**event, "toolResult": ask("copilot", event)["modifiedResult"]}) is None
    assert len(inside.history()) == 1


def test_the_policy_is_that_of_the_command_s_folder(inside):
    inside.write("kept/.shrink.toml", '[commands]\nexclude = ["git"]')
    inside.write("other/file", "")
    assert ask("copilot", copilot("bash", STATUS + FOOTER, command="cd other && git status"))
    assert ask("copilot", copilot("bash", STATUS + FOOTER, command="cd kept && git status")) is None
    event = copilot("bash", STATUS + FOOTER, command="git status")
    assert ask("copilot", {**event, "cwd": str(inside.project / "kept")}) is None


def test_another_disable_variable_set_earlier_in_the_line(inside):
    inside.policy('[disable]\nenv = ["RAW"]')
    assert ask("copilot", copilot("bash", STATUS + FOOTER, command="export RAW=1; git status")) is None


@pytest.mark.parametrize(
    "ending",
    [
        "",
        "\n\nCommand exited with code 3",
        "\n\n[Showing lines 3-9 of 9. Full output: /tmp/pi.log]\n\nCommand exited with code 3",
    ],
)
def test_pi_keeps_its_notices(inside, ending):
    (block,) = ask("pi", pi("bash", STATUS + ending, bool(ending), command="git status"))["content"]
    assert "app.py" in block["text"]
    assert HINT not in block["text"]
    assert block["text"].endswith(ending)


def test_pi_results_that_stay(inside):
    event = pi("bash", STATUS, command="git status")
    assert ask("pi", {**event, "parentToolCallId": "call_0"}) is None
    assert (
        ask("pi", pi("bash", STATUS + "\n\nCommand timed out after 5 seconds", True, command="git status"))
        is None
    )
    inside.write(".pi/settings.json", json.dumps({"shellCommandPrefix": 'eval "$(shrink init bash)"'}))
    assert ask("pi", event) is None
    assert inside.history() == []
