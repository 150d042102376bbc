"""A task file of either kind, as the facts that a person wants first. Callers mask them."""

import posixpath
import re
from contextlib import suppress
from typing import NamedTuple

from lts_ci.checks.carriers import CarrierTask
from lts_ci.checks.files import read_file
from lts_ci.checks.model import File
from lts_ci.project.sources import Source
from lts_ci.protocol import markdown
from lts_ci.protocol.carrier_file import Step as Step
from lts_ci.protocol.carrier_file import as_text, without_comments, without_open_boxes
from lts_ci.protocol.fields import task_status
from lts_ci.protocol.items import standing
from lts_ci.protocol.plan import OPEN
from lts_ci.protocol.statefile import StateFile
from lts_ci.secrets import find_secrets
from lts_ci.state.slugs import slug_of
from lts_ci.text import masked

# How the tools' own templates head each fact.
_HEADINGS = {
    "goal": "goals?|why|purpose|objective|description|introduction|overview|summary|what this is"
    "|current focus|目标|背景|目的|概述|概要",
    "decisions": "(key |active )?decisions?|关键决策|决策",
    "evidence": "evidence|final summary|outcomes?|verification|validation|test results|验证",
    "blocker": "blockers?|阻塞",
    "next": "next( steps?| actions?)?|下一步",
}


class TaskCard(NamedTuple):
    """Text is Markdown. What the file does not say is empty."""

    slug: str
    path: str
    title: str
    status: str | None  # active, blocked or completed; None if the file does not say
    carrier: str | None  # None for a state file
    maintainer: str = ""
    updated_at: str = ""
    goal: str = ""
    milestones: list[Step] = []  # noqa: RUF012
    done: int = 0
    total: int = 0  # without the milestones that were skipped or superseded
    decisions: str = ""
    evidence: str = ""
    blocker: str = ""
    next: str = ""
    problem: str | None = None  # why the file cannot be read


def read_card(source: Source, path: str) -> TaskCard | None:
    """None when there is no such file."""
    file = read_file(source, path)
    return card_of(source, file) if file else None


def card_of(source: Source, file: File) -> TaskCard:
    if file.state:
        card = _state_card(file.state)
    elif file.task:
        card = _carrier_card(source, file.task)
    else:
        carrier = source.carrier_of(file.path)
        slug = carrier.slug(file.path) if carrier else slug_of(file.path)
        problem = file.error.message if file.error else None
        return TaskCard(slug, file.path, slug, None, carrier and carrier.name, problem=problem)
    # Out of its file, a value may lack the label that shows it to be a secret.
    card = masked(card, file.text) if find_secrets(file.text) else card
    done = sum(step.status == "completed" for step in card.milestones)
    return card._replace(done=done, total=done + sum(s.status in OPEN for s in card.milestones))


def _state_card(state: StateFile) -> TaskCard:
    def field(key: str) -> str:
        return _said(as_text(state.fields.get(key)))

    def section(key: str) -> str:
        found = state.section(key)
        return _said(state.text_of(found)) if found else ""

    def now(fact: str, key: str, heading: str) -> str:
        """Without a summary in the frontmatter, a card has room for the whole section."""
        return (getattr(standing(state), fact) or "") if field(key) else section(heading)

    slug, milestones = slug_of(state.path), state.plan.milestones if state.plan else []
    return TaskCard(
        slug,
        state.path,
        as_text(state.fields.get("task")) or slug,
        task_status(state.fields.get("status")),
        None,
        as_text(state.fields.get("maintainer")),
        as_text(state.fields.get("updated_at")),
        section("goal"),
        [Step(each.id, each.title, each.status) for each in milestones],
        decisions=section("decisions"),
        evidence=section("evidence"),
        blocker=now("blocker", "blocked_on", "blockers"),
        next=now("next", "next_action", "next"),
    )


def _carrier_card(source: Source, task: CarrierTask) -> TaskCard:
    file, carrier = task.file, task.carrier
    facts = _sections(file.body)
    goal = file.first_field("goal") or facts.get("goal", "")
    if carrier.goal and not goal:
        with suppress(OSError):
            beside = source.text(posixpath.join(posixpath.dirname(task.path), carrier.goal)) or ""
            goal = masked(_sections(beside).get("goal", ""), beside)
    waiting = (step.title for step in task.steps if step.status in OPEN)
    return TaskCard(
        task.slug,
        task.path,
        task.title,
        task.status,
        carrier.name,
        task.maintainer,
        task.updated_at,
        goal or file.first_field("description"),
        task.steps,
        decisions=facts.get("decisions", ""),
        evidence=facts.get("evidence", ""),
        blocker=_said(file.first_field("blocked_on")) or facts.get("blocker", ""),
        next="" if task.status == "completed" else facts.get("next") or next(waiting, ""),
    )


def _sections(text: str) -> dict[str, str]:
    """The first section that is headed as each fact, and says something."""
    lines, headings = text.split("\n"), markdown.headings(text, 0)
    facts: dict[str, str] = {}
    for number, heading in enumerate(headings):
        for fact, names in _HEADINGS.items():
            is_named = re.match(rf"(?i)[\W\d_]*+(?:{names})(?![a-z])", heading.title)
            if is_named and heading.level > 1 and fact not in facts:
                later = (headings[at] for at in range(number + 1, len(headings)))
                ends = (h.line for h in later if h.level <= heading.level)
                said = _said("\n".join(lines[heading.last_line + 1 : next(ends, None)]))
                if said := _done_part(said) if fact in ("evidence", "decisions") else said:
                    facts[fact] = said
    return facts


def _done_part(text: str) -> str:
    """An unticked box is work to do. Subheadings say nothing by themselves."""
    rest = without_open_boxes(text).strip()
    return rest if re.sub(r"(?m)^#++ .*", "", rest).strip() else ""


def _said(text: str) -> str:
    is_nothing = markdown.is_empty(text) or text.strip(" \n.").lower() == "none yet"
    return "" if is_nothing else without_comments(text).strip()
