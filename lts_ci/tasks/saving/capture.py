"""Turning what was found into verified trees, less what is held back."""

import os
from collections.abc import Mapping
from functools import cached_property

from lts_ci.errors import LtsError
from lts_ci.git.changes import ABSENT, GITLINK, TREE, Change, tree_changes
from lts_ci.git.filters import LFS_POINTER, left_unencrypted
from lts_ci.git.ignored import ignored_in
from lts_ci.git.index import store_files
from lts_ci.git.listing import Entry, unmerged_entries
from lts_ci.git.repo import Repo
from lts_ci.git.trees import folders_of
from lts_ci.tasks.saving.hold_back import NESTED, SECRET, STUB, UNREADABLE, Judge
from lts_ci.tasks.saving.inspect import Inspection
from lts_ci.tasks.saving.outcome import SecretPlace

CONVERTED, REPLACES_FOLDER = "converted", "replaces-folder"

_GONE = Entry(ABSENT, "")
_CONTROL_BYTES = bytes([*range(8), *range(14, 26), *range(28, 32), 127])


class Capture:
    """Three sets of changes from the base, each with a tree that is written on demand."""

    def __init__(self, checkout: Inspection, copied: list[str], origin: str | None = None) -> None:
        """`origin` is the checkout into which the work will be merged."""
        self._checkout = checkout
        status = checkout.status
        self._patcher = checkout.start_patching()
        max_bytes = int(checkout.config.max_file_mb * 2**20)
        deleted = [*status.edits.deleted, *(c.path for c in status.staged if c.deleted)]
        self.judge = Judge(
            checkout.repo, checkout.objects, checkout.base, max_bytes, deleted, copied
        )
        self.held = dict.fromkeys(status.repositories, NESTED)
        self.held_staged: dict[Change, str] = {}
        self._trees: dict[tuple[Change, ...], str] = {}
        self._in_base = status.indexed | {
            c.path: Entry(c.old_mode, c.old_oid) for c in status.staged
        }

        written = status.edits.written | status.hidden.written
        staged_files = {change.path for change in status.staged if change.is_file}
        self._unencrypted = set(left_unencrypted(checkout.repo, written | staged_files))
        staged = self._judge_staged()
        on_disk = self._store(written)
        on_disk |= dict.fromkeys(status.edits.deleted | status.hidden.deleted, _GONE)
        # Git does not see that a file is gone if a link above it loops.
        files = {path for path, entry in on_disk.items() if entry != _GONE}
        on_disk |= {path: _GONE for path in staged if not files.isdisjoint(folders_of([path]))}
        for change in self._changes(staged | on_disk):
            if reason := _harm_of(change, checkout.repo.root, origin):
                self.held[change.path] = reason
                staged.pop(change.path, None)
                on_disk.pop(change.path, None)
        # A sandbox's stubs are nobody's work.
        self.stubs = {path for path, reason in self.held.items() if reason == STUB}
        self.held = {path: reason for path, reason in self.held.items() if reason != STUB}
        hidden = status.hidden.paths()
        self.edited = {path: entry for path, entry in on_disk.items() if path not in hidden}

        self.staged = self._changes(staged)  # the index; an unmerged path has the base's version
        self.committable = self._changes(staged | self.edited)  # what `git add -A` would stage
        self.everything = self._changes(staged | on_disk)  # with the hidden edits too
        self.stages = self._judge_stages() if status.has_conflicts() else []

    @property
    def has_changes(self) -> bool:
        return bool(self.everything or self.staged or self.stages)

    @property
    def held_back(self) -> dict[str, str]:
        staged = {change.path: why for change, why in self.held_staged.items() if why != STUB}
        return staged | self.held

    @property
    def index_trees(self) -> list[str]:
        """The staged versions, then in a conflict the stages 1, 2 and 3. It may be empty."""
        parts = [self.staged, *self.stages] if self.staged or self.stages else []
        return [self.tree_of(changes) for changes in parts]

    @property
    def commit_would_drop_something(self) -> bool:
        """A hidden edit, or a staged version that the file no longer has."""
        versions = {change for change in self.staged if not change.deleted}
        return self.everything != self.committable or not versions.issubset(self.committable)

    @cached_property
    def tree(self) -> str:
        return self.tree_of(self.everything)

    def tree_of(self, changes: tuple[Change, ...]) -> str:
        if changes not in self._trees:
            entries = {change.path: Entry(change.mode, change.oid) for change in changes}
            tree = self._patcher.tree(entries)
            self._verify(tree, entries)
            self._trees[changes] = tree
        return self._trees[changes]

    def _judge_staged(self) -> dict[str, Entry]:
        status, staged = self._checkout.status, {}
        for change in status.staged:
            if (
                reason := self._plain_text(change.path)
                or self.judge.blob(change)
                or self._in_lfs(change)
            ):
                self.held_staged[change] = reason
                if change.path not in status.edits.written:  # else it may be fixed on disk
                    self.held[change.path] = reason
            elif change.status != "U":
                staged[change.path] = _GONE if change.deleted else Entry(change.mode, change.oid)
        return staged

    def _plain_text(self, path: str) -> str | None:
        if path not in self._unencrypted:
            return None
        self.judge.secrets[path] = SecretPlace(None, "text that should be encrypted; unlock first")
        return SECRET

    def _in_lfs(self, change: Change) -> str | None:
        """A staged pointer stands for the file, which a push uploads."""
        objects = self._checkout.objects
        is_small = change.is_file and objects.size(change.oid) < 1024
        if is_small and (objects.read(change.oid) or b"").startswith(LFS_POINTER):
            return SECRET if self.judge.file(change.path) == SECRET else None
        return None

    def _judge_stages(self) -> list[tuple[Change, ...]]:
        """An unmerged stage may be the only copy of an edit, as after `git switch --merge`."""
        stages, in_view = [], {change.path for change in self._checkout.status.staged}
        for entries in unmerged_entries(self._checkout.repo):
            entries = {path: entries[path] for path in in_view.intersection(entries)}
            judged = {change: self.judge.blob(change) for change in self._changes(entries)}
            self.held_staged |= {change: reason for change, reason in judged.items() if reason}
            stages.append(tuple(change for change, reason in judged.items() if not reason))
        return stages

    def _store(self, paths: set[str]) -> dict[str, Entry]:
        """Write the files that pass into git's store."""
        checkout = self._checkout

        def passes(path: str) -> bool:
            if reason := self._plain_text(path) or self.judge.file(path):
                self.held[path] = reason
            return path not in self.held

        stored = store_files(checkout.repo, paths, checkout.status.indexed, passes)
        for path in paths - self.held.keys() - stored.keys():
            if os.path.lexists(os.path.join(checkout.repo.root, path)):
                self.held[path] = UNREADABLE
        # A process that is still writing may have added a secret since we looked.
        for change in self._changes({p: stored[p] for p in self.judge.touched_since(stored)}):
            if reason := self.judge.blob(change):
                self.held[change.path] = reason
                del stored[change.path]
        return stored

    def _changes(self, entries: Mapping[str, Entry]) -> tuple[Change, ...]:
        changes = []
        for path, new in sorted(entries.items()):
            old = self._in_base.get(path, _GONE)
            if new != old and not new.mode == old.mode == ABSENT:
                status = "D" if new.mode == ABSENT else "A" if old.mode == ABSENT else "M"
                changes.append(Change(path, old.mode, new.mode, old.oid, new.oid, status))
        return tuple(changes)

    def _verify(self, tree: str, entries: dict[str, Entry]) -> None:
        """Git's own comparison must give just `entries`, and each new object must read whole."""
        checkout = self._checkout
        changes = tree_changes(checkout.repo, checkout.base, tree, trees=True)
        checkout.objects.verify(
            [tree, *{c.oid for c in changes if c.mode not in (ABSENT, GITLINK)}]
        )
        written = {
            change.path: _GONE if change.deleted else Entry(change.mode, change.oid)
            for change in changes
            if TREE not in (change.mode, change.old_mode)
        }
        folders = folders_of(entries)
        for path, entry in written.items() ^ entries.items():
            is_displaced = path in folders or not entries.keys().isdisjoint(folders_of([path]))
            if not (entry == _GONE and is_displaced):
                raise LtsError(
                    "not-verified",
                    f"The snapshot differs from what was found, at {path}.",
                    "Nothing was changed. Stop what is using this worktree, and try again.",
                )


def _harm_of(change: Change, root: str, origin: str | None) -> str | None:
    """What committing this version would destroy: the file itself, or a folder at the merge."""
    if change.is_file and _is_mangled(os.path.join(root, change.path), change.oid):
        return CONVERTED
    there = f"{origin}/{change.path}"
    if origin and change.status == "A" and os.path.isdir(there) and not os.path.islink(there):
        return REPLACES_FOLDER if ignored_in(Repo(origin), change.path) else None
    return None


def _is_mangled(path: str, oid: str) -> bool:
    """Whether git has changed the line ends of a binary file, as under `* text`."""
    try:
        if os.path.islink(path) or not os.path.isfile(path) or os.path.getsize(path) > 1 << 28:
            return False
        with open(path, "rb") as file:
            data = file.read()
    except OSError:
        return False
    if b"\r\n" not in data:
        return False
    controls = len(data) - len(data.translate(None, _CONTROL_BYTES))
    if b"\0" not in data and controls * 128 <= len(data) and not data.startswith(b"%PDF-"):
        return False
    from lts_ci.git.proof import is_blob

    return is_blob(data.replace(b"\r\n", b"\n"), oid)
