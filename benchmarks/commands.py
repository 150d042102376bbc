"""Each command that users call, on one project. Each is timed before the next is made."""

import itertools
import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks import fixtures
from benchmarks.fixtures import write
from benchmarks.project import make_project, worker
from benchmarks.timing import Command, lts, run


def in_checkout(folder: Path, size: int) -> Iterator[Command]:
    repo = make_project(folder / "repo", size)

    def first(line: str) -> Callable[[], str]:
        return lambda: run(repo, "lts", *line.split())

    yield lts("init", repo, first("uninstall"))
    yield lts("uninstall", repo, first("init"))
    run(repo, "lts", "init", "--probe", "AGENTS.md")
    run(fixtures.commit_all(repo), "git", "push", "-q", "--no-verify", "origin", "main")
    for line in ("doctor", "probe status", "check", "check --staged", "check --fix", "status"):
        yield lts(line, repo)
    yield lts("audit", repo)
    yield lts("audit --format html", repo, expect="<html")
    yield lts("state list", repo, expect="task-0")
    created = repo / ".long-task-state/bench.md"
    new = "state new Bench --maintainer bench --goal Measure"
    yield lts(new, repo, lambda: created.unlink(missing_ok=True), label="state new")
    yield lts("state show task-0", repo)
    yield lts("state update task-0 --add decisions=Step1", repo)
    yield lts("state verify task-0 -- true", repo)
    digest = json.loads(run(repo, "lts", "state", "show", "bench", "--json"))["digest"]
    text = created.read_text(encoding="utf-8")
    takeover = f"state takeover bench --maintainer other --expect {digest} --force"
    yield lts(takeover, repo, lambda: write(created, text), label="state takeover")
    run(repo, "lts", "state", "verify", "bench", "--", "true")
    yield lts("state show bench", repo)._replace(label="`lts state show`, with evidence")
    text = created.read_text(encoding="utf-8")
    complete = "state complete bench --nothing-to-keep"
    yield lts(complete, repo, lambda: write(created, text), label="state complete")
    payload = json.dumps({"session_id": "bench", "cwd": str(repo), "prompt": "Retry refunds"})
    work = worker(repo)
    for event in ("session-start", "turn-begin", "turn-end"):
        yield lts(f"host claude {event}", repo, work)._replace(stdin=payload)
    fixtures.commit_all(repo)
    yield Command(
        "post-merge hook, with every file new", [repo / ".git/hooks/post-merge", "0"], repo
    )
    pushed = f"main {run(repo, 'git', 'rev-parse', 'HEAD').strip()} refs/heads/new {'0' * 40}\n"
    yield Command(
        "pre-push hook", [repo / ".git/hooks/pre-push", "origin", "-"], repo, stdin=pushed
    )
    yield lts("ci", repo, expect="1 commit")


def in_task(folder: Path, size: int) -> Iterator[Command]:
    """Each turn edits 10 files and adds 10."""
    repo, news = make_project(folder / "repo", size), itertools.count()
    opening = "task open --agent bench --yes --name work --title Work --goal Measure"
    places: list[Path] = []

    def reopen() -> None:
        _end_tasks(repo)
        run(repo, "lts", *opening.split())
        places[:] = [Path(run(repo, "lts", "task", "path", "work").strip())]
        worker(fixtures.settled(places[0]))()
        run(places[0], "lts", "turn", "end")

    def move_target() -> None:
        write(repo / "news.txt", f"{next(news)}\n")
        fixtures.commit_all(repo)

    yield lts(opening, repo, partial(_end_tasks, repo), label="task open")
    reopen()
    task, work = places[0], worker(places[0])

    def turn() -> None:
        work()
        run(task, "lts", "turn", "end")

    yield lts("turn begin", task, turn)
    turn()  # ends the turn that is open
    yield lts("turn end", task, work, "Committed")
    yield lts("task run -- true", task, work)
    payload = json.dumps({"session_id": "bench", "cwd": str(task), "prompt": "Retry refunds"})
    for event, before in (("session-start", turn), ("turn-begin", turn), ("turn-end", work)):
        yield lts(f"host claude {event}", task, before)._replace(stdin=payload)
    turn()
    for line in ("status", "task list", "task show", "task path", "task log", "task diff"):
        yield lts(line, task)
    yield lts("task diff --last-turn", task)
    yield lts("task rename work Retry", task, label="task rename")
    yield lts("task undo", task, turn)
    yield lts("task sync", task, move_target)
    yield lts("task handoff", task, work)
    yield lts("task land --dry-run --keep-state", task, move_target, label="task land --dry-run")
    run(folder, "git", "clone", "-q", "remote.git", "second")
    resume = "task resume work --agent bench --yes"
    yield lts(
        resume, folder / "second", partial(_end_tasks, folder / "second"), label="task resume"
    )
    _end_tasks(folder / "second")
    yield lts("task end work", repo, reopen, label="task end")

    def ready() -> None:
        reopen()
        run(places[0], "lts", "state", "verify", "work", "--", "true")
        move_target()

    yield lts("task land work --complete", repo, ready, "Removed the worktree", "task land")


def _end_tasks(repo: Path) -> None:
    for task in json.loads(run(repo, "lts", "task", "list", "--json"))["tasks"]:
        run(repo, "lts", "task", "end", task["id"], "--remove-dirty")
