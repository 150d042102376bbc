"""The binding card: what a task would be allowed to do, or why it cannot be bound."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from lts_ci.errors import LtsError, Refusal
from lts_ci.git.ancestry import branch_ref, merge_base
from lts_ci.git.commits import list_refs
from lts_ci.git.filters import has_keys
from lts_ci.git.ignored import that_are_ignored
from lts_ci.git.repo import GitError, Repo, find_root, upwards
from lts_ci.git.settings import setting
from lts_ci.git.submodules import checked_out_submodules
from lts_ci.git.worktrees import checked_out, is_bare, is_submodule
from lts_ci.system.folders import is_within
from lts_ci.system.home import WORKTREES, worktrees_folder
from lts_ci.tasks.model import Binding, BindRequest, Card, Direct, Worktree
from lts_ci.tasks.opening.copy_in import ignored_to_copy, states_to_copy, superseded_states
from lts_ci.tasks.saving.inspect import Inspection, inspect
from lts_ci.tasks.saving.leftover_refs import legal_name
from lts_ci.text import count, listed

_OR_DIRECT = "Or work in place, with no isolation: --direct."


class Proposal(NamedTuple):
    binding: Binding
    place: Worktree | Direct  # what the task gets, once it has consent


def propose(home: str, task_id: str, agent: str, move: int, request: BindRequest) -> Proposal:
    """Inspect the directory. This changes nothing, so a refusal leaves nothing behind."""
    directory = os.path.realpath(request.directory)
    if not os.path.isdir(directory):
        raise LtsError("not-found", f"{request.directory} is not a directory.", "Check the path.")
    request = request._replace(directory=directory)
    root = None if request.direct else _repository_root(directory)
    if root is None:
        keys = ("base", "branch", "goal", "into", "setup", "states")
        if given := [f"--{key.removesuffix('s')}" for key in keys if getattr(request, key)]:
            message = f"{given[0]} is for an isolated task in a git repository."
            raise Refusal("usage" if request.direct else "not-a-repository", message, "Drop it.")
        return Proposal(Binding(request, Card(directory, "direct", directory)), Direct(directory))
    if is_within(home, root) and not _is_ignored(root, home):
        message = f"LTS_HOME, {home}, is inside the repository."
        raise Refusal("home-in-repository", message, "Set LTS_HOME to a folder outside it.")
    try:
        return _propose_worktree(
            home, task_id, agent, f".{move}" if move else "", request, Repo(root)
        )
    except GitError as error:
        message = f"Git cannot read the repository at {root}: {error.message}"
        raise Refusal("unreadable", message, "Repair it first; `git status` shows why.") from None
    except LtsError as error:
        if error.code != "no-git":
            raise
        raise Refusal("no-git", error.message, f"{error.hint} {_OR_DIRECT}") from None


def _repository_root(directory: str) -> str | None:
    root = find_root(directory)
    for folder in upwards(directory):
        if folder == root:
            break
        if all(os.path.exists(f"{folder}/{name}") for name in ("HEAD", "objects", "refs")):
            raise _bare(folder)
    return root


def _propose_worktree(
    home: str, task_id: str, agent: str, move: str, request: BindRequest, repo: Repo
) -> Proposal:
    if is_bare(repo):
        raise _bare(repo.root)
    if is_submodule(repo):
        message = f"{repo.root} is a submodule."
        raise Refusal("submodule", message, f"Bind the repository that holds it. {_OR_DIRECT}")
    states = states_to_copy(repo, request.states) if request.states else []
    if request.base and request.branch:
        raise LtsError("usage", "--base and --branch exclude each other.", "Give one.")
    if request.base is not None and not (request.base and repo.commit_id(request.base)):
        raise Refusal(
            "no-base", f"{request.base} is not a commit here.", "Fetch it, or name another."
        )
    with inspect(repo) as checkout:
        head = checkout.head
        if head.operation and not request.base:
            message = f"A {head.operation} is in progress in {repo.root}."
            raise Refusal("operation-in-progress", message, "Finish it or abort it first.")
        if head.commit is None:
            raise Refusal("no-commits", f"{repo.root} has no commits.", "Make a first commit.")
        changed = checkout.status.paths() - set(states)
        staying = sorted(filter(checkout.config.is_state_path, changed))
        unseen = _without_stubs(checkout, changed.difference(staying))
        # An edit that git is told to overlook is meant to stay here, and cannot be stashed.
        local = checkout.status.hidden.paths() - {each.path for each in checkout.status.staged}
        if (dirty := [path for path in unseen if path not in local]) and not request.base:
            raise Refusal(
                "dirty",
                f"{repo.root} has {count(len(dirty), 'uncommitted change')}: {listed(dirty, 5)}.",
                "The task would not see them. Commit or stash them, or add --base HEAD.",
            )
    target = target_branch(repo, request.into, head.branch)
    start = (request.base and repo.commit_id(request.base)) or head.commit
    if (
        request.into
        and not request.base
        and merge_base(repo, start, branch_ref(request.into)) != start
    ):
        start = repo.commit_id(branch_ref(request.into)) or start  # else it could never land there
    setup = setting(repo, "lts.setup") if request.setup is None else request.setup
    name = re.sub(r"[^A-Za-z0-9_]+", "-", os.path.basename(repo.root))[:40].strip("-") or "repo"
    path = os.path.join(worktrees_folder(home), f"{name}-{task_id}{move}")
    if request.branch:
        branch, tip = request.branch, _free_branch(repo, request.branch)
    else:
        branch, tip = _new_branch(repo, f"task/{legal_name(agent)}/{task_id}{move}"), None
    superseded = superseded_states(repo, states, tip) if tip else []
    copies, environments = ignored_to_copy(repo)
    card = Card(repo.root, "isolated", path, branch, copies)._replace(
        states=[state for state in states if state not in superseded],
        submodules=sorted(checked_out_submodules(repo)),
        keys=has_keys(repo),
        environments=environments,
        superseded=superseded,
        staying=staying,
        target=target,
        base=start if request.base or start != head.commit else None,
        unseen=unseen,
        setup=setup or None,
        goal=request.goal,
    )
    git_dir = os.path.join(repo.common_dir, "worktrees", os.path.basename(path))
    place = (task_id, path, repo.root, branch, git_dir, repo.common_dir)
    return Proposal(
        Binding(request, card), Worktree(*place, target, start, tip or start, states=states)
    )


def target_branch(repo: Repo, into: str | None, checked_out: str | None) -> str | None:
    if into is not None and not repo.commit_id(branch_ref(into)):
        raise Refusal("no-target", f"There is no branch {into}.", "Give --into a local branch.")
    return into or checked_out


def _without_stubs(checkout: Inspection, paths: set[str]) -> list[str]:
    if not paths & checkout.status.untracked:
        return sorted(paths)
    from lts_ci.tasks.saving.hold_back import STUB, Judge

    judge = Judge(checkout.repo, checkout.objects, checkout.base, 0, ())
    return sorted(p for p in paths if p not in checkout.status.untracked or judge.file(p) != STUB)


def _new_branch(repo: Repo, branch: str) -> str:
    existing = list_refs(repo, branch_ref("task"))
    for taken in ("task", branch.rpartition("/")[0], branch):
        if branch_ref(taken) in existing:
            raise Refusal(
                "branch-conflict",
                f"Git cannot make the branch {branch} beside the branch {taken}.",
                f"Rename that one (`git branch -m {taken} NEW`), or use another agent name.",
            )
    return branch


def _free_branch(repo: Repo, branch: str) -> str:
    tip = list_refs(repo, branch_ref(branch)).get(branch_ref(branch))
    if tip is None or branch.startswith("-"):
        hint = "For one that is only on a remote, first run `git branch NAME origin/NAME`."
        raise Refusal("no-branch", f"There is no branch {branch}.", hint)
    if path := checked_out(repo).get(branch):
        raise Refusal(
            "branch-in-use",
            f"The branch {branch} is checked out in {path}.",
            "Switch away from it there, or end its task with --remove-dirty. If that directory "
            "is gone for good, `git worktree remove PATH` frees the branch.",
        )
    return tip


def _is_ignored(root: str, path: str) -> bool:
    return bool(that_are_ignored(Repo(root), [os.path.relpath(f"{path}/{WORKTREES}", root)]))


def _bare(path: str) -> Refusal:
    return Refusal("bare", f"{path} is a bare repository.", "Bind a clone that has files.")
