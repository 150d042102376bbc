"""What a caller from inside a sandbox may have us touch: one project, and its worktrees."""

import os
from collections.abc import Iterable
from contextlib import suppress

from lts_ci.api.tasks import open_store
from lts_ci.errors import LtsError, Refusal
from lts_ci.git.repo import Repo, find_root
from lts_ci.git.trust import program_named_by
from lts_ci.git.worktrees import git_dir_of, is_worktree_of
from lts_ci.project.root import Project, existing
from lts_ci.state.locate import state_file
from lts_ci.system.folders import is_within
from lts_ci.tasks import records
from lts_ci.tasks.lookup import worktree_task
from lts_ci.tasks.model import Pending, Task, Worktree
from lts_ci.tasks.names import find_task
from lts_ci.text import quoted


class Reach:
    """The project is fixed at the start: a repository that is made later is no part of it."""

    def __init__(self, start: str) -> None:
        project = Project(existing(start))
        self.start, self._root = project.directory, project.root
        self._is_repository, self._common_dir = bool(project.repo), None
        self.worktrees: list[str] = []  # those that the caller has asked for
        self.tasks: set[str] = set()  # those that it has asked to bind, wherever to
        self._git_dir = git_dir_of(self._root)
        with suppress(LtsError):  # no git, or a repository that it cannot read
            self._common_dir = project.repo and os.path.realpath(project.repo.common_dir)

    def directory(self, typed: str = "") -> str:
        if not typed and not os.path.isdir(self.start):  # its task has moved or ended
            message = f"{self.start}, where the server started, is gone."
            raise LtsError("not-found", message, "Name the directory that you now work in.")
        if not self._holds(path := self._resolved(typed)):
            raise self._outside(typed or path)
        return existing(path)

    def to_write(self, typed: str) -> str:
        """We cannot see whether the caller has moved into the worktree that it asked for."""
        made = [path for path in self.worktrees if os.path.isdir(path)]
        if made and not typed:
            hint = f"Give `directory`: {made[-1]} for that task, or {self.start}."
            raise Refusal("ambiguous", "You have opened a task with a worktree of its own.", hint)
        return self.directory(typed)

    def shows(self, path: str | None) -> bool:
        """Outside git, the overview has every task below the root, also a nested repository's."""
        return self._is_repository or not path or self._holds(path)

    def has_schedule_in(self, directory: str) -> bool:
        """A schedule outlives the task's worktree that it ran in."""
        if self._holds(self._resolved(directory)) or directory == self.start:
            return True
        if os.path.isdir(directory):
            return False
        trees = (task.worktree for task in _all_tasks() if task.worktree)
        return any(is_within(directory, tree.path) and self._owns(tree) for tree in trees)

    def schedule(self, schedule_id: str, directory: str) -> None:
        if not self.has_schedule_in(directory):
            raise self._outside(schedule_id)

    def task(self, typed: str) -> str:
        """The id of the task that `typed` names. Other projects' tasks are no candidates."""
        known = _all_tasks()
        ours = list(filter(self._has_task, known))
        if any(task.id == typed for task in ours):
            return typed
        if any(task.id == typed for task in known):
            raise self._outside(typed)
        here = worktree_task(self.start) if os.path.isdir(self.start) else None
        return typed if here and here.id == typed else find_task(ours, typed, self.start).id

    def state(self, directory: str, slug: str | None, closing: bool = False) -> str:
        """The full path of the state file that `slug` names."""
        self.slug(directory, slug)
        with state_file(directory, slug, closing) as (tree, path):
            self.files(directory, [path])
            return tree.project.absolute(path)

    def slug(self, directory: str, typed: str | None) -> None:
        """Where a command takes the path of any file for a slug, this takes only a state file's."""
        if not typed or not ("/" in typed or typed.endswith(".md")):
            return
        self.paths(directory, [typed])
        project = Project(directory)
        for path in (project.relative(typed), os.path.normpath(typed)):
            if os.path.lexists(project.absolute(path)):
                if project.config.is_state_path(path):
                    return
                message = f"{quoted(typed, 200)} is not in a state directory."
                raise Refusal("not-state", message, "Give a task's slug.")

    def paths(self, directory: str, typed: Iterable[str]) -> None:
        """Refuse a path that leads outside, by its name or through a link."""
        for name in typed:
            if not self._holds(self._resolved(os.path.join(directory, name))):
                raise self._outside(name)

    def files(self, directory: str, paths: Iterable[str | None]) -> None:
        """The same for paths in a result, which start at the root. A linked file is not read."""
        folders = sorted({os.path.dirname(path) for path in paths if path})
        self.paths(Project(directory).root, folders)

    def to_bind(self, typed: str, is_direct: bool) -> str:
        """A task may go anywhere, by the user's consent. But its card is worked out before that."""
        path = self._resolved(typed)
        root = None if is_direct or self._holds(path) else find_root(existing(path))
        if root and (setting := program_named_by(Repo(root))):
            raise Refusal(
                "outside-project",
                f"{root} is another repository, and reading it could run {quoted(setting)}.",
                "The user can run `lts task open` there.",
            )
        return path

    def _resolved(self, typed: str) -> str:
        return os.path.realpath(os.path.join(self.start, os.path.expanduser(typed)))

    def _has_task(self, task: Task) -> bool:
        if task.id in self.tasks:
            return True
        if task.worktree:
            return self._owns(task.worktree)
        if task.state.place:
            return self._holds(task.state.place.path)
        return isinstance(task.state, Pending) and self._holds(task.state.binding.card.directory)

    def _owns(self, tree: Worktree) -> bool:
        return os.path.realpath(tree.common_dir) == self._common_dir

    def _holds(self, path: str) -> bool:
        root = find_root(path)
        if root is None:
            return not self._is_repository and is_within(path, self._root)
        if is_within(path, f"{root}/.git"):
            return False
        if os.path.join(root, ".git") == self._common_dir:
            return True
        if root == self._root and self._is_repository:  # a `.git` file may have been rewritten
            return git_dir_of(root) == self._git_dir
        return bool(self._common_dir and is_worktree_of(Repo.of_git_dir(self._common_dir), root))

    def _outside(self, typed: str) -> Refusal:
        message = f"{quoted(typed, 200)} is not in this project or one of its worktrees."
        return Refusal("outside-project", message, f"This server reaches only {self._root}.")


def _all_tasks() -> list[Task]:
    with open_store() as store:
        return records.all_tasks(store)
