from lts_ci.checks.model import Context, Problem, Problems, Rule
from lts_ci.protocol.headings import SECTIONS, core_sections
from lts_ci.protocol.statefile import StateFile


def check(state: StateFile, context: Context) -> Problems:
    wrong = [key for key in core_sections(state.version) if len(state.core.get(key, ())) != 1]
    if any(key not in state.core for key in wrong) and (line := state.unclosed_block):
        message = "This code fence or HTML block is never closed, and hides the sections after it."
        yield Problem(message, "Close it.", line)
        return
    for key in wrong:
        sections = state.core.get(key, ())
        name = f'"{SECTIONS[key].en}" ("{SECTIONS[key].zh}")'
        if sections:
            first, second = (section.heading.line for section in sections[:2])
            yield Problem(
                f"The section {name} is there twice.",
                f"The first is on line {first}. Merge them into one.",
                second,
            )
        else:
            yield Problem(f"The section {name} is missing.", *_remedy(state, key))


def _remedy(state: StateFile, key: str) -> tuple[str, int]:
    from lts_ci.protocol.near_misses import near_miss, remedy

    if miss := near_miss(state, key):
        return remedy(miss, key), miss.line
    names = SECTIONS[key]
    return (
        f"Add `## {names.zh}` or `## {names.en}`, or run `lts check --fix`. It may stay empty.",
        state.frontmatter.closing_line,
    )


RULE = Rule(
    "sections",
    "error",
    summary="A core section is missing, or there twice.",
    why="Whoever resumes looks for each kind of fact in one place.\n"
    "Order is free.\n"
    "A section may be empty.\n"
    "A heading may carry numbering, emphasis, emoji or a translation.",
    before="## Current state\n\n## Key decisions",
    after="## Current state\n\n## Constraints\n\n## Key decisions",
    on_state=check,
)
