"""What needs npm or a package index: `nox -s managers`."""

import shutil

import pytest
import yaml

from tests.install.support import (
    BARE_PATH,
    BROKEN,
    add_remote,
    assert_commit_is_checked,
    assert_every_stage_runs,
    faults,
    script,
    try_commit,
)
from tests.support import ROOT, STATE, Checkout, state_text

pytestmark = pytest.mark.managers

LEFTHOOK = "# Our hooks.\npre-commit:\n  jobs:\n    - run: echo their-hook  # quick\n"


def _open_task(repo):
    task = repo.json("task", "open", "--agent", "a", "--yes")
    return Checkout(task["path"])


def _assert_amend_passes(repo):
    repo.commit({"app.py": "more work\n"})
    assert "error[progress-only]" in try_commit(repo, {STATE: state_text()}, status=1)
    repo.git("commit", "--amend", "-m", "work and state")


def test_husky(repo, tmp_path):
    theirs = {".husky/pre-commit": "echo their-hook", ".husky/pre-push": 'echo "to $1"\ncat\n'}
    repo.run("husky")
    repo.commit(theirs)
    add_remote(repo)
    repo.lts("init")
    assert repo.json("init")["changes"] == []
    repo.commit()
    repo.run("husky")
    assert repo.git("config", "core.hooksPath") == ".husky/_"
    assert faults(repo) == {}
    assert set(faults(repo, {"HUSKY": "0"})) == {"pre-commit", "post-merge", "pre-push"}
    assert_every_stage_runs(repo, BARE_PATH)
    assert "to origin\nrefs/heads/main " in repo.run("git", "push").stdout
    task = _open_task(repo)
    assert_every_stage_runs(task, BARE_PATH)
    assert "their-hook" in try_commit(task, {"app.py": "in the task\n"})
    _assert_amend_passes(repo)
    repo.git("worktree", "add", "-q", tmp_path / "bare", "-b", "bare")
    assert "npx husky" in faults(Checkout(tmp_path / "bare"))["pre-commit"]
    repo.lts("uninstall")
    assert {name: repo.read(name) for name in theirs} == theirs
    assert not (repo.path / ".husky/post-merge").exists()


def test_husky_8(repo):
    repo.run("husky-8", "install")
    repo.run("husky-8", "add", ".husky/pre-commit", "echo their-hook")
    repo.commit()
    add_remote(repo)
    repo.lts("init")
    repo.commit()
    assert_every_stage_runs(repo)
    assert try_commit(repo, {"app.py": "2\n"}) == "their-hook\n"
    try_commit(repo, {STATE: BROKEN}, env={"HUSKY": "0"})


@pytest.mark.parametrize(
    ("config", "install"),
    [
        ({".husky/pre-commit": "echo their-hook\n"}, ["husky"]),
        ({"lefthook.yml": LEFTHOOK}, ["lefthook", "install"]),
    ],
    ids=["husky", "lefthook"],
)
def test_a_fresh_clone_whose_manager_is_installed_after_us(repo, config, install):
    repo.commit(config)
    repo.lts("init")
    repo.commit()
    add_remote(repo)
    assert_commit_is_checked(repo)
    repo.run(*install)
    assert_every_stage_runs(repo)
    assert "their-hook" in try_commit(repo, {"app.py": "2\n"})
    (repo.path / ".git/lts-launcher").unlink()
    assert "lts is not installed" in try_commit(repo, {STATE: BROKEN}, env=BARE_PATH)


def test_lefthook(repo):
    repo.commit({"lefthook.yml": LEFTHOOK})
    add_remote(repo)
    repo.run("lefthook", "install")
    repo.lts("init")
    assert repo.json("init")["changes"] == []
    repo.run("lefthook", "validate")
    repo.commit()
    assert "their-hook" in assert_every_stage_runs(repo)
    repo.run("lefthook", "install")
    repo.run("git", "push")  # then lefthook finds no files in a push of another ref
    assert "their-hook" in assert_every_stage_runs(repo, BARE_PATH)
    assert faults(repo) == {}
    assert "their-hook" in assert_every_stage_runs(_open_task(repo))
    _assert_amend_passes(repo)
    repo.lts("uninstall")
    assert repo.read("lefthook.yml") == LEFTHOOK
    assert not [*repo.path.glob(".lefthook"), *repo.path.glob(".git/hooks/*.old")]


def test_lefthook_is_given_no_stage_where_it_would_drop_a_hook(repo):
    repo.commit({"lefthook.yml": LEFTHOOK})
    add_remote(repo)
    repo.run("lefthook", "install")
    script(repo, ".git/hooks/pre-push", "echo earlier-hook")
    repo.lts("init")
    assert repo.json("init")["changes"] == []
    repo.commit()
    repo.run("lefthook", "install")
    assert "earlier-hook" in assert_every_stage_runs(repo)


@pytest.mark.parametrize("manager", ["pre-commit", "prek"])
def test_the_manifest_installed_from_a_git_url(repo, tmp_path, manager):
    published = Checkout.init(tmp_path / "lts-ci")
    for name in ("lts_ci", "hooks", "schemas", "templates"):
        shutil.copytree(ROOT / name, published.path / name)
    for name in (".gitignore", ".pre-commit-hooks.yaml", "LICENSE", "README.md", "pyproject.toml"):
        shutil.copy(ROOT / name, published.path)
    ids = ("lts-checks", "lts-commit-msg")
    hooks = [{"id": name} for name in ids]
    config = {
        "default_install_hook_types": ["pre-commit", "commit-msg", "post-merge", "pre-push"],
        "repos": [{"repo": published.path.as_uri(), "rev": published.commit(), "hooks": hooks}],
    }
    repo.commit({".pre-commit-config.yaml": yaml.safe_dump(config)})
    add_remote(repo)
    repo.run(manager, "install", "--install-hooks")
    assert_every_stage_runs(repo, BARE_PATH)
    _assert_amend_passes(repo)
