"""Leftover refs: `refs/archipelago/<namespace>/leftover-<n>`, created and never overwritten."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lts_ci.errors import LtsError
from lts_ci.git.ancestry import LEFTOVERS
from lts_ci.git.commits import CommitObject, dead_refs, delete_refs, list_refs, move_ref
from lts_ci.git.head import read_small_file
from lts_ci.git.repo import Repo
from lts_ci.secrets import mask
from lts_ci.system.files import write_atomically
from lts_ci.system.locks import locked
from lts_ci.text import count, printable, shorten

PREFIX = LEFTOVERS.rstrip("/")
NUMBERS = "lts-numbers"  # a folder in the git folder, there once a leftover has been made
STANDING = "standing-"  # starts the namespace of an agent's work outside any task
LEFTOVER, STRAY = "leftover", "stray"  # a stray is a commit that only a removed worktree reached
TURN = "turn"  # what was uncommitted as a turn began; only `task undo` uses it


class Leftover(NamedTuple):
    namespace: str
    kind: str
    number: int
    commit: str

    @property
    def ref(self) -> str:
        return f"{PREFIX}/{self.namespace}/{self.kind}-{self.number}"


def list_leftovers(
    repo: Repo, namespace: str | None = None, turns_too: bool = False
) -> list[Leftover]:
    """In numeric order."""
    refs = list_refs(repo, f"{PREFIX}/{namespace}/" if namespace else f"{PREFIX}/")
    kinds = "|".join([LEFTOVER, STRAY, *[TURN] * turns_too])
    pattern = re.compile(rf"{PREFIX}/([^/]+)/({kinds})-([1-9][0-9]*)")
    return sorted(
        Leftover(named[1], named[2], int(named[3]), commit)
        for ref, commit in refs.items()
        if (named := pattern.fullmatch(ref))
    )


def find_leftover(repo: Repo, typed: str, near: str | None) -> Leftover:
    """By its ref or the end of it. A short name means the namespace `near` first."""
    name = f"{LEFTOVER}-{typed}" if typed.isdigit() else typed
    fitting = [each for each in list_leftovers(repo) if f"/{each.ref}".endswith(f"/{name}")]
    fitting = [each for each in fitting if each.namespace == near] or fitting
    if not fitting:
        raise LtsError("not-found", f"There is no leftover {typed}.", "See `lts leftover list`.")
    if len(fitting) > 1:
        message = f"{typed} could be {fitting[0].ref} or {fitting[1].ref}."
        raise LtsError("ambiguous", message, "Give the whole ref.")
    return fitting[0]


def pin(repo: Repo, namespace: str, commit: str, known: list[Leftover], kind: str) -> Leftover:
    """Give the commit the next number after `known`, and read the ref back."""
    leftover = Leftover(namespace, kind, _reserve(repo, namespace, kind, known), commit)
    move_ref(repo, leftover.ref, commit, None, "lts: saved")
    if repo.commit_id(leftover.ref) != commit:
        delete_dead_refs(repo)
        message = f"{leftover.ref} does not read back as written."
        raise LtsError("not-verified", message, "Nothing was cleaned up. Run `git fsck`.")
    return leftover


def delete_leftovers(
    repo: Repo, leftovers: list[Leftover], holders: Mapping[str, str] = {}
) -> None:
    newest = {(each.namespace, each.kind): each for each in sorted(leftovers)}
    for each in newest.values():
        _reserve(repo, each.namespace, each.kind, [each], step=0)
    delete_refs(repo, {each.ref: each.commit for each in leftovers}, holders)


def delete_dead_refs(repo: Repo) -> dict[str, str]:
    """Delete our refs whose commit is missing, and give them. They hold nothing."""
    dead = dead_refs(repo, f"{PREFIX}/")
    delete_refs(repo, dead)
    return dead


def legal_name(name: str, most: int = 40) -> str:
    """An agent's name as one part of a ref."""
    legal = re.sub(r"[^\w-]+", "-", name.encode(errors="ignore").decode())
    return legal[:most].strip("-") or "agent"


def standing_namespace(agent: str) -> str:
    return STANDING + legal_name(agent)


def _reserve(repo: Repo, namespace: str, kind: str, known: list[Leftover], step: int = 1) -> int:
    """The highest number so far is kept beside the refs, so that none is used twice."""
    folder = os.path.join(repo.common_dir, NUMBERS)
    os.makedirs(folder, exist_ok=True)
    name = f"{namespace}.{kind}"
    with locked(folder):
        recorded = read_small_file(folder, name)
        numbers = [each.number for each in known if each.kind == kind]
        number = max([int(recorded) if recorded.isdigit() else 0, *numbers]) + step
        write_atomically(f"{folder}/{name}", b"%d\n" % number, durable=False)
    return number


PLAIN_VERB = "Leftover"  # starts the subject of an ordinary one
MERGING_TRAILER = "Lts-Merging"  # the commit that was being merged in
LANDING_WAIVER = "progress-only recorded for the landing"
TASK_TRAILER = "Lts-Task"
CHECKOUT_TRAILER = "Lts-Checkout"  # which of an agent's checkouts a snapshot is of
FOLDER_TRAILER = "Lts-Folder"  # the only folder that a snapshot looked at, as JSON
PENDING_TRAILER = "Lts-Pending"  # a later turn may still commit what this leftover holds
BASE_TRAILER = "Lts-Base"  # where a leftover's work starts, if not at its parent
REPLACED_TRAILER = "Lts-Replaced"  # the paths that a restore replaced, as JSON


def message(
    verb: str, paths: Sequence[str], why: str, trailers: Mapping[str, str], title: str | None = None
) -> str:
    names = [printable(mask(path)) for path in paths[:50]]
    subject = f"{verb}: {', '.join(names)}" if names else verb
    if len(subject) > 68:
        subject = shorten(f"{verb}: {count(len(paths), 'file')}, with {names[0]}", 72)
    more = [f"and {len(paths) - len(names)} more"] if len(paths) > len(names) else []
    listing = "\n".join(f"- {name}" for name in names + more)
    footer = "\n".join(f"{name}: {value}" for name, value in trailers.items())
    return "\n\n".join(filter(None, (title or subject, why, listing, footer))) + "\n"


def summary(commit: CommitObject) -> str:
    return commit.message.partition("\n")[0].removeprefix(f"{PLAIN_VERB}: ")
