from __future__ import annotations

from typing import TYPE_CHECKING

from lts_ci.checks.model import Context, Problem, Problems, Rule
from lts_ci.protocol.fields import is_unfinished
from lts_ci.protocol.statefile import StateFile

if TYPE_CHECKING:
    from lts_ci.checks.carriers import CarrierTask

_MESSAGE = "The task is unfinished, and may not land on the default branch."


def check(state: StateFile, context: Context) -> Problems:
    if state.path in context.landing and is_unfinished(state.fields):
        hint = "Finish it (`lts state complete`), or keep its file on the task's branch."
        yield Problem(_MESSAGE, hint, state.line_of("status"))


def check_task(task: CarrierTask, context: Context) -> Problems:
    if task.path in context.landing and task.status != "completed" and task.carrier.archive:
        yield Problem(_MESSAGE, "Finish it, or keep it on the task's branch.", task.status_line)


RULE = Rule(
    "unfinished-on-default",
    "off",
    summary="A change would bring an unfinished task onto the default branch.",
    why="Every later branch has a copy of the task, and its sessions are offered it.\n"
    "Only `lts ci` reports this, for the tasks that a pull request or push adds or edits.\n"
    "It covers the carriers that have an `archive` hint. Others, such as a backlog, keep open "
    "tasks there by design.",
    before="status: active  # in a pull request into main",
    after="lts state complete PAY-482",
    on_state=check,
    on_task=check_task,
)
