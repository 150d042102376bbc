"""Finding the task that an id or a directory stands for. Most directories never open the store."""

import os
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from lts_ci.errors import LtsError
from lts_ci.git.head import read_small_file
from lts_ci.git.repo import Repo, find_root, upwards
from lts_ci.system.files import write_atomically
from lts_ci.system.home import home_of_worktree, lts_home
from lts_ci.system.processes import require_posix

if TYPE_CHECKING:
    from lts_ci.tasks.model import Task

_ADOPTED = "lts-task"


class TaskKey(NamedTuple):
    home: str
    id: str

    def read(self) -> "Task":
        from lts_ci.store import Store
        from lts_ci.tasks import records

        with Store(self.home) as store:
            return records.get(store, self.id)


def task_root(directory: str) -> str | None:
    """The root of the task worktree that `directory` is in, told without the store."""
    return next(filter(_hinted_key, upwards(directory)), None)


def worktree_task(directory: str) -> TaskKey | None:
    """The task whose worktree `directory` is in, even from inside a nested repository."""
    for folder in upwards(directory):
        if hinted := _hinted_key(folder):
            for task in _tasks(hinted.home, f"{hinted.id}*"):
                if task.worktree and task.worktree.path == folder:
                    return TaskKey(hinted.home, task.id)
    return None


def named_task(typed: str | None, directory: str) -> TaskKey:
    """By its id, or as `tasks.names` finds it. None means the task that `directory` is in."""
    here = None
    with suppress(FileNotFoundError):  # the caller stands in a worktree that has been removed
        here = worktree_task(directory)
    if here and typed in (None, here.id):
        return here
    if typed is None:
        if here := direct_task(directory):
            return here
        hint = "Name one, or run this in its worktree. `lts status` lists them."
        raise LtsError("no-task", "This directory is not a task's.", hint)
    home = lts_home()
    tasks = _tasks(home)
    if all(task.id != typed for task in tasks):
        from lts_ci.tasks.names import find_task

        typed = find_task(tasks, typed, directory).id
    return TaskKey(home, typed)


def mark_adopted(git_dir: str, key: TaskKey | None) -> None:
    """An adopted worktree can be anywhere, so its git folder says whose it is."""
    if key:
        write_atomically(f"{git_dir}/{_ADOPTED}", os.fsencode(f"{key.id} {key.home}"))
    else:
        with suppress(FileNotFoundError):
            os.unlink(f"{git_dir}/{_ADOPTED}")


def direct_task(directory: str) -> TaskKey | None:
    """The live direct task that is bound to `directory`, or to a folder above it."""
    bound = {}
    with suppress(LtsError):  # a damaged store must not stop a checkout's work from being saved
        direct = (task for task in _tasks(lts_home()) if not (task.is_closed or task.worktree))
        bound = {task.state.place.path: task.id for task in direct if task.state.place}
    root = find_root(directory)
    for folder in upwards(directory):
        if folder in bound:
            return TaskKey(lts_home(), bound[folder])
        if folder == root:
            break
    return None


def locate(directory: str, task_id: str | None) -> TaskKey | Repo:
    """Where a turn happens. Raises `not-a-repository` with neither a task nor a repository."""
    require_posix("Saving a turn")
    key = worktree_task(directory) if task_id is None else named_task(task_id, directory)
    if key is None and find_root(directory) is None:
        key = direct_task(directory)
    return key or Repo.at(directory)


def _hinted_key(folder: str) -> TaskKey | None:
    if home := home_of_worktree(folder):
        return TaskKey(home, folder.rpartition("-")[2][:8])
    git_dir = read_small_file(folder, ".git").removeprefix("gitdir: ")
    mark = git_dir and read_small_file(os.path.join(folder, git_dir), _ADOPTED)
    task_id, _, home = mark.partition(" ")
    return TaskKey(home, task_id) if mark else None


def _tasks(home: str, id_glob: str = "*") -> "list[Task]":
    from lts_ci.store import Store

    with Store(home) as store:
        if not store.exists():
            return []
        from lts_ci.tasks import records

        return records.all_tasks(store, id_glob)
