"""Sharing Python's own work among the cores, through forked copies of this process."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import IO, Any, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_MOST_CORES = 4


def shares(items: Sequence[_Item], smallest: int) -> list[Sequence[_Item]]:
    """`items` in order, in a share for each core. One share where a fork is not safe."""
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    cores = min(len(os.sched_getaffinity(0)), _MOST_CORES) if can_fork else 1
    count = max(1, min(cores, len(items) // smallest))
    return [items[len(items) * n // count : len(items) * (n + 1) // count] for n in range(count)]


def side_by_side(work: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """`work` must change nothing. What a copy fails to do is done here, and so raises here."""
    answers = {}
    with ExitStack() as stack:
        with suppress(OSError):  # no more processes may be started
            for number in range(1, len(items)):
                answers[number] = _fork(work, items[number], stack)
        results = []
        for number, item in enumerate(items):
            with suppress(KeyError, EOFError, pickle.UnpicklingError):
                results.append(pickle.load(answers[number]))
                continue
            results.append(work(item))
        return results


def _fork(work: Callable[[Any], object], item: object, stack: ExitStack) -> IO[bytes]:
    """Gives the pipe that the result comes through. `stack` ends the copy."""
    reading, writing = os.pipe()
    reader = stack.enter_context(open(reading, "rb"))  # noqa: SIM115
    with open(writing, "wb") as writer:
        if not (copy := os.fork()):
            try:
                reader.close()  # so that the write fails, not waits, if the parent is killed
                pickle.dump(work(item), writer)
                writer.flush()
            finally:
                os._exit(0)
    stack.callback(os.waitpid, copy, 0)
    stack.callback(os.kill, copy, signal.SIGKILL)
    return reader
