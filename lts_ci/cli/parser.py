"""What every command's parser has: `-C`, `--json`, examples, and errors that we print."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable
from functools import cached_property, partial
from importlib import import_module
from typing import Any, NoReturn

from lts_ci.errors import LtsError

Args = argparse.Namespace
# Our help is in English. Else each of argparse's own words starts a search for a translation.
argparse._ = str  # type: ignore[attr-defined]


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # A fixed width spares every command the import that asks the terminal.
        formatter = partial(argparse.RawDescriptionHelpFormatter, width=80)
        super().__init__(formatter_class=formatter, allow_abbrev=False, **options)
        self.add_argument(
            "-C", metavar="DIR", type=_enter, default=argparse.SUPPRESS, help="run as if in DIR"
        )
        self.add_argument(
            "--json", action="store_true", default=argparse.SUPPRESS, help="print one JSON object"
        )

    def command(self, name: str, summary: str) -> Parser:
        """Add a subcommand."""
        description = f"{summary[0].upper()}{summary[1:]}."
        parser: Parser = self._commands.add_parser(name, help=summary, description=description)
        return parser

    def hide_commands(self) -> None:
        """For a parser whose description lists them."""
        self._commands.help = argparse.SUPPRESS

    def runs(self, handler: Callable[[Args], int], *examples: str, wraps: bool = False) -> None:
        """`handler` returns the exit status. With `wraps`, `args.command` is what follows `--`."""
        self.set_defaults(run=handler, wraps=wraps)
        self.examples(*examples)

    def examples(self, *lines: str) -> None:
        self.epilog = "examples:\n" + "\n".join(f"  {line}" for line in lines).replace("%", "%%")

    def parse(self, argv: list[str]) -> Args:
        """As in git, the word after an option is its value even if it starts with a dash."""
        own: list[str] = []
        parser, words = self, iter(argv)
        for word in words:
            if word == "--":
                if parser.get_default("wraps"):
                    return self.parse_args(own, Args(json=False, command=list(words)))
                return self.parse_args([*own, word, *words], Args(json=False))
            option = parser._option_string_actions.get(word)
            if option and option.nargs is None and (value := next(words, None)) is not None:
                own += [f"{word}={value}"] if value.startswith("-") else [word, value]
                continue
            own.append(word)
            if "_commands" in vars(parser):
                parser = parser._commands.choices.get(word, parser)
        return self.parse_args(own, Args(json=False, command=[]))

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """Argparse would leave a subcommand's unknown words for `lts` itself to report."""
        parsed, unknown = super().parse_known_args(args, namespace)
        if unknown:
            self.error(f"unrecognized arguments: {' '.join(unknown)}")
        return parsed, unknown

    def error(self, message: str) -> NoReturn:
        raise LtsError("usage", f"{self.prog}: {message}", f"See `{self.prog} --help`.")

    @cached_property
    def _commands(self) -> Any:
        return self.add_subparsers(metavar="COMMAND", required=True, prog=self.prog)


def lazily(module: str, handler: str) -> Callable[[Args], int]:
    """A handler in `lts_ci.cli` whose module is loaded only when its command runs."""
    return lambda args: int(getattr(import_module(f"lts_ci.cli.{module}"), handler)(args))


def _enter(directory: str) -> str:
    try:
        os.chdir(directory or ".")
    except OSError as error:
        message = f"Cannot change to {directory}: {error.strerror}."
        raise LtsError("not-found", message, "Check the path after -C.") from None
    return directory
