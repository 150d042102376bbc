"""At `lts init`: say if the files that are already here would fail the CI gate."""

from collections import Counter
from contextlib import suppress

from lts_ci.checks.model import Context, Finding
from lts_ci.checks.runner import Runner
from lts_ci.errors import LtsError
from lts_ci.install import pipelines
from lts_ci.install.files import CannotEdit
from lts_ci.install.plan import SetupPlan
from lts_ci.project.settings import CONFIG_FILE, parse_config
from lts_ci.project.sources import Stored
from lts_ci.text import count


def note_failing_files(plan: SetupPlan) -> None:
    # A file that cannot be read is already a step to do.
    with suppress(LtsError, CannotEdit, OSError):
        services = [name for name in pipelines.FILES if pipelines.judges_every_file(plan, name)]
        if services and (errors := _errors(plan)):
            rules = Counter(finding.rule for finding in errors).most_common()
            tally = ", ".join(f"{number:,} {rule}" for rule, number in rules)
            options = " ".join(f"--ci {name}" for name in services)
            plan.note(
                f"The gate would fail now, on {count(len(errors), 'error')} in existing files "
                f"({tally}). Fix what `lts ci --no-history` lists once this is committed, or run "
                f"`lts init {options} --changed-only`, so that only touched files can fail it."
            )


def _errors(plan: SetupPlan) -> list[Finding]:
    """Of the files that git holds, by the settings as planned."""
    config = parse_config(plan.open(CONFIG_FILE)[1].encode(errors="surrogateescape"))
    with Stored.index(plan.repo) as source:
        template = config.probe_template
        planned = source.under(config._replace(probe_text=template and source.text(template)))
        findings = Runner(Context(planned, "ci")).files()
    # What is about to be written, such as a probe, is not in git yet.
    written = {step.path for step in plan.steps}
    return [each for each in findings if each.level == "error" and each.path not in written]
