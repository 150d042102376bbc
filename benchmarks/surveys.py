"""Commands and hooks on inputs that are large in some way. These have no peer and no target."""

import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks import commands, fixtures, overview
from benchmarks.fixtures import write
from benchmarks.timing import Command, lts, run
from lts_ci.api.opening import BindRequest, open_task
from lts_ci.api.tasks import end_task
from lts_ci.tasks.turns.begin_end import end_turn


class Survey(NamedTuple):
    name: str
    work: str
    size: int
    make: Callable[[Path, int], Iterator[Command]]  # each is timed before the next is made


def leftovers(folder: Path, size: int) -> Iterator[Command]:
    write(folder / "repo/.lts.toml", "[turn]\nautocommit = false\n")
    task = fixtures.open_task(fixtures.source_repository(folder / "repo", 100))
    edit = fixtures.editor(task, 100, edited=1, new=0)
    for _ in range(size):
        edit()
        end_turn(str(task))
    yield lts("turn end", task, edit, "Saved")
    yield lts("leftover list", task, expect=f"leftover-{size} ")
    yield lts("leftover show 7", task)
    yield lts("leftover restore 7", task, lambda: run(task, "git", "checkout", "."), "Restored")
    yield lts("leftover prune --older-than 0s", task, expect="Would delete")
    yield lts("task list", task)


def many_tasks(folder: Path, size: int) -> Iterator[Command]:
    """Half are open, and half have ended and been squash-merged."""
    repo = fixtures.state_repository(fixtures.source_repository(folder / "repo", 100), 3)
    for number in range(size):
        task, _ = open_task(str(repo), "bench", BindRequest("."), consent=True)
        write(Path(str(task.path), f"feature{number}.py"), f"{number}\n")
        end_turn(str(task.path))
        if number % 2:
            end_task(str(repo), task.id)
            run(repo, "git", "merge", "-q", "--squash", str(task.branch))
            run(repo, "git", "commit", "-qm", f"Add feature {number}")
    for line in ("task list", "task list --all", "task prune", "task recover", "audit"):
        yield lts(line, repo)
    yield lts("task open --agent bench --yes", repo)


def large_turn(folder: Path, size: int) -> Iterator[Command]:
    repo = fixtures.source_repository(folder / "repo", size * 10)
    task = fixtures.settled(fixtures.open_task(repo))
    edit = fixtures.editor(task, size * 10, edited=size // 2, new=size // 2)
    yield lts("turn end", task, edit, "Committed")
    in_checkout = fixtures.editor(repo, size * 10, edited=size, new=0)
    yield lts("turn end", repo, in_checkout, "Saved")._replace(label="the same, as a snapshot")
    yield lts(f"task end {task.name[-8:]} --dry-run", repo)._replace(
        label="`lts task end --dry-run`"
    )


def many_folders(folder: Path, size: int) -> Iterator[Command]:
    """A tenth of the size, then all of it: the time should grow as the input does."""
    for folders in (size // 10, size):
        names = [f"pkg/d{number}/f" for number in range(folders)]
        for name in names:
            write(folder / str(folders) / name, "0\n")
        task = fixtures.open_task(fixtures.commit_all(folder / str(folders)))
        turns = itertools.count(1)

        def edit(task: Path = task, names: list[str] = names, turns: Iterator[int] = turns) -> None:
            text = f"{next(turns)}\n"
            for name in names:
                write(task / name, text)

        label = f"`lts turn end`, {folders:,} folders"
        yield lts("turn end", task, edit, "Committed")._replace(label=label)


def huge_staged_file(folder: Path, size: int) -> Iterator[Command]:
    repo = fixtures.source_repository(folder / "repo", 10)
    with open(folder / "big", "wb") as file:
        file.truncate(size << 20)
    blob = run(repo, "git", "hash-object", "-w", folder / "big").strip()
    command = ["lts", "task", "end", "--remove-dirty", ""]

    def stage() -> None:
        task = fixtures.open_task(repo)
        run(task, "git", "update-index", "--add", "--cacheinfo", f"100644,{blob},big")
        command[-1] = task.name[-8:]

    yield Command("`lts task end --remove-dirty`", command, repo, stage, "attic")


SURVEYS = [
    Survey("C1", "A checkout of {:,} files", 5000, commands.in_checkout),
    Survey("C2", "A task of {:,} files", 5000, commands.in_task),
    Survey("U2", "{:,} leftovers", 500, leftovers),
    Survey("U3", "{:,} tasks", 200, many_tasks),
    Survey("U4", "A turn that changes {:,} files, of ten times as many", 5000, large_turn),
    Survey("U5", "A turn that edits a file in each of up to {:,} folders", 30_000, many_folders),
    Survey("U6", "A file of {:,} MB that is only staged", 400, huge_staged_file),
    Survey("U7", "{:,} remote branches, each with a task", 500, overview.remote_branches),
]
