"""A range is judged by its base's settings as well as its own, so it cannot turn its gate off."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from lts_ci.checks.model import (
    Context,
    Finding,
    Gate,
    Problem,
    Rule,
    has_errors,
    waiver_line,
    waives,
)
from lts_ci.errors import LtsError
from lts_ci.gates.ranges import Range, merged_in
from lts_ci.git.history import commits_with
from lts_ci.git.repo import Repo
from lts_ci.project.settings import CONFIG_FILE, Config
from lts_ci.project.sources import Stored

if TYPE_CHECKING:
    from lts_ci.checks.runner import Runner

WAIVER = "settings"
_WHY = "The base's settings ask for this."
_HOW = f"Change the settings on their own first, or put {waiver_line(WAIVER)} in a commit message."


class BaseSettings:
    """`source` holds the files of `tip`."""

    def __init__(self, repo: Repo, span: Range, tip: str, source: Stored) -> None:
        self._repo, self._span, self._tip = repo, span, tip
        self.commit = span.base if span.is_push else span.target or span.base
        own = source.config
        self.config, self._fault = settings_at(repo, self.commit) if self.commit else (own, None)
        # Settings that came with a published branch have passed that branch's gate.
        differs = not self.config.judges_like(own) and not any(
            settings_at(repo, commit)[0].judges_like(own) for commit in merged_in(repo, span, tip)
        )
        self._sources = [source, source.under(self.config)] if differs else [source]
        self.configs = [each.config for each in self._sources]

    def judge(
        self, gate: Gate, rules: Sequence[Rule], check: Callable[[Runner, bool], list[Finding]]
    ) -> tuple[list[Finding], bool]:
        """The findings, and whether they pass only because a commit waives the base's settings.

        `check` runs once for each of the settings, and is told whether they are the base's.
        """
        from lts_ci.checks.rules import base_settings, secret
        from lts_ci.checks.runner import Runner

        own, *others = (Runner(Context(source, gate), rules) for source in self._sources)
        findings = check(own, False)
        if self._fault:
            message = "The base's settings cannot be read, so the defaults stand in for them."
            hint = "Fix the file on the base branch, unless this change does."
            problem = Problem(f"{message} {self._fault}", hint, path=CONFIG_FILE)
            findings += own.report(base_settings.RULE, [problem])
        known = {_place(finding): finding.level for finding in findings}
        added = [
            finding
            for runner in others
            for finding in check(runner, True)
            if known.get(_place(finding)) not in ("error", finding.level)
        ]
        waivable = [finding for finding in added if finding.rule != secret.RULE.id]
        is_waived = bool(waivable) and self._is_waived()
        merged = {_place(finding): finding for finding in findings}
        for finding in added:
            if finding.rule == secret.RULE.id:
                merged[_place(finding)] = finding._replace(hint=f"{finding.hint}\n{_WHY}")
            elif not is_waived:
                merged[_place(finding)] = finding._replace(hint=f"{finding.hint}\n{_WHY} {_HOW}")
        return list(merged.values()) if added else findings, is_waived and has_errors(waivable)

    def _is_waived(self) -> bool:
        commits = commits_with(self._repo, self._tip, self._span.excluded, "Lts-Allow")
        return any(waives(message, WAIVER) for _, message in commits)


def settings_at(repo: Repo, commit: str) -> tuple[Config, str | None]:
    """A commit's settings. If they cannot be read: the defaults, and why."""
    with Stored.commit(repo, commit) as source:
        try:
            if any(carrier.schema for carrier in source.config.carriers):
                from lts_ci.checks.team_schema import require_sound_schemas

                require_sound_schemas(source)
            return source.config, None
        except LtsError as error:
            if error.code != "config":
                raise
            return source.under(Config()).config, error.message


def _place(finding: Finding) -> tuple[object, ...]:
    return finding.rule, finding.path, finding.line, finding.message, finding.commit
