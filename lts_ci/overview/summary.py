"""A task's card in a few words, or in full. Secrets are masked."""

import re
from typing import NamedTuple

from lts_ci.checks.model import File
from lts_ci.overview.model import Milestones
from lts_ci.protocol.evidence import recorded
from lts_ci.protocol.items import Standing, first_item, standing
from lts_ci.state.cards import Step, TaskCard
from lts_ci.text import masked

_BOLD = r"(?<![^\s（(])\*\*([^*`]++)\*\*"


class Summary(NamedTuple):
    slug: str
    title: str | None = None
    status: str | None = None  # None in a file that cannot be read
    maintainer: str | None = None
    updated_at: str | None = None
    blocker: str | None = None
    next: str | None = None
    problem: str | None = None  # why the file cannot be read
    milestones: Milestones | None = None
    verify: str | None = None
    carrier: str | None = None


class Details(NamedTuple):
    """Text is Markdown."""

    lead: str  # what is wrong, what it waits for, or else what comes next
    goal: str
    blockers: str
    next: str
    decisions: str
    evidence: str
    steps: list[Step]
    verify: str | None


def summarize(card: TaskCard, file: File) -> Summary:
    problem = "" if card.status else "Its status is missing or unknown."
    if file.error:
        problem = f"{file.path}:{file.error.line or 1}: {file.error.message}"
    status = card.status or (str(file.state.fields.get("status") or "") if file.state else "")
    now = standing(file.state) if file.state else _carried(card)
    texts = (
        *("" if file.error else card.title, status, card.maintainer, card.updated_at),
        *(re.sub(_BOLD, r"\1", text or "") for text in (now.blocker, now.next)),
        problem,
    )
    slug, *shown = masked([card.slug, *texts], file.text)
    title, said, maintainer, updated_at, blocker, step, fault = (text or None for text in shown)
    runs = recorded(file.state).values() if file.state and "lts:verify" in file.text else ()
    return Summary(
        *(slug, title, said, maintainer, updated_at, blocker, step, fault),
        Milestones(card.done, card.total) if card.milestones else None,
        ("failed" if any(run.exit_code for run in runs) else "passed") if runs else None,
        card.carrier,
    )


def details_of(card: TaskCard, file: File, said: Summary) -> Details:
    sections = [card.goal, card.blocker, card.next, card.decisions, card.evidence]
    goal, blockers, later, decisions, evidence, *cells = masked(
        [*sections, *(cell for step in card.milestones for cell in step)], file.text
    )
    steps = list(map(Step, cells[::3], cells[1::3], cells[2::3]))
    lead = said.problem or (said.blocker if said.status == "blocked" else said.next) or ""
    return Details(lead, goal, blockers, later, decisions, evidence, steps, said.verify)


def _carried(card: TaskCard) -> Standing:
    blocker = first_item(card.blocker) if card.status == "blocked" else None
    return Standing(None, first_item(card.next), blocker)
