"""Working trees: making a linked one, knowing it again, and what only it can reach."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from lts_ci.git.ancestry import REMOTE_DEFAULT, branch_name, is_null, known_commits
from lts_ci.git.head import read_small_file, returning_branch
from lts_ci.git.history import commit_parents
from lts_ci.git.index import is_whole
from lts_ci.git.reflogs import LANDING
from lts_ci.git.repo import GitError, Repo, split_nul
from lts_ci.system.files import write_atomically
from lts_ci.system.folders import is_within
from lts_ci.system.locks import locked

# The files of a worktree's git folder that can name a commit.
_POINTERS = (
    *("MERGE_AUTOSTASH", "MERGE_HEAD", "ORIG_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"),
    *("rebase-apply/autostash", "rebase-apply/orig-head"),
    *("rebase-merge/autostash", "rebase-merge/orig-head"),
    "logs/HEAD",
)
_TRIES = 3


class Checkout(NamedTuple):
    path: str
    commit: str | None
    branch: str | None  # also the branch that is being rebased or bisected


def register(repo: Repo, path: str, branch: str) -> None:
    """Add an empty worktree. Git trips over another's half-written one, so these take turns."""
    with locked(repo.common_dir) as lock:
        repo.using(lock=lock).run("worktree", "add", "-q", "--no-checkout", "--", path, branch)


def drop_branch_lock(common_dir: str, branch: str) -> None:
    """Delete the lock that a killed git left. The caller must know that it is no other's."""
    if os.path.isfile(lock := f"{common_dir}/refs/heads/{branch}.lock"):
        os.unlink(lock)


def is_isolated(path: str) -> bool:
    """A shared `core.worktree` can send git, run in a new worktree, to the original's files."""
    return Repo(path).text("rev-parse", "--show-toplevel") == path


def follow_move(folder: str, before: str, moves: Mapping[str, str]) -> None:
    """Fix the link between a moved submodule or linked worktree and its git folder.

    `moves` has the new place of each old one. A copy of some other worktree is left as it is.
    """
    named = read_small_file(folder, ".git").removeprefix("gitdir: ")
    git_dir = old_git_dir = os.path.normpath(os.path.join(before, named))
    for old, new in moves.items():
        if is_within(old_git_dir, old):
            git_dir = new + old_git_dir.removeprefix(old)
    back = read_small_file(git_dir, "gitdir")
    is_registered = os.path.normpath(os.path.join(old_git_dir, back)) == f"{before}/.git"
    if not named or os.path.islink(f"{folder}/.git") or not os.path.isdir(git_dir):
        return
    if is_registered:
        write_atomically(f"{git_dir}/gitdir", os.fsencode(f"{folder}/.git\n"))
    if is_registered or git_dir != old_git_dir:
        target = git_dir if is_registered else os.path.relpath(git_dir, folder)
        write_atomically(f"{folder}/.git", os.fsencode(f"gitdir: {target}\n"))


def is_worktree_of(repo: Repo, path: str) -> bool:
    """Whether `path` is one of the repository's linked worktrees."""
    git_dir = git_dir_of(path)
    is_ours = git_dir and is_within(git_dir, os.path.realpath(f"{repo.common_dir}/worktrees"))
    return bool(git_dir and is_ours and is_linked(path, git_dir))


def git_dir_of(path: str) -> str | None:
    """What a worktree's `.git` file names."""
    named = read_small_file(path, ".git").removeprefix("gitdir: ")
    return os.path.realpath(os.path.join(path, named)) if named else None


def fill(worktree: Repo) -> None:
    """Write HEAD's files, over any that are there."""
    # Git LFS would download what this clone lacks.
    offline = worktree.using("checkout.workers=0", GIT_LFS_SKIP_SMUDGE="1")
    offline.run("read-tree", "--reset", "-u", "HEAD")
    if os.path.isdir(f"{worktree.common_dir}/lfs") or worktree.ask("config", "lfs.storage"):
        with suppress(GitError):  # it is not installed
            worktree.run("lfs", "checkout")


def is_linked(path: str, git_dir: str) -> bool:
    """Whether the directory and the git folder still name each other."""
    back = read_small_file(git_dir, "gitdir")
    return git_dir_of(path) == os.path.realpath(git_dir) and os.path.realpath(
        os.path.join(git_dir, back)
    ) == os.path.realpath(f"{path}/.git")


def list_checkouts(repo: Repo, tries: int = _TRIES) -> list[Checkout]:
    """The main one comes first. In a bare repository it is the git folder."""
    try:
        listed = os.fsdecode(repo.run("worktree", "list", "--porcelain", "-z"))
    except GitError:  # git trips over a worktree that is just being added
        if tries == 1:
            raise
        return list_checkouts(repo, tries - 1)
    checkouts = []
    for record in listed.split("\0\0")[:-1]:
        facts = dict(line.partition(" ")[::2] for line in record.split("\0"))
        path, commit = os.path.realpath(facts["worktree"]), facts.get("HEAD")
        branch = facts.get("branch") or returning_branch(git_dir_of(path) or f"{path}/.git")
        checkouts.append(
            Checkout(path, None if is_null(commit) else commit, branch_name(branch) or None)
        )
    return checkouts


def checked_out(repo: Repo) -> dict[str, str]:
    """The worktree of each branch that is checked out, rebased or bisected, the main one first."""
    with locked(repo.common_dir):
        return {each.branch: each.path for each in list_checkouts(repo) if each.branch}


def main_worktree(repo: Repo) -> str:
    return list_checkouts(repo)[0].path


def last_commit(worktree: Repo, branch: str, is_on_it: bool) -> str | None:
    """Where a deleted branch was, by HEAD's reflog."""
    left = rf"(?m)^(\w+) .*\tcheckout: moving from {re.escape(branch)} to "
    logged = re.findall(
        r"(?m)^\w+ (\w+) " if is_on_it else left, read_small_file(worktree.git_dir, "logs/HEAD")
    )
    return next(filter(None, map(worktree.commit_id, reversed(logged[-3:]))), None)


def private_commits(worktree: Repo) -> list[str]:
    """Every commit that the worktree's HEAD, reflog, own refs or autostash names."""
    named = [read_small_file(worktree.git_dir, name) for name in _POINTERS]
    own_refs = ("refs/worktree", "refs/bisect", "refs/rewritten")
    named.append(worktree.text("for-each-ref", "--format=%(objectname)", *own_refs))
    tried: set[str] = set()
    if worktree.commit_id("HEAD"):
        named.append(worktree.text("rev-list", "--walk-reflogs", "HEAD", "--"))
        tried = _tried_by_landings(worktree)
    names = {*re.findall(r"\b(?:[0-9a-f]{40}|[0-9a-f]{64})\b", " ".join(named))} - tried
    names.update(("HEAD", "ORIG_HEAD", "MERGE_AUTOSTASH", "CHERRY_PICK_HEAD", "REBASE_HEAD"))
    return sorted({*known_commits(worktree, names).values()})


def _tried_by_landings(worktree: Repo) -> set[str]:
    """Such a commit is ours, and only repeats the files that the branch had."""
    form = "--format=%H%x09%(trailers:key=Lts-Task,keyonly,separator=)%x09%gs"
    options = ("--walk-reflogs", "--no-show-signature", "--encoding=UTF-8", form)
    log = worktree.text("log", *options, "HEAD", "--")
    entries = (line.split("\t", 2) for line in log.split("\n") if line)
    return {
        oid
        for (oid, mark, action), (*_, before) in pairwise(entries)
        if mark and before == LANDING and action.startswith("commit")
    }


def unreferenced(shared: Repo, commits: list[str]) -> dict[str, list[str]]:
    """The history of `commits` that no ref reaches, each with its parents."""
    # The stash is left out: a ref that may be dropped at any time keeps nothing.
    others = ("--not", "--exclude=refs/stash", "--glob=refs/*")
    return commit_parents(shared, commits, (), "--topo-order", *others)


def reached_only_by(shared: Repo, prefix: str, roughly: bool = False) -> dict[str, list[str]]:
    """The commits that only the refs under `prefix` reach, newest first, each with its parents.

    `roughly` may give more, as it passes over tags and remote branches: each is a commit to read.
    """
    passed_over = (f"{prefix}/*", "refs/stash", *("refs/tags/*", "refs/remotes/*") * roughly)
    others = (*(f"--exclude={refs}" for refs in passed_over), "--all")
    return commit_parents(shared, (), (), "--topo-order", f"--glob={prefix}/*", "--not", *others)


def is_submodule(repo: Repo) -> bool:
    try:
        return bool(repo.text("rev-parse", "--show-superproject-working-tree"))
    except GitError:  # the outer repository is unreadable, and so has no say
        return False


def is_worktree_locked(worktree: Repo) -> bool:
    return os.path.exists(f"{worktree.git_dir}/locked")


def is_bare(repo: Repo) -> bool:
    return repo.text("rev-parse", "--is-bare-repository") == "true"


def cut_files(worktree: Repo, branch: str) -> list[str]:
    """Which of the worktree's HEAD, branch and index a power cut has left unreadable."""
    head, ref = f"{worktree.git_dir}/HEAD", f"{worktree.common_dir}/refs/heads/{branch}"
    files = (("HEAD", head), ("branch", ref))
    cut = [name for name, path in files if os.path.isfile(path) and os.path.getsize(path) < 8]
    return cut + ([] if is_whole(f"{worktree.git_dir}/index") else ["index"])


def rewrite_cut_files(worktree: Repo, branch: str, seen: str | None, cut: list[str]) -> None:
    """The branch goes back to where its reflog, or else `seen`, says that it was."""
    if "HEAD" in cut:
        write_atomically(f"{worktree.git_dir}/HEAD", os.fsencode(f"ref: refs/heads/{branch}\n"))
    if "branch" in cut:
        log = read_small_file(worktree.common_dir, f"logs/refs/heads/{branch}")
        os.unlink(f"{worktree.common_dir}/refs/heads/{branch}")
        named = filter(None, [*reversed(re.findall(r"(?m)^\w+ (\w+) ", log)), seen])
        if tip := next(filter(None, map(worktree.commit_id, named)), None):
            worktree.run("update-ref", f"refs/heads/{branch}", tip)
    if "index" in cut:
        rebuild_index(worktree)


def rebuild_index(worktree: Repo) -> None:
    """For a worktree that has lost its index: files that are there stay, missing ones come back."""
    if os.path.exists(index := f"{worktree.git_dir}/index"):
        os.replace(index, f"{index}.damaged")
    worktree.run("read-tree", "HEAD")
    if worktree.ask("config", "--type=bool", "core.sparseCheckout") == "true":
        worktree.run("sparse-checkout", "reapply")
    if missing := worktree.run("ls-files", "-z", "--deleted"):
        worktree.run("checkout-index", "-u", "-z", "--stdin", stdin=missing)


def write_bundle(repo: Repo, path: str, refs: Iterable[str]) -> None:
    """What `refs` reach, less the main branch: any other may be deleted before it is needed."""
    bases = known_commits(repo, [REMOTE_DEFAULT, "refs/heads/main", "refs/heads/master"])
    revisions = "".join(f"{name}\n" for name in (*refs, *(f"^{base}" for base in bases)))
    repo.run("bundle", "create", "-q", path, "--stdin", stdin=revisions.encode())
    repo.run("bundle", "verify", "-q", path)


def bundle_commit(worktree: Repo, path: str, commit: str) -> None:
    # A bundle needs a ref to name. This one is private to the worktree.
    ref = "refs/worktree/lts-bundle"
    worktree.run("update-ref", ref, commit)
    write_bundle(worktree, path, [ref])
    worktree.run("update-ref", "-d", ref)


def has_checkout(repo: Repo) -> bool:
    """False for a bare repository, and after `git clone --no-checkout`."""
    has_index = os.path.exists(os.path.join(repo.git_dir, "index"))
    return not is_bare(repo) and (has_index or repo.commit_id("HEAD") is None)


def outside_sparse_checkout(repo: Repo, endings: Iterable[str]) -> set[str]:
    """The tracked files with these endings that git does not put on disk."""
    listed = split_nul(repo.run("ls-files", "-t", "-z", "--", *(f"*{each}" for each in endings)))
    return {record[2:] for record in listed if record.startswith("S ")}
