"""What history did to single files: when they changed, and which commits added or deleted them."""

import posixpath
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from lts_ci.git.ancestry import fork_of
from lts_ci.git.changes import RAW_FORMAT, Change, parse_raw, tree_changes
from lts_ci.git.history import commit_ids, read_commits
from lts_ci.git.repo import Repo, split_nul

_MOST_PATHSPECS = 50  # git tries each of them on every commit


class LoggedCommit(NamedTuple):
    id: str
    time: str
    subject: str


def is_committed(repo: Repo, path: str, data: bytes) -> bool:
    """Whether HEAD holds `data` at `path`, line ends aside. No index entry or mtime is trusted."""
    committed = None if path.startswith("../") else version_at(repo, "HEAD", path)
    return committed is not None and committed.splitlines() == data.splitlines()


def commits_after(repo: Repo, path: str, since: datetime | None) -> list[LoggedCommit]:
    """The commits after the last one that changed `path`, newest first; none before `since`."""
    if path.startswith("../") or not repo.commit_id("HEAD"):
        return []
    # Without this, a file that was never committed is looked for in the whole history.
    limits = [f"--max-age={since.timestamp():.0f}"] if since else []
    last = repo.text("rev-list", "-1", *limits, "HEAD", "--", f":(literal){path}")
    limits += [f"^{last}"] * bool(last)
    options = ("--no-commit-header", "--encoding=UTF-8", "--format=%H %cI %s")
    log = repo.run("rev-list", *options, "HEAD", *limits)
    rows = (line.decode(errors="replace").split(" ", 2) for line in log.split(b"\n") if line)
    return [LoggedCommit(name, time, subject) for name, time, subject in rows]


def paths_changed_by(repo: Repo, commits: list[LoggedCommit]) -> set[str]:
    names = "".join(f"{commit.id}\n" for commit in commits).encode()
    options = ("--stdin", "--no-commit-id", "--root", "-r", "-z", "--name-only", "--no-renames")
    return set(split_nul(repo.run("diff-tree", *options, stdin=names)))


def uncommitted_paths(repo: Repo) -> set[str]:
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all")
    return {record[3:] for record in split_nul(repo.run("status", *options))}


def tracked_and_new_paths(repo: Repo) -> tuple[list[str], list[str]]:
    """A nested repository is one path. Ignored files are left out."""
    new = repo.start("ls-files", "-z", "--others", "--exclude-standard")
    tracked = split_nul(repo.run("ls-files", "-z", "--cached", "--deduplicate"))
    return tracked, [path.removesuffix("/") for path in split_nul(new.output())]


def is_changed_on(repo: Repo, tip: str, path: str) -> bool:
    """Whether a commit that `tip` has and HEAD lacks changes `path`."""
    return bool(commit_ids(repo, [tip], ["HEAD"], "-1", pathspecs=_pathspecs({path})))


def version_at(repo: Repo, commit: str, path: str) -> bytes | None:
    oid = repo.ask("rev-parse", "-q", "--verify", f"{commit}:{path}")
    return repo.run("cat-file", "-p", oid) if oid else None


def ever_held(repo: Repo, tip: str, excluded: str, blob: str) -> bool:
    """Whether a commit that `tip` has and `excluded` lacks adds or removes this blob."""
    options = (f"--find-object={blob}", "--format=%H", "--no-patch")
    return bool(repo.run("log", "-1", *options, tip, f"^{excluded}", "--"))


def added_by_merging(repo: Repo, target: str, incoming: str) -> list[str]:
    """What `target` lacks, of the files that `incoming` has added or edited since they parted."""
    added = [change.path for change in tree_changes(repo, target, incoming) if change.status == "A"]
    fork = fork_of(repo, target, incoming) if added else target
    if fork == target:
        return added
    changed = {change.path for change in tree_changes(repo, fork, incoming)}
    return [path for path in added if path in changed]


def kept_by_merging(repo: Repo, target: str, incoming: str) -> set[str]:
    """What `target` has gained since they parted, and `incoming` lacks."""
    fork = fork_of(repo, target, incoming)
    if fork == target:
        return set()
    gained = {change.path for change in tree_changes(repo, fork, target) if change.status == "A"}
    return gained & {each.path for each in tree_changes(repo, target, incoming) if each.deleted}


def is_written_after(repo: Repo, tip: str, commit: str, path: str) -> bool:
    """Whether a descendant of `commit`, other than a merge, changes the file."""
    options = ("-1", "--ancestry-path", "--no-merges")
    return bool(commit_ids(repo, [tip], [commit], *options, pathspecs=_pathspecs({path})))


def last_deletions(repo: Repo, tip: str, paths: Collection[str]) -> dict[str, str]:
    """The newest commit in the history of `tip` that deleted each path, for those that one did."""
    deletions: dict[str, str] = {}
    wanted = set(paths)
    ids = commit_ids(repo, [tip], pathspecs=_pathspecs(wanted)) if wanted else []
    for commit in read_commits(repo, ids):
        for change in commit.changes:
            if change.deleted and change.path in wanted:
                deletions.setdefault(change.path, commit.id)
    return deletions


def dated_changes(
    repo: Repo, tips: Collection[str], excluded: Collection[str], paths: set[str]
) -> Iterator[tuple[int, Change]]:
    """What the commits did to `paths`, newest first, each with its commit's time."""
    lines = commit_ids(repo, tips, excluded, "--timestamp", pathspecs=_pathspecs(paths))
    times = {oid: int(time) for time, oid in map(str.split, lines)}
    for commit in read_commits(repo, list(times)):
        yield from ((times[commit.id], each) for each in commit.changes if each.path in paths)


def merges_that_added(
    repo: Repo, tip: str, excluded: Sequence[str], paths: Collection[str]
) -> list[str]:
    """The merges on the first-parent line of `tip` that were the last to add one of `paths`."""
    merges: dict[str, None] = {}
    left = set(paths)
    ids = commit_ids(repo, [tip], excluded, "--first-parent", pathspecs=_pathspecs(left))
    for commit in read_commits(repo, ids, first_parent=True):
        added = left.intersection(change.path for change in commit.changes if change.status == "A")
        left -= added
        if added and commit.is_merge:
            merges[commit.id] = None
    return list(merges)


def _pathspecs(paths: set[str]) -> list[str]:
    covering = paths if len(paths) <= _MOST_PATHSPECS else set(map(posixpath.dirname, paths))
    return [f":(literal){path}" for path in sorted(covering)]


def last_versions(
    repo: Repo, tip: str, target: str, is_wanted: Callable[[str], bool]
) -> dict[str, bytes]:
    """Each wanted file that a commit of `tip` beyond `target` deleted, as it was before that."""
    options = ("--no-merges", "--diff-filter=D", "--format=", "--no-show-signature", *RAW_FORMAT)
    deleted = parse_raw(split_nul(repo.run("log", *options, tip, f"^{target}", "--", "*.md")))
    newest = {change.path: change.old_oid for change in reversed(deleted) if is_wanted(change.path)}
    return {path: repo.run("cat-file", "blob", oid) for path, oid in newest.items()}
