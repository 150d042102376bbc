"""`lts status`: every piece of work in a repository. It only reads, and takes no lock."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from lts_ci.git.repo import Repo
from lts_ci.overview.model import Work as Work
from lts_ci.overview.survey import main_checkout, survey
from lts_ci.project.root import Project, bare_repo, existing
from lts_ci.project.sources import Source, Stored, WorkingTree
from lts_ci.text import count, masked

if TYPE_CHECKING:
    from lts_ci.state.listing import StateList


class Status(NamedTuple):
    """Secrets are masked."""

    tasks: list[Work]  # those that need the user come first
    notes: list[str]  # what could not be read, or is left out


def status(directory: str, remotes: bool = False, include_finished: bool = False) -> Status:
    """The same from each of a repository's worktrees. `remotes` adds what has been fetched."""
    with _opened(directory, from_main=True) as (root, repo, source):
        found = survey(root, repo, source, remotes=remotes)
        # Only now, so that git starts first.
        from lts_ci.overview.rows import rows
        from lts_ci.overview.versions import in_checkout

        tasks = rows(root, in_checkout(source), found, include_finished)
        notes = found.notes if tasks else [*found.notes, *_unnamed_carriers(source)]
    return Status(masked(tasks), masked(notes))


def _unnamed_carriers(source: Source) -> list[str]:
    """It lists the files again, so it is only for a status that would be empty."""
    with source.detecting() as wide:
        return [
            f"Not shown: {count(number, 'task file')} of {name}. `lts audit` reads such files, "
            f"and `lts init --carrier {name}` adds them here."
            for name, number in wide.detected().items()
        ]


def list_with_remotes(directory: str, include_finished: bool = False) -> "StateList":
    """`lts state list --remotes`. The tasks that are newer elsewhere follow the checkout's."""
    from lts_ci.overview.versions import in_checkout, newest
    from lts_ci.state.listing import Broken, StateList, StateSummary, tasks_in

    with _opened(directory, from_main=False) as (root, repo, source):
        found = survey(root, repo, source, remotes=True, local=False)
        newer = newest(here := in_checkout(source), found.on_refs)
        own, problems = tasks_in(source, include_finished, found.branch)
    replaced = {version.card.path for version in here if version.key in newer}
    tasks = [task for task in own if task.path not in replaced]
    for version in sorted(newer.values(), key=lambda version: -version.time):
        said, (path, ref) = version.summary, masked((version.path, version.ref))
        if said.problem:
            problems.append(Broken(f"{ref}:{path}", None, said.problem, "Fix it on that branch."))
        elif include_finished or said.status != "completed":
            texts = (said.title, said.status, said.maintainer, said.updated_at)
            title, state, maintainer, updated_at = (text or "" for text in texts)
            task = StateSummary(said.slug, path, title, state, maintainer, updated_at)
            tasks.append(task._replace(carrier=said.carrier, ref=ref))
    return StateList(tasks, problems)


@contextmanager
def _opened(directory: str, from_main: bool) -> Iterator[tuple[str, Repo | None, Source]]:
    """The root, the repository and the files. Those of a bare repository are HEAD's."""
    if bare := bare_repo(existing(directory)):
        head = bare.commit_id("HEAD")
        with Stored.commit(bare, head) if head else Stored(bare) as stored:
            yield bare.root, bare, stored
        return
    project = Project(directory)
    if (repo := project.usable_repo()) and from_main:
        repo = main_checkout(repo)
        project = Project(repo.root)
    with WorkingTree(project) as tree:
        yield project.root, repo, tree
