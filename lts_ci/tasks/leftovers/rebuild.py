"""Letting go of held-back content that only our refs still reach.

A leftover stands on the user's commits. Once the user has rewritten a secret out of those, the
leftover is rebuilt without it, and the original goes into a private bundle.
"""

import os
import re
from contextlib import suppress

from lts_ci.errors import LtsError
from lts_ci.git.changes import tree_changes
from lts_ci.git.commits import commit_tree, move_ref, read_commit, unattended
from lts_ci.git.head import read_small_file
from lts_ci.git.listing import Entry
from lts_ci.git.objects import Objects
from lts_ci.git.repo import Repo
from lts_ci.git.trees import Patcher
from lts_ci.git.worktrees import reached_only_by, write_bundle
from lts_ci.system.home import lts_home
from lts_ci.tasks.saving.leftover_refs import (
    BASE_TRAILER,
    NUMBERS,
    PREFIX,
    Leftover,
    list_leftovers,
)

_CLEARED = "cleared"  # the commits that have been judged, and add nothing that is held back
_JUDGED_AT_ONCE = 200  # so that rewriting a long history does not stall one turn


def release_held_back(repo: Repo, home: str | None = None) -> dict[str, str]:
    """Gives the bundle of each ref that was rebuilt. A failure leaves the rest to the next turn."""
    if not os.path.isdir(numbers := f"{repo.common_dir}/{NUMBERS}"):
        return {}
    rebuilt: dict[str, str] = {}
    with suppress(LtsError, OSError):
        shared = unattended(Repo.of_git_dir(repo.common_dir))
        if not _unjudged(numbers, reached_only_by(shared, PREFIX, roughly=True)):
            return {}
        parents = reached_only_by(shared, PREFIX)
        if tainted := _tainted(shared, numbers, parents):
            from lts_ci.tasks.attic import Attic, checkout_name

            leftovers = [
                each for each in list_leftovers(shared, turns_too=True) if each.commit in tainted
            ]
            attic = Attic(home or lts_home(), checkout_name(shared.root.removesuffix("/.git")))
            bundle = attic.place_for_extra(f"commits/{min(tainted)[:12]}.bundle")
            write_bundle(shared, bundle, [each.ref for each in leftovers])
            for leftover in leftovers:
                _rebuild(shared, leftover, parents)
                rebuilt[leftover.ref] = bundle
    return rebuilt


def _unjudged(folder: str, parents: dict[str, list[str]]) -> set[str]:
    tips = parents.keys() - {oid for listed in parents.values() for oid in listed}
    ours = tips.union(*(parents[tip][1:] for tip in tips))  # judged when they were made
    return parents.keys() - ours - set(read_small_file(folder, _CLEARED).split())


def _tainted(repo: Repo, folder: str, parents: dict[str, list[str]]) -> set[str]:
    """Those of the commits whose history among them adds held-back content."""
    if not (unjudged := _unjudged(folder, parents)):
        return set()
    from lts_ci.tasks.leftovers.strays import adds_held_back

    tainted: set[str] = set()
    allowance = _JUDGED_AT_ONCE
    with Objects(repo) as objects, open(f"{folder}/{_CLEARED}", "a", encoding="ascii") as cleared:
        for oid in reversed(parents):  # the oldest first
            if not tainted.isdisjoint(parents[oid]):
                tainted.add(oid)
            elif oid in unjudged and allowance:
                allowance -= 1
                if adds_held_back(repo, objects, oid, next(iter(parents[oid]), None)):
                    tainted.add(oid)
                else:
                    cleared.write(f"{oid}\n")
    return tainted


def _rebuild(repo: Repo, leftover: Leftover, parents: dict[str, list[str]]) -> None:
    """The same trees less what is held back, on the newest commit that other refs keep."""
    from lts_ci.tasks.leftovers.strays import judged_changes

    base: str | None = leftover.commit
    while base in parents:
        base = next(iter(parents[base]), None)
    with Objects(repo) as objects:

        def copy(oid: str, on: list[str | None], message: str) -> str:
            judged = judged_changes(repo, objects, base, tree_changes(repo, base, oid))
            kept = {c.path: Entry(c.mode, c.oid) for c, reason in judged if not reason}
            with Patcher(repo, base, kept) as patcher:
                tree = patcher.tree(kept)
            objects.verify([tree])
            return commit_tree(repo, tree, on, message)

        old = read_commit(objects, leftover.commit)
        first = copy(old.parents[0], [base], "Rewritten commits, less what is held back\n")
        rest = [copy(oid, [first], read_commit(objects, oid).message) for oid in old.parents[1:]]
        message = old.message
        if old.trailer(BASE_TRAILER) in parents:
            message = re.sub(rf"(?m)^{BASE_TRAILER}:.*", f"{BASE_TRAILER}: {base or ''}", message)
        new = copy(leftover.commit, [first, *rest], message)
    move_ref(repo, leftover.ref, new, leftover.commit, "lts: rebuilt without held-back content")
