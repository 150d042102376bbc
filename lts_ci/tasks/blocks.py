"""Why a task's turn cannot go on."""

import os

from lts_ci.errors import LtsError
from lts_ci.git.head import Head
from lts_ci.git.index import is_sound
from lts_ci.git.worktrees import is_linked
from lts_ci.tasks.model import Landing, Pending, Preparing, Removing, Task, Worktree
from lts_ci.tasks.reasons import Reason, because


def by_state(task: Task) -> Reason | None:
    if isinstance(task.state, Pending):
        return because("pending", id=task.id)
    if not task.is_closed:
        return None
    import shlex

    place, tree = task.state.place, task.worktree
    directory = tree.directory if tree else place.path if place else "."
    commands = f"`lts task open {shlex.join([directory, '--agent', task.agent])}"
    if tree and _has_branch(tree):  # a landing deletes it
        commands += f" --branch {tree.branch}"
    if tree and os.path.isdir(tree.path):
        commands = f"`lts task end {task.id} --remove-dirty`, then {commands}"
    return because("closed", status=task.state.status, commands=f"{commands}`")


def _has_branch(tree: Worktree) -> bool:
    try:
        return bool(tree.shared().commit_id(tree.ref))
    except (LtsError, OSError):  # the repository is gone
        return False


def by_damage(task: Task) -> Reason | None:
    """Set when git must not be run in the task's directory."""
    place, tree = task.state.place, task.worktree
    if isinstance(task.state, Preparing | Landing | Removing):
        return because("interrupted", status=task.state.status)
    if place and not os.path.isdir(place.path):
        return because("missing", id=task.id, path=place.path)
    if tree and not is_linked(tree.path, tree.git_dir):
        return because("unlinked", id=task.id, path=tree.path)
    return because("no-index") if tree and not is_sound(tree.git_dir) else None


def by_head(tree: Worktree, head: Head, tip: str | None, last: str) -> Reason | None:
    """`tip` is the branch's commit; `last` is where to make the branch again."""
    if tip is None:
        return because("branch-gone", branch=tree.branch, last=last)
    if head.branch == tree.branch:
        return None
    code = "off-branch" if head.branch else "detached"
    return because(code, head=head.branch or "", branch=tree.branch, path=tree.path)
