"""Runs rules over files and commits. Every gate goes through here."""

from collections.abc import Callable, Iterator, Sequence

from lts_ci.checks.files import read_file
from lts_ci.checks.model import Commit, Context, File, Finding, Merge, Problems, Rule
from lts_ci.checks.rules import RULES, secret
from lts_ci.project.settings import Config
from lts_ci.protocol.fields import VERSIONS, is_unfinished
from lts_ci.secrets import mask

_FILES_WORTH_A_CORE = 150


class Runner:
    def __init__(self, context: Context, rules: Sequence[Rule] = RULES) -> None:
        self.context = context
        self._rules = [rule for rule in rules if rule.level_in(context.config) != "off"]
        self._file_rules = [
            rule for rule in self._rules if rule.on_file or rule.on_state or rule.on_task
        ]

    def files(self, visit: Callable[[File], None] | None = None) -> list[Finding]:
        """Check the context's paths. `visit` sees each task file."""
        context = self.context
        findings: list[Finding] = []
        paths = [*context.state_paths(), *context.carrier_paths()]
        # The other gates keep notes on each file, which a copy of this process would lose.
        may_fork = context.gate == "check" and not visit and len(paths) >= 2 * _FILES_WORTH_A_CORE
        if may_fork and context.source.prepare_fork():
            from lts_ci.system.cores import shares, side_by_side

            results = side_by_side(self._each_file, shares(paths, _FILES_WORTH_A_CORE))
        else:
            results = [self._each_file(paths, visit)]
        for found, unfinished in results:
            findings += found
            context.unfinished += unfinished
        for rule in self._rules:
            if rule.on_project:
                findings += self.report(rule, rule.on_project(context))
        return sorted(findings, key=lambda finding: (finding.path or "", finding.line or 0))

    def _each_file(
        self, paths: Sequence[str], visit: Callable[[File], None] | None = None
    ) -> tuple[list[Finding], list[str]]:
        """The findings, and the state files that are unfinished."""
        source, unfinished = self.context.source, []
        findings: list[Finding] = []
        for path in paths:
            if file := read_file(source, path):
                findings += self.file(file)
                if file.state and is_unfinished(file.state.fields):
                    unfinished.append(path)
                if visit and (source.carrier_of(path) or not source.config.carrier_around(path)):
                    visit(file)
        return findings, unfinished

    def file(self, file: File) -> Iterator[Finding]:
        known = file.state if file.state and file.state.version in VERSIONS else None
        for rule in self._file_rules:
            problems = [*rule.on_file(file, self.context)] if rule.on_file else []
            if rule.on_state and known:
                problems += rule.on_state(known, self.context)
            if rule.on_task and file.task:
                problems += rule.on_task(file.task, self.context)
            if problems:
                yield from self.report(rule, problems, file)

    def commit(self, commit: Commit) -> Iterator[Finding]:
        for rule in self._rules:
            if rule.on_commit:
                yield from self.report(rule, rule.on_commit(commit, self.context), None, commit.id)

    def merge(self, merge: Merge) -> Iterator[Finding]:
        for rule in self._rules:
            if rule.on_merge:
                yield from self.report(rule, rule.on_merge(merge, self.context))

    def report(
        self, rule: Rule, problems: Problems, file: File | None = None, commit: str | None = None
    ) -> Iterator[Finding]:
        """A level that the team has set holds for the rule, but in carriers that it never named."""
        config = self.context.config
        for message, hint, line, path, advisory in problems:
            level = config.rules.get(rule.id, "warning" if advisory else rule.level)
            if level != "off":
                path, text = (path or file.path, file.text) if file else (path, "")
                level = "warning" if path and _is_unasked(config, rule, path) else level
                yield Finding(rule.id, level, path, line, mask(message, text), mask(hint), commit)


def _is_unasked(config: Config, rule: Rule, path: str) -> bool:
    """A named carrier's `folder` may hold the files of one that is only detected."""
    if not ((carrier := config.carrier_around(path)) and carrier.is_detected):
        return False
    named = (each for each in config.carriers if not each.is_detected)
    return not (rule is secret.RULE and any(each.holds(path) for each in named))
