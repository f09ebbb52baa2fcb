"""One row of facts for each agent, at its default settings. Its code is in `agents/NAME/`."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    ToolKind = Literal["shell", "search", "read", "other"]

# How an agent's shell commands reach shrink.
FUNCTIONS = "functions"  # its shell loads shrink's functions
REWRITE = "rewrite"  # the line is rewritten before it runs
AFTER_TOOL = "after-tool"  # a hook replaces the finished result

UNLIMITED = 1 << 30  # the size for an agent that has been told to cut nothing


class Limit:
    """A result of up to `size` bytes and `lines` lines is passed on whole, and `kept` of a longer one."""

    def __init__(self, size: int, kept: int = 0, lines: int = 0) -> None:
        self.size, self.kept, self.lines = size, kept or size, lines

    def resized(self, size: int) -> Limit:
        """The same agent under another setting. One that shows a short preview still does."""
        return Limit(size, min(self.kept, size) if self.kept < self.size else size, self.lines)

    def received(self, size: int) -> int:
        """How many bytes of a result of that size reach the model."""
        return size if size <= self.size else self.kept


class Remembering:
    """How shrink learns what an agent's context holds: `by` which route, and where or why not."""

    def __init__(
        self,
        by: str = "",
        why_not: str = "",
        per_prompt: bool = False,
        failures: bool = True,
    ) -> None:
        self.by, self.why_not = by, why_not
        self.per_prompt = per_prompt  # it forgets at each prompt, since that may follow a rewind
        self.failures = failures  # whether a failed command's result can be replaced


class Agent:
    def __init__(
        self,
        route: str = FUNCTIONS,
        limit: Limit | None = None,
        failure_limit: Limit | None = None,
        own_limit: bool = False,
        compact_range: tuple[int, int] | None = None,
        hook: bool = False,
        program: str = "",
        folder: str = "",
        subfolder: str = "",
        variables: tuple[str, ...] = (),
        project_folder: str = "",
        marker: str = "",
        own_shell: bool = False,
        launched: bool = False,
        hasty: bool = False,
        scripted: bool = False,
        tools: dict[str, ToolKind] | None = None,
        tested: tuple[str, ...] = (),
        traces: tuple[str, ...] = (".",),
        memory: Remembering | None = None,
    ) -> None:
        self.route = route
        self.limit = limit or Limit(30_000)
        self.failure_limit = failure_limit or self.limit
        self.own_limit = own_limit  # whether `agents/NAME/limit.py` reads the limit from its settings
        self.compact_range = compact_range  # of `compact_at`, which `agents/NAME/compaction.py` writes
        self.hook = hook  # whether `agents/NAME/hook.py` answers `shrink hook NAME`
        self.program = program  # on the PATH, if that is not its own name
        self.folder, self.subfolder = folder, subfolder  # its settings are in ~/FOLDER/SUBFOLDER
        self.variables = variables  # those that move them; the first replaces `folder`
        self.project_folder = project_folder  # where it keeps a project's settings
        self.marker = marker  # the variable that it adds for its shell tool
        self.own_shell = own_shell  # whether it starts the user's shell, so that a shell's host serves it
        self.launched = launched  # whether BASH_ENV must come from the shell that starts it
        self.hasty = hasty  # whether it drops what it has not read when a command exits
        self.scripted = scripted  # whether `agents/NAME/readers.py` says if a script reads the output
        self.tools = tools or {}  # by name; with these, `agents/NAME/transcript.py` reads its sessions
        self.tested = tested  # the versions of its real client that the tests drive
        self.traces = traces  # what it leaves in its settings folder, where other programs use that too
        self.memory = memory or Remembering(why_not="it does not say which context is calling")

    def settings_folder(self) -> str:
        moved = os.environ.get(self.variables[0]) if self.variables else None
        return os.path.abspath(os.path.expanduser(os.path.join(moved or f"~/{self.folder}", self.subfolder)))

    def kind_of(self, tool: str) -> ToolKind:
        return self.tools.get(tool, "other")


AGENTS = {
    "claude": Agent(
        limit=Limit(30_000, kept=2_250),
        failure_limit=Limit(10_000),
        own_limit=True,
        compact_range=(100_000, 1_000_000),
        hook=True,
        folder=".claude",
        variables=("CLAUDE_CONFIG_DIR",),
        project_folder=".claude",
        tools={"Bash": "shell", "Grep": "search", "Glob": "search", "Read": "read"},
        tested=("2.1.358",),
        memory=Remembering(AFTER_TOOL, "not for a command that fails", per_prompt=True, failures=False),
    ),
    "codex": Agent(
        limit=Limit(40_000),
        own_limit=True,
        compact_range=(20_000, 1_000_000),
        scripted=True,
        folder=".codex",
        variables=("CODEX_HOME",),
        project_folder=".codex",
        tools=dict.fromkeys(("exec_command", "shell_command", "shell", "write_stdin"), "shell"),
        tested=("0.177.3",),
        memory=Remembering(FUNCTIONS, "in code mode only for a script that runs one command"),
    ),
    "gemini": Agent(
        limit=Limit(40_000),
        own_limit=True,
        subfolder=".gemini",
        variables=("GEMINI_CLI_HOME", "GEMINI_CLI_SYSTEM_SETTINGS_PATH"),
        project_folder=".gemini",
        marker="GEMINI_CLI_IN_SHELL",
        tools={
            "run_shell_command": "shell",
            **dict.fromkeys(("grep_search", "search_file_content", "glob", "list_directory"), "search"),
            **dict.fromkeys(("read_file", "read_many_files"), "read"),
        },
        tested=("0.72.0",),
        memory=Remembering(why_not="it drops old results without a word"),
        traces=("settings.json", "tmp", ".env"),
    ),
    "opencode": Agent(
        limit=Limit(51_200, lines=2_000),
        own_limit=True,
        hook=True,
        folder=".config",
        subfolder="opencode",
        variables=("XDG_CONFIG_HOME", "OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"),
        project_folder=".opencode",
        tools={
            **dict.fromkeys(("bash", "shell"), "shell"),
            **dict.fromkeys(("grep", "glob", "list"), "search"),
            "read": "read",
        },
        tested=("1.19.5", "2.2.5"),
        memory=Remembering(AFTER_TOOL, "only in version 1", per_prompt=True),
    ),
    "vibe": Agent(
        limit=Limit(16_000, kept=9_000),
        scripted=True,
        compact_range=(20_000, 1_000_000),
        folder=".vibe",
        variables=("VIBE_HOME",),
        project_folder=".vibe",
        marker="NO_TTY",
        tools={"bash": "shell", "grep": "search", "read_file": "read"},
        tested=("3.0.2",),
        memory=Remembering(why_not="it does not say when it compacts"),
    ),
    "copilot": Agent(
        AFTER_TOOL,
        Limit(20_480, kept=900),
        own_limit=True,
        hook=True,
        folder=".copilot",
        variables=("COPILOT_HOME",),
        tools={"bash": "shell", "grep": "search", "glob": "search", "rg": "search", "view": "read"},
        tested=("1.0.102",),
        memory=Remembering(why_not="it truncates old results without telling a hook"),
    ),
    "pi": Agent(
        REWRITE,
        Limit(51_200, lines=2_000),
        hook=True,
        folder=".pi/agent",
        variables=("PI_CODING_AGENT_DIR",),
        project_folder=".pi",
        tools={"bash": "shell", "grep": "search", "find": "search", "ls": "search", "read": "read"},
        tested=("1.10.0",),
        memory=Remembering(AFTER_TOOL),
    ),
    "qwen": Agent(
        limit=Limit(30_000, kept=4_500),
        own_limit=True,
        folder=".qwen",
        variables=("QWEN_HOME",),
        project_folder=".qwen",
        marker="QWEN_CODE",
        launched=True,
        hasty=True,
        tools={
            "run_shell_command": "shell",
            **dict.fromkeys(("grep_search", "glob", "list_directory"), "search"),
            "read_file": "read",
        },
        tested=("0.24.4",),
        memory=Remembering(why_not="its shell is not told of a compaction"),
    ),
    "cline": Agent(
        AFTER_TOOL,
        Limit(8_000),
        own_limit=True,
        hook=True,
        folder=".cline",
        variables=("CLINE_DIR",),
        project_folder=".cline",
        tools={"run_commands": "shell", "search_codebase": "search", "read_files": "read"},
        tested=("3.0.76",),
        memory=Remembering(why_not="it shortens old results without a word"),
    ),
    "droid": Agent(
        limit=Limit(10_000, kept=6_000),
        compact_range=(20_000, 1_000_000),
        subfolder=".factory",
        variables=("FACTORY_HOME_OVERRIDE",),
        project_folder=".factory",
        tools={"Execute": "shell", **dict.fromkeys(("Grep", "Glob", "LS"), "search"), "Read": "read"},
        tested=("0.215.0",),
    ),
    "cursor": Agent(folder=".cursor", project_folder=".cursor", marker="CURSOR_AGENT", own_shell=True),
    "vscode": Agent(program="code", folder=".vscode", marker="COPILOT_AGENT", own_shell=True),
}
_UNKNOWN = Agent()
LARGEST_LIMIT = max(agent.limit.size for agent in AGENTS.values())


def agent(name: str) -> Agent:
    """Its row. A shell's name, or one that only SHRINK_AGENT gave, gets the defaults."""
    return AGENTS.get(name, _UNKNOWN)


def limit(name: str, status: int | None) -> Limit:
    return agent(name).failure_limit if status else agent(name).limit


def received(name: str, size: int, status: int | None) -> int:
    """How many bytes of a result of that size reach the model."""
    return limit(name, status).received(size)
