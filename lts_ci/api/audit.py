"""The audit: a repository's tasks, findings, probes, history and task branches. It only reads."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import Any, NamedTuple

from lts_ci.api.findings import checked
from lts_ci.checks.model import Context, Finding
from lts_ci.checks.runner import Runner
from lts_ci.errors import LtsError
from lts_ci.git.ancestry import shallow_edge
from lts_ci.git.repo import Repo
from lts_ci.git.worktrees import has_checkout, outside_sparse_checkout
from lts_ci.hosts.instructions import WATCHED_ENDINGS
from lts_ci.overview.history import Tally as Tally
from lts_ci.overview.history import Week as Week
from lts_ci.overview.history import weeks_of
from lts_ci.overview.model import Milestones as Milestones
from lts_ci.overview.summary import Details as Details
from lts_ci.overview.survey import Survey, survey
from lts_ci.overview.versions import Version, current
from lts_ci.probes.status import ProbeStatus, hosts_in_use, probe_status
from lts_ci.project.carriers import DATA_ENDINGS
from lts_ci.project.root import Project, bare_repo, existing
from lts_ci.project.sources import Source, Stored, WorkingTree
from lts_ci.tasks.overview import TaskBranch as TaskBranch
from lts_ci.tasks.overview import task_branches
from lts_ci.text import count, masked

RECENT_COMMITS = 1000
_ENDINGS = (*WATCHED_ENDINGS, *DATA_ENDINGS)
_STATUS_ORDER = ("blocked", "active", "completed")

# Takes items, their number and a label. It yields the items, and may show how far it has come.
Track = Callable[[Iterable[Any], int, str], Iterable[Any]]


class Options(NamedTuple):
    every_commit: bool = False
    remotes: bool = False  # the tasks of fetched branches and handoffs too
    details: bool = False  # each task's card too
    track: Track = lambda items, total, label: items


class TaskRow(NamedTuple):
    slug: str
    path: str
    task: str | None
    status: str | None  # None in a file that cannot be read
    maintainer: str | None
    updated_at: str | None
    age_seconds: int | None
    milestones: Milestones | None
    branch: str | None  # with `worktree` or `ref`: where this version of the file is
    worktree: str | None
    ref: str | None
    carrier: str | None
    details: Details | None


class Audit(NamedTuple):
    name: str
    state_files: int = 0
    carrier_files: int = 0
    findings: Sequence[Finding] = ()
    tasks: Sequence[TaskRow] = ()
    probes: Sequence[ProbeStatus] = ()
    hosts: Sequence[str] = ()  # those that the repository uses
    branches: Sequence[TaskBranch] = ()
    weeks: Sequence[Week] | None = None  # None without git
    notes: Sequence[str] = ()  # what could not be read, or is not enforced

    @property
    def history(self) -> Tally | None:
        return None if self.weeks is None else Tally.of(self.weeks)


def audit_all(directories: Sequence[str], options: Options) -> list[Audit]:
    """Of several repositories, each has its own name, and one that is unreadable hides no other."""
    checkouts = _by_repository(directories)
    roots = list(checkouts)
    if len(roots) == 1:
        return [_audit_with(roots[0], checkouts[roots[0]], options)]
    names = [os.path.basename(root) for root in roots]
    audits = []
    for root, name in zip(roots, names, strict=True):
        if len(twins := [each for each in roots if os.path.basename(each) == name]) > 1:
            above = os.path.commonpath([os.path.dirname(each) for each in twins])
            name = os.path.relpath(root, above).replace(os.sep, "/")
        try:
            audits.append(_audit_with(root, checkouts[root], options)._replace(name=masked(name)))
        except (LtsError, OSError) as error:
            audits.append(Audit(masked(name), findings=[_unreadable(name, error)]))
    return audits


def _by_repository(directories: Sequence[str]) -> dict[str, list[str]]:
    """For each repository, one root and the others that were named. The main one sees them all."""
    groups: dict[str, list[str]] = {}
    for directory in directories:
        project = Project(existing(directory))
        repo = bare_repo(directory) or project.repo
        key = root = repo.root if repo else project.root
        with suppress(LtsError):  # its audit will say what is wrong
            key = os.path.realpath(repo.common_dir) if repo else root
        if root not in groups.setdefault(key, []):
            groups[key].append(root)
    main_first = (
        sorted(roots, key=lambda root: os.path.isfile(f"{root}/.git")) for roots in groups.values()
    )
    return {first: others for first, *others in main_first}


def _audit_with(root: str, others: list[str], options: Options) -> Audit:
    """The repository's other worktrees add only the findings that are their own."""
    whole, findings, seen = None, list[Finding](), set[Finding]()
    for each in (root, *others):
        place = masked(os.path.relpath(each, root).replace(os.sep, "/"))
        try:
            found = audit(each, None if whole else options)
        except (LtsError, OSError) as error:
            if not others:
                raise
            findings.append(_unreadable(os.path.basename(each), error))
            continue
        whole, own = whole or found, [one for one in found.findings if one not in seen]
        seen.update(own)
        if each != root:
            own = [one._replace(path=f"{place}/{one.path}" if one.path else place) for one in own]
        findings += own
    return (whole or Audit(masked(os.path.basename(root))))._replace(findings=findings)


def _unreadable(name: str, error: Exception) -> Finding:
    said, hint = f"{name} was not audited: {error}", getattr(error, "hint", None)
    return masked(Finding("unreadable-repository", "error", None, None, said, hint))


def audit(directory: str, options: Options | None = None) -> Audit:
    options = options or Options()
    project, bare = Project(existing(directory)), bare_repo(directory)
    repo, root = bare or project.usable_repo(), (bare or project).root
    notes: list[str] = []
    own: list[Version] = []

    def check(source: Source, paths: list[str] | None = None) -> list[Finding]:
        runner = Runner(Context(source, "audit", paths))
        return runner.files(lambda file: own.append(Version(source, file)))

    stored = _head_in_place_of_files(repo, notes) if repo else None
    with ExitStack() as stack:
        named = stack.enter_context(stored or WorkingTree(project))
        source = stack.enter_context(named.detecting())
        findings = check(source)
        if repo and not stored and (left_out := outside_sparse_checkout(repo, _ENDINGS)):
            index = stack.enter_context(Stored.index(repo)).detecting()
            findings += check(index, sorted(left_out.intersection(index.paths) - {*source.paths}))
        notes += [
            f"Found {count(number, 'task file')} of {name}, whose findings are only warnings. "
            f"`lts init --carrier {name}` has hooks and CI check them."
            for name, number in source.detected().items()
        ]
        probes = probe_status(source)
        found = survey(root, repo, source, remotes=options.remotes, detect=True)
        versions = current(own, found.in_worktrees, found.on_refs)
        tasks = [_task_row(version, options.details) for version in versions]
        branches = task_branches(repo) if repo else []
        hosts = list(hosts_in_use(source, probes, {branch.agent for branch in branches}))
    notes += _unread(found)
    if repo is None:
        reason = "Git is not available" if project.repo else "This is not a git checkout"
        notes.append(f"{reason}, so history and task branches were not read.")
    elif shallow_edge(repo):
        notes.append("The clone is shallow, so only part of its history was counted.")
    carried = sum(version.card.carrier is not None for version in own)
    limit = None if options.every_commit else RECENT_COMMITS
    return Audit(
        masked(os.path.basename(root)),
        len(own) - carried,
        carried,
        checked(findings).findings,
        sorted(tasks, key=_rank),
        masked(probes),
        hosts,
        masked(sorted(branches, key=lambda row: (row.merged, not row.leftovers, not row.ahead))),
        weeks_of(repo, source.config, limit, options.track) if repo else None,
        masked(notes),
    )


def _head_in_place_of_files(repo: Repo, notes: list[str]) -> Stored | None:
    """For a bare repository, and a clone that was never checked out."""
    if has_checkout(repo):
        return None
    head = repo.commit_id("HEAD")
    if head is None:
        message = "This repository has no working tree, and its HEAD names no commit."
        hint = "Point HEAD at a branch: `git symbolic-ref HEAD refs/heads/NAME`."
        raise LtsError("no-commit", message, hint)
    notes.append("Nothing is checked out, so the files were read from HEAD.")
    return Stored.commit(repo, head)


def _unread(found: Survey) -> Iterator[str]:
    yield from found.notes
    for place in (at.place for at in found.places):
        if place.problem and place.tip and not place.is_readable:
            yield f"The worktree of {place.branch or place.path} was not read: {place.problem}"


def _task_row(version: Version, details: bool) -> TaskRow:
    said = version.summary
    branch = version.at.place.branch if version.at else None
    path, branch, worktree, ref = masked((version.path, branch, version.worktree, version.ref))
    return TaskRow(
        *(said.slug, path, said.title, said.status, said.maintainer, said.updated_at),
        max(0, int(time.time() - version.time)) if version.time else None,
        *(said.milestones, branch, worktree, ref, said.carrier),
        version.details if details else None,
    )


def _rank(row: TaskRow) -> tuple[int, int, str]:
    """What needs attention comes first."""
    status = _STATUS_ORDER.index(row.status) if row.status in _STATUS_ORDER else -1
    return status, row.age_seconds or 0, row.path
