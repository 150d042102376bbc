"""What every source of files can do, and which files are watched."""

import os
import posixpath
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from typing import NamedTuple, Self

from lts_ci.git.repo import Repo
from lts_ci.hosts.instructions import is_instruction_file
from lts_ci.project.carriers import Carrier
from lts_ci.project.settings import Config

READ_LIMIT = 4 << 20  # no host loads a larger instruction file, and state files are smaller
MOST_LINKS = 8


class Content(NamedTuple):
    data: bytes | None  # None when over READ_LIMIT; a link's target for a link
    is_link: bool = False


class Source(ABC):
    """Use it in a `with` block. Paths are relative to the root."""

    config: Config
    _history: tuple[Repo, str] | None = None  # the commit whose history dates the files

    @abstractmethod
    def read(self, path: str) -> Content | None:
        """None when there is no such file."""

    @abstractmethod
    def earlier(self, path: str) -> bytes | None:
        """The content that an edit to this file replaced, if it is edited."""

    @abstractmethod
    def _candidates(self) -> Iterator[str]: ...

    def holds(self, path: str) -> bool:
        return self.read(path) is not None

    def carrier_of(self, path: str) -> Carrier | None:
        """The carrier that has `path` as a task file, or as the draft that stands for one here."""
        config = self.config
        if carrier := config.carrier_of(path):
            return carrier
        for carrier in config.carriers:
            if (task := carrier.task_path(path)) != path and config.carrier_of(task) == carrier:
                versions = carrier.versions(path)
                is_first = not any(map(self.holds, versions[: versions.index(path)]))
                return carrier if is_first and config.carrier_around(path) else None
        return None

    def is_task_file(self, path: str) -> bool:
        return self.config.is_state_file(path) or self.carrier_of(path) is not None

    def under(self, config: Config) -> "Source":
        """The same files, to be judged by other settings."""
        raise NotImplementedError

    def prepare_fork(self) -> bool:
        """Finish with each running git, so that forked copies can read. False if they cannot."""
        return False

    def __enter__(self) -> Self:
        return self

    @abstractmethod
    def __exit__(self, *_: object) -> None: ...

    @cached_property
    def paths(self) -> list[str]:
        """Every state file, instruction file and file of a carrier."""
        return sorted({path for path in self._candidates() if is_watched(self.config, path)})

    def detecting(self) -> "Source":
        """The same files, with each preset that has a task file here among the carriers."""
        wide = self.under(self.config.with_presets())
        used = set(map(wide.carrier_of, wide.paths))
        kept = tuple(c for c in wide.config.carriers if c in used or not c.is_detected)
        wide.config = wide.config._replace(carriers=kept)
        wide.paths = [path for path in wide.paths if is_watched(wide.config, path)]
        return wide

    def detected(self) -> dict[str, int]:
        """Of a `detecting` source: each preset that is not named, with its number of task files."""
        carriers = filter(None, map(self.carrier_of, self.paths))
        return dict(Counter(carrier.name for carrier in carriers if carrier.is_detected))

    def changed_at(self, path: str) -> datetime | None:
        """When a commit last changed a carrier's task file. None if it is new, or edited since."""
        return self._dates.get(path) if self.earlier(path) is None else None

    @cached_property
    def _dates(self) -> dict[str, datetime]:
        from lts_ci.git.dates import last_changed

        paths = set(filter(self.carrier_of, self.paths))
        if not (paths and self._history):
            return {}
        return last_changed(*self._history, self.config.carrier_globs(), paths)

    def indirect_dirs(self) -> dict[str, str | None]:
        """Committed links and submodules that stand for a state directory.

        Each has the folder that it leads to, or None if this source cannot read there.
        """
        return {}

    def indirect_carriers(self) -> dict[str, str | None]:
        """Likewise those that hide files of a carrier that the settings name."""
        return {}

    def resolve(self, path: str) -> str | None:
        """The file that `path` leads to through links; None if it is outside or missing."""
        last, content = self._chain(path).popitem()
        return last if content and not content.is_link else None

    def _chain(self, path: str) -> dict[str, Content | None]:
        """`path`, and each that its links lead to in turn."""
        chain = {}
        for _ in range(MOST_LINKS):
            chain[path] = content = None if path.startswith(("../", "/")) else self.read(path)
            if content is None or not content.is_link:
                break
            target = os.fsdecode(content.data or b"")
            path = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
        return chain

    def text(self, path: str) -> str | None:
        """An instruction file as a host reads it: through links, whatever its bytes."""
        target = self.resolve(path)
        content = self.read(target) if target else None
        if content is None or content.data is None:
            return None
        return content.data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def is_watched(config: Config, path: str) -> bool:
    is_ours = config.is_state_file(path) or is_probe_holder(config, path)
    return is_ours or config.carrier_around(path) is not None


def is_probe_holder(config: Config, path: str) -> bool:
    return path in config.probe_files or (is_instruction_file(path) and not config.excludes(path))
