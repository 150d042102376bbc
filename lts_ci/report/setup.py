"""The text of `lts init`, `lts uninstall` and `lts doctor`."""

from collections.abc import Iterator

from lts_ci.api.setup import SetupResult
from lts_ci.install.doctor import Diagnosis
from lts_ci.text import count


def setup_lines(result: SetupResult, done: str) -> Iterator[str]:
    yield from (f"{step.action:<6} {step.path}: {step.what}" for step in result.changes)
    yield from (f"note   {note}" for note in result.notes)
    for todo in result.todo:
        yield f"to do  {todo.message}"
        # Not indented: they are there to be pasted.
        yield from ["", *todo.lines.splitlines(), ""] if todo.lines else []
    if result.dry_run:
        yield "This was a dry run: nothing changed."
    elif result.todo:
        yield f"Not finished: {count(len(result.todo), 'step')} to do by hand."
    else:
        yield done


def doctor_document(checks: list[Diagnosis]) -> dict[str, object]:
    keys = ("name", "status", "message", "hint")
    return {"checks": [{key: getattr(check, key) for key in keys} for check in checks]}


def doctor_lines(checks: list[Diagnosis], faults: int) -> Iterator[str]:
    shown = [check for check in checks if not check.unused_host]
    if unused := ", ".join(dict.fromkeys(filter(None, (each.unused_host for each in checks)))):
        message = f"Not in use: {unused}. `lts init --host NAME` sets one up."
        shown.append(Diagnosis("hosts", "note", message))
    for check in shown:
        yield f"{check.status:<6}{check.name:<14}{check.message}"
        yield from [f"{'':<20}{check.hint}"] if check.hint else []
    yield f"{count(faults, 'fault')}." if faults else "No faults."
