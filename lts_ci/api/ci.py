"""The CI gate: every task file and probe at HEAD, and each commit since the base."""

from collections.abc import Sequence
from typing import NamedTuple

from lts_ci.api.findings import Checked, checked
from lts_ci.checks.model import Context, FileCounts, Finding, Waiver, waivers_in
from lts_ci.checks.progress import lone_state_update
from lts_ci.checks.rules import RULES, progress_only, unfinished_on_default
from lts_ci.checks.runner import Runner
from lts_ci.errors import LtsError
from lts_ci.gates.baseline import WAIVER, BaseSettings, settings_at
from lts_ci.gates.destination import Destination, find_destination, is_default_branch
from lts_ci.gates.history import History
from lts_ci.gates.ranges import NetChange, Range, net_change
from lts_ci.gates.review import TaskChange, changed_tasks
from lts_ci.gates.services import find_range, too_shallow
from lts_ci.git.ancestry import shallow_edge
from lts_ci.git.changes import replaced_blobs
from lts_ci.git.history import SMALL_CACHES, ids_in, reaches_root_commit, start_walk
from lts_ci.git.repo import Repo
from lts_ci.project.root import existing
from lts_ci.project.settings import Config, SettingChange, changed_settings
from lts_ci.project.sources import Stored
from lts_ci.text import masked


class GateResult(NamedTuple):
    checked: Checked
    counts: FileCounts
    head: str
    range: Range | None = None
    commits: int = 0
    is_shallow: bool = False
    tasks: Sequence[TaskChange] = ()  # those that the range opens, changes or closes
    waivers: Sequence[Waiver] = ()
    settings: Sequence[SettingChange] = ()  # those that the range changes
    squash_waivers: Sequence[str] = ()  # what the message of a squash of the range must waive
    ignored_waivers: Sequence[Waiver] = ()  # with no reason, or a name that cannot be waived there
    only_older_errors: bool = False  # it fails, and would pass with `changed_only`


class _Options(NamedTuple):
    base: str | None
    changed_only: bool
    request_text: str | None
    into: str | None
    quote: bool


def run_gate(
    directory: str,
    base: str | None = None,
    *,
    history: bool = True,
    changed_only: bool = False,
    request_text: str | None = None,
    into: str | None = None,
    quote: bool = False,
    tip: str = "HEAD",
) -> GateResult:
    """Without `base`, the range comes from the CI event or the remote.

    `request_text` is the pull request's title and description, where the service gives none.
    `into` is the branch that the range is meant for, where the caller knows it.
    """
    repo = Repo.at(existing(directory)).using(*SMALL_CACHES)
    head = repo.commit_id(tip)
    if head is None:
        message = "There is no commit to check."
        raise LtsError("no-commit", message, "Commit first, or check the files with `lts check`.")
    options = _Options(base, changed_only, request_text, into, quote)
    span = find_range(repo, head, base) if history else None
    if span is None:
        if changed_only:
            message = "--changed-only needs a range, and there is none."
            raise LtsError("no-base", message, "Pass --base REV, or drop --changed-only.")
        with Stored.commit(repo, head) as source:
            context = Context(source, "ci")
            if _destination(repo, [source.config], options).is_default:
                context.landing = set(source.paths)
            result = checked(Runner(context).files(), source, quote)
            return GateResult(result, context.counts(), head)
    # A walk that ends at a commit without parents has not met the base.
    if shallow_edge(repo) and reaches_root_commit(repo, head, span.excluded):
        raise too_shallow()
    walk = start_walk(repo, [head], span.excluded)  # as long as the search for the fork takes
    try:
        net, ids = net_change(repo, span, head), ids_in(walk)
    finally:
        walk.abandon()
    with Stored.commit(repo, head, replaced_blobs(net.changes)) as source:
        return _judge(repo, span, head, net, ids, source, options)


def _judge(
    repo: Repo,
    span: Range,
    head: str,
    net: NetChange,
    ids: list[str],
    source: Stored,
    options: _Options,
) -> GateResult:
    baseline = BaseSettings(repo, span, head, source)
    # What the base has changed since the fork is not the range's doing.
    fork = net.fork if net.fork != baseline.commit else None
    before = settings_at(repo, fork)[0] if fork else baseline.config
    listed = set(source.config.probe_files).difference(before.probe_files)
    newly_required = {source.resolve(path) or path for path in listed}
    going = _destination(repo, baseline.configs, options)
    own_changes = [change for change in net.changes if change.path in net.paths]
    histories: list[History] = []
    older: set[Finding] = set()

    def check(runner: Runner, by_base: bool) -> list[Finding]:
        context = runner.context
        context.landing = net.paths if going.is_default else ()
        context.off_default = going.is_proposal or not going.is_default
        at_head = runner.files()
        histories.append(past := History(repo, runner))
        in_range = past.commits(ids)
        if ids:
            in_range += past.merges(span.target or span.base, head, span.excluded)
        if ids and going.is_proposal and context.config.merge == "squash":
            # Where no text is to be had, the commits' messages stand in for it.
            text = going.text or "\n".join(f"Lts-Allow: {w.rule} {w.reason}" for w in past.waivers)
            problems = progress_only.check_squash(own_changes, text, context.config)
            in_range += runner.report(progress_only.RULE, problems)
        touched = source.affected(net.paths | past.touched | newly_required)
        if by_base:
            return [finding for finding in at_head if finding.path in touched] + in_range
        older.update(each for each in at_head if each.path and each.path not in touched)
        if options.changed_only:
            at_head = [f._replace(level="warning") if f in older else f for f in at_head]
        return at_head + in_range

    findings, needs_waiver = baseline.judge("ci", RULES, check)
    to_waive = [WAIVER] if needs_waiver else []
    if ids and _is_progress_only(net, baseline.configs[:1] if needs_waiver else baseline.configs):
        to_waive.append(progress_only.RULE.id)
    squashes = any(config.merge == "squash" for config in baseline.configs)
    in_text = waivers_in(going.text or "", in_subject_too=True) if squashes else []
    written = [*histories[0].waivers, *in_text]
    errors = {finding for finding in findings if finding.level == "error"}
    return GateResult(
        checked(findings, source, options.quote),
        Context(source, "ci").counts(),
        head,
        masked(span),
        len(ids),
        bool(shallow_edge(repo)),
        masked(changed_tasks(source, net, histories[0].last_versions)),
        masked([waiver for waiver in written if _is_accepted(waiver)]),
        masked(changed_settings(before, source.config)),
        () if span.is_push else to_waive,
        masked([waiver for waiver in written if not _is_accepted(waiver)]),
        bool(errors) and errors <= older,
    )


def _is_accepted(waiver: Waiver) -> bool:
    return waiver.excuses(progress_only.RULE.id, *([WAIVER] if waiver.commit else []))


def _destination(repo: Repo, configs: list[Config], options: _Options) -> Destination:
    rule = unfinished_on_default.RULE
    if all(each.merge != "squash" and rule.level_in(each) == "off" for each in configs):
        return Destination()
    if options.into:
        return Destination(is_default_branch(repo, options.into), is_proposal=True)
    going = find_destination(repo, options.base)
    return going._replace(text=options.request_text or going.text)


def _is_progress_only(net: NetChange, configs: list[Config]) -> bool:
    enforcing = (each for each in configs if progress_only.RULE.level_in(each) == "error")
    return any(lone_state_update(net.changes, config) for config in enforcing)
