"""Which file a SLUG means, and reading it."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager

from lts_ci.checks.reading import read_content, text_of
from lts_ci.errors import LtsError, Refusal
from lts_ci.project.root import Project, existing
from lts_ci.project.sources import WorkingTree
from lts_ci.protocol.draft import Draft
from lts_ci.protocol.fields import VERSIONS
from lts_ci.protocol.frontmatter import FormatError, decode, parse_frontmatter
from lts_ci.state.slugs import folded, slug_of
from lts_ci.text import listed


@contextmanager
def state_file(
    directory: str, slug: str | None, closing: bool = False
) -> Iterator[tuple[WorkingTree, str]]:
    """The project's files, and the path of the one that `slug` names."""
    with WorkingTree(Project(existing(directory)), with_diff=True) as tree:
        yield tree, named_or_default(tree, slug, closing)


def named_or_default(tree: WorkingTree, slug: str | None, closing: bool = False) -> str:
    """With `closing`, a task that is marked completed and not retained may be the default too."""
    return _default(tree, closing) if slug is None else locate(tree, slug)


def locate(tree: WorkingTree, slug: str) -> str:
    """The path from the root. A path may be typed from here, or from the root as `list` has it."""
    if "/" in slug or slug.endswith(".md"):
        for path in (tree.project.relative(slug), posixpath.normpath(slug)):
            full = tree.project.absolute(path)
            if os.path.isfile(full) or os.path.islink(full):
                _refuse_carrier(tree, path)
                return path
    name = slug.removesuffix(".md")
    slugs = {path: slug_of(path) for path in state_paths(tree)}
    matches = [path for path in slugs if slugs[path] == name]
    matches = matches or [path for path in slugs if folded(slugs[path]) == folded(name)]
    if name == slug and slug:  # with `.md`, the name is whole
        matches = matches or [
            path for path in slugs if folded(slugs[path]).startswith(folded(name))
        ]
    if len(matches) > 1:
        message = f"{slug} fits {len(matches)} files: {listed(matches)}."
        raise Refusal("ambiguous", message, "Give the path of the one you mean.")
    if not matches:
        from difflib import get_close_matches

        for path in tree.paths:
            if (carrier := tree.carrier_of(path)) and carrier.slug(path) == name:
                _refuse_carrier(tree, path)
        nearest = "".join(f"Did you mean {n}? " for n in get_close_matches(name, slugs.values(), 1))
        hint = f"{nearest}`lts state list --all` shows the tasks."
        raise LtsError("not-found", f"There is no task {slug}.", hint)
    return matches[0]


def _default(tree: WorkingTree, closing: bool) -> str:
    from lts_ci.state.in_hand import task_in_hand
    from lts_ci.state.listing import tasks_in

    listing = tasks_in(tree, closing, tree.project.branch())
    ours = [task for task in listing.tasks if tree.config.is_state_path(task.path)]
    ours = [task for task in ours if task.status != "completed" or not _is_kept(tree, task.path)]
    if found := task_in_hand(tree.project, listing._replace(tasks=ours)):
        return found.task.path
    broken = [each.path for each in listing.problems if tree.config.is_state_path(each.path)]
    paths = list(dict.fromkeys([*(task.path for task in ours), *broken]))
    if len(paths) == 1:
        return paths[0]
    if not paths:
        hint = "Start one with `lts state new`, or name a finished one."
        raise LtsError("not-found", "There is no unfinished task.", hint)
    message = f"There are {len(paths)} unfinished tasks: {listed(list(map(slug_of, paths)))}."
    raise Refusal("ambiguous", message, "Name the one you mean.")


def _refuse_carrier(tree: WorkingTree, path: str) -> None:
    if carrier := tree.config.carrier_around(path):
        message = f"{path} belongs to the carrier `{carrier.name}`, and is no state file."
        raise Refusal(
            "carrier", message, "Edit it as its own tool does. A task needs no --state for that."
        )


def _is_kept(tree: WorkingTree, path: str) -> bool:
    return bool(parse_frontmatter(decode(read_bytes(tree, path))).fields.get("retained_reason"))


def state_paths(tree: WorkingTree) -> list[str]:
    return [path for path in tree.paths if tree.config.is_state_path(path)]


def read_bytes(tree: WorkingTree, path: str) -> bytes:
    """Refuses what is not text of a bounded size."""
    try:
        content = read_content(tree, path)
        if content is None:
            hint = "It may have just been completed. See `lts state list`."
            raise LtsError("not-found", f"{path} is no longer there.", hint)
        text_of(content)
    except FormatError as error:
        raise _broken(path, error) from None
    return content.data or b""


def open_draft(path: str, data: bytes) -> Draft:
    try:
        draft = Draft(path, data)
    except FormatError as error:
        raise _broken(path, error) from None
    if draft.state.version not in VERSIONS:
        message = f"{path}: `protocol_version` is not one of {', '.join(VERSIONS)}."
        raise Refusal("invalid", message, "Correct it by hand, or upgrade lts-ci.")
    return draft


def _broken(path: str, error: FormatError) -> Refusal:
    return Refusal("invalid", f"{path}:{error.line}: {error.message}", error.hint)
