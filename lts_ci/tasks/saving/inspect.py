"""One look at a working tree, under its lock. It changes no file, index or branch."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property

from lts_ci.errors import LtsError
from lts_ci.git.commits import unattended
from lts_ci.git.head import read_head
from lts_ci.git.head_start import HeadStart
from lts_ci.git.index import ScratchIndex, finish_install, sweep
from lts_ci.git.listing import index_entries
from lts_ci.git.objects import Objects
from lts_ci.git.repo import Repo, upwards
from lts_ci.git.settings import setting
from lts_ci.git.status import Scan, Status
from lts_ci.git.trees import Patcher
from lts_ci.git.worktrees import is_worktree_of
from lts_ci.project.settings import CONFIG_FILE, Config, load_config
from lts_ci.system.folders import is_within
from lts_ci.system.locks import locked

_PROJECT_MARKS = (CONFIG_FILE, *Config().state_dirs, ".claude", ".codex", ".cursor", ".gemini")


class Inspection:
    """`base` is the commit that changes are measured from; set it before reading `status`."""

    def __init__(
        self,
        repo: Repo,
        ours: bool,
        folder: str | None,
        scan: bool,
        monitor: bool = False,
        early: HeadStart | None = None,
    ) -> None:
        self.repo = repo
        self.folder = folder
        self._ours = ours
        self._monitor = monitor
        self._closing = ExitStack()
        self.index = ScratchIndex.of(repo)
        self._scan = self._start_scan(early) if scan else None
        self.objects = Objects(repo)
        self.head = read_head(repo)
        self.base = self.head.commit

    @cached_property
    def status(self) -> Status:
        status = (self._scan or self._start_scan()).finish(self.base, self.base == self.head.commit)
        if (
            not self._ours
        ):  # a host's worktrees, inside the user's checkout, have turns of their own
            repo = self.repo
            status.repositories -= {
                path for path in status.repositories if is_worktree_of(repo, f"{repo.root}/{path}")
            }
        return status

    def has_changes(self) -> bool:
        """In a task's worktree it may answer before the scan ends, so that work can go on."""
        is_sure = self._ours and self._scan and self._scan.shows_changes_early()
        return bool(is_sure or self.status.paths())

    @cached_property
    def config(self) -> Config:
        """Broken settings never stop work from being saved, but then nothing is committed."""
        try:
            return load_config(self.repo.root)
        except (LtsError, OSError):
            return Config(autocommit=False)

    def start_patching(self) -> Patcher:
        """Git gets ready to write the trees of these changes, and to read them back."""
        self.objects.start()
        return self._closing.enter_context(Patcher(self.repo, self.base, self.status.paths()))

    def close(self) -> None:
        self._closing.close()
        if self._scan:
            self._scan.abandon()
        self.objects.close()

    def _start_scan(self, early: HeadStart | None = None) -> Scan:
        refresh = self._ours and self.index.is_settled()
        return Scan(self.index, refresh, self.folder, self._monitor, early)


@contextmanager
def inspect(
    repo: Repo,
    ours: bool = False,
    folder: str | None = "",
    scan: bool = True,
    monitor: bool = False,
) -> Iterator[Inspection]:
    """`ours` is for a task's worktree, whose index we may refresh. `folder` limits the look.

    `monitor` trusts the user's `core.fsmonitor`. It is only for a turn's end, which removes and
    overwrites nothing: an edit that the monitor misses stays on disk, for the next full scan.
    """
    with locked(repo.git_dir) as lock:
        sweep(repo.git_dir)
        repo = unattended(repo, lock)
        finish_install(repo)
        early = HeadStart.take(repo.root, repo.git_dir) if monitor and folder == "" else None
        inspection = Inspection(repo, ours, folder, scan, monitor, early)
        try:
            yield inspection
        finally:
            inspection.close()
            sweep(repo.git_dir)


def project_folder(repo: Repo, directory: str) -> str | None:
    """The project's path in a repository that only encloses it, such as one for dotfiles.

    Empty where the repository is the project. None in the home folder itself, if git is told to
    overlook untracked files there: then there is no project, only the tracked files.
    """
    between = [path for path in upwards(directory) if is_within(path, repo.root)][:-1]
    home = os.path.realpath(os.path.expanduser("~"))
    if not between:
        return None if is_within(home, repo.root) and _hides_untracked(repo) else ""
    marked = [f for f in between if any(os.path.exists(f"{f}/{mark}") for mark in _PROJECT_MARKS)]
    top = os.path.basename(between[-1])
    encloses = is_within(home, repo.root) or (
        (marked or _hides_untracked(repo)) and not index_entries(repo, f":(literal){top}")
    )
    project = next((folder for folder in marked if not is_within(home, folder)), between[0])
    return os.path.relpath(project, repo.root) if encloses else ""


def _hides_untracked(repo: Repo) -> bool:
    return setting(repo, "status.showUntrackedFiles") in ("no", "false")
