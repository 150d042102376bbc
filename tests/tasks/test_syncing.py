"""Merging a task's target: conflicts, stacked tasks and targets that are rewritten."""

import pytest

from tests.support import Checkout
from tests.tasks.support import BUMP, Task


def test_a_conflict_is_left_in_the_task_and_lands_once_resolved(task, repo):
    task.turn("echo task > app.py")
    repo.commit({"app.py": "main\n"})
    assert task.refuses_to_land() == "conflict"
    assert "<<<<<<<" in task.read("app.py")
    assert task.refuses_to_land() == "conflict"
    task.turn("echo both > app.py")
    task.land()
    assert repo.read("app.py") == "both\n"
    assert repo.git("rev-list", "--merges", "main") == ""


def test_sync_merges_the_target(task, repo):
    task.write("one.py", "1\n")
    repo.commit({"theirs.py": "2\n"})
    assert task.json("task", "sync")["merged"]
    assert (task.read("one.py"), task.read("theirs.py")) == ("1\n", "2\n")
    assert not task.json("task", "sync")["merged"]


def in_conflict(repo, attributes=""):
    repo.commit({".gitattributes": f"app.py {attributes}\n"})
    task = Task.open(repo)
    task.turn("echo task > app.py")
    repo.commit({"app.py": "main\n"})
    assert task.refuses_to_land() == "conflict"
    return task


def test_removing_the_markers_for_the_tasks_own_side_resolves_it(repo):
    task = in_conflict(repo)
    task.turn("echo task > app.py")
    task.land()
    assert repo.read("app.py") == "task\n"


@pytest.mark.parametrize("attributes", ["conflict-marker-size=32", "-merge", "-merge filter=rot"])
def test_a_conflict_that_nobody_has_touched_does_not_land(repo, attributes):
    for step in ("clean", "smudge"):
        repo.git("config", f"filter.rot.{step}", "tr a-z n-za-m")
    task = in_conflict(repo, attributes)
    assert task.refuses_to_land() == "conflict"
    task.turn("echo both > app.py")
    task.land()
    assert repo.read("app.py") == "both\n"


def test_committed_markers_do_not_land_but_an_example_does(repo):
    task = in_conflict(repo)
    task.turn("git commit -qam merged")
    assert task.refuses_to_land() == "conflict"
    task.commit({"app.py": "<<<<<<< HEAD\n=======\n>>>>>>> main\n"})
    task.land()


def test_a_submodules_conflict_waits_for_a_choice(repo, submodule):
    task = Task.open(repo)
    task.turn(BUMP)
    submodule.commit({"f": "main\n"})
    repo.git("commit", "-qam", "bump")
    assert [task.refuses_to_land(), task.refuses_to_land()] == ["conflict", "conflict"]


@pytest.mark.parametrize("key", ["pull.twohead=ours", "branch.{}.mergeOptions=-s ours"])
def test_no_merge_setting_drops_the_targets_work(task, repo, key):
    repo.git("config", *key.format(task.branch).split("="))
    task.turn("echo 1 > one.py")
    repo.commit({"theirs.py": "2\n"})
    task.land()
    assert repo.read("theirs.py") == "2\n"


@pytest.mark.parametrize("parent_goes_on", [False, True])
def test_a_stacked_task_follows_its_parent_and_lands_its_own_changes(repo, parent_goes_on):
    parent = Task.open(repo, "--name", "parent", "--goal", "The first part")
    parent.turn("echo 1 | tee one.py two.py")
    child = Task.open(parent, "--title", "The second part")
    child.origin = repo
    child.turn("echo 2 >> one.py; rm two.py")
    parent.turn("echo 3 > three.py" if parent_goes_on else "true")
    parent.land("--complete", "--", "true")
    planned = child.land("--dry-run")["files"]
    child.lts("task", "sync")
    repo.commit({"theirs.py": "4\n"})
    assert child.land()["files"] == planned
    assert repo.git("show", "--name-status", "--format=%s").split("\n") == [
        *("The second part", "", "M\tone.py", "D\ttwo.py")
    ]


def test_a_task_goes_on_after_its_pull_request_is_squashed(task, repo, tmp_path):
    repo.git("remote", "add", "origin", Checkout.init(tmp_path / "remote", "--bare").path)
    task.turn("echo 1 | tee one.py two.py")
    repo.git("merge", "-q", "--squash", task.land("--push")["commit"])
    repo.git("commit", "-qm", "The pull request")
    task.turn("rm two.py")
    task.land()
    assert repo.git("show", "--name-status", "--format=") == "D\ttwo.py"


def test_what_the_target_has_dropped_since_a_sync_does_not_land_again(task, repo):
    task.turn("echo 1 > one.py")
    repo.commit({"bad.py": "2\n"})
    task.lts("task", "sync")
    dropped = repo.git("rev-parse", "HEAD")
    repo.git("reset", "-q", "--hard", "HEAD~")
    assert task.refuses_to_land() == "no-target"
    task.git("rebase", "-q", "--onto", "main", dropped)
    assert [each["path"] for each in task.land()["files"]] == ["one.py"]


def test_a_target_that_is_rewritten_after_a_sync_gets_the_tasks_deletion(task, repo):
    task.turn("echo 1 > one.py")
    repo.commit({"two.py": "2\n"})
    task.lts("task", "sync")
    task.turn("rm two.py")
    repo.git("commit", "-q", "--amend", "-m", "Reworded")
    assert [each["path"] for each in task.land()["files"]] == ["one.py", "two.py"]


def test_a_recorded_resolution_is_no_choice(task, repo):
    for key in ("rerere.enabled", "rerere.autoupdate"):
        repo.git("config", key, "true")
    task.turn("echo task > app.py")
    repo.commit({"app.py": "main\n"})
    task.git("merge", "main", status=1)
    task.write("app.py", "recorded\n")
    task.git("rerere")
    task.git("merge", "--abort")
    task.end_turn()
    assert task.refuses_to_land("--dry-run") == "conflict"
    error = task.json("task", "sync", status=1)["error"]
    assert (error["code"], "at: app.py." in error["message"]) == ("conflict", True)
    assert "<<<<<<<" in task.read("app.py")
    assert task.refuses_to_land("--dry-run") == task.refuses_to_land() == "conflict"
    task.turn("echo both > app.py")
    task.land()
    assert repo.read("app.py") == "both\n"
