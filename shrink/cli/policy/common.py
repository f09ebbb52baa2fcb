"""What the policy verbs share."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import click

from shrink.policy.problems import PolicyError, Problem, printable
from shrink.store import folders

kind_option = click.option(
    "--as",
    "kind",
    type=click.Choice(["org", "user", "project"], case_sensitive=False),
    help="The layer that the file is meant for. By default its name, folder and locks tell.",
)


@contextmanager
def plain_errors(path: str) -> Iterator[None]:
    try:
        yield
    except PolicyError as error:
        raise click.ClickException(f"{error}\nNothing was changed.") from None
    except OSError as error:
        raise click.ClickException(
            f"{path}: cannot be written ({error.strerror}). Nothing was changed."
        ) from None


def say(line: object = "") -> None:
    """Print a line that may hold text from a stranger's file."""
    click.echo(printable(str(line)))


def shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def origin(source: str) -> str:
    """A source, with built-in files by their short names."""
    shipped = folders.shipped("policies") + os.sep
    is_built_in = source.startswith((shipped + "default.toml", shipped + "rules" + os.sep))
    return f"built-in {source.removeprefix(shipped)}" if is_built_in else source


def as_data(problems: Iterable[Problem]) -> list[dict[str, Any]]:
    return [asdict(problem) for problem in problems]


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
