"""For each host: what a new session loads, and whether a sound probe is in it."""

from collections.abc import Iterator
from typing import NamedTuple

from lts_ci.checks.probes import files_of, host_probes, team_template
from lts_ci.hosts.loading import Files
from lts_ci.hosts.model import Host
from lts_ci.hosts.registry import all_hosts
from lts_ci.project.sources import Source


class ProbeStatus(NamedTuple):
    host: str
    loads: list[str]  # the instruction files
    probe: str  # "ok", "none", "drifted" or "not-loaded"
    file: str | None  # where the probe is
    problem: str | None
    remedy: str | None


def probe_status(source: Source, folder: str = "") -> list[ProbeStatus]:
    """For a session started in `folder`, which is relative to the root."""
    files, template = files_of(source), team_template(source)
    return [_status(host, files, folder, template) for host in all_hosts()]


def hosts_in_use(source: Source, probes: list[ProbeStatus], agents: set[str]) -> Iterator[str]:
    """An instruction file that several hosts load only shows that the first of them is used."""
    loads = {probe.host: probe.loads for probe in probes}
    claimed: set[str] = set()
    for host in all_hosts():
        folder = host.settings_file.partition("/")[0] + "/"
        files = {path.rpartition("/")[2] for path in loads[host.name]} - claimed
        if (
            host.instruction_file in files
            or any(path.startswith(folder) for path in source.paths)
            or any(agent.startswith(host.name) for agent in agents)
            or source.read(host.settings_file)
        ):
            yield host.name
        claimed.add(host.instruction_file)


def _status(host: Host, files: Files, folder: str, template: str | None) -> ProbeStatus:
    loads = [each.path for each in host.instructions(files, folder) if not each.obstacle]
    seen = host_probes(host, files, folder, template)
    best = min(seen, key=lambda each: (bool(each.obstacle), not each.sound), default=None)
    install = f"Run `lts probe install {loads[0] if loads else host.instruction_file}`."
    if best is None:
        return ProbeStatus(host.name, loads, "none", None, "There is no probe.", install)
    if best.obstacle:
        problem = f"The probe in {best.path} is not loaded: {best.obstacle}."
        remedy = "Move it to the top of the file." if best.path in loads else install
        return ProbeStatus(host.name, loads, "not-loaded", best.path, problem, remedy)
    if not best.sound:
        problem = f"The probe in {best.path} has been changed or damaged."
        remedy = f"Run `lts check {best.path}`."
        return ProbeStatus(host.name, loads, "drifted", best.path, problem, remedy)
    return ProbeStatus(host.name, loads, "ok", best.path, None, None)
