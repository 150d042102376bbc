"""Everything that 0.1.0 stored or installed works with today's code."""

import json
import sqlite3
import time
from contextlib import closing

from tests.support import STATE, Checkout, state_text

KILLED = ("preparing", "removing")


def assert_holds(new, old):
    """`new` says all that `old` did. It may have more keys."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert_holds(new[key], value)
    elif isinstance(old, list):
        for new_item, old_item in zip(new, old, strict=True):
            assert_holds(new_item, old_item)
    else:
        assert new == old


def status(released, title):
    return released.repo.json("task", "show", released.id(title))["status"]


def test_the_data_is_a_version_1_store_with_every_kind_of_record(released):
    with closing(sqlite3.connect(released.store)) as store:
        assert store.execute("PRAGMA user_version").fetchone() == (1,)
        for table in ("conversations", "schedules", "runs", "news"):
            assert store.execute(f"SELECT 1 FROM {table}").fetchone()
    statuses = {task["status"] for task in released.tasks.values()}
    assert statuses == {"pending", "ready", "blocked", "ended", "rejected", *KILLED}


def test_tasks_are_listed_and_shown_as_before(released):
    listed = {task["id"]: task for task in released.repo.json("task", "list", "--all")["tasks"]}
    assert list(listed) == [task["id"] for task in released.shown["tasks"]["tasks"]]
    for old in released.shown["tasks"]["tasks"]:
        if old["title"] not in KILLED:
            assert_holds(listed[old["id"]], old)
            assert_holds(released.repo.json("task", "show", old["id"]), old)


def test_a_pending_task_and_a_pending_move_are_approved(released):
    for title in ("pending", "moving"):
        released.repo.lts("task", "approve", released.id(title), "--yes")
        assert status(released, title) == "ready"
    moved = released.repo.json("task", "show", released.id("moving"))
    assert (moved["mode"], moved["path"]) == ("direct", str(released.root / "notes"))


def test_recovery_finishes_what_a_kill_cut_short(released):
    released.repo.lts("task", "recover", status=None)
    after = [status(released, title) for title in (*KILLED, "blocked")]
    assert after == ["ready", "ended", "blocked"]
    assert released.worktree("preparing").read("app.txt") == "hello\n"
    assert released.repo.git("show", f"{released.tasks['removing']['branch']}:last.txt") == "last"
    assert {path.name for path in released.home.glob("attic/*/*")} >= {"build.log", "run.log"}


def test_an_open_turn_is_ended_and_its_work_saved(released):
    ended = released.repo.json("turn", "end", "--task", released.id("open-turn"))
    assert released.repo.git("show", f"{ended['commit'] or ended['ref']}:unsaved.txt") == "unsaved"


def test_a_task_is_ended_merged_and_pruned(released):
    repo, task = released.repo, released.tasks["ready"]
    repo.lts("task", "end", task["id"])
    assert not released.worktree("ready").path.exists()
    repo.git("merge", "-q", task["branch"])
    assert repo.read("app.txt") == "saved\n"
    repo.lts("task", "prune", "--yes")
    assert not repo.git("branch", "--list", task["branch"])
    assert repo.git("branch", "--list", released.tasks["ended"]["branch"])
    assert list(released.home.glob("attic/*/build.log"))


def test_leftovers_are_listed_shown_and_restored(released):
    repo, ready = released.repo, f"{released.id('ready')}/leftover-1"
    assert_holds(repo.json("leftover", "list"), released.shown["leftovers"])
    for old in released.shown["leftovers"]["leftovers"]:
        assert repo.json("leftover", "show", old["ref"])["commit"] == old["commit"]
    for arguments, path, content in (
        ([ready, "--staged"], "app.txt", "staged\n"),
        (["standing-claude/leftover-1"], "app.txt", "standing\n"),
        (["standing-local/leftover-1"], "app.txt", "before the restore\n"),
        ([f"{released.id('ended')}/stray-1"], "stray.txt", "stray\n"),
    ):
        repo.lts("leftover", "restore", *arguments)
        assert repo.read(path) == content


def test_leftover_numbers_go_on(released):
    released.repo.git("update-ref", "-d", "refs/archipelago/standing-claude/leftover-1")
    released.repo.write("new.txt", "new\n")
    ref = released.repo.json("turn", "end", "--agent", "claude")["ref"]
    assert ref == "refs/archipelago/standing-claude/leftover-2"


def test_schedules_keep_their_log_and_still_run(released):
    repo, old = released.repo, released.shown["schedules"]["schedules"]
    timeless = [{key: each[key] for key in each if not key.startswith("next")} for each in old]
    assert_holds(repo.json("schedule", "list", "--all")["schedules"], timeless)
    assert_holds(repo.json("schedule", "log"), released.shown["runs"])
    waiting = next(each["id"] for each in old if each["command"] == ["true"])
    repo.lts("schedule", "update", waiting, "--in", "1s")
    time.sleep(1.1)
    repo.lts("schedule", "tick")
    assert [run["outcome"] for run in repo.json("schedule", "log", waiting)["runs"]] == ["ok"]


def test_the_old_host_hook_tells_the_news(released):
    hooks = json.loads(released.repo.read(".claude/settings.json"))["hooks"]
    command = hooks["SessionStart"][0]["hooks"][0]["command"]
    event = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(released.repo.path)}
    told = released.repo.run("sh", "-c", command, stdin=json.dumps(event)).stdout
    assert "PAY-482" in told and "Check the deploy" in told


def test_evidence_is_still_current(released):
    shown, old = released.repo.json("state", "show", "PAY-482"), released.shown["state"]
    for key in ("text", "digest", "evidence"):
        assert_holds(shown[key], old[key])


def test_the_json_report_keeps_its_shape(released):
    old = json.loads((released.root / "report.json").read_text())
    new = Checkout(released.root / "broken").json("check", status=1)
    for finding in old["findings"]:
        assert {key: type(new["findings"][0][key]) for key in finding} == {
            key: type(value) for key, value in finding.items()
        }
        del finding["message"], finding["hint"]
    assert_holds(new, old)


def test_the_old_hooks_guard_a_commit_and_a_push(released):
    repo, remote = released.repo, Checkout.init(released.root / "remote", "--bare")
    repo.git("remote", "add", "origin", remote.path)
    repo.write(STATE, state_text())
    repo.git("add", "-f", STATE)
    repo.write("app.txt", "new\n")
    repo.git("commit", "-qam", "Start")
    repo.git("push", "-q", "origin", "main")
    repo.write(STATE, state_text(status="unheard-of"))
    assert "schema" in repo.run("git", "commit", "-am", "Break", status=1).output
    repo.commit()
    assert "progress-only" in repo.run("git", "push", "origin", "main", status=1).output


def test_init_brings_the_install_up_to_date(released):
    assert released.repo.json("doctor", status=None)["checks"]
    released.repo.lts("init", "--host", "claude")
    released.repo.lts("uninstall")
    assert_uninstalled(released.repo)


def test_uninstall_reads_the_old_ledger(released):
    released.repo.lts("uninstall")
    assert_uninstalled(released.repo)


def assert_uninstalled(repo):
    assert repo.read(".claude/settings.json") == '{\n  "model": "ours"\n}\n'
    gone = (".claude/skills", ".git/hooks/pre-commit", ".git/lts-installed.json")
    assert not [name for name in gone if (repo.path / name).exists()]
