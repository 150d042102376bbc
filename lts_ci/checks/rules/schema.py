from __future__ import annotations

from typing import TYPE_CHECKING

from lts_ci.checks.model import Context, File, Problem, Problems, Rule
from lts_ci.protocol.fields import SCHEMA, VERSIONS, field_schemas, is_placeholder
from lts_ci.protocol.statefile import StateFile
from lts_ci.secrets import mask
from lts_ci.text import quoted

if TYPE_CHECKING:
    from lts_ci.checks.carriers import CarrierTask


def check(file: File, context: Context) -> Problems:
    state = file.state
    if not state or not (errors := SCHEMA.errors(state.fields)):
        return
    keys: dict[str, None] = {}
    for error in errors:
        if error.absolute_path:
            keys[str(error.absolute_path[0])] = None
        elif isinstance(required := error.validator_value, list):
            keys.update((key, None) for key in required if key not in state.fields)
    # The other fields of a version that we do not know may well be right.
    if "protocol_version" in state.fields and state.version not in VERSIONS:
        keys = {"protocol_version": None}
    for key in keys:
        # The placeholder rule reports those, where it runs.
        if not (is_placeholder(state.fields.get(key)) and state.version in VERSIONS):
            yield _problem(state, key)


def _problem(state: StateFile, key: str) -> Problem:
    wanted, value = field_schemas()[key]["description"], state.fields.get(key)
    hint = f"Set it to {wanted}."
    if key not in state.fields:
        message, hint = f"`{key}` is missing.", f"Add `{key}:` to the frontmatter: {wanted}."
    elif value is None or not str(value).strip():
        message = f"`{key}` is empty."
    elif isinstance(value, list | dict):
        message, hint = f"`{key}` is a list or mapping.", f"{hint} Quote text that has brackets."
    else:
        message = f"`{key}` cannot be {quoted(mask(str(value), state.text))}."
    return Problem(message, hint, state.line_of(key))


def check_task(task: CarrierTask, context: Context) -> Problems:
    if task.carrier.schema and not task.is_draft:
        from lts_ci.checks.team_schema import violations

        yield from violations(context.source, task)


def check_settings(context: Context) -> Problems:
    """A team's schema that cannot be used is a settings error, even before there is a task."""
    if any(carrier.schema for carrier in context.config.carriers):
        from lts_ci.checks.team_schema import require_sound_schemas

        require_sound_schemas(context.source)
    return ()


RULE = Rule(
    "schema",
    "error",
    summary="The frontmatter fails the schema of its protocol version.",
    why="Agents and tools decide from these fields whether to resume a task, and who holds it.\n"
    "The schema is `schemas/state.schema.json`, and allows keys of your own.\n"
    "A carrier's files are held only to its own `schema`, if it names one.",
    before="status: in progress\nupdated_at: 2026-12-14",
    after="status: active\nupdated_at: 2026-12-14T16:42+08:00",
    on_file=check,
    on_task=check_task,
    on_project=check_settings,
)
