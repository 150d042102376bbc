"""Handoffs that were resumed and then landed. The landing's message names them.

Their content cannot show it: whoever resumes the work goes on to change it.
"""

import re
from collections.abc import Iterable

from lts_ci.git.ancestry import known_commits
from lts_ci.git.history import messages_with
from lts_ci.git.repo import Repo
from lts_ci.tasks.model import Worktree

TRAILER = "Lts-Resumed"
_MARK = r"((?:[0-9a-f]{24})?[0-9a-f]{40}) ([\w.-]{1,20})"  # a handoff's commit, and its task


def marks(texts: Iterable[object]) -> list[str]:
    """Those that are well formed. They come from another machine, and go into a message."""
    return [each for each in map(str, texts) if re.fullmatch(_MARK, each, re.ASCII)]


def landed_handoffs(repo: Repo, target: str, beyond: str) -> dict[str, str]:
    """Each one's task, for the commits of `target` that `beyond` lacks. The newest is first."""
    # A forge may indent or quote the message in its squash.
    line = rf"(?m)^[ \t>*-]*+{TRAILER}: {_MARK}\s*?$"
    messages = messages_with(repo, target, [beyond], TRAILER)
    return dict(pair for message in messages for pair in reversed(re.findall(line, message)))


def landed_part(repo: Repo, tree: Worktree, tip: str, target: str) -> str | None:
    """The latest handoff that the task made or came from, of those that landed from elsewhere."""
    if not (landed := landed_handoffs(repo, target, tip)):
        return None
    own = [commit for commit, task in landed.items() if task == tree.task]
    earlier = [mark.split()[0] for mark in reversed(tree.resumed)]
    return next(iter(known_commits(repo, [*own, *filter(landed.__contains__, earlier)])), None)
