"""A row of `lts status`."""

from typing import NamedTuple


class Milestones(NamedTuple):
    completed: int
    total: int  # without those that were skipped or superseded


class Work(NamedTuple):
    name: str
    title: str | None
    agent: str | None
    id: str | None  # None where lts did not open it
    branch: str | None
    path: str | None  # the directory that it is done in; None on a ref
    activity: str
    has_conflicts: bool  # also where `blocked` is the activity
    blocker: str | None
    next: str | None
    milestones: Milestones | None
    ahead: int | None
    behind: int | None
    changed_files: int | None
    last_active: str | None
    overlaps: list[str]
    verify: str | None
    target: str | None
    file: str | None  # its state file, from the root
    status: str | None  # the file's
    carrier: str | None
    ref: str | None  # where the file was read, if not on disk
    problem: str | None  # why the file cannot be read
    handed_off: str | None  # the remote
    landed_elsewhere: bool  # what it handed off has landed from another clone
