"""`lts status` in words, and as plain lines."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime

from lts_ci.api.overview import Status, Work
from lts_ci.text import count, listed

_UNITS = (("d", 86400), ("h", 3600), ("m", 60))


def status_lines(result: Status) -> Iterator[str]:
    for row in result.tasks:
        yield f"{row.name}: {row.activity}" + (f": {row.title}" if row.title else "")
        facts = (
            row.agent,
            row.carrier,
            row.ref or row.branch,
            row.ahead is not None and f"{row.ahead:,} ahead, {row.behind:,} behind",
            row.changed_files is not None and f"{count(row.changed_files, 'file')} changed",
            row.milestones and "{} of {} done".format(*row.milestones),
            row.verify and f"verify {row.verify}",
            row.last_active and f"last active {row.last_active}",
        )
        if any(facts):
            yield "  " + ", ".join(fact for fact in facts if isinstance(fact, str))
        yield from (f"  {label}: {text}" for label, text in details(row))
    yield from tally(result)
    yield from result.notes


def details(row: Work) -> Iterator[tuple[str, str]]:
    """What the user should know or do, the most pressing first."""
    if row.activity == "pending":
        yield "approve", f"lts task approve {row.id}"
    if row.blocker:
        yield "blocker", row.blocker
    if row.has_conflicts:
        yield "resolve", f"conflicts in {row.path}"
    if row.problem:
        yield "broken", row.problem
    if row.activity == "merged" and row.id:
        yield "end it", f"lts task end {row.id} --remove-dirty"
    elif row.landed_elsewhere and row.id:
        yield "handoff", "has landed from another task"
        yield "end it", f"lts task end {row.id} --remove-dirty"
    elif row.handed_off:
        yield "handoff", f"on {row.handed_off}, so it may be going on elsewhere"
    if row.overlaps:
        yield "overlaps", listed(row.overlaps, 3)
    if row.next and row.activity != "merged":
        yield "next", row.next


def tally(result: Status) -> Iterator[str]:
    numbers = Counter(row.activity for row in result.tasks)
    parts = ", ".join(f"{number:,} {activity}" for activity, number in numbers.items())
    if parts:
        sharing = sum(bool(row.overlaps) for row in result.tasks)
        overlaps = f" {sharing:,} change a file that another changes too." if sharing else ""
        yield f"{count(len(result.tasks), 'task')}: {parts}.{overlaps}"
    elif not result.notes:
        yield "No work in progress. `lts task open` or `lts state new` starts some."


def age_words(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return next((f"{seconds // size:.0f}{unit}" for unit, size in _UNITS if seconds >= size), "now")


def age_of(row: Work) -> str:
    since = row.last_active and datetime.now(UTC) - datetime.fromisoformat(row.last_active)
    return age_words(since.total_seconds()) if since else ""
