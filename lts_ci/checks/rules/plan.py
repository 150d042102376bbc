from lts_ci.checks.model import Context, Problem, Problems, Rule
from lts_ci.protocol.fields import PLAN_VERSION, is_placeholder
from lts_ci.protocol.markdown import is_empty
from lts_ci.protocol.mentions import Mentions
from lts_ci.protocol.plan import COLUMNS, STATUSES, Milestone
from lts_ci.protocol.statefile import StateFile
from lts_ci.text import quoted


def check(state: StateFile, context: Context) -> Problems:
    section = state.section("plan") if state.version == PLAN_VERSION else None
    if section is None:
        return
    if state.plan is None:
        columns = " or ".join(f"`{' | '.join(names)}`" for names in COLUMNS.values())
        hint = f"Add one with the columns {columns}. It may have no rows yet."
        yield Problem("The plan has no milestone table.", hint, section.heading.line)
        return
    by_id: dict[str, Milestone] = {}
    for milestone in state.plan.milestones:
        yield from _check_row(milestone, by_id.setdefault(milestone.id, milestone))
    mentions = Mentions(by_id.values())
    yield from _check_dependencies(by_id, mentions)
    current = state.fields.get("current_milestone")
    is_set = isinstance(current, str) and not is_empty(current) and not is_placeholder(current)
    if is_set and mentions.first_in(str(current)) is None:
        yield Problem(
            f"`current_milestone` is {quoted(current)}, which is not in the table.",
            "Set it to the ID of the milestone in hand, or to null.",
            state.line_of("current_milestone"),
        )


def _check_row(milestone: Milestone, first_with_id: Milestone) -> Problems:
    line = milestone.line
    if first_with_id is not milestone and not is_empty(milestone.id):
        message = f"The ID {quoted(milestone.id)} is already used."
        hint = f"The first use is on line {first_with_id.line}. Give each milestone its own ID."
        yield Problem(message, hint, line)
    if milestone.status not in STATUSES:
        message = f"Milestone {quoted(milestone.id)} cannot be {quoted(milestone.status)}."
        yield Problem(message, f"Use one of: {', '.join(STATUSES)}.", line)
    elif milestone.status == "completed" and is_empty(milestone.evidence):
        message = f"Milestone {quoted(milestone.id)} is completed, but has no evidence."
        yield Problem(
            message,
            "Say in its last cell what showed that it is done (`--evidence ID=TEXT`).",
            line,
        )


def _check_dependencies(by_id: dict[str, Milestone], mentions: Mentions) -> Problems:
    from graphlib import CycleError, TopologicalSorter

    needs = {name: mentions.needed_by(milestone) for name, milestone in by_id.items()}
    for name, needed in needs.items():
        for missing in (other for other in needed if other not in by_id):
            yield Problem(
                f"Milestone {quoted(name)} depends on {quoted(missing)}, "
                "which is not in the table.",
                "Correct the ID, or add that milestone.",
                by_id[name].line,
            )
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        yield Problem(
            f"The dependencies go in a circle: {quoted(' → '.join(circle), 200)}.",
            "Remove one of them.",
            by_id[circle[0]].line,
        )


RULE = Rule(
    "plan",
    "error",
    summary="The milestone table of a 1.2.0 file is missing or contradicts itself.",
    why="Progress and the next milestone come from this table.\n"
    "Each status must be a known one.\n"
    "No ID may repeat.\n"
    "No dependency may be circular, or name a missing milestone.\n"
    "A completed milestone must have evidence.\n"
    "`current_milestone` must be in the table.",
    before="| M2 | Backfill | done | M1 | Row counts match | |",
    after="| M2 | Backfill | completed | M1 | Row counts match | 181 of 181 partitions |",
    on_state=check,
)
