"""`task land`."""

import json
import re
import shlex
from pathlib import Path

import pytest

from tests.support import LTS, STATE, Checkout, fake_token, state_text
from tests.tasks.support import (
    BUMP,
    DECIDED,
    Task,
    files_of,
    fingerprint,
    hook,
    last_message,
    reachable_content,
)


def test_a_task_lands_as_one_described_commit(task, repo):
    old = repo.git("rev-parse", "HEAD")
    task.write(STATE, DECIDED)
    task.turn("echo 1 > one.py")
    task.leave_over({"two.py": "2\n"})
    landed = task.land("--complete", "--", "test", "-f", "two.py")
    assert repo.git("rev-list", f"{old}..main") == landed["commit"]
    assert repo.git("show", "--name-only", "--format=").split() == ["one.py", "two.py"]
    assert last_message(repo).startswith("Refunds\n\nRefunds can be replayed.\n")
    for text in ("Retry once.", "Keep the v1 API.", "`test -f two.py`: exit 0"):
        assert text in last_message(repo)
    assert repo.git("status", "--porcelain") == ""
    assert not task.path.exists()
    assert repo.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"
    [copy] = Path(landed["task"]["attic"]).rglob("task.md")
    assert "Retry once." in copy.read_text()
    repo.lts("ci", "--base", old)


def test_the_way_to_go_on_after_a_landing_works(task, repo):
    task.turn("echo 1 > one.py")
    name = task.land("--keep-state")["task"]["id"]
    hint = repo.json("task", "handoff", name, status=1)["error"]["hint"]
    [command] = re.findall("`lts (.*?)`", hint)
    repo.lts(*shlex.split(command), "--yes")


def test_the_users_own_commit_after_a_refused_landing_is_kept(task, repo):
    task.turn("echo 1 > one.py")
    task.commit({STATE: state_text(status="doing")})
    assert task.refuses_to_land("--keep-state", "--dry-run") == "hook-failed"
    assert task.refuses_to_land("--keep-state") == "hook-failed"
    task.commit({STATE: state_text()})
    task.git("switch", "-q", "--detach")
    own = task.commit({"aside.py": "1\n"})
    task.git("switch", "-q", task.branch)
    task.land("--keep-state")
    [stray] = repo.git("for-each-ref", "--format=%(refname)", "refs/archipelago").split()
    assert repo.git("rev-parse", f"{stray}^") == own


def test_a_turn_that_is_reset_after_a_refused_landing_is_kept(task, repo):
    task.turn("echo only-copy > one.py")
    hook(repo, "pre-commit", "exit 1")
    assert task.refuses_to_land() == "hook-failed"
    task.run("sh", "-c", "git reset -q --hard HEAD^ && git reset -q --hard")
    task.end("--remove-dirty")
    assert "only-copy" in reachable_content(repo)


def test_a_landing_after_a_refused_one_leaves_no_ref(task, repo):
    task.commit({"one.py": "1\n", STATE: state_text(status="doing")})
    assert task.refuses_to_land("--keep-state") == "hook-failed"
    task.commit({STATE: state_text()})
    task.land("--keep-state")
    assert repo.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({"one.py": f"key = '{fake_token()}'\n"}, ()),
        ({STATE: state_text()}, ("--keep-commits", "--keep-state")),
    ],
    ids=["secret", "progress-only"],
)
def test_a_dry_run_is_refused_as_the_landing_is(task, files, options):
    task.commit({"two.py": "2\n"})
    task.commit(files)
    assert task.refuses_to_land(*options, "--dry-run") == task.refuses_to_land(*options)


def test_the_check_sees_the_merged_files(task, repo):
    task.turn("echo 1 > one.py")
    repo.commit({"theirs.py": "2\n"})
    repo.git("config", "lts.verify", "test ! -f theirs.py")
    assert task.refuses_to_land() == "verify-failed"
    task.land("--", "test", "-f", "theirs.py")


def test_a_command_in_a_state_file_is_never_run(task, tmp_path):
    task.write(STATE, state_text({"Evidence": f"- `touch {tmp_path}/ran`: exit 0"}))
    task.write("one.py", "1\n")
    task.land("--complete")
    assert not (tmp_path / "ran").exists()


def test_a_file_that_the_check_changes_is_checked_again(task, repo, tmp_path):
    task.turn("echo rough > one.py")
    task.land("--", "sh", "-c", f"cat one.py >> {tmp_path}/seen; echo tidy > one.py; touch report")
    assert (tmp_path / "seen").read_text() == "rough\ntidy\n"
    assert repo.git("show", "--name-only", "--format=") == "one.py"


def test_a_check_that_never_settles_is_refused(task):
    task.turn("echo 1 > one.py")
    assert task.refuses_to_land("--", "sh", "-c", "echo more >> one.py") == "verify-failed"


def test_a_target_that_moves_during_the_check_is_merged(task, repo):
    task.turn("echo 1 > one.py")
    move = f"test -f late || {{ cd {repo.path}; touch late; git add late; git commit -qm late; }}"
    task.land("--", "sh", "-c", move)
    assert {"late", "one.py"} <= files_of(repo, "main").keys()


def test_unfinished_state(task, repo):
    task.write(STATE, DECIDED)
    task.turn("echo 1 > one.py")
    assert task.refuses_to_land() == "unfinished"
    task.land("--keep-state")
    assert repo.read(STATE) == DECIDED


def test_other_state_files_are_left_alone(repo):
    repo.commit({STATE: DECIDED})
    task = Task.open(repo, "--title", "Tidy the log")
    task.turn("echo 1 > one.py")
    task.land("--complete")
    assert repo.read(STATE) == DECIDED
    assert "Retry once" not in last_message(repo)


@pytest.mark.parametrize("script", ["", "; git add .; git commit -qm key"])
def test_a_secret_does_not_land(task, script):
    task.turn(f"echo \"token = '{fake_token()}'\" > key.py{script}")
    assert task.refuses_to_land() == "held-back"


def test_the_users_hooks_and_identity_make_the_commit(task, repo):
    hook(repo, "pre-commit", "echo tidy > one.py; git add one.py")
    hook(repo, "commit-msg", 'echo "Reviewed-by: hook" >> "$1"')
    task.turn("echo rough > one.py")
    task.land("-m", "feat: one")
    assert repo.read("one.py") == "tidy\n"
    assert repo.git("log", "-1", "--format=%s|%an|%cn") == "feat: one|Test|Test"
    assert "Reviewed-by: hook" in last_message(repo)


@pytest.mark.parametrize("name", ["pre-commit", "commit-msg"])
def test_a_failed_hook_leaves_all_as_it_was(task, repo, name):
    task.write(STATE, DECIDED)
    task.turn("echo 1 > one.py")
    hook(repo, name, "exit 1")
    assert task.refuses_to_land("--complete") == "hook-failed"
    assert task.read(STATE) == DECIDED
    assert task.git("status", "--porcelain") == ""


def test_it_lands_under_our_own_hooks(repo):
    repo.lts("init")
    task = Task.open(repo, "--name", "x", "--goal", "One retry")
    task.turn("echo 1 > one.py")
    task.land("--complete", "--", "true")
    assert repo.read("one.py") == "1\n"


def test_keep_commits(task, repo):
    own = task.commit({"one.py": "1\n"}, "Add one")
    task.land("--keep-commits")
    repo.git("merge-base", "--is-ancestor", own, "main")
    assert repo.git("branch", "--list", "task/*") == ""


def test_a_dry_run_changes_nothing(task, repo, tmp_path):
    task.write(STATE, DECIDED)
    task.write("one.py", "1\n")
    repo.commit({"theirs.py": "2\n"})
    before = fingerprint(repo), fingerprint(task), repo.git("for-each-ref")
    plan = task.land("--complete", "--dry-run", "--", "touch", tmp_path / "ran")
    assert ([each["path"] for each in plan["files"]], plan["closed"]) == (["one.py"], [STATE])
    assert (fingerprint(repo), fingerprint(task), repo.git("for-each-ref")) == before
    assert not (tmp_path / "ran").exists()


def test_into_a_branch_that_is_not_checked_out(repo):
    repo.git("branch", "release")
    task, before = Task.open(repo, "--into", "release"), fingerprint(repo)
    task.turn("echo 1 > one.py")
    task.land()
    assert repo.git("show", "release:one.py") == "1"
    assert fingerprint(repo) == before


def test_no_target(task, repo):
    task.turn("echo 1 > one.py")
    repo.git("branch", "old", "main~")
    assert task.refuses_to_land("--into", "old") == "no-target"
    assert task.refuses_to_land("--into", "none") == "no-target"


def test_an_agent_cannot_land_from_its_turn(task, repo):
    before = fingerprint(repo)
    script = f"echo 1 > one.py; {LTS} task land --json"
    said = repo.lts("task", "run", task.id, "--", "sh", "-c", script, status=1).stdout
    assert json.loads(said)["error"]["code"] == "inside-turn"
    assert fingerprint(repo) == before


def test_a_leftover_that_did_not_land_is_kept(task, repo):
    task.leave_over({"idea.py": "a dropped idea\n"})
    task.turn("rm idea.py; echo 1 > one.py")
    task.land()
    assert "a dropped idea" in reachable_content(repo)


def test_push_sends_the_commit_and_keeps_the_task(task, repo, tmp_path):
    remote = Checkout.init(tmp_path / "remote", "--bare")
    assert repo.refusal("task", "land", task.id, "--push", status=2) == "no-remote"
    repo.git("remote", "add", "origin", remote.path)
    repo.git("push", "-q", "origin", "main")
    task.write(STATE, DECIDED)
    before = fingerprint(repo)
    for text in ("1", "2"):
        task.turn(f"echo {text} > one.py")
        landed = task.land("--complete", "--push")
        branch = landed["pushed"]["branch"]
        assert remote.git("rev-list", f"main..{branch}") == landed["commit"]
        assert remote.git("show", f"{branch}:one.py") == text
    assert landed["pull_request"]["title"] == "Refunds"
    assert (fingerprint(repo), task.read(STATE)) == (before, DECIDED)
    remote.write("hooks/pre-receive", "#!/bin/sh\nexit 1\n").chmod(0o755)
    task.turn("echo 3 > one.py")
    assert task.refuses_to_land("--complete", "--push") == "rejected"


def test_a_push_leaves_an_earlier_task_of_that_name_alone(repo, tmp_path):
    repo.git("remote", "add", "origin", Checkout.init(tmp_path / "remote", "--bare").path)
    first = Task.open(repo, "--name", "fix")
    first.turn("echo 1 > one.py")
    first.land("--push")
    first.end()
    second = Task.open(repo, "--name", "fix")
    second.turn("echo 2 > two.py")
    assert second.refuses_to_land("--push") == "rejected"


def test_kept_commits_bring_no_secret_along(task, repo):
    task.commit({"key.py": f"token = '{fake_token()}'\n"})
    task.commit({"key.py": "token = None\n"})
    assert task.refuses_to_land("--keep-commits") == "held-back"
    task.land()
    assert fake_token() not in repo.git("log", "-p", "main")


def test_what_the_check_commits_is_checked_too(task):
    task.turn("echo good > one.py")
    check = "grep good one.py && echo bad > one.py && git commit -qam bad"
    assert task.refuses_to_land("--", "sh", "-c", check) == "verify-failed"


def test_hooks_that_only_the_checkout_has_still_run(task, repo):
    repo.write(".husky/_/pre-commit", "#!/bin/sh\nexit 1\n").chmod(0o755)
    repo.git("config", "core.hooksPath", ".husky/_")
    task.turn("echo 1 > one.py")
    assert task.refuses_to_land() == "hook-failed"


def test_long_lines_of_the_state_file_are_wrapped(task, repo):
    task.write(STATE, state_text({"Key decisions": "- Retry" + " once more" * 30}))
    task.write("one.py", "1\n")
    task.land("--complete")
    assert max(map(len, last_message(repo).split("\n"))) <= 100
    assert " ".join(last_message(repo).split()).count("once more") == 30


def test_a_refusal_gives_an_ignored_state_file_back(repo):
    task = Task.open(repo, "--name", "x", "--goal", "One retry")
    path = task.git("ls-files", "--others")
    repo.write(".git/info/exclude", f"{path}\n")
    task.turn("echo 1 > one.py")
    hook(repo, "pre-commit", "exit 1")
    assert task.refuses_to_land("--complete", "--", "true") == "hook-failed"
    assert "One retry" in task.read(path)
    assert task.git("status", "--porcelain") == ""


def test_a_mistyped_check_does_not_stand_against_the_next(task, repo):
    task.write(STATE, DECIDED)
    task.write("one.py", "1\n")
    assert task.refuses_to_land("--complete", "--", "false") == "verify-failed"
    task.land("--complete", "--", "true")
    assert "false" not in last_message(repo)


def test_a_handoff_names_a_submodule_whose_commit_stays_behind(repo, submodule, tmp_path):
    repo.git("remote", "add", "origin", Checkout.init(tmp_path / "remote", "--bare").path)
    task = Task.open(repo)
    assert not task.json("task", "handoff")["held_back"]
    task.turn(BUMP)
    assert [each["path"] for each in task.json("task", "handoff")["held_back"]] == ["sub"]


def test_a_dry_run_sees_a_conflict_that_was_committed(task, repo):
    task.turn("echo ours > app.py")
    repo.commit({"app.py": "theirs\n"})
    assert task.refusal("task", "sync") == "conflict"
    task.git("commit", "-qam", "As it is")
    assert task.refuses_to_land("--dry-run") == "conflict"
