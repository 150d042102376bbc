"""Which files the index, a commit and the working tree hold."""

import os
import re
import sys
from collections.abc import Collection, Iterable
from typing import NamedTuple

from lts_ci.git.repo import Repo, Running, split_nul

_MOST_PATHSPECS = 200  # git tries each of them on every entry


class Entry(NamedTuple):
    mode: str
    oid: str


class Listing(NamedTuple):
    """Every file of an index or a tree. Parsing them all would take most of a hook's time."""

    output: bytes = b""

    @classmethod
    def of_index(cls, repo: Repo, *pathspecs: str) -> "Listing":
        """An unmerged path gives its last stage."""
        return cls(repo.run("ls-files", "--stage", "-z", "--", *pathspecs))

    @classmethod
    def of_tree(cls, repo: Repo, tree: str) -> "Listing":
        return cls(repo.run("ls-tree", "-r", "-z", "--full-tree", tree))

    def ending_in(self, *endings: str) -> dict[str, Entry]:
        records, output = [], self.output
        for ending in endings:
            wanted, end = os.fsencode(ending) + b"\0", 0
            while (start := output.find(wanted, end)) >= 0:
                end = start + len(wanted)
                records.append(os.fsdecode(output[output.rfind(b"\0", 0, start) + 1 : end - 1]))
        return _entries(records)

    def inside(self, *folders: str) -> dict[str, Entry]:
        records, output = [], self.output
        for folder in folders:
            wanted, end = os.fsencode(f"\t{folder}/"), 0
            while (start := output.find(wanted, end)) >= 0:
                end = output.index(b"\0", start)
                records.append(os.fsdecode(output[output.rfind(b"\0", 0, start) + 1 : end]))
        return _entries(records)

    def indirect(self) -> dict[str, Entry]:
        """The links and submodules."""
        records = re.findall(rb"\0(1[26]0000 [^\0]*+)", b"\0" + self.output)
        return _entries(list(map(os.fsdecode, records)))


def index_entries(repo: Repo, *pathspecs: str) -> dict[str, Entry]:
    return _entries(split_nul(Listing.of_index(repo, *pathspecs).output))


def tree_entries(repo: Repo, tree: str) -> dict[str, Entry]:
    return _entries(split_nul(Listing.of_tree(repo, tree).output))


def folder_entries(repo: Repo, commit: str, folders: Collection[str]) -> dict[str, Entry]:
    """What is directly in these folders. "" is the root, and each one's parent is listed too."""
    return _entries(folder_records(start_folder_listing(repo, commit, folders), folders))


def start_folder_listing(repo: Repo, commit: str, folders: Collection[str]) -> Running:
    command = ("ls-tree", "-t", "-z", "--full-tree")
    if len(folders) > _MOST_PATHSPECS:
        return repo.start(*command, "-r", commit)
    return repo.start(*command, commit, "--", *(f":(literal){name or '.'}/" for name in folders))


def folder_records(listing: Running, folders: Collection[str]) -> list[str]:
    """The lines of `start_folder_listing`, as `ls-tree` writes them."""
    records = split_nul(listing.output())
    if len(folders) <= _MOST_PATHSPECS:
        return records
    wanted = set(folders)
    return [each for each in records if each.partition("\t")[2].rpartition("/")[0] in wanted]


def unmerged_entries(repo: Repo) -> list[dict[str, Entry]]:
    """The index's stages 1, 2 and 3: the common version, ours and theirs."""
    records = split_nul(repo.run("ls-files", "--unmerged", "-z"))
    return [_entries([r for r in records if r.partition("\t")[0][-1] == stage]) for stage in "123"]


def start_listing(repo: Repo, globs: Iterable[str], unignore: Iterable[str]) -> Running:
    """List tracked and untracked paths that fit `globs` at any depth.

    What fits `unignore` is listed though ignored, unless a directory above it is ignored too.
    """
    return repo.start(
        *("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate"),
        *(f"--exclude=!**/{glob}" for glob in unignore),
        "--",
        *(f":(glob)**/{glob}" for glob in globs),
    )


def _entries(records: list[str]) -> dict[str, Entry]:
    entries = {}
    for record in records:
        header, _, path = record.partition("\t")
        mode, second, third = header.split(" ")  # the id and a stage, or a type and the id
        entries[path] = Entry(sys.intern(mode), second if len(third) == 1 else third)
    return entries
