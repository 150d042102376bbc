"""The one query behind `status`, the audit, `state show` and `state list --remotes`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, NamedTuple

from lts_ci.git.ancestry import branch_ref
from lts_ci.git.repo import Repo
from lts_ci.git.survey import Ref, list_tips, scanning
from lts_ci.git.worktrees import Checkout, list_checkouts

if TYPE_CHECKING:
    from lts_ci.overview.measure import Measured
    from lts_ci.overview.versions import Version
    from lts_ci.project.sources import Source


class Survey(NamedTuple):
    branch: str | None  # the checkout's own
    places: list[Measured]
    in_worktrees: list[Version]
    on_refs: list[Version]
    notes: list[str]  # what could not be read


def main_checkout(repo: Repo) -> Repo:
    """The repository's main working tree. Where it has none that git can name, `repo` itself."""
    if not os.path.isfile(f"{repo.root}/.git"):
        return repo
    main = list_checkouts(repo)[0].path
    return Repo(main) if os.path.lexists(f"{main}/.git") else repo


def survey(
    root: str,
    repo: Repo | None,
    source: Source,
    *,
    remotes: bool = False,
    local: bool = True,
    detect: bool = False,
) -> Survey:
    """All the work that is not in the checkout at `root`, whose files are `source`.

    With `detect`, each preset counts as a carrier: a branch may be the first to use it.
    """
    config = source.config.with_presets() if detect else source.config
    main, *linked = list_checkouts(repo) if repo else [Checkout(root, None, None)]
    here = next((each for each in linked if each.path == root), main._replace(path=root))
    others = [each for each in linked if each != here and local]
    with scanning(each.path for each in others if os.path.lexists(f"{each.path}/.git")) as scans:
        # Only now, so that git scans while these load.
        from lts_ci.overview.measure import Measured, measure, settled
        from lts_ci.overview.places import local_places, ref_places, tasks_in
        from lts_ci.overview.versions import in_worktree, on_refs

        notes: list[str] = []
        roots = [root, *(each.path for each in others)]
        known = tasks_in(roots, repo.common_dir if repo else None, notes) if local else []
        if repo is None:
            places = local_places(known, [], {}, None)
            return Survey(None, [Measured(place) for place in places], [], [], notes)
        tips, is_bare = list_tips(repo), not os.path.lexists(f"{root}/.git")
        if is_bare:
            here = Checkout(root, repo.commit_id("HEAD"), repo.branch())
        head = tips.get(branch_ref(here.branch or ""))
        if here.commit and not head:
            head = Ref("HEAD", here.commit, 0, "", "", False)
        wanted = [*local_places(known, others, tips, head)]
        wanted += ref_places(tips, head, is_bare) if remotes else ()
        measured = measure(repo, config, wanted, scans)
    refs = [at for at in measured if at.place.ref]
    fetched = on_refs(repo, refs, source, config, notes)
    # A file that the target has too is judged by its time. Any other may be that of landed work.
    alone = {each.ref for each in fetched if each.at and each.path not in each.at.incoming}
    shown = [
        at for at in measured if not (ref := at.place.ref) or ref.is_handoff or ref.name in alone
    ]
    shown = settled(repo, config, shown)
    merged = {at.place.ref.name for at in shown if at.place.ref and at.is_merged}
    return Survey(
        here.branch,
        shown,
        [version for at in shown if at.place.is_readable for version in in_worktree(at, config)],
        [version for version in fetched if version.ref not in merged],
        notes,
    )
