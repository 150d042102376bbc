"""How each place stands against its target. Only a worktree's scan needs a git of its own."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from lts_ci.errors import LtsError
from lts_ci.git.changes import ABSENT, Change
from lts_ci.git.graph import Pair, changes_between, commit_times, distances
from lts_ci.git.listing import Entry, tree_entries
from lts_ci.git.repo import Repo
from lts_ci.git.survey import Scans, Uncommitted
from lts_ci.overview.places import Place
from lts_ci.project.settings import Config

_CLEAN = Uncommitted([], [], False)


class Measured(NamedTuple):
    place: Place
    ahead: int | None = None
    behind: int | None = None
    committed: Mapping[str, Change] = {}  # since it left its target
    incoming: Mapping[str, Change] = {}  # the target's since then; for a ref, of its files only
    uncommitted: Uncommitted = _CLEAN
    changed: frozenset[str] | None = None  # committed or not; None where that cannot be told
    last_change: float = 0
    may_be_merged: bool = False
    is_merged: bool = False  # known once it is `settled`
    landed_elsewhere: bool = False  # a handoff of it was resumed, and has landed


def measure(repo: Repo, config: Config, places: Sequence[Place], scans: Scans) -> list[Measured]:
    pairs = {pair for place in places for pair in _pairs(place)}
    apart = distances(repo, pairs | {_own_pair(place) for place in places if any(_pairs(place))})
    # Of unrelated histories, as in a shallow clone, only the files can be compared.
    forks = {pair: apart[pair].fork or pair[1] for pair in pairs}
    sides = {(forks[pair], pair[0]) for pair in pairs}
    sides |= {(forks[pair], pair[1]) for place in places if place.path for pair in _pairs(place)}
    changes = {
        side: {change.path: change for change in listed}
        for side, listed in changes_between(repo, sides).items()
    }
    files_of = cache(partial(tree_entries, repo))
    times = commit_times(repo, {place.tip for place in places if place.path and place.tip})

    def both_sides(pair: Pair) -> tuple[Mapping[str, Change], Mapping[str, Change]]:
        own, theirs = (changes.get((forks[pair], side)) for side in pair)
        if theirs is None:  # for hundreds of old branches, the target's whole diffs are too much
            theirs = _changed_too(own, files_of(pair[1])) if own else {}
        return own or {}, theirs

    def may_be_merged(pair: Pair) -> bool:
        """A squash changes every file that the work did. Only then is a trial merge worth it."""
        if not (apart[pair].ahead and apart[pair].behind):
            return not apart[pair].ahead
        own, theirs = both_sides(pair)
        return all(path in theirs or config.in_state_dir(path) for path in own)

    def measured(place: Place) -> Measured:
        result = Measured(place)
        if pair := next(_pairs(place), None):
            (own, theirs), (ahead, behind, _) = both_sides(pair), apart[_own_pair(place)]
            time = place.ref.time if place.ref else times.get(pair[0], 0) * bool(ahead)
            result = Measured(place, ahead, behind, own, theirs, _CLEAN, frozenset(own), time)
            result = result._replace(landed_elsewhere=_has_landed_elsewhere(repo, place))
        return _with_uncommitted(result, scans) if place.is_readable else result

    def with_doubt(result: Measured) -> Measured:
        place, is_clean = result.place, all(map(config.in_state_dir, result.uncommitted.paths))
        is_possible = is_clean and _may_have_work(place) and any(map(may_be_merged, _pairs(place)))
        return result._replace(may_be_merged=is_possible)

    return [with_doubt(measured(place)) for place in places]


def settled(repo: Repo, config: Config, results: Sequence[Measured]) -> list[Measured]:
    """With `is_merged`. That may take trial merges, so ask only where the answer is needed."""
    doubtful = [each.place for each in results if each.may_be_merged]
    merged = _merged(repo, config, doubtful) if doubtful else []
    merged += [each.place for each in results if each.landed_elsewhere and each.place.ref]
    return [each._replace(is_merged=each.place in merged) for each in results]


def _has_landed_elsewhere(repo: Repo, place: Place) -> bool:
    from lts_ci.tasks.resumed import landed_elsewhere, landed_handoffs

    if tree := place.task and place.task.worktree:
        return any(landed_elsewhere(repo, tree, target) for _, target in _pairs(place))
    return bool(place.ref and place.ref.is_handoff) and any(
        each.commit == tip
        for tip, target in _pairs(place)
        for each in landed_handoffs(repo, target, tip)
    )


def _changed_too(own: Mapping[str, Change], target: Mapping[str, Entry]) -> dict[str, Change]:
    changes = {}
    for path, old_mode, _, old_oid, _, _ in own.values():
        mode, oid = target.get(path, (ABSENT, "0" * len(old_oid)))
        if (mode, oid) != (old_mode, old_oid):
            status = "D" if mode == ABSENT else "A" if old_mode == ABSENT else "M"
            changes[path] = Change(path, old_mode, mode, old_oid, oid, status)
    return changes


def _pairs(place: Place) -> Iterator[Pair]:
    return ((place.tip, target.commit) for target in place.targets if place.tip)


def _own_pair(place: Place) -> Pair:
    """A handoff is a snapshot on top of the work's commits, and counts as none of them."""
    tip, target = next(_pairs(place))
    ref = place.ref
    return (ref.parent if ref and ref.is_handoff and ref.parent else tip), target


def _with_uncommitted(result: Measured, scans: Scans) -> Measured:
    root = str(result.place.path)
    try:
        uncommitted = scans[root].result()
    except (LtsError, OSError) as error:  # one agent's broken worktree hides no other
        return result._replace(place=result.place._replace(is_readable=False, problem=str(error)))
    changed, newest = {*result.committed, *uncommitted.paths}, result.last_change
    for path in uncommitted.paths:
        with suppress(OSError):
            newest = max(newest, os.lstat(f"{root}/{path}").st_mtime)
        # An edit may take a committed change back, and an unfinished merge brings the target's.
        if change := result.incoming.get(path):
            changed -= _if_it_is(root, path, change.mode, change.oid)
        elif change := result.committed.get(path):
            changed -= _if_it_is(root, path, change.old_mode, change.old_oid)
    return result._replace(uncommitted=uncommitted, changed=frozenset(changed), last_change=newest)


def _if_it_is(root: str, path: str, mode: str, oid: str) -> set[str]:
    from lts_ci.git.proof import has_content

    full = f"{root}/{path}"
    is_same = not os.path.lexists(full) if mode == ABSENT else has_content(full, oid)
    return {path} if is_same else set()


def _may_have_work(place: Place) -> bool:
    tree = place.task and place.task.worktree
    return not (tree and place.tip == tree.start)


def _merged(repo: Repo, config: Config, places: list[Place]) -> list[Place]:
    """Those that have work, all of which a target holds. A task is judged as `task list` does."""
    from lts_ci.git.merged import compare
    from lts_ci.git.reflogs import moves
    from lts_ci.tasks.overview import branch_states, state_globs

    states = branch_states([place.task for place in places if place.task])
    others = [place for place in places if not place.task]
    asked: dict[str, set[str]] = {}
    for tip, target in (pair for place in others for pair in _pairs(place)):
        asked.setdefault(target, set()).add(tip)
    held: set[str] = set()
    for target, tips in asked.items():
        results = compare(repo, target, tips - held, state_globs(config))
        held.update(tip for tip, result in results.items() if result.is_held)
    # A worktree that has only just been made lacks nothing either.
    logs = moves(repo, {p.branch for p in others if p.path and p.branch and p.tip in held})
    unused = {name for name in logs if not any(m.action.startswith("commit") for m in logs[name])}

    def is_merged(place: Place) -> bool:
        if place.task:
            return states[place.task.id].merged
        is_unused = place.path and place.branch in (None, *unused)
        return place.tip in held and not is_unused

    return list(filter(is_merged, places))
