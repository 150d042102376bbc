"""Task states, reason codes and the decision table, with no repository."""

import re
from typing import get_args

import pytest

from lts_ci.store import Store
from lts_ci.tasks import model, reasons, records
from lts_ci.tasks.reasons import because
from lts_ci.tasks.saving.decide import Facts, decide
from tests.support import ROOT

TREE = model.Worktree(
    "a1",
    "/w",
    "/r",
    "task/x/a1",
    "/r/g",
    "/r/.git",
    "main",
    "1",
    "2",
    [".env"],
    states=[],
    resumed=[],
)
CARD = model.Card("/r", "isolated", "/w", "b", [], [], [], False, [], [], [], unseen=[])
BINDING = model.Binding(model.BindRequest("/r", states=[]), CARD)
STATES = [
    model.Pending(BINDING),
    model.Preparing(BINDING, TREE),
    model.Ready(model.Direct("/r")),
    model.Blocked(TREE, because("missing", id="a1", path="/w")),
    model.Landing(TREE, "1", []),
    model.Removing(TREE, model.RemovalPlan("3", ["a"], 4, [], [])),
    model.Ended(TREE),
    model.Rejected(),
]


def task_in(state):
    return model.Task("a1", "x", None, "2027-01-01", state)


def test_the_table_has_every_state():
    assert {type(state) for state in STATES} == set(get_args(model.State))
    assert {state.status for state in STATES} == set(model.TRANSITIONS)


def test_only_the_moves_in_the_table_are_made():
    pending, preparing, ready, _, _, removing, ended, rejected = STATES
    assert task_in(pending).moved_to(preparing).moved_to(ready).moved_to(removing).worktree == TREE
    for old, new in ((ended, ready), (rejected, pending), (preparing, removing), (ready, rejected)):
        with pytest.raises(ValueError, match="cannot become"):
            task_in(old).moved_to(new)


@pytest.mark.parametrize("state", STATES, ids=lambda state: state.status)
def test_each_state_is_read_back_as_it_was_stored(state):
    with Store() as store:
        records.save(store, task_in(state))
        read = records.get(store, "a1").state
    assert (read, list(map(type, read))) == (state, list(map(type, state)))


def test_every_reason_has_words():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "lts_ci").rglob("*.py"))
    used = set(re.findall(r'because\(\s*"([\w-]+)"', source))
    assert len(used) > 20
    assert used <= reasons._TEXTS.keys()


def test_json_gives_the_code_beside_the_words(task):
    task.commit({"own.py": "1\n"})
    task.write("rest.py", "1\n")
    outcome = task.end_turn()
    assert (outcome["reason_code"], "own commit" in outcome["reason"]) == ("own-commit", True)
    assert task.end()["kept_because_code"] == "dirty"


@pytest.mark.parametrize(
    ("facts", "action", "code"),
    [
        ({"has_changes": False}, "none", None),
        ({}, "committed", None),
        ({"never_commit": because("no-task")}, "snapshot", "no-task"),
        ({"in_conflict": True, "completions": 1}, "snapshot", "conflict"),
        ({"index_locked": True}, "snapshot", "index-locked"),
        ({"autocommit": False}, "snapshot", "autocommit-off"),
        ({"own_commit": True}, "snapshot", "own-commit"),
        ({"own_commit": True, "completions": 2}, "committed", None),
        ({"own_commit": True, "completions": 1}, "committed", "own-commit"),
        ({"progress_only": True}, "snapshot", "progress-only"),
        ({"deleted": 10, "tracked": 19, "completions": 1}, "snapshot", "mass-deletion"),
        ({"deleted": 10, "tracked": 20}, "committed", None),
        ({"deleted": 1, "new_file_held": True}, "snapshot", "moved-to-held"),
        ({"committable": 0}, "snapshot", "uncommittable"),
        ({"set_aside": True}, "snapshot", "set-aside"),
    ],
)
def test_the_decision(facts, action, code):
    decision = decide(Facts(**{"has_changes": True, "committable": 2} | facts))
    assert (decision.action, decision.reason and decision.reason.code) == (action, code)
    assert decision.reason is None or decision.reason.code in reasons._TEXTS
