"""One row for each piece of work, with those that need the user first."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from lts_ci.git.ancestry import branch_name
from lts_ci.overview.measure import Measured
from lts_ci.overview.model import Work
from lts_ci.overview.places import Place
from lts_ci.overview.summary import Summary
from lts_ci.overview.survey import Survey
from lts_ci.overview.versions import Version, newest
from lts_ci.tasks.model import Pending

ACTIVITIES = ("pending", "blocked", "conflict", "working", "idle", "merged")
_LAST_TIME = datetime(9999, 12, 31, tzinfo=UTC).timestamp()  # a file may give any


def rows(root: str, own: Sequence[Version], found: Survey, finished: bool) -> list[Work]:
    """`own` are the checkout's files. With `finished`, its completed ones are included."""
    fetched = newest([*own, *found.in_worktrees], found.on_refs)
    held: dict[str | None, list[Version]] = {}
    for version in found.in_worktrees:
        held.setdefault(version.worktree, []).append(version)
    pieces: list[tuple[Measured, Version | None]] = []
    for at in (each for each in found.places if not each.place.ref):
        lead = min(held.get(at.place.path, ()), key=_urgency, default=None)
        pieces.append((at, lead and fetched.get(lead.key, lead)))
    shown = {version.key for at, version in pieces if version and not at.is_merged}
    here = Measured(Place(root, found.branch))
    for key, version in ({each.key: each for each in own} | fetched).items():
        if key not in shown and (finished or version.card.status != "completed"):
            pieces.append((version.at or here, version))
    pieces += [(at, None) for at in _bare_handoffs(found, pieces)]
    # One branch may carry several tasks, and a task's branch may have been pushed.
    by_branch = {_line_of_work(at): at for at, _ in reversed(pieces) if not at.is_merged}
    changers = Counter(path for at in by_branch.values() for path in at.changed or ())
    result = [_row(at, version, changers) for at, version in pieces]
    result.sort(key=lambda row: row.last_active or "", reverse=True)
    return sorted(result, key=lambda row: (_rank(row), row.status == "completed" and not row.id))


def _bare_handoffs(
    found: Survey, pieces: list[tuple[Measured, Version | None]]
) -> Iterator[Measured]:
    """Those that no state file stands for, and that are not a copy of a task here."""
    files = {version.path for version in found.on_refs}
    names = {name for at, _ in pieces if (task := at.place.task) for name in (task.id, task.name)}
    for at in sorted(found.places, key=lambda at: -at.last_change):
        ref = at.place.ref
        is_bare = ref and ref.is_handoff and files.isdisjoint(at.committed) and not at.is_merged
        if ref and is_bare and ref.short_name not in names:
            names.add(ref.short_name)
            yield at


def _line_of_work(at: Measured) -> str | None:
    return at.place.branch or at.place.path or (at.place.ref.name if at.place.ref else None)


def _row(at: Measured, version: Version | None, changers: Counter[str]) -> Work:
    place, task = at.place, at.place.task
    said = version.summary if version else Summary("")
    handoff = place.ref.short_name if place.ref and place.ref.is_handoff else None
    is_adopted = task and task.worktree and task.worktree.adopted
    last = task.id if task and not is_adopted else place.branch
    names = (task and task.name, handoff, said.slug, last)
    created = datetime.fromisoformat(task.created).timestamp() if task else 0
    active = min(max(at.last_change, created, version.time if version else 0), _LAST_TIME)
    overlaps = () if at.is_merged else (path for path in at.changed or () if changers[path] > 1)
    return Work(
        name=next((name for name in names if name), os.path.basename(place.path or "")),
        title=said.title or (task.title if task else None),
        agent=task.agent if task else said.maintainer,
        id=task.id if task else None,
        branch=place.branch,
        path=place.path,
        activity=_activity(at, said),
        has_conflicts=at.uncommitted.has_conflicts,
        blocker=place.problem or said.blocker,
        next=said.next,
        milestones=said.milestones,
        ahead=at.ahead,
        behind=at.behind,
        changed_files=None if at.changed is None else len(at.changed),
        last_active=datetime.fromtimestamp(int(active), UTC).isoformat() if active else None,
        overlaps=sorted(overlaps),
        verify=said.verify,
        target=branch_name(place.targets[0].name) if place.targets else None,
        file=version.path if version else None,
        status=said.status,
        carrier=said.carrier,
        ref=(version and version.ref) or (place.ref.name if place.ref else None),
        problem=said.problem,
        handed_off=task.worktree.handed_off if task and task.worktree else None,
        landed_elsewhere=at.landed_elsewhere,
    )


def _activity(at: Measured, said: Summary) -> str:
    task = at.place.task
    applies = (
        task and isinstance(task.state, Pending),
        at.place.problem or said.status == "blocked",
        at.uncommitted.has_conflicts,
        at.place.is_working,
        not at.is_merged,
        True,
    )
    return next(activity for activity, holds in zip(ACTIVITIES, applies, strict=True) if holds)


def _urgency(version: Version) -> tuple[bool, bool]:
    """Of a worktree's files, one that asks something speaks for it, and else an unfinished one."""
    return version.card.status != "blocked", version.card.status == "completed"


def _rank(row: Work) -> float:
    """A failed check or a broken file needs the user more than a turn that is running."""
    rank = ACTIVITIES.index(row.activity)
    is_faulty = row.activity == "idle" and (row.problem or row.verify == "failed")
    return ACTIVITIES.index("working") - 0.5 if is_faulty else rank
