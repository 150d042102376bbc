"""A handoff is resumed in another clone, changed there, and landed."""

import re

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
    change = "rm dropped.py scratch.txt; sed -i 's/line 1$/line 1!/' edited.py"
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


@pytest.mark.parametrize(
    "meanwhile", ["true", "git stash -uq", "git reset -q --hard HEAD^", "git merge -q -Xours main"]
)
def test_it_cannot_land_a_second_time(landed, task, meanwhile):
    task.run("sh", "-c", meanwhile)
    assert task.refuses_to_land("--dry-run") == task.refuses_to_land() == "landed-elsewhere"
    if "merge" not in meanwhile:
        assert task.refusal("task", "sync") == "landed-elsewhere"


@pytest.mark.parametrize("has_gone_on", [False, True])
def test_its_branch_is_pruned_unless_it_has_more(landed, task, repo, has_gone_on):
    task.turn(f"git add -A; {'echo 1 > later.py' if has_gone_on else 'true'}")
    task.end("--remove-dirty")
    repo.lts("task", "prune", "--yes")
    assert bool(repo.git("branch", "--list", task.branch)) == has_gone_on


def test_the_hint_takes_only_what_came_after_the_handoff(landed, task, repo):
    task.write("edited.py", LINES.replace("line 18", "ours"))
    task.write("later.py", "1\n")
    hint = repo.json("task", "land", "refunds", status=1)["error"]["hint"]
    end, carry = re.findall("`(.*?)`", hint)
    repo.lts(*end.split()[1:])
    (new := Task.open(repo)).turn(carry)
    assert {file["path"] for file in new.land()["files"]} == {"edited.py", "later.py"}
    assert repo.read("edited.py") == LINES.replace("line 18", "ours").replace("e 1\n", "e 1!\n")
    assert {"dropped.py", "scratch.txt"}.isdisjoint(files_of(repo, "main"))


def test_a_reverted_landing_does_not_count(landed, task, repo):
    repo.git("revert", "--no-edit", "HEAD")
    repo.git("push", "-q", "origin", "main")
    assert [each["landed"] for each in repo.json("task", "resume")["handoffs"]] == [False]
    assert len(task.land()["files"]) == 3


def test_a_resumed_task_lands_again_after_its_own_pull_request(task, remote):
    resumed = resume(other := clone(remote, "other"))
    resumed.lts("task", "land", "--push")
    other.git("pull", "-q", "origin", "lts/refunds")
    resumed.write("edited.py", "again\n")
    resumed.lts("task", "land")
    assert other.read("edited.py") == "again\n"


def test_an_automatic_handoff_counts_too(repo, remote):
    repo.git("config", "lts.autopush", "true")
    Task.open(repo, "--name", "refunds").turn("echo 1 > one.py")
    resumed = resume(other := clone(remote, "other"), "--force")
    resumed.write("one.py", "2\n")
    resumed.lts("task", "land")
    repo.git("pull", "-q", other.path, "main")
    assert [row["landed_elsewhere"] for row in repo.json("status")["tasks"]] == [True]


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
