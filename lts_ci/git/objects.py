"""Reading many objects through one git process."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from typing import IO, cast

from lts_ci.git.repo import GitError, Repo, Running

_QUESTIONS_AT_ONCE = 50  # they must fit the smallest pipe, since git may not be reading


class Objects(AbstractContextManager["Objects"]):
    """Use it in a `with` block. Git starts at the first question."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._running: Running | None = None

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self) -> Running:
        self._running = self._running or self._repo.start("cat-file", "--batch-command")
        return self._running

    def close(self) -> None:
        if self._running:
            self._running.abandon()
            self._running = None

    def size(self, oid: str) -> int:
        return self._size_in(self._ask("info", [oid]), oid)

    def read(self, oid: str, limit: int | None = None) -> bytes | None:
        """The object's content, or None when it is larger than `limit`."""
        answers = self._ask("contents", [oid])
        size = self._size_in(answers, oid)
        if limit is not None and size > limit:
            self.close()
            return None
        data = answers.read(size)
        if answers.read(1) != b"\n":
            raise self._unreadable(oid)
        return data

    def verify(self, oids: Sequence[str]) -> None:
        """Read each object to its end, without keeping it."""
        for start in range(0, len(oids), _QUESTIONS_AT_ONCE):
            answers = self._ask("contents", asked := oids[start : start + _QUESTIONS_AT_ONCE])
            for oid in asked:
                left = self._size_in(answers, oid)
                while left and (chunk := answers.read(min(left, 1 << 20))):
                    left -= len(chunk)
                if answers.read(1) != b"\n":
                    raise self._unreadable(oid)

    def _ask(self, command: str, oids: Sequence[str]) -> IO[bytes]:
        process = self.start().process
        questions = "".join(f"{command} {oid}\n" for oid in oids).encode()
        with suppress(BrokenPipeError):  # then no answer comes, which is reported
            os.write(cast(IO[bytes], process.stdin).fileno(), questions)
        return cast(IO[bytes], process.stdout)

    def _size_in(self, answers: IO[bytes], oid: str) -> int:
        size = answers.readline().rpartition(b" ")[2].strip()
        if not size.isdigit():
            raise self._unreadable(oid)
        return int(size)

    def _unreadable(self, oid: str) -> GitError:
        self.close()  # answers may be left in the pipe
        hint = "Check for a full disk, then run `git fsck`."
        return GitError("missing-object", f"Git cannot read the object {oid}.", hint)


def write_blob(repo: Repo, oid: str, path: str) -> None:
    """Into a new file, without holding it in memory."""
    with open(path, "xb") as file:
        repo.start("cat-file", "blob", oid, stdout=file).output()
