import posixpath
from collections.abc import Iterator
from typing import TYPE_CHECKING

from lts_ci.checks.model import Context, Problem, Problems, Rule
from lts_ci.project.settings import CONFIG_FILE
from lts_ci.project.sources import Source, is_probe_holder
from lts_ci.text import quoted

if TYPE_CHECKING:
    from lts_ci.protocol.probe import Probe


def check(context: Context) -> Problems:
    source, config = context.source, context.config
    holders = [path for path in context.paths if is_probe_holder(config, path)]
    if context.paths is source.paths:
        holders += config.probe_files
    required = {source.resolve(path) or path for path in config.probe_files}
    # A link and its target are one file.
    for path in sorted({source.resolve(path) or path for path in holders}):
        for problem in _check_file(context, path, path in required):
            yield problem._replace(path=path)


def _check_file(context: Context, path: str, required: bool) -> Problems:
    from lts_ci.protocol.probe import find_probes

    probes, strays = find_probes(context.source.text(path) or "")
    if strays:
        stray = strays[0]
        lacking = "start" if stray.closes else "end"
        partner = f"/{stray.name}:auto-discovery" if lacking == "end" else f"{stray.name}:…"
        yield Problem(
            f"This probe marker has no {lacking} marker of its own.",
            f"Put `<!-- {partner} -->` back at the probe's {lacking}, or delete this marker if it "
            "is doubled.",
            stray.line,
        )
    elif len(probes) > 1:
        message = f"A second probe; the first is on line {probes[0].opening.line}."
        yield Problem(message, "Delete one of them.", probes[1].opening.line)
    elif probes:
        yield from _check_probe(context, path, probes[0])
    elif required:
        yield Problem(
            f"There is no probe here, though `probe.files` in {CONFIG_FILE} asks for one.",
            f"Run `lts probe install {path}`, or take the file off that list.",
        )


def _check_probe(context: Context, path: str, probe: "Probe") -> Problems:
    # Only a repository that has a probe pays for these imports.
    from lts_ci.checks.probes import has_drifted, team_template

    line, edition = probe.opening.line, probe.edition
    template = team_template(context.source)
    if has_drifted(probe, template):
        expected = template or (edition.text if edition else None)
        yield Problem(
            "The probe's text has been changed.",
            f"Run `lts probe install --upgrade {path}`, and keep your own text outside the block."
            + (_diff(expected, probe.text) if expected else ""),
            line,
        )
        return
    if template is None and edition is None:
        yield Problem(
            f"The probe's version, {quoted(probe.opening.version)}, is not one that we know.",
            f"Its text is not checked. Upgrade lts-ci, or set `probe.template` in {CONFIG_FILE}.",
            line,
            advisory=True,
        )
    elif template is None and edition and (task := _unnamed(context, path, edition.state_dirs)):
        yield Problem(
            f"The probe does not look in the directory of the unfinished task {task}.",
            f"Move that file to {edition.state_dirs[0]}/, or set `probe.template`.",
            line,
            advisory=True,
        )
    current = {carrier.name: carrier.files for carrier in context.config.carriers}
    for name, globs in probe.carriers.items():
        if current.get(name) != globs:
            yield Problem(
                f"The probe's files for the carrier `{name}` are not those in {CONFIG_FILE}.",
                f"Run `lts probe install --upgrade {path}`.",
                line,
                advisory=True,
            )
    if missed := list(_hosts_that_miss(context.source, path)):
        hint = "Move the probe to the top of a file that the host loads: see `lts probe status`."
        yield Problem(" ".join(missed), hint, line, advisory=True)


def _hosts_that_miss(source: Source, path: str) -> Iterator[str]:
    """A host that gets a probe from some other file misses nothing."""
    from lts_ci.checks.probes import files_of, host_probes, scope_of
    from lts_ci.hosts.registry import all_hosts

    files = files_of(source)
    for host in all_hosts():
        seen = host_probes(host, files, scope_of(path), template=None)
        here = [each for each in seen if source.resolve(each.path) == path]
        if here and all(each.obstacle for each in seen):
            yield f"{host.title} will not load this probe: {here[0].obstacle}."


def _unnamed(context: Context, path: str, named: tuple[str, ...]) -> str | None:
    """An unfinished task that this file's sessions should find, and its probe would not."""
    from lts_ci.checks.probes import scope_of

    scope = posixpath.join(scope_of(path), "")
    for task in context.unfinished:
        folder = context.config.state_dir_named(posixpath.dirname(task))
        if task.startswith(scope) and folder and folder not in named:
            return task
    return None


def _diff(expected: str, actual: str) -> str:
    """The first lines that one text has and the other lacks, however each is wrapped."""
    changes = [*_lacking("-", expected, actual), *_lacking("+", actual, expected)]
    return "".join(f"\n{line}" for line in changes[:12])


def _lacking(sign: str, text: str, other: str) -> list[str]:
    squeezed = "".join(other.split())
    lines = (line.strip() for line in text.split("\n")[:200])
    return [
        f"{sign} {quoted(line, 240)[1:-1]}"
        for line in lines
        if "".join(line.lstrip("-*+").split()) not in squeezed
    ]


RULE = Rule(
    "probe-drift",
    "error",
    summary="A probe in an agent instruction file has been changed or damaged.",
    why="The probe makes a new session look for unfinished tasks, and every session obeys it. "
    "Having none is fine.\n"
    "Changed text is an error, but reflowing is no change.\n"
    "A missing or doubled marker is an error, and so are two probes in one file.\n"
    "No probe in a file that `probe.files` lists is an error.\n"
    "An unknown version is a warning.\n"
    "Unfinished state in a directory that the probe does not name is a warning.\n"
    "A carrier whose files have changed since the probe named it is a warning.\n"
    "A probe that a host will not load is a warning, unless another reaches that host.",
    before="<!-- long-task-state:auto-discovery v1-en -->\n…\n- Take over any task that you find.",
    after="lts probe install --upgrade AGENTS.md",
    on_project=check,
)
