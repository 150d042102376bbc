"""`lts task sync` and `lts task land`."""

import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from lts_ci.api.tasks import TURN_WAIT_SECONDS, TaskView, find, idle_worktree, masked_ending, view
from lts_ci.errors import LtsError, Refusal
from lts_ci.git import merging
from lts_ci.git.ancestry import merge_base
from lts_ci.git.changes import ABSENT, tree_changes
from lts_ci.git.commits import commit_tree, unattended
from lts_ci.git.history import commit_parents
from lts_ci.git.listing import Entry
from lts_ci.git.patches import FileStat, file_stats
from lts_ci.git.remotes import Connection as Connection
from lts_ci.git.remotes import Remote
from lts_ci.git.repo import Repo
from lts_ci.git.settings import hooks_dir, setting
from lts_ci.git.trees import Patcher
from lts_ci.project.root import Project
from lts_ci.project.sources import WorkingTree
from lts_ci.secrets import mask
from lts_ci.system.files import create_private
from lts_ci.system.locks import locked as lock_file
from lts_ci.tasks.ending.end import Ending
from lts_ci.tasks.ending.prune import Item
from lts_ci.tasks.landing import finish, squashes, sync, target
from lts_ci.tasks.landing.conflicts import conflict, refuse_committed_markers
from lts_ci.tasks.landing.handoff import push_branch, refuse_secret_commits
from lts_ci.tasks.landing.message import draw_message, unfinished_states
from lts_ci.tasks.locked import LockedTask
from lts_ci.tasks.model import Landing, Worktree
from lts_ci.tasks.owners import inside_any_turn
from lts_ci.tasks.saving.inspect import inspect
from lts_ci.tasks.wrap_up import refuse_if_blocked, wrapping_up
from lts_ci.text import listed, masked

_ROUNDS = 4
_QUEUE_SECONDS = 6 * 3600  # behind other landings, whose checks may be long


class LandOptions(NamedTuple):
    check: Sequence[str] = ()  # by default, the one in `git config lts.verify`
    into: str | None = None
    message: str | None = None
    complete: bool = False
    keep_state: bool = False
    keep_commits: bool = False
    push: bool = False
    remote: str | None = None
    dry_run: bool = False
    timeout: float = TURN_WAIT_SECONDS


class Landed(NamedTuple):
    task: TaskView
    target: str
    commit: str | None  # None in a dry run, and if the target had all of it already
    message: str
    files: list[FileStat]
    check: str | None
    closed: list[str]  # state files
    behind: bool = False  # the target had commits to merge first
    pushed: tuple[str, str] | None = None  # the remote, and its branch
    ending: Ending | None = None
    pruned: Sequence[Item] = ()
    not_updated: Sequence[str] = ()  # edited in the target's checkout while it landed


class Synced(NamedTuple):
    task: TaskView
    target: str
    commit: str
    merged: bool  # False if it was up to date


def sync_task(
    directory: str, task: str | None, into: str | None = None, timeout: float = TURN_WAIT_SECONDS
) -> Synced:
    with idle_worktree(find(directory, task), timeout) as (locked, tree):
        tree = sync.aimed(tree, into)
        commit, repo = sync.target_commit(tree), tree.repo()
        locked.update_worktree(target=tree.target)
        tip = repo.commit_id(tree.ref) or tree.seen
        if merge_base(repo, tip, commit) == commit and not merging.merge_head(repo):
            return Synced(view(locked.task), tree.target or "", tip, merged=False)
        tip = sync.take_in(locked, tree, strict=False)
        sync.refuse_if_landed(tree, commit)
        tip = sync.sync(locked, tree, commit, tip)
        return Synced(view(locked.task), tree.target or "", tip, merged=True)


def land_task(
    directory: str,
    task: str | None,
    options: LandOptions,
    echo: Callable[[bytes], None] = lambda output: None,
    connection: Connection | None = None,
) -> Landed:
    """`echo` is given the check's masked output."""
    key = find(directory, task)
    if options.complete and options.keep_state:
        raise LtsError("usage", "--complete and --keep-state exclude each other.", "Give one.")
    if options.message is not None and not options.message.strip():
        raise LtsError("usage", "The message is empty.", "Give -m a text, or leave it out.")
    if not options.dry_run and inside_any_turn(key.home):
        hint = "Ask the user to run `lts task land`. If the turn is yours, end it first."
        raise Refusal("inside-turn", "A task cannot be landed from inside a turn.", hint)
    with idle_worktree(key, options.timeout) as (locked, tree):
        tree = sync.aimed(tree, options.into)
        sync.target_commit(tree)
        if not options.check and (command := setting(tree.repo(), "lts.verify")):
            options = options._replace(check=["sh", "-c", command])
        lander = _Lander(locked, tree, options, echo)
        if options.dry_run:
            return masked_files(lander.preview())
        locked.update_worktree(target=tree.target)  # it is about to be merged in
        remote = (
            Remote(tree.repo(), options.remote, connection or Connection())
            if options.push
            else None
        )
        with locked.at_work(), _in_turn_with_others(tree):
            return masked_files(lander.land(remote))


def masked_files(landed: Landed) -> Landed:
    return landed._replace(files=masked(landed.files), pruned=masked(list(landed.pruned)))


@contextmanager
def _in_turn_with_others(tree: Worktree) -> Iterator[None]:
    """Landings queue, so that none runs its check against a target that is about to move."""
    create_private(path := os.path.join(tree.common_dir, "lts-landing"))
    with lock_file(path, _QUEUE_SECONDS):
        yield


class _Again(Exception):
    """The files or the target have changed. `refusal` is raised if that goes on."""

    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


class _Lander:
    def __init__(
        self,
        locked: LockedTask,
        tree: Worktree,
        options: LandOptions,
        echo: Callable[[bytes], None],
    ) -> None:
        self.locked, self.tree, self.options, self.echo = locked, tree, options, echo
        self.repo = unattended(tree.repo(), locked.lock)
        self.check = mask(shlex.join(options.check)) if options.check else None

    def preview(self) -> Landed:
        tree, old = self.tree, sync.target_commit(self.tree)
        with wrapping_up(self.locked, tree) as step:
            tip = refuse_if_blocked(step, allowed="merge")
            sync.refuse_unlandable(step, strict=True)
            work = step.work.preview_commit(merging.merge_head(self.repo))
        sync.refuse_if_landed(tree, old)
        theirs = squashes.commit_to_merge(self.repo, tree, work, old)
        merged, conflicts = merging.trial_merge(self.repo, work, theirs)
        if conflicts:
            raise conflict(tree, conflicts)
        self._refuse_unfit(old, tip, merged)
        states, closing = self._states()
        result = self._result(old, tip, merged, states, closing)
        self._refuse_overwriting(old, merged, closing)
        with Patcher(self.repo, merged, closing) as patcher:
            files = patcher.tree(dict.fromkeys(closing, Entry(ABSENT, "")))
        if result.files:
            parents = [old, work if self.options.keep_commits else None]
            self._pass_gate(old, commit_tree(self.repo, files, parents, result.message))
        return result._replace(behind=merge_base(self.repo, tip, old) != old)

    def land(self, remote: Remote | None) -> Landed:
        for _ in range(_ROUNDS):
            try:
                return self._try(remote)
            except _Again as again:
                refusal = again.refusal
        raise refusal

    def _try(self, remote: Remote | None) -> Landed:
        locked, tree = self.locked, self.tree
        tip = sync.take_in(locked, tree)
        old = sync.target_commit(tree)
        sync.refuse_if_landed(tree, old)
        self._states()  # refuse now, not after a merge and a long check
        tip = sync.sync(locked, tree, old, tip)
        self._refuse_unfit(old, tip, tip)
        states, closing = self._states()
        self._refuse_overwriting(old, tip, closing)
        if self.options.check:
            self._run_check(states, tip)
            tip = sync.take_in(locked, tree) if states else tip
        result = self._result(old, tip, tip, states, closing)
        state = finish.begin(locked, Landing(tree, old, closing))
        try:
            self._close(closing)
            commit = self._commit(old, tip, result.message)
            squashes.remember(tree, old, commit)
            if remote and commit != old:
                branch = push_branch(self.repo, remote, locked.task, commit)
                result = result._replace(pushed=(remote.name, branch))
            elif not remote:
                locked.move_to(state := state._replace(commit=commit))
                if commit != old and not target.move_target(tree, old, commit, locked.lock):
                    message = f"{tree.target} keeps moving, or git is using its checkout's index."
                    raise _Again(Refusal("busy", message, "Land again when that has stopped."))
        except BaseException:
            finish.settle(locked, state)
            raise
        result = result._replace(commit=None if commit == old else commit)
        if remote:
            finish.go_back(locked, state)
            return result
        ending, pruned, edited = finish.go_on(locked, state, commit)
        done = {"task": view(locked.task), "ending": masked_ending(ending)}
        return result._replace(**done, pruned=pruned, not_updated=edited)  # type: ignore[arg-type]

    def _refuse_unfit(self, old: str, tip: str, files: str) -> None:
        sync.refuse_secrets(self.repo, [old], files)
        refuse_committed_markers(self.repo, self.tree, old, files)
        if self.options.keep_commits:
            refuse_secret_commits(self.repo, commit_parents(self.repo, [tip], [old]))

    def _states(self) -> tuple[list[str], list[str]]:
        """The task's state files, and those of them that this landing closes."""
        states, unfinished = unfinished_states(self.tree, is_committed=not self.options.dry_run)
        if unfinished and not (self.options.complete or self.options.keep_state):
            hint = "Land with --complete to close it, or with --keep-state to land it unfinished."
            raise Refusal("unfinished", f"The task is not finished: {listed(unfinished)}.", hint)
        return states, unfinished if self.options.complete else []

    def _result(
        self, old: str, tip: str, files: str, states: list[str], closing: list[str]
    ) -> Landed:
        task, tree, options = self.locked.task, self.tree, self.options
        changes = [c for c in tree_changes(self.repo, old, files) if c.path not in closing]
        message = draw_message(task, tree, (old, tip), changes, states, options.message, self.check)
        stats = [each for each in file_stats(self.repo, old, files) if each.path not in closing]
        return Landed(view(task), tree.target or "", None, message, stats, self.check, closing)

    def _refuse_overwriting(self, old: str, files: str, closing: list[str]) -> None:
        """The last word is said when the target moves. This spares a check that would be vain."""
        is_worth_it = (self.options.check or self.options.dry_run) and not self.options.push
        if is_worth_it and (repo := target.target_checkout(self.tree)):
            changes = [c for c in tree_changes(repo, old, files) if c.path not in closing]
            with inspect(repo) as checkout:
                target.refuse_overwriting(checkout, self.tree, changes)

    def _run_check(self, states: list[str], tip: str) -> None:
        from lts_ci.api.state.verify import forget_failure, run_recorded

        with WorkingTree(Project(self.tree.path)) as files:
            run = run_recorded(files, states, self.options.check, self.echo)[1]
            # A check that was mistyped must not stand against the one that replaces it.
            if (earlier := self.tree.failed_check) and earlier != run.command:
                forget_failure(files, states, earlier)
        status = run.exit_code
        self.tree = self.tree._replace(failed_check=run.command if status else None)
        self.locked.update_worktree(failed_check=self.tree.failed_check)
        changed = sync.set_new_files_aside(self.locked, self.tree)
        changed.update(change.path for change in tree_changes(self.repo, tip, "HEAD"))
        if changed := changed - set(states):
            message = f"The check keeps changing files: {listed(sorted(changed))}."
            raise _Again(Refusal("verify-failed", message, "Ignore those files, or fix the check."))
        if status:
            hint = f"Fix it in {self.tree.path}, and land again."
            raise Refusal("verify-failed", f"`{self.check}` ended with exit status {status}.", hint)

    def _close(self, closing: list[str]) -> None:
        from lts_ci.api.state.complete import complete

        for path in closing:
            try:
                complete(self.tree.path, path, moved_to=())
            except Refusal as refusal:
                code = "verify-failed" if refusal.code == "verify-failed" else "unfinished"
                hint = f"{refusal.hint or ''} The task's files are in {self.tree.path}.".strip()
                raise Refusal(code, refusal.message, hint) from None
        merging.stage(self.repo, closing)

    def _commit(self, old: str, tip: str, message: str) -> str:
        """One commit on `old`, made in the task's worktree, where the hooks find their tools."""
        repo, wanted = self.repo, merging.index_tree(self.repo)
        if not tree_changes(repo, old, wanted):
            return old
        merging.detach_at(repo, old)
        parent = tip if self.options.keep_commits else None
        failure = merging.commit_as_user(self._with_hooks(), message, parent)
        changed = {change.path for change in tree_changes(repo, wanted, merging.index_tree(repo))}
        if changed := changed | merging.edited_paths(repo):
            said = f"A commit hook keeps changing files: {listed(sorted(changed))}."
            raise _Again(Refusal("hook-failed", said, "Fix the hook, and land again."))
        commit = repo.commit_id("HEAD")
        if failure or not commit or commit == old:
            hint = f"Fix it in {self.tree.path}. If it is the message, give another with -m."
            raise Refusal("hook-failed", f"`git commit` failed:\n{(failure or '')[-3000:]}", hint)
        self._pass_gate(old, commit)
        return commit

    def _pass_gate(self, old: str, commit: str) -> None:
        from lts_ci.api.ci import run_gate

        gate = run_gate(self.tree.path, old, changed_only=True, into=self.tree.target, tip=commit)
        findings = gate.checked.findings
        if errors := [
            f"{f.path}: {f.message} {f.hint or ''}" for f in findings if f.level == "error"
        ]:
            said = "\n".join(["The commit would fail `lts ci`:", *errors[:10]])
            raise Refusal("hook-failed", said, f"Fix it in {self.tree.path}, and land again.")

    def _with_hooks(self) -> Repo:
        """A generated hooks folder, such as husky's, may be missing in the task's worktree."""
        repo, origin = Repo(self.tree.path), self.tree.directory
        if os.path.isdir(hooks_dir(repo)) or not os.path.lexists(f"{origin}/.git"):
            return repo
        return repo.using(f"core.hooksPath={hooks_dir(Repo(origin))}")
