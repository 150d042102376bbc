"""The message of the commit that lands a task, drawn from its state files."""

import re
import textwrap
from collections.abc import Sequence

from lts_ci.checks.progress import lone_state_update
from lts_ci.git.changes import Change
from lts_ci.git.file_history import last_versions, version_at
from lts_ci.git.history import commits_with
from lts_ci.git.repo import Repo
from lts_ci.project.settings import Config, load_config
from lts_ci.protocol.frontmatter import FormatError
from lts_ci.protocol.statefile import StateFile
from lts_ci.secrets import mask
from lts_ci.tasks import resumed
from lts_ci.tasks.landing.squashes import landed_tips
from lts_ci.tasks.model import Task, Worktree
from lts_ci.tasks.saving.leftover_refs import LANDING_WAIVER, TASK_TRAILER
from lts_ci.tasks.state_files import read_state, section_text, state_paths
from lts_ci.text import printable

_WIDTH = 100  # commitlint's default
_SECTIONS = {"decisions": "Decisions", "constraints": "Constraints", "evidence": "Evidence"}


def unfinished_states(tree: Worktree, is_committed: bool) -> tuple[list[str], list[str]]:
    """The task's state files, and those of them that are not both completed and retained."""
    paths = state_paths(tree, load_config(tree.path), set() if is_committed else None)
    fields = {path: state.fields for path in paths if (state := read_state(tree.path, path))}
    kept = [
        p
        for p in fields
        if fields[p].get("status") == "completed" and fields[p].get("retained_reason")
    ]
    return paths, [path for path in paths if path not in kept]


def draw_message(
    task: Task,
    tree: Worktree,
    span: tuple[str, str],
    changes: Sequence[Change],
    paths: Sequence[str],
    head: str | None,
    check: str | None,
) -> str:
    """`span` is the target's commit and the task's. `check` is the command that has passed."""
    repo, config, (target, tip) = tree.repo(), load_config(tree.path), span
    states = [state for path in paths if (state := read_state(tree.path, path))]
    # Where one of them has recorded the check, it need not be said twice.
    check = None if states else check
    states += [s for s in _closed_earlier(tree, tip, target, config) if s.path not in paths]
    waived = _waivers(repo, tip, target, bool(lone_state_update(changes, config)))
    return _compose(task, states, head, check, waived)


def _closed_earlier(tree: Worktree, tip: str, target: str, config: Config) -> list[StateFile]:
    """The last versions of the state files that the task has already completed and deleted."""
    repo, states = tree.repo(), []
    for path, data in last_versions(repo, tip, target, config.is_state_file).items():
        if any(version_at(repo, held, path) == data for held in landed_tips(tree, tip, target)):
            continue  # an earlier landing of this branch has told of it
        try:
            states.append(StateFile.from_bytes(path, data))
        except FormatError:
            continue
    return states


def _waivers(repo: Repo, tip: str, target: str, is_state_alone: bool) -> list[str]:
    """Those of the task's commits that the one commit needs as well."""
    kinds = "settings|progress-only" if is_state_alone else "settings"
    lines = (
        line
        for _, message in commits_with(repo, tip, [target], "Lts-Allow")
        for line in re.findall(rf"(?mi)^Lts-Allow:[ \t]*(?:{kinds})[ \t].*", message)
    )
    return [line for line in dict.fromkeys(lines) if not line.endswith(LANDING_WAIVER)]


def _compose(
    task: Task, states: Sequence[StateFile], head: str | None, check: str | None, waived: list[str]
) -> str:
    """`head` replaces the title and the goal."""
    titles = [str(state.fields.get("task") or "") for state in states]
    title = next(filter(None, (*titles, task.title, task.name)), f"Land task {task.id}")
    goals = [section_text(state, "goal") for state in states]
    parts = [head.strip()] if head else list(dict.fromkeys([" ".join(title.split()), *goals]))
    for key, label in _SECTIONS.items():
        texts = list(filter(None, (section_text(state, key) for state in states)))
        if key == "evidence" and check:
            texts.append(f"- `{check}`: exit 0")
        parts += ["\n".join([f"{label}:", *texts])] if texts else []
    # What a state file says must not waive a rule, or pass for one of our trailers.
    parts[bool(head) :] = [re.sub(r"(?i)\b(Lts-\w+):", r"\1", part) for part in parts[bool(head) :]]
    came_from = task.worktree.resumed if task.worktree else ()
    trailers = [*waived, *(f"{resumed.TRAILER}: {mark}" for mark in came_from)]
    trailers.append(f"{TASK_TRAILER}: {task.id}")
    text = mask("\n\n".join(filter(None, [*parts, "\n".join(trailers)])))
    lines = list(map(printable, text.expandtabs(4).split("\n")))
    drawn = slice(parts[0].count("\n") + 1, -len(trailers))
    lines[drawn] = map(_wrapped, lines[drawn])
    return "\n".join(lines) + "\n"


def _wrapped(line: str) -> str:
    """A commit-msg hook may limit a line's length, and -m cannot replace these lines."""
    if len(line) <= _WIDTH:
        return line
    indent = "  " if line.startswith(("- ", "* ", " ")) else ""
    return textwrap.fill(
        line, _WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
