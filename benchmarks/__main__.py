"""`nox -s bench -- [--scale 10] [NAME...]`: prints a Markdown table."""

import argparse
import os
import shutil
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks import mcp_tools
from benchmarks.surveys import SURVEYS, Survey
from benchmarks.targets import CASES, Case
from benchmarks.timing import medians, peak_megabytes, run

_TARGETS = """\
| | Work | lts | Peak | Beside | Its time | Its peak | Its time ÷ ours | Target |
|---|---|--:|--:|---|--:|--:|--:|---|
"""
_SURVEYS = """
| Input | Command | Time | Peak |
|---|---|--:|--:|
"""
_GIT_CONFIG = """\
[user]
name = Bench
email = bench@example.com
[gc]
auto = 0
[maintenance]
auto = false
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="cases, or the start of their names")
    parser.add_argument("--scale", type=float, default=1, help="multiply each input's size")
    options = parser.parse_args()
    wanted = tuple(options.names) or ""
    for header, cases, measure in (
        (_TARGETS, CASES, _compare),
        (_SURVEYS, SURVEYS, _survey),
        (mcp_tools.HEADER, mcp_tools.CASES, mcp_tools.measure),
    ):
        chosen = [case for case in cases if case.name.startswith(wanted)]
        print(header if chosen else "", end="")
        for case in chosen:
            with tempfile.TemporaryDirectory() as folder:
                _seal(Path(folder) / "home")
                (work := Path(folder) / "work").mkdir()
                measure(case, work, max(1, round(case.size * options.scale)))


def _seal(home: Path) -> None:
    """A private home, with LTS_HOME at its default there, as users have it."""
    home.mkdir()
    (home / ".gitconfig").write_text(_GIT_CONFIG)
    for name in list(os.environ):
        if name.startswith(("GIT", "CI", "LTS_", "PRE_COMMIT", "PYTHON", "XDG_")):
            del os.environ[name]
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    os.environ.update(HOME=str(home), GIT_CONFIG_NOSYSTEM="1", PATH=path)


def _survey(survey: Survey, folder: Path, size: int) -> None:
    work = survey.work.format(size)
    for command in survey.make(folder, size):
        [time], peak = medians([command], runs=3), peak_megabytes(command)
        print(f"| {work} | {command.label} | {time:,.0f} ms | {peak:.0f} MB |", flush=True)
        work = ""


def _compare(case: Case, folder: Path, size: int) -> None:
    work = case.work.format(size)
    if missing := next((name for name in (case.needs or "").split() if not _has(name)), None):
        print(f"| {case.name} | {work} | | | not run: `{missing}` is not installed | | | | |")
        return
    with ExitStack() as stack:
        commands = []
        for command in case.make(folder, size):
            stack.callback(command.at_end)
            commands.append(command)
        peers = commands[1:]
        our_time, *peer_times = medians(commands, case.runs)
        peak, *peer_peaks = map(peak_megabytes, commands)
    if case.peer_size:
        peer_times[0] *= size / case.peer_size
    row = f"| {case.name} | {work} | {_ms(our_time)} | {peak:.0f} MB |"
    verdict = ""
    if case.target:
        is_met = case.target.holds(our_time, peer_times[0])
        verdict = f"{case.target.text}: {'met' if is_met else 'missed'}"
    if not peers:
        print(f"{row} | | | | |", flush=True)
    for peer, time, its_peak in zip(peers, peer_times, peer_peaks, strict=True):
        beside = f"{peer.label} | {_ms(time)} | {its_peak:.0f} MB | {time / our_time:.2f}"
        print(f"{row} {beside} | {verdict} |", flush=True)
        row, verdict = "| | | | |", ""


def _has(program: str) -> bool:
    return bool(shutil.which(program)) or program in run(
        Path(), "git", "version", "--build-options"
    )


def _ms(time: float) -> str:
    return f"{time:,.{int(time < 20)}f} ms"


main()
