"""`lts state show`: what a session needs in order to go on with a task."""

import os
from contextlib import ExitStack
from typing import NamedTuple

from lts_ci.api.state.verify import VerifyRun, runs
from lts_ci.checks.files import parse_file, read_file
from lts_ci.checks.model import Finding
from lts_ci.errors import Refusal
from lts_ci.git import file_history
from lts_ci.git.file_history import LoggedCommit
from lts_ci.project.root import Project, existing
from lts_ci.project.sources import Content, WorkingTree
from lts_ci.protocol.frontmatter import instant
from lts_ci.protocol.statefile import StateFile
from lts_ci.secrets import mask
from lts_ci.state.locate import named_or_default, read_bytes, state_paths
from lts_ci.state.slugs import folded, slug_of
from lts_ci.state.writing import digest_of, findings_in
from lts_ci.text import listed, masked


class Briefing(NamedTuple):
    """Secrets are masked."""

    slug: str
    path: str
    digest: str
    text: str
    findings: list[Finding]
    commits: list[LoggedCommit]
    changed_files: list[str]
    evidence: list[VerifyRun]
    worktree: str | None  # where the file is, if not in the checkout that was asked


def show(directory: str, slug: str | None) -> Briefing:
    with ExitStack() as stack:
        tree = stack.enter_context(WorkingTree(Project(existing(directory)), with_diff=True))
        worktree, name = (slug and _in_a_worktree(tree, slug)) or (None, slug)
        if worktree:
            tree = stack.enter_context(WorkingTree(Project(worktree), with_diff=True))
        path = named_or_default(tree, name)
        data = read_bytes(tree, path)
        findings = sorted(findings_in(tree, path, data), key=lambda finding: finding.line or 0)
    file = parse_file(path, Content(data))
    commits, changed = _changes_since(tree.project, file.state, data) if file.state else ([], [])
    return Briefing(
        slug_of(path),
        path,
        digest_of(data),
        mask(file.text),
        [finding._replace(message=mask(finding.message, file.text)) for finding in findings],
        masked(commits),
        masked(changed),
        runs(tree.project, file.state) if file.state else [],
        masked(worktree),
    )


def _in_a_worktree(tree: WorkingTree, slug: str) -> tuple[str, str] | None:
    """From the main checkout: the worktree that has the task's newest file, and its path there."""
    project = tree.project
    if not os.path.isdir(f"{project.root}/.git/worktrees") or "/" in slug:
        return None
    from lts_ci.overview.survey import survey
    from lts_ci.overview.versions import Version, supersedes

    name = folded(slug.removesuffix(".md"))
    found = survey(project.root, project.usable_repo(), tree)
    paths = (path for path in state_paths(tree) if folded(slug_of(path)) == name)
    own = [Version(tree, file) for path in paths if (file := read_file(tree, path))]
    named, of_task = [], []
    for version in found.in_worktrees:
        if not version.at or version.at.is_merged or version.card.carrier:
            continue
        task = version.at.place.task
        if folded(slug_of(version.path)) == name:
            named.append(version)
        elif task and slug in (task.id, task.name):
            of_task.append(version)
    versions = named or ([] if own else of_task)
    if len({version.path for version in versions}) > 1 and not own:
        files = listed([f"{version.worktree}/{version.path}" for version in versions])
        hint = "Run this with `-C` in the worktree of the one you mean."
        raise Refusal("ambiguous", masked(f"{slug} fits several files: {files}."), hint)
    best = max(versions, key=lambda version: version.time, default=None)
    if best and all(each.path == best.path and supersedes(best, each) for each in own):
        return str(best.worktree), best.path
    return None


def _changes_since(
    project: Project, state: StateFile, data: bytes
) -> tuple[list[LoggedCommit], list[str]]:
    """A committed file describes its own commit. Only for an uncommitted one do times matter."""
    repo = project.usable_repo()
    if repo is None:
        return [], []
    is_committed = file_history.is_committed(repo, state.path, data)
    since = None if is_committed else instant(state.fields.get("updated_at"))
    commits = file_history.commits_after(repo, state.path, since)
    paths = file_history.paths_changed_by(repo, commits) | file_history.uncommitted_paths(repo)
    return commits, sorted(path for path in paths if not project.config.in_state_dir(path))
