"""`task handoff` and `resume`, and pushing at a turn's end."""

import shutil

import pytest

from tests.support import STATE, Checkout, fake_token, state_text
from tests.tasks.support import Task, clone, files_of, reachable_content, resume

REF = "refs/lts/handoff/refunds"


@pytest.mark.parametrize(
    "kind", ["--object-format=sha1", "--object-format=sha256", "--ref-format=reftable"]
)
def test_work_outlives_its_shallow_clone(tmp_path, monkeypatch, kind):
    first = Checkout(tmp_path)
    if first.run("git", "init", "-q", kind, "first", status=None).returncode:
        pytest.skip("this git has no reftable")
    first = Checkout(tmp_path / "first")
    first.commit({"app.py": "1\n"})
    first.commit({"app.py": "2\n"})
    formats = [kind] * kind.startswith("--ref")
    first.git("clone", "-q", "--bare", *formats, ".", tmp_path / "remote")
    remote = Checkout(tmp_path / "remote")
    cloud = clone(remote, "cloud", "--depth=1", *formats)
    task = Task.open(cloud, "--name", "refunds")
    own = task.commit({"one.py": "1\n"})
    task.write("app.py", "staged\n")
    task.git("add", "app.py")
    for name, text in {"app.py": "on disk\n", "new.py": "new\n", STATE: state_text()}.items():
        task.write(name, text)
    status, branches = task.git("status", "--porcelain"), remote.git("branch", "-v")
    task.lts("task", "handoff")
    assert (task.git("status", "--porcelain"), remote.git("branch", "-v")) == (status, branches)
    for gone in (cloud.path, task.path):
        shutil.rmtree(gone)

    monkeypatch.setenv("LTS_HOME", str(tmp_path / "other-home"))
    desk = clone(remote, "desk", *formats)
    assert [each["name"] for each in desk.json("task", "resume")["handoffs"]] == ["refunds"]
    resumed = resume(desk)
    assert (resumed.git("rev-parse", "HEAD"), resumed.git("status", "--porcelain")) == (own, status)
    assert (resumed.git("show", ":app.py"), resumed.read("app.py")) == ("staged", "on disk\n")
    assert "maintainer: claude" in resumed.read(STATE)
    desk.lts("task", "land", "refunds", "--complete")
    assert desk.git("ls-files").split() == ["app.py", "new.py", "one.py"]


def test_a_plain_checkout_is_named_by_its_state_slug(repo, remote):
    repo.write("one.py", "1\n")
    assert repo.refusal("task", "handoff", status=2) == "not-found"
    repo.write(".long-task-state/refunds.md", state_text())
    assert repo.json("task", "handoff")["ref"] == REF
    assert resume(clone(remote, "desk")).read("one.py") == "1\n"


def test_a_secret_is_named_and_never_published(repo, remote):
    task = Task.open(repo, "--name", "refunds")
    task.write("key.py", f"token = '{fake_token()}'\n")
    assert [each["path"] for each in task.json("task", "handoff")["held_back"]] == ["key.py"]
    task.commit()
    task.commit({"key.py": "token = None\n"})
    assert task.refusal("task", "handoff") == "held-back"
    assert fake_token() not in reachable_content(remote)


def test_a_newer_handoff_is_not_overwritten(repo, remote):
    task = Task.open(repo, "--name", "refunds")
    task.write("one.py", "1\n")
    task.lts("task", "handoff")
    resumed = resume(clone(remote, "desk"))
    resumed.write("one.py", "2\n")
    resumed.lts("task", "handoff")
    repo.lts("task", "resume")  # to look is not to resume
    assert task.refusal("task", "handoff") == "handoff-changed"
    assert remote.git("show", f"{REF}:one.py") == "2"


def test_errors_name_the_cause(repo, remote):
    task = Task.open(repo, "--name", "refunds")
    task.write("one.py", "1\n")
    assert task.refusal("task", "handoff", "--remote", "upstream", status=2) == "no-remote"
    assert repo.refusal("task", "resume", "export", "--agent", "a", status=2) == "not-found"
    remote.write("hooks/pre-receive", "#!/bin/sh\necho closed today\nexit 1\n").chmod(0o755)
    error = task.json("task", "handoff", status=1)["error"]
    assert (error["code"], "closed today" in error["message"]) == ("rejected", True)
    shutil.rmtree(remote.path)
    assert task.refusal("task", "handoff", status=2) == "remote-failed"
    assert task.read("one.py") == "1\n"


def test_autopush_is_no_consent(repo, remote):
    task = Task.open(repo, "--name", "refunds")
    task.turn("echo 1 > one.py")
    assert remote.git("for-each-ref", "refs/lts") == ""
    repo.git("config", "lts.autopush", "true")
    task.turn("echo 2 > one.py")
    desk = clone(remote, "desk")
    assert desk.refusal("task", "resume", "refunds", "--agent", "a", "--yes") == "active-elsewhere"
    assert resume(desk, "--force").read("one.py") == "2\n"


def test_a_failed_autopush_is_told_and_blocks_nothing(repo, remote):
    task = Task.open(repo)
    repo.git("config", "lts.autopush", "true")
    shutil.rmtree(remote.path)
    said = repo.lts("task", "run", task.id, "--", "touch", "one.py").stderr
    assert "git push failed" in said
    assert "one.py" in files_of(task, "HEAD")


def test_a_disposable_machine_pushes_from_any_checkout(repo, remote):
    repo.write(".long-task-state/refunds.md", state_text())
    repo.write("one.py", "1\n")
    repo.lts("turn", "end", env={"LTS_AUTOPUSH": "1"})
    assert remote.git("show", f"{REF}:one.py") == "1"


def test_our_push_hook_lets_a_handoff_through(repo, remote):
    repo.lts("init")
    task = Task.open(repo, "--name", "refunds", "--goal", "One retry")
    task.lts("task", "handoff")
    assert ".long-task-state/refunds.md" in files_of(remote, REF)


def test_prune_removes_only_handoffs_that_have_landed(repo, remote):
    for name in ("refunds", "export"):
        task = Task.open(repo, "--name", name, "--goal", "Done")
        task.write(f"{name}.py", "1\n")
        task.lts("task", "handoff")
    repo.lts("task", "land", "export", "--complete", "--", "true")
    repo.lts("task", "prune", "--remote")
    assert len(remote.git("for-each-ref", "refs/lts").splitlines()) == 2
    repo.lts("task", "prune", "--remote", "--yes")
    assert remote.git("for-each-ref", "--format=%(refname)", "refs/lts") == REF


def test_a_conflict_travels_and_is_resolved_once(repo, remote):
    task = Task.open(repo, "--name", "refunds")
    task.turn("echo task > app.py")
    repo.commit({"app.py": "main\n"})
    repo.git("push", "-q", "origin", "main")
    assert task.refusal("task", "sync") == "conflict"
    task.lts("task", "handoff")
    resume(other := clone(remote, "other")).write("app.py", "both\n")
    other.lts("task", "land", "refunds")
    assert other.read("app.py") == "both\n"


def test_two_tasks_on_one_state_file_keep_a_handoff_each(repo, remote):
    repo.commit({STATE: state_text()})
    first, second = (Task.open(repo, "--state", "task") for _ in range(2))
    refs = [task.json("task", "handoff")["ref"] for task in (first, second, first, second)]
    assert refs == ["refs/lts/handoff/task", f"refs/lts/handoff/task-{second.id}"] * 2


def test_status_and_the_list_say_what_became_of_a_handoff(repo, remote):
    task = Task.open(repo, "--name", "refunds")
    task.write("one.py", "1\n")
    task.lts("task", "handoff")
    assert [row["handed_off"] for row in repo.json("status")["tasks"]] == ["origin"]
    assert [each["landed"] for each in repo.json("task", "resume")["handoffs"]] == [False]
    task.land()
    assert [each["landed"] for each in repo.json("task", "resume")["handoffs"]] == [True]


def test_undo_in_a_resumed_task_keeps_what_was_handed_off(repo, remote):
    task = Task.open(repo, "--name", "refunds")
    task.write("draft.py", "1\n")
    task.lts("task", "handoff")
    resumed = resume(clone(remote, "other"))
    resumed.write("later.py", "2\n")
    resumed.lts("turn", "end")
    resumed.lts("task", "undo")
    assert resumed.git("status", "--porcelain") == "?? draft.py"
    assert resumed.read("draft.py") == "1\n"
