"""Handoffs that were resumed and then landed. The landing's message names them.

Their content cannot show it: whoever resumes the work goes on to change it.
"""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from lts_ci.git.ancestry import known_objects
from lts_ci.git.history import commits_with
from lts_ci.git.repo import Repo
from lts_ci.tasks.model import Worktree
from lts_ci.tasks.saving.leftover_refs import TASK_TRAILER

TRAILER = "Lts-Resumed"
LEASES = "lts-handoffs"  # in the git folder: the values that this clone pushed or resumed
_MARK = r"((?:[0-9a-f]{24})?[0-9a-f]{40}) ([\w.-]{1,20})"  # a handoff's commit, and its task
_LINE = r"(?m)^[ \t>*-]*+{}\s*?$"  # a forge may indent or quote the message in its squash


class LandedHandoff(NamedTuple):
    commit: str
    task: str  # that made it
    landing: str
    landed_by: list[str]  # tasks


def marks(texts: Iterable[object]) -> list[str]:
    """Those that are well formed. They come from another machine, and go into a message."""
    return [each for each in map(str, texts) if re.fullmatch(_MARK, each, re.ASCII)]


def landed_handoffs(repo: Repo, target: str, beyond: str) -> list[LandedHandoff]:
    """Those that the commits of `target` name, newest first. A reverted landing names none."""
    landed = [
        LandedHandoff(
            commit, task, oid, re.findall(_LINE.format(rf"{TASK_TRAILER}: (\S+)"), message)
        )
        for oid, message in commits_with(repo, target, [beyond], TRAILER)
        for commit, task in reversed(re.findall(_LINE.format(f"{TRAILER}: {_MARK}"), message))
    ]
    reverts = commits_with(repo, target, [beyond], "reverts commit") if landed else ()
    undone = tuple(
        oid for _, said in reverts for oid in re.findall(r"reverts commit ([0-9a-f]{7,})", said)
    )
    return [each for each in landed if not each.landing.startswith(undone)]


def landed_elsewhere(repo: Repo, tree: Worktree, target: str) -> LandedHandoff | None:
    """A handoff that the task made or came from, and that another task has landed."""
    if not os.path.isdir(f"{tree.common_dir}/{LEASES}"):
        return None
    earlier = {mark.split()[0] for mark in tree.resumed}
    for each in landed_handoffs(repo, target, tree.start):
        if tree.task not in each.landed_by and (each.task == tree.task or each.commit in earlier):
            return each
    return None


def has_nothing_more(repo: Repo, tip: str, handoff: str) -> bool:
    """Whether `tip` has just the files of the handoff, or of the commit that it stood on."""
    trees = known_objects(repo, [tip, handoff, f"{handoff}^"], "^{tree}")
    return trees[tip] in (trees.get(handoff), trees.get(f"{handoff}^"))
