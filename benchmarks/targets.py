"""The speed targets. Each case makes its input, and gives our command and then its peers."""

import itertools
import json
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import carriers, fixtures, managers, overview
from benchmarks.fixtures import write
from benchmarks.history import BASE, build_history
from benchmarks.timing import Command, run
from lts_ci.api import schedules

_SCHEMA = Path(__file__).parent.parent / "schemas" / "state.schema.json"
_RECIPE = (
    'export GIT_INDEX_FILE="$(git rev-parse --git-dir)/fresh"; rm -f "$GIT_INDEX_FILE"; '
    'git read-tree HEAD && git add -A && git commit-tree -p HEAD -m save "$(git write-tree)"'
)
_GITLINT_COMMITS = 200


class Target(NamedTuple):
    text: str
    holds: Callable[[float, float], bool]  # of our time and the first peer's


class Case(NamedTuple):
    name: str
    work: str
    size: int
    make: Callable[[Path, int], Iterator[Command]]
    target: Target | None = None
    runs: int = 21
    needs: str | None = None  # peers, or features of git, that may not be installed
    peer_size: int | None = None  # the first peer's input, where it is timed on a part


def faster(times: float) -> Target:
    return Target(f"{times:g}x faster", lambda ours, peer: peer >= times * ours)


def at_most(times: float) -> Target:
    return Target(f"at most {times:g}x its time", lambda ours, peer: ours <= times * peer)


def idle_hook(
    folder: Path, size: int, readme: bool = False, settings: str = ""
) -> Iterator[Command]:
    """With `settings`, the repository also has the usual link between instruction files."""
    for label, *install in (
        ("lts", "lts", "init"),
        ("prek's hook", "prek", "install"),
        ("pre-commit's hook", "pre-commit", "install"),
    ):
        repo = folder / install[0]
        write(repo / "AGENTS.md", "Run the tests.\n")
        write(repo / ".long-task-state/task.md", fixtures.state_text(0))
        if settings:
            write(repo / ".lts.toml", settings)
            (repo / "CLAUDE.md").symlink_to("AGENTS.md")
        if label != "lts":
            write(repo / ".pre-commit-config.yaml", fixtures.IDLE_PRE_COMMIT)
        run(fixtures.source_repository(repo, size), *install)
        fixtures.editor(repo, size, edited=1, new=0)()
        if readme:
            write(repo / "README.md", "A project\n")
        run(repo, "git", "add", "-A")
        hook = ["git", "hook", "run", "pre-commit"]
        yield Command(label, hook, repo, expect="" if label == "lts" else "Skipped")


def check(folder: Path, size: int, first: int = 0) -> Iterator[Command]:
    repo = fixtures.state_repository(folder / "repo", size, first)
    names = [f"{number}.yaml" for number in range(size)]
    for number, name in enumerate(names, first):
        write(folder / name, fixtures.state_text(number).split("---\n")[1])
    yield Command("lts", ["lts", "check"], repo, expect=f"{size:,} state file")
    peer = ["check-jsonschema", "--schemafile", _SCHEMA, *names]
    yield Command("`check-jsonschema`", peer, folder, expect="ok")
    if size == 1:
        libraries = "argparse, datetime, pyromark, subprocess, typing" + ", yaml" * bool(first)
        floor = [sys.executable, "-c", f"import os, {libraries}; os._exit(0)"]
        yield Command("Python, only importing our libraries", floor, folder)


def state_list(folder: Path, size: int) -> Iterator[Command]:
    repo = fixtures.state_repository(folder / "repo", size)
    yield Command("lts", ["lts", "state", "list", "--json"], repo, expect=f"task-{size - 1}.md")
    write(folder / "peer/README.md", "A project\n")
    peer = fixtures.commit_all(folder / "peer")
    run(peer, "backlog", "init", "bench", "--defaults", "--integration-mode", "none")
    body = fixtures.state_text(0).split("---\n", 2)[2]
    run(peer, "backlog", "task", "create", "Work", "--description", body)
    [first] = (peer / "backlog/tasks").iterdir()
    text = first.read_text(encoding="utf-8")
    for number in range(2, size + 1):
        renamed = first.with_name(first.name.replace("-1 ", f"-{number} "))
        write(renamed, text.replace("TASK-1\n", f"TASK-{number}\n", 1))
    fixtures.commit_all(peer)
    listing = ["backlog", "task", "list", "--plain"]
    yield Command("`backlog task list --plain`", listing, peer, expect=f"TASK-{size} ")


def _turn_end(folder: Path, size: int) -> tuple[Path, Command]:
    origin = fixtures.source_repository(folder / "repo", size)
    task = fixtures.settled(fixtures.open_task(origin))
    edit = fixtures.editor(task, size)
    return origin, Command("lts", ["lts", "turn", "end"], task, edit, "Committed 20 files")


def turn_beside_recipe(folder: Path, size: int) -> Iterator[Command]:
    origin, ours = _turn_end(folder, size)
    yield ours
    yield Command("the git recipe", ["sh", "-c", _RECIPE], origin, fixtures.editor(origin, size))


def turn_beside_jj(folder: Path, size: int, monitor: bool = False) -> Iterator[Command]:
    origin, ours = _turn_end(folder, size)
    if monitor:
        run(origin, "git", "config", "core.fsmonitor", "true")
        yield ours._replace(at_end=partial(run, ours.cwd, "git", "fsmonitor--daemon", "stop"))
        run(fixtures.settled(ours.cwd), "git", "status")  # the first one only started the monitor
    else:
        yield ours
    run(folder, "git", "clone", "-q", origin, "peer")
    run(folder / "peer", "jj", "git", "init", "--colocate")
    edit = fixtures.editor(folder / "peer", size)
    yield Command("`jj util snapshot`", ["jj", "util", "snapshot"], folder / "peer", edit)


def clean_turn(folder: Path, size: int) -> Iterator[Command]:
    _, ours = _turn_end(folder, size)
    yield Command("lts", ours.argv, ours.cwd, expect="Nothing new")
    yield Command("`git status --porcelain`", ["git", "status", "--porcelain"], ours.cwd)


def gate(folder: Path, size: int) -> Iterator[Command]:
    build_history(folder, size)
    yield Command("lts", ["lts", "ci", "--base", BASE], folder, expect=f"{size:,} commits")
    newest = f"HEAD~{_GITLINT_COMMITS}..HEAD"
    yield Command("`gitlint --commits`", ["gitlint", "--commits", newest], folder)
    yield Command("`git log --raw`", ["git", "log", "--raw", f"{BASE}..HEAD"], folder)


def task_open(folder: Path, size: int) -> Iterator[Command]:
    origin = fixtures.source_repository(folder / "repo", size)
    numbers = itertools.count()

    def clear_away() -> None:
        for line in run(origin, "git", "worktree", "list", "--porcelain").split("\n")[1:]:
            if line.startswith("worktree "):
                shutil.rmtree(line.removeprefix("worktree "))
        run(origin, "git", "worktree", "prune")
        run(origin, "git", "branch", "-f", f"spare-{next(numbers)}")
        run(origin, "sync")

    ours = ["lts", "task", "open", "--agent", "bench", "--yes"]
    yield Command("lts", ours, origin, clear_away, "is ready")
    peer = ["git", "worktree", "add", "-q", "--detach", folder / "peer"]
    yield Command("`git worktree add`", peer, origin, clear_away)


def task_land(folder: Path, size: int) -> Iterator[Command]:
    origin, numbers = fixtures.source_repository(folder / "repo", size), itertools.count()
    peer = folder / "peer"

    def work_in(worktree: Path) -> None:
        """Twenty files are committed in the worktree, and the target moves on meanwhile."""
        number = next(numbers)
        for step in range(20):
            write(worktree / fixtures.source_path(step * size // 20), f"landing = {number}\n")
        write(origin / "news.txt", f"{number}\n")
        for root in (worktree, origin):
            fixtures.commit_all(root)
        fixtures.settled(worktree)
        fixtures.settled(origin)
        run(origin, "sync")

    def open_ours() -> None:
        work_in(fixtures.open_task(origin, "--name", "work"))

    def open_peer() -> None:
        run(origin, "git", "worktree", "add", "-q", "-B", "peer", peer)
        work_in(peer)

    yield Command("lts", ["lts", "task", "land", "work"], origin, open_ours, "Removed the worktree")
    recipe = (
        f"git -C {peer} rebase -q main && git merge -q --squash peer && git commit -qm Land && "
        f"git worktree remove {peer}"
    )
    yield Command("git's rebase, squash and removal", ["sh", "-c", recipe], origin, open_peer)


def host_hook(event: str, in_task: bool) -> Callable[[Path, int], Iterator[Command]]:
    def make(folder: Path, size: int) -> Iterator[Command]:
        write(folder / ".pre-commit-config.yaml", fixtures.IDLE_PRE_COMMIT)
        repo = fixtures.source_repository(folder, size)
        place = fixtures.settled(fixtures.open_task(repo)) if in_task else repo
        payload = json.dumps({"session_id": "bench", "cwd": str(place), "prompt": "Retry refunds"})

        def other_half() -> None:
            other = "turn-end" if event == "turn-begin" else "turn-begin"
            run(place, "lts", "host", "claude", other, stdin=payload)

        expect = "belongs to" if in_task and event == "session-start" else "{}"
        yield Command("lts", ["lts", "host", "claude", event], place, other_half, expect, payload)
        yield Command("`pre-commit run`", ["pre-commit", "run"], place, expect="Skipped")

    return make


def idle_tick(folder: Path, size: int) -> Iterator[Command]:
    now = time.time()
    for number in range(size):
        schedules.add(
            str(folder),
            f"agent-{number // 10}",
            schedules.ScheduleOptions(after="7d", remind="Go"),
            now,
        )
    yield Command("lts", ["lts", "schedule", "tick"], folder)
    yield Command("`python -c pass`", [sys.executable, "-c", "pass"], folder)


_WITHIN_23_MS = Target("at most 23 ms more", lambda ours, peer: ours <= peer + 23)
_TURN = "`lts turn end`, 10 edited and 10 new, of {:,} files"
_README_HOOK = partial(idle_hook, readme=True)
_SETTINGS_HOOK = partial(idle_hook, readme=True, settings='[[carrier]]\npreset = "openspec"\n')
_MONITORED = partial(turn_beside_jj, monitor=True)

CASES = [
    Case("S1a", "commit hook, code staged, {:,} files", 100, idle_hook, faster(2), 41),
    Case("S1b", "the same, and `README.md`", 100, _README_HOOK, faster(2), 41),
    Case("S1c", "the same, with a carrier and a linked `CLAUDE.md`", 100, _SETTINGS_HOOK, runs=41),
    Case("S2a", "`lts check`, {:,} state file, with a plan", 1, check, faster(5)),
    Case("S2b", "the same, with nested frontmatter too", 1, partial(check, first=2), faster(5)),
    Case("S3", "`lts check`, {:,} state files of 3 KB", 1000, check, faster(4), 7),
    Case("S4a", "`lts state list --json`, {:,} task", 1, state_list, faster(5), 11, "backlog"),
    Case("S4b", "`lts state list --json`, {:,} tasks", 1000, state_list, faster(6), 7, "backlog"),
    Case("S5", _TURN, 50_000, turn_beside_recipe, faster(5), 9),
    Case("S6a", _TURN, 50_000, turn_beside_jj, faster(1.25), 11, "jj"),
    Case(
        "S6b",
        "the same, with `core.fsmonitor`",
        50_000,
        _MONITORED,
        faster(2),
        11,
        "jj fsmonitor--daemon",
    ),
    Case("S7", "`lts turn end`, clean, {:,} files", 50_000, clean_turn, _WITHIN_23_MS, 11),
    Case("S8", "`lts ci`, {:,} commits", 10_000, gate, faster(184), 3, None, _GITLINT_COMMITS),
    Case("S9", "`lts task open`, {:,} files", 50_000, task_open, at_most(0.8), 5),
    Case("S10", "`lts status --json`, {:,} worktrees", 20, overview.status, at_most(1)),
    Case(
        "S11a",
        "`lts state list --json`, OpenSpec",
        22,
        carriers.openspec,
        faster(5),
        11,
        "openspec",
    ),
    Case(
        "S11b",
        "`lts state list --json`, Backlog.md",
        160,
        carriers.backlog,
        faster(5),
        11,
        "backlog",
    ),
    Case("S12", "`lts task land`, {:,} files", 50_000, task_land, at_most(1.5), 3),
    *(
        Case(f"H{number}", f"host {event}, idle, in {where}", 100, hook, faster(3))
        for number, (where, event) in enumerate(
            itertools.product(
                ("a checkout", "a task"), ("session-start", "turn-begin", "turn-end")
            ),
            start=1,
        )
        for hook in [host_hook(event, in_task=where == "a task")]
    ),
    *(
        Case(f"M{number}", f"`git commit` of {what}, {{:,}} files", 5000, make, None, 11, manager)
        for number, (manager, what) in enumerate(
            itertools.product(managers.MANAGERS, ("code", "code and state")), start=1
        )
        for make in [partial(managers.commit_under, manager, what != "code")]
    ),
    Case("T1", "`lts schedule tick`, idle, {:,} schedules", 1000, idle_tick, at_most(5)),
]
