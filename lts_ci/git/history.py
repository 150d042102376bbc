"""Reading many commits through one git process.

Only plumbing is used: `git log` changes what it prints with the user's settings.
"""

import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import IO, Any, NamedTuple

from lts_ci.git.changes import RAW_FORMAT, Change
from lts_ci.git.repo import GitError, Repo, Running

# With its defaults, git alone takes hundreds of megabytes on a long history.
SMALL_CACHES = (
    "core.deltaBaseCacheLimit=8m",
    "core.packedGitWindowSize=1m",
    "core.packedGitLimit=16m",
)
_UNPUSHED = ("--not", "--remotes")
_DIFF_TREE = ("diff-tree", "--stdin", "-r", "--root", "--always", "--encoding=UTF-8", *RAW_FORMAT)


class LogEntry(NamedTuple):
    id: str
    changes: list[Change]
    is_merge: bool
    message: str


def commit_ids(
    repo: Repo,
    tips: Iterable[str],
    excluded: Iterable[str] = (),
    *options: str,
    pathspecs: Sequence[str] = (),
) -> list[str]:
    """What `tips` reach and `excluded` do not, newest first. Only `git/` passes `options`."""
    return ids_in(start_walk(repo, tips, excluded, *options, pathspecs=pathspecs))


def start_walk(
    repo: Repo,
    tips: Iterable[str],
    excluded: Iterable[str],
    *options: str,
    pathspecs: Sequence[str] = (),
) -> Running:
    """`commit_ids` in the background, for `ids_in`."""
    limit = ("--full-history", "--", *pathspecs) if pathspecs else ("--",)
    asked = "".join(f"{line}\n" for line in (*tips, *(f"^{each}" for each in excluded))).encode()
    return repo.using(*SMALL_CACHES).start("rev-list", "--stdin", *options, *limit).feed(asked)


def ids_in(walk: Running) -> list[str]:
    return os.fsdecode(walk.output()).splitlines()


def commit_parents(
    repo: Repo, tips: Iterable[str], excluded: Iterable[str], *options: str
) -> dict[str, list[str]]:
    """The commits of `commit_ids`, each with its parents."""
    lines = commit_ids(repo, tips, excluded, "--parents", *options)
    return {commit: parents for commit, *parents in map(str.split, lines)}


def oldest_own_commit(repo: Repo, tip: str, target: str) -> str | None:
    return next(reversed(commit_ids(repo, [tip], [target], "--first-parent")), None)


def newest_merge(repo: Repo, tip: str, target: str) -> str | None:
    """Of those that were made on the branch, and that `target` lacks."""
    options = ("--first-parent", "--merges", "-1")
    return next(iter(commit_ids(repo, [tip], [target], *options)), None)


def unpushed_ids(
    repo: Repo, tips: Iterable[str], excluded: Iterable[str], pathspecs: Sequence[str] = ()
) -> list[str]:
    """The commits of `commit_ids` that no remote branch has."""
    return commit_ids(repo, tips, excluded, *_UNPUSHED, pathspecs=pathspecs)


def unpushed_parents(repo: Repo, tip: str, excluded: Iterable[str]) -> dict[str, list[str]]:
    return commit_parents(repo, [tip], excluded, *_UNPUSHED)


def parents_not_on_remote(
    repo: Repo, tip: str, remote: str, excluded: Iterable[str]
) -> dict[str, list[str]]:
    return commit_parents(repo, [tip], excluded, "--not", f"--remotes={remote}")


def has_unpushed_change(repo: Repo, tips: list[str], excluded: list[str], *pathspecs: str) -> bool:
    return bool(commit_ids(repo, tips, excluded, "-1", *_UNPUSHED, pathspecs=pathspecs))


def any_tip_mentions(repo: Repo, tips: list[str], path: str, word: str) -> bool:
    """Whether the file at `path` holds `word` in one of the commits."""
    batches = (tips[start : start + 200] for start in range(0, len(tips), 200))
    return any(repo.ask("grep", "-lF", word, *batch, "--", f":/{path}") for batch in batches)


def is_on_another_remote_branch(repo: Repo, commit: str, branch: str) -> bool:
    others = (f"--exclude=*/{branch}", "--exclude=*/HEAD", "--remotes")
    return not commit_ids(repo, [commit], (), "-1", "--not", *others)


def reaches_root_commit(repo: Repo, tip: str, excluded: Iterable[str]) -> bool:
    return bool(commit_ids(repo, [tip], excluded, "--max-parents=0"))


def non_merge_ids(repo: Repo, tip: str, excluded: Iterable[str], limit: int | None) -> list[str]:
    return commit_ids(repo, [tip], excluded, "--no-merges", f"--max-count={limit or -1}")


def commits_with(
    repo: Repo, tip: str, excluded: Iterable[str], word: str
) -> Iterator[tuple[str, str]]:
    """The id and message of each commit whose message holds `word`, in any case."""
    ids = commit_ids(repo, [tip], excluded, "-i", f"--grep={word}")
    return ((commit.id, commit.message) for commit in read_commits(repo, ids))


def read_commits(repo: Repo, ids: Sequence[str], first_parent: bool = False) -> Iterator[LogEntry]:
    """Each commit with its changes.

    A merge has only its own changes, those that no parent had, each once for every parent. With
    `first_parent` it has all that it brought to that parent.
    """
    if not ids:
        return
    merges = "--diff-merges=first-parent" if first_parent else "-c"
    buffered = repo.using(*SMALL_CACHES, GIT_FLUSH="0")
    process: Any = buffered.start(*_DIFF_TREE, merges, "--format=%H %P%x00%B").process
    feeder = threading.Thread(target=_feed, args=(process.stdin, ids), daemon=True)
    feeder.start()
    unread = len(ids)
    with process:
        try:
            for commit in _parse(_records(process.stdout)):
                unread -= 1
                yield commit
            stderr = " ".join(process.stderr.read().decode(errors="replace").split())[-600:]
            if process.wait() or unread:
                hint = "Run `git fsck`, and fetch again what is missing."
                raise GitError("git-failed", f"Git cannot read the history: {stderr}", hint)
        finally:
            process.kill()
            feeder.join()


def _feed(stream: IO[bytes], ids: Sequence[str]) -> None:
    with suppress(BrokenPipeError), stream:  # the reader reports why git stopped
        stream.writelines(f"{each}\n".encode() for each in ids)


def _records(stream: IO[bytes]) -> Iterator[str]:
    unfinished: list[bytes] = []
    while chunk := stream.read(1 << 16):
        whole, separator, rest = chunk.rpartition(b"\0")
        if separator:
            yield from os.fsdecode(b"".join([*unfinished, whole])).split("\0")
            unfinished = []
        unfinished.append(rest)


def _parse(records: Iterator[str]) -> Iterator[LogEntry]:
    """Records come in pairs: ids and a message, or modes and ids and a path."""
    commit = None
    for record in records:
        head = record.lstrip("\n")
        if commit and head.startswith(":"):
            commit.changes.extend(_changes(head.lstrip(":").split(" "), next(records, "")))
        elif head:
            if commit:
                yield commit
            commit_id, *parents = head.split()
            commit = LogEntry(commit_id, [], len(parents) > 1, next(records, ""))
    if commit:
        yield commit


def _changes(columns: list[str], path: str) -> list[Change]:
    """The columns are the parents' modes and ours, the ids likewise, and a status per parent."""
    if len(columns) == 5:
        return [Change(path, *columns)]
    sides = len(columns) // 2
    modes, oids, statuses = columns[:sides], columns[sides:-1], columns[-1]
    return [
        Change(path, modes[parent], modes[-1], oids[parent], oids[-1], status)
        for parent, status in enumerate(statuses)
    ]
