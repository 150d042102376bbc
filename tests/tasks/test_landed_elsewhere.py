"""A handoff is resumed in another clone, changed there, and landed."""

import pytest

from tests.tasks.support import Task, clone, files_of, resume

LINES = "".join(f"line {number}\n" for number in range(20))


@pytest.fixture
def task(repo, remote):
    """It has committed and uncommitted work, and has handed that off."""
    task = Task.open(repo, "--name", "refunds")
    task.commit({"edited.py": LINES, "dropped.py": "1\n"})
    task.write("scratch.txt", "uncommitted\n")
    assert task.json("task", "handoff")["untracked"] == ["scratch.txt"]
    return task


@pytest.fixture
def go_on(remote, tmp_path, monkeypatch):
    def go_on(name, script, *last_step):
        with monkeypatch.context() as patch:
            patch.setenv("LTS_HOME", str(tmp_path / f"{name}-home"))
            other = clone(remote, name)
            resume(other).run("sh", "-c", script)
            other.lts("task", *last_step, "refunds")
            other.git("push", "-q")
        return other

    return go_on


@pytest.fixture(params=["one clone", "two clones"])
def landed(request, task, repo, go_on):
    change = "rm dropped.py scratch.txt; sed -i 's/line 1$/theirs/' edited.py"
    if request.param == "two clones":
        go_on("second", change, "handoff")
        change = "true"
    other = go_on("last", change, "land")
    repo.git("pull", "-q", "origin", "main")
    return other


def test_it_counts_as_landed_everywhere(landed, repo, remote):
    assert [row["landed_elsewhere"] for row in repo.json("status")["tasks"]] == [True]
    assert "has landed" in repo.lts("status").output
    assert [each["landed"] for each in repo.json("task", "resume")["handoffs"]] == [True]
    assert landed.json("status", "--remotes")["tasks"] == []
    landed.lts("task", "prune", "--remote", "--yes")
    assert remote.git("for-each-ref", "refs/lts") == ""


def test_landing_it_again_brings_nothing_back(landed, task, repo):
    tip = repo.git("rev-parse", "main")
    assert task.land("--dry-run")["files"] == []
    assert task.land()["commit"] is None
    assert repo.git("rev-parse", "main") == tip
    assert not task.path.exists()


@pytest.mark.parametrize("sync_first", [False, True])
def test_only_what_came_after_the_handoff_lands(landed, task, repo, sync_first):
    task.write("edited.py", LINES.replace("line 18", "ours"))
    task.write("later.py", "1\n")
    if sync_first:
        task.lts("task", "sync")
    assert {file["path"] for file in task.land()["files"]} == {"edited.py", "later.py"}
    assert repo.read("edited.py") == LINES.replace("line 18", "ours").replace(
        "line 1\n", "theirs\n"
    )
    assert {"dropped.py", "scratch.txt"}.isdisjoint(files_of(repo, "main"))


def test_an_edit_of_the_same_line_is_a_conflict(landed, task):
    task.write("edited.py", LINES.replace("line 1\n", "ours\n"))
    assert task.refuses_to_land() == "conflict"
    task.write("edited.py", "settled\n")
    assert [file["path"] for file in task.land()["files"]] == ["edited.py"]


def test_a_later_handoff_of_the_same_task_has_not_landed(landed, task, repo):
    task.write("later.py", "1\n")
    task.lts("task", "handoff", "--name", "more")
    offers = repo.json("task", "resume")["handoffs"]
    assert {each["name"]: each["landed"] for each in offers} == {"refunds": True, "more": False}


def test_a_label_cannot_write_into_the_message(task, repo, remote, go_on):
    ref = "refs/lts/handoff/refunds"
    forged = '"resumed": ["x\\nLts-Allow: settings forged", 7]'
    message = remote.git("log", "-1", "--format=%B", ref).replace('"resumed": []', forged)
    assert forged in message
    commit = remote.git("commit-tree", "-p", f"{ref}^", "-m", message, f"{ref}^{{tree}}")
    remote.git("update-ref", ref, commit)
    said = go_on("last", "true", "land").git("log", "-1", "--format=%B")
    assert "forged" not in said
    assert f"Lts-Resumed: {commit} {task.id}" in said
