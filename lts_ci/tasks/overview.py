"""How task branches stand: ahead by how much, merged or not, and with which leftovers."""

import glob
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from lts_ci.errors import LtsError
from lts_ci.git.ancestry import BRANCHES, REMOTE_DEFAULT, branch_name, branch_ref, known_commits
from lts_ci.git.commits import list_refs, upstream_of
from lts_ci.git.merged import compare
from lts_ci.git.reflogs import has_no_work, moves
from lts_ci.git.repo import Repo
from lts_ci.git.worktrees import list_checkouts
from lts_ci.project.settings import Config, load_config
from lts_ci.store import Store
from lts_ci.tasks import records
from lts_ci.tasks.model import Ended, Task, Worktree
from lts_ci.tasks.resumed import has_nothing_more, landed_elsewhere
from lts_ci.tasks.saving.leftover_refs import Leftover, list_leftovers


class BranchState(NamedTuple):
    tip: str | None = None
    ahead: int | None = None  # None where there is no branch, or its repository cannot be read
    merged: bool = False  # it has work, and a target holds all of it
    holders: Mapping[str, str] = {}  # the targets that lack none of its work, with their commits
    leftovers: Sequence[Leftover] = ()
    unknown: str | None = None  # why `merged` cannot be told


class TaskBranch(NamedTuple):
    branch: str
    task_id: str
    agent: str
    title: str | None
    status: str | None  # None for a branch that the store does not know
    worktree: str | None
    ahead: int | None
    merged: bool
    leftovers: list[str]
    unknown: str | None


def branch_states(tasks: Sequence[Task]) -> dict[str, BranchState]:
    """By task id. The number of git processes grows with the repositories, not the tasks."""
    groups: dict[tuple[str, str | None], dict[str, Worktree]] = {}
    for task in tasks:
        if tree := task.worktree:
            groups.setdefault((tree.common_dir, tree.target), {})[task.id] = tree
    ended = {task.id for task in tasks if task.is_closed}
    states = {task.id: BranchState() for task in tasks}
    for (common_dir, target), trees in groups.items():
        try:
            states |= _states(Repo.of_git_dir(common_dir), target, trees, ended)
        except (LtsError, OSError) as error:
            why = str(error) if os.path.isdir(common_dir) else f"{common_dir} is gone"
            states |= dict.fromkeys(trees, BranchState(unknown=why))
    return states


def task_branches(repo: Repo) -> list[TaskBranch]:
    """A repository's task branches, whether or not the store knows them. It changes nothing."""
    branches = [branch_name(ref) for ref in list_refs(repo, branch_ref("task/"))]
    known: dict[str, Task] = {}
    with suppress(LtsError, OSError), Store() as store:
        for task in records.all_tasks(store):
            tree = task.worktree
            is_here = tree and tree.common_dir == repo.common_dir
            if tree and is_here and (tree.branch in branches or not task.is_closed):
                known[tree.branch] = task
    recorded = set(known)
    for branch in branches:
        if branch not in known and branch.count("/") == 2:
            _, agent, task_id = branch.split("/")
            tree = Worktree(task_id, "", repo.root, branch, "", repo.common_dir, None, "", "")
            known[branch] = Task(task_id, agent, None, "", Ended(tree))
    states = branch_states(list(known.values()))
    worktrees = {checkout.branch: checkout.path for checkout in list_checkouts(repo)}
    return [
        TaskBranch(
            *(branch, task.id, task.agent, task.title),
            task.state.status if branch in recorded else None,
            *(worktrees.get(branch), state.ahead, state.merged),
            [leftover.ref for leftover in state.leftovers],
            state.unknown,
        )
        for branch, task in sorted(known.items())
        for state in [states[task.id]]
    ]


def _states(
    repo: Repo, target: str | None, trees: dict[str, Worktree], ended: set[str]
) -> dict[str, BranchState]:
    refs = list_refs(repo, BRANCHES)
    # A branch that was deleted after its merge is judged by where we last saw it.
    last_seen = known_commits(repo, {tree.seen for tree in trees.values() if tree.ref not in refs})
    tips = {key: refs.get(tree.ref) or last_seen.get(tree.seen) for key, tree in trees.items()}
    commits = sorted({tip for tip in tips.values() if tip})
    globs = state_globs(config_of(next(iter(trees.values()))))
    targets = _targets(repo, target, {tree.branch for tree in trees.values()})
    compared = {oid: compare(repo, oid, commits, globs) for oid in set(targets.values())}
    logs = moves(repo, {t.branch for key, t in trees.items() if key not in ended and t.ref in refs})
    leftovers: dict[str, list[Leftover]] = {}
    for leftover in list_leftovers(repo):
        leftovers.setdefault(leftover.namespace, []).append(leftover)

    def state_of(tree: Worktree, tip: str | None, has_ended: bool) -> BranchState:
        own = leftovers.get(tree.task, [])
        if not tip:
            return BranchState(leftovers=own)
        results = {ref: compared[oid][tip] for ref, oid in targets.items()}
        holders = {ref: targets[ref] for ref, result in results.items() if result.is_held}
        for ref, oid in targets.items() if not holders else ():
            landed = landed_elsewhere(repo, tree, oid)
            holders |= {ref: oid} if landed and has_nothing_more(repo, tip, landed.commit) else {}
        unknown = next(filter(None, (result.unknown for result in results.values())), None)
        is_empty = tree.only_synced and tip == tree.seen
        if not has_ended:
            is_empty = has_no_work(logs.get(tree.branch, []), tree.git_dir)
        ahead = min((result.ahead for result in results.values()), default=None)
        is_merged = bool(holders) and tip != tree.start and not is_empty
        return BranchState(tip, ahead, is_merged, holders, own, None if holders else unknown)

    return {key: state_of(tree, tips[key], key in ended) for key, tree in trees.items()}


def state_globs(config: Config) -> list[str]:
    """Work has been merged whether or not its state files went with it."""
    return [f"**/{glob.escape(folder)}/*.md" for folder in config.state_dirs]


def config_of(tree: Worktree) -> Config:
    try:
        return load_config(tree.directory)
    except (LtsError, OSError):
        return Config()


def _targets(repo: Repo, target: str | None, own: set[str]) -> dict[str, str]:
    """The refs that work is merged to: the branch that it started from, here and upstream."""
    branches = [target] if target and repo.commit_id(branch_ref(target)) else []
    if not branches or branches[0].startswith("task/"):  # that one is merged on in its turn
        current = repo.branch()
        branches[:0] = [current] if current and not current.startswith("task/") else []
    names = [
        name
        for branch in branches
        if branch not in own
        for name in (branch_ref(branch), upstream_of(repo, branch) or "")
    ]
    found = known_commits(repo, [*names, REMOTE_DEFAULT])
    return {ref: oid for ref, oid in found.items() if branch_name(ref) not in own}
