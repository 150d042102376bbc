"""Removal deletes only what is proved to be held elsewhere, or can be rebuilt."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support import Checkout, fake_token
from tests.tasks.support import Task, attic_files, files_of, fingerprint, held

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\r\n\0data"


@pytest.mark.parametrize("staged", [False, True])
@pytest.mark.parametrize("attributes", ["* text", "* text eol=lf", "* eol=crlf"])
def test_a_binary_file_is_never_committed_mangled(repo, attributes, staged):
    repo.commit({".gitattributes": f"*.png {attributes[2:]}\n"})
    task = Task.open(repo)
    task.write("logo.png", PNG)
    task.write("work.py", "1\n")
    if staged:
        task.git("add", "-A")
    assert held(task.end_turn()) == {"logo.png": "converted"}
    assert {"logo.png", "work.py"} & set(files_of(task, "HEAD")) == {"work.py"}
    assert (Path(task.end("--remove-dirty")["attic"]) / "logo.png").read_bytes() == PNG


@pytest.mark.parametrize(
    ("rule", "content", "is_given_back"),
    [
        ("text=auto", b"a\r\nb\n", False),
        ("text=auto", b"a\nb\n", True),
        ("eol=crlf", b"a\r\nb\r\n", True),
        ("eol=crlf", b"a\nb\n", False),
        ("ident", b"$Id: by hand $\n", False),
        ("working-tree-encoding=UTF-16LE", "a\n".encode("utf-16-le"), True),
        ("working-tree-encoding=UTF-16", b"\xfe\xff\0a\0\n", False),
        ("core.autocrlf=input", b"a\r\nb\r\n", False),
        ("core.autocrlf=true", b"a\r\nb\r\n", True),
    ],
)
def test_a_converted_file_goes_to_the_attic(task, rule, content, is_given_back):
    if rule.startswith("core."):
        task.git("config", *rule.split("="))
    else:
        task.write(".gitattributes", f"*.txt {rule}\n")
    task.write("new.txt", content)
    kept = Path(task.end()["attic"] or "/none") / "new.txt"
    assert (kept.read_bytes() if kept.exists() else None) == (None if is_given_back else content)


def test_a_conversion_that_no_longer_applies_is_still_seen(task):
    task.write("a.txt", "a\r\n")
    os.utime(task.path / "a.txt", (1e9, 1e9))
    task.git("-c", "core.autocrlf=input", "add", "a.txt")
    task.git("commit", "-qm", "converted")
    assert (Path(task.end()["attic"]) / "a.txt").read_bytes() == b"a\r\n"


def test_restore_does_not_overwrite_bytes_that_git_would_not_give_back(task):
    task.commit({".gitattributes": "* text=auto\n"})
    ref = task.leave_over({"a.txt": "then\n"})
    task.write("a.txt", "mixed\r\nends\n")
    assert task.refusal("leftover", "restore", ref) == "would-overwrite"


_WRITER = """
import itertools, sys, time
for n in itertools.count():
    try:
        with open(f"result-{n}", "w") as file:
            file.write("x")
    except OSError:
        break
    print(n, flush=True)
    time.sleep(0.001)
"""


def test_files_that_are_written_during_the_removal_are_kept(task, home):
    command = [sys.executable, "-c", _WRITER]
    with subprocess.Popen(command, cwd=task.path, stdout=subprocess.PIPE, text=True) as writer:
        try:
            first = writer.stdout.readline()
            assert task.end("--remove-dirty")["removed"]
        finally:
            writer.kill()
        written = {f"result-{n}" for n in (first + writer.stdout.read()).split()}
    committed = task.origin.git("log", "--all", "--name-only", "--format=").split()
    assert written <= {*committed, *(path.name for path in home.rglob("result-*"))}


def test_a_saved_file_that_a_job_still_has_open_is_kept(task):
    with open(task.path / "results.csv", "w") as output:
        ended = task.end()
        output.write("the rest\n")
    assert (Path(ended["attic"]) / "results.csv").read_text() == "the rest\n"


def test_a_copy_of_another_worktree_does_not_take_over_its_registration(task):
    other = Task.open(task.origin)
    shutil.copytree(other.path, task.path / "ignored/baseline")
    before = (other.git_dir / "gitdir").read_text()
    assert "ignored/baseline/app.py" in attic_files(task.end())
    assert (other.git_dir / "gitdir").read_text() == before
    assert other.end_turn()["action"] == "none"


def test_a_nested_repository_and_its_own_worktree_stay_linked(task):
    nested = Checkout.init(task.path / "ignored/one")
    commit = nested.commit({"a": "a"})
    nested.git("worktree", "add", "-q", "../two")
    attic = Path(task.end()["attic"])
    assert Checkout(attic / "ignored/two").git("rev-parse", "HEAD") == commit
    assert "prunable" not in Checkout(attic / "ignored/one").git("worktree", "list")


def test_only_what_a_tool_can_rebuild_is_deleted_and_each_cache_is_named(task):
    task.run(sys.executable, "-m", "venv", "--without-pip", "ignored/env")
    [packages] = (task.path / "ignored/env/lib").glob("*/site-packages")
    packages = str(packages.relative_to(task.path))
    record = "pkg/a.py,,\npkg/edited.py,,\n../../../bin/tool,,\npkg-1.dist-info/RECORD,,\n"
    by_hand = {
        *("ignored/env/analysis.py", "ignored/env/bin/deploy.sh", "ignored/__pycache__/notes.txt"),
        *(f"{packages}/mine.py", f"{packages}/pkg/edited.py", "lib/node_modules/own/package.json"),
        *("node_modules/notes.md", "node_modules/own/index.js", "node_modules/x/patched.js"),
    }
    installed = [f"{packages}/pkg/a.py", "ignored/env/bin/tool", "ignored/__pycache__/a.pyc"]
    installed += ["node_modules/x/package.json", "node_modules/.package-lock.json"]
    for name in installed:
        task.write(name, "x")
    task.write(f"{packages}/pkg-1.dist-info/RECORD", record)
    time.sleep(0.02)  # a tick of the file system's clock
    for name in by_hand:
        task.write(name, "x")
    said = task.origin.lts("task", "end", task.id).stdout
    assert attic_files(task.record()) == by_hand
    assert "rebuild, in: ignored/__pycache__, ignored/env, node_modules\n" in said


def test_a_very_deep_folder_goes_to_the_attic(task):
    deep = "ignored" + "/a" * 1200
    task.run("mkdir", "-p", deep)
    task.run("touch", f"{deep}/notes")
    attic = task.end()["attic"]
    try:
        assert os.path.exists(f"{attic}/{deep}/notes")
        task.origin.lts("task", "prune", "--yes")
    finally:
        task.origin.run("rm", "-rf", attic)  # too deep for pytest's own clean-up


def test_a_move_that_fills_the_disk_leaves_no_half_copy(tmp_path):
    script = f"""
        mount -t tmpfs -o size=64k none {tmp_path}/home && {sys.executable} -c "
from lts_ci.tasks.attic import Attic
Attic('{tmp_path}/home', 'w').take('{tmp_path}/source', 'source')" 2>&1 | tail -1
        find {tmp_path}/home -type f"""
    here = Checkout(tmp_path)
    here.write("source/big", os.urandom(200_000))
    (tmp_path / "home").mkdir()
    if here.run("env", "unshare", "-rm", "true", status=None).returncode:
        pytest.skip("there is no mount namespace here")
    [error] = here.run("unshare", "-rm", "sh", "-c", script).stdout.splitlines()
    assert "No space left" in error
    assert (tmp_path / "source/big").stat().st_size == 200_000


def test_a_copied_file_is_deleted_only_if_it_equals_its_original(repo):
    repo.commit({".gitignore": "*.env\n", ".worktreeinclude": "*.env\n"})
    for name in ("same.env", "edited.env", "gone.env"):
        repo.write(name, "A=1\n")
    task = Task.open(repo)
    task.write("edited.env", "A=2\n")
    (repo.path / "gone.env").unlink()
    assert attic_files(task.end()) == {"edited.env", "gone.env"}
    repo.write("edited.env", "A=2\n")
    repo.lts("task", "prune", "--yes")
    assert attic_files(task.record()) == {"gone.env"}


def test_a_submodule_comes_from_the_checkout_s_own_copy(repo, tmp_path):
    inner, library = Checkout.init(tmp_path / "inner"), Checkout.init(tmp_path / "library")
    inner.commit({"inner.py": "1\n"})
    library.git("submodule", "add", "-q", inner.path, "inner")
    library.commit({".gitignore": "*.log\n"})
    repo.git("submodule", "add", "-q", library.path, "deps/library")
    repo.git("submodule", "update", "-q", "--init", "--recursive")
    repo.commit()
    for remote in (inner, library):
        shutil.rmtree(remote.path)
    before = fingerprint(repo)
    task = Task.open(repo)
    assert task.read("deps/library/inner/inner.py") == "1\n"
    assert task.git("-C", "deps/library", "remote", "get-url", "origin") == str(library.path)
    assert task.git("status", "--porcelain") == ""
    task.write("deps/library/notes.log", "x")
    assert attic_files(task.end()) == {"deps/library/notes.log"}
    assert fingerprint(repo) == before

    task = Task.open(repo)
    task.write("deps/library/inner/inner.py", "stashed\n")
    task.git("-C", "deps/library/inner", "stash")
    moved = Checkout(Path(task.end()["attic"]) / "deps/library/inner")
    assert moved.git("show", "stash:inner.py") == "stashed"


@pytest.mark.skipif(not shutil.which("git-crypt"), reason="git-crypt is not installed")
def test_git_crypt_s_keys_come_along_and_a_new_one_is_kept(repo):
    repo.run("git-crypt", "init")
    repo.commit({".gitattributes": "vault/** filter=git-crypt\n", "vault/a.cfg": "north\n"})
    task = Task.open(repo)
    assert task.read("vault/a.cfg") == "north\n"
    assert task.end()["attic"] is None
    task = Task.open(repo)
    task.run("git-crypt", "init", "-k", "second")
    assert ".lts-saved/git-crypt/keys/second" in attic_files(task.end())


def test_an_edit_in_a_package_or_an_environment_survives_a_later_install(task):
    edited = {
        "node_modules/one/fix.js",
        "node_modules/.pnpm_patches/a.js",
        "ignored/env/bin/activate",
    }
    others = ("node_modules/one/package.json", "ignored/env/pyvenv.cfg")
    for name in (*others, *edited, "node_modules/.package-lock.json"):
        task.write(name, "x")
    for later, names in ((60, edited), (120, ["node_modules/.package-lock.json"])):
        for name in names:
            os.utime(task.path / name, (time.time() + later,) * 2)
    assert attic_files(task.end()) == edited


@pytest.mark.parametrize("kind", ["file", "link"])
def test_nothing_is_committed_that_a_merge_would_put_over_an_ignored_folder(task, kind):
    task.origin.write("out/.gitignore", "*\n")
    task.write("out", "x") if kind == "file" else (task.path / "out").symlink_to("lib")
    assert held(task.end_turn()) == {"out": "replaces-folder"}


def test_a_submodule_that_was_moved_to_another_commit_is_kept(repo, tmp_path):
    library = Checkout.init(tmp_path / "library")
    first, _ = library.commit({"a": "1"}), library.commit({"a": "2"})
    repo.git("submodule", "add", "-q", library.path, "lib")
    repo.commit()
    task = Task.open(repo)
    task.git("-C", "lib", "checkout", "-q", first)
    moved = Checkout(Path(task.end("--remove-dirty")["attic"]) / "lib")
    assert moved.git("rev-parse", "HEAD") == first


def test_a_copied_link_leads_where_its_original_does(repo):
    repo.commit({".gitignore": ".env\n", ".worktreeinclude": ".env\n"})
    repo.write("../shared/env", "A=1\n")
    (repo.path / ".env").symlink_to("../shared/env")
    task = Task.open(repo)
    assert task.read(".env") == "A=1\n"
    assert task.end()["attic"] is None


@pytest.mark.skipif(not shutil.which("git-crypt"), reason="git-crypt is not installed")
def test_an_encrypted_file_can_be_edited_but_never_committed_as_plain_text(repo):
    repo.run("git-crypt", "init")
    token = f"token: {fake_token()}\n"
    repo.commit({".gitattributes": "*.yml filter=git-crypt\n", "a.yml": f"{token}n: 1\n"})
    task = Task.open(repo)
    task.write("a.yml", f"{token}n: 2\n")
    assert task.end_turn()["action"] == "committed"
    repo.run("git-crypt", "lock")
    task.write("a.yml", "salaries\n")
    assert held(task.end_turn()) == {"a.yml": "secret"}


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")
def test_lfs_needs_no_network_and_hides_no_secret(repo):
    repo.git("lfs", "install", "--local")
    repo.git("lfs", "track", "*.csv")
    repo.commit({"absent.csv": "only on the server\n"})
    shutil.rmtree(repo.path / ".git/lfs/objects")
    repo.write("absent.csv", repo.git_bytes("cat-file", "blob", "HEAD:absent.csv"))
    repo.commit({"here.csv": "local\n"})
    task = Task.open(repo)
    assert (task.read("here.csv"), task.read("absent.csv")[:7]) == ("local\n", "version")
    task.write("keys.csv", fake_token())
    task.git("add", "keys.csv")
    assert held(task.end_turn()) == {"keys.csv": "secret"}
    assert "absent.csv" not in attic_files(task.end("--remove-dirty"))


def test_a_secret_in_a_name_is_never_shown_at_the_end(task):
    task.write(f"export-{fake_token()}.csv", "x")
    for command in (
        ("end", task.id, "--remove-dirty", "--dry-run"),
        ("end", task.id, "--remove-dirty"),
        ("prune",),
    ):
        said = task.origin.lts("task", *command).output
        assert ("export-" in said, fake_token() in said) == (True, False)
