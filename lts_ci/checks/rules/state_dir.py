from lts_ci.checks.model import Context, Problem, Problems, Rule


def check(context: Context) -> Problems:
    if context.paths is not context.source.paths:
        return
    for path, target in context.source.indirect_dirs().items():
        if target:
            message = f"The state files are in {target}, which the settings do not name."
            hint = "Add that folder to `state.dirs` and run `lts init`. The link can stay."
        else:
            message = "The state files here are outside this repository, so they were not checked."
            hint = (
                "Keep them in the repository, or stop tracking this link or submodule. If they "
                'are checked elsewhere, set `rules.state-dir = "off"`.'
            )
        yield Problem(message, hint, path=path)
    for path, target in context.source.indirect_carriers().items():
        if target:
            message = f"A carrier's files are behind this link, in {target}, and were not checked."
            hint = "Give the carrier's `files` and `folder` by that path. The link can stay."
        else:
            message = "A carrier's files here are outside this repository, and were not checked."
            hint = (
                "Keep them in the repository. If there are none, or they are checked elsewhere, "
                "add this path to `state.exclude`."
            )
        yield Problem(message, hint, path=path)


RULE = Rule(
    "state-dir",
    "error",
    summary="A committed state directory or carrier is a submodule, or a link to another folder.",
    why="No commit holds the files of a submodule or of a link out of the repository, so the CI "
    "gate cannot read them.\n"
    "The gates follow a link inside the repository, but git does not: its files get no merge "
    "driver, and a checkout without links has no tasks.\n"
    "A link to a folder that `state.dirs` names passes.\n"
    "A carrier's link passes only if the carrier also has the files by their own paths.",
    before="ln -s docs/state .long-task-state",
    after='[state]\ndirs = ["docs/state"]',
    on_project=check,
)
