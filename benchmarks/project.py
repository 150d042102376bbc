"""The project that each command and hook is timed on.

BENCH_PROJECT names a real repository, which is cloned and left as it is. Without it the files are
generated. Either way it gets a state file for each 100 files, at several depths.
"""

import itertools
import os
from collections.abc import Callable
from pathlib import Path

from benchmarks import fixtures
from benchmarks.fixtures import write
from benchmarks.timing import run

_SOURCE = (".py", ".ts", ".tsx", ".js", ".go", ".java", ".rs", ".c")
_turns = itertools.count()


def make_project(repo: Path, size: int) -> Path:
    """Its remote is `remote.git`, beside it."""
    if real := os.environ.get("BENCH_PROJECT"):
        repo.parent.mkdir(exist_ok=True)
        run(repo.parent, "git", "clone", "-q", "--no-local", Path(real).resolve(), repo)
        run(repo, "git", "checkout", "-q", "-B", "main")
        run(repo, "git", "remote", "remove", "origin")
    else:
        fixtures.source_repository(repo, size)
    files = run(repo, "git", "ls-files", "-z").split("\0")[:-1]
    for number, name in enumerate(files[::100]):
        folder = repo.joinpath(*Path(name).parts[:-1][: number % 4])
        write(folder / f".long-task-state/task-{number}.md", fixtures.state_text(number))
    run(fixtures.commit_all(repo), "git", "gc", "-q")
    run(repo.parent, "git", "clone", "-q", "--bare", repo, "remote.git")
    run(repo, "git", "remote", "add", "-f", "origin", repo.parent / "remote.git")
    run(repo, "git", "remote", "set-head", "origin", "main")
    return fixtures.settled(repo)


def worker(root: Path, files: int = 10) -> Callable[[], None]:
    """Each call adds a line to that many source files, and puts a new file beside each."""
    tracked = run(root, "git", "ls-files", "-z").split("\0")
    sources = [root / name for name in tracked if name.endswith(_SOURCE)]

    def work() -> None:
        turn = next(_turns)
        for step in range(files):
            path = sources[(step * len(sources) // files + turn) % len(sources)]
            with open(path, "a", encoding="utf-8") as file:
                file.write(f"\nedited_in_turn = {turn}\n")
            write(path.with_name(f"new_{turn}_{step}{path.suffix}"), f"new = {turn}, {step}\n" * 20)

    return work
