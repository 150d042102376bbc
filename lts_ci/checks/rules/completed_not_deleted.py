from __future__ import annotations

from typing import TYPE_CHECKING

from lts_ci.checks.model import Context, Problem, Problems, Rule
from lts_ci.protocol.markdown import is_empty
from lts_ci.protocol.statefile import StateFile

if TYPE_CHECKING:
    from lts_ci.checks.carriers import CarrierTask


def check(state: StateFile, context: Context) -> Problems:
    if state.fields.get("status") == "completed" and is_empty(state.fields.get("retained_reason")):
        yield Problem(
            "The task is completed, but its state file is still here.",
            "Move what lasts into the project's docs and delete the file (`lts state complete`), "
            "or say why it stays with `retained_reason:` in the frontmatter.",
            state.line_of("status"),
            advisory=context.gate not in ("ci", "audit"),
        )


def check_task(task: CarrierTask, context: Context) -> Problems:
    archive = task.carrier.archive
    if archive and task.status == "completed" and is_empty(task.file.value("retained_reason")):
        from shlex import quote

        how = "field" if task.path.endswith(".json") else "line"
        yield Problem(
            f"The task is finished, but is still among the open ones of `{task.carrier.name}`.",
            archive.replace("{slug}", quote(task.slug))
            + f"\nTo keep it there, add the {how} `retained_reason: <why>` to the file.",
            task.status_line,
            advisory=context.gate not in ("ci", "audit"),
        )


RULE = Rule(
    "completed-not-deleted",
    "error",
    summary="A completed task's file is still there, with no `retained_reason`.",
    why="Finished state goes stale, and misleads the sessions that find it.\n"
    "It is an error in `lts ci` and `lts audit`, and a warning elsewhere.\n"
    "It covers the carriers that have an `archive` hint.",
    before="status: completed",
    after='status: completed\nretained_reason: "The runbook links to its rollback notes"',
    on_state=check,
    on_task=check_task,
)
