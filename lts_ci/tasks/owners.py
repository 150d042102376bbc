"""Whose turn it is. A turn belongs to the process or the host session that began it."""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from lts_ci.system.files import write_atomically
from lts_ci.system.home import private_folder
from lts_ci.system.processes import Process, ancestors, is_running, process
from lts_ci.tasks.reasons import Reason

TURN_VARIABLE = "LTS_TURN"  # set for everything that runs inside a turn that we started

# These start one command and exit with it, so the turn passes to whatever started them.
_LAUNCHERS = {"env", "hatch", "nice", "pdm", "pipx", "poetry", "sudo", "timeout", "uv", "uvx"}
_SHELLS = {"ash", "bash", "dash", "fish", "ksh", "sh", "zsh"}


class Prompt(NamedTuple):
    """What a host knows as a turn begins."""

    text: str = ""  # gives a task its title, if it has none
    unfinished: Reason | None = None  # why the work may be half written, and only gets a snapshot
    is_same_turn: bool = False
    runs_beside: Callable[[str], bool] | None = None  # asked of its process's other sessions


class Turn(NamedTuple):
    owner: str  # "process:…", "session:…" or "run:…"
    processes: list[tuple[int, str]]  # the first that still runs holds the turn
    is_waiting: bool = False  # for a subagent or a background task

    @property
    def is_run(self) -> bool:
        return self.owner.startswith("run:")

    def holder(self) -> tuple[int, str] | None:
        return next(((pid, at) for pid, at in self.processes if is_running(pid, at)), None)

    def is_held_above(self) -> bool:
        """Whether we are running inside its holder."""
        inherited = self.owner == os.environ.get(TURN_VARIABLE)
        return inherited or self.holder() in _lineage()

    def gives_way_to(self, new: "Turn", prompt: Prompt) -> bool:
        """Whether its owner is gone, or has come back to begin `new`.

        A host that an agent starts runs inside the first one, whose turn goes on.
        """
        holder = self.holder()
        if holder and self.owner.startswith("session:"):
            session = self.owner.removeprefix("session:")
            return holder in new.processes and not (
                prompt.runs_beside and prompt.runs_beside(session)
            )
        return not holder or self.is_held_above()

    def belongs_to(self, session: str | None) -> bool:
        if session is None or self.is_run:
            return self.is_held_above()
        return self.owner == f"session:{session}"


def callers_turn(session: str | None) -> Turn:
    chain = []
    for parent in ancestors():
        chain.append(parent.identity)
        if not _is_launcher(parent):
            break
    return Turn(f"session:{session}" if session else f"process:{os.getppid()}", chain)


def wrapping_turn(child: int | None = None) -> Turn:
    """A turn that this process holds, and after its death the child that it started."""
    running = filter(None, map(process, filter(None, (os.getpid(), child))))
    return Turn(f"run:{os.getpid()}", [found.identity for found in running])


@cache
def _lineage() -> set[tuple[int, str]]:
    return {each.identity for each in (process(os.getpid()), *ancestors()) if each}


def _is_launcher(parent: Process) -> bool:
    names = [os.path.basename(word) for word in parent.argv[:2]]
    if names and names[0] in _SHELLS:
        return any(re.fullmatch("-[a-z]*c", word) for word in parent.argv[1:4])
    return not _LAUNCHERS.isdisjoint(names)


_FOLDER = "turns"


class TurnLog:
    """A task's open turns, and where its branch was when a turn last began or ended.

    This changes twice in every turn, so it is a small file: a write to the store waits for the
    disk. If it is lost, the next turn takes a snapshot where it might have committed.
    """

    def __init__(self, home: str, name: str) -> None:
        self._home = home
        self._path = os.path.join(home, _FOLDER, name)
        self.seen: str | None = None
        self.turns: list[Turn] = []
        with suppress(FileNotFoundError, ValueError), open(self._path, "rb") as file:
            self.seen, turns = json.load(file)
            self.turns = [
                Turn(owner, [(pid, at) for pid, at in chain], *rest)
                for owner, chain, *rest in turns
            ]

    def note(
        self, seen: str | None = None, closed: list[Turn] | None = None, opened: Turn | None = None
    ) -> None:
        gone = {turn.owner for turn in (*(closed or ()), opened) if turn}
        turns = [turn for turn in self.turns if turn.owner not in gone] + (
            [opened] if opened else []
        )
        if (seen or self.seen, turns) == (self.seen, self.turns):
            return
        self.seen, self.turns = seen or self.seen, turns
        private_folder(self._home, _FOLDER)
        write_atomically(self._path, json.dumps([self.seen, self.turns]).encode(), durable=False)

    def split(self, session: str | None) -> tuple[list[Turn], list[Turn]]:
        """The caller's turns, and other owners'."""
        mine = [turn for turn in self.turns if turn.belongs_to(session)]
        # A turn that was begun inside a run, by a process that has since exited, is the run's.
        # Not so one that exited with work still running, which is then half written.
        if any(turn.is_run for turn in mine):
            others = (turn for turn in self.turns if turn not in mine)
            mine += [t for t in others if not (t.is_run or t.is_waiting or t.holder())]
        return mine, [turn for turn in self.turns if turn not in mine]

    def delete(self) -> None:
        self.seen, self.turns = None, []
        with suppress(FileNotFoundError):
            os.unlink(self._path)


def inside_our_turn(home: str) -> bool:
    """Whether the caller is an agent in a turn that we started, even with a cleared environment."""
    return TURN_VARIABLE in os.environ or any(turn.is_run for turn in _turns_above(home))


def inside_any_turn(home: str) -> bool:
    """Also under a host, or another process, that has begun a turn and not ended it."""
    return TURN_VARIABLE in os.environ or bool(_turns_above(home))


def _turns_above(home: str) -> list[Turn]:
    folder = os.path.join(home, _FOLDER)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [turn for name in names for turn in TurnLog(home, name).turns if turn.is_held_above()]
