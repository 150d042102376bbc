import os
import pty
import subprocess
from pathlib import Path

import pytest

from tests.support import BIN, LTS, STATE, Checkout, state_text
from tests.tasks.support import Task, files_of, fingerprint, held

OPEN = ("task", "open", "--agent", "codex")


def assert_refused(checkout, code, *options, **keywords):
    error = checkout.json(*OPEN, "--yes", *options, status=1, **keywords)["error"]
    assert error["code"] == code
    assert not Path(os.environ["LTS_HOME"]).exists()
    assert "task/codex/" not in checkout.git("branch", status=None)
    return error


def test_a_task_gets_its_own_worktree_and_branch(repo, home):
    before = fingerprint(repo)
    task = repo.json(*OPEN, "--yes", "--title", "Refunds")
    assert (task["status"], task["mode"], task["title"]) == ("ready", "isolated", "Refunds")
    assert task["branch"] == f"task/codex/{task['id']}"
    assert Path(task["path"]).is_relative_to(home / "lts")
    assert Checkout(task["path"]).git("status", "-sb") == f"## {task['branch']}"
    assert fingerprint(repo) == before
    assert (home / "lts").stat().st_mode & 0o077 == 0


def test_without_consent_the_task_is_pending_and_blocked(repo):
    task = repo.json(*OPEN, status=1)
    assert (task["status"], task["path"]) == ("pending", None)
    assert repo.git("branch", "--list", "task/*") == ""
    for step in ("begin", "end"):
        assert repo.json("turn", step, "--task", task["id"], status=1)["action"] == "blocked"
    assert repo.refusal("task", "run", task["id"], "--", "touch", "ran") == "blocked"
    approved = repo.json("task", "approve", task["id"])
    assert (approved["status"], approved["path"]) == ("ready", task["card"]["writes_to"])
    assert repo.refusal("task", "approve", task["id"]) == "not-pending"


def test_a_rejected_task_leaves_the_list(repo):
    task = repo.json(*OPEN, status=1)
    assert repo.json("task", "reject", task["id"])["status"] == "rejected"
    assert repo.json("task", "list") == {"tasks": []}


@pytest.mark.parametrize(("answer", "status"), [(b"y\n", "ready"), (b"\n", "pending")])
def test_consent_at_a_terminal(repo, answer, status):
    ours, theirs = pty.openpty()
    os.write(ours, answer)
    subprocess.run([LTS, *OPEN], cwd=repo.path, stdin=theirs, stdout=theirs, check=False)
    shown = os.read(ours, 1 << 16).decode()
    assert "isolated" in shown
    assert repo.json("task", "list")["tasks"][0]["status"] == status


def test_approval_inspects_again(repo):
    task = repo.json(*OPEN, status=1)
    repo.write("new.txt", "x")
    assert repo.refusal("task", "approve", task["id"]) == "dirty"
    (repo.path / ".git").rename(repo.path.parent / "moved.git")
    assert repo.refusal("task", "approve", task["id"]) == "card-changed"


@pytest.mark.parametrize("launcher", [[], ["env", "-u", "LTS_TURN"]])
def test_an_agent_in_our_turn_cannot_consent(task, launcher):
    inner = ("task", "run", task.id, "--", *launcher, LTS)
    task.lts(*inner, *OPEN, task.origin.path, "--yes", status=1)
    pending = task.origin.json("task", "list")["tasks"][1]
    assert pending["status"] == "pending"
    assert "inside-turn" in task.lts(*inner, "task", "approve", pending["id"], status=1).stderr


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_is_told_to_overlook_is_named_and_never_overwritten(repo, flag):
    repo.git("update-index", flag, "app.py")
    repo.write("app.py", "local\n")
    opened = repo.json(*OPEN, "--yes")
    assert opened["card"]["unseen"] == ["app.py"]
    Checkout(opened["path"]).write("app.py", "task\n")
    assert repo.refusal("task", "land", opened["id"]) == "would-overwrite"
    assert repo.read("app.py") == "local\n"


def test_dirty_counts_untracked_files_whatever_git_shows(repo):
    repo.git("config", "status.showUntrackedFiles", "no")
    repo.write("app.py", "edited\n")
    repo.write("new/file.txt", "x")
    assert "2 uncommitted changes" in assert_refused(repo, "dirty")["message"]


@pytest.mark.parametrize("operation", ["merge", "rebase", "cherry-pick", "revert", "bisect"])
def test_an_operation_goes_before_dirty(repo, operation):
    repo.git("checkout", "-qb", "other")
    repo.commit({"app.py": "theirs\n"})
    repo.git("checkout", "-q", "main")
    repo.commit({"app.py": "ours\n"})
    repo.git(operation, "start" if operation == "bisect" else "other", status=None)
    assert operation in assert_refused(repo, "operation-in-progress")["message"]


def test_bare_empty_and_submodule(repo, tmp_path):
    assert_refused(Checkout.init(tmp_path / "bare.git", "--bare"), "bare")
    assert_refused(Checkout.init(tmp_path / "empty"), "no-commits")
    outer = Checkout.init(tmp_path / "outer")
    outer.git("submodule", "add", "-q", repo.path, "inner")
    outer.commit()
    assert_refused(Checkout(outer.path / "inner"), "submodule")


@pytest.mark.parametrize("damage", ["HEAD", "config", "index"])
def test_an_unreadable_repository_is_never_taken_for_a_plain_directory(repo, damage):
    inner = Checkout.init(repo.path / "inner")
    inner.commit({"a": "a"})
    inner.write(f".git/{damage}", "[garbage")
    assert_refused(inner, "unreadable")


def test_without_git_direct_is_the_explicit_way_on(repo):
    assert_refused(repo, "no-git", env={"PATH": str(BIN)})
    assert repo.json(*OPEN, "--yes", "--direct", env={"PATH": str(BIN)})["mode"] == "direct"


def test_a_plain_directory_needs_no_isolation_to_be_seen(plain):
    assert_refused(plain, "not-a-repository")
    assert "no isolation" in plain.lts(*OPEN, status=1).stdout
    task = plain.json(*OPEN, "--yes", "--direct")
    assert (task["path"], task["branch"]) == (str(plain.path), None)
    assert "no isolation" in plain.lts("turn", "end").stdout


def test_nothing_is_saved_for_a_direct_task(repo):
    task = Task.open(repo, "--direct")
    task.write("new.txt", "x")
    assert task.end_turn()["action"] == "none"
    assert task.end()["removed"] is False
    assert repo.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert repo.read("new.txt") == "x"


@pytest.mark.parametrize("agent", ["a b..c~^:?*[\\", "小助手", ".lock", "@{", "x.lock", "//"])
def test_any_agent_name_gives_a_legal_branch(repo, agent):
    task = Task.open(repo, agent=agent)
    repo.git("check-ref-format", f"refs/heads/{task.branch}")
    assert task.record()["agent"] == agent


@pytest.mark.parametrize("branch", ["task", "task/codex"])
def test_a_branch_in_the_way(repo, branch):
    repo.git("branch", branch)
    assert branch in assert_refused(repo, "branch-conflict")["message"]


def test_continuing_a_branch(repo):
    assert_refused(repo, "no-branch", "--branch", "feature")
    assert_refused(repo, "branch-in-use", "--branch", "main")
    repo.git("checkout", "-qb", "feature")
    repo.commit({"feature.py": "1\n"})
    repo.git("checkout", "-q", "main")
    task = Task.open(repo, "--branch", "feature")
    task.write("feature.py", "2\n")
    assert task.end_turn()["action"] == "committed"
    assert files_of(repo, "feature")["feature.py"] == b"2\n"


def test_a_state_file_is_taken_along(repo):
    repo.write(STATE, state_text())
    task = Task.open(repo, "--state", "task")
    task.write("work.py", "1\n")
    task.end_turn()
    assert files_of(repo, task.branch)[STATE].decode() == state_text() == repo.read(STATE)


def test_ignored_files_and_hooks_are_copied_in_and_never_saved(repo):
    repo.commit({".gitignore": "*.local\n.hooks/\n", ".worktreeinclude": "a.local\napp.py\n"})
    repo.write("a.local", "a")
    repo.write("b.local", "b")
    repo.write(".hooks/pre-commit", "#!/bin/sh\necho refused; exit 1\n").chmod(0o755)
    repo.git("config", "core.hooksPath", ".hooks")
    task = Task.open(repo)
    assert task.read("a.local") == "a"
    assert not (task.path / "b.local").exists()
    assert "refused" in task.run("git", "commit", "--allow-empty", "-m", "x", status=1).output
    task.write(".gitignore", "")
    assert held(task.end_turn()) == {"a.local": "copied-in", ".hooks/pre-commit": "copied-in"}


def test_a_failed_checkout_leaves_nothing_behind(repo, home):
    repo.commit({".gitattributes": "*.py filter=broken\n"})
    for key, value in (("clean", "cat"), ("smudge", "false"), ("required", "true")):
        repo.git("config", f"filter.broken.{key}", value)
    assert repo.refusal(*OPEN, "--yes", status=2) == "git-failed"
    assert repo.git("branch", "--list", "task/*") == ""
    assert len(repo.git("worktree", "list").splitlines()) == 1
    assert list((home / "lts" / "worktrees").iterdir()) == []
    assert repo.json("task", "list", "--all") == {"tasks": []}


def test_bind_wraps_up_the_old_place(task, tmp_path):
    other = Checkout.init(tmp_path / "other")
    other.commit({"other.py": "1\n"})
    task.write("forgotten.py", "1\n")
    assert other.json("task", "bind", task.id, ".", status=1)["status"] == "pending"
    assert task.end_turn(status=1)["action"] == "blocked"
    assert other.json("task", "reject", task.id)["status"] == "ready"
    task.write("forgotten.py", "2\n")
    moved = other.json("task", "bind", task.id, ".", "--yes")
    assert (moved["id"], moved["status"]) == (task.id, "ready")
    assert files_of(task.origin, task.branch)["forgotten.py"] == b"2\n"
    assert not task.path.exists()
    worktree = Checkout(moved["path"])
    worktree.write("other.py", "2\n")
    assert worktree.json("turn", "end")["task"] == task.id
    assert files_of(other, moved["branch"])["other.py"] == b"2\n"


def test_bind_within_one_repository_keeps_a_dirty_old_place(task):
    task.leave_over({"unsure.py": "1\n"})
    moved = task.origin.json("task", "bind", task.id, ".", "--yes")
    assert moved["path"] != str(task.path)
    assert task.read("unsure.py") == "1\n"
    assert task.origin.json("task", "recover") == {"recovered": []}
    assert task.origin.json("task", "end", f"{task.id}.0", "--remove-dirty")["removed"]


def test_bind_tells_what_became_of_the_old_place(task):
    task.write("notes.log", "x")
    left = task.origin.json("task", "bind", task.id, ".", "--yes")["left"]
    assert (left["id"], left["removed"]) == (f"{task.id}.0", True)
    assert (Path(left["attic"]) / "notes.log").exists()


def test_a_shared_core_worktree_never_leads_to_the_original_s_files(repo):
    repo.commit({STATE: state_text()})
    repo.git("config", "core.worktree", repo.path)
    repo.git("config", "extensions.worktreeConfig", "true")
    repo.write(STATE, state_text(task="Uncommitted"))
    before = fingerprint(repo)
    assert repo.refusal(*OPEN, "--yes", "--state", "task") == "shared-worktree"
    assert (fingerprint(repo), repo.git("branch", "--list", "task/*")) == (before, "")


def test_a_value_may_start_with_a_dash(repo):
    assert repo.json(*OPEN, "--yes", "--title", "--force is broken")["title"] == "--force is broken"


def test_several_state_files_are_taken_along_and_give_the_title(repo):
    repo.write(".long-task-state/One.md", state_text(task="The first"))
    repo.write(".long-task-state/two.md", state_text())
    task = Task.open(repo, "--state", "one", "--state", "two.md")
    assert sorted(path.name for path in task.path.glob(".long*/*")) == ["One.md", "two.md"]
    assert task.record()["title"] == "The first"
    assert repo.refusal(*OPEN, "--yes", "--state", "./app.py") == "not-found"


def test_state_files_worktrees_and_stubs_do_not_make_the_checkout_dirty(repo):
    repo.write(STATE, state_text())
    repo.git("worktree", "add", "-q", ".claude/worktrees/x")
    repo.write(".bashrc", "").chmod(0o444)
    assert f"{STATE}: uncommitted" in repo.lts(*OPEN, "--yes").stdout
    assert held(repo.json("turn", "end")) == {}
    Checkout.init(repo.path / "nested").commit({"a": "a"})
    assert repo.refusal(*OPEN, "--yes") == "dirty"


@pytest.mark.parametrize("on_branch", ["newer", "older", "completed"])
def test_a_state_file_never_replaces_a_newer_version(repo, on_branch):
    repo.write(STATE, state_text())
    first = Task.open(repo, "--state", "task")
    version = state_text(updated_at=f"{2027 if on_branch == 'newer' else 2025}-01-01T00:00:00Z")
    first.commit({STATE: version, "work.py": "1\n"})
    if on_branch == "completed":
        (first.path / STATE).unlink()
    first.end()
    task = Task.open(repo, "--branch", first.branch, "--state", "task")
    found = task.read(STATE) if (task.path / STATE).exists() else None
    assert found == {"newer": version, "older": state_text(), "completed": None}[on_branch]


def test_ignored_host_settings_are_copied_and_a_virtual_environment_never_is(repo):
    repo.commit({".gitignore": ".claude/\n.venv\nlinked\n", ".worktreeinclude": ".venv\nlinked\n"})
    settings = [".claude/hooks/a.sh", ".claude/settings.json", ".claude/settings.local.json"]
    for name in (*settings, ".claude/history.jsonl", ".venv/pyvenv.cfg", ".venv/bin/tool"):
        repo.write(name, "{}")
    (repo.path / "linked").symlink_to(".venv")
    opened = repo.json(*OPEN, "--yes")
    assert (opened["card"]["copies"], opened["card"]["environments"]) == (
        settings,
        [".venv", "linked"],
    )
    assert sorted(os.listdir(opened["path"])) == [
        ".claude",
        ".git",
        ".gitignore",
        ".worktreeinclude",
        "app.py",
    ]
