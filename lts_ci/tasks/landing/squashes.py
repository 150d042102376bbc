"""Earlier landings, remembered for the branches that share commits with them.

Git cannot see that a squash holds those commits. It would merge from further back, and so undo
whatever such a branch has since taken out again.
"""

from collections.abc import Sequence
from typing import NamedTuple

from lts_ci.git.ancestry import branch_ref, known_commits, merge_base
from lts_ci.git.commits import commit_tree, read_commit
from lts_ci.git.head import read_small_file
from lts_ci.git.history import commit_ids, newest_merge, oldest_own_commit
from lts_ci.git.merged import compare
from lts_ci.git.objects import Objects
from lts_ci.git.repo import Repo
from lts_ci.git.worktrees import checked_out
from lts_ci.tasks.model import Worktree

_FILE = "lts-squashes"  # in the git folder: a line for each, only appended to
_JOINED = ", with the commits that it holds as a squash\n"


class _Squash(NamedTuple):
    first: str  # the oldest of the commits that it holds
    tip: str
    commit: str
    branch: str
    target: str


def remember(tree: Worktree, old: str, commit: str) -> None:
    """`commit` holds the task's branch. Whether the target has it is looked at when it matters."""
    repo = tree.shared()
    tip = repo.commit_id(tree.ref) or tree.seen
    first = oldest_own_commit(repo, tip, old) or tip
    line = " ".join(_Squash(first, tip, commit, tree.branch, tree.target or ""))
    with open(
        f"{tree.common_dir}/{_FILE}", "a", encoding="utf-8", errors="surrogateescape"
    ) as file:
        file.write(f"\n{line}")


def retargeted(tree: Worktree) -> Worktree:
    """A task that was stacked on another follows it, once that one has landed and gone."""
    repo = tree.shared()
    for each in _squashes(tree):
        is_parent = each.branch == tree.target and each.branch.startswith("task/")
        if is_parent and each.branch not in checked_out(repo):
            target = repo.commit_id(branch_ref(each.target))
            if target and _holds(repo, target, each.commit):
                tree = tree._replace(target=each.target)
    return tree


def lacks(tree: Worktree, target: str, base: str) -> bool:
    """Whether `target` does not have `base`, even in a squash."""
    repo = tree.shared()
    return not _holds(repo, target, base) and all(
        _is_beyond(repo, [held], base) for held in landed_tips(tree, base, target)
    )


def landed_tips(tree: Worktree, tip: str, target: str) -> list[str]:
    """The branches, as they landed on `target`, that share commits with `tip`."""
    shared = _shared_with(tree, tip, target)
    return [each.tip for each in shared if _holds(tree.shared(), target, each.commit)]


def sync_subject(tree: Worktree) -> str:
    return f"Merge {tree.target} into the task"


def last_synced(tree: Worktree, target: str) -> str | None:
    """The target's commit that the task's newest merge took in, if that merge was a sync."""
    repo = tree.shared()
    tip = repo.commit_id(tree.ref)
    if not (merge := tip and newest_merge(repo, tip, target)):
        return None
    with Objects(repo) as objects:
        commit = read_commit(objects, merge)
        if commit.message.partition("\n")[0] != sync_subject(tree):
            return None
        theirs = read_commit(objects, commit.parents[-1])
    return theirs.parents[0] if theirs.message.endswith(_JOINED) else commit.parents[-1]


def commit_to_merge(repo: Repo, tree: Worktree, tip: str, target: str) -> str:
    """`target`, or its files in a commit that also descends from what it holds as squashes."""
    fork = merge_base(repo, tip, target)
    if fork is None or fork == target:
        return target
    merged = landed_tips(tree, tip, fork)
    due = [held for held in landed_tips(tree, tip, target) if held not in merged]
    for base in filter(None, (tree.start, last_synced(tree, target))):
        # Someone else has squashed or rebased it.
        if _is_beyond(repo, [target, *merged, *due], base) and not _holds(repo, fork, base):
            due.append(base)
    shared = {held: merge_base(repo, held, tip) or fork for held in due}
    due = [held for held in due if _is_beyond(repo, [target, *merged], shared[held])]
    if not due:
        return target
    message = f"{tree.target}{_JOINED}"
    return commit_tree(repo, f"{target}^{{tree}}", dict.fromkeys([target, *due]), message)


def _shared_with(tree: Worktree, tip: str, target: str) -> list[_Squash]:
    if not (squashes := _squashes(tree)):
        return []
    own = set(commit_ids(repo := tree.shared(), [tip], [target]))
    squashes = [each for each in squashes if each.first in own]
    known = known_commits(repo, (oid for each in squashes for oid in (each.tip, each.commit)))
    return [each for each in squashes if each.tip in known and each.commit in known]


def _squashes(tree: Worktree) -> list[_Squash]:
    lines = (line.split(" ") for line in read_small_file(tree.common_dir, _FILE).split("\n"))
    return [_Squash(*fields) for fields in lines if len(fields) == len(_Squash._fields)]


def _is_beyond(repo: Repo, tips: Sequence[str], commit: str) -> bool:
    return bool(commit_ids(repo, [commit], tips))


def _holds(repo: Repo, target: str, commit: str) -> bool:
    base = merge_base(repo, target, commit)
    return base == commit or bool(base and compare(repo, target, [commit])[commit].is_held)
