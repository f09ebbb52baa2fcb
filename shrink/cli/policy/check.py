"""`shrink policy check` and `shrink policy test`: the two gates for a change."""

import os
import subprocess
from collections.abc import Iterable
from dataclasses import asdict

import click

from shrink.cli.common import json_option, print_json
from shrink.cli.policy.common import as_data, counted, kind_option, say
from shrink.policy import proposals
from shrink.policy.build import Resolution, resolve
from shrink.policy.problems import Problem
from shrink.policy.reading import trees
from shrink.policy.reading.layer import Kind
from shrink.policy.review import lint, run_tests

_paths_argument = click.argument("paths", nargs=-1, metavar="[FILE|DIR]...", type=click.Path(exists=True))
_staged_option = click.option(
    "--staged",
    is_flag=True,
    help="For a git hook: add each shrink/ tree that loses a file in the commit.",
)


@click.command()
@_paths_argument
@kind_option
@_staged_option
@json_option
def check(paths: tuple[str, ...], kind: Kind | None, staged: bool, as_json: bool) -> None:
    """Report every problem in the files or trees, or with none named, in the policy in force here.

    They need not be installed. A file of a tree stands for the whole tree. Exits 1 on a problem.

    \b
    Examples:
      shrink policy check
      shrink policy check shrink/
      shrink policy check .shrink.toml
    """
    resolutions = _resolutions(paths, kind, staged)
    found = _unique([*lint.findings(each), *lint.expired(each)] for each in resolutions)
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
@_paths_argument
@kind_option
@_staged_option
@json_option
def test(paths: tuple[str, ...], kind: Kind | None, staged: bool, as_json: bool) -> None:
    """Run the [[tests]] in the files or trees, or with none named, in the files in force here.

    Each runs against its whole tree, and again under each override. No command is executed.
    Exits 1 when one fails or a file is broken.

    \b
    Examples:
      shrink policy test .shrink.toml
      shrink policy test shrink/
    """
    resolutions = _resolutions(paths, kind, staged)
    problems = _unique(each.problems for each in resolutions)
    results = [result for each in resolutions for result in run_tests.verdicts(each)]
    switches = [source for each in resolutions for source in run_tests.switches_off(each)]
    skipped = [layer.source for each in resolutions for layer in each.subjects() if "tests" in layer.unread]
    passed = not problems and not any(result.failures for result in results)
    if as_json:
        tests = [asdict(result) for result in results]
        report = {"ok": passed, "tests": tests, "problems": as_data(problems), "untrusted": skipped}
        print_json({**report, "switched_off_by": switches})
    else:
        for source in switches:
            say(f"{source} switches shrink off; the other files' tests ran as if it did not.")
        print_results(results, problems, skipped)
    raise SystemExit(0 if passed else 1)


def print_results(results: list[run_tests.Verdict], problems: list[Problem], skipped: list[str]) -> None:
    for problem in problems:
        say(problem)
    for result in results:
        for failure in result.failures:
            say(
                Problem(
                    result.source,
                    failure,
                    f"`{result.command}`" if result.command else "masking",
                    result.line,
                )
            )
    for source in skipped:
        say(f"{source}: not trusted, so its tests were not run; name the file to run them")
    failed = sum(bool(result.failures) for result in results)
    if results:
        say(f"{len(results) - failed} passed, {failed} failed.")
    if problems:
        say(f"{counted(len(problems), 'problem')}; a broken policy's tests cannot run.")
    elif not results:
        say("No [[tests]] to run.")


def _resolutions(paths: tuple[str, ...], kind: Kind | None, staged: bool) -> list[Resolution]:
    if not paths and not staged:
        if kind:
            raise click.UsageError("--as describes a file; name one")
        return [resolve()]
    found = [proposals.alone(path, kind) for path in (*paths, *(_shrunken_trees() if staged else ()))]
    return [*{tuple(os.path.abspath(one.source) for one in each.subjects()): each for each in found}.values()]


def _shrunken_trees() -> list[str]:
    """pre-commit names no deleted file, though the rest of its tree may need it."""
    command = ["git", "diff", "--cached", "--name-only", "--no-renames", "--diff-filter=D", "-z"]
    try:
        listed = subprocess.run(command, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        raise click.UsageError("--staged needs git, and a repository here") from None
    folders = filter(None, map(trees.around, os.fsdecode(listed).split("\0")))
    return [each for each in folders if os.path.basename(each) == "shrink" and trees.is_tree(each)]


def _unique(groups: Iterable[list[Problem]]) -> list[Problem]:
    return list(dict.fromkeys(problem for group in groups for problem in group))
