"""A check of many files shares them among the cores, and finds just what one core finds."""

import os
import re

import pytest

from lts_ci.system.cores import shares, side_by_side
from tests.support import LTS, fake_token, state_text

pytestmark = pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="only Linux forks")


def test_the_findings_are_those_of_one_core(repo):
    names = [f".long-task-state/task-{number:03}.md" for number in range(320)]
    repo.commit(dict.fromkeys(names, state_text()) | {"AGENTS.md": "No probe.\n"})
    faults = [
        state_text(status="nonsense"),
        state_text({"Current state": "Edited, with the same time."}),
        state_text({"Evidence": fake_token()}),
    ]
    for number, name in enumerate(names[::29]):
        repo.write(name, faults[number % 3])
    one_core = ("taskset", "-c", min(os.sched_getaffinity(0)), LTS, "check", "--json")
    runs = repo.lts("check", "--json", status=1), repo.run(*one_core, status=1)
    shared, alone = (re.sub(r'time now: [^"]*', "", run.output) for run in runs)
    assert shared == alone
    assert {path for _, _, path, _ in repo.findings()} >= {*names[::29]}


@pytest.mark.parametrize("count", [0, 1, 9, 10, 11, 57])
def test_the_shares_hold_each_item_once(count):
    assert [item for share in shares(range(count), 5) for item in share] == [*range(count)]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_what_a_copy_fails_to_do_is_done_here():
    parent = os.getpid()

    def work(item):
        if os.getpid() != parent and item == 2:
            os._exit(1)
        return 6 // item

    assert side_by_side(work, [1, 2, 3]) == [6, 3, 2]
    with pytest.raises(ZeroDivisionError):
        side_by_side(work, [1, 0])


def test_a_long_list_has_every_task_and_every_problem(plain):
    for number in range(450):
        status = "doing" if number in (3, 440) else "active"
        plain.write(f".long-task-state/{number:03}.md", state_text(status=status))
    listed = plain.json("state", "list", status=None)
    assert len({task["slug"] for task in listed["tasks"]}) == 450
    assert [each["path"][-6:] for each in listed["problems"]] == ["003.md", "440.md"]
