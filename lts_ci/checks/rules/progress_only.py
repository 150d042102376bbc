from collections.abc import Sequence

from lts_ci.checks.model import Commit, Context, Problem, Problems, Rule, waiver_line, waives
from lts_ci.checks.progress import lone_state_update
from lts_ci.git.changes import Change
from lts_ci.project.settings import Config

_ID = "progress-only"
_WAIVER = waiver_line(_ID)


def check(commit: Commit, context: Context) -> Problems:
    squashes = context.config.merge == "squash"
    if commit.is_merge or (squashes and context.off_default):
        return
    path = lone_state_update(commit.changes, context.config)
    # A fixup is on its way into a work commit. One that never got there fails at the push.
    if path and not waives(commit.message, _ID, squashes) and (commit.id or not _is_fixup(commit)):
        message = "The commit changes task state and nothing else."
        yield Problem(message, _hint(commit, path), path=path)


def check_squash(changes: Sequence[Change], text: str, config: Config) -> Problems:
    """`changes` are a pull request's net change, and `text` its title and description."""
    if (path := lone_state_update(changes, config)) and not waives(text, _ID, in_subject_too=True):
        yield Problem(
            "Once squashed, the pull request changes task state and nothing else.",
            f"Add the work to it. For a deliberate handoff, put {_WAIVER} in its title or text.",
            path=path,
        )


def _is_fixup(commit: Commit) -> bool:
    return commit.message.startswith(("fixup! ", "squash! ", "amend! "))


def _hint(commit: Commit, path: str) -> str:
    if commit.id:
        rebase = "git rebase -i --autosquash" if _is_fixup(commit) else "git rebase -i"
        return (
            f"Squash it into the work commit that it describes (`{rebase}`). For a "
            f"deliberate handoff, put {_WAIVER} in its message."
        )
    if not commit.is_final:
        return (
            f"Commit it with the work. For {_WAIVER} to be read from an editor or standard "
            "input, run `lts init`, which adds the commit-msg hook."
        )
    if commit.on_pushed_head:
        return (
            "Commit it with the next work. HEAD is already pushed, so for a handoff that cannot "
            f"wait, put {_WAIVER} in the message."
        )
    import shlex

    amend = f"git add {shlex.quote(':/' + path)} && git commit --amend --no-edit"
    return f"Commit it with the work, or into the last work commit: `{amend}`."


RULE = Rule(
    _ID,
    "error",
    summary="A commit adds or edits a state file, and changes nothing else.",
    why="State belongs in the commit of the work that it describes, so that history shows work "
    "and the state is true at each commit.\n"
    "Merges, deletions and pure moves pass.\n"
    "So does a commit with `Lts-Allow: progress-only <reason>` in its message.\n"
    "A fixup must be squashed before the push.\n"
    "The audit only counts these commits.\n"
    'With `ci.merge = "squash"`, a pull request is judged by its net change.',
    before='git commit -m "progress" .long-task-state/PAY-482.md',
    after="git add .long-task-state/PAY-482.md\ngit commit --amend --no-edit",
    on_commit=check,
)
