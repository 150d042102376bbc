"""A cache's file is deleted only if its tool can be shown to have written it."""

import base64
import hashlib
import json
import os
import shutil
import sys
import time

import pytest

from tests.tasks.support import attic_files

MARK = "node_modules/.package-lock.json"
PACKAGE = ("node_modules/x/package.json", "node_modules/x/index.js")


def write(task, *names):
    for name in names:
        task.write(name, name)
    time.sleep(0.02)  # a tick of the file system's clock


def copy_in(task, *names):
    """As `cp -p`, `tar x` and `rsync -a` do."""
    write(task, *names)
    for name in names:
        os.utime(task.path / name, (1e9, 1e9))


def kept(task):
    ended = task.end("--remove-dirty")
    assert ended["removed"]
    return attic_files(ended) if ended["attic"] else set()


@pytest.fixture
def site(task):
    task.run(sys.executable, "-m", "venv", "--without-pip", "ignored/env")
    [packages] = (task.path / "ignored/env/lib").glob("*/site-packages")
    return str(packages.relative_to(task.path))


def test_without_a_mark_no_install_is_shown(task):
    task.commit({"package.json": "{}"})
    write(task, PACKAGE[0], "node_modules/.vite/deps/a.js")
    copy_in(task, PACKAGE[1])
    assert kept(task) == set(PACKAGE)


def test_a_mark_that_was_copied_in_shows_no_install(task):
    write(task, *PACKAGE)
    copy_in(task, MARK)
    assert kept(task) == set(PACKAGE)


@pytest.mark.parametrize("edit", [write, copy_in])
@pytest.mark.parametrize("mark", [MARK, "node_modules/.yarn-integrity"])
def test_what_comes_after_the_install_is_kept(task, mark, edit):
    write(task, *PACKAGE, mark)
    edited = {PACKAGE[1], "node_modules/own/package.json", "node_modules/.bin/deploy"}
    edited |= {"node_modules/.cache-notes", "node_modules/.tmp.js"}
    edit(task, *edited)
    assert kept(task) == edited


def test_a_back_dated_edit_survives_a_later_install(task):
    write(task, *PACKAGE, MARK)
    edited = {PACKAGE[1], "node_modules/own/package.json", "node_modules/.cache/notes.md"}
    copy_in(task, *edited)
    write(task, MARK)
    assert kept(task) == edited


def test_yarns_old_times_are_no_edit_and_a_workspace_shares_the_mark(task):
    task.commit({"web/package.json": "{}"})
    copy_in(task, *PACKAGE, "web/node_modules/y/package.json")
    write(task, "node_modules/.yarn-integrity")
    assert kept(task) == set()


def test_pnpms_store_proves_a_file_whatever_its_times(task, tmp_path):
    task.write("node_modules/.modules.yaml", json.dumps({"storeDir": str(tmp_path)}))
    copy_in(task, *PACKAGE)
    name = hashlib.sha512(PACKAGE[0].encode()).hexdigest()
    (tmp_path / "files" / name[:2]).mkdir(parents=True)
    os.link(task.path / PACKAGE[0], tmp_path / "files" / name[:2] / name[2:])
    assert kept(task) == {PACKAGE[1]}


@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
def test_a_real_install_is_deleted_but_for_its_edit(task):
    manifest = {"name": "x", "version": "1.0.0", "bin": "cli.js"}
    task.write("lib/package.json", json.dumps(manifest))
    task.commit({"package.json": "{}", "lib/cli.js": "#!/usr/bin/env node\n"})
    task.run("npm", "install", "--offline", "--no-audit", "--install-links", "./lib")
    copy_in(task, "node_modules/x/util.py")
    assert kept(task) == {"node_modules/x/util.py"}


def test_a_record_decides_by_content(task, site):
    names = [f"{site}/same.py", f"{site}/edited.py"]
    digest = base64.urlsafe_b64encode(hashlib.sha256(names[0].encode()).digest()).decode()
    rows = [f"{name},sha256={digest.rstrip('=')},1" for name in ("same.py", "edited.py")]
    copy_in(task, *names, f"{site}/unhashed.py")
    task.write(
        f"{site}/a.dist-info/RECORD", "\n".join([*rows, "unhashed.py,,", "a.dist-info/RECORD,,"])
    )
    assert kept(task) == {names[1], f"{site}/unhashed.py"}


def test_an_environments_edited_scripts_are_kept(task, site):
    task.run("sh", "-c", "echo 'export MODE=dev' >> ignored/env/bin/activate")
    copy_in(task, "ignored/env/bin/activate.fish")
    write(task, "ignored/env/bin/activate.local")
    assert kept(task) == {f"ignored/env/bin/activate{end}" for end in ("", ".fish", ".local")}


def test_what_was_copied_into_a_tagged_cache_is_kept(task):
    task.write("ignored/CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n")
    write(task, "ignored/built.o")
    copy_in(task, "ignored/results.csv")
    assert kept(task) == {"ignored/results.csv"}


def test_what_is_older_than_its_cache_is_kept(task):
    tag = "Signature: 8a477f597d28d172789f06886806bc55"
    package = ("package.json", "index.js")
    write(task, "ignored/results/run.csv", "ignored/out/run.csv", "ignored/.mypy_cache/a.json")
    write(task, *(f"ignored/{lib}/{name}" for lib in ("lib", "@own/lib") for name in package))
    time.sleep(1.1)
    for folder in ("target", "out", ".mypy_cache"):
        task.write(f"ignored/{folder}/CACHEDIR.TAG", tag)
    write(task, *PACKAGE, MARK)
    task.run("mv", "ignored/results", "ignored/target")
    task.run("mv", "ignored/lib", "ignored/@own", "node_modules")
    moved = {f"node_modules/{lib}/{name}" for lib in ("lib", "@own/lib") for name in package}
    assert kept(task) == {"ignored/target/results/run.csv", "ignored/out/run.csv", *moved}
