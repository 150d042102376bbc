"""`lts audit`: its data, its screen, and that it changes nothing."""

import io
import shutil

import pytest
from rich.cells import cell_len

from benchmarks.history import build_history
from lts_ci.api.audit import TaskBranch, audit
from lts_ci.report.audit import as_report
from lts_ci.report.audit_screen import write_screen
from lts_ci.report.formats import render
from tests.gates.scenes import clone, progress, work
from tests.support import BIN, STATE, Checkout, fake_token, plan_text, state_text

ROWS = (
    "| M1 | Parse | completed | | Tests pass | `pytest` |",
    "| M2 | Store | skipped | | | |",
    "| M3 | Ship | pending | M1 | Released | |",
)
NEW = ".long-task-state/new.md"
FORMS = ("text", "markdown", "html")


def open_task(repo, title):
    task = repo.json("task", "open", "--agent", "codex", "--title", title, "--yes")
    return Checkout(task["path"]), task["branch"]


def drawn(checkout, width, whole=False):
    terminal = io.StringIO()
    write_screen([audit(str(checkout.path))], whole, terminal, width)
    return terminal.getvalue()


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    # A trial merge renews the time of each object that it would have written.
    return {p: (p.read_bytes(), "objects" in p.parts or p.stat().st_mtime_ns) for p in files}


def test_tasks_findings_probes_and_history(repo, plain):
    repo.write("AGENTS.md", "# Rules\n")
    repo.lts("probe", "install", "AGENTS.md")
    work(repo, {STATE: plan_text(*ROWS, updated_at="2020-01-01T00:00Z")})
    repo.git("checkout", "-q", "-b", "side")
    progress(repo, path=NEW)
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-edit", "side")
    repo.write(NEW, "broken")

    report = plain.json("audit", repo.path, status=1)
    assert [(each["rule"], each["path"]) for each in report["findings"]] == [
        ("syntax", NEW),
        ("stale", STATE),
    ]
    broken, task = report["tasks"]
    assert (broken["path"], broken["status"]) == (NEW, None)
    assert (task["task"], task["status"], task["maintainer"]) == ("Refunds", "active", "codex")
    assert task["milestones"] == {"completed": 1, "total": 2}
    assert report["history"] == {"commits": 3, "progress_only": 1}
    probes = {each["host"]: each["probe"] for each in report["probes"]}
    assert (probes["codex"], probes["gemini"]) == ("ok", "none")


def test_the_last_thousand_commits_or_all(tmp_path):
    build_history(tmp_path / "long", 1100)
    repo = Checkout(tmp_path / "long")
    assert repo.json("audit")["history"] == {"commits": 1000, "progress_only": 0}
    assert repo.json("audit", "--all")["history"]["commits"] == 1101
    report = clone(repo, "--depth=5").json("audit")
    assert report["history"]["commits"] == 4
    assert "shallow" in report["notes"][0]


def test_task_branches_and_their_worktrees_are_read_and_left_as_they_were(repo, home):
    work(repo, {STATE: state_text()})
    busy, busy_branch = open_task(repo, "Busy")
    done, done_branch = open_task(repo, "Done")
    done.commit({"done.py": "pass\n"})
    repo.git("merge", "-q", "--squash", done_branch)
    repo.commit(message="squash")
    busy.commit({"busy.py": "pass\n"})
    busy.write(NEW, state_text(task="Only in the worktree"))
    leftover = busy.json("turn", "end")["ref"]

    before = contents(repo.path), contents(home)
    report = repo.json("audit")
    assert (contents(repo.path), contents(home)) == before
    assert {(each["path"], each["branch"]) for each in report["tasks"]} == {
        (STATE, None),
        (NEW, busy_branch),
    }
    expected = [(busy_branch, False, [leftover]), (done_branch, True, [])]
    for lts_home in (home / "lts", home / "missing", home / ".gitconfig" / "unusable"):
        branches = repo.json("audit", env={"LTS_HOME": str(lts_home)})["branches"]
        assert [
            (each["branch"], each["merged"], each["leftovers"]) for each in branches
        ] == expected
        assert branches[0]["worktree"] == str(busy.path)
    assert not (home / "missing").exists()

    shutil.rmtree(busy.path)
    assert busy_branch in repo.json("audit")["notes"][0]


def test_without_git_or_commits(repo, plain, tmp_path):
    for checkout, env in ((repo, {"PATH": str(BIN)}), (plain, {})):
        checkout.write(STATE, state_text(status="completed"))
        report = checkout.json("audit", env=env, status=1)
        assert (len(report["tasks"]), report["history"], len(report["notes"])) == (1, None, 1)
    assert Checkout.init(tmp_path / "new").json("audit")["history"]["commits"] == 0
    assert plain.refusal("audit", "nowhere", status=2) == "not-found"


@pytest.mark.parametrize("width", [80, 140])
def test_two_hundred_tasks_fit_a_screen_and_no_error_is_cut(plain, width):
    title = "退款接口幂等改造，覆盖所有支付渠道与对账任务" * 3
    for number in range(200):
        text = plan_text(*ROWS, task=title, updated_at="2020-01-01T00:00Z")
        plain.write(f".long-task-state/{number}.md", text if number > 3 else "broken")
    lines = drawn(plain, width).splitlines()
    assert len(lines) <= 50
    assert max(map(cell_len, lines)) <= width
    assert sum("退款" in line and "active" in line and "1/2" in line for line in lines) == 8
    assert sum(".md:1:" in line for line in lines) == 4
    assert drawn(plain, width, whole=True).count("1/2") == 196


def test_titles_are_shown_as_text_without_secrets(repo):
    repo.write(STATE, state_text(task=r'"[/red] \e[31m ##[error]x | y"', maintainer=fake_token()))
    repo.git("branch", f"task/codex/{fake_token()}")
    shown = drawn(repo, 140)
    assert r"[/red] \x1b[31m ## [error]x | y" in shown
    assert fake_token()[:12] not in shown
    assert r"\[error\]x \| y | active |" in repo.lts("audit", "--format=markdown", status=1).stdout


def test_only_the_hosts_in_use_get_a_row(repo):
    def hosts():
        shown = drawn(repo, 100) + repo.lts("audit").stdout
        return [name for name in ("claude", "codex", "cursor", "gemini") if name in shown]

    assert hosts() == []
    repo.write("AGENTS.md", "# Rules\n")
    assert hosts() == ["codex"]
    repo.write(".cursor/rules/style.mdc", "Be brief\n")
    repo.write(".gemini/settings.json", "{}\n")
    assert hosts() == ["codex", "cursor", "gemini"]


@pytest.mark.parametrize("width", [50, 72, 90, 110])
def test_titles_stay_at_every_width(repo, width):
    repo.write(STATE, plan_text(*ROWS, task="Make refunds safe"))
    open_task(repo, "Rank search results")[0].commit({"rank.py": "pass\n"})
    shown = drawn(repo, width)
    assert "Make refunds safe" in shown
    assert "Rank search results" in shown


def test_a_merge_state_that_is_unknown_comes_with_its_reason(repo):
    found = audit(str(repo.path))
    branch = TaskBranch("task/a/b", "b", "a", None, None, None, 2, False, [], "it lacks contents")
    audits, terminal = [found._replace(branches=[branch])], io.StringIO()
    write_screen(audits, False, terminal, 50)
    for shown in (terminal.getvalue(), *(render(form, as_report(audits)) for form in FORMS)):
        assert ("it lacks contents" in shown, "2 unmerged" in shown) == (True, False)


@pytest.mark.parametrize("order", [1, -1])
def test_a_repository_counts_once_and_each_named_checkout_is_checked(repo, tmp_path, order):
    work(repo, {STATE: state_text(updated_at="2020-01-01T00:00Z")})
    repo.git("worktree", "add", "-q", "../linked")
    (tmp_path / "alias").symlink_to(repo.path)
    Checkout(tmp_path / "linked").write(NEW, "broken")
    alone = repo.json("audit")
    report = repo.json("audit", *[".", ".git", "../alias", "../linked"][::order], status=1)
    assert [each["path"] for each in report["tasks"]] == [NEW, STATE]
    assert report["repositories"] == alone["repositories"]
    assert [(each["rule"], each["path"]) for each in report["findings"]] == [
        ("stale", STATE),
        ("syntax", f"../linked/{NEW}"),
    ]


@pytest.mark.parametrize("broken", ["repo", "linked"])
def test_a_checkout_that_cannot_be_read_hides_no_other(repo, tmp_path, broken):
    work(repo, {STATE: state_text(updated_at="2020-01-01T00:00Z")})
    repo.git("worktree", "add", "-q", "../linked")
    Checkout(tmp_path / broken).write(".lts.toml", "[")
    findings = repo.json("audit", ".", "../linked", status=1)["findings"]
    said = {each["rule"]: each["message"] for each in findings}
    assert said.keys() == {"stale", "unreadable-repository"}
    assert said["unreadable-repository"].startswith(f"{broken} was not audited")


def test_piped_text_counts_many_finished_tasks_and_json_keeps_them(plain):
    for number in range(12):
        status = "Done" if number else "To Do"
        text = f"---\nid: task-{number}\ntitle: Step {number}\nstatus: {status}\n---\n"
        plain.write(f"backlog/tasks/task-{number} - Step.md", text)
    said = plain.lts("audit").stdout
    assert (said.count("backlog/tasks/"), "11 completed tasks" in said) == (1, True)
    assert plain.lts("audit", "--all").stdout.count("backlog/tasks/") == 12
    assert len(plain.json("audit")["tasks"]) == 12
