"""Write the generated part of docs/rules.md from the rules. With --check, only compare."""

import sys
from pathlib import Path

from lts_ci.checks.model import Rule
from lts_ci.checks.rules import RULES

PAGE = Path(__file__).parent.parent / "docs" / "rules.md"
MARKER = "<!-- The rest of this page is written by scripts/write_rules_page.py. -->\n"


def row(rule: Rule) -> str:
    return f"| [`{rule.id}`](#{rule.id}) | {rule.level} | {rule.summary} |\n"


def section(rule: Rule) -> str:
    """The first line of `why` is the reason. Each further line is a condition, and a bullet."""
    reason, *conditions = rule.why.split("\n")
    bullets = "".join(f"\n- {condition}" for condition in conditions)
    body = f"{reason}\n{bullets}".rstrip()
    return (
        f"\n## {rule.id}\n\n{rule.summary}\n\n{body}\n\n"
        f"Before:\n\n```text\n{rule.before}\n```\n\nAfter:\n\n```text\n{rule.after}\n```\n"
    )


def main() -> None:
    old = PAGE.read_text(encoding="utf-8")
    table = "\n| Rule | Level | Finds |\n|---|---|---|\n" + "".join(map(row, RULES))
    new = old.partition(MARKER)[0] + MARKER + table + "".join(map(section, RULES))
    if "--check" not in sys.argv:
        PAGE.write_text(new, encoding="utf-8")
    elif new != old:
        sys.exit("docs/rules.md is out of date. Run scripts/write_rules_page.py.")


if __name__ == "__main__":
    main()
