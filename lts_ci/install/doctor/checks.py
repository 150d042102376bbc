"""The list of doctor's checks, and the short ones."""

import os
from collections.abc import Callable, Iterator

from lts_ci.errors import LtsError
from lts_ci.git.repo import Repo
from lts_ci.git.settings import hooks_dir
from lts_ci.install import pipelines
from lts_ci.install.doctor import Diagnosis
from lts_ci.install.doctor.hooks import check_driver, check_hooks, check_launcher, check_lfs
from lts_ci.install.doctor.hosts import check_hosts
from lts_ci.install.doctor.mcp import check_servers
from lts_ci.install.init import ignored_notes
from lts_ci.install.pipelines import PLACEHOLDER
from lts_ci.install.plan import Ledger, SetupPlan
from lts_ci.install.shims import outdated_shims
from lts_ci.install.upgrade import upgrade_shared_files, upgrade_sources
from lts_ci.project.root import Project
from lts_ci.project.sources import WorkingTree
from lts_ci.schedules.tick import scheduler_status
from lts_ci.store import Store
from lts_ci.tasks.recovery import needing_recovery
from lts_ci.text import count


def check_pipelines(repo: Repo) -> Iterator[Diagnosis]:
    for service, name in pipelines.FILES.items():
        if pipelines.has_placeholder(repo.root, service):
            hint = f"Run `lts init --ci {service} --source git+URL` to replace {PLACEHOLDER}."
            yield Diagnosis("ci", "fault", f"{name} cannot install lts-ci.", hint)
    if pipelines.misses_merge_requests(repo.root):
        message = "The GitLab job stays out of merge request pipelines, so it cannot block them."
        yield Diagnosis("ci", "fault", message, "Run `lts init --ci gitlab`.")


def check_carriers(repo: Repo) -> Iterator[Diagnosis]:
    with WorkingTree(Project(repo.root)) as tree, tree.detecting() as source:
        for carrier in tree.config.carriers:
            yield Diagnosis("carriers", "ok", f"Hooks and CI check the files of {carrier.name}.")
        for name, number in source.detected().items():
            message = f"Hooks and CI do not check {count(number, 'task file')} of {name}."
            yield Diagnosis("carriers", "note", message, f"Run `lts init --carrier {name}`.")


def check_outdated(repo: Repo) -> Iterator[Diagnosis]:
    """What `lts init` would bring up to date."""
    plan = SetupPlan(repo)
    upgrade_shared_files(plan)
    if source := pipelines.shareable_source(None):
        upgrade_sources(plan, source)
    scripts = map(plan.shown, outdated_shims(hooks_dir(repo)))
    for name in dict.fromkeys([*scripts, *(step.path for step in plan.steps)]):
        yield Diagnosis("outdated", "note", f"{name} is outdated.", "Run `lts init`.")
    yield from (Diagnosis("outdated", "note", note) for note in plan.loose_notes)


def check_ignored(repo: Repo) -> Iterator[Diagnosis]:
    ledger = Ledger(repo)
    written = (ledger.absolute(record.path) for record in ledger.records)
    for message, hint in ignored_notes(repo, filter(os.path.isfile, written)):
        yield Diagnosis("ignored", "note", message, hint)


def check_scheduler(_: Repo) -> Iterator[Diagnosis]:
    status = scheduler_status()
    if status.ticking:
        yield Diagnosis("scheduler", "ok", "The scheduler is running.")
    elif status.live_schedules:
        message = f"No scheduler runs, so {count(status.live_schedules, 'schedule')} will not run."
        yield Diagnosis("scheduler", "fault", message, "Run `lts schedule install`.")
    else:
        yield Diagnosis("scheduler", "note", "No scheduler runs, and nothing is scheduled.")


def check_tasks(_: Repo) -> Iterator[Diagnosis]:
    with Store() as store:
        broken = needing_recovery(store)
    for task, reason in broken:
        message = f"Task {task.id} needs recovery: {reason}."
        yield Diagnosis("tasks", "fault", message, "Run `lts task recover`.")
    if not broken:
        yield Diagnosis("tasks", "ok", "No task needs recovery.")


CHECKS: dict[str, Callable[[Repo], Iterator[Diagnosis]]] = {
    "launcher": check_launcher,
    "hooks": check_hooks,
    "lfs": check_lfs,
    "merge-driver": check_driver,
    "ci": check_pipelines,
    "carriers": check_carriers,
    "hosts": check_hosts,
    "mcp": check_servers,
    "outdated": check_outdated,
    "ignored": check_ignored,
    "scheduler": check_scheduler,
    "tasks": check_tasks,
}


def examine(repo: Repo) -> list[Diagnosis]:
    """A check that cannot run is a fault, and hides no other."""
    diagnoses: list[Diagnosis] = []
    for name, check in CHECKS.items():
        try:
            diagnoses += check(repo)
        except LtsError as error:
            diagnoses.append(Diagnosis(name, "fault", error.message, error.hint))
        except OSError as error:
            message = f"Cannot use {error.filename or 'a file'}: {error.strerror or error}."
            diagnoses.append(Diagnosis(name, "fault", message, "Check its path and permissions."))
    return diagnoses
