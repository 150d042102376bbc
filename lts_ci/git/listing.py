"""Which files the index, a commit and the working tree hold."""

import os
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from lts_ci.git.repo import Repo, Running, split_nul

_MOST_PATHSPECS = 200  # git tries each of them on every entry
_WILD = r"/?\*\*/?|[*?\\]|\[.*"  # all that a path need not have letter for letter


class Entry(NamedTuple):
    mode: str
    oid: str


class Listing(NamedTuple):
    """Every file of an index or a tree. Parsing them all would take most of a hook's time."""

    output: bytes = b""

    @staticmethod
    def start(repo: Repo, *pathspecs: str) -> Running:
        """Its output is that of `of_index`."""
        return repo.start("ls-files", "--stage", "-z", "--", *pathspecs)

    @classmethod
    def of_index(cls, repo: Repo, *pathspecs: str) -> "Listing":
        """An unmerged path gives its last stage."""
        return cls(cls.start(repo, *pathspecs).output())

    @classmethod
    def of_tree(cls, repo: Repo, tree: str) -> "Listing":
        return cls(repo.run("ls-tree", "-r", "-z", "--full-tree", tree))

    def ending_in(self, *endings: str) -> dict[str, Entry]:
        return _entries(_records_with(self.output, (os.fsencode(f"{end}\0") for end in endings)))

    def inside(self, *folders: str) -> dict[str, Entry]:
        return _entries(_records_with(self.output, (os.fsencode(f"\t{at}/") for at in folders)))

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


def start_listing(repo: Repo, unignore: Iterable[str]) -> Running:
    """List tracked and untracked paths, for `likely_paths`.

    What fits `unignore` is listed though ignored, unless a directory above it is ignored too.
    """
    return repo.start(
        *("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate"),
        *(f"--exclude=!**/{glob}" for glob in unignore),
    )


def likely_paths(listing: bytes, globs: Iterable[str]) -> set[str]:
    """Each path that fits one of `globs`, at any depth, and some that do not.

    Git would try each glob on each path, which takes far longer than the listing.
    """
    texts: set[str] = set()
    for glob in globs:
        *inner, last = re.split(_WILD, glob)
        longest = max(inner, key=len, default="")
        # A nested repository is listed with a slash.
        texts |= {f"{last}\0", f"{last}/\0"} if len(last) > len(longest) else {longest}
    needed = (text for text in texts if not any(each in text for each in texts - {text}))
    return set(_records_with(listing, map(os.fsencode, needed)))


def _records_with(output: bytes, texts: Iterable[bytes]) -> Iterator[str]:
    """Searching the bytes is many times faster than splitting them."""
    for text in texts:
        end = -1
        while 0 <= (start := output.find(text, end + 1)) < len(output):
            end = output.index(b"\0", start)
            yield os.fsdecode(output[output.rfind(b"\0", 0, start) + 1 : end])


def _entries(records: Iterable[str]) -> dict[str, Entry]:
    entries = {}
    for record in records:
        header, _, path = record.partition("\t")
        mode, second, third = header.split(" ")  # the id and a stage, or a type and the id
        entries[path] = Entry(sys.intern(mode), second if len(third) == 1 else third)
    return entries
