from functools import lru_cache

from lts_ci.checks.files import searchable
from lts_ci.checks.model import Commit, Context, File, Problem, Problems, Rule
from lts_ci.checks.rules.syntax import RULE as SYNTAX
from lts_ci.git.changes import ABSENT, GITLINK, Change
from lts_ci.project.sources import Stored
from lts_ci.secrets import find_secrets
from lts_ci.secrets.scan import ALLOW_MARKER

_HINT = (
    "Deleting it in a later commit leaves it in history: rewrite this commit (`git rebase -i`), "
    "and rotate the secret if it was pushed. If it is not a secret, add "
    "`<!-- lts: allow secret -->` to its line."
)
_LFS_POINTER = "version https://git-lfs."


class _Unsearchable(Exception):
    """Its text completes "The file ..."."""


def check(file: File, context: Context) -> Problems:
    # A file that cannot be read has no text. Only `syntax` would stop it.
    if file.error and not file.text and SYNTAX.level_in(context.config) != "error":
        yield Problem(f"{file.error.message} It was not searched for secrets.", file.error.hint)
    remedy = "and rotate it if it has left this machine"
    if context.gate == "ci":
        remedy = "rewrite the commits that hold it (`git rebase -i`), and rotate it"
    line, offset = 1, 0
    for secret in find_secrets(file.text):
        line += file.text.count("\n", offset, secret.start)
        offset = secret.start
        context.settled_secrets.add((file.path, file.text[secret.start : secret.end]))
        yield Problem(
            f"The line holds {secret.kind}.",
            f"Replace it with where it is kept, {remedy}. If it is not a secret, add "
            "`<!-- lts: allow secret -->` to the line.",
            line,
        )


def added_secrets(commit: Commit, context: Context) -> Problems:
    """Call it for the newest commit first. A secret is reported once for each file that gets it."""
    source, settled = context.source, context.settled_secrets
    if commit.id is None or not isinstance(source, Stored):
        return  # a commit that is being made has its staged files checked instead
    config = context.config
    changes = [
        change
        for change in commit.changes
        if config.is_state_file(change.path) or config.carrier_around(change.path)
    ]
    deleted = [change for change in changes if change.deleted and _had_blob(change)]
    replaced: dict[str, set[str]] = {}  # a merge replaces a version for each parent
    for change in filter(_had_blob, changes):
        replaced.setdefault(change.path, set()).add(change.old_oid)
    moved: set[tuple[str, str]] = set()  # a deleted file accounts for one copy of its secret
    for path, oid in {change.path: change.oid for change in changes if change.is_file}.items():
        if oid in replaced.get(path, ()):
            continue
        try:
            text = _text(source, oid, "strict" if config.is_task_file(path) else "replace")
        except _Unsearchable as reason:
            if all(change.old_oid != oid for change in deleted):
                message = f"The file {reason}, so it cannot be searched for secrets."
                hint = "Rewrite this commit (`git rebase -i`) with the file as plain UTF-8 text."
                yield Problem(message, hint, path=path)
            continue
        secrets = {
            text[secret.start : secret.end]: secret for secret in reversed(find_secrets(text))
        }
        allowed = _allowed(text).difference(secrets)
        settled.update((path, value) for value in allowed)
        for value in (*reversed(secrets), *allowed):
            if any(value in _old_text(source, old) for old in replaced.get(path, ())):
                continue
            holders = (old for old in deleted if value in _old_text(source, old.old_oid))
            origins = ((old.path, value) for old in holders)
            if origin := next((each for each in origins if each not in moved), None):
                moved.add(origin)
                if (path, value) in settled:
                    settled.add(origin)
            elif (path, value) not in settled:
                settled.add((path, value))
                line = text.count("\n", 0, secrets[value].start) + 1
                yield Problem(f"The commit adds {secrets[value].kind}.", _HINT, line, path)


def _had_blob(change: Change) -> bool:
    return change.old_mode not in (ABSENT, GITLINK)


def _allowed(text: str) -> set[str]:
    """The values that are found once the markers are gone."""
    if ALLOW_MARKER not in text:
        return set()
    unmarked = text.replace(ALLOW_MARKER, " " * len(ALLOW_MARKER))
    return {text[secret.start : secret.end] for secret in find_secrets(unmarked)}


@lru_cache(maxsize=8)  # it is searched once for each secret of the new version
def _old_text(source: Stored, oid: str) -> str:
    try:
        return _text(source, oid, "replace")
    except _Unsearchable:
        return ""


def _text(source: Stored, oid: str, errors: str) -> str:
    data = source.blob(oid)
    if data is None:
        raise _Unsearchable("is too large")
    try:
        text = searchable(data, errors)
    except UnicodeDecodeError:
        raise _Unsearchable("is not UTF-8") from None
    if text.startswith(_LFS_POINTER):
        raise _Unsearchable("is kept in Git LFS")
    return text


RULE = Rule(
    "secret",
    "error",
    summary="A token, key or password is written out.",
    why="State files are committed, and are read into every session that resumes the task.\n"
    "Hashes, UUIDs, variable names, vault paths, placeholders and redacted values pass.\n"
    "A carrier's files and its `folder` are searched too.\n"
    "No output shows the value.",
    before="Logged in to staging with the password <the password itself>.",
    after="Logged in to staging with the password in `secret/staging/admin`.",
    on_file=check,
    on_commit=added_secrets,
)
