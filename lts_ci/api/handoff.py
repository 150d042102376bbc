"""`lts task handoff`, `resume` and `prune --remote`."""

import time
from contextlib import ExitStack
from datetime import UTC, datetime
from typing import NamedTuple

from lts_ci.api.tasks import find, require_worktree
from lts_ci.errors import LtsError, Refusal
from lts_ci.git.remotes import Connection as Connection
from lts_ci.git.remotes import Remote
from lts_ci.git.repo import Repo
from lts_ci.system.home import lts_home
from lts_ci.system.processes import require_posix
from lts_ci.tasks.landing import handoff
from lts_ci.tasks.landing.handoff import Handoff, Sent
from lts_ci.tasks.locked import lock_task
from lts_ci.tasks.lookup import worktree_task
from lts_ci.tasks.model import BindRequest
from lts_ci.tasks.names import check_name
from lts_ci.tasks.saving.inspect import inspect, project_folder
from lts_ci.text import listed, masked, quoted

_QUIET_MINUTES = 15


class Offer(NamedTuple):
    name: str
    title: str | None
    agent: str
    created: str
    automatic: bool
    commit: str
    landed: bool


def hand_off(
    directory: str,
    task: str | None,
    connection: Connection,
    remote: str | None = None,
    name: str | None = None,
) -> Sent:
    """Without `task`, the task that `directory` is in, or else that checkout."""
    require_posix("lts task")
    if name is not None:
        check_name(name, [])
    with ExitStack() as stack:
        if task is None and not worktree_task(directory):
            repo = Repo.at(directory)
            checkout = stack.enter_context(inspect(repo, folder=project_folder(repo, directory)))
            sent = handoff.hand_off(checkout, "local", lts_home(), connection, remote, name)
        else:
            locked = stack.enter_context(lock_task(key := find(directory, task)))
            checkout = stack.enter_context(inspect(require_worktree(locked.task).repo(), ours=True))
            sent = handoff.hand_off(checkout, locked.task, key.home, connection, remote, name)
            locked.update_worktree(handed_off=sent.remote)
    held = {masked(path): why for path, why in sent.held_back.items()}
    return sent._replace(held_back=held, untracked=masked(sent.untracked))


def list_handoffs(directory: str, connection: Connection, remote: str | None = None) -> list[Offer]:
    repo = Repo.at(directory)
    offered = handoff.fetch_handoffs(repo, Remote(repo, remote, connection))
    return [_offer(each, handoff.has_landed(repo, each)) for each in offered]


def fetch_to_resume(
    directory: str,
    name: str,
    connection: Connection,
    remote_name: str | None = None,
    force: bool = False,
) -> tuple[BindRequest, str | None]:
    """Fetch a handoff. Gives the request that `open_task` resumes it by, and its title."""
    repo = Repo.at(directory)
    remote = Remote(repo, remote_name, connection)
    offered = {each.name: each for each in handoff.fetch_handoffs(repo, remote)}
    if not (chosen := offered.get(name)):
        hint = f"It has: {listed(list(offered))}." if offered else "It has none."
        raise LtsError("not-found", f"{remote.name} has no handoff {quoted(name)}.", hint)
    if chosen.label.is_automatic and not force and time.time() - chosen.time < _QUIET_MINUTES * 60:
        raise Refusal(
            "active-elsewhere",
            f"{quoted(chosen.label.agent)} may still be working on {name}: a turn pushed it under "
            f"{_QUIET_MINUTES} minutes ago.",
            "Ask for `lts task handoff` there. Once it is settled who goes on, add --force.",
        )
    request = BindRequest(
        ".", name=name, base=chosen.base, handoff=chosen.commit, remote=remote.name
    )
    return request, chosen.label.title


def prune_handoffs(
    directory: str, connection: Connection, remote: str | None, delete: bool
) -> list[tuple[Offer, bool]]:
    """Each handoff on the remote, and whether its content has landed, so that it goes."""
    repo = Repo.at(directory)
    chosen = Remote(repo, remote, connection)
    results = []
    for each in handoff.fetch_handoffs(repo, chosen):
        goes = landed = handoff.has_landed(repo, each)
        if goes and delete:
            goes = handoff.delete_handoff(repo, chosen, each, lts_home())
        results.append((_offer(each, landed), goes))
    return results


def _offer(each: Handoff, landed: bool) -> Offer:
    created, label = datetime.fromtimestamp(each.time, UTC).isoformat(), each.label
    return masked(
        Offer(each.name, label.title, label.agent, created, label.is_automatic, each.commit, landed)
    )
