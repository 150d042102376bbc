"""The tools of `lts task`. Only the user's answer to the card is consent, never an argument."""

import hashlib
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any

from anyio.to_thread import run_sync
from mcp import types
from mcp.server.mcpserver import Context
from mcp.shared.exceptions import MCPError
from mcp.types import CallToolResult, ElicitResult, InputRequiredResult
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import Field, ValidationError

from lts_ci.api import opening, tasks
from lts_ci.api.opening import BindRequest, Bound
from lts_ci.api.reach import Reach
from lts_ci.api.tasks import TaskView
from lts_ci.errors import LtsError, Refusal
from lts_ci.mcp.arguments import Agent, Texts
from lts_ci.mcp.results import answer
from lts_ci.report import tasks as words
from lts_ci.report.output import printable, quoted, to_json

Task = Annotated[str, Field(description="Its id or name")]
Direct = Annotated[bool, Field(description="Work in place, with no isolation")]
Branch = Annotated[str, Field(description="An existing branch to go on with")]
Base = Annotated[str, Field(description="A commit to start from, even if the checkout is dirty")]
States = Annotated[Texts, Field(description="Paths of uncommitted state files to take along")]

# A form with a required field, because some hosts accept an empty one without asking.
_YES_OR_NO = {
    "type": "object",
    "properties": {"approve": {"type": "boolean", "title": "Approve this binding?"}},
    "required": ["approve"],
}


class TaskTools:
    def __init__(self, reach: Reach) -> None:
        self._reach = reach
        # No call may swap a card between the look at it and its approval.
        self._cards = threading.Lock()

    async def open_task(
        self,
        context: Context[None, Any],
        agent: Agent,
        title: str = "",
        name: Annotated[str, Field(description="A short name for later commands")] = "",
        goal: Annotated[str, Field(description="Starts a state file in the worktree")] = "",
        directory: Annotated[str, Field(description="Default: this project")] = "",
        direct: Direct = False,
        branch: Branch = "",
        base: Base = "",
        into: Annotated[str, Field(description="The branch that it will land on")] = "",
        states: States = (),
    ) -> CallToolResult | InputRequiredResult:
        """Ask the user for a task with a worktree and branch of its own.

        Work in its `path` once its status is ready. If it is pending, show the user the card and
        the `message`. Never approve it yourself.
        """

        def propose() -> Bound:
            request = self._request(directory, direct, branch, base, states)
            request = request._replace(name=name or None, goal=goal or None, into=into or None)
            return opening.open_task(self._reach.start, agent, request, title or None)

        return await self._ask(context, propose)

    async def set_task_workdir(
        self,
        context: Context[None, Any],
        task: Task,
        directory: str,
        direct: Direct = False,
        branch: Branch = "",
        base: Base = "",
        states: States = (),
    ) -> CallToolResult | InputRequiredResult:
        """Ask the user to bind a task to another directory. Its work so far is kept."""

        def propose() -> Bound:
            task_id = self._reach.task(task)
            request = self._request(directory, direct, branch, base, states)
            with self._cards:
                return opening.move_task(self._reach.start, task_id, request)

        return await self._ask(context, propose)

    def rename_task(self, task: Task, title: str) -> CallToolResult:
        """Change a task's title."""
        return answer(tasks.rename_task(self._reach.start, self._reach.task(task), title))

    def _request(
        self, directory: str, direct: bool, branch: str, base: str, states: Texts
    ) -> BindRequest:
        place = self._reach.to_bind(directory, direct)
        return BindRequest(place, direct, branch or None, list(states), base=base or None, setup="")

    async def _ask(
        self, context: Context[None, Any], propose: Callable[[], Bound]
    ) -> CallToolResult | InputRequiredResult:
        """Newer clients answer by calling again, with a state that the SDK has sealed."""
        if context.request_state:
            reply = (context.input_responses or {}).get("card")
            return await run_sync(self._settle, context.request_state, reply)
        task = (await run_sync(propose)).task
        self._reach.tasks.add(task.id)
        if task.card and task.card.mode != "direct":
            self._reach.worktrees.append(task.card.writes_to)
        if not _can_ask(context):
            return _answer(Bound(task))
        question, shown = _question(task), _fingerprint(task)
        if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
            form = types.ElicitRequestFormParams(message=question, requested_schema=_YES_OR_NO)
            requests: types.InputRequests = {"card": types.ElicitRequest(params=form)}
            return InputRequiredResult(input_requests=requests, request_state=shown)
        reply = None
        with suppress(MCPError, ValidationError):  # it cannot ask after all
            reply = await context.session.elicit_form(question, _YES_OR_NO, context.request_id)
        return await run_sync(self._settle, shown, reply)

    def _settle(self, shown: str, reply: object) -> CallToolResult:
        start, task_id, approved = self._reach.start, shown.split()[0], _verdict(reply)
        with self._cards:
            task = tasks.show_task(start, task_id)[0]
            if approved is None or task.status != "pending":  # perhaps settled at a terminal
                return _answer(Bound(task))
            if _fingerprint(task) != shown:
                message = f"The card of task {task_id} has changed since it was shown."
                raise Refusal("card-changed", message, "Ask again with set_task_workdir.")
            if not approved:
                return _answer(
                    Bound(opening.reject_task(start, task_id)), "The request was declined."
                )
            try:
                return _answer(opening.approve_task(start, task_id, asked_user=True))
            except LtsError as error:
                again = f"The user can try again with `lts task approve {task_id}`."
                error.hint = f"{error.hint or ''} {again}".lstrip()
                raise


def _can_ask(context: Context[None, Any]) -> bool:
    modes = context.client_capabilities.elicitation if context.client_capabilities else None
    return modes is not None and (modes.form is not None or modes.url is None)


def _verdict(reply: object) -> bool | None:
    """None where the user gave no answer, as when the question was dismissed."""
    if not isinstance(reply, ElicitResult) or reply.action == "cancel":
        return None
    approve = reply.action == "accept" and (reply.content or {}).get("approve")
    return approve if isinstance(approve, bool) else None


def _question(task: TaskView) -> str:
    about = f" ({quoted(task.title)})" if task.title else ""
    facts = words.card_facts(task.card) if task.card else ()
    lines = [f"The agent {quoted(task.agent)} asks to bind task {task.id}{about}:", ""]
    lines += (f"{label}: {value}" for label, value in facts)
    return "\n".join(map(printable, lines)).encode(errors="replace").decode()


def _fingerprint(task: TaskView) -> str:
    return f"{task.id} {hashlib.sha256(to_json(task.card).encode(errors='replace')).hexdigest()}"


def _answer(bound: Bound, message: str | None = None) -> CallToolResult:
    task = bound.task
    if message is None and task.status in ("pending", "ready"):
        message = "\n".join(words.binding_lines(task, ()))
    left = bound.left and words.ending_document(*bound.left)
    return answer(task._asdict() | {"message": message, "left": left})
