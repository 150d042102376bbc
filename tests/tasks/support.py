import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support import LTS, Checkout, state_text


class Task(Checkout):
    """A task's worktree."""

    @classmethod
    def open(cls, origin, *options, agent="codex"):
        record = origin.json("task", "open", "--agent", agent, "--yes", *options)
        task = cls(record["path"])
        task.origin, task.id, task.branch = origin, record["id"], record["branch"]
        return task

    @property
    def git_dir(self):
        return Path(self.git("rev-parse", "--absolute-git-dir"))

    def end_turn(self, **options):
        return self.json("turn", "end", **options)

    def end(self, *options, **keywords):
        return self.origin.json("task", "end", self.id, *options, **keywords)

    def turn(self, script):
        return self.origin.json("task", "run", self.id, "--", "sh", "-c", script)

    def land(self, *options, **keywords):
        return self.origin.json("task", "land", self.id, *options, **keywords)

    def refuses_to_land(self, *options):
        """The refusal's code. The target and its checkout must be as they were."""
        before = fingerprint(self.origin)
        code = self.origin.refusal("task", "land", self.id, *options)
        assert fingerprint(self.origin) == before
        assert self.git("symbolic-ref", "--short", "HEAD") == self.branch
        assert self.record()["status"] in ("ready", "blocked")
        return code

    def record(self):
        return self.origin.json("task", "show", self.id)

    def ref(self, number):
        return f"refs/archipelago/{self.id}/leftover-{number}"

    def leave_over(self, files):
        """Commit as the agent would, write `files`, and end the turn. Gives the leftover."""
        self.git("commit", "-q", "--allow-empty", "--only", "-m", "the agent's own")
        for name, content in files.items():
            self.write(name, content)
        outcome = self.end_turn()
        assert outcome["action"] == "snapshot", outcome
        return outcome["ref"]

    @contextmanager
    def running(self, script):
        """`lts task run` in the background, once `script` has run up to the end."""
        ready = self.origin.path.parent / f"ready-{time.monotonic_ns()}"
        command = [LTS, "task", "run", self.id, "--", "sh", "-c"]
        command.append(f"{script}; touch '{ready}'; exec sleep 120")
        process = subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL)
        try:
            wait_for(ready.exists)
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, 9)
            process.wait()


def hook(checkout, name, script):
    checkout.write(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def files_of(checkout, revision):
    """{path: bytes} of a commit, read by GitPython rather than by the code under test."""
    import git

    command = git.Git(checkout.path)
    raw = {"stdout_as_string": False, "strip_newline_in_stdout": False}
    records = command.ls_tree("-r", "-z", "--full-tree", revision, **raw).split(b"\0")[:-1]
    entries = [(header.split(), path) for header, path in (r.split(b"\t", 1) for r in records)]
    files = {
        os.fsdecode(path): command.get_object_data(oid.decode())[3]
        for (_, kind, oid), path in entries
        if kind == b"blob"
    }
    command.clear_cache()
    return files


def fingerprint(checkout):
    """Every byte of a checkout's files, index, HEAD and config."""
    root, git_dir = checkout.path, Path(checkout.git("rev-parse", "--absolute-git-dir"))
    files = [path for path in root.rglob("*") if ".git" not in path.relative_to(root).parts]
    files += [git_dir / name for name in ("index", "HEAD", "config")]
    contents = {path: (path.read_bytes(), path.stat().st_mode) for path in files if path.is_file()}
    return contents, checkout.git("rev-parse", "HEAD", status=None)


def reachable_content(checkout):
    """The content of every object that a ref reaches."""
    objects = checkout.git("rev-list", "--objects", "--no-object-names", "--glob=refs/*")
    return checkout.git("cat-file", "--batch", stdin=objects + "\n")


def held(outcome):
    return {each["path"]: each["reason"] for each in outcome["held_back"]}


def attic_files(ended):
    attic = Path(ended["attic"])
    return {str(path.relative_to(attic)) for path in attic.rglob("*") if path.is_file()}


def collect_garbage(repo):
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")


DECIDED = state_text({"Key decisions": "- Retry once.", "Constraints": "- Keep the v1 API."})


def last_message(repo):
    return repo.git("log", "-1", "--format=%B")


BUMP = "cd sub; echo task > f; git commit -qam task; cd ..; git commit -qam bump"


def conflict(task, command):
    task.origin.commit({"app.py": "theirs\n"})
    task.commit({"app.py": "ours\n"})
    task.end_turn()
    task.git(command, "main", status=1)


def clone(remote, name, *options):
    remote.git("clone", "-q", *options, remote.path.as_uri(), remote.path.parent / name)
    return Checkout(remote.path.parent / name)


def resume(checkout, *options):
    opened = checkout.json("task", "resume", "refunds", "--agent", "claude", "--yes", *options)
    return Checkout(opened["path"])
