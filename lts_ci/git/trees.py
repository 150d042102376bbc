"""A commit's tree with some paths changed. Only the folders above those paths are touched."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from itertools import groupby
from typing import IO, cast

from lts_ci.git.changes import ABSENT, GITLINK, TREE
from lts_ci.git.listing import Entry, folder_records, start_folder_listing
from lts_ci.git.repo import Repo, Running

_KINDS = {TREE: "tree", GITLINK: "commit"}
_TREES_AT_ONCE = 50  # their ids must fit the smallest pipe, since we are not reading yet

_Folder = dict[str, str]  # by name: the mode, type and id, as `ls-tree` and `mktree` have them


class Patcher(AbstractContextManager["Patcher"]):
    """Trees that differ from `base` in some of `paths`. Git lists their folders from now on."""

    def __init__(self, repo: Repo, base: str | None, paths: Iterable[str]) -> None:
        self._repo = repo
        self._names = {"", *folders_of(paths)}
        self._listing = start_folder_listing(repo, base, self._names) if base else None

    def __exit__(self, *_: object) -> None:
        if self._listing:
            self._listing.abandon()

    def tree(self, entries: Mapping[str, Entry]) -> str:
        """The mode ABSENT deletes a path. A new file replaces a folder, and the other way round."""
        writer = self._repo.start("mktree", "-z", "--batch", "--missing")
        try:
            folders = {name: dict(self._listed[name]) for name in folders_of(entries) | {""}}
            for path, (mode, oid) in entries.items():
                folder, _, name = path.rpartition("/")
                if mode == ABSENT:
                    folders[folder].pop(name, None)
                else:
                    folders[folder][name] = f"{mode} {_KINDS.get(mode, 'blob')} {oid}"
            replaced = {path for path, entry in entries.items() if entry.mode != ABSENT}
            below_root = sorted(folders.keys() - replaced - {""}, key=_depth, reverse=True)
            for _, level in groupby(below_root, _depth):
                _write_level(writer, folders, list(level))
            return _write(writer, [folders[""]])[0]
        finally:
            writer.output()

    @cached_property
    def _listed(self) -> dict[str, _Folder]:
        folders: dict[str, _Folder] = {name: {} for name in self._names}
        for record in folder_records(self._listing, self._names) if self._listing else ():
            header, _, path = record.partition("\t")
            folder, _, name = path.rpartition("/")
            folders[folder][name] = header
        return folders


def folders_of(paths: Iterable[str]) -> set[str]:
    """Every folder above these paths, less the root."""
    folders: set[str] = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
    return folders


def _depth(path: str) -> int:
    return path.count("/")


def _write_level(writer: Running, folders: dict[str, _Folder], paths: list[str]) -> None:
    """Write folders of one depth, and enter each in its parent. An empty one is taken out."""
    filled = [path for path in paths if folders[path]]
    oids = dict(zip(filled, _write(writer, [folders[path] for path in filled]), strict=True))
    for path in paths:
        parent, _, name = path.rpartition("/")
        if path in oids:
            folders[parent][name] = f"{TREE} tree {oids[path]}"
        elif folders[parent].get(name, "").startswith(TREE):
            del folders[parent][name]


def _write(writer: Running, folders: Sequence[_Folder]) -> list[str]:
    """If git fails, the ids are empty, and its output says why."""
    questions = cast(IO[bytes], writer.process.stdin)
    answers = cast(IO[bytes], writer.process.stdout)
    oids = []
    for start in range(0, len(folders), _TREES_AT_ONCE):
        asked = folders[start : start + _TREES_AT_ONCE]
        for folder in asked:
            records = "".join([f"{header}\t{name}\0" for name, header in folder.items()])
            questions.write(os.fsencode(f"{records}\0"))
        questions.flush()
        oids += [answers.readline().decode().strip() for _ in asked]
    return oids
