"""A push uploads its Git LFS objects exactly once, whichever of the two was set up first."""

import hashlib
import os
import shutil

import pytest

from tests.install.support import add_remote, faults, init_as_first_release, script
from tests.install.test_pre_commit import CONFIG, THEIRS, install_scripts
from tests.install.test_upgrade import first_release
from tests.support import BIN, STATE, Checkout, state_text

pytestmark = pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")

WITHOUT_LTS = {
    "PATH": os.pathsep.join(
        folder
        for folder in os.environ["PATH"].split(os.pathsep)
        if folder != str(BIN) and not shutil.which("lts", path=folder)
    )
}
managers = pytest.mark.parametrize("manager", ["pre-commit", "prek"])


@pytest.fixture
def remote(repo):
    remote = add_remote(repo)
    repo.git("remote", "set-url", "origin", f"file://{remote.path}")
    repo.git("lfs", "install", "--skip-repo")
    return remote


def add_model(repo, content="weights"):
    repo.git("lfs", "track", "*.bin")
    repo.commit({"model.bin": content})


def uploaded(remote):
    return {path.name for path in remote.path.glob("lfs/objects/*/*/*")}


def assert_uploads_once(repo, remote, *refs, contents=("weights",), env=None):
    trace = repo.path.parent / "trace"
    trace.write_text("")
    repo.git("push", "origin", *(refs or ["main"]), env={"GIT_TRACE": str(trace), **(env or {})})
    assert uploaded(remote) == {hashlib.sha256(text.encode()).hexdigest() for text in contents}
    assert trace.read_text().count("trace: exec: git-lfs pre-push") == 1


@pytest.mark.parametrize("is_lfs_first", [False, True])
@pytest.mark.parametrize("init", [lambda repo: repo.lts("init"), init_as_first_release])
@pytest.mark.parametrize("is_uninstalled", [False, True])
def test_in_either_order(repo, remote, init, is_lfs_first, is_uninstalled):
    for step in (add_model, init) if is_lfs_first else (init, add_model):
        step(repo)
    assert faults(repo) == {}
    if is_uninstalled:
        repo.lts("uninstall")
    assert_uploads_once(repo, remote)
    if is_uninstalled:
        repo.git("lfs", "install")


def test_a_refused_push_uploads_nothing_and_a_skipped_gate_still_uploads(repo, remote):
    repo.lts("init")
    add_model(repo)
    repo.commit({STATE: state_text()})
    repo.git("push", status=1)
    assert not uploaded(remote)
    assert_uploads_once(repo, remote, env={"SKIP": "lts-pre-push"})


def test_a_failed_upload_stops_the_push(repo, remote):
    repo.lts("init")
    add_model(repo)
    add_model(repo, "lost")
    next(repo.path.glob(f".git/lfs/objects/*/*/{hashlib.sha256(b'weights').hexdigest()}")).unlink()
    repo.git("push", status=1)
    assert remote.git("rev-parse", "main") != repo.git("rev-parse", "main")


def test_with_storage_elsewhere(repo, remote, tmp_path):
    repo.lts("init")
    repo.git("config", "lfs.storage", tmp_path / "storage")
    add_model(repo)
    assert_uploads_once(repo, remote)


def test_from_a_linked_worktree(repo, remote, tmp_path):
    repo.lts("init")
    repo.git("worktree", "add", "-q", tmp_path / "linked", "-b", "side")
    linked = Checkout(tmp_path / "linked")
    add_model(linked)
    assert_uploads_once(linked, remote, "side")


def test_a_repository_without_lfs_never_starts_it(repo, remote):
    repo.lts("init")
    repo.commit({"app.py": "2\n"})
    assert "git-lfs" not in repo.run("git", "push", env={"GIT_TRACE": "1"}).stderr


@pytest.mark.parametrize("theirs", ["true", '# git lfs pre-push "$@"', 'git lfs pre-push "$@"'])
@pytest.mark.parametrize("folder", [".git/hooks", ".githooks"])
@pytest.mark.parametrize("has_lts", [True, False])
def test_beside_a_hook_of_the_teams(repo, remote, folder, theirs, has_lts):
    script(repo, f"{folder}/pre-push", theirs)
    if folder == ".githooks":
        repo.git("config", "core.hooksPath", folder)
    repo.lts("init")
    add_model(repo)
    if not has_lts:
        (repo.path / ".git/lts-launcher").unlink()
    assert_uploads_once(repo, remote, env=None if has_lts else WITHOUT_LTS)


def test_uninstall_from_a_committed_folder(repo, remote):
    repo.git("config", "core.hooksPath", ".githooks")
    repo.lts("init")
    add_model(repo)
    repo.lts("uninstall")
    assert_uploads_once(repo, remote)


def test_uninstall_says_when_the_teams_hook_does_not_upload(repo, remote):
    script(repo, ".git/hooks/pre-push", "true")
    repo.lts("init")
    add_model(repo)
    [step] = repo.json("uninstall", status=1)["todo"]
    assert "git lfs pre-push" in faults(repo)["lfs"]
    script(repo, ".git/hooks/pre-push", step["lines"])
    assert_uploads_once(repo, remote)


def test_lfs_may_overwrite_our_hooks_and_init_keeps_both(repo, remote):
    repo.lts("init")
    add_model(repo)
    repo.git("lfs", "update", "--force")
    repo.lts("init")
    assert faults(repo) == {}
    assert_uploads_once(repo, remote)


def test_lfs_in_the_configuration_of_git(repo, remote):
    """An older git runs no such hook, and then we upload."""
    repo.lts("init")
    repo.git("config", "hook.big.event", "pre-push")
    repo.git("config", "hook.big.command", "git lfs pre-push")
    add_model(repo)
    assert_uploads_once(repo, remote)


@managers
@pytest.mark.parametrize(
    "order",
    [
        "init manager lfs",
        "manager init lfs",
        "lfs init manager",
        "init manager lfs uninstall",
        "its-pre-push init lfs",
    ],
)
def test_every_ref_under_a_manager(repo, remote, manager, order):
    repo.commit({CONFIG: THEIRS})
    steps = {
        "init": lambda: repo.lts("init"),
        "manager": lambda: install_scripts(repo, manager),
        "its-pre-push": lambda: repo.run(manager, "install", "-t", "pre-push"),
        "lfs": lambda: add_model(repo),
        "uninstall": lambda: repo.lts("uninstall"),
    }
    for name in order.split():
        steps[name]()
    repo.git("switch", "-qc", "side")
    repo.commit({"model.bin": "other"})
    assert_uploads_once(repo, remote, "main", "side", contents=("weights", "other"))


@managers
def test_a_manager_that_replaced_the_first_releases_hook(repo, remote, manager):
    repo.commit({CONFIG: THEIRS})
    init_as_first_release(repo)
    repo.commit({CONFIG: first_release(CONFIG)})
    install_scripts(repo, manager)
    add_model(repo)
    assert faults(repo) == {"lfs": "Run `lts init`."}
    assert_uploads_once(repo, remote)
    repo.lts("init")
    assert faults(repo) == {}


@pytest.mark.managers
@pytest.mark.parametrize("install", ["husky", "husky-8 install", "lefthook install"])
@pytest.mark.parametrize("is_uninstalled", [False, True])
def test_under_husky_and_lefthook(repo, remote, install, is_uninstalled):
    if "lefthook" in install:
        repo.commit({"lefthook.yml": "pre-commit:\n  jobs:\n    - run: exit 0\n"})
    repo.run(*install.split())
    repo.lts("init")
    repo.run(*install.split())
    add_model(repo)
    assert faults(repo) == {}
    if is_uninstalled:
        repo.lts("uninstall")
    assert_uploads_once(repo, remote)
