"""No ref of ours keeps held-back content reachable, and a held-back file has a private copy."""

from pathlib import Path

import pytest

from tests.support import Checkout, fake_token
from tests.tasks.support import Task, attic_files, collect_garbage, files_of, reachable_content

LEAK = f"KEY = '{fake_token()}'\n"


@pytest.mark.parametrize("place", ["task", "checkout"])
@pytest.mark.parametrize("where", ["file", "message"])
def test_a_leftover_is_rebuilt_once_its_secret_commit_is_rewritten(repo, place, where):
    here = Task.open(repo) if place == "task" else repo
    in_file = where == "file"
    here.commit({"key.py": LEAK if in_file else "", "fine.py": "1\n"}, "x" if in_file else LEAK)
    here.write("staged.py", "staged\n")
    here.git("add", "staged.py")
    here.write("staged.py", "on disk\n")
    ref = here.json("turn", "end")["ref"]
    original = repo.git("rev-parse", ref)
    assert here.json("turn", "end")["rebuilt"] == []
    here.git("reset", "-q", "--hard", "HEAD^")
    [rebuilt] = here.json("turn", "end")["rebuilt"]
    assert fake_token() not in reachable_content(repo)
    assert files_of(repo, ref)["fine.py"] == b"1\n"
    assert files_of(repo, f"{ref}^2")["staged.py"] == b"staged\n"
    here.lts("leftover", "restore", ref)
    assert here.git("status", "--porcelain") == "?? staged.py"
    assert here.read("staged.py") == "on disk\n"
    collect_garbage(repo)
    assert original in repo.git("bundle", "unbundle", rebuilt["bundle"])


def test_a_stray_is_rebuilt_when_the_branch_below_it_goes(task):
    task.commit({"key.py": LEAK})
    task.git("checkout", "-q", "--detach")
    task.commit({"stray.py": "1\n"})
    task.git("checkout", "-q", task.branch)
    [ref] = task.end()["strays"]
    task.origin.git("branch", "-D", task.branch)
    task.origin.lts("turn", "end")
    assert fake_token() not in reachable_content(task.origin)
    task.origin.lts("leftover", "restore", ref)
    assert task.origin.git("status", "--porcelain") == "?? stray.py"


def test_a_rewrite_without_a_secret_leaves_the_leftover_alone(task):
    ref = task.leave_over({"a.py": "1\n"})
    before = task.git("rev-parse", ref)
    task.git("commit", "-q", "--amend", "--allow-empty", "-m", "reworded")
    assert task.end_turn()["rebuilt"] == []
    assert task.git("rev-parse", ref) == before


def test_the_newest_held_back_version_has_a_private_copy(task, home):
    for version in ("one", "two"):
        task.write("lib/client.py", f"# {version}\n{LEAK}")
        [entry] = task.end_turn()["held_back"]
    assert (entry["line"], "GitHub" in entry["kind"]) == (2, True)
    assert Path(entry["copy"]).read_text() == f"# two\n{LEAK}"
    assert (home / "lts/held").stat().st_mode & 0o077 == 0
    assert "line 2" in task.lts("turn", "end").stdout
    task.git("clean", "-fdq")
    assert attic_files(task.end()) == {".lts-saved/held/lib/client.py"}


def test_a_checkout_s_held_back_file_has_a_copy_too(repo):
    repo.write("client.py", LEAK)
    [entry] = repo.json("turn", "end")["held_back"]
    assert Path(entry["copy"]).read_text() == LEAK


@pytest.mark.parametrize("sign", ["home", "setting", "project"])
def test_an_enclosing_repository_is_saved_no_wider_than_the_project(home, tmp_path, sign):
    outer = Checkout.init(home if sign == "home" else tmp_path / "outer")
    outer.write("dotfile", "1\n")
    outer.git("add", "dotfile")
    outer.git("commit", "-qm", "dotfiles")
    if sign == "setting":
        outer.git("config", "status.showUntrackedFiles", "no")
    if sign == "project":
        outer.write("notes/.lts.toml", "")
    for name in ("dotfile", "Documents/diary.txt", "Documents/staged.txt", "notes/n.txt"):
        outer.write(name, "private\n" if "notes" not in name else "draft\n")
    outer.git("add", "Documents/staged.txt")
    notes = Checkout(outer.path / "notes")
    ref = notes.json("turn", "end")["ref"]
    assert files_of(outer, ref)["notes/n.txt"] == b"draft\n"
    notes.write("n.txt", "later\n")
    outer.lts("leftover", "restore", ref)
    assert notes.read("n.txt") == "draft\n"
    assert "private" not in reachable_content(outer)


def test_a_turn_in_a_new_folder_of_a_project_saves_all_of_it(repo):
    repo.write("new/a.py", "1\n")
    repo.write("app.py", "edited\n")
    ref = Checkout(repo.path / "new").json("turn", "end")["ref"]
    assert files_of(repo, ref)["app.py"] == b"edited\n"


def test_a_turn_at_home_saves_only_the_tracked_dotfiles(home):
    dotfiles = Checkout.init(home)
    dotfiles.commit({".profile": "1\n"})
    dotfiles.git("config", "status.showUntrackedFiles", "no")
    dotfiles.write(".profile", "2\n")
    dotfiles.write("Documents/diary.txt", "private\n")
    assert files_of(dotfiles, dotfiles.json("turn", "end")["ref"])[".profile"] == b"2\n"
    assert "private" not in reachable_content(dotfiles)


def test_a_conflict_outside_the_project_stops_no_snapshot(home):
    outer, names = Checkout.init(home), (".config/app/rc", "notes/n.txt")
    outer.commit(dict.fromkeys(names, "base\n"))
    outer.git("branch", "other")
    for text, branch in (("ours\n", "main"), ("theirs\n", "other")):
        outer.git("switch", "-q", branch)
        outer.commit(dict.fromkeys(names, text))
    outer.run("git", "merge", "main", status=1)
    outer.write("notes/new.txt", "draft\n")
    ref = Checkout(outer.path / "notes").json("turn", "end")["ref"]
    assert files_of(outer, ref)["notes/new.txt"] == b"draft\n"
    assert files_of(outer, f"{ref}^5")["notes/n.txt"] == b"ours\n"
