"""The difference between two trees, for a person to read."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from lts_ci.git.changes import RAW_FORMAT, parse_raw
from lts_ci.git.repo import Repo, split_nul

_STATS = ("diff-tree", "-r", *RAW_FORMAT, "--numstat")


class FileStat(NamedTuple):
    path: str
    status: str
    added: int | None  # lines; None for a binary file
    deleted: int | None


def file_stats(repo: Repo, old: str, new: str) -> list[FileStat]:
    return _stats(deque(split_nul(repo.run(*_STATS, old, new, "--"))))


def commit_stats(repo: Repo, pairs: Sequence[tuple[str, str]]) -> list[list[FileStat]]:
    """`file_stats` of each (old, new) pair of commit ids, through one git process."""
    asked = "".join(f"{new} {old}\n" for old, new in pairs).encode()
    records = deque(split_nul(repo.run(*_STATS, "--stdin", "--always", stdin=asked)))
    answers = []
    for _ in pairs:
        records.popleft()  # the commit's id
        answers.append(_stats(records))
    return answers


def _stats(records: deque[str]) -> list[FileStat]:
    """Takes one difference off `records`: first each file's status, then each one's counts."""
    raw = []
    while records and records[0].startswith(":"):
        raw += [records.popleft(), records.popleft()]
    stats = []
    for change in parse_raw(raw):
        added, deleted = (None if n == "-" else int(n) for n in records.popleft().split("\t")[:2])
        stats.append(FileStat(change.path, change.status, added, deleted))
    return stats


def patch(repo: Repo, old: str, new: str) -> str:
    readable = repo.using("core.quotePath=false")
    return readable.run("diff-tree", "-r", "-p", "-M", old, new).decode(errors="replace")
