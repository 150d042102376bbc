"""Where the checked files come from: the working tree, the index or a commit."""

from __future__ import annotations

import os
import posixpath
import stat
from collections.abc import Iterator
from functools import cached_property

from lts_ci.errors import LtsError
from lts_ci.git.changes import GITLINK, SYMLINK, parse_raw, replaced_blobs, start_worktree_diff
from lts_ci.git.listing import Entry, Listing, index_entries, likely_paths, start_listing
from lts_ci.git.objects import Objects
from lts_ci.git.repo import GitError, Repo, Running, split_nul
from lts_ci.hosts.instructions import INSTRUCTION_GLOBS, WATCHED_ENDINGS
from lts_ci.project.base_source import (
    MOST_LINKS,
    READ_LIMIT,
    Content,
    Source,
    is_probe_holder,
    is_watched,
)
from lts_ci.project.carrier_links import files_behind, hiding_links, link_globs
from lts_ci.project.carriers import escaped
from lts_ci.project.root import Project, walk
from lts_ci.project.settings import (
    CONFIG_FILE,
    Config,
    is_inside,
    leading_parts,
    load_config,
    parse_config,
)
from lts_ci.system.files import READ_BINARY

__all__ = ["READ_LIMIT", "Content", "Source", "Stored", "WorkingTree", "is_probe_holder"]


class WorkingTree(Source):
    """Git lists the files in the background from the moment that this is made."""

    def __init__(
        self, project: Project, with_diff: bool = False, config: Config | None = None
    ) -> None:
        self.project = project
        self.config = config or project.config
        self._objects = project.repo and Objects(project.repo)
        self._listing = self._start_listing()
        self._history = (project.repo, "HEAD") if project.repo and self._listing else None
        self._diff = self._start_diff() if with_diff else None  # what `earlier` will need

    def under(self, config: Config) -> WorkingTree:
        return WorkingTree(self.project, config=config)

    def read(self, path: str) -> Content | None:
        full = self.project.absolute(path)
        try:
            status = os.lstat(full)
        except (FileNotFoundError, NotADirectoryError):
            return None
        if stat.S_ISLNK(status.st_mode):
            return Content(os.fsencode(os.readlink(full)), is_link=True)
        if not stat.S_ISREG(status.st_mode):
            return None
        if status.st_size > READ_LIMIT:
            return Content(None)
        descriptor = os.open(full, READ_BINARY)  # `open` would make four more system calls
        try:
            data = b""
            while chunk := os.read(descriptor, status.st_size + 4096):
                data += chunk
            return Content(data)
        finally:
            os.close(descriptor)

    def holds(self, path: str) -> bool:
        return _may_exist(self.project.absolute(path))

    def earlier(self, path: str) -> bytes | None:
        oid = self._edited.get(path)
        return self._objects.read(oid, READ_LIMIT) if oid and self._objects else None

    def prepare_fork(self) -> bool:
        _ = self.paths, self._diff and self._edited
        if self._objects:
            self._objects.close()
        return True

    def __exit__(self, *_: object) -> None:
        if self._objects:
            self._objects.close()
        for running in filter(None, (self._listing, self._diff)):
            running.abandon()

    @cached_property
    def _edited(self) -> dict[str, str]:
        self._diff = self._diff or self._start_diff()
        try:
            return replaced_blobs(parse_raw(split_nul(self._diff.output()))) if self._diff else {}
        except GitError:  # before the first commit
            return {}

    def _start_diff(self) -> Running | None:
        repo = self.project.repo
        return (
            start_worktree_diff(repo, self.config.task_globs()) if repo and self._listing else None
        )

    def _start_listing(self) -> Running | None:
        repo, (globs, names) = self.project.repo, _watched_globs(self.config)
        try:
            return start_listing(repo, [*(f"{name}/" for name in names), *globs]) if repo else None
        except LtsError:  # no git
            return None

    def _candidates(self) -> Iterator[str]:
        root, config = self.project.root, self.config
        folders = {*config.state_dirs, *config.linked}
        if self._listing:
            globs, names = _watched_globs(config)
            wanted = [*globs, *names, *config.folder_globs(), *link_globs(config)]
            for path in likely_paths(self._listing.output(), wanted):
                if not path.endswith(WATCHED_ENDINGS) and os.path.isdir(f"{root}/{path}"):
                    link = path.removesuffix("/")
                    folders.update(dict(config.state_dirs_through(link)))
                    yield from files_behind(self.project, config, link) if config.carriers else ()
                elif _may_exist(f"{root}/{path}"):
                    yield path
        else:
            yield from walk(root)
        for folder in filter(self._is_unlisted, folders):
            yield from (f"{folder}/{file}" for file in os.listdir(f"{root}/{folder}"))

    def _is_unlisted(self, folder: str) -> bool:
        """A state directory that git may not look into. A second name for one is left out."""
        full = self.project.absolute(folder)
        if not os.path.isdir(full):
            return False
        target = self.project.relative(os.path.realpath(full))
        if target != folder:
            return not is_inside(target) or not self.config.state_dir_named(target)
        return folder in self.config.linked or any(
            os.path.lexists(self.project.absolute(f"{part}/.git")) for part in leading_parts(folder)
        )


def _watched_globs(config: Config) -> tuple[list[str], list[str]]:
    """Of the files, and of folders. Git lists such a folder only if it is a link or a submodule."""
    globs = [*config.task_globs(), *INSTRUCTION_GLOBS, *config.probe_files]
    return globs, sorted(map(escaped, _state_dir_parts(config)))


def _state_dir_parts(config: Config) -> set[str]:
    return {part for name in config.state_dirs for part in leading_parts(name)}


def _may_exist(path: str) -> bool:
    """A file that we may not look at must be reported, and not taken for deleted."""
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


class Stored(Source):
    """Files that git holds. `replaced` gives the earlier blob of each edited path."""

    def __init__(
        self, repo: Repo, listing: Listing | None = None, replaced: dict[str, str] | None = None
    ) -> None:
        self._listing = listing or Listing()
        self._entries = self._listing.ending_in(*WATCHED_ENDINGS)
        self._replaced = replaced or {}
        self._objects = Objects(repo)
        self._repo = repo

    @classmethod
    def index(
        cls, repo: Repo, replaced: dict[str, str] | None = None, started: Running | None = None
    ) -> Stored:
        source = cls(repo, Listing((started or Listing.start(repo)).output()), replaced)
        source._history = repo, "HEAD"
        return source

    @classmethod
    def commit(cls, repo: Repo, commit: str, replaced: dict[str, str] | None = None) -> Stored:
        source = cls(repo, Listing.of_tree(repo, commit), replaced)
        source._history = repo, commit
        return source

    @cached_property
    def config(self) -> Config:  # type: ignore[override]
        config = self._following_links(self._settings())
        carriers = (
            c._replace(schema_text=c.schema and self.text(c.schema)) for c in config.carriers
        )
        config, template = config._replace(carriers=tuple(carriers)), config.probe_template
        return config._replace(probe_text=self.text(template)) if template else config

    def under(self, config: Config) -> Stored:
        """The same files, to be judged by other settings. It is closed with this source."""
        other = Stored(self._repo, self._listing, self._replaced)
        other._objects, other._history = self._objects, self._history
        if config.probe_text is None:
            config = config._replace(probe_template=None)
        other.config = self._following_links(config)
        return other

    def with_files(self, entries: dict[str, Entry]) -> Stored:
        """These files, and `entries` too. It is closed with this source."""
        other = self.under(self.config)
        other._entries = self._entries | entries
        return other

    def indirect_dirs(self) -> dict[str, str | None]:
        # A default name's parent, such as `.agent`, is often linked for other reasons.
        named = _state_dir_parts(self.config) - _state_dir_parts(Config())
        targets = {}
        for link, folder, _ in self._linked_dirs(self.config):
            real = self._real_folder(folder)
            is_used = any(posixpath.dirname(path) == real for path in self.paths)
            if (link == folder or link in named or is_used) and real in (None, *self.config.linked):
                targets[link] = real
        return targets

    def indirect_carriers(self) -> dict[str, str | None]:
        return dict(hiding_links(self.config, self._listing, self._real_folder))

    def read(self, path: str) -> Content | None:
        entry = self._entry(path)
        if entry is None or entry.mode == GITLINK:
            return None
        return Content(self.blob(entry.oid), entry.mode == SYMLINK)

    def holds(self, path: str) -> bool:
        return self._entry(path) is not None

    def earlier(self, path: str) -> bytes | None:
        return self.blob(self._replaced[path]) if path in self._replaced else None

    def blob(self, oid: str) -> bytes | None:
        """Any version of any file. None when it is over READ_LIMIT."""
        return self._objects.read(oid, READ_LIMIT)

    def __exit__(self, *_: object) -> None:
        self._objects.close()

    def watched(self, changed: set[str]) -> list[str]:
        """The watched files that `changed` affects."""
        return sorted(path for path in self.affected(changed) if is_watched(self.config, path))

    def affected(self, changed: set[str]) -> set[str]:
        """`changed`, and the files whose verdict rests on one: by a link, or as their template."""
        links = self._linked_dirs(self.config)
        folders = {self._real_folder(folder) for link, folder, _ in links if link in changed}
        paths = changed.union(path for path in self.paths if posixpath.dirname(path) in folders)
        for path in self.paths:
            if self._entries[path].mode == SYMLINK and not changed.isdisjoint(self._chain(path)):
                paths.add(path)
        template = self.config.probe_template
        if template and not changed.isdisjoint(self._chain(template)):
            holders = (path for path in self.paths if is_probe_holder(self.config, path))
            paths.update(step for path in holders for step in self._chain(path))
        for carrier in self.config.carriers:
            if carrier.schema and not changed.isdisjoint(self._chain(carrier.schema)):
                paths.update(filter(carrier.glob_for, self.paths))
        for link, real in self.indirect_carriers().items():
            if real and any(path.startswith(f"{real}/") for path in changed):
                paths.add(link)
        return paths

    def _candidates(self) -> Iterator[str]:
        config = self.config
        endings = {glob[glob.rfind(".") :] for glob in config.carrier_globs()}
        self._entries |= self._listing.ending_in(*endings.difference(WATCHED_ENDINGS))
        self._entries |= self._listing.inside(*filter(None, (c.folder for c in config.carriers)))
        return iter(self._entries)

    def _entry(self, path: str) -> Entry | None:
        if path in self._entries or path.endswith(WATCHED_ENDINGS):
            return self._entries.get(path)
        return self._listing.ending_in(path).get(path)

    def _settings(self) -> Config:
        """Those stored with these files. The file on disk counts only where git cannot hold it."""
        if path := self.resolve(CONFIG_FILE):
            content = self.read(path)
            if content is None or content.data is None:
                raise LtsError("config", f"{CONFIG_FILE} is too large.", "Keep it to settings.")
            return parse_config(content.data)
        on_disk = os.path.join(self._repo.root, CONFIG_FILE)
        if self._entry(CONFIG_FILE):
            if not (os.path.islink(on_disk) and os.path.isfile(on_disk)):
                message = f"{CONFIG_FILE} is a link to a file that is not there."
                raise LtsError("config", message, "Put the file itself here.")
        elif not os.path.exists(on_disk) or index_entries(self._repo, CONFIG_FILE):
            return Config()
        return load_config(self._repo.root)._replace(linked={})

    def _following_links(self, config: Config) -> Config:
        links = ((self._real_folder(folder), name) for _, folder, name in self._linked_dirs(config))
        return config.with_links((folder, name) for folder, name in links if folder)

    def _linked_dirs(self, config: Config) -> Iterator[tuple[str, str, str]]:
        """Each link or submodule on the way to a state directory: (link, folder, name)."""
        for path, entry in self._listing.ending_in(*_state_dir_parts(config)).items():
            if entry.mode in (SYMLINK, GITLINK):
                yield from ((path, *each) for each in config.state_dirs_through(path))

    def _real_folder(self, folder: str) -> str | None:
        """Where `folder` is once links are followed. None if these files cannot hold it."""
        for _ in range(MOST_LINKS):
            if not is_inside(folder):
                return None
            part = next(filter(self._entry, leading_parts(folder)), None)
            if part is None:
                return folder
            content = self.read(part)
            if content is None or not content.is_link:
                return None
            target = posixpath.join(posixpath.dirname(part), os.fsdecode(content.data or b""))
            folder = posixpath.normpath(target + folder.removeprefix(part))
        return None
