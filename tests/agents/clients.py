"""A driver for each real client: `drive("claude", box, ["git status"])` gives what the model received.

A driver's own settings go in flags, variables and files that `shrink install` does not write.
"""

import json
import os
import shutil
from dataclasses import dataclass, field

import tomlkit

from tests.agents import session
from tests.sandbox import REPO

TOOLS = REPO / ".tools/bin"
_KEY = "not-a-real-key"


@dataclass
class Rules:
    """Permission rules, as command prefixes such as "git push". Headless, "ask" ends in a refusal."""

    allow: list = field(default_factory=list)
    ask: list = field(default_factory=list)
    deny: list = field(default_factory=list)

    def each(self):
        return [(verdict, prefix) for verdict, prefixes in vars(self).items() for prefix in prefixes]


def _claude(box, url, rules, mode):
    permissions = {"allow": [] if rules else ["Bash"], "ask": [], "deny": []}
    for verdict, prefix in rules.each() if rules else ():
        permissions[verdict].append(f"Bash({prefix}:*)")
    settings = json.dumps({"permissions": permissions})
    return ["-p", "go", "--permission-mode", mode or "default", "--settings", settings], {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": _KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_TMPDIR": str(box.tmp),
    }


def _pi(box, url, rules, mode):
    assert rules is None and mode is None, "Pi has no permission rules; use a gate extension"
    provider = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": _KEY, "models": [{"id": "m"}]}
    box.write(box.home / ".pi/agent/models.json", json.dumps({"providers": {"mock": provider}}))
    return ["-p", "go", "--provider", "mock", "--model", "m"], {"PI_OFFLINE": "1"}


def _codex(box, url, rules, mode):
    """With its default model, which can only write scripts."""
    decisions = {"allow": "allow", "ask": "prompt", "deny": "forbidden"}
    lines = [
        f'prefix_rule(pattern={json.dumps(prefix.split())}, decision="{decisions[verdict]}")\n'
        for verdict, prefix in (rules or Rules()).each()
    ]
    box.write(box.home / ".codex/rules/test.rules", "".join(lines))
    provider = f'{{name="mock", base_url="{url}/v1", wire_api="responses", env_key="MOCK_KEY"}}'
    settings = ['model_provider="mock"', f"model_providers.mock={provider}"]
    flags = [word for setting in settings for word in ("-c", setting)]
    return ["exec", "--skip-git-repo-check", "-s", mode or "workspace-write", *flags, "go"], {
        "MOCK_KEY": _KEY
    }


def _codex_direct(box, url, rules, mode):
    """With the one model of its catalogue that calls the shell tool itself."""
    arguments, env = _codex(box, url, rules, mode)
    return [*arguments, "-c", 'model="gpt-5.5"'], env


def script(line, then="text(r.output)", **arguments):
    """A call in Codex's code mode. `then` has the command's result as `r`."""
    given = json.dumps({"cmd": line, "yield_time_ms": 30000, **arguments})
    return ("exec", f"const r = await tools.exec_command({given}); {then}")


def _gemini(box, url, rules, mode):
    decisions = {"allow": "allow", "ask": "ask_user", "deny": "deny"}
    policy = [
        {
            "toolName": "run_shell_command",
            "commandPrefix": prefix,
            "decision": decisions[verdict],
            "priority": 100,
        }
        for verdict, prefix in (rules or Rules()).each()
    ]
    box.write(box.home / ".gemini/policies/test.toml", tomlkit.dumps({"rule": policy} if policy else {}))
    path = box.home / ".gemini/settings.json"
    settings = json.loads(path.read_text()) if path.exists() else {}
    settings["security"] = {"auth": {"selectedType": "gemini-api-key"}}
    settings["privacy"] = {"usageStatisticsEnabled": False}
    settings["model"] = {"disableLoopDetection": True}
    box.write(path, json.dumps(settings))
    approval = mode or ("default" if rules else "yolo")
    return ["-m", "gemini-2.5-flash", "-p", "go", "--approval-mode", approval], {
        "GEMINI_API_KEY": _KEY,
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }


def _opencode(box, url, rules, mode):
    patterns = {"*": mode or ("ask" if rules else "allow")}
    patterns |= {f"{prefix}*": verdict for verdict, prefix in (rules or Rules()).each()}
    model = {"limit": {"context": 200_000, "output": 8_000}}
    options = {"baseURL": f"{url}/v1", "apiKey": _KEY}
    settings = {
        "model": "mock/m",
        "provider": {
            "mock": {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": model}}
        },
        "permission": {"bash": patterns, "doom_loop": "allow", "external_directory": "allow"},
        "experimental": {"continue_loop_on_deny": True},
    }
    return ["run", "--title", "t", "go"], {
        "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        "npm_config_offline": "true",
        "npm_config_fetch_retries": "0",
    }


def _opencode2(box, url, rules, mode):
    _, env = _opencode(box, url, rules, mode)
    return ["run", "--standalone", "-m", "mock/m", "go"], env


def _copilot(box, url, rules, mode):
    flags = [f"--{mode}"] if mode else [] if rules else ["--allow-all"]
    flags += [
        f"--{verdict}-tool=shell({prefix})"
        for verdict, prefix in (rules or Rules()).each()
        if verdict != "ask"
    ]
    return ["-p", "go", *flags], {
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_PROVIDER_API_KEY": _KEY,
        "COPILOT_MODEL": "mock-model",
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
    }


def _vibe(box, url, rules, mode):
    provider = {"name": "mock", "api_base": f"{url}/v1", "api_key_env_var": "MOCK_KEY"}
    settings = {
        "active_model": "m",
        "enable_telemetry": False,
        "enable_update_checks": False,
        "providers": [{**provider, "api_style": "openai", "backend": "generic"}],
        "models": [{"name": "m", "provider": "mock", "alias": "m"}],
        "tools": {"bash": {"allowlist": rules.allow, "denylist": rules.deny}} if rules else {},
    }
    box.write(box.home / ".vibe/config.toml", tomlkit.dumps(settings))
    flags = ["--agent", mode] if mode else [] if rules else ["--auto-approve"]
    return ["-p", "go", *flags], {"MOCK_KEY": _KEY}


def _merge(box, path, settings):
    """For a client whose one settings file shrink edits too."""
    path = box.home / path
    box.write(path, json.dumps({**(json.loads(path.read_text()) if path.exists() else {}), **settings}))


def _qwen(box, url, rules, mode):
    permissions = {"allow": [], "ask": [], "deny": []}
    for verdict, prefix in (rules or Rules()).each():
        permissions[verdict].append(f"Bash({prefix} *)")
    privacy = {"usageStatisticsEnabled": False}
    _merge(box, ".qwen/settings.json", {"permissions": permissions, "privacy": privacy})
    approval = mode or ("default" if rules else "yolo")
    return ["--auth-type", "openai", "--approval-mode", approval, "-p", "go"], {
        "OPENAI_BASE_URL": f"{url}/v1",
        "OPENAI_API_KEY": _KEY,
        "OPENAI_MODEL": "mock-model",
    }


def _cline(box, url, rules, mode):
    settings = {"provider": "openai-compatible", "apiKey": _KEY, "model": "m", "baseUrl": f"{url}/v1"}
    provider = {"settings": settings, "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual"}
    providers = {
        "version": 1,
        "lastUsedProvider": "openai-compatible",
        "providers": {"openai-compatible": provider},
    }
    box.write(box.home / ".cline/data/settings/providers.json", json.dumps(providers))
    return ["--auto-approve", mode or "true", "go on"], {"CLINE_NO_AUTO_UPDATE": "1"}


def _droid(box, url, rules, mode):
    model = {"model": "m", "baseUrl": f"{url}/v1", "apiKey": _KEY, "provider": "generic-chat-completion-api"}
    rules = rules or Rules()
    lists = {"commandAllowlist": rules.allow, "commandDenylist": rules.deny}
    _merge(box, ".factory/settings.json", {"customModels": [{**model, "displayName": "m"}], **lists})
    autonomy = ["--auto", mode] if mode else ["--skip-permissions-unsafe"]
    return ["exec", "-m", "custom:m-0", *autonomy, "go"], {"FACTORY_DROID_AUTO_UPDATE_ENABLED": "false"}


# For each client: its set-up, its shell tool, that tool's key for the command, and its other arguments.
CLIENTS = {
    "claude": (_claude, "Bash", "command", {}),
    "codex": (_codex, "exec", None, {}),
    "codex-direct": (_codex_direct, "exec_command", "cmd", {"yield_time_ms": 30000}),
    "cline": (_cline, "run_commands", "commands", {}),
    "droid": (_droid, "Execute", "command", {"riskLevel": "low", "riskLevelReason": "r", "summary": "s"}),
    "qwen": (_qwen, "run_shell_command", "command", {"is_background": False}),
    "copilot": (_copilot, "bash", "command", {"description": "d"}),
    "gemini": (_gemini, "run_shell_command", "command", {}),
    "opencode": (_opencode, "bash", "command", {"description": "d"}),
    "opencode2": (_opencode2, "shell", "command", {}),
    "pi": (_pi, "bash", "command", {}),
    "vibe": (_vibe, "bash", "command", {}),
}


def host_of(client):
    """The name that `shrink install` takes. A suffix tells two versions or modes of one agent apart."""
    return client.removesuffix("2").removesuffix("-direct")


def drive(client, box, calls, *, rules=None, mode=None, arguments=(), env=None, before="", may_stop=False):
    """Run `client` once in `box`, and return the text that the model received for each call.

    A call is a shell line, or `(tool, arguments)`, or all are a `ScriptedModel`'s replies.
    Without `rules` every command is allowed. `mode` is the
    client's own word for a permission or sandbox mode. `arguments` and `env` are added to the client's.
    `before` is a script to run first, as the administrator of an `/etc` that only this run sees.
    `may_stop` is for a client that ends the run at a refusal.
    """
    program = TOOLS / client.removesuffix("-direct")
    assert program.exists(), "run tests/agents/install-clients.sh first"
    set_up, tool, key, others = CLIENTS[client]
    port = session.free_port()
    own_arguments, own_env = set_up(box, f"http://127.0.0.1:{port}", rules, mode)
    path = os.pathsep.join([str(box.bin), str(TOOLS), box.env["PATH"]])
    env = {"PATH": path, "SHELL": shutil.which("bash", path=path), **own_env, **(env or {})}

    def spelled(call):
        if isinstance(call, dict):
            return {**call, "calls": [*map(spelled, call["calls"])]}
        if client == "codex" and isinstance(call, str):
            return script(call)
        if client == "qwen" and isinstance(call, str):  # on a busy machine it loses a quick command's output
            call = f"{call}; s=$?; sleep 0.3; exit $s".replace("; exit ", "; sleep 0.3; exit ", 1)
        return (
            (tool, {key: [call] if key == "commands" else call, **others}) if isinstance(call, str) else call
        )

    calls = [*map(spelled, calls)]
    start = ["bash", "-ic", 'qwen "$@"', "bash"] if client == "qwen" else [program]
    return session.run(box, [*start, *own_arguments, *arguments], env, calls, port, before, may_stop)
