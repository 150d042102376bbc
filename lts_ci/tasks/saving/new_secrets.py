"""The first secret that a version of a file would add to the repository."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property

from lts_ci.errors import LtsError
from lts_ci.git.changes import GITLINK, SYMLINK, TREE
from lts_ci.git.filters import ENCRYPTED, decrypted
from lts_ci.git.listing import Entry, folder_entries, tree_entries
from lts_ci.git.objects import Objects
from lts_ci.git.repo import GitError, Repo
from lts_ci.project.settings import CONFIG_FILE, Config, load_config, parse_config
from lts_ci.secrets import Secret, find_secrets, is_credentials_file
from lts_ci.secrets.filenames import is_env_file
from lts_ci.tasks.saving.outcome import SecretPlace

BY_NAME = SecretPlace(None, "credentials, going by its name")


class NewSecrets:
    def __init__(self, root: str, base: "Baseline") -> None:
        self._root = root
        self._base = base

    def in_name(self, path: str) -> SecretPlace | None:
        for kind, start, end in find_secrets(path):
            if not self._base.has(path) and not self._base.holds(path[start:end], path):
                return SecretPlace(None, f"{kind} in its name")
        return None

    def in_file(self, path: str, data: bytes) -> SecretPlace | None:
        if not is_credentials_file(path):
            return self.in_text(path, data)
        from lts_ci.secrets.env_files import env_secrets, is_env_for_tests

        if data and (data == self._base.content(path) or data in self._moved_credentials):
            return None
        for_tests = is_env_for_tests(path)
        if not is_env_file(path) or not (for_tests or self._base.has(path)):
            return BY_NAME
        text = _text(data)
        # Where both have a value, the detector knows its kind better.
        found = {each.start: each for each in [*env_secrets(text, for_tests), *find_secrets(text)]}
        return self._first_new(path, text, list(found.values()))

    def in_text(self, path: str, data: bytes) -> SecretPlace | None:
        text = _text(data)
        secrets = find_secrets(text)
        return self._first_new(path, text, secrets) if secrets else None

    def _first_new(self, path: str, text: str, secrets: list[Secret]) -> SecretPlace | None:
        from lts_ci.secrets.fixtures import is_harmless

        # The gates refuse a task file for any secret, wherever else its value stands.
        is_strict = self._is_task_file(path)
        known = set(_values(self._base.content(path)))
        for secret in secrets:
            value = text[secret.start : secret.end]
            if value in known or (not is_strict and is_harmless(path, text, secret)):
                continue
            if value in self._moved or (not is_strict and self._base.holds(value, path)):
                continue
            return SecretPlace(text.count("\n", 0, secret.start) + 1, secret.kind)
        return None

    @cached_property
    def _moved(self) -> set[str]:
        """The secrets of deleted files: moving a committed file adds nothing."""
        return {value for path in self._base.deleted for value in _values(self._base.stored(path))}

    @cached_property
    def _moved_credentials(self) -> set[bytes]:
        return set(map(self._base.stored, filter(is_credentials_file, self._base.deleted)))

    def _is_task_file(self, path: str) -> bool:
        if self._configs is None:
            return path.endswith(".md")
        return any(each.is_task_file(path) for each in self._configs)

    @cached_property
    def _configs(self) -> list[Config] | None:
        """The settings on disk and those of the base. None if either cannot be read."""
        try:
            return [load_config(self._root), parse_config(self._base.content(CONFIG_FILE))]
        except (LtsError, OSError):
            return None


def _text(data: bytes) -> str:
    # Without its NULs, the ASCII of a UTF-16 file reads like any other.
    return data.replace(b"\0", b"").decode(errors="replace")


def _values(data: bytes) -> Iterator[str]:
    text = _text(data)
    return (text[start:end] for _, start, end in find_secrets(text))


_FOLDERS_LISTED_ALONE = 4  # beyond that, one listing of the whole tree is quicker
# A search that ends at one of these limits has found nothing, so the file is held back.
_MOST_FILES, _MOST_BYTES, _LARGEST_FILE, _MOST_SEARCHES = 3000, 16 << 20, 512 << 10, 200


class Baseline:
    def __init__(
        self,
        repo: Repo,
        objects: Objects,
        commit: str | None,
        max_bytes: int,
        deleted: Collection[str],
    ) -> None:
        self._repo = repo
        self._objects = objects
        self._commit = commit
        self._max_bytes = max_bytes
        self.deleted = deleted  # its paths that are gone now, and may have been moved
        self._folders: dict[str, dict[str, Entry]] = {}
        self._searched: bytes | None = None
        self._holds: dict[str, bool] = {}

    def has(self, path: str) -> bool:
        return self._entry(path) is not None

    def is_link(self, path: str) -> bool:
        entry = self._entry(path)
        return entry is not None and entry.mode == SYMLINK

    def stored(self, path: str) -> bytes:
        """What anyone with a clone can read. An encrypted value excuses no copy elsewhere."""
        entry = self._entry(path)
        with suppress(GitError):  # what cannot be read excuses nothing
            if entry and entry.mode != GITLINK:
                return self._objects.read(entry.oid, self._max_bytes) or b""
        return b""

    def content(self, path: str) -> bytes:
        data = self.stored(path)
        entry = data.startswith(ENCRYPTED) and self._entry(path)
        return decrypted(self._repo, path, entry.oid) if entry else data

    def holds(self, value: str, near: str) -> bool:
        """Whether any name or file has `value`, other than inside a longer word."""
        if value not in self._holds and len(self._holds) < _MOST_SEARCHES:
            if self._searched is None:
                names = os.fsencode("\n".join(self._entries))
                self._searched = b"\n".join([names, *self._files_nearest(near)])
            self._holds[value] = _has_word(self._searched, value.encode(errors="replace"))
        return self._holds.get(value, False)

    def _entry(self, path: str) -> Entry | None:
        folder = os.path.dirname(path)
        if self._commit and folder not in self._folders:
            if len(self._folders) >= _FOLDERS_LISTED_ALONE:
                return self._entries.get(path)
            self._folders[folder] = folder_entries(self._repo, self._commit, [folder])
        entry = self._folders.get(folder, {}).get(path)
        return None if entry and entry.mode == TREE else entry

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        return tree_entries(self._repo, self._commit) if self._commit else {}

    def _files_nearest(self, near: str) -> Iterator[bytes]:
        paths = [path for path, entry in self._entries.items() if entry.mode != GITLINK]
        paths.sort(key=lambda path: (-len(os.path.commonpath([path, near])), path.count("/")))
        left = _MOST_BYTES
        # A partial clone must not fetch: the search ends at the first file that it lacks.
        offline = self._repo.using(GIT_ALLOW_PROTOCOL="")
        with Objects(offline) as objects, suppress(GitError):
            for path in paths[:_MOST_FILES]:
                oid = self._entries[path].oid
                if (size := objects.size(oid)) <= min(left, _LARGEST_FILE):
                    left -= size
                    yield (objects.read(oid) or b"").replace(b"\0", b"")


def _has_word(data: bytes, word: bytes) -> bool:
    start = -1
    while (start := data.find(word, start + 1)) >= 0:
        end = start + len(word)
        if not (data[start - 1 : start].isalnum() or data[end : end + 1].isalnum()):
            return True
    return False
