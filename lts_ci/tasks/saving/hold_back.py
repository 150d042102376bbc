"""What must stay out of every commit and ref that we make."""

import os
import re
import stat
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress

from lts_ci.git.changes import GITLINK, SYMLINK, Change
from lts_ci.git.ignored import would_ignore_folder
from lts_ci.git.objects import Objects
from lts_ci.git.repo import Repo
from lts_ci.secrets import is_credentials_file
from lts_ci.tasks.saving.new_secrets import BY_NAME, Baseline, NewSecrets
from lts_ci.tasks.saving.outcome import SecretPlace

SECRET, TOO_LARGE, NESTED = "secret", "too-large", "nested-repository"
COPIED, UNREADABLE = "copied-in", "unreadable"
LINK, STUB = "outside-link", "sandbox-stub"

# Files that do their job by being there, and are read-only when copied from a read-only template.
_MARKER_FILES = (".gitkeep", ".keep", ".nojekyll", "__init__.py", "py.typed")


class Judge:
    """Each method gives the reason to hold a version of a file back, or None."""

    def __init__(
        self,
        repo: Repo,
        objects: Objects,
        base: str | None,
        max_bytes: int,
        deleted: Collection[str],
        copied: Collection[str] = (),
    ) -> None:
        self._repo = repo
        self._objects = objects
        self._base = Baseline(repo, objects, base, max_bytes, deleted)
        self._new_secrets = NewSecrets(repo.root, self._base)
        self._max_bytes = max_bytes
        self._copied = set(copied)
        self._looks: dict[str, tuple[int, ...] | None] = {}
        self.secrets: dict[str, SecretPlace] = {}  # for each path that was given SECRET
        self.conflicted: set[str] = set()  # the paths that gain conflict markers

    def file(self, path: str) -> str | None:
        full = os.path.join(self._repo.root, path)
        try:
            status = os.lstat(full)
            self._looks[path] = _look(status)
            if reason := self._secret(path, self._new_secrets.in_name(path)):
                return reason
            if stat.S_ISLNK(status.st_mode):
                return self._link(path, os.fsencode(os.readlink(full)))
            if _is_stub(path, status) and not self._base.has(path):
                return STUB
            if not stat.S_ISREG(status.st_mode):
                return UNREADABLE
            return self._regular(path, status.st_size, lambda: _read(full, status.st_size))
        except FileNotFoundError:
            self._looks[path] = None
            return None
        except OSError:
            return UNREADABLE

    def blob(self, change: Change) -> str | None:
        path = change.path
        if not change.is_file and change.mode != GITLINK:
            return None
        if reason := self._secret(path, self._new_secrets.in_name(path)):
            return reason
        if change.mode == GITLINK:
            return NESTED
        if change.mode == SYMLINK:
            return self._link(path, self._objects.read(change.oid) or b"")
        size = self._objects.size(change.oid)
        if size == 0 and change.status == "A":
            with suppress(OSError):  # git does not record that a file is read-only
                if _is_stub(path, os.lstat(os.path.join(self._repo.root, path))):
                    return STUB
        return self._regular(path, size, lambda: self._objects.read(change.oid) or b"")

    def touched_since(self, paths: Iterable[str]) -> set[str]:
        """The files that have been written since they were judged."""
        touched = set()
        for path in paths:
            try:
                look = _look(os.lstat(os.path.join(self._repo.root, path)))
            except OSError:
                look = None
            if look != self._looks.get(path, look):
                touched.add(path)
        return touched

    def _regular(self, path: str, size: int, read: Callable[[], bytes]) -> str | None:
        if path in self._copied or size > self._max_bytes:
            if is_credentials_file(path):
                return self._secret(path, BY_NAME)
            return COPIED if path in self._copied else TOO_LARGE
        data = read()
        if reason := self._secret(path, self._new_secrets.in_file(path, data)):
            return reason
        if (conflicts := count_conflicts(data)) and conflicts > count_conflicts(
            self._base.content(path)
        ):
            self.conflicted.add(path)
        return None

    def _link(self, path: str, target: bytes) -> str | None:
        if path in self._copied:
            return COPIED
        if reason := self._secret(path, self._new_secrets.in_text(path, target)):
            return reason
        if self._base.is_link(path):
            return LINK if _leaves(path, target) and not self._left_before(path) else None
        if _leaves(path, target) and not any(
            self._left_before(old) and self._base.content(old) == target
            for old in self._base.deleted
        ):
            return LINK
        # A merge would put the link in place of the real folder: git overwrites ignored files.
        return LINK if would_ignore_folder(self._repo, path) else None

    def _left_before(self, path: str) -> bool:
        return self._base.is_link(path) and _leaves(path, self._base.content(path))

    def _secret(self, path: str, place: SecretPlace | None) -> str | None:
        if place is None:
            return None
        self.secrets[path] = place
        return SECRET


def _leaves(path: str, target: bytes) -> bool:
    """Whether the link would point outside a checkout that lies somewhere else."""
    place = os.path.normpath(os.path.join(os.path.dirname(path), os.fsdecode(target)))
    return os.path.isabs(place) or place.partition("/")[0] == ".."


def _is_stub(path: str, status: os.stat_result) -> bool:
    """Whether this is what a sandbox puts at a path that commands may not create.

    It mounts /dev/null there, over an empty read-only file that stays behind. Such paths are
    settings: dotfiles, or files at the top.
    """
    if stat.S_ISCHR(status.st_mode):
        return status.st_rdev == os.stat(os.devnull).st_rdev
    if not stat.S_ISREG(status.st_mode) or status.st_size or status.st_mode & 0o222:
        return False
    is_setting = "/" not in path or "/." in f"/{path}"
    return is_setting and os.path.basename(path) not in _MARKER_FILES


def _read(path: str, size: int) -> bytes:
    with open(path, "rb") as file:
        return file.read(size)


def count_conflicts(data: bytes) -> int:
    """The attribute `conflict-marker-size` makes markers longer."""
    is_closed = b">>>>>>> " in data and re.search(rb"(?m)^>{7,} ", data)
    return len(re.findall(rb"(?m)^<{7,} ", data)) if is_closed else 0


def _look(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
