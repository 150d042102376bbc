"""Putting a task's branch, index and files back to the start of a turn."""

from typing import NamedTuple

from lts_ci.errors import LtsError, Refusal
from lts_ci.git.ancestry import branch_ref, has_published_commits, merge_base
from lts_ci.git.changes import Change, staged_changes, tree_changes
from lts_ci.git.commits import commit_tree, move_ref, read_commit
from lts_ci.git.listing import Entry
from lts_ci.git.merging import forget_merge, trial_merge
from lts_ci.git.proof import has_content
from lts_ci.git.repo import Repo
from lts_ci.git.writing import files_in_the_way, write_files
from lts_ci.tasks.history import PastTurn, Point
from lts_ci.tasks.landing.conflicts import reopen_merge
from lts_ci.tasks.locked import LockedTask
from lts_ci.tasks.model import Worktree
from lts_ci.tasks.reasons import because
from lts_ci.tasks.saving.leftover_refs import BASE_TRAILER, TASK_TRAILER
from lts_ci.tasks.wrap_up import WrapUp, refuse_if_blocked, wrapping_up
from lts_ci.text import listed


class Undone(NamedTuple):
    turn: int
    changes: list[Change]
    saved: str  # the leftover of what was there
    redo: int  # the turn to undo, to have that back
    commit: str | None  # made in place of moving the branch back, where that is published
    left: list[str]  # new files that are held back, and so stay


def chosen_turn(turns: list[PastTurn], number: int | None, skip_undone: bool) -> PastTurn:
    """Without `number`, the last one that changed something."""
    if number is not None and 1 <= number <= len(turns):
        return turns[number - 1]
    position = len(turns) if number is None else 0
    while position:
        turn = turns[position - 1]
        if turn.start != turn.end and not (skip_undone and turn.undoes):
            return turn
        position = (turn.undoes or turn.number) - 1
    problem = "No turn has changed anything" if number is None else f"There is no turn {number}"
    raise LtsError("no-turn", f"{problem}.", "See `lts task log`.")


def undo(locked: LockedTask, tree: Worktree, number: int | None) -> Undone:
    with wrapping_up(locked, tree) as step:
        tip, checkout = refuse_if_blocked(step, allowed="merge"), step.checkout
        repo, capture = checkout.repo, step.work.capture
        turns = locked.history.turns(Point(tree.start))
        turn = chosen_turn(turns, number, skip_undone=True)
        if not (start := repo.commit_id(turn.start.commit)):
            message = f"The start of turn {turn.number}, {turn.start.commit}, has been deleted."
            raise Refusal("not-found", message, "Choose another with --turn.")
        snapshot = read_commit(checkout.objects, start) if turn.start.snapshot else None
        back, commit = turn.start.tip, None
        # A snapshot's second parent holds its index.
        index = snapshot.parents[1] if snapshot and snapshot.parents[1:] else back
        if is_published := has_published_commits(repo, tree.branch, back, tree.target):
            start, index, back = (
                _with_syncs(repo, tree, tip, each) for each in (start, index, back)
            )
        changes = tree_changes(repo, capture.tree, start)
        _refuse_unsaved(step, changes)
        checkout.objects.verify([change.oid for change in changes if change.is_file])
        # So that the leftover shows, and gives back, what the turn committed too.
        base = {BASE_TRAILER: back}
        saved = step.work.snapshot(because("undo"), trailers=base, verb="Before an undo").ref
        locked.history.began(Point(tip, saved), None)

        if is_published:
            message = f"Undo turn {turn.number}\n\n{TASK_TRAILER}: {tree.task}\n"
            back = commit = commit_tree(repo, f"{back}^{{tree}}", [tip], message)
        staged = staged_changes(checkout.index.repo, index)
        checkout.index.put({c.path: Entry(c.old_mode, c.old_oid) for c in staged})

        def move_branch() -> bool:
            move_ref(repo, tree.ref, back, tip, f"lts: undo turn {turn.number}")
            return True

        if not checkout.index.install(back, move_branch):
            raise Refusal("busy", "Git is using the task's index.", "Try again when it is done.")
        write_files(repo, changes)
        if checkout.head.operation:
            forget_merge(repo)
        if snapshot and not commit:
            reopen_merge(repo, snapshot)
        locked.log.note(seen=back)
        end = turn.start.snapshot if start == repo.commit_id(turn.start.commit) else None
        locked.history.ended(Point(back, end), undoes=turn.number)
        redo = len(locked.history.turns(Point(tree.start)))
        return Undone(turn.number, changes, saved, redo, commit, sorted(capture.held))


def _with_syncs(repo: Repo, tree: Worktree, tip: str, commit: str) -> str:
    """The files of `commit`, with what `tip` has merged from the target since.

    Those merges stay in the history, so to take their changes out would take them off the target.
    """
    target = tree.target and repo.commit_id(branch_ref(tree.target))
    synced = target and merge_base(repo, tip, target)
    if not synced or merge_base(repo, commit, synced) == synced:
        return commit
    files, conflicts = trial_merge(repo, commit, synced)
    if conflicts:
        raise Refusal(
            "conflict",
            f"The turn's start is in conflict with a pushed merge of {tree.target}, at: "
            f"{listed(conflicts)}.",
            "Take the change back by hand. `lts task diff --turn N` shows it.",
        )
    return files


def _refuse_unsaved(step: WrapUp, changes: list[Change]) -> None:
    repo, capture, status = step.checkout.repo, step.work.capture, step.checkout.status
    unsaved = files_in_the_way(repo, changes, capture.held)
    unsaved |= capture.held.keys() & (status.edits.paths() - status.untracked)
    unsaved.update(
        c.path
        for c in capture.held_staged
        if c.status != "A" or not has_content(f"{repo.root}/{c.path}", c.oid)
    )
    if unsaved:
        raise Refusal(
            "would-overwrite",
            f"The undo would overwrite what cannot be saved: {listed(sorted(unsaved))}.",
            "These are ignored or held back. Move them aside, or take the secret out.",
        )
