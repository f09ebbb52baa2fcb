"""The one answer to "what happens to this line on this agent?"."""

from __future__ import annotations

import os

from shrink import roster
from shrink.engine import outcomes, shell_state
from shrink.engine.decide import Decision
from shrink.routes import stages
from shrink.routes.steps import Plan, Step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from shrink.engine.scanner import Command
    from shrink.routes.gate import Gate

_WHY = {
    outcomes.PIPED: "another program reads its output",
    outcomes.REDIRECTED: "its output does not go to the reader",
    outcomes.BACKGROUND: "it runs in the background",
}
_NATIVE_TOOL = "tool:"


def plan(
    line: str, agent: str, gate: Gate, folder: str = "", shell: str = "bash", route: str | None = None
) -> Plan:
    """`route` stands in for the agent's usual one; "" asks what the policy says of the line on any."""
    found = Plan(line, agent, gate, folder, shell)
    assigned: list[str] = []
    for command in found.commands:
        step = Step(command, folder, assigned)
        step.decision = _decide(step, found)
        step.decision.followed = command is not found.commands[-1] or command.condition == "other"
        found.steps.append(step)
        assigned = assigned + shell_state.lasting_assignments(command)
        if command.program in ("cd", "pushd", "popd"):
            folder = _folder_after(command, folder, gate)
    route = roster.agent(agent).route if route is None else route
    if route and any(step.reduced for step in found.steps) and not line.startswith(_NATIVE_TOOL):
        _limits_of(route)(found)
    return found


def _limits_of(route: str) -> Callable[[Plan], None]:
    """What leaves raw the steps that a route cannot reach. Only the one that is needed is loaded."""
    if route == roster.REWRITE:
        from shrink.routes.rewrite import limit
    elif route == roster.AFTER_TOOL:
        from shrink.routes.sections import limit
    else:
        from shrink.routes.functions import limit
    return limit


def _decide(step: Step, found: Plan) -> Decision:
    command = step.command
    decision = found.gate.decide(step.stages, found.agent, step.folder or found.folder)
    if decision.outcome in (outcomes.BROKEN_POLICY, outcomes.DISABLED):
        return decision
    if command.obstacle:
        obstructed = Decision(command.obstacle, _WHY.get(command.obstacle, "shrink never comes between"))
    elif any(map(stages.is_wrapped, command.pipeline)):
        obstructed = Decision(outcomes.ALREADY_WRAPPED, "it calls shrink itself")
    elif doubt := stages.doubt(command):
        obstructed = Decision(outcomes.EXACT_PIPELINE, doubt)
    else:
        return decision
    obstructed.argv, obstructed.cause = decision.argv, decision.cause or decision
    return obstructed


def _folder_after(command: Command, folder: str, gate: Gate) -> str:
    """The folder that it leads to, or "" when that is not certain."""
    given = shell_state.arguments(command)
    if not folder or command.program != "cd" or command.expands or len(given) != 1 or given == ["-"]:
        return ""
    target = os.path.normpath(os.path.join(folder, os.path.expanduser(given[0])))
    return target if command.condition != "other" and gate.has_folder(target) else ""
