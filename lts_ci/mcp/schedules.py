"""The tools of `lts schedule`, for reminders and prompts. A docstring is what the model reads."""

from typing import Annotated

from mcp.types import CallToolResult
from pydantic import Field

from lts_ci.api import schedules
from lts_ci.api.chat import HOST_NAMES
from lts_ci.api.reach import Reach
from lts_ci.mcp.arguments import Agent, Directory
from lts_ci.mcp.results import answer
from lts_ci.report.schedules import receipt_document, schedule_document

At = Annotated[str, Field(description="Once: 20:00 today, or 2030-01-31 20:00")]
After = Annotated[str, Field(description="Once, after 30m, 2h or 1d12h")]
Daily = Annotated[str, Field(description="HH:MM")]
Cron = Annotated[str, Field(description="Five fields: 0 9 * * 1-5")]
Zone = Annotated[str, Field(description="Such as Asia/Shanghai. Default: this machine's")]
Remind = Annotated[str, Field(description="A message for the user")]
Prompt = Annotated[str, Field(description="A turn of the agent, with the user away")]
Host = Annotated[str, Field(description=f"What runs a prompt: {', '.join(HOST_NAMES)}")]
Timeout = Annotated[str, Field(description="For each run. Default: 1h")]


class ScheduleTools:
    def __init__(self, reach: Reach) -> None:
        self._reach = reach

    def add_schedule(
        self,
        agent: Agent,
        at: At = "",
        after: After = "",
        daily: Daily = "",
        cron: Cron = "",
        tz: Zone = "",
        remind: Remind = "",
        prompt: Prompt = "",
        host: Host = "",
        timeout: Timeout = "",
        directory: Directory = "",
    ) -> CallToolResult:
        """Schedule a reminder or a prompt, with one of at, after, daily and cron.

        Show the user the receipt's next times and warnings.
        """
        options = _options(at, after, daily, cron, tz, prompt, remind, host=host, timeout=timeout)
        receipt = schedules.add(self._reach.directory(directory), agent, options)
        return answer(receipt_document(receipt))

    def update_schedule(
        self,
        id: str,
        at: At = "",
        after: After = "",
        daily: Daily = "",
        cron: Cron = "",
        tz: Zone = "",
        remind: Remind = "",
        prompt: Prompt = "",
        host: Host = "",
        timeout: Timeout = "",
    ) -> CallToolResult:
        """Change what is given of a reminder or a prompt, and keep the rest."""
        options = _options(at, after, daily, cron, tz, prompt, remind, host=host, timeout=timeout)
        self._require_ours(id)
        return answer(receipt_document(schedules.update(id, options, words_only=True)))

    def cancel_schedule(self, id: str) -> CallToolResult:
        """Stop a reminder or a prompt. Its log stays."""
        self._require_ours(id)
        return answer(receipt_document(schedules.cancel(id, words_only=True)))

    def list_schedules(self, agent: str = "", all: bool = False) -> CallToolResult:
        """List this project's live schedules, or only an agent's. `all` adds ended ones."""
        found, status = schedules.list_schedules(agent or None, all)
        ours = [each for each in found if self._reach.has_schedule_in(each.directory)]
        return answer({"schedules": list(map(schedule_document, ours)), "ticking": status.ticking})

    def _require_ours(self, id: str) -> None:
        self._reach.schedule(id, schedules.directory_of(id))


def _options(*texts: str, host: str, timeout: str) -> schedules.ScheduleOptions:
    at, after, daily, cron, tz, prompt, remind = (text or None for text in texts)
    options = schedules.ScheduleOptions(at, after, daily, cron, tz, prompt, remind)
    return options._replace(host=host or None, timeout=timeout or None)
