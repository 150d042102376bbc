"""Tasks, their cards and their endings, in words and as JSON."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from lts_ci.text import count as count
from lts_ci.text import listed

if TYPE_CHECKING:
    from lts_ci.api.tasks import Card, Progress, TaskView
    from lts_ci.tasks.ending.end import Ending
    from lts_ci.tasks.ending.prune import Item
    from lts_ci.tasks.recovery import Recovered

_FATES = {
    "commit": "commit to the branch",
    "leftover": "save in a leftover",
    "attic": "move to the attic",
    "cache": "delete, as a cache",
    "kept": "leave on disk",
}


def card_facts(card: Card) -> Iterator[tuple[str, str]]:
    is_direct = card.mode == "direct"
    yield "Directory", card.directory
    mode = "direct: no isolation" if is_direct else "isolated: your checkout is not touched"
    yield (
        "Mode",
        "adopted: turns will commit there, and it is never removed" if card.adopted else mode,
    )
    yield "Writes to", card.writes_to
    if card.branch:
        yield "Branch", card.branch
    if card.target:
        yield "Lands on", card.target
    if card.base:
        yield "Starts at", card.base[:12]
    if card.unseen:
        yield (
            "Not seen",
            f"{count(len(card.unseen), 'uncommitted change')}: {listed(list(card.unseen), 5)}",
        )
    if card.goal:
        yield "Goal", card.goal
    if card.setup:
        yield "Runs", card.setup
    if card.copies:
        yield "Copies in", f"{count(len(card.copies), 'ignored file')}: {listed(list(card.copies))}"
    if card.submodules:
        yield "Submodules", listed(list(card.submodules))
    if card.keys:
        yield "Keys", "git-crypt's, so that the task sees plain text"
    yield from (("Takes", path) for path in card.states)
    for paths, why in (
        (card.superseded, "the branch has its own version"),
        (card.staying, "uncommitted; --state takes it along"),
        (card.environments, "it would run this checkout's code"),
    ):
        yield from (("Leaves", f"{path}: {why}") for path in paths)


def binding_lines(task: TaskView, command: Sequence[str]) -> Iterator[str]:
    name = task.name or task.id
    if task.status == "pending":
        yield f"Task {task.id} is pending, and its turns are blocked."
        yield f"The user runs `lts task approve {name}` or `lts task reject {name}`."
        if command:
            yield f"Its first turn has not run. Then: lts task run {name} -- {shlex.join(command)}"
        return
    yield f"Task {name} is ready in {task.path}"
    if task.mode == "direct":
        yield "Note: a direct task has no isolation, so no commit or snapshot is made for it."
    for path in task.card.states if task.card else ():
        yield f"It has its own copy of {path} now. Landing removes yours, if it is unchanged."
    if not command:
        yield f"Run a turn there with `lts task run {name} -- COMMAND`."


def failed_setup_lines(task: TaskView, setup: str, status: int) -> Iterator[str]:
    yield f"The set-up ended with exit status {status}. The task stays, and no turn has run."
    yield f"To retry: lts task run {task.name or task.id} -- {shlex.join(['sh', '-c', setup])}"


def progress_words(task: TaskView, progress: Progress) -> str | None:
    ahead = None if progress.ahead is None else f"{progress.ahead} ahead"
    if progress.merge_unknown:
        return "; ".join(filter(None, (ahead, f"unknown if merged: {progress.merge_unknown}")))
    return "merged" if progress.merged else "direct" if task.mode == "direct" else ahead


def ending_document(task: TaskView, ending: Ending) -> dict[str, Any]:
    why = ending.kept_because
    return task._asdict() | {
        "removed": ending.removed,
        "kept_because": why and str(why),
        "kept_because_code": why and why.code,
        "turn": ending.outcome.document(),
        "paths": [{"path": path, "fate": fate} for path, fate in ending.paths],
        "leftover": ending.leftover,
        "strays": list(ending.strays),
    }


def ending_lines(task: TaskView, ending: Ending) -> Iterator[str]:
    from lts_ci.tasks.attic import EXTRAS

    paths = {fate: [path for path, its in ending.paths if its == fate] for fate in _FATES}
    outcome = ending.outcome._replace(held_back={}) if ending.removed else ending.outcome
    yield from outcome.sentences()
    yield from (f"Kept a commit that only the worktree reached as {ref}." for ref in ending.strays)
    if ending.leftover and paths["leftover"]:
        yield f"The branch lacks the changes to {listed(paths['leftover'])}."
        yield f"`lts leftover restore {ending.leftover}` brings them back, in any checkout."
    if task.attic:
        extras = f"{task.attic}/{EXTRAS}"
        kinds = sorted(os.listdir(extras)) if (has_extras := os.path.isdir(extras)) else []
        if "state" in kinds:
            kinds.remove("state")
            yield f"A copy of its state is in {extras}/state"
        if (moved := paths["attic"] + [f"{EXTRAS}/{kind}" for kind in kinds]) or not has_extras:
            yield f"Set aside in the attic, {task.attic}" + (f": {listed(moved)}" if moved else "")
    if paths["cache"]:
        yield f"Deleted what a tool can rebuild, in: {', '.join(paths['cache'])}"
    if ending.kept_because:
        yield f"Kept the worktree {task.path}: {ending.kept_because}."
        if (
            ending.outcome.paths or ending.outcome.is_blocked
        ) and ending.kept_because.code != "adopted":
            yield f"`lts task end {task.id} --remove-dirty` saves all of it, then removes it."
    elif ending.removed:
        yield "Removed the worktree."
    yield f"Task {task.name or task.id} has ended." + (
        f" Its branch is {task.branch}." if task.branch else ""
    )


def preview_lines(ending: Ending) -> Iterator[str]:
    yield from (f"Would {_FATES[fate]}: {path}" for path, fate in ending.paths)
    if ending.kept_because:
        yield f"Would keep the worktree: {ending.kept_because}."
    yield "Would remove the worktree." if ending.removed else "Would end the task."


def prune_lines(pruned: list[tuple[TaskView, list[Item]]], deleted: bool) -> Iterator[str]:
    for task, items in pruned:
        yield f"Task {task.id}: {task.title or 'untitled'}"
        for item in items:
            verb = ("deleted" if deleted else "delete") if item.delete else "keep"
            yield f"  {verb:<8}{item.kind:<9}{item.name} ({item.size:,} bytes)"
        kept = {item.kind for item in items if not item.delete}
        if "leftover" in kept:
            yield f"  To drop those too: lts leftover prune --task {task.id} --yes"
        if "attic" in kept:
            yield f"  To drop its attic too, delete {task.attic}"
    if not pruned:
        yield "No ended task is merged and without a worktree."
    elif not deleted:
        yield "Nothing was deleted; --yes does that. What the merge lacks is always kept."


def recovered_document(done: Recovered) -> dict[str, Any]:
    from lts_ci.tasks.reasons import Reason

    if isinstance(why := done.detail, Reason):
        detail = f"{why}. {why.hint}" if done.action == "blocked" else str(why)
        return done._asdict() | {"detail": detail, "code": why.code}
    detail = " ".join(why.sentences()) or "nothing to save"
    return done._asdict() | {"detail": detail, "code": why.reason and why.reason.code}
