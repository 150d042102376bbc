"""`lts check` and `lts explain`."""

from collections.abc import Sequence
from typing import NamedTuple

from lts_ci.api.findings import Checked, checked
from lts_ci.checks.model import Context, FileCounts
from lts_ci.checks.selection import select
from lts_ci.errors import LtsError
from lts_ci.project.root import Project, bare_repo, existing, hook_repo
from lts_ci.project.sources import Source, WorkingTree
from lts_ci.text import masked, quoted


class CheckResult(NamedTuple):
    checked: Checked
    counts: FileCounts
    skipped: list[str]  # named paths with nothing to check
    fixed: list[str]


class RuleHelp(NamedTuple):
    id: str
    level: str
    summary: str
    why: str
    before: str
    after: str


def check(
    directory: str,
    paths: Sequence[str] = (),
    *,
    staged: bool = False,
    fix: bool = False,
    quote: bool = False,
) -> CheckResult:
    """Check `paths`, or the whole project. With `quote`, the result has the files' lines."""
    project = Project(existing(directory))
    if staged and fix:
        raise LtsError("usage", "Staged files cannot be fixed.", "Drop --staged or --fix.")
    if bare_repo(directory) and not paths:
        message = "This is a bare repository, so there are no files to check."
        raise LtsError("no-working-tree", message, "`lts audit` reads its HEAD.")
    if staged:
        from lts_ci.api.hooks import staged_source

        source: Source = staged_source(hook_repo(project.directory))[0]
    else:
        source = WorkingTree(project, with_diff=True)
    with source:
        # Git lists the files while this loads.
        from lts_ci.checks.runner import Runner

        chosen, skipped = select(project, source, paths) if paths else (None, [])
        context = Context(source, "check", chosen)
        findings, fixed = Runner(context).files(), []
        if fix and isinstance(source, WorkingTree):
            from lts_ci.state.fix import fix_files

            # We never write to a carrier's files.
            ours = [each for each in findings if not source.config.carrier_around(each.path or "")]
            if fixed := fix_files(source, ours):
                findings = Runner(Context(source, "check", chosen)).files()
        result = checked(findings, source, quote)
        return CheckResult(result, context.counts(), masked(skipped), masked(fixed))


def list_rules() -> list[RuleHelp]:
    from lts_ci.checks.rules import RULES

    return [RuleHelp(*(getattr(rule, key) for key in RuleHelp._fields)) for rule in RULES]


def explain(rule_id: str) -> RuleHelp:
    from difflib import get_close_matches

    rules = {rule.id: rule for rule in list_rules()}
    if rule_id not in rules:
        nearest = get_close_matches(rule_id, rules, n=1, cutoff=0)[0]
        message = f"There is no rule {quoted(rule_id)}; the nearest is `{nearest}`."
        raise LtsError("not-found", message, "`lts explain` lists the rules.")
    return rules[rule_id]
