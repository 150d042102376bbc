"""`lts status`: its rows, its screen, and that it only reads."""

import io
import json
import random
import shutil
import subprocess
import sys

import pytest
from rich.cells import cell_len
from rich.console import Console

from lts_ci.api.overview import status
from lts_ci.git.graph import changes_between, distances
from lts_ci.git.repo import Repo
from lts_ci.report.status_screen import Screen
from lts_ci.system.home import lts_home
from lts_ci.system.locks import locked
from lts_ci.tasks.locked import lock_task
from lts_ci.tasks.lookup import TaskKey
from lts_ci.tasks.model import RemovalPlan, Removing
from tests.overview.support import LATER, NEW, contents, linked, open_task, pick, rows
from tests.support import BIN, LTS, STATE, Checkout, fake_token, plan_text, state_text

SLUG = STATE.rpartition("/")[2].removesuffix(".md")
PLAN = ("| M1 | Parse | completed | | Tests pass | `pytest` |", "| M2 | Ship | pending | | Out | |")


def test_each_piece_of_work_has_a_row_and_those_that_need_the_user_come_first(repo, home):
    repo.commit({STATE: state_text(), "shared.py": "one\n"})
    asking, task = open_task(repo)
    asking.commit({"shared.py": "two\n"})
    asking.write(NEW, plan_text(*PLAN, status="blocked", blocked_on="Which?", next_action="Ask"))
    side = linked(repo, "side")
    side.write("shared.py", "three\n")
    waiting = repo.json("task", "open", "--agent", "claude", status=None)
    repo.commit({"news.md": "Moved on\n"})

    before = contents(repo.path), contents(home)
    with locked(str(repo.path / ".git")):
        found = rows(repo)
    assert (contents(repo.path), contents(home)) == before
    assert [(name, row["activity"]) for name, row in found.items()] == [
        (waiting["id"], "pending"),
        ("new", "blocked"),
        ("side", "idle"),
        (SLUG, "idle"),
    ]
    row = found["new"]
    assert pick(row, "id", "branch", "path") == pick(task, "id", "branch", "path")
    assert pick(row, "agent", "blocker", "next", "target") == ("codex", "Which?", "Ask", "main")
    assert pick(row, "ahead", "behind", "changed_files", "overlaps") == (1, 1, 2, ["shared.py"])
    assert row["milestones"] == {"completed": 1, "total": 2}
    assert pick(found["side"], "id", "ahead", "overlaps") == (None, 0, ["shared.py"])
    assert rows(asking) == rows(side) == found
    assert "blocker: Which?" in repo.lts("status").stdout


def test_a_task_is_working_while_its_turn_is_open(repo):
    _, task = open_task(repo)
    inside = repo.lts("task", "run", task["id"], "--", LTS, "status", "--json").stdout
    assert json.loads(inside.splitlines()[0])["tasks"][0]["activity"] == "working"
    assert rows(repo)[task["id"]]["activity"] == "idle"


def test_a_removal_is_working_until_it_is_interrupted(repo):
    _, task = open_task(repo)
    with lock_task(TaskKey(lts_home(), task["id"])) as held:
        held.move_to(Removing(held.task.worktree, RemovalPlan("", [], 0)))
        assert pick(rows(repo)[task["id"]], "activity", "blocker") == ("working", None)
    assert "lts task recover" in rows(repo)[task["id"]]["blocker"]


def test_an_adopted_worktree_keeps_its_name(repo):
    task = repo.json("task", "adopt", linked(repo, "side").path, "--agent", "codex", "--yes")
    assert [pick(row, "name", "id") for row in rows(repo).values()] == [("side", task["id"])]


def test_a_conflict_counts_only_the_tasks_own_files(repo):
    tree, task = open_task(repo)
    tree.commit({"app.py": "mine\n", "undone.py": "x\n"})
    repo.commit({"app.py": "theirs\n", "other.py": "theirs\n"})
    tree.git("merge", "main", status=1)
    (tree.path / "undone.py").unlink()
    assert pick(rows(repo)[task["id"]], "activity", "changed_files") == ("conflict", 1)


@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
def test_merged_work_overlaps_nothing_and_a_fresh_worktree_is_not_merged(repo, how):
    (tree, task), side = open_task(repo), linked(repo, "side")
    for checkout, branch, name in ((tree, task["branch"], "a.py"), (side, "side", "b.py")):
        checkout.commit({name: "done\n"})
        repo.git("merge", "-q", "--no-commit", how, branch)
        repo.commit()
    _, fresh = open_task(repo)
    linked(repo, "unused").write("a.py", "again\n")
    linked(repo, "empty")
    assert {name: pick(row, "activity", "overlaps") for name, row in rows(repo).items()} == {
        **dict.fromkeys([task["id"], "side"], ("merged", [])),
        **dict.fromkeys([fresh["id"], "unused", "empty"], ("idle", [])),
    }
    side.write("more.py", "unsaved\n")
    assert rows(repo)["side"]["activity"] == "idle"


def test_a_file_that_a_task_has_is_shown_once_even_where_it_is_ignored(repo):
    repo.commit({STATE: state_text()})
    tree, _ = open_task(repo)
    tree.write(STATE, state_text(task="Moved on", updated_at=LATER))
    assert [pick(row, "name", "title") for row in rows(repo).values()] == [(SLUG, "Moved on")]
    repo.write(".git/info/exclude", ".task-journey/\n")
    linked(repo, "side").write(".task-journey/quiet.md", state_text())
    assert pick(rows(repo)["quiet"], "branch", "changed_files") == ("side", 0)


def test_the_question_the_next_step_and_the_last_check_come_from_the_body(repo):
    sections = {
        "Blockers and risks": "- None\n- Which currency\n  is the default?\n- A risk",
        "Next steps": "<!-- first -->\n1. [x] Done already\n2. [ ] Write the test",
    }
    repo.write(STATE, state_text(sections, status="blocked"))
    said = ("Which currency is the default?", "Write the test", None)
    assert pick(rows(repo)[SLUG], "blocker", "next", "verify") == said
    for code, verdict in ((0, "passed"), (1, "failed")):
        repo.lts("state", "verify", SLUG, "--", sys.executable, f"-cexit({code})", status=None)
        assert rows(repo)[SLUG]["verify"] == verdict


def test_what_is_broken_hides_nothing_else(repo, home):
    (gone, first), (astray, second) = open_task(repo), open_task(repo)
    shutil.rmtree(gone.path)
    astray.git("checkout", "-q", "--detach")
    (linked(repo, "unlinked").path / ".git").unlink()
    linked(repo, "cut")
    repo.write(".git/worktrees/cut/index", "not an index")
    repo.write(NEW, "broken")
    found = rows(repo)
    for name, words in {
        first["id"]: "is missing",
        second["id"]: "HEAD is detached",
        "unlinked": "no longer a worktree",
        "cut": "git status failed",
    }.items():
        assert (found[name]["activity"], words in found[name]["blocker"]) == ("blocked", True)
    assert found["new"]["problem"].startswith(f"{NEW}:1: ")
    (home / "lts" / "lts.db").write_text("not a database")
    report = repo.json("status")
    assert (len(report["tasks"]), "damaged" in report["notes"][0]) == (5, True)


def test_without_git_commits_or_a_checkout(repo, plain, tmp_path):
    new = Checkout.init(tmp_path / "new")
    assert "No work in progress" in new.lts("status").stdout
    for checkout, env in ((repo, {"PATH": str(BIN)}), (plain, {}), (new, {})):
        checkout.write(STATE, state_text())
        checkout.write(NEW, state_text(status="completed"))
        assert list(rows(checkout, env=env)) == [SLUG]
    assert list(rows(repo, "--all")) == [SLUG, "new"]
    repo.commit()
    repo.git("clone", "-q", "--bare", ".", tmp_path / "bare.git")
    bare = Checkout(tmp_path / "bare.git")
    assert list(rows(bare)) == [SLUG]
    side = linked(bare, "side")
    assert set(rows(bare)) == {SLUG, "side"}
    assert list(rows(side)) == [SLUG]


def test_state_show_finds_a_tasks_file_from_the_main_checkout(repo):
    repo.commit({STATE: state_text()})
    tree, task = open_task(repo)
    assert repo.json("state", "show", SLUG)["worktree"] is None
    tree.write(NEW, state_text(task="Only there"))
    for name in ("new", task["id"]):
        shown = repo.json("state", "show", name)
        assert shown == tree.json("state", "show", "new") | {"worktree": task["path"]}
    tree.write(STATE, state_text(task="Newer there", updated_at=LATER))
    assert "Newer there" in repo.json("state", "show", SLUG)["text"]
    assert repo.json("state", "show", STATE)["worktree"] is None
    assert repo.refusal("state", "show", task["id"]) == "ambiguous"
    assert repo.refusal("state", "show", "nowhere", status=2) == "not-found"


def test_watching_prints_each_change(repo):
    argv = [LTS, "status", "--watch", "--json"]
    with subprocess.Popen(argv, cwd=repo.path, stdout=subprocess.PIPE) as watcher:
        try:
            assert json.loads(watcher.stdout.readline())["tasks"] == []
            repo.write(STATE, state_text())
            assert json.loads(watcher.stdout.readline())["tasks"][0]["name"] == SLUG
        finally:
            watcher.terminate()


def drawn(checkout, width, fit=False):
    console = Console(file=io.StringIO(), width=width, height=24)
    console.print(Screen(status(str(checkout.path)), fit))
    return console.file.getvalue().splitlines()


@pytest.mark.parametrize("width", [50, 80, 120])
def test_fifty_chinese_titles_fit_the_width_and_a_watched_screen(plain, width):
    for number in range(50):
        asks = {"status": "blocked", "blocked_on": "用哪个渠道？"} if number == 7 else {}
        text = plan_text(*PLAN, task="退款接口幂等改造，覆盖所有支付渠道" * 4, **asks)
        plain.write(f".long-task-state/{number}.md", text)
    lines = drawn(plain, width)
    assert max(map(cell_len, lines)) <= width
    assert sum("退款接口幂等改造" in line for line in lines) == 50
    watched = drawn(plain, width, fit=True)
    assert (len(watched), watched[2].split()) == (24, ["blocker", "用哪个渠道？"])
    assert watched[-2:] == ["… and 30 more", "50 tasks: 1 blocked, 49 idle."]


def test_text_stays_text_and_secrets_are_masked(repo):
    step = {"Next steps": f"Try {fake_token()}"}
    repo.write(STATE, state_text(step, task=r'"[/red] \e[31m"'))
    linked(repo, fake_token())
    shown = "\n".join(drawn(repo, 140))
    assert r"[/red] \x1b[31m" in shown
    assert fake_token()[:12] not in shown + repo.lts("status", "--json").stdout


@pytest.mark.parametrize("seed", range(3))
def test_distances_and_changes_agree_with_git(repo, seed):
    chance, script = random.Random(seed), ""
    for n in range(1, 31):
        count = min(n - 1, chance.choice((0, 1, 1, 1, 2) if seed else (1, 1, 2)))
        parents = zip(("from", "merge"), chance.sample(range(1, n), count), strict=False)
        script += f"commit refs/t/{n}\nmark :{n}\ncommitter a <a@b> {n} +0000\ndata 0\n"
        script += "".join(f"{word} :{parent}\n" for word, parent in parents)
        script += f"M 100644 inline f{n % 7}\ndata 1\n{n % 3}\n"
    repo.git("fast-import", "--quiet", stdin=script)
    commits = repo.git("for-each-ref", "--format=%(objectname)", "refs/t").split()
    pairs = {(chance.choice(commits), chance.choice(commits)) for _ in range(12)}
    pairs.add((commits[0], commits[0]))
    ours = Repo(str(repo.path))
    changes = changes_between(ours, pairs)
    for (tip, target), (ahead, behind, fork) in distances(ours, pairs).items():
        counted = repo.git("rev-list", "--count", "--left-right", f"{tip}...{target}")
        assert counted == f"{ahead}\t{behind}"
        assert fork in (repo.git("merge-base", "--all", tip, target, status=None).split() or [None])
        names = repo.git("diff", "--name-only", "--no-renames", tip, target).split()
        assert [change.path for change in changes[tip, target]] == names


def test_a_blocked_task_shows_its_conflict_too(repo):
    tree, _ = open_task(repo)
    tree.commit({"app.py": "mine\n", NEW: state_text(status="blocked", blocked_on="Which?")})
    repo.commit({"app.py": "theirs\n"})
    tree.git("merge", "main", status=1)
    said = repo.lts("status").stdout
    assert "blocker: Which?" in said and f"resolve: conflicts in {tree.path}" in said
    assert pick(rows(repo)["new"], "activity", "has_conflicts") == ("blocked", True)


def test_a_task_is_working_while_its_landing_runs_the_check(repo, tmp_path):
    tree, task = open_task(repo)
    tree.commit({"new.py": ""})
    seen = tmp_path / "seen.json"
    check = ("sh", "-c", '"$0" status --json > "$1"; exit 1', LTS, seen)
    repo.lts("task", "land", task["id"], "--", *check, status=1)
    assert json.loads(seen.read_text())["tasks"][0]["activity"] == "working"
    assert rows(repo)[task["id"]]["activity"] == "idle"


def test_a_time_at_the_end_of_the_calendar_is_no_crash(repo):
    repo.write(STATE, state_text(updated_at="9999-12-31T23:59:59-08:00"))
    assert rows(repo)["task"]["activity"] == "idle"


def test_an_empty_status_names_the_task_files_that_it_leaves_out(repo):
    repo.commit({"openspec/changes/refunds/tasks.md": "- [ ] Open\n"})
    said = repo.lts("status").stdout
    assert "`lts init --carrier openspec`" in said and "No work in progress" not in said
    repo.write(STATE, state_text())
    assert repo.json("status")["notes"] == []
