"""Task files of other tools: say which are here, and name them in the settings."""

from collections.abc import Sequence
from contextlib import suppress

from lts_ci.errors import LtsError
from lts_ci.install import toml_edit
from lts_ci.install.plan import SetupPlan
from lts_ci.project.carriers import presets
from lts_ci.project.root import Project
from lts_ci.project.settings import CONFIG_FILE, load_config
from lts_ci.project.sources import WorkingTree
from lts_ci.text import count


def add_carrier(plan: SetupPlan, name: str) -> None:
    table = {"preset": name}
    with plan.part(CONFIG_FILE, toml_edit.add("", "carrier", None, table)):
        if name not in (carrier.name for carrier in load_config(plan.repo.root).carriers):
            path, text = plan.open(CONFIG_FILE)
            plan.rewrite(path, toml_edit.add(text, "carrier", None, table), f"the carrier {name}")
            finished = ", and `lts ci` fails on a finished task left among the open ones"
            plan.note(
                f"Files of {name} are checked for secrets and syntax"
                f"{finished if presets()[name].archive else ''}. A commit of them alone "
                f"passes, unless you add `progress_only = true` in {CONFIG_FILE}."
            )


def note_carriers(plan: SetupPlan, added: Sequence[str]) -> None:
    # Bad settings are already a step to do, from the merge driver.
    with (
        suppress(LtsError),
        WorkingTree(Project(plan.repo.root)) as tree,
        tree.detecting() as source,
    ):
        for name, number in source.detected().items():
            if name not in added:
                plan.note(
                    f"Found {count(number, 'task file')} of {name}. To have hooks and CI check "
                    f"such files, run `lts init --carrier {name}`."
                )
