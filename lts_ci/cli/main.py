"""The entry point, where errors are caught. It imports next to nothing."""

import _signal  # type: ignore[import-not-found]  # `signal` would first load `enum`
import atexit
import gc
import io
import os
import sys

from lts_ci import __version__
from lts_ci.errors import LtsError


def main() -> None:
    _use_utf8()
    # A caller may have left it ignored, and then a git that fails reads as one that passed.
    if hasattr(_signal, "SIGCHLD"):
        _signal.signal(_signal.SIGCHLD, _signal.SIG_DFL)
    # With PYTHONPATH=. a repository's own yaml.py or git.py would run inside its hooks.
    sys.path[:] = [path for path in sys.path if not _is_checkout_path(path)]
    # Modules are never garbage. Searching them as they load would take 5 ms.
    gc.set_threshold(100_000)
    statuses: list[int] = []
    atexit.register(_leave_at_once, statuses)  # first, so that it runs after every library's
    statuses.append(run(sys.argv[1:]))
    sys.exit(statuses[0])


def run(argv: list[str]) -> int:
    try:
        code = _dispatch(argv)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if os.environ.get("LTS_DEBUG") and not isinstance(error, LtsError):
            raise
        from lts_ci.api.errors import explain_error
        from lts_ci.report.output import show_error

        own_words = argv[: argv.index("--")] if "--" in argv else argv
        line = " ".join(own_words).replace("=", " ")
        as_json = "--json" in own_words or ("--format json" in line and "--output" not in line)
        return show_error(explain_error(".", error), as_json)
    return code


def _leave_at_once(statuses: list[int]) -> None:
    """Python would next free every object one by one, which only takes time."""
    for status in statuses:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            try:
                stream.flush()
            except (OSError, ValueError):  # `run` has told of it, if it could
                status = status or 2
        os._exit(status)


def _dispatch(argv: list[str]) -> int:
    if argv == ["--version"]:
        print(f"lts {__version__}")
        return 0
    if argv[:2] == ["turn", "end"] or (argv[:1], argv[2:3]) == (["host"], ["turn-end"]):
        from lts_ci.api.head_start import start_scanning, stop_scanning

        start_scanning(".")
        try:
            return _run_command(argv)
        finally:
            stop_scanning()
    if argv[:2] == ["hook", "pre-commit"]:
        from lts_ci.api.idle import commit_is_unwatched

        if all(word.startswith("--only=") for word in argv[2:]) and commit_is_unwatched():
            return 0
    return _run_command(argv)


def _run_command(argv: list[str]) -> int:
    if _command_in(argv) == "host" and {"-h", "--help"}.isdisjoint(argv):
        from lts_ci.cli.host import answer_hook

        return answer_hook(argv)
    from lts_ci.cli.commands import dispatch

    return dispatch(argv, _command_in(argv))


def _command_in(argv: list[str]) -> str | None:
    words = iter(argv)
    for word in words:
        if word == "-C":
            next(words, None)
        elif word != "--json":
            return word
    return None


def _use_utf8() -> None:
    """File names and arguments can only be switched to UTF-8 by starting again."""
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-Xutf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _is_checkout_path(path: str) -> bool:
    """Packages installed in a checkout's own virtual environment are not the checkout's."""
    try:
        here = os.getcwd()
    except OSError:
        return False
    in_checkout = f"{os.path.abspath(path)}{os.sep}".startswith(f"{here}{os.sep}")
    from_variable = path in map(os.path.abspath, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return in_checkout and from_variable and "site-packages" not in path
