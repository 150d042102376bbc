"""Plan set-up before writing, apply it in parts that succeed or fail whole, and record it."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import NamedTuple

from lts_ci.errors import LtsError
from lts_ci.git.repo import Repo
from lts_ci.install import files
from lts_ci.install.files import Insertion, restorer
from lts_ci.system.files import create_private
from lts_ci.system.folders import shown_path
from lts_ci.system.locks import locked

Action = Callable[[], object]
_FAILURES = (files.CannotEdit, LtsError, OSError)


class Step(NamedTuple):
    action: str  # create, update, move or remove
    path: str
    what: str
    perform: Action
    undo: Action | None  # None where putting back the file at `path` is enough


class ManualStep(NamedTuple):
    """Something that only the user can do."""

    message: str
    lines: str = ""


class Part:
    """Steps that only make sense together, and what the user must add if they fail."""

    def __init__(self, name: str, lines: str) -> None:
        self.name = name
        self.lines = lines
        self.steps: list[Step] = []
        self.notes: list[str] = []
        self.bookkeeping: list[Action] = []  # done with the steps, but not shown

    def manual_step(self, error: Exception) -> ManualStep:
        if isinstance(error, LtsError):
            why = f"{error.message} {error.hint or ''}".rstrip()
        else:
            why = f"{getattr(error, 'strerror', None) or error}."
        ask = " Add to it:" if self.lines else ""
        return ManualStep(f"{self.name} was left alone: {why}{ask}", self.lines)


class SetupPlan:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.ledger = Ledger(repo)
        self.parts: list[Part] = []
        self.todo: list[ManualStep] = []
        self.loose_notes: list[str] = []  # those of no part
        self._open: Part | None = None
        self._planned: dict[str, str] = {}
        self.typed_source: str | None = None

    @property
    def steps(self) -> list[Step]:
        return [step for part in self.parts for step in part.steps]

    @property
    def notes(self) -> list[str]:
        return [*(note for part in self.parts for note in part.notes), *self.loose_notes]

    @contextmanager
    def part(self, path: str, lines: str = "") -> Iterator[Part]:
        """Plan the steps for one file. If that fails, it is left to the user, with `lines`."""
        part = self._open = Part(self.shown(path), lines)
        planned = dict(self._planned)
        try:
            yield part
        except _FAILURES as error:
            self._planned = planned
            self.todo.append(part.manual_step(error))
        else:
            self.parts.append(part)
        finally:
            self._open = None

    def note(self, text: str) -> None:
        """A note that is made within a part is dropped if the part fails."""
        (self._open.notes if self._open else self.loose_notes).append(text)

    def ask(self, message: str, lines: str = "") -> None:
        self.todo.append(ManualStep(message, lines))

    def path(self, name: str) -> str:
        """A file of the working tree. A link must not lead our writes out of it."""
        path = os.path.realpath(os.path.join(self.repo.root, name))
        if not files.is_inside(path, self.repo.root):
            raise files.CannotEdit(f"it leads out of the repository, to {path}")
        return path

    def shown(self, path: str) -> str:
        return shown_path(path, self.repo.root)

    def open(self, name: str, default: str = "") -> tuple[str, str]:
        """The path and the planned text of a file in the working tree."""
        path = self.path(name)
        return path, self.read(path) or default

    def read(self, path: str) -> str | None:
        """The file as it will be after the steps so far."""
        return self._planned[path] if path in self._planned else files.read(path)

    def step(
        self, action: str, path: str, what: str, perform: Action, undo: Action | None = None
    ) -> None:
        """Add a step to the open part, or as a part of its own."""
        with nullcontext(self._open) if self._open else self.part(path) as part:
            part.steps.append(Step(action, self.shown(path), what, perform, undo))

    def write(
        self,
        path: str,
        text: str,
        what: str,
        kind: str = "file",
        added: Sequence[str] = (),
        executable: bool = False,
    ) -> None:
        """Write the file, and record how to take that back."""
        before = self.read(path)
        if before == text:
            return
        self._planned[path] = text
        # Checked while planning, so that a dry run reports it too.
        nearest = os.path.dirname([path, *files.missing_folders(path)][-1])
        if not os.path.isdir(nearest):
            raise files.CannotEdit(f"{self.shown(nearest)} is not a folder")

        def perform() -> None:
            relative = self.ledger.relative
            folders = [relative(folder) for folder in files.missing_folders(path)]
            typed = self.typed_source
            is_typed = typed is not None and typed in text and typed not in (before or "")
            record = Record(relative(path), kind, before, text, list(added), folders, is_typed)
            self.ledger.add(record)
            files.write(path, text, executable)

        self.step("create" if before is None else "update", path, what, perform)

    def insert(
        self, path: str, text: str, edits: list[Insertion], what: str, executable: bool = False
    ) -> None:
        """`text` is the file's, or what a new one starts from."""
        added = [insertion.text for insertion in edits]
        self.write(path, files.insert(text, edits), what, "lines", added, executable)

    def append(self, path: str, lines: str, what: str, header: str = "") -> None:
        text = self.read(path) or header
        self.insert(path, text, [Insertion(len(text), lines)], what)

    def replace(self, path: str, old: str, new: str, what: str) -> None:
        """Change lines of ours that the file has once."""
        text = files.replace(self.read(path) or "", old, new)
        self.write(path, text, what, "replace", [old, new])

    def rewrite(self, path: str, text: str, what: str) -> None:
        """Write the file, and record the lines that differ."""
        old, new = files.changed_lines(self.read(path) or "", text)
        self.write(path, text, what, *(("replace", [old, new]) if old else ("lines", [new])))

    def apply(self) -> None:
        """A part that fails is taken back and left to the user. The others go on."""
        for part in list(self.parts):
            # The ledger goes back last, so it covers an undo that fails.
            undos: list[Action] = [self.ledger.reload, restorer(self.ledger.path)]
            try:
                for step in part.steps:
                    undos.append(step.undo or restorer(os.path.join(self.repo.root, step.path)))
                    step.perform()
                for perform in part.bookkeeping:
                    perform()
            except BaseException as error:
                _roll_back(undos)
                if not isinstance(error, _FAILURES):
                    raise
                self.parts.remove(part)
                self.todo.append(part.manual_step(error))


def _roll_back(undos: list[Action]) -> None:
    try:
        for undo in reversed(undos):
            undo()
    except OSError as error:
        message = f"Set-up failed partway, and could not be taken back: {error}."
        hint = "Fix that. Then `lts init` finishes it, or `lts uninstall` takes it back."
        raise LtsError("io", message, hint) from None


def carry_out(repo: Repo, fill: Callable[[SetupPlan], None], dry_run: bool) -> SetupPlan:
    with locked(repo.common_dir):
        plan = SetupPlan(repo)
        fill(plan)
        if not dry_run:
            plan.apply()
    return plan


class Record(NamedTuple):
    path: str  # from the shared git folder, so that a clone can be moved
    kind: str  # how our part comes out of a file that was edited since
    before: str | None
    after: str
    added: list[str]
    folders: list[str]  # those that were made for the file
    is_typed: bool = False  # it wrote a --source that the user gave


class Ledger:
    """What `lts init` wrote in this clone, oldest first, for `lts uninstall`."""

    def __init__(self, repo: Repo) -> None:
        self._base = repo.common_dir
        self.path = os.path.join(self._base, "lts-installed.json")
        self.reload()

    def reload(self) -> None:
        try:
            self.records = [Record(**entry) for entry in json.loads(files.read(self.path) or "[]")]
        except (ValueError, TypeError):
            hint = "Delete it. `lts uninstall` then leaves the files that `lts init` has edited."
            raise LtsError("ledger-damaged", f"{self.path} is damaged.", hint) from None

    def relative(self, path: str) -> str:
        return os.path.relpath(path, self._base)

    def absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self._base, path))

    def of(self, path: str) -> list[Record]:
        return [record for record in self.records if self.absolute(record.path) == path]

    def wrote(self, path: str, text: str | None) -> bool:
        """Whether the file is all ours, and as we left it."""
        records = self.of(path)
        return bool(records) and records[0].before is None and records[-1].after == text

    def add(self, record: Record) -> None:
        self.records.append(record)
        self._save()

    def forget(self, path: str) -> None:
        self.records = [record for record in self.records if self.absolute(record.path) != path]
        self._save()

    def _save(self) -> None:
        if not self.records:
            os.unlink(self.path)
            return
        create_private(self.path)  # it holds copies of settings files
        files.write(self.path, json.dumps([r._asdict() for r in self.records], indent=1))
