"""Everything that a contributor or a pipeline runs: `nox --list`."""

import os
import shutil
import subprocess

import nox

PROJECT = nox.project.load_toml("pyproject.toml")

nox.needs_version = ">=2025.2.9"
nox.options.sessions = ["lint", "tests"]
nox.options.reuse_venv = "yes"


def install(session: nox.Session, *groups: str) -> None:
    """The package as users get it, and these dependency groups."""
    session.install(".", *nox.project.dependency_groups(PROJECT, *groups))


@nox.session
def tests(session: nox.Session) -> None:
    """Run the quick tests."""
    install(session, "test")
    session.run("pytest", "-n", "auto", *session.posargs)


@nox.session
def portable(session: nox.Session) -> None:
    """Run the tests that need nothing from POSIX, as the Windows job does."""
    install(session, "test")
    session.run("pytest", "-m", "portable", "tests/system", *session.posargs)


@nox.session
def lint(session: nox.Session) -> None:
    """Run ruff, mypy and import-linter."""
    install(session, "lint")
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    session.run("mypy", "--strict", "lts_ci")
    session.run("lint-imports")


@nox.session
def audit(session: nox.Session) -> None:
    """Audit a repository: `nox -s audit -- [DIR]`."""
    install(session)
    session.chdir(session.invoked_from)
    session.run("lts", "audit", *session.posargs)


@nox.session
def demo(session: nox.Session) -> None:
    """Show the main job on a throwaway repository."""
    install(session)
    session.run("python", "scripts/demo.py")


@nox.session
def package(session: nox.Session) -> None:
    """Run the main job with lts installed from a wheel, and from this repository's git URL."""
    install(session, "test")
    session.run("pytest", "-m", "package", "tests/test_main_job.py", *session.posargs)


@nox.session
def stress(session: nox.Session) -> None:
    """Kill commands at random moments, run 32 tasks at once, and search longer for lost work."""
    install(session, "test")
    session.run("pytest", "-m", "stress", "tests/tasks", *session.posargs)
    session.run("pytest", "tests/tasks/test_nothing_is_lost.py", env={"PROPERTY_EXAMPLES": "100"})


@nox.session
def bench(session: nox.Session) -> None:
    """Time lts beside its peers: `nox -s bench -- [--scale 10] [NAME...]`."""
    install(session, "bench")
    cache = session.cache_dir.absolute()
    packages = {"backlog": "backlog.md", "openspec": "@fission-ai/openspec", "husky": "husky"}
    for name, package in packages.items():
        if shutil.which("npm") and not (cache / name).exists():
            session.run("npm", "install", "--prefix", cache / name, package, external=True)
    if shutil.which("micromamba") and not shutil.which("jj") and not (cache / "jj").exists():
        create = ("micromamba", "create", "-qy", "-c", "conda-forge")
        session.run(*create, "-p", cache / "jj", "jujutsu", external=True)
    peers = [*(f"{cache}/{name}/node_modules/.bin" for name in packages), f"{cache}/jj/bin"]
    path = os.pathsep.join([os.environ["PATH"], *peers])
    session.run("python", "-m", "benchmarks", *session.posargs, env={"PATH": path})


@nox.session
def managers(session: nox.Session) -> None:
    """Test with the real husky, lefthook, pre-commit and prek. Needs npm and a package index."""
    install(session, "test")
    tools = {"husky": "husky@9", "husky-8": "husky@8", "lefthook": "lefthook@2"}
    for name, package in tools.items():
        prefix = session.cache_dir.absolute() / name
        session.run(
            "npm", "install", "--ignore-scripts", "--prefix", prefix, package, external=True
        )
        program = prefix / "node_modules" / ".bin" / package.partition("@")[0]
        session.run("ln", "-sf", program, f"{session.bin}/{name}", external=True)
    session.run("pytest", "-m", "managers", "tests/install", *session.posargs)


@nox.session
def hosts(session: nox.Session) -> None:
    """Test with private copies of the agent hosts, against a mock model. Needs npm."""
    install(session, "test")
    copies = session.cache_dir.absolute() / "hosts"
    packages = (
        "@anthropic-ai/claude-code@2.1.358",
        "@openai/codex@0.177.4",
        "@google/gemini-cli@0.72.0",
        "@github/copilot@1.0.102",
    )
    session.run("npm", "install", "--prefix", copies, *packages, external=True)
    sealed = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    if subprocess.run(["env", *sealed, "true"], capture_output=True).returncode:
        session.warn("There is no network namespace here: the hosts can reach more than loopback.")
        sealed = []
    tests = ["pytest", "-m", "hosts", "tests/real_hosts", *session.posargs]
    session.run(*sealed, *tests, env={"HOST_COPIES": str(copies)}, external=True)


@nox.session
def browser(session: nox.Session) -> None:
    """Test the audit's board in headless Chromium, which must be on PATH."""
    install(session, "test", "browser")
    session.run("pytest", "-m", "browser", "tests/overview", *session.posargs)


@nox.session
def picture(session: nox.Session) -> None:
    """Draw docs/audit.svg and docs/board.png from a real audit. The board needs Chromium."""
    install(session, "browser")
    session.run("python", "scripts/picture.py")
