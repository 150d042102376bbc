"""A look at every worktree and branch of a repository. It writes nothing, and takes no lock."""

import os
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

from lts_ci.git.ancestry import BRANCHES, FETCHED_HANDOFFS, HANDOFFS, branch_name
from lts_ci.git.repo import Repo, split_nul

_REMOTE_BRANCHES = "refs/remotes/"
_SCANS_AT_ONCE = 8


class Ref(NamedTuple):
    name: str
    commit: str
    time: int
    parent: str  # the first one; empty for a root commit
    upstream: str
    is_alias: bool

    @property
    def is_handoff(self) -> bool:
        return self.name.startswith((HANDOFFS, FETCHED_HANDOFFS))

    @property
    def is_branch(self) -> bool:
        return self.name.startswith(BRANCHES)

    @property
    def short_name(self) -> str:
        """The branch's or the handoff's own name, without the remote's."""
        if self.name.startswith((BRANCHES, HANDOFFS)):
            return branch_name(self.name).removeprefix(HANDOFFS)
        below = self.name.removeprefix(FETCHED_HANDOFFS).removeprefix(_REMOTE_BRANCHES)
        return below.partition("/")[2] or below


class Uncommitted(NamedTuple):
    paths: list[str]
    ignored: list[str]  # a folder stands for all that is in it
    has_conflicts: bool


Scans = Mapping[str, Future[Uncommitted]]


def list_tips(repo: Repo) -> dict[str, Ref]:
    """The branches, here and on remotes, and the handoffs."""
    fields = "%(refname) %(objectname) %(committerdate:unix) %(upstream) %(symref) %(parent)"
    prefixes = (BRANCHES, _REMOTE_BRANCHES, HANDOFFS, FETCHED_HANDOFFS)
    lines = repo.text("for-each-ref", f"--format={fields}", *prefixes).split("\n")
    return {
        name: Ref(name, commit, int(time), parent, upstream, bool(alias))
        for name, commit, time, upstream, alias, parent, *_ in (
            line.split(" ") for line in lines if line
        )
        if time  # it is a commit
    }


def _scan(path: str) -> Uncommitted:
    options = ("-z", "--no-renames", "--untracked-files=all", "--ignored=matching")
    repo = Repo(path).using("core.preloadIndex=false")  # the scans have the cores already
    listed = repo.run("status", "--porcelain", "--no-branch", "--no-ahead-behind", *options)
    records = [(record[:2], record[3:].rstrip("/")) for record in split_nul(listed)]
    return Uncommitted(
        [path for code, path in records if code != "!!"],
        [path for code, path in records if code == "!!"],
        any("U" in code or code in ("AA", "DD") for code, _ in records),
    )


@contextmanager
def scanning(paths: Iterable[str]) -> Iterator[Scans]:
    """The worktrees' uncommitted changes, which git finds while the block runs."""
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _SCANS_AT_ONCE))
    try:
        yield {path: pool.submit(_scan, path) for path in paths}
    finally:
        pool.shutdown(cancel_futures=True)
