"""Timing whole processes, each in turn with its peers."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

# A child's peak memory starts from its parent's, so the parent has to be a small one.
_PEAK_MEMORY = """
import os, sys
pid = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ,
                      file_actions=[(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)])
_, status, usage = os.wait4(pid, 0)
print(usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
sys.exit(status != 0)
"""


class Command(NamedTuple):
    label: str
    argv: Sequence[str | Path]
    cwd: Path
    before: Callable[[], object] = lambda: None  # run before each time, and not timed
    expect: str = ""  # what its output must hold, so that no failure is timed as a success
    stdin: str = ""
    at_end: Callable[[], object] = lambda: None  # stops what the case has left running
    status: int = 0


def lts(
    line: str,
    cwd: Path,
    before: Callable[[], object] = lambda: None,
    expect: str = "",
    label: str = "",
) -> Command:
    words = (word for word in line.split() if not any(map(str.isdigit, word)))
    return Command(f"`lts {label or ' '.join(words)}`", ["lts", *line.split()], cwd, before, expect)


def medians(commands: Sequence[Command], runs: int) -> list[float]:
    """Milliseconds for each command, after one round to warm up."""
    rounds = [[_time(command) for command in commands] for _ in range(runs + 1)]
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def peak_megabytes(command: Command) -> float:
    """Of its largest process, git included."""
    command.before()
    argv = [sys.executable, "-S", "-c", _PEAK_MEMORY, *command.argv]
    return float(run(command.cwd, *argv, stdin=command.stdin))


def run(
    cwd: Path,
    *argv: str | Path,
    stdin: str = "",
    both: bool = False,
    status: int = 0,
) -> str:
    done = subprocess.run(argv, cwd=cwd, input=stdin, capture_output=True, text=True, check=False)
    if done.returncode != status:
        sys.exit(f"{' '.join(map(str, argv[:6]))} failed:\n{done.stdout[-2000:]}{done.stderr}")
    return done.stdout + done.stderr * both


def _time(command: Command) -> float:
    command.before()
    started = time.perf_counter()
    output = run(command.cwd, *command.argv, stdin=command.stdin, both=True, status=command.status)
    elapsed = time.perf_counter() - started
    if command.expect not in output:
        sys.exit(f"{command.label} did not say {command.expect!r}:\n{output[-2000:]}")
    return elapsed * 1000
