"""Turns, landings and handoffs, in words."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from lts_ci.report.output import say, warn
from lts_ci.report.tasks import ending_document, ending_lines
from lts_ci.text import count, listed, printable

if TYPE_CHECKING:
    from lts_ci.api.handoff import Offer
    from lts_ci.api.history import Difference, TurnView, UndoneTurn
    from lts_ci.api.landing import Landed, LandOptions
    from lts_ci.git.patches import FileStat
    from lts_ci.tasks.landing.handoff import Sent

_MOST_FILES = 20
_COLOURS = {"+": "32", "-": "31", "@": "36", "d": "1"}


def file_lines(files: Sequence[FileStat], most: int | None = _MOST_FILES) -> Iterator[str]:
    for path, status, added, deleted in files[:most]:
        yield f"  {status} {path} ({'binary' if added is None else f'+{added} -{deleted}'})"
    if most and len(files) > most:
        yield f"  and {len(files) - most:,} more"


def log_lines(turns: list[TurnView]) -> Iterator[str]:
    if not turns:
        yield "The task has had no turn yet."
    for turn in turns:
        what = f"Undo of turn {turn.undoes}" if turn.undoes else turn.prompt
        yield "  ".join(filter(None, (f"Turn {turn.number}", turn.ended, what)))
        if turn.files:
            yield from file_lines(turn.files)
        else:
            yield "  Its snapshot has been deleted." if turn.files is None else "  No changes."


def print_difference(difference: Difference, only_files: bool) -> None:
    if only_files:
        say(*file_lines(difference.files, most=None))
    elif sys.stdout.isatty():
        for line in difference.patch.removesuffix("\n").split("\n") if difference.patch else ():
            shown, colour = printable(line.removesuffix("\r").expandtabs(8)), _COLOURS.get(line[:1])
            is_plain = not colour or "NO_COLOR" in os.environ
            sys.stdout.write(f"{shown}\n" if is_plain else f"\x1b[{colour}m{shown}\x1b[0m\n")
    else:
        sys.stdout.write(difference.patch)
    if difference.held_back:
        warn(f"Held back, and not shown: {listed(difference.held_back)}.")


def undo_lines(undone: UndoneTurn) -> Iterator[str]:
    files = count(len(undone.files), "file")
    yield f"Went back to the start of turn {undone.turn}: {files} changed."
    if undone.commit:
        yield f"Its commits are on a remote, so they stay, and {undone.commit[:12]} reverts them."
    if undone.held_back:
        yield f"Held back, and left on disk: {listed(undone.held_back)}."
    yield f"What was there is in {undone.leftover}."
    redo = f"lts task undo {undone.task} --turn {undone.redo}"
    yield f"This undo is turn {undone.redo}. To redo: {redo}"


def plan_lines(landed: Landed, options: LandOptions) -> Iterator[str]:
    target, check = landed.target, landed.check
    steps = [
        "Commit what is still uncommitted.",
        f"Merge {target} into the task." if landed.behind else f"The task has all of {target}.",
        f"Run {check}." if check else "No check is given.",
        *(f"Complete and delete {path}." for path in landed.closed),
        f"Make one {'merge ' * options.keep_commits}commit, with your hooks.",
        "Push it to a branch of the remote."
        if options.push
        else f"Move {target}, and end the task.",
    ]
    yield from (f"{number}. {step}" for number, step in enumerate(steps, start=1))
    yield from ("", *(f"    {line}".rstrip() for line in landed.message.splitlines()), "")
    yield from file_lines(landed.files)
    yield "This was a dry run: nothing changed."


def landed_lines(landed: Landed) -> Iterator[str]:
    if landed.pushed and landed.commit:
        yield f"Pushed {landed.commit[:12]} to {landed.pushed[1]} on {landed.pushed[0]}."
        yield from ("The task stays open. For the pull request:", "", *landed.message.splitlines())
        return
    if landed.commit:
        yield f"Landed on {landed.target} as {landed.commit[:12]}: {landed.message.splitlines()[0]}"
        yield from file_lines(landed.files)
    else:
        yield f"{landed.target} has all of the task's work already."
    if landed.not_updated:
        yield f"Edited meanwhile, and so left as they are: {listed(list(landed.not_updated))}."
    if landed.ending:
        is_gone = any(item.kind == "branch" and item.delete for item in landed.pruned)
        task = landed.task._replace(branch=None) if is_gone else landed.task
        outcome = landed.ending.outcome
        yield from ending_lines(task, landed.ending._replace(outcome=outcome._replace(commit=None)))
    if kept := [item.name for item in landed.pruned if item.kind == "leftover" and not item.delete]:
        yield f"Kept, as they hold what did not land: {listed(kept, 3)}."
    yield from (f"Not tidied away: {item.name}" for item in landed.pruned if item.kind == "failed")


def landed_document(landed: Landed, dry_run: bool) -> dict[str, Any]:
    title, _, body = landed.message.partition("\n")
    pushed = landed.pushed and dict(zip(("remote", "branch"), landed.pushed, strict=True))
    return landed._asdict() | {
        "dry_run": dry_run,
        "pushed": pushed,
        "pull_request": pushed and {"title": title, "body": body.strip()},
        "ending": landed.ending and ending_document(landed.task, landed.ending),
    }


def offer_words(offer: Offer) -> str:
    return "landed" if offer.landed else "pushed by a turn" if offer.automatic else "handed off"


def handoff_lines(sent: Sent) -> Iterator[str]:
    yield f"Handed off to {sent.remote} as {sent.ref}."
    if sent.untracked:
        yield f"Untracked files that went with it: {listed(list(sent.untracked))}."
    if held := [f"{path} ({why})" for path, why in sorted(sent.held_back.items())]:
        yield f"Held back, and only on this disk: {listed(held)}."
    yield f"In another clone: lts task resume {sent.name} --agent NAME"


@contextmanager
def transfer_progress(
    is_shown: bool,
) -> Iterator[Callable[[str, float, float | None], None] | None]:
    """The bar appears with git's first report, so that it never covers a prompt for a password."""
    with ExitStack() as stack:
        bars: list[Any] = []

        def watch(action: str, done: float, total: float | None) -> None:
            if not bars:
                from rich.console import Console
                from rich.progress import Progress

                progress = Progress(console=Console(stderr=True), transient=True)
                bars.extend((stack.enter_context(progress), progress.add_task(f"git {action}")))
            bars[0].update(bars[1], completed=done, total=total)

        yield watch if is_shown else None
