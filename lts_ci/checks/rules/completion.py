from lts_ci.checks.model import Context, Problem, Problems, Rule
from lts_ci.protocol.markdown import is_empty, unticked_boxes
from lts_ci.protocol.plan import OPEN
from lts_ci.protocol.statefile import StateFile
from lts_ci.text import quoted

_OR_REOPEN = "or set `status: active`."


def check(state: StateFile, context: Context) -> Problems:
    if state.fields.get("status") == "completed":
        yield from obstacles(state)
        yield from _failed_runs(state)


def _failed_runs(state: StateFile) -> Problems:
    from lts_ci.protocol.evidence import recorded

    for lines, run in recorded(state).items():
        if run.exit_code:
            yield Problem(
                f"A completed task cannot have a command that last exited with {run.exit_code}.",
                f"Run it with `lts state verify` until it passes, delete its line, {_OR_REOPEN}",
                lines[-1],
            )


def obstacles(state: StateFile) -> Problems:
    """What stands in the way of calling the task completed."""
    if evidence := state.empty_section("evidence"):
        yield Problem(
            "A completed task needs evidence, and this one has none.",
            f"Record what was run and its result (`lts state verify` does), {_OR_REOPEN}",
            evidence.heading.line,
        )
    for section in filter(None, map(state.section, ("goal", "blockers"))):
        for line in unticked_boxes(state.text_of(section), section.first_line):
            if state.lines[line - 1].partition("]")[2].lstrip().startswith("~~"):
                continue  # struck out: dropped, not open
            message = "A completed task cannot have an unticked box here."
            yield Problem(message, f"Tick it once it is true, remove it, {_OR_REOPEN}", line)
    if not is_empty(state.fields.get("blocked_on")):
        message = "A completed task cannot have `blocked_on` set."
        yield Problem(message, f"Set it to null, {_OR_REOPEN}", state.line_of("blocked_on"))
    for milestone in state.plan.milestones if state.plan else ():
        if milestone.status in OPEN:
            yield Problem(
                f"A completed task cannot have milestone {quoted(milestone.id)} "
                f"still {milestone.status}.",
                f"Mark it completed, skipped or superseded, {_OR_REOPEN}",
                milestone.line,
            )


RULE = Rule(
    "completion",
    "error",
    summary="The task is `completed`, but the file says otherwise.",
    why="The protocol allows `completed` only with the criteria met, evidence recorded and no "
    "blocker left.\n"
    "There must be evidence, and no failed `lts state verify`.\n"
    "Every box under the goal and the blockers must be ticked.\n"
    "`blocked_on` must be empty.\n"
    "No milestone may be open.",
    before="status: completed\n…\n## Evidence\n\nTBD",
    after="status: completed\n…\n## Evidence\n\n- `pytest`: 214 passed",
    on_state=check,
)
