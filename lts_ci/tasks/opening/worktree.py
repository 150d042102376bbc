"""Making a task's worktree. Each step can be run again after a crash."""

import os
import time

from lts_ci.errors import Refusal
from lts_ci.git import worktrees
from lts_ci.git.ancestry import branch_ref, merge_base
from lts_ci.git.changes import tree_changes
from lts_ci.git.commits import delete_refs, move_ref, read_commit, unattended
from lts_ci.git.filters import copy_keys
from lts_ci.git.index import put_in_index
from lts_ci.git.listing import tree_entries
from lts_ci.git.objects import Objects
from lts_ci.git.reflogs import OPENED
from lts_ci.git.repo import Repo
from lts_ci.git.submodules import copy_submodules
from lts_ci.system.files import digest_of
from lts_ci.system.folders import delete_tree
from lts_ci.system.home import make_worktrees_folder
from lts_ci.system.locks import locked as lock_folder
from lts_ci.tasks.history import Point
from lts_ci.tasks.locked import LockedTask
from lts_ci.tasks.model import Preparing, Ready, Worktree
from lts_ci.tasks.opening.copy_in import copy_in, title_in


def prepare(locked: LockedTask, state: Preparing) -> None:
    (request, card), tree = state.binding, state.place
    origin = unattended(Repo(tree.directory), locked.lock)
    make_worktrees_folder(locked.store.home, os.path.dirname(tree.path))
    if origin.commit_id(tree.ref) is None:
        if not request.branch:  # only a killed run of ours can have locked a branch that is new
            worktrees.drop_branch_lock(tree.common_dir, tree.branch)
        move_ref(origin, tree.ref, tree.seen, None, OPENED)
    if os.path.lexists(tree.path) or os.path.lexists(tree.git_dir):
        tree = _clear_half_made(locked.store.home, tree)
    worktrees.register(origin, tree.path, tree.branch)
    if not worktrees.is_isolated(tree.path):
        message = f"`core.worktree` would send git in the task to the files of {origin.root}."
        hint = "Move that setting to the checkout's own: `git config --worktree`."
        raise Refusal("shared-worktree", message, hint)
    if card.keys:
        copy_keys(origin, tree.git_dir)
    repo = unattended(tree.repo(), locked.lock)
    worktrees.fill(repo)
    if card.submodules:
        copy_submodules(origin, repo)
    tree = tree._replace(copied=copy_in(origin.root, tree.path, card.copies))
    taken = copy_in(origin.root, tree.path, card.states, replace=True)
    tree = tree._replace(originals={path: digest_of(f"{tree.path}/{path}") or "" for path in taken})
    if request.handoff:
        tree = _unpack_handoff(repo, tree, request.handoff)
    titles = (title_in(tree.path, path) for path in card.states)
    title = locked.task.title or next(filter(None, titles), None)
    locked.history.moved(Point(tree.seen))
    locked.save(locked.task.moved_to(Ready(tree))._replace(title=title))


def _unpack_handoff(repo: Repo, tree: Worktree, handoff: str) -> Worktree:
    """Bring the files and the index to what they were where the work was handed off."""
    from lts_ci.git.writing import write_files
    from lts_ci.tasks.landing.conflicts import reopen_merge
    from lts_ci.tasks.landing.handoff import label_of
    from lts_ci.tasks.resumed import marks
    from lts_ci.tasks.saving.leftover_refs import TASK_TRAILER

    with Objects(repo) as objects:
        commit = read_commit(objects, handoff)
    if commit.parents[1:]:
        put_in_index(repo, tree_changes(repo, tree.seen, commit.parents[1]))
    write_files(repo, tree_changes(repo, tree.seen, commit.tree))
    reopen_merge(repo, commit)
    label = label_of(commit)
    began = label.start and repo.commit_id(label.start)
    fork = tree.target and merge_base(repo, branch_ref(tree.target), "HEAD")
    start = began or fork or tree.start
    files = tree_entries(repo, commit.tree) if label.states else {}
    own = marks([f"{handoff} {commit.trailer(TASK_TRAILER) or '-'}"])
    states = [path for path in label.states if path in files]
    return tree._replace(start=start, states=states, resumed=[*label.resumed, *own])


def undo(locked: LockedTask, state: Preparing) -> None:
    """Take back a preparation that has failed."""
    tree = _clear_half_made(locked.store.home, state.place)
    if not state.binding.request.branch and tree.shared().commit_id(tree.ref) == tree.seen:
        delete_refs(tree.shared(), {tree.ref: tree.seen})


def _clear_half_made(home: str, tree: Worktree) -> Worktree:
    """Nobody should have worked there yet. Whatever the branch does not hold is kept anyway."""
    from lts_ci.git.proof import has_content
    from lts_ci.tasks.attic import Attic
    from lts_ci.tasks.ending.attic_or_delete import sort_files
    from lts_ci.tasks.ending.remove import dismantle, set_modules_aside

    attic = Attic(home, tree.path)
    if os.path.isdir(tree.path):
        entries, since = tree_entries(tree.shared(), tree.seen), time.time_ns()
        same = [name for name in entries if has_content(f"{tree.path}/{name}", entries[name].oid)]
        dismantle(tree.path, attic, lambda root: sort_files(root, same, ()), since)
        set_modules_aside(tree, attic)
    with lock_folder(tree.common_dir):
        delete_tree(tree.git_dir)
    return tree._replace(attic=attic.path_if_used())
