"""The task files of each place, and which version of a file stands for its task."""

import os
import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property

from lts_ci.checks.files import read_file
from lts_ci.checks.model import File
from lts_ci.errors import LtsError
from lts_ci.git.changes import ABSENT, SYMLINK, Change
from lts_ci.git.file_history import dated_changes
from lts_ci.git.objects import Objects
from lts_ci.git.repo import GitError, Repo
from lts_ci.overview.measure import Measured
from lts_ci.overview.summary import Details, Summary, details_of, summarize
from lts_ci.project.root import Project
from lts_ci.project.settings import CONFIG_FILE, Config
from lts_ci.project.sources import READ_LIMIT, Content, Source, WorkingTree
from lts_ci.protocol.frontmatter import instant
from lts_ci.state.cards import card_of
from lts_ci.text import listed

Key = tuple[str, str]  # a task's path and its `subject`


class Version:
    """A task's file as one place has it. `at` is None for the checkout itself.

    Make it while `source` is open. The checkout's own is asked again, for `time`.
    """

    def __init__(self, source: Source, file: File, at: Measured | None = None) -> None:
        self.file, self.path, self.at = file, file.path, at
        self.card = card_of(source, file)
        self._source = source

    @cached_property
    def subject(self) -> str:
        """What tells the task from others that have had its path. Empty where the path does."""
        task, card = self.file.task, self.card
        if not (task and task.carrier.names_no_task(self.path)):
            return ""
        stem = posixpath.splitext(posixpath.basename(self.path))[0]
        title = "" if task.file.title.casefold() == stem.casefold() else task.file.title
        return title or card.goal or next((step.title for step in card.milestones), "")

    @cached_property
    def key(self) -> Key:
        """The same for each version of one task."""
        task = self.file.task
        return task.carrier.task_path(self.path) if task else self.path, self.subject

    @property
    def rank(self) -> tuple[bool, float]:
        """The newer version has the higher one. A task's file comes after its draft."""
        return self.key[0] == self.path, self.time

    @cached_property
    def summary(self) -> Summary:
        return summarize(self.card, self.file)

    @property
    def details(self) -> Details:
        return details_of(self.card, self.file, self.summary)

    @property
    def ref(self) -> str | None:
        return self.at.place.ref.name if self.at and self.at.place.ref else None

    @property
    def worktree(self) -> str | None:
        return self.at.place.path if self.at else None

    @property
    def stated_time(self) -> datetime | None:
        said = self.card.updated_at
        # Other tools write their times without a zone.
        return instant(said) or (instant(f"{said}Z") if self.card.carrier else None)

    @cached_property
    def time(self) -> float:
        """When it was updated: by its own word, or else by git or the disk. 0 if unknown."""
        source = self._source
        if moment := self.stated_time:
            return moment.timestamp()
        if self.at:
            return self.at.last_change
        if self.card.carrier and (moment := source.changed_at(self.path)):
            return moment.timestamp()
        if self.card.carrier and isinstance(source, WorkingTree):
            with suppress(OSError):
                return os.lstat(source.project.absolute(self.path)).st_mtime
        return 0


class _Files(WorkingTree):
    """For reading files whose names are known, so git lists none."""

    def _start_listing(self) -> None:
        return None


class _Branch(Source):
    """The files that a ref has changed. For any other, such as a tool's settings, ours will do."""

    def __init__(
        self, here: Source, config: Config, objects: Objects, changes: Mapping[str, Change]
    ) -> None:
        self.config, self._here, self._objects, self._changes = config, here, objects, changes

    def read(self, path: str) -> Content | None:
        if (change := self._changes.get(path)) is None:
            return self._here.read(path)
        if not change.is_file:
            return None
        return Content(self._objects.read(change.oid, READ_LIMIT), change.mode == SYMLINK)

    def earlier(self, path: str) -> None:
        return None

    def _candidates(self) -> Iterator[str]:
        return iter(self._changes)

    def __exit__(self, *_: object) -> None:
        pass


def in_checkout(source: Source) -> list[Version]:
    paths = filter(source.is_task_file, source.paths)
    return [Version(source, file) for path in paths if (file := read_file(source, path))]


def in_worktree(at: Measured, config: Config) -> list[Version]:
    """Those that were named for it come first. The copies that it never touched are left out."""
    root, tree = str(at.place.path), at.place.task and at.place.task.worktree
    project, changed = Project(root), sorted(at.changed or ())
    if CONFIG_FILE in changed:
        with suppress(LtsError):  # it is being edited
            config = project.config._replace(carriers=(*project.config.carriers, *config.carriers))
    for ignored in at.uncommitted.ignored:
        folders = (folder for folder, _ in config.state_dirs_through(ignored))
        changed += [ignored, *(path for folder in folders for path in _files_in(root, folder))]
    with _Files(project, config=config) as source:
        named = tree.states if tree else ()
        paths = dict.fromkeys([*named, *filter(source.is_task_file, changed)])
        return [Version(source, file, at) for path in paths if (file := read_file(source, path))]


def on_refs(
    repo: Repo, refs: Sequence[Measured], here: Source, config: Config, notes: list[str]
) -> list[Version]:
    """What each has added or changed, unless its target has since deleted the file."""
    versions: dict[tuple[str, str], Version] = {}
    unread = []
    # A partial clone would fetch each file that it lacks.
    repo = repo.using(GIT_NO_LAZY_FETCH="1")

    def replaced(change: Change) -> Version | None:
        old = change._replace(mode=change.old_mode, oid=change.old_oid, status="M")
        source = _Branch(here, config, objects, {change.path: old})
        with suppress(GitError):
            file = read_file(source, change.path) if change.old_mode != ABSENT else None
            return Version(source, file) if file else None
        return None

    with Objects(repo) as objects:
        for at in sorted(refs, key=_nearness):
            source = _Branch(here, config, objects, at.committed)
            try:
                for path in filter(source.is_task_file, at.committed):
                    key = path, at.committed[path].oid
                    if key not in versions and (file := read_file(source, path)):
                        versions[key] = Version(source, file, at)
            except GitError:
                unread.append(at.place.ref.short_name if at.place.ref else "")
        closed: set[Version] = set()
        with suppress(GitError):  # a partial clone may lack the files of a merge
            _date_by_git(repo, versions.values())
            closed.update(_closed(repo, versions.values(), replaced))
    if unread:
        notes.append(f"This clone lacks the contents of task files on: {listed(unread, 5)}.")
    return [version for version in versions.values() if version not in closed]


def current(
    own: Sequence[Version], in_worktrees: Sequence[Version], fetched: Sequence[Version]
) -> list[Version]:
    """Each task once, in its newest version, but once for each worktree that works on it."""
    here = {version.key: version for version in own}
    edited = [
        version
        for version in in_worktrees
        if version.key not in here or version.file.text != here[version.key].file.text
    ]
    for version in edited:
        if version.key in here and version.rank >= here[version.key].rank:
            del here[version.key]
    local = [*here.values(), *edited]
    newer = newest(local, fetched)
    return [*(version for version in local if version.key not in newer), *newer.values()]


def newest(local: Sequence[Version], fetched: Sequence[Version]) -> dict[Key, Version]:
    """The fetched versions that are newer than every local one."""
    by_key: dict[Key, list[Version]] = {}
    for version in local:
        by_key.setdefault(version.key, []).append(version)
    best = {version.key: version for version in sorted(fetched, key=lambda version: version.rank)}
    return {
        key: version
        for key, version in best.items()
        if all(supersedes(version, other) for other in by_key.get(key, ()))
    }


def supersedes(version: Version, other: Version) -> bool:
    """With equal times, an edit that has left the time as it was beats the untouched file."""
    if version.file.text == other.file.text:
        return False
    is_untouched = not other.at and version.at and version.path not in version.at.incoming
    return version.rank > other.rank or (version.rank == other.rank and bool(is_untouched))


def _nearness(at: Measured) -> tuple[bool, int]:
    """Of the refs that hold one version, the one with the fewest commits is where it was made."""
    return at.place.branch is not None, at.ahead or 0  # a handoff first: it can be resumed


def _by_target(versions: Iterable[Version]) -> dict[str, list[Version]]:
    groups: dict[str, list[Version]] = {}
    for version in versions:
        if version.at:
            groups.setdefault(version.at.place.targets[0].commit, []).append(version)
    return groups


def _date_by_git(repo: Repo, versions: Iterable[Version]) -> None:
    """A ref's last commit may be much later than that of its task."""
    undated = (each for each in versions if each.card.carrier and each.stated_time is None)
    for target, some in _by_target(undated).items():
        tips = {str(each.at.place.tip) for each in some if each.at}
        blobs = {(v.path, v.at.committed[v.path].oid): v for v in some if v.at}
        for time, change in dated_changes(repo, tips, [target], {each.path for each in some}):
            if version := blobs.pop((change.path, change.oid), None):
                version.time = time


def _closed(
    repo: Repo, versions: Iterable[Version], replaced: Callable[[Change], Version | None]
) -> Iterator[Version]:
    """A squash may have brought a task, and a later commit taken it away or written over it."""

    def may_be(version: Version) -> bool:
        change = version.at and version.at.incoming.get(version.path)
        is_gone = not change or change.deleted or version.subject
        return bool(version.at and version.at.behind and is_gone)

    for target, some in _by_target(filter(may_be, versions)).items():
        shared, oldest = {each.path for each in some if each.subject}, min(v.time for v in some)
        ended: dict[tuple[str, str], int] = {}
        for time, change in dated_changes(repo, [target], [], {each.path for each in some}):
            if change.deleted:
                ended.setdefault((change.path, ""), time)
            if change.path in shared and time >= oldest and (old := replaced(change)):
                ended.setdefault((change.path, old.subject), time)
        yield from (each for each in some if each.time <= ended.get((each.path, each.subject), 0))


def _files_in(root: str, folder: str) -> list[str]:
    try:
        return [f"{folder}/{name}" for name in sorted(os.listdir(f"{root}/{folder}"))]
    except OSError:
        return []
