"""Judging each file of a worktree before it goes. What is not proved safe goes to the attic."""

from __future__ import annotations

import csv
import os
from collections.abc import Collection, Iterable
from typing import NamedTuple

from lts_ci.git.trees import folders_of
from lts_ci.tasks.ending.caches import Rebuildable, cache_at

ATTIC, CACHE = "attic", "cache"

_DEEPEST = 100  # a folder this far down goes to the attic whole


class Sorted(NamedTuple):
    """Paths from the root. In `attic`, a whole folder counts as one."""

    saved: list[str]
    rebuildable: list[str]
    caches: list[str]  # the folders that `rebuildable` are in
    attic: list[str]

    def fates(self) -> list[tuple[str, str]]:
        return sorted([(p, CACHE) for p in self.caches] + [(p, ATTIC) for p in self.attic])


def sort_files(root: str, saved: Iterable[str], keep: Collection[str]) -> Sorted:
    """`saved` are the files that are proved to be held elsewhere, unless `keep` names them."""
    sorter = _Sorter(root, set(saved), set(keep))
    sorter.folder("", None)
    return sorter.result


class _Sorter:
    def __init__(self, root: str, saved: set[str], keep: set[str]) -> None:
        self._root = root
        self._keep = keep
        self._saved = saved - keep
        self._known_folders = folders_of(saved | keep) | {""}
        self.result = Sorted([], [], [], [])

    def folder(self, path: str, cache: Rebuildable | None) -> None:
        result, full = self.result, os.path.join(self._root, path)
        try:
            with os.scandir(full) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
            names, own_cache = {entry.name for entry in entries}, None
            if path not in self._known_folders:
                if path in self._keep or _is_repository(names) or path.count("/") >= _DEEPEST:
                    result.attic.extend([path] if names else [])
                    return
                own_cache = None if cache else cache_at(self._root, full, names)
        except (OSError, csv.Error):
            if not path:
                raise
            result.attic.append(path)
            return
        saved, rebuildable, attic = map(len, (result.saved, result.rebuildable, result.attic))
        for entry in entries:
            self._entry(f"{path}/{entry.name}".removeprefix("/"), entry, cache or own_cache)
        if len(result.rebuildable) > rebuildable:
            result.caches.extend([path] if own_cache else [])
        elif path and len(result.saved) == saved and len(result.attic) > attic:
            result.attic[attic:] = [path]

    def _entry(self, path: str, entry: os.DirEntry[str], cache: Rebuildable | None) -> None:
        try:
            if entry.is_dir(follow_symlinks=False):
                self.folder(path, cache)
            elif path in self._saved or path == ".git":
                self.result.saved.append(path)
            elif cache and path not in self._keep and cache(entry):
                self.result.rebuildable.append(path)
            else:
                self.result.attic.append(path)
        except FileNotFoundError:  # a process that is still running has deleted it
            pass
        except OSError:  # what cannot be read cannot be proved
            self.result.attic.append(path)


def _is_repository(names: set[str]) -> bool:
    return not names.isdisjoint((".git", ".hg", ".jj")) or names >= {"HEAD", "objects"}
