"""Whether each agent host calls us and loads the probe."""

import os
import shutil
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lts_ci.git.repo import Repo
from lts_ci.hosts.model import Host
from lts_ci.hosts.registry import all_hosts
from lts_ci.install import files, json_edit
from lts_ci.install.doctor import Diagnosis
from lts_ci.install.host_settings import is_outdated, is_set_up, missing_events, parse
from lts_ci.probes.status import ProbeStatus, hosts_in_use, probe_status
from lts_ci.project.root import Project
from lts_ci.project.sources import WorkingTree


def check_hosts(repo: Repo) -> Iterator[Diagnosis]:
    """Hosts and probes are opt-in: only one that is set up and does not work is a fault."""
    with WorkingTree(Project(repo.root)) as source:
        probes = probe_status(source)
        in_use = set(hosts_in_use(source, probes, set()))
    for host, probe in zip(all_hosts(), probes, strict=True):
        for each in (_calls(repo, host), *_loads(repo, host, probe)):
            matters = host.name in in_use or each.status == "fault"
            yield each if matters else each._replace(unused_host=host.name)


def _loads(repo: Repo, host: Host, probe: ProbeStatus) -> Iterator[Diagnosis]:
    name, calls_us = f"{host.name}-probe", is_set_up(repo.root, host)
    if not probe.problem:
        yield Diagnosis(name, "ok", f"{host.title} loads the probe in {probe.file}.")
    elif probe.probe == "drifted" or (calls_us and probe.probe == "not-loaded"):
        yield Diagnosis(name, "fault", probe.problem, probe.remedy)
    elif calls_us or probe.probe == "not-loaded":
        yield Diagnosis(name, "note", probe.problem, probe.remedy)


def _calls(repo: Repo, host: Host) -> Diagnosis:
    name, file = host.name, host.settings_file
    init = f"Run `lts init --host {name}`."
    text = files.read(os.path.join(repo.root, file)) or ""
    if not host.is_our_command(text):
        return Diagnosis(name, "note", f"{host.title} is not set up to call lts.", init)
    try:
        settings = parse(text)
        missing = missing_events(host, settings)
    except files.CannotEdit as reason:
        return Diagnosis(name, "fault", f"{host.title} cannot use {file}: {reason}.", "Fix it.")
    if not set(missing) <= set(host.added_events):
        return Diagnosis(name, "fault", f"{file} does not call lts at {', '.join(missing)}.", init)
    if host.only_keys and (unknown := [key for key in settings if key not in host.only_keys]):
        message = f"{host.title} ignores {file}, because of its key `{unknown[0]}`."
        return Diagnosis(name, "fault", message, "Remove that key.")
    if place := _switched_off_in(repo, host):
        message = f"`{host.off_switch[0]}` in {place} turns hooks off."
        return Diagnosis(name, "fault", message, "Remove that key.")
    path = os.pathsep.join([os.environ.get("PATH", ""), os.path.expanduser("~/.local/bin")])
    if not shutil.which("lts", path=path):
        message = f"The hooks of {host.title} do nothing: lts is not on PATH."
        return Diagnosis(name, "fault", message, "Link lts into ~/.local/bin.")
    if missing:
        message = f"{file} works, but lacks the newer events: {', '.join(missing)}."
        hint = "Run `lts init`." if is_outdated(repo.root, host) else init
        return Diagnosis(name, "note", message, hint)
    return Diagnosis(name, "ok", f"{file} calls lts at every event.", host.activation)


def _switched_off_in(repo: Repo, host: Host) -> str | None:
    key, off = host.off_switch
    for name in host.switch_files():
        # A file that is unreadable, or lacks the key, decides nothing.
        with suppress(OSError, ValueError, LookupError, TypeError, files.CannotEdit):
            text = files.read(os.path.join(repo.root, os.path.expanduser(name))) or ""
            value: Any = tomllib.loads(text) if name.endswith(".toml") else json_edit.load(text)
            for part in key.split("."):
                value = value[part]
            return name if value is off else None
    return None
