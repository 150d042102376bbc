from lts_ci.checks.model import Context, File, Problem, Problems, Rule


def check(file: File, context: Context) -> Problems:
    if file.error:
        yield Problem(file.error.message, file.error.hint, file.error.line)


RULE = Rule(
    "syntax",
    "error",
    summary="The file cannot be read as a state file.",
    why="A new session finds tasks by their frontmatter, so a file that does not parse is a lost "
    "task.\n"
    "The file must be UTF-8, at most 1 MiB, and no symbolic link.\n"
    "It must have no conflict markers outside code blocks.\n"
    "The frontmatter must be valid YAML, with no repeated key or alias.\n"
    "Its limits are 64 KiB and 20 levels.\n"
    "A carrier's file needs no frontmatter, and may be JSON or YAML.",
    before="maintainer: @codex",
    after='maintainer: "@codex"',
    on_file=check,
)
