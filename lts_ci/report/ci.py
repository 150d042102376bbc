"""The CI gate's result as a report."""

import re
from collections.abc import Iterator
from typing import Any

from lts_ci.api.ci import GateResult
from lts_ci.checks.model import waiver_line
from lts_ci.gates.review import TaskChange
from lts_ci.protocol.plan import OPEN
from lts_ci.report.model import Card, Report, what_was_checked
from lts_ci.text import count, quoted, shorten, to_json

_MOST_CARDS = 20
_MOST_LINES = 8  # of each fact on a card
_WIDTH = 300
_CARD_KEYS = (
    *("slug", "path", "status", "carrier", "maintainer", "updated_at"),
    *("goal", "decisions", "evidence", "blocker", "next", "problem"),
)


def as_report(gate: GateResult, no_history: bool) -> Report:
    summary = what_was_checked(gate.counts, *[count(gate.commits, "commit")] if gate.range else [])
    notes = [*_change_notes(gate), *_range_notes(gate, no_history)]
    if gate.only_older_errors:
        notes.append(
            "Every error is in a file that this range did not touch. With --changed-only they are "
            "warnings; `lts init --ci SERVICE --changed-only` adds that to the CI job."
        )
    extra = {
        "range": gate.range
        and {"base": gate.range.base, "head": gate.head, "commits": gate.commits},
        "tasks": list(map(_as_json, gate.tasks)),
        "unfinished": [
            {"path": card.path, "task": card.title, "status": card.status}
            for _, deleted, card in gate.tasks
            if card.status in ("active", "blocked") and not deleted
        ],
        "waivers": gate.waivers,
        "ignored_waivers": gate.ignored_waivers,
        "settings": gate.settings,
        "squash_waivers": gate.squash_waivers,
    }
    cards = list(map(_card, gate.tasks[:_MOST_CARDS]))
    findings, lines = gate.checked
    return Report(findings, summary, notes, extra, lines=lines, cards=cards)


def _as_json(task: TaskChange) -> dict[str, object]:
    """It has every key of the audit's tasks, as one schema describes both."""
    card = task.card
    return {
        "change": task.change,
        "deleted": task.deleted,
        **{key: getattr(card, key) or None for key in _CARD_KEYS},
        "task": card.title,
        "milestones": {"completed": card.done, "total": card.total} if card.milestones else None,
        "steps": card.milestones,
        **dict.fromkeys(("age_seconds", "branch", "worktree")),
    }


def _card(task: TaskChange) -> Card:
    card = task.card
    status = card.status or "unknown"
    status = f"{status} when last committed, then removed" if task.deleted else status
    progress = f"{card.done} of {card.total} done"
    # Boxes are many, so only those that are left are named.
    steps = (step for step in card.milestones if step.id or step.status in OPEN)
    milestones = [f"{step.id} {step.title} ({step.status})" for step in steps]
    facts = {
        "File": [f"{card.path} ({card.carrier})" if card.carrier else card.path],
        "Status": [f"{status}. {card.problem}" if card.problem else status],
        "Goal": _items(card.goal),
        "Milestones": [progress, *milestones] if card.milestones else [],
        "Decisions": _items(card.decisions),
        "Evidence": _items(card.evidence),
        "Blocker": _items(card.blocker),
        "Next": _items(card.next),
    }
    title = f"Task {task.change.replace('-', ' ')}: {shorten(card.title, 120)}"
    return Card(title, [(name, cut) for name, lines in facts.items() if (cut := _cut(lines))])


def _items(text: str) -> list[str]:
    """Each paragraph, list item or table row, however it was wrapped."""
    return re.split(r"\n(?=[ \t]*+(?:\n|[|#]|(?:[-*+]|\d++[.)]) ))", text)


def _cut(lines: list[str]) -> list[str]:
    said = [line.strip().removeprefix("- ") for line in lines if line.strip()]
    more = [f"and {count(len(said) - _MOST_LINES, 'more line')}"] if said[_MOST_LINES:] else []
    return [*(shorten(line, _WIDTH) for line in said[:_MOST_LINES]), *more]


def _change_notes(gate: GateResult) -> Iterator[str]:
    if (more := len(gate.tasks) - _MOST_CARDS) > 0:
        yield f"And {count(more, 'more task')}; --json has them all."
    for rule, reason, commit in gate.waivers:
        yield f"Waiver of `{rule}` in {_place(commit)}: {quoted(reason, _WIDTH)}"
    for rule, reason, commit in gate.ignored_waivers:
        names = "`progress-only` or `settings`" if commit else "`progress-only`"
        why = f"there, Lts-Allow takes only {names}" if reason else "it gives no reason"
        yield f"The waiver of {quoted(rule)} in {_place(commit)} has no effect: {why}."
    for change in gate.settings:
        yield from (f"Setting changed in this range: {each}." for each in _setting_words(*change))
    for what in gate.squash_waivers:
        yield (
            f"If this range is squashed, the squash's message needs {waiver_line(what)}. "
            "Without it the gate fails on the target branch."
        )


def _place(commit: str | None) -> str:
    return f"commit {commit[:12]}" if commit else "the pull request's title or text"


def _setting_words(key: str, before: Any, after: Any) -> Iterator[str]:
    """A carrier is a table, so each of its keys is a setting."""
    if isinstance(before, dict) and isinstance(after, dict):
        for name in sorted({*before, *after}):
            if before.get(name) != after.get(name):
                yield from _setting_words(f"{key}.{name}", before.get(name), after.get(name))
    elif isinstance(after, dict):
        yield f"`{key}`, added for {_value_words(after['files'])}"
    elif isinstance(before, dict):
        yield f"`{key}`, removed"
    else:
        yield f"`{key}`, from {_value_words(before)} to {_value_words(after)}"


def _value_words(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(to_json, value)) or "none"
    return "the default" if value is None else to_json(value)


def _range_notes(gate: GateResult, no_history: bool) -> Iterator[str]:
    span, head = gate.range, gate.head[:12]
    if span is None:
        reason = "--no-history" if no_history else "no base was found; name one with --base REV"
        yield f"No range: only HEAD, {head}, was checked ({reason})."
        return
    ends = f"{span.base[:12]}..{head}" if span.base else f"every commit up to {head}"
    empty = "" if gate.commits else ", which is empty: the base has all of HEAD"
    yield f"Range: {ends} ({span.origin}){empty}."
    if gate.is_shallow and gate.commits:
        yield "The clone is shallow, so `resurrected` knows only of the deletions that it holds."
