"""Finding a repository and running git in it."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import IO

from lts_ci.errors import LtsError
from lts_ci.git.environment import NO_CACHES, git_environment


class GitError(LtsError):
    """Git ran and failed."""


class Running:
    """A git process that works while we do something else."""

    def __init__(self, process: subprocess.Popen[bytes], command: str) -> None:
        self.process = process
        self._command = command

    def output(self, stdin: bytes | None = None) -> bytes:
        out, errors = self.process.communicate(stdin)
        if self.process.returncode:
            said = " ".join(errors.decode(errors="replace").split())[-600:]
            message = f"git {self._command} failed: {said or f'exit {self.process.returncode}'}"
            raise GitError("git-failed", message, "Fix what git reports, then try again.")
        return out

    def feed(self, data: bytes) -> Running:
        """Give all the input now, to a command that reads it before it writes."""
        stream, self.process.stdin = self.process.stdin, None
        if stream:
            with suppress(BrokenPipeError), stream:  # `output` says why git stopped
                stream.write(data)
        return self

    def answer(self) -> str | None:
        """Its output. None for exit status 1, by which it says "no"."""
        try:
            return os.fsdecode(self.output()).removesuffix("\n")
        except GitError:
            if self.process.returncode == 1:
                return None
            raise

    def abandon(self) -> None:
        """Stop a read whose answer is no longer wanted."""
        if self.process.returncode is None:
            self.process.terminate()
            self.process.communicate()


class Repo:
    """One working tree of a repository."""

    def __init__(
        self,
        root: str,
        variables: Mapping[str, str] | None = None,
        settings: tuple[str, ...] = NO_CACHES,
        lock: int | None = None,
    ) -> None:
        self.root = root
        self._variables = dict(variables or {})
        self._settings = settings
        self._lock = lock
        self._folders: list[str] = []  # asked for once, and shared with the copies of `using`

    @classmethod
    def at(cls, start: str) -> Repo:
        """The repository that holds `start`."""
        root = find_root(start)
        if root is None:
            message = f"{os.path.abspath(start)} is not in a git repository."
            raise LtsError("not-a-repository", message, "Run this in one, or name one with -C DIR.")
        return cls(root)

    @classmethod
    def of_git_dir(cls, git_dir: str) -> Repo:
        """For refs and objects alone, whatever has become of the working tree."""
        return cls(git_dir, {"GIT_DIR": git_dir})

    @classmethod
    def of_worktree(cls, root: str, git_dir: str, common_dir: str) -> Repo:
        """A worktree whose folders are known. No setting can send git anywhere else."""
        repo = cls(root, {"GIT_DIR": git_dir, "GIT_WORK_TREE": root})
        repo._folders.extend((git_dir, common_dir))
        return repo

    def using(self, *settings: str, lock: int | None = None, **variables: str) -> Repo:
        """The same repository with more `-c` settings and environment variables.

        With `lock`, git inherits that descriptor and outlives a signal to our process group. So a
        kill never cuts a write short, and whoever takes the lock next waits for the write.
        """
        lock = self._lock if lock in (None, -1) else lock  # -1: this system has no descriptor
        repo = Repo(self.root, self._variables | variables, self._settings + settings, lock)
        repo._folders = self._folders
        return repo

    def with_monitor(self) -> Repo:
        """With the user's own cache settings, and without our lock, which a daemon would keep."""
        repo = self.using()
        repo._settings = tuple(each for each in self._settings if each not in NO_CACHES)
        repo._lock = None
        return repo

    def environment(self) -> dict[str, str]:
        # The ceiling stops git from passing over a damaged `.git` to an outer repository.
        ceiling = {"GIT_CEILING_DIRECTORIES": os.path.dirname(self.root)}
        return git_environment() | ceiling | self._variables

    def start(
        self,
        *args: str,
        stdin: IO[bytes] | int = subprocess.PIPE,
        stdout: IO[bytes] | int = subprocess.PIPE,
    ) -> Running:
        options = [part for setting in self._settings for part in ("-c", setting)]
        try:
            process = subprocess.Popen(
                ["git", *options, *args],
                cwd=self.root,
                env=self.environment(),
                stdin=stdin,
                stdout=stdout,
                stderr=subprocess.PIPE,
                pass_fds=() if self._lock is None else (self._lock,),
                start_new_session=self._lock is not None,
            )
        except FileNotFoundError as error:
            if error.filename not in ("git", None):  # Windows names no file
                raise
            hint = "Install git 2.39 or newer, and put it on PATH."
            raise LtsError("no-git", "Git is not available.", hint) from None
        return Running(process, args[0])

    def run(self, *args: str, stdin: bytes | None = None) -> bytes:
        return self.start(*args).output(stdin)

    def text(self, *args: str, stdin: bytes | None = None) -> str:
        return os.fsdecode(self.run(*args, stdin=stdin)).removesuffix("\n")

    def ask(self, *args: str) -> str | None:
        """The answer of a command that says "no" with exit status 1."""
        return self.start(*args).answer()

    def commit_id(self, revision: str) -> str | None:
        return self.ask("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")

    def branch(self) -> str | None:
        """The branch that HEAD is on."""
        ref = self.ask("symbolic-ref", "-q", "HEAD")
        return ref and ref.removeprefix("refs/heads/")

    def empty_tree(self) -> str:
        return self.text("hash-object", "-t", "tree", "--stdin", stdin=b"")

    @property
    def git_dir(self) -> str:
        """This working tree's own git folder."""
        return self._folder(0)

    @property
    def common_dir(self) -> str:
        """The git folder that all working trees of the repository share."""
        return self._folder(1)

    def _folder(self, position: int) -> str:
        if not self._folders:
            question = ("rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir")
            self._folders.extend(map(os.path.normpath, self.text(*question).split("\n")))
        return self._folders[position]


def upwards(start: str) -> Iterator[str]:
    """`start`, resolved, and each directory above it."""
    folder = os.path.realpath(start)
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        folder = parent
        yield folder


def find_root(start: str) -> str | None:
    """The nearest directory that has a `.git`. Works without git."""
    return next((path for path in upwards(start) if os.path.lexists(f"{path}/.git")), None)


def split_nul(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def join_nul(records: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{record}\0" for record in records))
