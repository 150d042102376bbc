"""The audit as a report, so that every format can render it."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from lts_ci.api.audit import Audit, Tally, TaskBranch, TaskRow, Week
from lts_ci.checks.model import Finding
from lts_ci.probes.status import ProbeStatus
from lts_ci.report.model import Report, Table
from lts_ci.report.status import age_words
from lts_ci.text import count

Cells = Sequence[str]

_LONG_WORK_SECONDS = 0.5
_MOST_COMPLETED = 10
_PROBE_WORDS = {
    "ok": "probe loaded",
    "none": "no probe",
    "drifted": "probe changed",
    "not-loaded": "probe not loaded",
}


def as_report(audits: Sequence[Audit], whole: bool = False) -> Report:
    """With several repositories, each path, row and note starts with its repository's name.

    Unless `whole` is asked for, the table only counts a long list of completed tasks.
    """
    several = len(audits) > 1
    completed = sum(row.status == "completed" for each in audits for row in each.tasks)
    is_cut = completed > _MOST_COMPLETED and not whole

    def task_rows(audit: Audit) -> Iterator[Cells]:
        return (_task_cells(row) for row in audit.tasks if not is_cut or row.status != "completed")

    def table(title: str, header: Sequence[str], rows: Callable[[Audit], Iterable[Cells]]) -> Table:
        cells = [[*[each.name] * several, *row] for each in audits for row in rows(each)]
        return Table(title, [*["Repository"] * several, *header], cells)

    task_header = ("Path", "Title", "Status", "Maintainer", "Age", "Milestones", "Branch")
    branch_header = ("Branch", "Title", "Commits", "Leftovers", "Worktree")
    tables = [
        table("Tasks", task_header, task_rows),
        table("Task branches", branch_header, lambda audit: map(_branch_cells, audit.branches)),
        table("Probes", ("Host", "Probe"), lambda audit: map(_probe_cells, probes_in_use(audit))),
    ]
    weeks = weeks_together(audits)
    tally = None if all(each.weeks is None for each in audits) else Tally.of(weeks)
    notes = [f"{each.name}: " * several + note for each in audits for note in each.notes]
    extra = {
        **{key: list(_json_rows(audits, key)) for key in ("tasks", "branches", "probes")},
        "history": tally,
        "weeks": weeks,
        "repositories": [
            {"name": each.name, "hosts": each.hosts, "history": each.history} for each in audits
        ],
        "notes": notes,
    }
    findings = [
        _in(each, finding) if several else finding for each in audits for finding in each.findings
    ]
    summary = f"Audited {count(sum(each.state_files for each in audits), 'state file')}"
    if carried := sum(each.carrier_files for each in audits):
        summary += f" and {count(carried, 'carrier file')}"
    summary += f" in {len(audits):,} repositories" * several
    history = [f"History: {history_words(tally)}."] if tally else []
    cut = [f"Not listed: {count(completed, 'completed task')}; --all shows them."] * is_cut
    filled = [table for table in tables if table.rows]
    return Report(findings, summary, [*cut, *history, *notes], extra, filled, audits=audits)


def probes_in_use(audit: Audit) -> list[ProbeStatus]:
    return [probe for probe in audit.probes if probe.host in audit.hosts]


def weeks_together(audits: Sequence[Audit]) -> list[Week]:
    weeks = sorted(week for each in audits for week in each.weeks or ())
    by_monday = groupby(weeks, lambda week: week.monday)
    return [Week(monday, *Tally.of(list(same))) for monday, same in by_monday]


def progress_bar(items: Iterable[Any], total: int, label: str) -> Iterator[Any]:
    """The bar only appears once the work has proved long."""
    remaining = iter(items)
    patience = time.monotonic() + _LONG_WORK_SECONDS
    for done, item in enumerate(remaining, start=1):
        yield item
        if time.monotonic() > patience:
            from rich.console import Console
            from rich.progress import track

            console = Console(stderr=True)
            yield from track(remaining, label, total, done, console=console, transient=True)


def history_words(tally: Tally) -> str:
    share = f" ({tally.progress_only / tally.commits:.1%})" if tally.progress_only else ""
    return f"{tally.progress_only:,} of {count(tally.commits, 'commit')} progress-only{share}"


def probe_words(status: ProbeStatus) -> str:
    return _PROBE_WORDS[status.probe] + (f" in {status.file}" if status.file else "")


def merge_words(row: TaskBranch) -> str:
    if row.merged:
        return "merged"
    if row.unknown:
        return "unknown"
    return {None: "unknown", 0: "none yet"}.get(row.ahead) or f"{row.ahead:,} unmerged"


def place_words(row: TaskRow) -> str:
    """Where the version is that the row shows. Empty for the checkout's own."""
    if row.ref and not row.branch:
        return f"handoff {row.ref.split('/', 3)[-1]}"
    if row.ref:
        return row.ref.split("/", 2)[-1]
    return row.branch or row.worktree or ""


def _in(audit: Audit, finding: Finding) -> Finding:
    return finding._replace(path=f"{audit.name}/{finding.path}" if finding.path else audit.name)


def _json_rows(audits: Sequence[Audit], key: str) -> Iterator[dict[str, Any]]:
    for audit in audits:
        for row in getattr(audit, key):
            fields = row._asdict() | {"repository": audit.name}
            yield {name: value for name, value in fields.items() if name != "details"}


def _task_cells(row: TaskRow) -> Cells:
    plan = f"{row.milestones.completed}/{row.milestones.total}" if row.milestones else ""
    cells = (row.path, row.task, row.status or "unreadable", row.maintainer)
    return [cell or "" for cell in (*cells, age_words(row.age_seconds), plan, place_words(row))]


def _branch_cells(row: TaskBranch) -> Cells:
    merge = merge_words(row) + (f": {row.unknown}" if row.unknown else "")
    return [row.branch, row.title or "", merge, str(len(row.leftovers)), row.worktree or ""]


def _probe_cells(status: ProbeStatus) -> Cells:
    return status.host, probe_words(status)
