"""`lts audit`."""

import sys
from typing import TextIO

from lts_ci.api.audit import Options, audit_all
from lts_ci.cli.checks import add_format_options, deliver
from lts_ci.cli.parser import Args, Parser
from lts_ci.report.audit import as_report, progress_bar


def add_audit(parser: Parser) -> None:
    parser.add_argument("directories", nargs="*", metavar="DIR", help="default: here")
    parser.add_argument("--remotes", action="store_true", help="fetched branches and handoffs too")
    parser.add_argument(
        "--all", action="store_true", help="count every commit, not the last 1,000; cut no list"
    )
    add_format_options(parser, "html")
    parser.runs(
        _audit,
        "lts audit",
        "lts audit ../shop ../billing.git --all",
        "lts audit --remotes --format html --output board.html",
    )


def _audit(args: Args) -> int:
    options = Options(args.all, args.remotes, details=args.format == "html")
    if sys.stderr.isatty() and not args.json and args.format != "json":
        options = options._replace(track=progress_bar)
    audits = audit_all(args.directories or ["."], options)

    def on_terminal(stream: TextIO) -> None:
        from lts_ci.report.audit_screen import write_screen

        write_screen(audits, args.all, stream)

    return deliver(args, as_report(audits, args.all), on_terminal)
