"""`lts state verify`, and whether what it recorded still holds."""

import hashlib
import os
import re
import shlex
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, repeat
from shutil import which
from typing import NamedTuple
from urllib.parse import quote, unquote

from lts_ci.errors import LtsError, Refusal
from lts_ci.git.file_history import tracked_and_new_paths
from lts_ci.git.repo import Repo
from lts_ci.project.root import Project, walk
from lts_ci.project.sources import WorkingTree
from lts_ci.protocol.draft import Draft
from lts_ci.protocol.edit_body import add_item, ensure_section, language_of, refuse_twin
from lts_ci.protocol.evidence import Evidence, has_note, recorded, render, rerecord
from lts_ci.protocol.statefile import StateFile
from lts_ci.secrets import mask
from lts_ci.state.locate import state_file
from lts_ci.state.writing import UNGUARDED, Guard, Written, edit, held, timestamp
from lts_ci.system.children import run_command
from lts_ci.system.cores import shares, side_by_side
from lts_ci.system.files import READ_BINARY
from lts_ci.text import printable, quoted, shorten

_TERMINAL_CODES = r"\x1b\[[0-?]*+[ -/]*+[@-~]"
_SUMMARY_WIDTH = 120
_FILES_WORTH_A_CORE = 1000


class Fingerprint(NamedTuple):
    files: dict[str, bytes]
    sources: set[str]  # the tracked files; without git, all of them

    def digest(self) -> str:
        whole = hashlib.sha256()
        for path, content in sorted(self.files.items()):
            whole.update(b"%s\0%s\0" % (os.fsencode(path), content))
        return whole.hexdigest()[:16]

    def has_same_sources_as(self, later: "Fingerprint") -> bool:
        return all(self.files.get(path) == later.files.get(path) for path in self.sources)


class VerifyRun(NamedTuple):
    command: str
    exit_code: int
    current: bool  # the working tree is as it was then


def verify(
    directory: str,
    slug: str | None,
    argv: Sequence[str],
    guard: Guard = UNGUARDED,
    echo: Callable[[bytes], None] = lambda output: None,
) -> tuple[Written, VerifyRun]:
    """Run `argv` in `directory` and record the result. `echo` is given its masked output."""
    if not argv:
        hint = f"Write it as in `lts state verify {slug or 'SLUG'} -- pytest`."
        raise LtsError("usage", "The command to run goes after `--`.", hint)
    with state_file(directory, slug) as (tree, path):
        [written], run = run_recorded(tree, [path], argv, echo, guard)
        return written, run


def run_recorded(
    tree: WorkingTree,
    paths: Sequence[str],
    argv: Sequence[str],
    echo: Callable[[bytes], None],
    guard: Guard = UNGUARDED,
) -> tuple[list[Written], VerifyRun]:
    """Run `argv` once, and record the result in each of these state files."""
    # Refuse now, not after a long run. Others may write while the command runs.
    language, project, known = tree.config.writing_language(), tree.project, shlex.join(argv)
    for path in paths:
        with held(tree, path, guard) as draft:
            known = f"{draft.state.text}\n{known}"
            refuse_twin(draft, "evidence")

    def look() -> Fingerprint:
        return _fingerprint(project, paths[0]) if paths else Fingerprint({}, set())

    before = look()
    exit_code, output = run_command(
        argv, lambda lines: echo(_masked(lines, known)), project.directory
    )
    after = look()
    # A pass says nothing of sources that were edited under it. New files are the run's own.
    is_current = exit_code != 0 or before.has_same_sources_as(after)
    command, summary = _describe(argv, output, known)
    digest = (after if is_current else before).digest()
    evidence = Evidence(command, quote(os.fsencode(project.folder)), exit_code, digest)
    guard = guard._replace(digest=None)  # a checkpoint meanwhile must not hide a failure
    written = [
        edit(tree, path, guard, lambda draft: _record(draft, evidence, summary, language))
        for path in paths
    ]
    return written, VerifyRun(command, exit_code, is_current)


def forget_failure(tree: WorkingTree, paths: Sequence[str], command: str) -> None:
    """Take out the line that says that `command` failed."""

    def forget(draft: Draft) -> None:
        for lines, run in reversed(recorded(draft.state).items()):
            if run.exit_code and run.command == command:
                draft.replace_lines(lines.start, lines.stop, [])

    for path in paths:
        edit(tree, path, UNGUARDED, forget)


def runs(project: Project, state: StateFile) -> list[VerifyRun]:
    entries = recorded(state).values()
    now = _fingerprint(project, state.path).digest() if entries else None
    commands = mask("\n".join(item.command for item in entries), state.text).split("\n")
    pairs = zip(commands, entries, strict=False)
    return [VerifyRun(command, item.exit_code, item.tree == now) for command, item in pairs]


def refuse_failed_runs(state: StateFile) -> None:
    """However old a failure is: only a pass shows that an edit has fixed it."""
    for lines, run in recorded(state).items():
        if run.exit_code:
            line, command = lines.stop - 1, quoted(mask(run.command, state.text))
            place = f" in {unquote(run.folder)}" if run.folder else ""
            raise Refusal(
                "verify-failed",
                f"{state.path}:{line}: {command} last ran{place} with exit status {run.exit_code}.",
                "Run it with `lts state verify` until it passes, or delete its line if it no "
                "longer applies.",
            )


def _masked(output: bytes, known: str) -> bytes:
    return mask(output.decode(errors="surrogateescape"), known).encode(errors="surrogateescape")


def _describe(argv: Sequence[str], output: str, known: str) -> tuple[str, str]:
    """Masked together, because a command often echoes the password that it was given."""
    typed = os.fsencode(shlex.join(argv)).decode(errors="replace")
    lines = mask(f"{typed}\n{re.sub(_TERMINAL_CODES, '', output)}", known).split("\n")
    size = typed.count("\n") + 1
    said = (line.strip(" \t=-_*") for line in reversed("\n".join(lines[size:]).splitlines()))
    summary = shorten(next(filter(None, said), ""), _SUMMARY_WIDTH)
    return printable("\n".join(lines[:size])), printable(summary)


def _record(draft: Draft, evidence: Evidence, summary: str, language: str) -> None:
    section = ensure_section(draft, "evidence", language)
    text = mask(render(evidence, timestamp(), summary, language_of(draft.state, language)))
    earlier = [lines for lines, old in recorded(draft.state).items() if old[:2] == evidence[:2]]
    inside = [lines for lines in earlier if section.first_line < lines.stop <= section.end_line]
    for lines in reversed(earlier):  # a merge can leave two
        old = "\n".join(draft.state.lines[line - 1] for line in lines)
        stays = lines not in inside[1:] or has_note(old)
        draft.replace_lines(lines.start, lines.stop, rerecord(old, text).split("\n") * stays)
    if not inside:
        add_item(draft, ensure_section(draft, "evidence", language), text)


def _fingerprint(project: Project, state_path: str) -> Fingerprint:
    """A digest of the working tree, less the state directories.

    Every file is read: sizes, times and git's index can all miss an edit.
    """
    result = Fingerprint({}, set())
    for path, content, is_tracked in _files(project.root):
        if path != state_path and not project.config.in_state_dir(path):
            result.files[path] = content
            if is_tracked:
                result.sources.add(path)
    return result


def _files(root: str) -> Iterator[tuple[str, bytes, bool]]:
    """Each file and link, those of nested repositories too, its digest, and if it is tracked."""
    tracked, new = _paths(root)
    listed = [*zip(tracked, repeat(True)), *zip(new, repeat(False))]
    parts = side_by_side(
        lambda share: list(_read(root, share)), shares(listed, _FILES_WORTH_A_CORE)
    )
    return chain.from_iterable(parts)


def _read(root: str, listed: Iterable[tuple[str, bool]]) -> Iterator[tuple[str, bytes, bool]]:
    for path, is_tracked in listed:
        full = f"{root}/{path}"
        try:
            status = os.lstat(full)
        except (FileNotFoundError, NotADirectoryError):
            continue
        if stat.S_ISREG(status.st_mode):
            yield path, _content(full, status), is_tracked
        elif stat.S_ISLNK(status.st_mode):
            yield path, b"link " + os.fsencode(os.readlink(full)), is_tracked
        elif os.path.lexists(f"{full}/.git"):
            for name, content, is_source in _files(full):
                yield f"{path}/{name}", content, is_source


def _paths(root: str) -> tuple[list[str], list[str]]:
    has_git = os.path.lexists(f"{root}/.git") and which("git")
    return tracked_and_new_paths(Repo(root)) if has_git else (list(walk(root)), [])


def _content(path: str, status: os.stat_result) -> bytes:
    """With a bare descriptor: for a small file, a file object costs more than the reading."""
    content = hashlib.sha256(b"x" if status.st_mode & stat.S_IXUSR else b"-")
    try:
        descriptor = os.open(path, READ_BINARY)
    except PermissionError:  # a container's file, or one that a sandbox hides
        return b"unreadable %d %d" % (status.st_size, status.st_mtime_ns)
    try:
        while chunk := os.read(descriptor, 1 << 16):
            content.update(chunk)
    finally:
        os.close(descriptor)
    return content.digest()
