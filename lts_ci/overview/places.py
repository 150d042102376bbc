"""Where a repository's work is done: its tasks, its other worktrees, and its fetched refs."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from lts_ci.errors import LtsError
from lts_ci.git.ancestry import REMOTE_DEFAULT, branch_ref
from lts_ci.git.head import Head
from lts_ci.git.repo import find_root
from lts_ci.git.survey import Ref
from lts_ci.git.worktrees import Checkout
from lts_ci.store import Store
from lts_ci.system.folders import is_within
from lts_ci.system.home import home_of_worktree, lts_home
from lts_ci.tasks import blocks, records
from lts_ci.tasks.model import Landing, Pending, Preparing, Removing, Task
from lts_ci.tasks.owners import TurnLog


class Place(NamedTuple):
    path: str | None = None  # a task's directory or a worktree; None for a ref
    branch: str | None = None
    tip: str | None = None
    targets: Sequence[Ref] = ()  # it is measured against the first, and merged once in any
    task: Task | None = None
    ref: Ref | None = None
    is_working: bool = False
    is_readable: bool = False  # it is a worktree in which git can run
    problem: str | None = None  # why work cannot go on there


class Known(NamedTuple):
    task: Task
    in_turn: bool
    is_busy: bool  # lts is making, landing or removing it right now


def tasks_in(roots: Sequence[str], common_dir: str | None, notes: list[str]) -> list[Known]:
    """The tasks of the repository whose checkouts are `roots`, as seen from the first."""
    found = []
    for home in dict.fromkeys([lts_home(), *filter(None, map(home_of_worktree, roots))]):
        try:
            with Store(home) as store:
                for task in records.all_tasks(store):
                    if _belongs(task, roots, common_dir):
                        in_turn = any(turn.holder() for turn in TurnLog(home, task.id).turns)
                        found.append(Known(task, in_turn, _is_busy(store, task)))
        except (LtsError, OSError) as error:  # git still knows the worktrees
            notes.append(f"The tasks were not read: {error}")
    return found


def local_places(
    known: Sequence[Known], others: Sequence[Checkout], tips: Mapping[str, Ref], head: Ref | None
) -> Iterator[Place]:
    """Each open task, and each of the `others` that no open task has."""
    free = {checkout.path: checkout for checkout in others}
    ended = {task.worktree.path: task for task, *_ in known if task.worktree and task.is_closed}
    for task, in_turn, is_busy in known:
        if task.is_closed:
            continue
        place, reason = Place(_directory(task)), None if is_busy else blocks.by_damage(task)
        if tree := task.worktree:
            checkout, own = free.pop(tree.path, None), tips.get(tree.ref)
            targets = _with_upstreams(tips.get(branch_ref(tree.target or "")) or head, tips)
            tip = checkout.commit if checkout else own.commit if own else None
            is_whole = not (reason or isinstance(task.state, Preparing | Removing))
            is_readable = bool(checkout and is_whole)
            place = Place(tree.path, tree.branch, tip, targets, is_readable=is_readable)
            if checkout and not (reason or is_busy):
                at = Head(checkout.commit, checkout.branch, None)
                reason = blocks.by_head(tree, at, own.commit if own else None, tree.seen)
        problem = f"{reason}. {reason.hint}" if reason else None
        yield place._replace(task=task, is_working=in_turn or is_busy, problem=problem)
    for path, commit, branch in free.values():
        # Without its `.git`, a folder would be read as the repository above it.
        problem = None if os.path.lexists(f"{path}/.git") else _lost(path)
        place = Place(path, branch, commit, _with_upstreams(head, tips), ended.get(path))
        yield place._replace(is_readable=not problem, problem=problem)


def ref_places(tips: Mapping[str, Ref], head: Ref | None, is_bare: bool) -> Iterator[Place]:
    """Each fetched branch and handoff. A bare repository's own branches count as fetched."""
    default = tips.get(REMOTE_DEFAULT) or (tips.get(head.upstream) if head else None)
    for ref in tips.values():
        if not ref.is_alias and (is_bare or not ref.is_branch):
            is_default = default and ref.commit == default.commit
            targets = [each for each in (None if is_default else default, head) if each]
            branch = None if ref.is_handoff else ref.short_name
            yield Place(None, branch, ref.commit, targets, ref=ref)


def _is_busy(store: Store, task: Task) -> bool:
    """Else it was interrupted. Trying the task's lock would be taking it, so we look who has it."""
    lock = os.path.join(store.home, "locks", task.id)
    if not (isinstance(task.state, Preparing | Landing | Removing) or _has_content(lock)):
        return False
    import psutil

    lock = os.path.realpath(lock)
    files = (each.info["open_files"] or () for each in psutil.process_iter(["open_files"]))
    is_held = any(file.path == lock for some in files for file in some)
    return is_held or task not in records.all_tasks(store, task.id)  # it may just have finished


def _has_content(path: str) -> bool:
    try:
        return os.path.getsize(path) > 0
    except OSError:
        return False


def _belongs(task: Task, roots: Sequence[str], common_dir: str | None) -> bool:
    if task.worktree:
        return task.worktree.common_dir == common_dir and task.worktree.path != roots[0]
    directory = _directory(task)
    if directory and common_dir:
        return find_root(directory) in roots
    return bool(directory and is_within(directory, roots[0]))


def _directory(task: Task) -> str | None:
    if task.state.place:
        return task.state.place.path
    return task.state.binding.card.directory if isinstance(task.state, Pending) else None


def _with_upstreams(target: Ref | None, tips: Mapping[str, Ref]) -> list[Ref]:
    if target is None:
        return []
    upstreams = filter(None, map(tips.get, (target.upstream, REMOTE_DEFAULT)))
    return [target, *upstreams]


def _lost(path: str) -> str:
    what = "is no longer a worktree" if os.path.isdir(path) else "is missing"
    return f"{path} {what}. Run `git worktree repair` if it has moved, else `git worktree prune`."
