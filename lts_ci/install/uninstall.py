"""`lts uninstall`: take back what `lts init` added in this clone, or in any, and nothing else."""

import os
from functools import partial
from pathlib import Path

from lts_ci.git.lfs import has_objects
from lts_ci.git.listing import Listing
from lts_ci.hosts.registry import all_hosts, host_named
from lts_ci.install import files, mcp_server, pipelines
from lts_ci.install.git_hooks import HooksFolder
from lts_ci.install.host_settings import KIND_PREFIX, is_set_up, without_hooks
from lts_ci.install.launcher import remove_driver, remove_launcher
from lts_ci.install.managers.lefthook import OUR_FILE, Lefthook
from lts_ci.install.managers.pre_commit import PreCommit
from lts_ci.install.plan import Part, Record, SetupPlan
from lts_ci.install.shared_files import Remover, removers
from lts_ci.install.shims import MAIN_STAGES, STAGES, earlier_dir, is_shim, remove_shims
from lts_ci.protocol.probe import find_probes, remove_probe
from lts_ci.system.folders import is_within

_LFS_CALL = 'git lfs pre-push "$@"\n'
_LFS_HOOK = f"#!/bin/sh\n{_LFS_CALL}"  # Git LFS recognises this exact text, and upgrades it
_LFS_WHAT = "the hook of Git LFS, which lts stood in for"


def plan_uninstall(plan: SetupPlan, everything: bool = False) -> None:
    hooks, root = HooksFolder(plan.repo), plan.repo.root
    # The default folder too: a manager may have pointed git elsewhere since.
    folders = [hooks.path] * hooks.is_private + [os.path.join(plan.repo.common_dir, "hooks")]
    for folder in dict.fromkeys(map(os.path.realpath, folders)):
        if files.is_inside(folder, plan.repo.common_dir):
            remove_shims(plan, folder)
    remove_driver(plan)
    histories: dict[str, list[Record]] = {}
    for record in reversed(plan.ledger.records):
        histories.setdefault(plan.ledger.absolute(record.path), []).append(record)
    shared = removers(plan.repo, hooks) if everything else {}
    # A teammate's upgrade may have added a job that extends the one from this clone.
    if (pipeline := os.path.realpath(os.path.join(root, pipelines.FILES["gitlab"]))) in histories:
        shared.setdefault(pipeline, [pipelines.without_orphan])
    for path in {**histories, **shared}:
        with plan.part(path) as part:
            _restore(plan, part, path, histories.get(path, []), shared.get(path, []))
    _restore_lfs_hook(plan, hooks)
    remove_launcher(plan)
    _note_widened_stages(plan, hooks)
    edited_here = any(not files.is_inside(path, plan.repo.common_dir) for path in histories)
    stages = (stage for stage in STAGES if not is_shim(os.path.join(hooks.path, stage)))
    is_called = any(map(hooks.calls_us, stages)) or any(map(partial(is_set_up, root), all_hosts()))
    if is_called and not (everything or edited_here):
        plan.note("Hooks that another clone added still call lts. --all takes those out too.")
    if shared_names := _committed(plan):
        plan.note(
            f"Committed, and so shared with your team: {', '.join(shared_names)}. A commit of "
            "these changes takes lts out for everyone. Restore them to keep it for the others."
        )


def _committed(plan: SetupPlan) -> list[str]:
    """The files that are about to change, and that HEAD has."""
    names, head = {step.path for step in plan.steps}, plan.repo.commit_id("HEAD")
    stored = Listing.of_tree(plan.repo, head).ending_in(*names) if head and names else {}
    return sorted(names.intersection(stored))


def _note_widened_stages(plan: SetupPlan, hooks: HooksFolder) -> None:
    """The manager's scripts stay, though the `default_stages` that we added goes."""
    if not any("default_stages" in text for each in plan.ledger.records for text in each.added):
        return
    for stage in MAIN_STAGES:
        manager = hooks.manager(stage)
        if isinstance(manager, PreCommit) and manager.is_excluded_by_default(stage):
            plan.note(
                f"Your other hooks would now run at {stage} too. To stop that, run "
                f"`{manager.programs(stage)[-1]} uninstall --hook-type {stage}`."
            )


def _restore(
    plan: SetupPlan, part: Part, path: str, newest_first: list[Record], shared: list[Remover]
) -> None:
    if newest_first:
        part.bookkeeping.append(partial(plan.ledger.forget, path))
    if _is_replaced(plan, path):
        plan.note(f"{plan.shown(path)} stays: it is no longer the file that `lts init` wrote.")
        return
    current = files.read(path)
    text, obstacle = _without(current, [partial(_undo, record) for record in newest_first])
    if shared:  # they also find what the records no longer match
        rest, new_obstacle = _without(text, shared)
        text, obstacle = rest, new_obstacle or (obstacle if rest == text else None)
    if isinstance(obstacle, files.Edited):
        plan.note(f"{plan.shown(path)} stays: {obstacle}.")
    elif obstacle:
        other_way = "" if shared else ", or try --all"
        plan.ask(f"{plan.shown(path)} stays: {obstacle}. Take our part out by hand{other_way}.")
    folders = [plan.ledger.absolute(name) for record in newest_first for name in record.folders]
    if shared and text is None:
        root = Path(plan.repo.root)
        folders += [str(folder) for folder in Path(path).parents if root in folder.parents]
    perform = partial(files.restore, path, text, folders)
    if text != current:
        plan.step("remove" if text is None else "update", path, "what `lts init` added", perform)
    elif newest_first:
        part.bookkeeping.insert(0, perform)


def _without(text: str | None, steps: list[Remover]) -> tuple[str | None, files.CannotEdit | None]:
    """The text after all the steps. If one cannot be taken, the text as it was, and why."""
    rest = text
    try:
        for step in steps:
            rest = rest if rest is None else step(rest)
    except files.CannotEdit as obstacle:
        return text, obstacle
    return rest, None


def _is_replaced(plan: SetupPlan, path: str) -> bool:
    """Whether it has become a folder, or a link to a file outside this repository."""
    is_shared = not is_within(path, plan.repo.common_dir)
    leads_out = os.path.realpath(path) != path and not files.is_inside(path, plan.repo.root)
    return (is_shared and leads_out) or (os.path.exists(path) and not os.path.isfile(path))


def _undo(record: Record, text: str) -> str | None:
    """The file without our part. None: there was no file."""
    if text in (record.before, record.after):
        return record.before
    if text.replace("\r\n", "\n") == record.after:  # checked out anew under core.autocrlf
        return record.before and record.before.replace("\n", "\r\n")
    if record.kind == "lines":
        return files.take_out(text, record.added)
    if record.kind == "replace":
        old, new = record.added
        return files.replace(text, new, old)
    if record.kind == "probe":
        probes = find_probes(text)[0]
        return remove_probe(text, probes[0]) if probes else text
    if record.kind.startswith(KIND_PREFIX):
        host = host_named(record.kind.removeprefix(KIND_PREFIX))
        return without_hooks(host, text, record.added, record.before or "")
    if record.kind.startswith(mcp_server.KIND_PREFIX):
        host = host_named(record.kind.removeprefix(mcp_server.KIND_PREFIX))
        return mcp_server.without_server(host, text, record.before or "")
    raise files.Edited("it has been edited")


def _restore_lfs_hook(plan: SetupPlan, hooks: HooksFolder) -> None:
    """Git LFS adds its own hook only when it next filters a file. Plan the removals first."""
    we_upload = hooks.calls_us("pre-push") and has_objects(plan.repo)
    if not we_upload or hooks.another_uploads_lfs() or hooks.may_serve_others():
        return
    path, manager = hooks.own_script("pre-push"), hooks.manager("pre-push")
    actions = {step.action for step in plan.steps if step.path == plan.shown(path)}
    earlier = os.path.join(earlier_dir(hooks.path), "pre-push")
    comes_back = is_shim(path) and os.path.lexists(earlier)
    if isinstance(manager, Lefthook):
        # It calls Git LFS only at a stage with commands. This script was there for ours alone.
        is_leaving = any(step.path == OUR_FILE for step in plan.steps)
        if is_leaving and not manager.has_own_commands("pre-push"):
            with plan.part(path, _LFS_CALL):
                plan.step("update", path, _LFS_WHAT, partial(files.write, path, _LFS_HOOK))
    elif comes_back or "update" in actions:
        message = f"lts has been uploading Git LFS objects, and {plan.shown(path)} does not."
        plan.ask(f"{message} Add this to it, where it still has the hook's input:", _LFS_CALL)
    elif actions or not os.path.lexists(path):
        with plan.part(path, _LFS_CALL):
            plan.step("create", path, _LFS_WHAT, partial(_create_lfs_hook, path))


def _create_lfs_hook(path: str) -> None:
    if os.path.lexists(path):
        raise files.CannotEdit("our hook is still there")
    files.write(path, _LFS_HOOK, executable=True)
