"""The types of what a snapshot holds, so that mypy checks every use of a key.

A stub costs the hot path nothing. A test holds it to `policy.model`.
"""

from typing import Literal, TypedDict

class Disable(TypedDict):
    env: list[str]

class Commands(TypedDict):
    only: list[str]
    exclude: list[str]
    skip_flags: list[str]
    pipelines: bool
    others: Literal["raw", "general"]

class Limits(TypedDict):
    min_bytes: int
    budget_bytes: int
    filter_seconds: float
    fit: bool

class Memory(TypedDict):
    output: bool
    files: bool

class Shell(TypedDict):
    activate: Literal["agents", "always"]
    folders: list[str]

class Telemetry(TypedDict):
    enabled: bool
    path: str

class Conflicts(TypedDict):
    action: Literal["defer", "warn", "ignore"]
    allow: list[str]

class History(TypedDict):
    enabled: bool
    days: int

class Recall(TypedDict):
    enabled: bool
    days: int
    max_mb: int
    mask_secrets: bool
    redact: list[str]
    allow: list[str]

class AgentLimits(TypedDict):
    output_limit: int | None
    compact_at: int | None

class Trust(TypedDict):
    paths: list[str]

class Rival(TypedDict):
    programs: list[str]
    files: list[str]
    markers: list[str]
    variables: list[str]
    shim_folders: list[str]

class Settings(TypedDict):
    enabled: bool
    level: str
    disable: Disable
    commands: Commands
    limits: Limits
    memory: Memory
    shell: Shell
    telemetry: Telemetry
    conflicts: Conflicts
    history: History
    recall: Recall
    trust: Trust
    agents: dict[str, AgentLimits]  # only those that a file names; see `Snapshot.agent_limits`
    rivals: dict[str, Rival]

class Rule(TypedDict):
    """A rule, for one of its patterns."""

    name: str
    source: str  # its file
    rank: int  # of the layer that chose its commands
    commands: list[str]  # the pattern's words after the program
    filter: str
    level: str  # its own, or else the general one
    min_bytes: int | None  # its own, if it has one
    skip_flags: list[str]
    skip_args: list[str]
    operands: list[str]
    terminal: bool
    guess: bool
    raw: str

class Launcher(TypedDict):
    name: str
    commands: list[str]  # as for a rule
    value_flags: list[str]
    operands: int

class Program(TypedDict):
    value_flags: list[str]
    rules: list[Rule]
    launchers: list[Launcher]
