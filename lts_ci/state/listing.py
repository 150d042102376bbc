"""The tasks of a project, with as little parsing as will do. Each session start loads this."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from lts_ci.checks.reading import read_content, text_of
from lts_ci.project.carriers import Carrier
from lts_ci.project.root import Project
from lts_ci.project.sources import Source, WorkingTree
from lts_ci.protocol.fields import SCHEMA, task_status
from lts_ci.protocol.frontmatter import FormatError, instant, parse_frontmatter
from lts_ci.secrets import find_secrets
from lts_ci.state.slugs import fit_to, slug_of
from lts_ci.text import masked

_FILES_WORTH_A_CORE = 200
_LIKELY_FIT = 0.5
_FREE_TEXT = ("task", "maintainer", "updated_at")


class StateSummary(NamedTuple):
    """Secrets are masked. A field that the file lacks is empty."""

    slug: str
    path: str
    task: str
    status: str
    maintainer: str
    updated_at: str
    matches_branch: bool = False
    carrier: str | None = None  # None for a state file
    ref: str | None = None  # the fetched branch or handoff that it was read from


class Broken(NamedTuple):
    path: str
    line: int | None
    message: str
    hint: str


class StateList(NamedTuple):
    tasks: list[StateSummary]
    problems: list[Broken]


def list_tasks(project: Project, include_finished: bool = False) -> StateList:
    with WorkingTree(project) as source:
        has_tasks = any(map(source.is_task_file, source.paths))
        return tasks_in(source, include_finished, project.branch() if has_tasks else None)


def tasks_in(
    source: Source, include_finished: bool = False, branch: str | None = None
) -> StateList:
    """The best match for `branch` comes first, then the most recently updated."""
    paths = list(filter(source.is_task_file, source.paths))
    if not paths:
        return StateList([], [])
    wanted = ("active", "blocked", "completed") if include_finished else ("active", "blocked")

    def read(share: Sequence[str]) -> tuple[list[StateSummary], list[str]]:
        return _read(source, share, wanted, branch)

    if len(paths) >= 2 * _FILES_WORTH_A_CORE and source.prepare_fork():
        from lts_ci.system.cores import shares, side_by_side

        parts = side_by_side(read, shares(paths, _FILES_WORTH_A_CORE))
    else:
        parts = [read(paths)]
    tasks = [task for listed, _ in parts for task in listed]
    suspects = [path for _, paths in parts for path in paths]
    problems = _problems(source, suspects) if suspects else []
    return StateList(masked(_ranked(tasks, branch)), problems)


def _read(
    source: Source, paths: Sequence[str], wanted: tuple[str, ...], branch: str | None
) -> tuple[list[StateSummary], list[str]]:
    """The tasks, and the paths of files that may be broken."""
    tasks, suspects = [], []
    for path in paths:
        try:
            if (content := read_content(source, path)) is None:
                continue
            text = text_of(content)
            if carrier := source.carrier_of(path):
                task, fields = _carried(source, carrier, path, text)
            else:
                fields = parse_frontmatter(text).fields
                texts = [str(fields.get(key) or "") for key in _FREE_TEXT]
                # `Active` is an error, but no reason to lose sight of the task.
                status = task_status(fields.get("status")) or ""
                task = StateSummary(slug_of(path), path, texts[0], status, texts[1], texts[2])
                suspects += [path] if SCHEMA.errors(fields) else []
        except FormatError:
            suspects.append(path)
            continue
        if task.status in wanted:
            # The title may repeat a password whose label is in the body.
            task = masked(task, text) if find_secrets(text) else task
            is_named = branch and fields.get("branch") == branch
            tasks.append(task._replace(matches_branch=True) if is_named else task)
    return tasks, suspects


def _carried(
    source: Source, carrier: Carrier, path: str, text: str
) -> tuple[StateSummary, dict[str, Any]]:
    from lts_ci.checks.carriers import CarrierTask

    task = CarrierTask(source, carrier, path, text)
    said = task.title, task.status, task.maintainer, task.updated_at
    return StateSummary(task.slug, path, *said, carrier=carrier.name), task.file.fields


def _problems(source: Source, paths: list[str]) -> list[Broken]:
    """Each file's first finding about its frontmatter, from the rules that are on."""
    from lts_ci.checks.model import Context
    from lts_ci.checks.rules import placeholder, schema, syntax
    from lts_ci.checks.runner import Runner

    runner = Runner(Context(source, "check", paths), (syntax.RULE, schema.RULE, placeholder.RULE))
    first: dict[str, Broken] = {}
    for finding in runner.files():
        path = str(finding.path)
        first.setdefault(path, Broken(path, finding.line, finding.message, finding.hint or ""))
    return list(first.values())


def _ranked(tasks: list[StateSummary], branch: str | None) -> list[StateSummary]:
    """A task that names the branch matches already. The others are judged by their slugs."""
    fit = fit_to(branch or "")
    ranked = []
    for task in tasks:
        score = 2 if task.matches_branch else fit(task.slug)
        likely = score >= _LIKELY_FIT
        # Other tools write their times without a zone.
        updated = instant(task.updated_at) or (task.carrier and instant(f"{task.updated_at}Z"))
        task = task._replace(matches_branch=True) if likely else task
        ranked.append((-score * likely, -updated.timestamp() if updated else 0, task))
    return [task for _, _, task in sorted(ranked)]
