"""What rules read, and what they yield."""

import re
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Literal, NamedTuple

from lts_ci.git.changes import Change
from lts_ci.git.repo import Repo
from lts_ci.project.settings import Config
from lts_ci.project.sources import Source, is_probe_holder

if TYPE_CHECKING:
    from lts_ci.checks.carriers import CarrierTask
    from lts_ci.protocol.frontmatter import FormatError
    from lts_ci.protocol.statefile import StateFile

Gate = Literal["check", "hook", "ci", "audit"]
# A comment, a code block, or the line as our own hint words it.
_EXAMPLES = (
    r"(?ims)<!--(?:(?!<!--).)*?-->|^[ \t]*+(```|~~~).*?(?:^[ \t]*+\1|\Z)"
    r"|Lts-Allow:[ \t]*+[\w-]++[ \t]++<reason>"
)


class Finding(NamedTuple):
    rule: str
    level: str  # "error" or "warning"
    path: str | None
    line: int | None
    message: str
    hint: str | None
    commit: str | None = None  # with it, `path` and `line` are as that commit had them


class Problem(NamedTuple):
    """What a rule yields. The runner adds the rule, the level and the file or commit."""

    message: str  # the same wherever the fault moves, so other lines are named in the hint
    hint: str
    line: int | None = None
    path: str | None = None
    advisory: bool = False  # a warning, even from a rule whose level is error


Problems = Iterable[Problem]


class File:
    """A file, however broken. One in a carrier's `folder` that is no task has only its text."""

    # No NamedTuple: for a quoted type, that starts Python's compiler in every check.
    def __init__(
        self,
        path: str,
        text: str,
        state: "StateFile | None",
        error: "FormatError | None" = None,
        task: "CarrierTask | None" = None,
    ) -> None:
        self.path, self.text, self.state, self.error, self.task = path, text, state, error, task


class Commit(NamedTuple):
    id: str | None  # None for the commit that is being made
    changes: Sequence[Change]
    is_merge: bool = False
    message: str = ""
    on_pushed_head: bool = False  # of a commit being made: amending would rewrite shared history
    is_final: bool = True  # False for a commit being made whose message no hook of ours will see


class Merge(NamedTuple):
    """A merge that was made, or one that is proposed."""

    repo: Repo
    target: str  # the commit that is merged into
    added: Sequence[str]  # the files that it gains
    kept: Mapping[str, str] = {}  # files that it keeps, and the merged commit that deleted each


class FileCounts(NamedTuple):
    state_files: int
    carrier_files: int  # task files


class Waiver(NamedTuple):
    rule: str  # a rule's id, or "settings"
    reason: str
    commit: str | None = None  # None for a pull request's title or text

    def excuses(self, *names: str) -> bool:
        return self.rule in names and bool(self.reason)


class Context:
    """One run of the rules. `paths` are the files that it may report on."""

    def __init__(self, source: Source, gate: Gate, paths: Sequence[str] | None = None) -> None:
        self.source = source
        self.config = source.config
        self.gate = gate
        self.paths = source.paths if paths is None else paths
        self.now = datetime.now(UTC)
        self.unfinished: list[str] = []  # the runner fills this before the project rules run
        self.landing: Container[str] = ()  # the files that a gate lets onto the default branch
        self.off_default = False  # the commits are not going onto the default branch as they are
        # Each file and value that is reported or allowed. History leaves these out.
        self.settled_secrets: set[tuple[str, str]] = set()

    def state_paths(self) -> list[str]:
        """A file that the user named counts as a state file, wherever it is."""
        config = self.config
        return [
            path
            for path in self.paths
            if config.is_state_path(path)
            or not (is_probe_holder(config, path) or config.carrier_around(path))
        ]

    def carrier_paths(self) -> list[str]:
        """Carriers' task files, and the other files of their folders."""
        return list(filter(self.config.carrier_around, self.paths)) if self.config.carriers else []

    def counts(self) -> FileCounts:
        carriers = filter(None, map(self.source.carrier_of, self.carrier_paths()))
        return FileCounts(len(self.state_paths()), len(list(carriers)))


class Rule(NamedTuple):
    """`summary`, `why`, `before` and `after` are the text of `lts explain` and of the docs."""

    id: str
    level: str
    summary: str
    why: str
    before: str
    after: str
    on_file: Callable[[File, Context], Problems] | None = None
    on_state: Callable[["StateFile", Context], Problems] | None = None  # of a known version
    on_task: Callable[["CarrierTask", Context], Problems] | None = None
    on_project: Callable[[Context], Problems] | None = None
    on_commit: Callable[[Commit, Context], Problems] | None = None
    on_merge: Callable[[Merge, Context], Problems] | None = None

    def level_in(self, config: Config) -> str:
        return config.rules.get(self.id, self.level)


def has_errors(findings: Iterable[Finding]) -> bool:
    return any(finding.level == "error" for finding in findings)


def waiver_line(what: str) -> str:
    return f"`Lts-Allow: {what} <reason>`"


def waivers_in(message: str, in_subject_too: bool = False) -> list[Waiver]:
    """All that are written, even with an unknown name or no reason.

    A squash indents or quotes the messages that it joins, so the line may stand anywhere.
    `in_subject_too` is for a pull request's words, whose template may show how to waive.
    """
    if "lts-allow" not in message.lower():
        return []
    message = re.sub(_EXAMPLES, "", message) if in_subject_too else message
    start = r"(?:\A.*?|^[ \t>*-]*+)" if in_subject_too else r"^[ \t>*-]*+"
    lines = re.findall(rf"(?mi){start}Lts-Allow:[ \t]*+(\S++)(.*)", message)
    return [Waiver(rule.lower(), reason.strip()) for rule, reason in lines]


def waives(message: str, what: str, in_subject_too: bool = False) -> bool:
    return any(waiver.excuses(what) for waiver in waivers_in(message, in_subject_too))
