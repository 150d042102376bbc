"""`lts init`: the git hooks and the merge driver, and whatever else was asked for."""

import os
import shlex
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lts_ci.git.ignored import that_are_ignored
from lts_ci.git.repo import Repo
from lts_ci.hosts.registry import host_named
from lts_ci.install import files, pipelines
from lts_ci.install.carriers import add_carrier, note_carriers
from lts_ci.install.forecast import note_failing_files
from lts_ci.install.git_hooks import add_hooks
from lts_ci.install.host_settings import add_events
from lts_ci.install.launcher import add_driver, add_launcher
from lts_ci.install.mcp_server import add_server, note_missing_sdk
from lts_ci.install.nox_session import add_nox_session, has_session, set_nox_source
from lts_ci.install.plan import SetupPlan
from lts_ci.install.skill import add_skill
from lts_ci.install.upgrade import upgrade_shared_files, upgrade_sources
from lts_ci.probes.editing import install_probes
from lts_ci.project.root import Project
from lts_ci.system.folders import shown_path


class Extras(NamedTuple):
    hosts: Sequence[str] = ()
    ci: Sequence[str] = ()
    nox: bool = False
    probes: Sequence[str] = ()  # absolute, or from the root
    source: str | None = None
    mcp: bool = False
    carriers: Sequence[str] = ()
    changed_only: bool = False  # for the jobs of `ci`


def plan_init(plan: SetupPlan, extras: Extras) -> None:
    source = pipelines.shareable_source(extras.source)
    plan.typed_source = extras.source
    add_launcher(plan)
    add_hooks(plan)
    add_driver(plan)
    upgrade_shared_files(plan)
    if source and not extras.source:
        upgrade_sources(plan, source)
    for host in map(host_named, dict.fromkeys(extras.hosts)):
        add_events(plan, host)
        add_skill(plan, host)
        if extras.mcp:
            add_server(plan, host)
    if extras.mcp:
        note_missing_sdk(plan)
    if extras.source and not (extras.ci or extras.nox):
        _set_every_source(plan, extras.source)
    for service in dict.fromkeys(extras.ci):
        pipelines.add_gate(plan, service, source, is_typed=bool(extras.source))
        if extras.changed_only:
            pipelines.set_changed_only(plan, service)
    if extras.nox and not has_session(plan.repo.root):
        add_nox_session(plan, source)
    elif extras.nox and extras.source:
        set_nox_source(plan, extras.source)
    for name in dict.fromkeys(extras.carriers):
        add_carrier(plan, name)
    note_carriers(plan, extras.carriers)
    for name in dict.fromkeys(extras.probes):
        with plan.part(name):
            for edit in install_probes(Project(plan.repo.root), [name], dry_run=True):
                if edit.content:
                    plan.write(plan.path(edit.path), edit.content.decode(), "the probe", "probe")
    if extras.ci or extras.carriers:
        note_failing_files(plan)


def _set_every_source(plan: SetupPlan, source: str) -> None:
    services = [name for name in pipelines.FILES if pipelines.has_gate(plan.repo.root, name)]
    for service in services:
        pipelines.set_pipeline_source(plan, service, source)
    if has_session(plan.repo.root):
        set_nox_source(plan, source)
    elif not services:
        plan.note("--source was not used: there is no CI job or nox session. Add --ci or --nox.")


def ignored_notes(repo: Repo, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    """A message and a hint for each of `paths` that is in the working tree, and ignored."""
    names = [
        shown_path(path, repo.root)
        for path in sorted({os.path.realpath(os.path.join(repo.root, each)) for each in paths})
        if files.is_inside(path, repo.root) and not files.is_inside(path, repo.common_dir)
    ]
    for name in that_are_ignored(repo, names):
        hint = f"To share it, run `git add -f {shlex.quote(name)}`."
        yield f"{name} is ignored by git, so teammates and CI do not get it.", hint
