"""`lts leftover`."""

from lts_ci.api import leftovers
from lts_ci.cli.parser import Args, Parser
from lts_ci.report.output import print_json, say, show
from lts_ci.report.tables import print_table
from lts_ci.report.tasks import count

_REF = "3f9c2a71/leftover-2"


def add_leftover(parser: Parser) -> None:
    parser.examples("lts leftover list", f"lts leftover restore {_REF}")
    command = parser.command("list", "list the repository's leftovers, or a task's")
    command.add_argument("--task", metavar="ID")
    command.runs(_list, "lts leftover list", "lts leftover list --task 3f9c2a71 --json")

    command = parser.command("show", "show what a leftover holds")
    command.add_argument("ref", metavar="REF", help="the ref, or the end of it")
    command.runs(_show, f"lts leftover show {_REF}")

    command = parser.command("restore", "put a leftover's files back, after saving what is there")
    command.add_argument("ref", metavar="REF", help="the ref, or the end of it")
    command.add_argument("paths", nargs="*", metavar="PATH", help="default: the files it changed")
    command.add_argument("--staged", action="store_true", help="take the versions that were staged")
    command.runs(
        _restore, f"lts leftover restore {_REF}", f"lts leftover restore {_REF} src/app.py"
    )

    command = parser.command("prune", "delete leftovers")
    command.add_argument("--older-than", metavar="AGE", help="such as 30d, 12h or 2w")
    command.add_argument("--task", metavar="ID")
    command.add_argument("--yes", action="store_true", help="delete; without it, only list")
    command.runs(_prune, "lts leftover prune --older-than 30d --yes")


def _list(args: Args) -> int:
    _print(args, leftovers.list_leftovers(".", args.task))
    return 0


def _show(args: Args) -> int:
    leftover, held = leftovers.show_leftover(".", args.ref)
    lines = [
        f"{leftover.ref} ({leftover.commit[:12]}, {leftover.created})",
        *(f"  {change.status} {change.path}" for change in held.files),
        *(f"  {change.status} {change.path} (staged)" for change in held.staged),
        *(f"  Undoes the restore of {path}" for path in held.undoes),
        f"Read it with `git show --first-parent {leftover.ref}`.",
    ]
    show(args.json, leftover._asdict() | held._asdict(), lines)
    return 0


def _restore(args: Args) -> int:
    restored = leftovers.restore_leftover(".", args.ref, args.paths, args.staged)
    lines = [f"  {change.status} {change.path}" for change in restored.files]
    if restored.undo:
        lines.append(f"Restored {count(len(lines), 'file')} in {restored.directory}.")
        lines.append(f"Undo it with `lts leftover restore {restored.undo}`.")
    show(
        args.json, restored, lines or ["The files to restore are already as the leftover has them."]
    )
    return 0


def _prune(args: Args) -> int:
    chosen = leftovers.prune_leftovers(".", args.older_than, args.task, args.yes)
    _print(args, chosen, deleted=args.yes)
    if chosen and not args.json:
        number = count(len(chosen), "leftover")
        say(f"Deleted {number}." if args.yes else f"Would delete {number}; --yes does that.")
    return 0


def _print(args: Args, listed: list[leftovers.LeftoverView], **more: object) -> None:
    if args.json:
        print_json({"leftovers": listed} | more)
    elif listed:
        rows = [(each.ref, each.created, each.summary) for each in listed]
        print_table(("Ref", "Saved", "Holds"), rows)
    else:
        say("No leftovers.")
