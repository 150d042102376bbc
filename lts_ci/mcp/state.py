"""`status`, `check` and the tools of `lts state`. A docstring is what the model reads."""

from typing import Annotated

from mcp.types import CallToolResult
from pydantic import Field

from lts_ci.api import checks, overview
from lts_ci.api.reach import Reach
from lts_ci.api.state import complete, listing, new, show, update
from lts_ci.api.state.update import Checkpoint, Guard, pairs
from lts_ci.errors import LtsError
from lts_ci.mcp.arguments import Agent, Directory, Texts
from lts_ci.mcp.results import answer
from lts_ci.report.state import list_document

Slug = Annotated[str, Field(description="Or its start. Default: the task in hand")]
Expect = Annotated[str, Field(description="The digest from show_state: refuse if it has changed")]
Maintainer = Annotated[str, Field(description="Your name: refuse if the task is someone else's")]


class StateTools:
    def __init__(self, reach: Reach) -> None:
        self._reach = reach

    def status(self, directory: Directory = "") -> CallToolResult:
        """Every task, worktree and state file here. Those that need the user come first."""
        found = overview.status(self._reach.directory(directory))
        found = found._replace(tasks=[row for row in found.tasks if self._reach.shows(row.path)])
        files: dict[str, list[str]] = {}
        for row in found.tasks:
            if row.path and row.file:
                files.setdefault(row.path, []).append(row.file)
        for place, paths in files.items():
            self._reach.files(place, paths)
        return answer(found)

    def check(self, paths: Texts = (), directory: Directory = "") -> CallToolResult:
        """Check the state files, or only `paths`. Call it after editing one by hand."""
        place = self._reach.directory(directory)
        self._reach.paths(place, paths)
        result = checks.check(place, paths)
        findings = sorted(result.checked.findings, key=lambda finding: finding.level != "error")
        self._reach.files(place, (finding.path for finding in findings))
        passed = all(finding.level != "error" for finding in findings)
        counts = {"state_files": result.counts.state_files, "skipped": result.skipped}
        return answer({"passed": passed, "findings": findings, **counts})

    def list_states(self, all: bool = False, directory: Directory = "") -> CallToolResult:
        """List the unfinished tasks, the branch's first. `all` adds completed ones."""
        place = self._reach.directory(directory)
        found = listing.list_states(place, all)
        self._reach.files(place, (task.path for task in found.tasks))
        self._reach.files(place, (problem.path for problem in found.problems))
        return answer(list_document(found))

    def show_state(self, slug: Slug = "", directory: Directory = "") -> CallToolResult:
        """A task's file, digest and findings, and what has changed since it was updated."""
        place = self._reach.directory(directory)
        self._reach.slug(place, slug)
        shown = show.show(place, slug or None)
        self._reach.files(shown.worktree or place, [shown.path])
        return answer(shown)

    def new_state(
        self,
        title: str,
        maintainer: Agent,
        goal: Annotated[str, Field(description="The goal, and what done means")] = "",
        plan: Annotated[bool, Field(description="Add a table for milestones")] = False,
        slug: Annotated[str, Field(description="Default: an issue id, or from the title")] = "",
        directory: Directory = "",
    ) -> CallToolResult:
        """Start a state file for a long task, once the user has agreed to one."""
        place = self._reach.to_write(directory)
        self._reach.paths(place, [new.folder_for(place)])
        return answer(new.create(place, title, maintainer, slug or None, goal, plan))

    def update_state(
        self,
        slug: Slug = "",
        next: Annotated[str, Field(description="The next action: it becomes the first step")] = "",
        done: Annotated[Texts, Field(description="A part of each finished step's text")] = (),
        block: Annotated[str, Field(description="Mark the task blocked, by this")] = "",
        unblock: Annotated[bool, Field(description="Lift the block, and remove its item")] = False,
        add: Annotated[Texts, Field(description="KEY=TEXT: add an item to a section")] = (),
        drop: Annotated[Texts, Field(description="KEY=TEXT: remove the item with that text")] = (),
        set: Annotated[Texts, Field(description="KEY=TEXT: replace a section; needs expect")] = (),
        milestone: Annotated[Texts, Field(description="ID=STATUS, as in M1=completed")] = (),
        evidence: Annotated[Texts, Field(description="ID=TEXT: what shows that it is done")] = (),
        status: Annotated[str, Field(description="active, blocked or completed")] = "",
        replan: Annotated[bool, Field(description="Raise plan_revision")] = False,
        plan: Annotated[bool, Field(description="Add a table for milestones")] = False,
        expect: Expect = "",
        maintainer: Maintainer = "",
        directory: Directory = "",
    ) -> CallToolResult:
        """Record a checkpoint, and get back the milestone, next step and blocker.

        KEY is a heading of the file, or goal, state, plan, constraints, decisions, routes,
        delegation, evidence, blockers or next. To add a milestone, add
        `plan=| ID | title | pending | depends on | done when | |`. A milestone is pending,
        in_progress, blocked, completed, skipped or superseded.
        """
        checkpoint = Checkpoint(
            status or None,
            additions=pairs("--add", add),
            replacements=pairs("--set", set),
            statuses=pairs("--milestone", milestone),
            evidence=pairs("--evidence", evidence),
            replan=replan,
            upgrade=plan,
            next=next or None,
            done=done,
            drops=pairs("--drop", drop),
            block=block or None,
            unblock=unblock,
        )
        guard = Guard(expect or None, maintainer or None)
        return answer(update.update(*self._locate(directory, slug), checkpoint, guard))

    def take_over_state(
        self, maintainer: Agent, expect: Expect, slug: Slug = "", directory: Directory = ""
    ) -> CallToolResult:
        """Become a task's maintainer. Tell the user first. Refused if another may be at work."""
        return answer(update.take_over(*self._locate(directory, slug), expect, maintainer))

    def complete_state(
        self,
        slug: Slug = "",
        moved_to: Annotated[Texts, Field(description="Where its decisions now are")] = (),
        nothing_to_keep: bool = False,
        retain: Annotated[str, Field(description="Why the file has to stay")] = "",
        expect: Expect = "",
        maintainer: Maintainer = "",
        directory: Directory = "",
    ) -> CallToolResult:
        """Close a finished task, with one of moved_to, nothing_to_keep and retain.

        Its file is removed unless retained; git or the attic keeps a copy.
        """
        if sum(map(bool, (moved_to, nothing_to_keep, retain))) != 1:
            hint = "Give exactly one of moved_to, nothing_to_keep and retain."
            raise LtsError("usage", "Say what becomes of the task's decisions.", hint)
        place, path = self._locate(directory, slug, closing=True)
        guard = Guard(expect or None, maintainer or None)
        if retain:
            kept = complete.retain(place, path, retain, guard)
            return answer(kept._asdict() | {"deleted": False})
        self._reach.paths(place, (each for each in moved_to if "://" not in each))
        return answer(complete.complete(place, path, moved_to, guard)._asdict() | {"deleted": True})

    def _locate(self, directory: str, slug: str, closing: bool = False) -> tuple[str, str]:
        place = self._reach.to_write(directory)
        return place, self._reach.state(place, slug or None, closing)
