"""`shrink policy check` and `shrink policy test`: the two gates for a change."""

from collections.abc import Iterable
from dataclasses import asdict

import click

from shrink.cli.common import json_option, print_json
from shrink.cli.policy_common import as_data, counted, kind_option, say
from shrink.policy import examples, lint
from shrink.policy.build import Resolution, resolve, resolve_file
from shrink.policy.layer import Kind
from shrink.policy.problems import Problem

_files_argument = click.argument(
    "files", nargs=-1, metavar="[FILE]...", type=click.Path(exists=True, dir_okay=False)
)


@click.command()
@_files_argument
@kind_option
@json_option
def check(files: tuple[str, ...], kind: Kind | None, as_json: bool) -> None:
    """Report every problem in the files, or with none named, in the policy in force here.

    A file need not be installed. Exits 1 on a problem.

    \b
    Examples:
      shrink policy check
      shrink policy check --as org policy.toml policy.d/*.toml
    """
    resolutions = _resolutions(files, kind)
    found = _unique(lint.findings(each) for each in resolutions)
    notes = _unique(each.awaiting_trust for each in resolutions)
    layers = [layer for each in resolutions for layer in each.subjects()]
    if as_json:
        checked = [{"path": layer.source, "layer": layer.kind} for layer in layers]
        print_json({"ok": not found, "files": checked, "problems": as_data(found), "notes": as_data(notes)})
    else:
        for problem in found + notes:
            say(problem)
        names = ", ".join(f"{layer.source} (as {layer.kind})" for layer in layers) or "the built-in policy"
        say(f"{counted(len(found), 'problem')}." if found else f"No problems in {names}.")
    raise SystemExit(1 if found else 0)


@click.command()
@_files_argument
@kind_option
@json_option
def test(files: tuple[str, ...], kind: Kind | None, as_json: bool) -> None:
    """Run the [[tests]] in the files, or with none named, in the files in force here.

    No command is executed. Exits 1 when a test fails or a file is broken.

    \b
    Examples:
      shrink policy test .shrink.toml
      shrink policy test --as org policy.toml
    """
    resolutions = _resolutions(files, kind)
    problems = _unique(each.problems for each in resolutions)
    subjects = [(each, layer) for each in resolutions if not each.problems for layer in each.subjects()]
    results = [
        result for each, layer in subjects for result in examples.run(layer, each.up_to(layer).snapshot())
    ]
    skipped = [layer.source for _, layer in subjects if "tests" in layer.unread]
    passed = not problems and not any(result.failures for result in results)
    if as_json:
        tests = [asdict(result) for result in results]
        print_json({"ok": passed, "tests": tests, "problems": as_data(problems), "untrusted": skipped})
    else:
        _print_results(results, problems, skipped)
    raise SystemExit(0 if passed else 1)


def _print_results(results: list[examples.Result], problems: list[Problem], skipped: list[str]) -> None:
    for problem in problems:
        say(problem)
    for result in results:
        for failure in result.failures:
            say(Problem(result.source, failure, f"`{result.command}`", result.line))
    for source in skipped:
        say(f"{source}: not trusted, so its tests were not run; name the file to run them")
    failed = sum(bool(result.failures) for result in results)
    if results:
        say(f"{len(results) - failed} passed, {failed} failed.")
    if problems:
        say(f"{counted(len(problems), 'problem')}; a broken policy's tests cannot run.")
    elif not results:
        say("No [[tests]] to run.")


def _resolutions(files: tuple[str, ...], kind: Kind | None) -> list[Resolution]:
    if kind and not files:
        raise click.UsageError("--as describes a file; name one")
    return [resolve_file(path, kind) for path in dict.fromkeys(files)] or [resolve()]


def _unique(groups: Iterable[list[Problem]]) -> list[Problem]:
    return list(dict.fromkeys(problem for group in groups for problem in group))
