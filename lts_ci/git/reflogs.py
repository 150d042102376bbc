"""How a branch came to move, by its reflog."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from lts_ci.git.head import read_small_file
from lts_ci.git.repo import Repo

OPENED = "lts: task opened"
LANDING = "lts: landing"
# These bring in other people's commits, or put the branch's own on top of them.
_SYNCS = ("merge ", "pull", "rebase", "commit (merge)", OPENED)


class Move(NamedTuple):
    to: str
    action: str
    is_sync: bool
    is_reset: bool


def moves(repo: Repo, branches: Iterable[str]) -> dict[str, list[Move]]:
    """Each existing branch's moves, the newest first. It has none where reflogs are off."""
    logs: dict[str, list[Move]] = {branch: [] for branch in branches}
    refs = [f"refs/heads/{branch}" for branch in logs]
    options = ("--walk-reflogs", "--no-show-signature", "--date=raw", "--format=%H %gD %gs")
    for line in repo.text("log", *options, *refs, "--").split("\n") if refs else ():
        commit, _, rest = line.partition(" ")
        ref, _, action = rest.partition("@{")
        if (branch := ref.removeprefix("refs/heads/")) in logs:
            said = action.partition("} ")[2]
            logs[branch].append(Move(commit, said, said.startswith(_SYNCS), said[:7] == "reset: "))
    return logs


def only_synced_since(repo: Repo, branch: str, start: str) -> bool:
    """Whether the branch has only taken in others' commits since it was at `start`."""
    log = moves(repo, [branch])[branch]
    for move, earlier in pairwise(log):
        is_forward = move.is_reset and repo.ask("merge-base", earlier.to, move.to) == earlier.to
        if not (move.is_sync or is_forward):
            return False
        if earlier.to == start:
            return True
    return False


def has_no_work(log: list[Move], git_dir: str | None) -> bool:
    """Whether a branch that we opened has no commit of its own. `git_dir` is its worktree's."""
    if not log or log[-1].action != OPENED:
        return False
    own = {move.to for move in log if not (move.is_sync or move.is_reset)}
    made_commits = bool(git_dir and "\tcommit: " in read_small_file(git_dir, "logs/HEAD"))
    for move in log:
        if move.to in own or (move.action.startswith("merge ") and made_commits):
            return False
        if move.is_reset:  # it has dropped whatever came before
            return True
    return True
