"""Formats whose tools cannot run here, in small inputs written from their documentation."""

import pytest

from tests import cases


def shown(command, text, status=0):
    return b"".join(cases.shrunk(command.split(), text.encode(), b"", status)).decode()


def actions(job, step, lines):
    return "".join(f"{job}\t{step}\t2026-03-04T10:00:00.1000003Z {line}\n" for line in lines)


def chatter(count, what="fetching"):
    return [
        f"{what} {'abcdefgh'[number % 8] * (number % 7 + 1)}-{number * 7919 % 1000}.tar"
        for number in range(count)
    ]


def test_interleaved_jobs_are_separated_and_the_failing_step_leads():
    failing = [
        *chatter(4000),
        "error: linker `cc` not found",
        *chatter(4000),
        "##[error]Process completed with exit code 1.",
    ]
    rows = zip(
        actions("docs", "Build", chatter(8002)).splitlines(True),
        actions("test", "Compile", failing).splitlines(True),
        strict=True,
    )
    text = shown("gh run view 7 --log", "".join(row for pair in rows for row in pair))
    assert text.startswith("== test: Compile\n") and "error: linker `cc` not found" in text
    assert len(text) < 12_000 and "2026-03-04" not in text and text.count("docs") == 1


@pytest.mark.parametrize("command", ["cat job.log", "gh api repos/a/b/actions/jobs/7/logs"])
def test_a_saved_log_gets_the_same_shape(command):
    lines = [
        *chatter(3000),
        "FATAL: the disk is full",
        *chatter(3000),
        "##[error]Process completed with exit code 2.",
    ]
    text = shown(command, "".join(f"2026-03-04T10:00:00.1000003Z {line}\n" for line in lines))
    assert "FATAL: the disk is full" in text and "exit code 2" in text and len(text) < 12_000


def test_a_log_with_no_envelope_keeps_its_errors_what_is_rare_and_its_end():
    lines = [
        *chatter(3000),
        "switching to the standby",
        *chatter(3000),
        "panic: nil map",
        *chatter(50),
        "the end",
    ]
    text = shown("cat app.log", "\n".join(lines) + "\n")
    assert all(line in text for line in ("switching to the standby", "panic: nil map", "the end"))
    assert len(text) < 15_000


def test_gitlab_leads_with_the_script():
    def section(name, lines):
        return [f"section_start:1700000000:{name}\r", *lines, f"section_end:1700000001:{name}\r"]

    lines = [
        *section("get_sources", chatter(200)),
        *section("step_script", ["$ make", "ld: cannot find -lssl"]),
    ]
    text = shown("glab ci trace 7", "\n".join([*lines, "ERROR: Job failed: exit code 1", ""]))
    assert text.startswith("== step_script\n$ make\nld: cannot find -lssl\n") and "Job failed" in text


@pytest.mark.parametrize(
    "lines",
    [
        [
            *(
                "#4 [1/2] RUN fetch",
                *(f"#4 0.{n}1 {line}" for n, line in enumerate(chatter(9) * 9)),
                "#4 DONE 1.0s",
            ),
            *("#5 [2/2] RUN make", "#5 0.31 ld: cannot find -lssl", "#5 ERROR: process did not complete"),
        ],
        [
            *("Step 1/2 : RUN fetch", " ---> Running in 0123456789ab", *chatter(90), "Step 2/2 : RUN make"),
            *("ld: cannot find -lssl", "The command '/bin/sh -c make' returned a non-zero code: 2"),
        ],
    ],
    ids=["buildkit", "classic"],
)
def test_a_container_build_leads_with_the_step_that_failed(lines):
    first, second, *rest = shown("docker build .", "\n".join(lines) + "\n", 1).splitlines()
    assert first.endswith("RUN make") and second == "ld: cannot find -lssl" and len(rest) < 8


def test_compose_gives_each_containers_last_state_and_any_fault():
    states = [
        f" Container shop-{name}-1  {state}\n"
        for state in ("Creating", "Created", "Starting")
        for name in ("db", "web")
    ]
    text = shown(
        "docker compose up -d",
        "".join(states) + " Container shop-db-1  Started\n Container shop-web-1  Error\n",
        1,
    )
    assert text == " Container shop-db-1  Started\n Container shop-web-1  Error\n"


def test_a_swift_test_that_never_ended_is_named():
    ran = "".join(
        f"Test Case 'T.test{n}' started at 2026-01-01 10:00:00.000\n"
        f"Test Case 'T.test{n}' passed (0.001 seconds)\n"
        for n in range(9)
    )
    text = shown(
        "swift test",
        ran + "Test Case 'T.testCrash' started at 2026-01-01 10:00:01.000\nFatal error: nil\n",
        1,
    )
    assert text.startswith("[cut: 9 passing tests]\nTest Case 'T.testCrash' started")


def test_dotnet_test_keeps_the_message_and_the_projects_frames():
    failure = "  Failed Shop.Tests.Tax [4 ms]\n  Error Message:\n   Expected: 2\n\n   Actual: 3\n"
    failure += "  Stack Trace:\n     at Shop.Tests.Tax() in /s/Tax.cs:line 8\n"
    frames = "   at System.Reflection.MethodBaseInvoker.InvokeWithNoArgs(Object obj, BindingFlags attr)\n" * 3
    text = shown(
        "dotnet test", f"Starting test execution, please wait...\n{failure}{frames}Failed!  - Failed: 1\n", 1
    )
    assert text.startswith(f"{failure}[cut: 3 library frames]\nFailed!")


def test_nx_is_recognised_inside_actions():
    lines = []
    for project, sign in (("api", "✅"), ("web", "❌")):
        lines += [f"##[group]{sign} > nx run {project}:test", *chatter(150), "##[endgroup]"]
    lines += [" NX   Running target test failed", "Failed tasks:", "- web:test", "##[error]exit code 1"]
    text = shown("gh run view 1 --log", actions("ci", "Test", lines))
    assert text.index("== web:test") < text.index("-- api:test")


def test_eslint_is_recognised_behind_the_runners_labels():
    finding = "##[warning]  {}:1  warning  Unexpected console statement  no-console"
    lines = [line for n in range(20) for line in (f"/w/f{n}.js", *map(finding.format, range(1, 6)), "")]
    text = shown("gh run view 1 --log", actions("ci", "Lint", [*lines, "##[error]exit code 1"]))
    assert text.count("no-console") == 1 and "/w/f19.js:1:1,2:1" in text
