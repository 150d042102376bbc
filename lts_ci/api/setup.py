"""`lts init`, `lts uninstall` and `lts doctor`."""

import os
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from lts_ci.errors import LtsError, require_choice
from lts_ci.git.repo import Repo
from lts_ci.install.doctor import Diagnosis
from lts_ci.install.doctor.checks import examine
from lts_ci.install.init import Extras, ignored_notes, plan_init
from lts_ci.install.plan import ManualStep, SetupPlan, carry_out
from lts_ci.install.uninstall import plan_uninstall
from lts_ci.project.carriers import presets
from lts_ci.project.root import existing
from lts_ci.text import masked

CI_SERVICES = ("github", "gitlab")


class FileChange(NamedTuple):
    action: str
    path: str
    what: str


class SetupResult(NamedTuple):
    dry_run: bool
    changes: list[FileChange]
    notes: list[str]
    todo: list[ManualStep]  # what is left to do by hand


def init(
    directory: str,
    *,
    hosts: Sequence[str] = (),
    ci: Sequence[str] = (),
    nox: bool = False,
    probes: Sequence[str] = (),
    source: str | None = None,
    mcp: bool = False,
    carriers: Sequence[str] = (),
    changed_only: bool = False,
    dry_run: bool = False,
) -> SetupResult:
    directory = existing(directory)
    for service in ci:
        require_choice("--ci", service, CI_SERVICES)
    for name in carriers:
        require_choice("--carrier", name, tuple(presets()))
    if mcp and not hosts:
        raise LtsError("usage", "--mcp needs a host to register with.", "Add --host HOST.")
    if changed_only and not ci:
        message = "--changed-only is an option of the CI job."
        raise LtsError("usage", message, "Add --ci github or --ci gitlab.")
    probes = [os.path.join(directory, name) for name in probes]
    extras = Extras(hosts, ci, nox, probes, source, mcp, carriers, changed_only)
    plan = carry_out(Repo.at(directory), partial(plan_init, extras=extras), dry_run)
    for message, hint in ignored_notes(plan.repo, (step.path for step in plan.steps)):
        plan.note(f"{message} {hint}")
    return _result(plan, dry_run)


def uninstall(directory: str, dry_run: bool = False, everything: bool = False) -> SetupResult:
    """With `everything`, also what was committed from other clones."""
    fill = partial(plan_uninstall, everything=everything)
    return _result(carry_out(Repo.at(existing(directory)), fill, dry_run), dry_run)


def doctor(directory: str) -> list[Diagnosis]:
    return masked(examine(Repo.at(existing(directory))))


def _result(plan: SetupPlan, dry_run: bool) -> SetupResult:
    changes = [FileChange(step.action, step.path, step.what) for step in plan.steps]
    return masked(SetupResult(dry_run, changes, plan.notes, plan.todo))
