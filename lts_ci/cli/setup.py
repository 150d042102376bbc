"""`lts init`, `lts uninstall`, `lts doctor` and `lts completion`."""

import sys
from functools import partial

from lts_ci.api import setup
from lts_ci.api.chat import HOST_NAMES
from lts_ci.cli.parser import Args, Parser
from lts_ci.report.output import print_json, show
from lts_ci.report.setup import doctor_document, doctor_lines, setup_lines


def add_init(parser: Parser) -> None:
    repeatable = partial(parser.add_argument, action="append", default=[])
    repeatable("--host", choices=HOST_NAMES, help="add this host's hooks, and the skill")
    parser.add_argument("--mcp", action="store_true", help="register `lts mcp` with each --host")
    repeatable("--ci", choices=setup.CI_SERVICES, help="add the CI gate to the pipeline")
    parser.add_argument(
        "--changed-only", action="store_true", help="have each --ci job fail only on touched files"
    )
    parser.add_argument("--nox", action="store_true", help="add an `audit` session to noxfile.py")
    repeatable("--probe", metavar="FILE", help="add the probe to this instruction file")
    repeatable("--carrier", metavar="NAME", help="check this tool's task files, as in `openspec`")
    parser.add_argument("--source", metavar="URL", help="where CI and nox install lts-ci from")
    parser.add_argument("--dry-run", action="store_true", help="only list what would change")
    parser.runs(
        _init,
        "lts init",
        "lts init --host claude --host codex --mcp --probe AGENTS.md --dry-run",
        "lts init --ci github --nox --source git+https://example.com/tools/lts-ci@v0.2.0",
    )


def add_uninstall(parser: Parser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="only list what would change")
    parser.add_argument("--all", action="store_true", help="also what other clones committed")
    parser.runs(_uninstall, "lts uninstall", "lts uninstall --all --dry-run")


def add_doctor(parser: Parser) -> None:
    parser.runs(_doctor, "lts doctor", "lts doctor --json")


def add_completion(parser: Parser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"))
    parser.runs(
        _completion,
        'eval "$(lts completion bash)"    # in ~/.bashrc',
        'eval "$(lts completion zsh)"     # in ~/.zshrc, after compinit',
        "lts completion fish > ~/.config/fish/completions/lts.fish",
    )


def _completion(args: Args) -> int:
    from argcomplete.shell_integration import shellcode

    script = shellcode(["lts"], shell=args.shell)
    if args.json:
        print_json({"shell": args.shell, "script": script})
    else:
        sys.stdout.write(script)
    return 0


def _init(args: Args) -> int:
    result = setup.init(
        ".",
        hosts=args.host,
        ci=args.ci,
        nox=args.nox,
        probes=args.probe,
        source=args.source,
        mcp=args.mcp,
        carriers=args.carrier,
        changed_only=args.changed_only,
        dry_run=args.dry_run,
    )
    done = (
        "Set up. `lts doctor` checks it." if result.changes else "Already set up: nothing changed."
    )
    show(args.json, result, setup_lines(result, done))
    return int(bool(result.todo))


def _uninstall(args: Args) -> int:
    result = setup.uninstall(".", args.dry_run, args.all)
    done = "Uninstalled. State files and tasks stay." if result.changes else "Nothing to take back."
    show(args.json, result, setup_lines(result, done))
    return int(bool(result.todo))


def _doctor(args: Args) -> int:
    checks = setup.doctor(".")
    faults = sum(check.status == "fault" for check in checks)
    show(args.json, doctor_document(checks), doctor_lines(checks, faults))
    return int(faults > 0)
