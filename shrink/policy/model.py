"""Every policy key, once. Validation, the JSON Schema and the key reference all come from here."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from shrink.policy.values import (
    AbsolutePath,
    AnyCase,
    Command,
    Day,
    Expression,
    Flag,
    FolderPattern,
    Level,
    Many,
    Name,
    ProgramName,
    Text,
    Typed,
    Variable,
    Versions,
    Words,
    compiled,
)

FORMAT_VERSION = 1
Table = dict[str, Any]


def key(description: str, blank: object = None, **limits: Any) -> Any:
    """An optional key. Defaults are in policies/default.toml; `blank` fills a named entry's missing key."""
    return Field(default=blank, description=description, **limits)


class Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)


class DisableKeys(Strict):
    env: Many[Variable] = key(
        "Variables that switch shrink off, unless empty, 0, false, no or off. Accumulates across layers."
    )


class CommandsKeys(Strict):
    only: Many[Command] = key("When not empty, nothing else is wrapped. Every layer's list must be met.")
    exclude: Many[Command] = key("Commands that stay raw, whatever the rules say. Accumulates across layers.")
    skip_flags: Many[Flag] = key("Options that leave any command raw.")
    pipelines: bool = key("Whether what leaves a pipeline's last stage is reduced.")
    others: Annotated[Literal["raw", "general"], AnyCase] = key(
        "What a program without a rule gets: nothing, or the general filter."
    )


class LimitsKeys(Strict):
    min_bytes: int = key(
        "Shorter output passes as it is, and so does output that would barely shrink. 0 turns both off.",
        ge=0,
        le=10**9,
    )
    budget_bytes: int = key("The size that `aggressive` cuts output down to.", ge=200, le=10**9)
    filter_seconds: float = key("How long a filter may take before its input is shown raw.", gt=0, le=60)
    fit: bool = key("Whether a result past the agent's own limit is cut to fit, before the agent cuts it.")


class MemoryKeys(Strict):
    output: bool = key("Whether a short note replaces command output that the agent has just been shown.")
    files: bool = key("Whether the same holds for a file's lines.")


class ShellKeys(Strict):
    activate: Annotated[Literal["agents", "always"], AnyCase] = key(
        "Whether an installed shell line acts only in agents' shells, or in a person's terminal too."
    )
    folders: Many[Words] = key("Folders whose programs are also wrapped by path, as in `.venv/bin/pytest`.")


class TelemetryKeys(Strict):
    enabled: bool = key("Whether per-rule totals may be exported to a local file. `DO_NOT_TRACK` wins.")
    path: AbsolutePath = key("The export file. Empty means a file in shrink's state folder.")


class ConflictsKeys(Strict):
    action: Annotated[Literal["defer", "warn", "ignore"], AnyCase] = key(
        "Where another output filter is active: stand aside, carry on and say so, or carry on."
    )
    allow: Many[Words] = key("Other hooks and wrappers that are known to be harmless.")


class HistoryKeys(Strict):
    enabled: bool = key("Whether each run's rule, sizes, status and time are kept; never its arguments.")
    days: int = key("How long history is kept.", ge=1, le=36500)


class RecallKeys(Strict):
    enabled: bool = key("Whether originals are saved for `shrink recall`. Without them nothing is cut.")
    days: int = key("How long originals are kept.", ge=1, le=36500)
    max_mb: int = key("The most space that originals may take, in megabytes.", ge=1, le=10**6)
    mask_secrets: bool = key("Whether tokens, passwords and private keys are masked before saving.")
    redact: Many[Expression] = key("More regular expressions to mask. Every layer's patterns count.")
    allow: Many[Expression] = key(
        "Regular expressions for text that only looks secret, and is left alone. Not for a project's file."
    )


class AgentKeys(Strict):
    output_limit: int = key(
        "How many bytes of a result the agent passes on whole. This only tells shrink. "
        "Unset, it is read from the agent's own settings, or else is the agent's default.",
        ge=500,
        le=10**9,
    )
    compact_at: int = key(
        "The number of tokens at which the agent compacts its context. It is written to the agent's own "
        "settings. Unset, the agent decides. Not for a project's file.",
    )


class RuleKeys(Strict):
    commands: Many[Command] = key("The commands it covers: each a program and its subcommand words.", [])
    filter: Annotated[str, AnyCase] = key("A built-in filter, or the name of a `[filters.NAME]` table.", "")
    level: Level = key("This rule's own level, in place of the general one.")
    min_bytes: int = key("This rule's own floor, in place of `limits.min_bytes`.", ge=0, le=10**9)
    skip_flags: Many[Flag] = key("Options that leave the command raw, such as `-z` or `-o json`.", [])
    skip_args: Many[Words] = key("Globs; an argument that matches one leaves the command raw.", [])
    operands: Many[Words] = key("Globs; the rule applies only if every operand matches one.", [])
    terminal: bool = key("Whether it also applies at a terminal. Only for commands that never prompt.", False)
    guess: bool = key(
        "Whether the filter is only a guess at the output, so that all it removes is marked.", False
    )
    raw: Text = key("A reason why these commands stay raw, given in place of a filter.", "")


class Replacement(Strict):
    pattern: Expression = Field(description="A regular expression, sought in each line.")
    to: str = Field(description="What each match becomes. `\\1` is its first group.")

    @model_validator(mode="after")
    def _groups_exist(self) -> Self:
        try:
            compiled(self.pattern).sub(self.to, "")
        except (re.error, IndexError) as error:
            raise ValueError(f"`to` does not fit the pattern ({error}); write \\\\ for a backslash") from None
        return self


class FilterKeys(Strict):
    base: Annotated[str, AnyCase] = key("A built-in filter to run first.", "")
    drop: Many[Expression] = key("Regular expressions for lines that are noise, and go unmarked.", [])
    keep: Many[Expression] = key("Regular expressions for lines that the other steps leave alone.", [])
    replace: Many[Replacement] = key("Substitutions made in each line, in order.", [])
    fold: Many[Expression] = key("Regular expressions; a run of matching lines is cut to its first.", [])
    head: int = key(
        "How many first lines to keep when the middle is cut. With `tail` 0 too, no cut.", 0, ge=0, le=10**9
    )
    tail: int = key("How many last lines to keep when the middle is cut.", 0, ge=0, le=10**9)


class LauncherKeys(Strict):
    commands: Many[Command] = key("Commands that start another command, such as `uv run`.", [])
    value_flags: Many[Flag] = key("The launcher's options that take the next word.", [])
    operands: int = key("How many operands come before the command, as 1 for `timeout`.", 0, ge=0, le=100)


class ProgramKeys(Strict):
    aliases: Many[ProgramName] = key("Other names of the same program.", [])
    value_flags: Many[Flag] = key("Options that take the next word, such as git's `-C`.", [])


class RivalKeys(Strict):
    programs: Many[Words] = key("Its programs' names.", [])
    files: Many[Words] = key("The names of files that it installs.", [])
    markers: Many[Words] = key("Text that identifies it in a hook or a start-up file.", [])
    variables: Many[Words] = key("Variables that it sets while it is active.", [])
    shim_folders: Many[Words] = key("Folders of stand-in programs that it puts on the PATH.", [])


class TrustKeys(Strict):
    paths: Many[FolderPattern] = key(
        "Folders in and below which a `.shrink.toml` counts without asking. Accumulates across files."
    )


class When(Strict):
    groups: Many[Words] = key("The caller is in one of these groups.", min_length=1)
    users: Many[Words] = key("The caller has one of these login names.", min_length=1)
    paths: Many[FolderPattern] = key("The command runs in or below one of these folders.", min_length=1)
    remotes: Many[Words] = key("The repository has a remote such as `git.example.com/acme/*`.", min_length=1)
    agents: Many[Annotated[Words, AnyCase]] = key("One of these agents runs the command.", min_length=1)


class OverrideWhen(When):
    version: Versions = key("The version of shrink is in this range, such as `>=0.2`.")


class OverrideKeys(Strict):
    reason: Words = Field(description="Why the exception exists. Reports name it by this.")
    expires: Day = key("The last day on which it applies, in UTC.")
    when: OverrideWhen = key("Whom it is for. All the conditions that are given must hold.")
    set: Table = Field(description="The keys that it sets, written as in any policy.")


class Example(Strict):
    model_config = ConfigDict(json_schema_extra={"minProperties": 2})

    command: Typed = key("One command, as it would be typed. A test of masking alone needs none.")
    expect: Words = key("The name of the rule that should apply to `command`, or `raw`.")
    level: Level = key("The level that the command should get.")
    when: When = key(
        "The caller to test as, for an override. Without it the test runs as nobody in particular, "
        "and again under each override."
    )
    input: str = key("A sample of output. It is filtered however short it is.")
    status: int = key("The exit status that goes with `input`.", 0, ge=0, le=255)
    keeps: Many[str] = key("Text that must be in the filtered `input`.", [])
    drops: Many[str] = key("Text in `input` that must be gone after filtering.", [])
    masks: Many[str] = key("Text in `input` that must be gone from the copy that is saved to disk.", [])
    unmasked: Many[str] = key("Text in `input` that must still be in that copy.", [])

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        given = self.model_fields_set
        if not (self.masks or self.unmasked) or given & {"command", "expect", "level", "keeps", "drops"}:
            for name in ("command", "expect"):
                if name not in given:
                    raise ValueError(f"`{name}` is missing; add it")
        if (self.keeps or self.drops or self.masks or self.unmasked) and "input" not in given:
            raise ValueError("the lists of text have nothing to look at; add `input`")
        return self


class Policy(Strict):
    """The keys that layers merge."""

    enabled: bool = key("The lasting switch, which `shrink on` and `shrink off` set.")
    level: Level = key("How much is removed, for rules without a level of their own.")
    disable: DisableKeys = key("Switching shrink off for one command or one shell.")
    commands: CommandsKeys = key("Which commands may be wrapped.")
    limits: LimitsKeys = key("Bounds on size and time.")
    memory: MemoryKeys = key("Not showing an agent the same lines twice.")
    shell: ShellKeys = key("Shell functions.")
    telemetry: TelemetryKeys = key("Usage totals. shrink never sends them anywhere.")
    conflicts: ConflictsKeys = key("Other tools that filter or rewrite commands.")
    history: HistoryKeys = key("The local record behind `shrink gain`.")
    recall: RecallKeys = key("Saved originals, readable only by their owner.")
    trust: TrustKeys = key("Projects that need no approval. Organisation files only.")
    agents: dict[Annotated[Name, AnyCase], AgentKeys] = key("An agent's own limits.", {})
    rules: dict[Name, RuleKeys] = key("Which filter a command gets.", {})
    filters: dict[Annotated[Name, AnyCase], FilterKeys] = key(
        "Custom filters. One with a built-in filter's name replaces it.", {}
    )
    launchers: dict[Name, LauncherKeys] = key("Commands that patterns see through.", {})
    programs: dict[ProgramName, ProgramKeys] = key("How a program's command line is read.", {})
    rivals: dict[Name, RivalKeys] = key("How another output filter is recognised.", {})


class Header(Strict):
    """The keys that describe one file."""

    version: int = key("The format of this file.", ge=1, le=FORMAT_VERSION)
    requires: Text = key("The versions of shrink that may read this file, such as `>=0.1`.")
    locked: Many[Words] = key("Keys or tables that later layers cannot change. Organisation files only.")


class PolicyFile(Policy, Header):
    """A policy for shrink. Every key is optional."""

    overrides: Many[OverrideKeys] = key(
        "Exceptions, which may change what is locked. Organisation files only."
    )
    tests: Many[Example] = key("Examples that `shrink policy test` checks.")
