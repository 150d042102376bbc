"""A whole `git commit`, with our hooks as each hook manager runs them, and without them."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from benchmarks import fixtures
from benchmarks.fixtures import write
from benchmarks.project import make_project, worker
from benchmarks.timing import Command, run

# The team's own hook, which has nothing to do, and the command that installs it.
MANAGERS = {
    "git": ({}, ["true"]),
    "husky": ({".husky/pre-commit": "true\n"}, ["husky"]),
    "prek": ({".pre-commit-config.yaml": fixtures.IDLE_PRE_COMMIT}, ["prek", "install"]),
    "pre-commit": (
        {".pre-commit-config.yaml": fixtures.IDLE_PRE_COMMIT},
        ["pre-commit", "install"],
    ),
}


def commit_under(manager: str, with_state: bool, folder: Path, size: int) -> Iterator[Command]:
    files, install = MANAGERS[manager]
    for with_us in (True, False):
        repo = make_project(folder / f"with-{with_us}" / "repo", size)
        for name, text in files.items():
            write(repo / name, text)
        run(repo, *install)
        if with_us:
            run(repo, "lts", "init")
        fixtures.settled(fixtures.commit_all(repo))
        yield _commit(repo, with_state)._replace(label=f"{manager} without lts")


def _commit(repo: Path, with_state: bool) -> Command:
    work, steps = worker(repo, files=2), itertools.count()

    def stage() -> None:
        work()
        if with_state:
            run(repo, "lts", "state", "update", "task-0", f"--add=decisions=Step {next(steps)}")
        run(repo, "git", "add", "-A")

    return Command("", ["git", "commit", "-m", "Retry a timeout"], repo, stage, "files changed")
