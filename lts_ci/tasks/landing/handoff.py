"""Work that travels: a snapshot, with its commits, at `refs/lts/handoff/NAME` on a remote."""

import glob
import json
import os
from binascii import crc32
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import quote

from lts_ci.errors import LtsError, Refusal
from lts_ci.git.ancestry import (
    FETCHED_HANDOFFS,
    HANDOFFS,
    branch_ref,
    default_branch,
    known_commits,
    merge_base,
    shallow_edge,
)
from lts_ci.git.changes import tree_changes
from lts_ci.git.commits import CommitObject, delete_refs, list_refs, read_commit, set_ref
from lts_ci.git.file_history import version_at
from lts_ci.git.head import read_small_file
from lts_ci.git.history import parents_not_on_remote
from lts_ci.git.merged import compare
from lts_ci.git.objects import Objects
from lts_ci.git.remotes import Connection, Remote
from lts_ci.git.repo import GitError, Repo
from lts_ci.git.submodules import unpushed_submodules
from lts_ci.project.root import Project
from lts_ci.project.settings import load_config
from lts_ci.secrets import mask
from lts_ci.state.listing import list_tasks
from lts_ci.state.slugs import slug_of
from lts_ci.system.files import write_atomically
from lts_ci.tasks.attic import Attic, checkout_name
from lts_ci.tasks.leftovers.strays import adds_held_back
from lts_ci.tasks.model import Task
from lts_ci.tasks.reasons import because
from lts_ci.tasks.resumed import LEASES, landed_handoffs, marks
from lts_ci.tasks.saving.hold_back import NESTED
from lts_ci.tasks.saving.inspect import Inspection
from lts_ci.tasks.saving.leftover_refs import TASK_TRAILER, legal_name
from lts_ci.tasks.saving.save import Work
from lts_ci.tasks.state_files import state_paths

_TRAILER = "Lts-Handoff"


class Label(NamedTuple):
    """What a handoff says of itself. It comes from another machine, and is only data."""

    agent: str = ""
    title: str | None = None
    target: str | None = None
    start: str | None = None
    states: Sequence[str] = ()
    is_automatic: bool = True  # then it is no consent to a takeover
    resumed: Sequence[str] = ()


class Handoff(NamedTuple):
    name: str
    commit: str
    base: str  # the commit that the work stood on
    time: int
    label: Label


class Sent(NamedTuple):
    name: str
    remote: str
    ref: str
    commit: str
    held_back: Mapping[str, str]
    untracked: Sequence[str]  # the files that went with it, though git was never told of them


def hand_off(
    checkout: Inspection,
    owner: Task | str,
    home: str,
    connection: Connection,
    remote_name: str | None = None,
    name: str | None = None,
    is_automatic: bool = False,
) -> Sent:
    """`owner` is the task, or in a checkout that is none, the agent's name."""
    repo, tree = checkout.repo, None if isinstance(owner, str) else owner.worktree
    if checkout.base is None:
        raise Refusal("no-commits", f"{repo.root} has no commits.", "Make a first commit.")
    remote = Remote(repo, remote_name, connection)
    if tree and isinstance(owner, Task):
        states = state_paths(tree, checkout.config, checkout.status.paths())
        label = Label(owner.agent, owner.title, tree.target, tree.start, states, is_automatic)
        label = label._replace(resumed=tree.resumed)
        name = name or owner.name or _unnamed(checkout, remote, tree.task, states)
    else:
        name, label = _checkout_label(checkout, str(owner), name, is_automatic)
    work = Work(checkout, tree or label.agent, home)
    name = legal_name(name, most=60)
    commit = _send(work, remote, name, label)
    held = work.capture.held_back | dict.fromkeys(unpushed_submodules(repo), NESTED)
    new = checkout.status.untracked - held.keys() - work.capture.stubs
    return Sent(name, remote.name, HANDOFFS + name, commit, held, sorted(new))


def _unnamed(checkout: Inspection, remote: Remote, task: str, states: Sequence[str]) -> str:
    """Its state slug, unless another task of this clone has handed off under that."""
    if not states:
        return task
    slug = legal_name(slug_of(states[0]), most=60)
    for oid in _leases(checkout.repo, remote.name, slug)[-1:]:
        with suppress(GitError):
            if read_commit(checkout.objects, oid).trailer(TASK_TRAILER) not in (None, task):
                return f"{slug[:50]}-{task}"
    return slug


def _checkout_label(
    checkout: Inspection, agent: str, name: str | None, is_automatic: bool
) -> tuple[str, Label]:
    """The state file of the work here is a changed one, else the branch's, else the only one."""
    repo, mainline = checkout.repo, default_branch(checkout.repo)
    start = mainline and merge_base(repo, mainline[1], "HEAD")
    changed = checkout.status.paths() | {
        c.path for c in tree_changes(repo, start or "HEAD", "HEAD")
    }
    tasks = [
        task
        for task in list_tasks(Project(repo.root)).tasks
        if checkout.config.is_state_file(task.path)
    ]
    touched = [task for task in tasks if task.path in changed]
    tasks = [task for task in touched or tasks if task.matches_branch] or touched or tasks
    if len(tasks) == 1:
        [task] = tasks
        return name or task.slug, Label(agent, task.task, None, start, [task.path], is_automatic)
    if not (name or is_automatic):
        problem = "Several state files could" if tasks else "There is no state file to"
        hint = "Give it one with --name NAME."
        raise LtsError("ambiguous" if tasks else "not-found", f"{problem} name the handoff.", hint)
    # A machine that will be thrown away must push all the same, and over nobody else's work.
    machine = crc32(os.fsencode(f"{os.uname().nodename}:{repo.root}"))
    name = name or f"{checkout.head.branch or 'detached'}-{machine:08x}"
    return name, Label(agent, None, None, start, [task.path for task in touched], is_automatic)


def _send(work: Work, remote: Remote, name: str, label: Label) -> str:
    """Push a snapshot of `work`, and give its commit. The same work is not pushed twice."""
    repo = work.checkout.repo
    ours = _leases(repo, remote.name, name)
    if label.is_automatic and len(ours) == 1 and _holds(work, ours[0]):
        return ours[0]
    label = label._replace(title=label.title and mask(label.title))
    trailers = {_TRAILER: json.dumps(label._asdict())}
    commit = work.snapshot_commit(because("handoff"), trailers=trailers, verb="Handoff")
    refuse_leaks(repo, remote, commit, ours)
    # Should we die after the push, this is how the next one knows the value for ours.
    _write_leases(repo, remote.name, name, [*ours[-8:], commit])
    if not push_over_ours(remote, commit, HANDOFFS + name, ours):
        _write_leases(repo, remote.name, name, ours)
        raise Refusal(
            "handoff-changed",
            f"{remote.name} has a handoff {name} that this clone has not pushed or resumed.",
            f"Look at it with `lts task resume {name}`, or choose another name with --name.",
        )
    remember(repo, remote.name, name, commit)
    return commit


def push_over_ours(remote: Remote, commit: str, ref: str, ours: Sequence[str]) -> bool:
    """False if the ref has a value that is not one of `ours`."""
    if remote.push(commit, ref, ours[-1] if ours else None):
        return True
    now = remote.value_of(ref)
    return (now is None or now in ours) and remote.push(commit, ref, now)


def refuse_leaks(repo: Repo, remote: Remote, commit: str, sent: Sequence[str]) -> None:
    known = [*known_commits(repo, sent).values(), *shallow_edge(repo)]
    refuse_secret_commits(repo, parents_not_on_remote(repo, commit, remote.name, known))


def refuse_secret_commits(repo: Repo, commits: Mapping[str, Sequence[str]]) -> None:
    """`commits` gives each one's parents."""
    with Objects(repo) as objects:
        for oid, parents in commits.items():
            if all(adds_held_back(repo, objects, oid, each) for each in parents or (None,)):
                raise Refusal(
                    "held-back",
                    f"Commit {oid[:12]} would publish a secret, or a file too large to search.",
                    "It has gone nowhere. Rewrite it, or mark the line `lts: allow secret`.",
                )


def remember(repo: Repo, remote: str, name: str, commit: str) -> None:
    """From now on, this clone may replace that value."""
    _write_leases(repo, remote, name, [commit])
    set_ref(repo, f"{FETCHED_HANDOFFS}{remote}/{name}", commit)


def fetch_handoffs(repo: Repo, remote: Remote) -> list[Handoff]:
    """All that the remote offers, the newest first."""
    prefix = f"{FETCHED_HANDOFFS}{remote.name}/"
    remote.fetch(f"{HANDOFFS}*", f"{prefix}*")
    handoffs = []
    with Objects(repo) as objects:
        for ref, oid in list_refs(repo, prefix).items():
            with suppress(GitError):  # someone has pushed something else there
                commit = read_commit(objects, oid)
                if commit.parents:
                    name = ref.removeprefix(prefix)
                    handoffs.append(
                        Handoff(name, oid, commit.parents[0], commit.time, label_of(commit))
                    )
    return sorted(handoffs, key=lambda handoff: -handoff.time)


def has_landed(repo: Repo, handoff: Handoff) -> bool:
    """Whether its target, here or on the remote, names it, or has its files and staged versions."""
    target = handoff.label.target or repo.branch() or ""
    mainlines = filter(None, (default_branch(repo), default_branch(repo, target)))
    tips = {tip for _, tip in mainlines} | {*known_commits(repo, [branch_ref(target)]).values()}
    named = (each.commit for tip in tips for each in landed_handoffs(repo, tip, handoff.base))
    if handoff.commit in named:
        return True
    with Objects(repo) as objects:
        parts = {handoff.commit, *read_commit(objects, handoff.commit).parents[1:]}
    ignoring = [glob.escape(path) for path in handoff.label.states]
    results = (compare(repo, tip, parts, ignoring).values() for tip in tips)
    return any(all(each.is_held for each in result) for result in results)


def delete_handoff(repo: Repo, remote: Remote, handoff: Handoff, home: str) -> bool:
    """Its state files go to the attic. False if it has changed since it was fetched."""
    for path in filter(load_config(repo.root).is_state_path, handoff.label.states):
        if data := version_at(repo, handoff.commit, path):
            name = f"handoffs/{legal_name(handoff.name, 60)}/{os.path.basename(path)}"
            Attic(home, checkout_name(repo.root)).keep_once(name, data)
    is_deleted = remote.push(None, HANDOFFS + handoff.name, handoff.commit)
    if is_deleted:
        delete_refs(repo, {f"{FETCHED_HANDOFFS}{remote.name}/{handoff.name}": handoff.commit})
    return is_deleted


def push_branch(repo: Repo, remote: Remote, task: Task, commit: str) -> str:
    """Push a landing's commit to a branch of its own, over this task's earlier one."""
    branch = f"lts/{task.name or task.id}"
    lease = f"lts/{task.id}"  # a later task of the same name must not replace this one's work
    ours = _leases(repo, remote.name, lease)
    refuse_leaks(repo, remote, commit, ours)
    _write_leases(repo, remote.name, lease, [*ours[-8:], commit])
    if not push_over_ours(remote, commit, branch_ref(branch), ours):
        message = f"{branch} on {remote.name} has commits that this task did not push."
        raise Refusal("rejected", message, "Merge them into the task, and delete that branch.")
    return branch


def label_of(commit: CommitObject) -> Label:
    try:
        said: dict[str, Any] = dict(json.loads(commit.trailer(_TRAILER) or "{}"))
    except (ValueError, TypeError, RecursionError):
        return Label()
    texts = {key: value for key in Label._fields[:4] if isinstance(value := said.get(key), str)}
    states, earlier = (
        value if isinstance(value := said.get(key), list) else [] for key in ("states", "resumed")
    )
    label = Label(states=list(map(str, states)), is_automatic=said.get("is_automatic") is not False)
    return label._replace(resumed=marks(earlier), **texts)  # type: ignore[arg-type]


def _holds(work: Work, oid: str) -> bool:
    try:
        return work.is_held_by(read_commit(work.checkout.objects, oid))
    except GitError:
        return False


def _lease_file(remote: str, name: str) -> str:
    return quote(f"{remote}/{name}", safe="")


def _leases(repo: Repo, remote: str, name: str) -> list[str]:
    return read_small_file(f"{repo.common_dir}/{LEASES}", _lease_file(remote, name)).split()


def _write_leases(repo: Repo, remote: str, name: str, values: Sequence[str]) -> None:
    path = os.path.join(repo.common_dir, LEASES, _lease_file(remote, name))
    write_atomically(path, "\n".join(values).encode())
