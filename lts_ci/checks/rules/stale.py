from __future__ import annotations

from typing import TYPE_CHECKING

from lts_ci.checks.model import Context, Problem, Problems, Rule
from lts_ci.protocol.fields import is_unfinished
from lts_ci.protocol.frontmatter import instant
from lts_ci.protocol.statefile import StateFile

if TYPE_CHECKING:
    from lts_ci.checks.carriers import CarrierTask

STALE_DAYS = 30


def check(state: StateFile, context: Context) -> Problems:
    if context.gate != "audit" or not is_unfinished(state.fields):
        return
    updated = instant(state.fields.get("updated_at"))
    if updated and (days := (context.now - updated).days) >= STALE_DAYS:
        yield Problem(
            f"The task is unfinished, and was last updated {days} days ago.",
            "Resume it (`lts state show`), or delete the file if the task was dropped.",
            state.line_of("updated_at"),
        )


def check_task(task: CarrierTask, context: Context) -> Problems:
    if context.gate != "audit" or task.status == "completed" or task.carrier.finished == "never":
        return
    changed = context.source.changed_at(task.path)
    if changed and (days := (context.now - changed).days) >= STALE_DAYS:
        message = f"The task is unfinished, and was last committed {days} days ago."
        yield Problem(message, "Resume it, or close it if it was dropped.", task.status_line)


RULE = Rule(
    "stale",
    "warning",
    summary=f"An unfinished task has not been updated for {STALE_DAYS} days.",
    why="New sessions keep being offered a task that may have been dropped.\n"
    "Only `lts audit` reports this, so that time alone never fails a commit or a pipeline.\n"
    "A carrier's task is dated by its last commit.",
    before="status: active\nupdated_at: 2025-01-06T09:00Z",
    after="git rm .long-task-state/dropped-task.md",
    on_state=check,
    on_task=check_task,
)
