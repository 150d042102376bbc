"""`lts task path`, `list`, `show`, `rename`, `end`, `prune` and `recover`."""

import os
import sys

from lts_ci.api import tasks
from lts_ci.cli.parser import Args
from lts_ci.report import tasks as words
from lts_ci.report.output import print_json, say, show
from lts_ci.report.tables import print_card, print_table


def path(args: Args) -> int:
    place = tasks.task_path(".", args.id)
    if args.json:
        print_json({"path": place})
    else:
        sys.stdout.buffer.write(os.fsencode(f"{place}\n"))
    return 0


def list_(args: Args) -> int:
    listed = tasks.list_tasks(args.all)
    if args.json:
        print_json({"tasks": [task._asdict() | progress._asdict() for task, progress in listed]})
    elif listed:
        rows = [
            (t.id, t.name, t.agent, t.status, words.progress_words(t, p), len(p.leftovers), t.title)
            for t, p in listed
        ]
        print_table(("ID", "Name", "Agent", "Status", "Branch", "Leftovers", "Title"), rows)
    else:
        say("No tasks. Open one with `lts task open --agent NAME`.")
    return 0


def show_(args: Args) -> int:
    task, progress = tasks.show_task(".", args.id)
    if args.json:
        print_json(task._asdict() | progress._asdict())
        return 0
    keys = (
        "name",
        "title",
        "agent",
        "status",
        "problem",
        "mode",
        "directory",
        "path",
        "target",
        "attic",
    )
    facts = [(key.capitalize(), value) for key in keys if (value := getattr(task, key))]
    if task.branch:
        facts.append(("Branch", f"{task.branch} ({words.progress_words(task, progress)})"))
    print_card(f"Task {task.id}", facts + [("Leftover", ref) for ref in progress.leftovers])
    return 0


def rename(args: Args) -> int:
    task = tasks.rename_task(".", args.id, args.title)
    show(args.json, task, [f"Task {task.id} is renamed."])
    return 0


def end(args: Args) -> int:
    task, ending = tasks.end_task(".", args.id, args.remove_dirty, args.dry_run, args.timeout)
    document = words.ending_document(task, ending)
    if args.dry_run:
        planned = {"removed": False, "would_remove": ending.removed}
        show(args.json, document | planned, words.preview_lines(ending))
    else:
        show(args.json, document, words.ending_lines(task, ending))
    return 0


def prune(args: Args) -> int:
    if args.remote is not None:
        return _prune_remote(args)
    pruned = tasks.prune_tasks(args.yes)
    listed = [task._asdict() | {"items": items} for task, items in pruned]
    show(args.json, {"tasks": listed, "deleted": args.yes}, words.prune_lines(pruned, args.yes))
    return int(any(item.kind == "failed" for _, items in pruned for item in items))


def recover(args: Args) -> int:
    done = list(map(words.recovered_document, tasks.recover_tasks()))
    lines = [f"{each['task'] or each['path']}: {each['action']}: {each['detail']}" for each in done]
    show(args.json, {"recovered": done}, lines or ["Nothing needs recovery."])
    return int(any(each["action"] == "failed" for each in done))


def _prune_remote(args: Args) -> int:
    from lts_ci.api.handoff import prune_handoffs
    from lts_ci.cli.task.landing import connected

    with connected(args) as connection:
        results = prune_handoffs(".", connection, args.remote or None, args.yes)
    verb = "deleted" if args.yes else "delete"
    lines = [f"{verb if goes else 'keep':<8}{offer.name}" for offer, goes in results]
    if not all(goes for _, goes in results):
        lines.append(
            "What is kept has not landed on a branch that this clone has fetched. To drop one all "
            "the same: git push REMOTE :refs/lts/handoff/NAME"
        )
    if not args.yes and any(goes for _, goes in results):
        lines.append("Nothing was deleted; --yes does that.")
    listed = [offer._asdict() | {"delete": goes} for offer, goes in results]
    show(
        args.json,
        {"handoffs": listed, "deleted": args.yes},
        lines or ["The remote has no handoffs."],
    )
    return 0
