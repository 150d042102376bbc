"""A task, the states that it can be in, and the moves between them."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from lts_ci.git.ancestry import branch_ref
from lts_ci.git.repo import Repo
from lts_ci.tasks.reasons import Reason

TRANSITIONS = {
    "pending": {"preparing", "ready", "rejected", "removing", "ended"},
    "preparing": {"ready", "pending"},
    "ready": {"blocked", "pending", "landing", "removing", "ended"},
    "blocked": {"ready", "pending", "removing", "ended"},
    "landing": {"ready"},
    "removing": {"ended", "ready"},
    "ended": {"removing"},  # its worktree was kept at first
    "rejected": {"ended"},
}


class BindRequest(NamedTuple):
    directory: str
    direct: bool = False
    branch: str | None = None
    states: Sequence[str] = ()
    name: str | None = None
    goal: str | None = None
    base: str | None = None
    into: str | None = None
    setup: str | None = None  # None for the one in `git config lts.setup`, "" for none
    adopt: str | None = None  # the linked worktree to make a task of
    handoff: str | None = None  # the commit of the handoff to resume
    remote: str | None = None  # where that came from


class Card(NamedTuple):
    """The facts that the user consents to."""

    directory: str
    mode: str
    writes_to: str
    branch: str | None = None
    copies: Sequence[str] = ()  # ignored files
    states: Sequence[str] = ()
    submodules: Sequence[str] = ()
    keys: bool = False  # git-crypt's
    environments: Sequence[str] = ()  # that `.worktreeinclude` names, and that are not copied
    superseded: Sequence[str] = ()  # state files of which the continued branch has its own version
    staying: Sequence[str] = ()  # uncommitted state files that the task will not see
    target: str | None = None
    base: str | None = None  # the commit to start from, if that is not the checkout's
    unseen: Sequence[str] = ()  # other uncommitted changes that it will not see
    setup: str | None = None
    goal: str | None = None
    adopted: bool = False


class Binding(NamedTuple):
    request: BindRequest
    card: Card


class Direct(NamedTuple):
    """A directory that a task works in with no isolation."""

    path: str


class Worktree(NamedTuple):
    task: str  # the id that its leftovers go by
    path: str
    directory: str  # the checkout that it was opened from
    branch: str
    git_dir: str
    common_dir: str
    target: str | None  # the branch that the checkout was on
    start: str  # the checkout's commit then
    seen: str  # the branch's commit when the task was opened, or ended
    copied: Sequence[str] = ()
    attic: str | None = None
    only_synced: bool = False  # when it ended, its branch had no commit of its own
    states: Sequence[str] = ()  # the state files that it was given
    originals: Mapping[str, str] = {}  # the digest of each that was copied from the checkout
    adopted: bool = False  # someone else made the worktree, so it is never removed
    handed_off: str | None = None  # the remote that it was last handed off to, by hand
    resumed: Sequence[str] = ()  # each handoff that its work came through, the oldest first
    failed_check: str | None = None  # the command that its last landing was refused for
    landed: str | None = None  # the commit that holds its work, until the task is tidied away

    @property
    def ref(self) -> str:
        return branch_ref(self.branch)

    def repo(self) -> Repo:
        return Repo.of_worktree(self.path, self.git_dir, self.common_dir)

    def shared(self) -> Repo:
        """Its repository's refs and objects, whatever has become of the worktree."""
        return Repo.of_git_dir(self.common_dir)


class RemovalPlan(NamedTuple):
    """All that an interrupted removal needs to go on."""

    tree: str  # verified to hold the worktree's files
    keep: Sequence[str]  # the files that it does not give back
    since: int  # when they were read, by the file system's clock
    spare_files: Sequence[str] = ()  # held by something else
    spare_modules: Sequence[str] = ()


class Pending(NamedTuple):
    binding: Binding
    place: Worktree | Direct | None = None  # the one that it would leave
    status: Literal["pending"] = "pending"


class Preparing(NamedTuple):
    binding: Binding
    place: Worktree
    status: Literal["preparing"] = "preparing"


class Ready(NamedTuple):
    place: Worktree | Direct
    status: Literal["ready"] = "ready"


class Blocked(NamedTuple):
    place: Worktree | Direct
    reason: Reason
    status: Literal["blocked"] = "blocked"


class Landing(NamedTuple):
    """What `recover` needs to finish a sync or a landing, or to take it back."""

    place: Worktree
    old: str  # the target's commit
    closing: Sequence[str] = ()  # state files that are taken out for the commit
    commit: str | None = None  # set once the target may move to it
    is_sync: bool = False
    status: Literal["landing"] = "landing"


class Removing(NamedTuple):
    place: Worktree
    plan: RemovalPlan
    status: Literal["removing"] = "removing"


class Ended(NamedTuple):
    place: Worktree | Direct | None
    status: Literal["ended"] = "ended"


class Rejected(NamedTuple):
    place: None = None
    status: Literal["rejected"] = "rejected"


State = Pending | Preparing | Ready | Blocked | Landing | Removing | Ended | Rejected


class Task(NamedTuple):
    id: str  # a place that it was moved from has the id `ID.N`
    agent: str
    title: str | None
    created: str
    state: State
    moves: int = 0
    name: str | None = None

    @property
    def worktree(self) -> Worktree | None:
        return self.state.place if isinstance(self.state.place, Worktree) else None

    @property
    def is_closed(self) -> bool:
        return isinstance(self.state, Ended | Rejected)

    def moved_to(self, state: State) -> "Task":
        now, then = self.state.status, state.status
        if then != now and then not in TRANSITIONS[now]:
            raise ValueError(f"a task that is {now} cannot become {then}")
        return self._replace(state=state)

    def with_worktree(self, worktree: Worktree) -> "Task":
        if isinstance(self.state, Rejected):
            raise ValueError("a rejected task has no worktree")
        return self._replace(state=self.state._replace(place=worktree))
