"""`lts task log`, `diff` and `undo`."""

from datetime import UTC, datetime
from typing import NamedTuple

from lts_ci.api.tasks import TURN_WAIT_SECONDS, find, idle_worktree, require_worktree
from lts_ci.errors import Refusal
from lts_ci.git.ancestry import branch_ref, known_commits, merge_base
from lts_ci.git.changes import ABSENT, GITLINK, tree_changes
from lts_ci.git.objects import Objects
from lts_ci.git.patches import FileStat, commit_stats, file_stats, patch
from lts_ci.git.repo import Repo
from lts_ci.secrets import mask
from lts_ci.tasks.history import History, PastTurn, Point
from lts_ci.tasks.saving.capture import Capture
from lts_ci.tasks.saving.inspect import inspect
from lts_ci.tasks.turns import undo
from lts_ci.text import masked

_SHORTEST_KEY_LINE = 8  # a shorter one may be part of any other line


class TurnView(NamedTuple):
    number: int
    ended: str
    prompt: str | None
    undoes: int | None
    commit: str  # the branch's, after the turn
    leftover: str | None
    files: list[FileStat] | None  # None once its snapshot has been deleted


class Difference(NamedTuple):
    files: list[FileStat]
    patch: str
    held_back: list[str]  # changed, but not shown


class UndoneTurn(NamedTuple):
    task: str
    turn: int
    files: list[str]
    leftover: str
    redo: int  # the turn whose undo brings it all back
    commit: str | None
    held_back: list[str]


def task_log(directory: str, task: str | None) -> list[TurnView]:
    repo, turns = _turns(directory, task)
    known = known_commits(
        repo, {point.commit for turn in turns for point in (turn.start, turn.end)}
    )
    whole = [turn for turn in turns if turn.start.commit in known and turn.end.commit in known]
    pairs = [(known[turn.start.commit], known[turn.end.commit]) for turn in whole]
    files = dict(zip(whole, masked(commit_stats(repo, pairs)), strict=True))
    views = []
    for turn in turns:
        ended = datetime.fromtimestamp(turn.time, UTC).isoformat(timespec="seconds")
        said = turn.number, ended, turn.prompt, turn.undoes
        views.append(TurnView(*said, turn.end.tip, turn.end.snapshot, files.get(turn)))
    return views


def turn_diff(directory: str, task: str | None, number: int | None) -> Difference:
    """Without `number`, of the last turn that changed something."""
    repo, turns = _turns(directory, task)
    turn = undo.chosen_turn(turns, number, skip_undone=False)
    ends = {turn.start.commit, turn.end.commit}
    if len(known_commits(repo, ends)) < len(ends):
        message = f"What turn {turn.number} changed has been deleted."
        raise Refusal("not-found", message, "`lts task log` shows the others.")
    return _difference(repo, turn.start.commit, turn.end.commit, [])


def task_diff(directory: str, task: str | None) -> Difference:
    """Against the point where the task left its target, uncommitted work included."""
    tree = require_worktree(find(directory, task).read())
    with inspect(tree.repo(), ours=True) as checkout:
        repo, capture = checkout.repo, Capture(checkout, list(tree.copied))
        target = tree.target and repo.commit_id(branch_ref(tree.target))
        fork = (target and merge_base(repo, target, "HEAD")) or tree.start
        return _difference(repo, fork, capture.tree, sorted(capture.held))


def undo_turn(
    directory: str, task: str | None, number: int | None = None, timeout: float = TURN_WAIT_SECONDS
) -> UndoneTurn:
    with idle_worktree(find(directory, task), timeout) as (locked, tree):
        turn, changes, saved, redo, commit, left = undo.undo(locked, tree, number)
    name, paths = locked.task.name or locked.task.id, [mask(change.path) for change in changes]
    return UndoneTurn(name, turn, paths, saved, redo, commit, list(map(mask, left)))


def _turns(directory: str, task: str | None) -> tuple[Repo, list[PastTurn]]:
    key = find(directory, task)
    tree = require_worktree(key.read(), present=False)
    return tree.shared(), History(key.home, key.id).turns(Point(tree.start))


def _difference(repo: Repo, old: str, new: str, held: list[str]) -> Difference:
    files = masked(file_stats(repo, old, new))
    return Difference(files, _masked_patch(repo, old, new), list(map(mask, held)))


def _masked_patch(repo: Repo, old: str, new: str) -> str:
    """A hunk may show lines of a key without the first one, by which it is known."""
    text = patch(repo, old, new)
    with Objects(repo) as objects:
        for change in tree_changes(repo, old, new):
            sides = ((change.old_mode, change.old_oid), (change.mode, change.oid))
            for oid in (oid for mode, oid in sides if mode not in (ABSENT, GITLINK)):
                if b"PRIVATE KEY" in (data := objects.read(oid) or b""):
                    whole = data.decode(errors="replace")
                    for line, safe in zip(whole.split("\n"), mask(whole).split("\n"), strict=True):
                        if line != safe and len(line.strip()) >= _SHORTEST_KEY_LINE:
                            text = text.replace(line.strip(), safe.strip())
    return mask(text)
