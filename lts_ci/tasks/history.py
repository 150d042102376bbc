"""A task's turns so far: where each began and ended. A file of JSON lines, only appended to."""

import json
import os
import time
from contextlib import suppress
from typing import Any, NamedTuple

from lts_ci.system.home import private_folder

_FOLDER = "history"


class Point(NamedTuple):
    """A worktree at one moment."""

    tip: str  # of its branch
    snapshot: str | None = None  # the ref that holds what was uncommitted

    @property
    def commit(self) -> str:
        return self.snapshot or self.tip


class PastTurn(NamedTuple):
    number: int
    start: Point
    end: Point
    time: float  # when it ended
    prompt: str | None
    undoes: int | None  # set for an undo, which counts as a turn so that it can be undone


class History:
    """Write to it only under the task's lock."""

    def __init__(self, home: str, task_id: str) -> None:
        self._home = home
        self._path = os.path.join(home, _FOLDER, task_id)

    def began(self, point: Point, prompt: str | None) -> None:
        self._append({"begin": point, "prompt": prompt})

    def ended(self, point: Point, undoes: int | None = None) -> None:
        self._append({"end": point, "undoes": undoes})

    def moved(self, point: Point) -> None:
        """The worktree changed outside a turn, as by a sync."""
        self._append({"move": point})

    def current(self) -> tuple[str | None, Point | None]:
        """The prompt and the start of the turn that is going on."""
        events = [event for event in self._events() if "move" not in event]
        last: dict[str, Any] = events[-1] if events else {}
        return last.get("prompt"), Point(*last["begin"]) if "begin" in last else None

    def turns(self, first: Point) -> list[PastTurn]:
        """`first` is where the task started. A turn that never ended does so as the next begins."""
        turns: list[PastTurn] = []
        last, is_open, prompt = first, False, None
        for event in self._events():
            kind = next(kind for kind in ("begin", "end", "move") if kind in event)
            point = Point(*event[kind])
            if kind == "move":
                last = last if is_open else point
                continue
            has_changed = point != last
            if (is_open or has_changed) if kind == "end" else (is_open and has_changed):
                number = len(turns) + 1
                turns.append(
                    PastTurn(number, last, point, event["at"], prompt, event.get("undoes"))
                )
            last, is_open, prompt = point, kind == "begin", event.get("prompt")
        return turns

    def delete(self) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self._path)

    def _append(self, event: dict[str, Any]) -> None:
        private_folder(self._home, _FOLDER)
        with open(self._path, "a", encoding="utf-8") as file:
            file.write("\n" + json.dumps(event | {"at": time.time()}))

    def _events(self) -> list[dict[str, Any]]:
        events = []
        with suppress(FileNotFoundError), open(self._path, "rb") as file:
            for line in file:
                with suppress(ValueError):  # a crash has cut it short
                    events.append(json.loads(line))
        return events
