"""Bringing a task up to date with its target, and committing all that it has."""

from lts_ci.errors import Refusal
from lts_ci.git import merging
from lts_ci.git.ancestry import branch_ref, merge_base
from lts_ci.git.changes import Change, tree_changes
from lts_ci.git.commits import unattended
from lts_ci.git.listing import unmerged_entries
from lts_ci.git.objects import Objects
from lts_ci.git.repo import Repo
from lts_ci.git.submodules import follow_gitlinks
from lts_ci.git.writing import edits_in_the_way
from lts_ci.tasks.attic import Attic
from lts_ci.tasks.history import Point
from lts_ci.tasks.landing import squashes
from lts_ci.tasks.landing.conflicts import conflict, stage_resolved
from lts_ci.tasks.leftovers.strays import judged_changes
from lts_ci.tasks.locked import LockedTask
from lts_ci.tasks.model import Landing, Ready, Worktree
from lts_ci.tasks.resumed import landed_elsewhere
from lts_ci.tasks.wrap_up import WrapUp, refuse_if_blocked, wrapping_up
from lts_ci.text import listed


def aimed(tree: Worktree, into: str | None) -> Worktree:
    return tree._replace(target=into) if into else squashes.retargeted(tree)


def target_commit(tree: Worktree) -> str:
    repo, hint = tree.shared(), "Name the branch to land on with --into BRANCH."
    commit = tree.target and repo.commit_id(branch_ref(tree.target))
    if not commit or tree.target == tree.branch:
        problem = f"There is no other branch {tree.target}" if tree.target else "It has no target"
        raise Refusal("no-target", f"{problem}, so the task cannot land.", hint)
    if squashes.lacks(tree, commit, tree.start):
        message = f"{tree.target} lacks {tree.start[:12]}, the commit that the task started from."
        raise Refusal("no-target", message, f"Bring {tree.target} up to date. Or: {hint}")
    if (synced := squashes.last_synced(tree, commit)) and squashes.lacks(tree, commit, synced):
        raise Refusal(
            "no-target",
            f"{tree.target} lacks {synced[:12]}, which a sync took from it, and which would land.",
            f"Bring {tree.target} up to date. Or leave that out, in {tree.path}: "
            f"`git rebase --onto {tree.target} {synced[:12]}`.",
        )
    return commit


def refuse_if_landed(tree: Worktree, target: str) -> None:
    """A merge would bring back whatever was taken out after the handoff."""
    if landed := landed_elsewhere(tree.shared(), tree, target):
        raise Refusal(
            "landed-elsewhere",
            f"Another task has resumed this work, and landed it as {landed.landing[:12]}.",
            f"End this one with `lts task end {tree.task} --remove-dirty`, which saves all of it. "
            "To land what it has changed since the handoff, run this in a new task: "
            f"`git diff --binary {landed.commit[:12]} {tree.branch} | git apply --3way`.",
        )


def take_in(locked: LockedTask, tree: Worktree, strict: bool = True) -> str:
    """Commit all that is uncommitted, and give the branch's commit.

    A merge whose conflicts are resolved is concluded. With `strict`, nothing may be held back.
    """
    repo = unattended(tree.repo(), locked.lock)
    if theirs := merging.merge_head(repo):
        refuse_secrets(repo, ["HEAD", theirs], stage_resolved(repo, tree, theirs))
        merging.conclude_merge(repo)
    with wrapping_up(locked, tree) as step:
        tip = refuse_if_blocked(step)
        if step.checkout.status.paths():
            refuse_unlandable(step, strict)
            tip = step.work.commit_everything() or tip
    locked.log.note(seen=tip)
    locked.history.moved(Point(tip))
    return tip


def set_new_files_aside(locked: LockedTask, tree: Worktree) -> set[str]:
    """Move the files that a check has made to the attic. Gives the tracked ones that it changed."""
    with wrapping_up(locked, tree) as step:
        status = step.checkout.status
        for path in sorted(status.untracked):
            Attic(locked.store.home, tree.path).take(f"{tree.path}/{path}", path)
        return status.paths() - status.untracked


def refuse_unlandable(step: WrapUp, strict: bool) -> None:
    capture, status = step.work.capture, step.checkout.status
    if status.has_conflicts() or capture.judge.conflicted:
        paths = [change.path for change in status.staged if change.status == "U"]
        raise conflict(step.tree, paths or sorted(capture.judge.conflicted))
    held = capture.held_back | dict.fromkeys(status.hidden.paths(), "hidden from git")
    if strict and held:
        named = listed([f"{path} ({why})" for path, why in sorted(held.items())])
        hint = "Fix, ignore or move each of them. `lts turn end` says more."
        if "nested-repository" in held.values():
            hint += " If a sync has moved a submodule, run `git submodule update` in the task."
        raise Refusal("held-back", f"These files cannot be committed: {named}.", hint)


def sync(locked: LockedTask, tree: Worktree, target: str, tip: str) -> str:
    """Merge `target` into the task, whose work is committed. Gives the branch's commit."""
    repo = unattended(tree.repo(), locked.lock)
    if merge_base(repo, tip, target) == target:
        return tip
    target = squashes.commit_to_merge(repo, tree, tip, target)
    # Git would overwrite an ignored file without a word.
    incoming = tree_changes(repo, tip, merging.trial_merge(repo, tip, target)[0])
    if unsaved := edits_in_the_way(repo, incoming):
        message = f"Merging {tree.target} would overwrite, in the task: {listed(sorted(unsaved))}."
        raise Refusal("would-overwrite", message, f"Move them aside in {tree.path}.")
    locked.move_to(Landing(tree, target, is_sync=True))
    try:
        is_clean = merging.merge(repo, target, squashes.sync_subject(tree))
    finally:
        locked.move_to(Ready(tree))
    if not is_clean:
        raise conflict(tree, sorted(set[str]().union(*unmerged_entries(repo))))
    follow_gitlinks(Repo(tree.directory), repo, incoming)
    tip = repo.commit_id("HEAD") or tip
    locked.log.note(seen=tip)
    locked.history.moved(Point(tip))
    return tip


def refuse_secrets(repo: Repo, parents: list[str], tree: str) -> None:
    """Refuse what `tree` adds to every one of `parents`, if that must be held back."""
    with Objects(repo) as objects:
        changes: list[list[Change]] = [tree_changes(repo, parent, tree) for parent in parents]
        own = set.intersection(*({change.path for change in each} for each in changes))
        for parent, each in zip(parents, changes, strict=True):
            to_judge = [change for change in each if change.path in own or change.deleted]
            own &= {c.path for c, why in judged_changes(repo, objects, parent, to_judge) if why}
    if own:
        raise Refusal(
            "held-back",
            f"These files add a secret, or are too large to search for one: {listed(sorted(own))}.",
            "Take it out, or mark its line `lts: allow secret`.",
        )
