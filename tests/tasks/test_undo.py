"""`task log`, `diff` and `undo`."""

import base64
import random

from tests.support import Checkout, fake_token
from tests.tasks.support import files_of


def looks(task):
    diffs = (task.git("diff", *options) for options in (["--cached"], []))
    return task.git("rev-parse", "HEAD"), task.git("status", "--porcelain"), *diffs


def paths(difference):
    return [each["path"] for each in difference["files"]]


def test_log_and_diff_show_each_turn(task):
    task.turn("echo 1 > one")
    task.turn("echo 2 > two; git add two; git commit -qm two; echo 3 > three")
    task.turn("true")
    task.origin.commit({"theirs": "x\n"})
    task.write("four", "4\n")
    assert list(map(paths, task.json("task", "log")["turns"])) == [["one"], ["three", "two"], []]
    assert paths(task.json("task", "diff")) == ["four", "one", "three", "two"]
    assert paths(task.json("task", "diff", "--turn", "1")) == ["one"]
    assert "+3" in task.lts("task", "diff", "--last-turn").stdout.splitlines()
    assert task.refusal("task", "diff", "--turn", "9", status=2) == "no-turn"


def test_a_diff_shows_no_secret(task):
    task.write("app.py", f"token = '{fake_token()}'\n")
    done = task.lts("task", "diff")
    assert fake_token() not in done.output
    assert "app.py" in done.stderr


def test_undo_and_redo_bring_back_branch_index_and_files(task):
    task.write("app.py", "staged\n")
    task.git("add", "app.py")
    task.write("app.py", "on disk\n")
    task.write("new.txt", "mine\n")
    start = looks(task)
    task.turn("rm new.txt; echo bad > lib/util.py; git commit -qam bad; echo rest > rest.txt")
    task.write("after.txt", "typed after the turn\n")
    end = looks(task)
    undone = task.json("task", "undo")
    assert looks(task) == start
    assert task.read("new.txt") == "mine\n"
    assert files_of(task, undone["leftover"])["after.txt"] == b"typed after the turn\n"
    task.lts("task", "undo", "--turn", undone["redo"])
    assert looks(task) == end
    assert task.read("after.txt") == "typed after the turn\n"


def test_each_undo_goes_one_turn_further_back(task):
    for number in "123":
        task.turn(f"echo {number} > n")
    for number in "21":
        task.lts("task", "undo")
        assert task.read("n") == f"{number}\n"
    task.lts("task", "undo")
    assert task.refusal("task", "undo", status=2) == "no-turn"


def test_undo_spares_a_file_that_it_cannot_save(task):
    task.turn(f"echo 1 > one; echo \"token = '{fake_token()}'\" >> app.py")
    before = looks(task)
    assert task.refusal("task", "undo") == "would-overwrite"
    assert looks(task) == before


def test_undo_spares_a_file_that_is_ignored_now(task):
    task.turn("git rm -q app.py; echo app.py >> .gitignore; git commit -qam drop; echo my > app.py")
    assert task.refusal("task", "undo") == "would-overwrite"
    assert task.read("app.py") == "my\n"


def test_undo_rewrites_nothing_that_is_published(task, tmp_path):
    task.git("remote", "add", "origin", Checkout.init(tmp_path / "remote", "--bare").path)
    task.turn("echo 1 > one")
    task.git("push", "-q", "origin", task.branch)
    pushed = task.git("rev-parse", "HEAD")
    task.lts("task", "undo")
    assert task.git("rev-parse", "HEAD~") == pushed
    assert task.git("status", "--porcelain") == task.git("diff", "main") == ""


def test_undoing_a_resolution_brings_the_conflict_back(task, repo):
    task.turn("echo task > app.py; git rm -q lib/util.py")
    repo.commit({"app.py": "main\n", "lib/util.py": "main\n"})
    assert task.refusal("task", "sync") == "conflict"
    before = task.git("ls-files", "--unmerged")
    task.turn("echo bad > app.py; git commit -qam merged")
    task.lts("task", "undo")
    assert task.git("ls-files", "--unmerged") == before
    task.turn("echo both > app.py; rm lib/util.py")
    task.land()
    assert repo.read("app.py") == "both\n"


def test_undoing_what_is_published_keeps_the_targets_work(task, repo, tmp_path):
    task.git("remote", "add", "origin", Checkout.init(tmp_path / "remote", "--bare").path)
    task.turn("echo 1 > one")
    task.turn("echo 2 > two")
    repo.commit({"theirs": "x\n"})
    task.lts("task", "sync")
    task.git("push", "-q", "origin", task.branch)
    task.lts("task", "undo")
    assert task.git("status", "--porcelain") == ""
    assert paths(task.land()) == ["one"]


def test_a_diff_shows_no_line_from_the_middle_of_a_key(task):
    lines = [base64.b64encode(random.Random(n).randbytes(48)).decode() for n in range(20)]
    mark = "-----{} RSA PRIVATE KEY-----"
    task.write("key", "\n".join([mark.format("BEGIN"), *lines, mark.format("END"), ""]))
    task.turn("git add key; git commit -qm key")
    task.turn("sed -i.old 12d key; rm key.old; git commit -qam shorter")
    shown = task.lts("task", "diff", "--last-turn").stdout
    assert "@@" in shown
    assert not any(line in shown for line in lines)


def test_the_leftover_gives_back_what_the_turn_had_committed(task):
    task.turn("echo 1 > one.py")
    leftover = task.json("task", "undo")["leftover"]
    assert task.json("leftover", "show", leftover)["files"] == [{"path": "one.py", "status": "A"}]
    task.lts("leftover", "restore", leftover)
    assert task.read("one.py") == "1\n"
