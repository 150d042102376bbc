"""The server's tools beside the same commands, timed through the SDK's client."""

import asyncio
import json
import os
import re
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import fixtures
from benchmarks.fixtures import write
from benchmarks.timing import Command, medians, run

HEADER = """
| Input | Tool | Its time | Its command's | Command ÷ tool |
|---|---|--:|--:|--:|
"""
_RUNS = 11


class Case(NamedTuple):
    name: str
    work: str
    size: int


class Call(NamedTuple):
    tool: str
    arguments: dict[str, Any]
    command: str
    before: Callable[[], object] = lambda: None
    status: int = 0  # 1 where the command leaves a card that waits for consent


CASES = [Case("mcp", "{:,} state files", 10)]


def measure(case: Case, folder: Path, size: int) -> None:
    asyncio.run(_compare(case.work.format(size), fixtures.state_repository(folder / "repo", size)))


def _calls(repo: Path) -> Iterator[Call]:
    def answer(line: str) -> Any:
        return json.loads(run(repo, "lts", "--json", *line.split()))

    yield Call("status", {}, "status")
    yield Call("check", {}, "check")
    yield Call("list_states", {}, "state list")
    yield Call("show_state", {"slug": "task-0"}, "state show task-0")
    file = repo / ".long-task-state/bench.md"
    new = {"title": "Bench", "maintainer": "bench", "goal": "Measure"}
    line = "state new Bench --maintainer bench --goal Measure"
    yield Call("new_state", new, line, lambda: file.unlink(missing_ok=True))
    answer("state verify bench -- true")
    # Long enough ago for another agent to take it over.
    text = re.sub("updated_at: .*", "updated_at: 2026-01-01T00:00:00Z", file.read_text("utf-8"))

    def restore() -> None:
        write(file, text)
        os.utime(file, (0, 0))

    step = {"slug": "bench", "add": ["decisions=Retry"]}
    yield Call("update_state", step, "state update bench --add decisions=Retry", restore)
    restore()
    digest = answer("state show bench")["digest"]
    taken = {"slug": "bench", "maintainer": "other", "expect": digest}
    line = f"state takeover bench --maintainer other --expect {digest}"
    yield Call("take_over_state", taken, line, restore)
    done = {"slug": "bench", "nothing_to_keep": True}
    yield Call("complete_state", done, "state complete bench --nothing-to-keep", restore)
    yield Call("open_task", {"agent": "bench"}, "task open --agent bench", status=1)
    task = answer("task open --agent bench --yes")["id"]
    yield Call("rename_task", {"task": task, "title": "Retry"}, f"task rename {task} Retry")
    moved = {"task": task, "directory": str(repo), "direct": True}
    yield Call("set_task_workdir", moved, f"task bind {task} . --direct", status=1)
    yield Call("list_schedules", {}, "schedule list")
    add = "schedule add --agent bench --in 7d --remind Go"
    named: dict[str, Any] = {}

    def only_one() -> None:
        for each in answer("schedule list")["schedules"]:
            answer(f"schedule cancel {each['id']}")
        answer(add)
        named["id"] = answer("schedule list")["schedules"][0]["id"]

    yield Call("add_schedule", {"agent": "bench", "after": "7d", "remind": "Go"}, add, only_one)
    yield Call("cancel_schedule", named, "schedule cancel {id}", only_one)
    only_one()
    yield Call("update_schedule", named | {"after": "8d"}, "schedule update {id} --in 8d")


async def _compare(work: str, repo: Path) -> None:
    from mcp import Client, StdioServerParameters

    server = StdioServerParameters(command="lts", args=["mcp"], cwd=repo, env=dict(os.environ))
    async with Client(server) as client:
        for call in _calls(repo):
            times = []
            for _ in range(_RUNS + 1):
                call.before()
                started = time.perf_counter()
                if (result := await client.call_tool(call.tool, call.arguments)).is_error:
                    raise SystemExit(f"{call.tool} failed: {result.content}")
                times.append((time.perf_counter() - started) * 1000)
            ours, theirs = statistics.median(times[1:]), _time_command(call, repo)
            row = f"| {work} | `{call.tool}` | {ours:,.1f} ms | {theirs:,.0f} ms |"
            print(f"{row} {theirs / ours:.1f} |", flush=True)
            work = ""


def _time_command(call: Call, repo: Path) -> float:
    argv: list[str] = []

    def prepare() -> None:
        call.before()
        argv[:] = ["lts", *call.command.format_map(call.arguments).split(), "--json"]

    return medians([Command(call.tool, argv, repo, prepare, status=call.status)], _RUNS)[0]
