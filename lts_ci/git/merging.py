"""Merges and commits in a working tree, made by git's own commands."""

import os
from contextlib import suppress

from lts_ci.git.ancestry import branch_ref
from lts_ci.git.commits import with_identity
from lts_ci.git.reflogs import LANDING
from lts_ci.git.repo import GitError, Repo, join_nul, split_nul
from lts_ci.git.settings import setting

_NO_HOOKS = ("pre-commit", "pre-merge-commit", "prepare-commit-msg", "commit-msg", "post-commit")
# Spelled out, because users' settings change each of these.
_PLAIN_MERGE = (
    *("--strategy=ort", "--ff", "--commit", "--no-squash", "--no-autostash"),
    *("--no-verify-signatures", "--no-gpg-sign"),
)


def merge(repo: Repo, commit: str, message: str) -> bool:
    """False if it stops at a conflict. `repo` is an unattended one."""
    if setting(repo, key := f"branch.{repo.branch()}.mergeOptions"):
        repo = repo.using(f"{key}=")
    # Rerere would take the markers out, and that passes for someone's choice.
    repo = repo.using("rerere.enabled=false")
    try:
        _quietly(repo).run("merge", *_PLAIN_MERGE, "-q", "-m", message, commit)
    except GitError:
        if merge_head(repo) is None:
            raise
        return False
    return True


def merge_head(repo: Repo) -> str | None:
    return repo.commit_id("MERGE_HEAD")


def stage(repo: Repo, paths: list[str]) -> None:
    if paths:
        repo.run("update-index", "--add", "--remove", "-z", "--stdin", stdin=join_nul(paths))


def index_tree(repo: Repo) -> str:
    return repo.text("write-tree")


def edited_paths(repo: Repo) -> set[str]:
    """The tracked files that differ from the index."""
    listed = split_nul(repo.run("status", "--porcelain", "-z", "-uno", "--no-renames"))
    return {record[3:] for record in listed if record[1] != " "}


def reset_index(repo: Repo) -> None:
    repo.run("reset", "-q")


def conclude_merge(repo: Repo) -> None:
    _quietly(repo).run("commit", "-q", "--no-edit", "--no-gpg-sign", "--cleanup=strip")


def forget_merge(repo: Repo) -> None:
    repo.run("merge", "--quit")


def trial_merge(repo: Repo, ours: str, theirs: str) -> tuple[str, list[str]]:
    """The tree that the merge would give, and the paths in conflict. No file or ref changes."""
    tree, *conflicts = _merge_tree(repo, "--name-only", ours, theirs)
    return tree, conflicts


def reopen_merge(repo: Repo, theirs: str) -> None:
    """Be in the middle of merging `theirs` again, with its conflicts. The files stay."""
    _, *stages = _merge_tree(repo, "HEAD", theirs)
    paths = dict.fromkeys(stage.partition("\t")[2] for stage in stages)
    removals = (f"0 {'0' * len(theirs)}\t{path}" for path in paths)
    repo.run("update-index", "-z", "--index-info", stdin=join_nul([*removals, *stages]))
    _write(repo, "MERGE_MSG", f"Merge {theirs[:12]} into the task\n")
    _write(repo, "MERGE_HEAD", f"{theirs}\n")


def detach_at(repo: Repo, commit: str) -> None:
    """Move HEAD alone: the index and the files stay."""
    repo.run("update-ref", "--no-deref", "-m", LANDING, "HEAD", commit)


def attach_to(repo: Repo, branch: str) -> None:
    repo.run("symbolic-ref", "-m", "lts: back on the branch", "HEAD", branch_ref(branch))


def commit_as_user(repo: Repo, message: str, second_parent: str | None) -> str | None:
    """`git commit`, with the user's identity, signing and hooks. Gives its words if it fails."""
    file = _write(repo, "LTS_LANDING_MSG", message)
    if second_parent:
        _write(repo, "MERGE_HEAD", f"{second_parent}\n")
        _write(repo, "MERGE_MODE", "no-ff")
    user = repo.using("i18n.commitEncoding=UTF-8")
    process = user.start("commit", "-q", "--cleanup=whitespace", "-F", file).process
    said = b"".join(process.communicate()).decode(errors="replace").strip()
    os.unlink(file)
    return (said or f"exit {process.returncode}") if process.returncode else None


def drop_stale_locks(git_dir: str) -> bool:
    """For a worktree in which only a killed command of ours has run git. True if it held one."""
    was_locked = False
    for name in ("index.lock", "HEAD.lock", "ORIG_HEAD.lock"):
        with suppress(FileNotFoundError):
            os.unlink(f"{git_dir}/{name}")
            was_locked = True
    return was_locked


def _merge_tree(repo: Repo, *args: str) -> list[str]:
    running = repo.start("merge-tree", "--write-tree", "-z", "--no-messages", *args)
    output, errors = running.process.communicate()
    if running.process.returncode not in (0, 1) or not output:
        raise GitError("git-failed", f"git merge-tree failed: {errors.decode(errors='replace')}")
    return list(filter(None, os.fsdecode(output).split("\0")))


def _write(repo: Repo, name: str, text: str) -> str:
    path = f"{repo.git_dir}/{name}"
    with open(path, "w", encoding="utf-8", errors="backslashreplace") as file:
        file.write(text)
    return path


def _quietly(repo: Repo) -> Repo:
    off = (f"hook.{name}.enabled=false" for name in (*_NO_HOOKS, "post-merge"))
    return with_identity(repo.using(*off, "gc.auto=0", "maintenance.auto=false"))
