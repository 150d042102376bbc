"""A scratch copy of the index, and putting one in the real one's place."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress

from lts_ci.git.changes import Change
from lts_ci.git.listing import Entry, index_entries
from lts_ci.git.repo import GitError, Repo, join_nul

_SCRATCH = "lts-index-"
_PENDING = "lts-next-index-"
_PUT = ("update-index", "-z", "--index-info")


class ScratchIndex:
    """Only one process may have these in a git folder at a time: hold its lock."""

    def __init__(self, repo: Repo, name: str, copy_of: str | None) -> None:
        self.path = os.path.join(repo.git_dir, _SCRATCH + name)
        self.repo = repo.using("core.splitIndex=false", GIT_INDEX_FILE=self.path)
        self._real = repo
        self._original: tuple[int, ...] = ()
        self.copied_at = 0  # by the file system's clock, in nanoseconds
        if copy_of and os.path.exists(copy_of):
            # Git distrusts the entries that are as new as the index, so the copy keeps its age.
            self._original = _identity(copy_of)
            try:
                os.link(copy_of, self.path)  # as good as a copy: git never edits an index in place
            except OSError:
                import shutil

                shutil.copy2(copy_of, self.path)
            self.copied_at = os.stat(self.path).st_ctime_ns

    @classmethod
    def of(cls, repo: Repo) -> ScratchIndex:
        return cls(repo, "main", os.path.join(repo.git_dir, "index"))

    def fork(self, name: str) -> ScratchIndex:
        return ScratchIndex(self._real, name, self.path)

    def follow_monitor(self) -> bool:
        """From now on git asks the user's `core.fsmonitor` what has changed, if that is set."""
        question = ("config", "--type=bool-or-str", "--get", "core.fsmonitor")
        if self.repo.with_monitor().ask(*question) in (None, "false"):
            return False
        # Git may then outlive our lock, so it gets a file that no later process uses.
        own = self.fork(f"monitored-{os.urandom(4).hex()}")
        self.path, self.repo = own.path, own.repo.with_monitor()
        return True

    def put(self, entries: Mapping[str, Entry]) -> None:
        """Set entries, with no flags and no cached file times. The mode ABSENT removes one."""
        if entries:
            self.repo.run(*_PUT, stdin=_records(entries))

    def start_adding(self, paths: Iterable[str]) -> Callable[[], bytes]:
        """Take these files, literally named, as they are on disk. Call the result to wait."""
        with open(f"{self.path}.paths", "w+b") as listed:
            listed.write(join_nul(paths))
            listed.seek(0)
            options = ("--add", "--remove", "--replace", "-z", "--stdin")
            return self.repo.start("update-index", *options, stdin=listed).output

    def check_out(self, prefix: str = "") -> None:
        """Write every entry as a file, over what is there."""
        whole = self.repo.using("core.sparseCheckout=false")
        whole.run("checkout-index", "--force", "--all", f"--prefix={prefix}")

    def discard(self) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self.path)

    def is_settled(self) -> bool:
        """Git rereads files from the second of the index's writing, so an early refresh is vain."""
        return bool(self._original) and self.copied_at - self._original[-1] > 2 * 10**9

    def was_rewritten(self) -> bool:
        return os.path.exists(self.path) and _identity(self.path)[1:] != self._original[1:]

    def install(self, commit: str, move_branch: Callable[[], bool] = lambda: True) -> bool:
        """Under git's own index lock, move the branch to `commit` and become the real index.

        The lock has the content of a file that names `commit`. After a crash that proves that the
        lock is ours, and tells `finish_install` whether to go on or back.
        """
        index = os.path.join(self._real.git_dir, "index")
        pending = os.path.join(self._real.git_dir, _PENDING + commit)
        os.replace(self.path, pending)
        try:
            _lock_with(pending, f"{index}.lock", spare=self.path)
        except OSError:
            os.unlink(pending)
            return False
        moved = False
        # An interrupt leaves the lock, for `finish_install` to see which way the branch went.
        with suppress(GitError):
            moved = _identity(index) == self._original and move_branch()
        _release(index, keep=moved)
        os.unlink(pending)
        return moved


def put_in_index(repo: Repo, changes: Iterable[Change]) -> None:
    """Stage these in the real index."""
    records = (f"{change.mode} {change.oid}\t{change.path}" for change in changes)
    repo.run(*_PUT, stdin=join_nul(records))


def store_files(
    repo: Repo, paths: Collection[str], indexed: Mapping[str, Entry], passes: Callable[[str], bool]
) -> dict[str, Entry]:
    """Write the files that pass as `git add` would, through an index of just these.

    Git goes by a file's `indexed` entry for its mode and line ends. It may reject some files.
    """
    index = ScratchIndex(repo, "files", None)
    putting = index.repo.start(*_PUT) if indexed and paths else None  # starts up meanwhile
    try:
        if not (wanted := set(filter(passes, paths))):
            return {}
        if putting:
            attributes = (path for path in indexed if path.rpartition("/")[2] == ".gitattributes")
            needed = (*attributes, *wanted.intersection(indexed))
            putting.output(_records({path: indexed[path] for path in needed}))
    finally:
        if putting:
            putting.abandon()
    wanted.difference_update(_add(index, sorted(wanted)))
    return {path: entry for path, entry in index_entries(index.repo).items() if path in wanted}


def _records(entries: Mapping[str, Entry]) -> bytes:
    return join_nul(f"{mode} {oid}\t{path}" for path, (mode, oid) in sorted(entries.items()))


def _add(index: ScratchIndex, paths: list[str]) -> list[str]:
    """Gives the paths that git rejects."""
    try:
        index.start_adding(paths)()
    except GitError:
        if half := len(paths) // 2:
            return _add(index, paths[:half]) + _add(index, paths[half:])
        # A filter or an encoding may reject one file. If this fails too, it is the disk.
        index.repo.run("hash-object", "-w", "--no-filters", "--", *paths)
        return paths
    return []


def is_locked(git_dir: str) -> bool:
    return os.path.lexists(os.path.join(git_dir, "index.lock"))


def interrupted_installs(git_dir: str) -> list[str]:
    return [name for name in os.listdir(git_dir) if name.startswith(_PENDING)]


def finish_install(repo: Repo) -> None:
    """Bring the index in line with the branch, after a process died in `install`."""
    index = os.path.join(repo.git_dir, "index")
    for name in interrupted_installs(repo.git_dir):
        pending = os.path.join(repo.git_dir, name)
        if is_locked(repo.git_dir) and _is_copy(pending, f"{index}.lock"):
            # No commit can start without the index lock, so these locks are ours too.
            branch = os.path.join(repo.common_dir, "refs", "heads", repo.branch() or "")
            for lock in (f"{branch}.lock", os.path.join(repo.git_dir, "HEAD.lock")):
                with suppress(FileNotFoundError, NotADirectoryError):
                    os.unlink(lock)
            _release(index, keep=repo.commit_id("HEAD") == name.removeprefix(_PENDING))
        os.unlink(pending)


def sweep(git_dir: str) -> None:
    """Delete scratch indexes, those of a process that died too."""
    with suppress(FileNotFoundError):
        for name in os.listdir(git_dir):
            if name.startswith(_SCRATCH):
                os.unlink(os.path.join(git_dir, name))


def is_sound(git_dir: str) -> bool:
    """A crash leaves an index missing or empty."""
    try:
        with open(os.path.join(git_dir, "index"), "rb", buffering=0) as file:
            return file.read(4) == b"DIRC"
    except FileNotFoundError:
        return False


def is_whole(index: str) -> bool:
    """Whether it ends in its checksum, or in the zeros that `index.skipHash` writes."""
    import hashlib

    with open(index, "rb") as file:
        data = memoryview(file.read())
    return data[-20:] == bytes(20) or any(
        digest(data[:-size]).digest() == data[-size:]
        for digest, size in ((hashlib.sha1, 20), (hashlib.sha256, 32))
    )


def _lock_with(content: str, lock: str, spare: str) -> None:
    """Raises FileExistsError if git holds the lock."""
    try:
        os.link(content, lock)
    except FileExistsError:
        raise
    except OSError:  # this file system has no hard links
        import shutil

        shutil.copy2(content, spare)
        os.close(os.open(lock, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o666))
        os.replace(spare, lock)


def _is_copy(path: str, other: str) -> bool:
    import filecmp

    return _identity(path)[1:] == _identity(other)[1:] and filecmp.cmp(path, other, shallow=False)


def _identity(path: str) -> tuple[int, ...]:
    status = os.stat(path)
    return status.st_ino, status.st_size, status.st_mtime_ns


def _release(index: str, keep: bool) -> None:
    lock = f"{index}.lock"
    # Renaming one link to a file over another does nothing, and would leave the lock.
    if keep and not (os.path.exists(index) and os.path.samefile(lock, index)):
        os.replace(lock, index)
    else:
        os.unlink(lock)
