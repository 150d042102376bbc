"""What git calls: the hooks and the merge driver. Each loads only what it needs."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from lts_ci.api.findings import Checked, checked
from lts_ci.api.idle import is_committing, is_manual_run
from lts_ci.checks.model import Commit, Context, Finding, Merge
from lts_ci.errors import Refusal
from lts_ci.gates.managers import asks_for_staged_files, edits_are_hidden, manager_arguments
from lts_ci.git.changes import Change, replaced_blobs, staged_changes, tree_changes
from lts_ci.git.listing import Listing
from lts_ci.git.repo import Repo
from lts_ci.hook_ids import (
    CHECK_FILES,
    CHECK_MERGE,
    CHECK_MESSAGE,
    CHECK_PROGRESS,
    CHECK_PUSH,
    MESSAGE_MARK,
    skipped,
)
from lts_ci.install.overlap import is_repeat
from lts_ci.project.root import Project, hook_repo
from lts_ci.project.sources import Source, Stored, WorkingTree

if TYPE_CHECKING:
    from lts_ci.checks.runner import Runner
    from lts_ci.tasks.saving.outcome import Outcome


COMMIT_CHECKS = (CHECK_FILES, CHECK_PROGRESS)


def staged_source(repo: Repo) -> tuple[Stored, list[Change]]:
    listing = Listing.start(repo)
    try:
        changes = staged_changes(repo, repo.commit_id("HEAD"))
        # A merge keeps the later side's `updated_at`, so that need not have moved.
        replaced = {} if _is_merging(repo) else replaced_blobs(changes)
        return Stored.index(repo, replaced, listing), changes
    finally:
        listing.abandon()


def check_commit(directory: str, only: str | None = None, quote: bool = False) -> Checked:
    """The pre-commit hook: both of COMMIT_CHECKS, or `only` one."""
    if is_repeat(directory, "pre-commit"):
        return Checked([])
    repo, parts = hook_repo(directory), set([only] if only else COMMIT_CHECKS) - skipped()
    if is_manual_run() and not asks_for_staged_files():
        with WorkingTree(Project(repo.root)) as tree:
            findings = _check_selection(repo, tree) if CHECK_FILES in parts else []
            return checked(findings, tree, quote)
    source, changes = staged_source(repo)
    with source:
        paths = source.watched({change.path for change in changes})
        if not (paths and parts):
            return Checked([])
        runner = _runner(source, paths)
        findings = runner.files() if CHECK_FILES in parts else []
        if CHECK_PROGRESS in parts:
            findings += _check_progress(repo, runner, changes)
        return checked(findings, source, quote)


def check_message(directory: str) -> Checked:
    """The commit-msg hook. The mark may be an abandoned commit's, so the index is read again."""
    if skipped() & {CHECK_PROGRESS, CHECK_MESSAGE}:
        return Checked([])
    repo = hook_repo(directory)
    try:
        os.unlink(os.path.join(repo.git_dir, MESSAGE_MARK))
    except FileNotFoundError:
        return Checked([])
    from lts_ci.git.invocation import written_message

    source, changes = staged_source(repo)
    with source:
        return checked(_check_progress(repo, _runner(source, []), changes, written_message))


def merge_hook_is_due(directory: str) -> bool:
    return CHECK_MERGE not in skipped() and not is_repeat(directory, "post-merge")


def check_merge(directory: str, squashed: bool = False, quote: bool = False) -> Checked:
    """The index holds the result of every kind of merge. A squash has not moved HEAD."""
    repo = hook_repo(directory)
    squashed = squashed or os.environ.get("PRE_COMMIT_IS_SQUASH_MERGE") == "1"
    before = repo.commit_id("HEAD" if squashed else "ORIG_HEAD")
    changes = staged_changes(repo, before)
    with Stored.index(repo) as source:
        paths = source.watched({change.path for change in changes})
        if not paths:
            return Checked([])
        runner = _runner(source, paths)
        added = [change.path for change in changes if change.status == "A"]
        findings = [*runner.files(), *(runner.merge(Merge(repo, before, added)) if before else ())]
        return checked(findings, source, quote)


def save_after_merge(directory: str) -> Outcome | None:
    """None outside a task's worktree, and where the files are not all there to be seen."""
    from lts_ci.tasks.lookup import worktree_task

    repo = hook_repo(directory)
    if worktree_task(repo.root) is None or edits_are_hidden():
        return None
    from lts_ci.tasks.reasons import because
    from lts_ci.tasks.turns.begin_end import save_leftover

    return save_leftover(repo.root, because("merge"))


def save_on_request(directory: str) -> Outcome:
    from lts_ci.system.processes import require_posix
    from lts_ci.tasks.reasons import because
    from lts_ci.tasks.turns.begin_end import save_leftover

    require_posix("Saving a leftover")
    if edits_are_hidden():
        message = "The hook manager has put the unstaged edits aside, so they cannot be saved."
        raise Refusal("edits-hidden", message, "Run it with --all-files.")
    return save_leftover(directory, because("requested"))


def check_push(directory: str, remote: Sequence[str], lines: str) -> Checked:
    """`remote` and `lines` are the arguments and the input that git gives a pre-push hook."""
    from lts_ci.gates.push import push_findings

    if (
        CHECK_PUSH in skipped()
        or (remote and not lines.strip())
        or is_repeat(directory, "pre-push")
    ):
        return Checked([])
    return checked(push_findings(hook_repo(directory), lines))


def upload_lfs(directory: str, remote: Sequence[str], lines: str) -> int:
    """The hook's exit status. SKIP does not apply: the push would lose its LFS objects."""
    from lts_ci.install import lfs

    return 0 if is_repeat(directory, "pre-push") else lfs.upload_lfs(directory, remote, lines)


def merge_state_file(directory: str, base: str, ours: str, theirs: str) -> bool:
    """Write the merge to `ours`, and say whether it is clean."""
    from lts_ci.state.merging import merge_into

    return merge_into(*(os.path.join(directory, path) for path in (base, ours, theirs)))


def _check_selection(repo: Repo, source: Source) -> list[Finding]:
    """The files that a hook manager was asked for. Where that is unclear, all of them."""
    from lts_ci.git.ancestry import merge_base

    arguments = manager_arguments() or []
    old, new = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    paths = None
    if old and new:
        changed = {each.path for each in tree_changes(repo, merge_base(repo, old, new), new)}
        paths = [
            path for path in source.paths if not changed.isdisjoint((path, source.resolve(path)))
        ]
    elif "--files" in arguments:
        # They were typed in a directory that we do not know.
        names = set(map(os.path.basename, arguments))
        paths = [path for path in source.paths if os.path.basename(path) in names]
    return _runner(source, paths).files()


def _check_progress(
    repo: Repo, runner: Runner, changes: list[Change], written: Callable[[Repo], str] | None = None
) -> list[Finding]:
    """`written` reads the final message. Before that, it is known only from git's arguments."""
    if runner.context.config.merge == "squash":
        from lts_ci.gates.destination import is_default_branch

        runner.context.off_default = not is_default_branch(repo, repo.branch())
    if not any(runner.commit(Commit(None, changes))):
        return []
    from lts_ci.git.ancestry import is_pushed
    from lts_ci.git.invocation import running_commit, seems_to_amend

    call = running_commit(repo)
    is_final = bool(written) or (call.is_final if call else not is_committing())
    if not is_final:
        from lts_ci.install.doctor.hooks import reaches_lts

        if reaches_lts(repo, "commit-msg"):
            with open(os.path.join(repo.git_dir, MESSAGE_MARK), "wb"):
                return []
    message = written(repo) if written else call.message if call else ""
    is_merge = _is_merging(repo)
    if call.amends if call else seems_to_amend(repo, message):
        is_merge = repo.commit_id("HEAD^2") is not None
        changes = staged_changes(repo, repo.commit_id("HEAD^"))
    pushed = is_pushed(repo, "HEAD")
    return list(runner.commit(Commit(None, changes, is_merge, message, pushed, is_final)))


def _is_merging(repo: Repo) -> bool:
    return os.path.exists(os.path.join(repo.git_dir, "MERGE_HEAD"))


def _runner(source: Source, paths: list[str] | None) -> Runner:
    """Only now are the parsers worth their import."""
    from lts_ci.checks.runner import Runner

    return Runner(Context(source, "hook", paths))
