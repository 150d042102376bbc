"""Which files of a cache folder a tool can be shown to have written, and so can write again.

Content decides where the installer records it. Elsewhere the ctime does, which `cp -p`, `tar` and
`rsync -a` cannot set back as they do the mtime.
"""

from __future__ import annotations

import base64
import csv
import glob
import hashlib
import os
import re
from collections.abc import Callable
from functools import cache

from lts_ci.system.folders import is_within, walk

Rebuildable = Callable[[os.DirEntry[str]], bool]

_CACHE_TAG = b"Signature: 8a477f597d28d172789f06886806bc55"
_PAUSE_SECONDS = 1  # files that are further apart were not written in one go

# What venv, virtualenv and uv write themselves: first the environment, and later its scripts.
_VENV_FILES = re.compile(
    r"pyvenv\.cfg|\.gitignore|\.lock|CACHEDIR\.TAG|lib64|bin/(?:python|pypy|𝜋thon)[\d.t]*"
    r"|lib(?:64)?/[^/]+/site-packages/_virtualenv\.(?:py|pth)"
)
_VENV_SCRIPTS = re.compile(
    r"bin/(?:(?:de)?[Aa]ctivate(?:\.(?:bat|csh|fish|nu|ps1|xsh))?|activate_this\.py|pydoc\.bat)"
)
_ACTIVATE_END = re.compile(rb"hash -r.*\s+(?:fi\s+)?\Z")

# npm, pnpm and yarn write one of these last when they install.
_PNPM_MARK, _YARN_MARKS = ".modules.yaml", (".yarn-state.yml", ".yarn-integrity")
_INSTALL_MARKS = (".package-lock.json", _PNPM_MARK, *_YARN_MARKS)
_GENERATED = re.compile(
    r"\.(?:astro|cache|prisma|tmp|vite|vite-temp|vitest)/.*"
    r"|\.package-map\.json|\.pnpm-[^/]*\.json|\.pnpm/lock\.yaml"
)
_PACKAGE = re.compile(r".*/node_modules/(?:@[^/]+/)?[^.@/][^/]*(?=/)")


def cache_at(root: str, folder: str, names: set[str]) -> Rebuildable | None:
    """If `folder`, which is below `root` and holds `names`, is a cache: the test for its files."""
    if "pyvenv.cfg" in names:
        return _virtual_environment(folder)
    if os.path.basename(folder) == "__pycache__":
        return _is_bytecode
    if os.path.basename(folder) == "node_modules":
        has_project = os.path.isfile(f"{os.path.dirname(folder)}/package.json")
        is_cache = has_project or not names.isdisjoint(_INSTALL_MARKS)
        return _node_modules(folder, _install_mark(root, folder)) if is_cache else None
    if "CACHEDIR.TAG" in names and os.path.isfile(f"{folder}/CACHEDIR.TAG"):
        with open(f"{folder}/CACHEDIR.TAG", "rb") as tag:
            if tag.read(len(_CACHE_TAG)) == _CACHE_TAG:
                return _tagged(folder, os.fstat(tag.fileno()).st_ctime)
    return None


def _tagged(folder: str, made: float) -> Rebuildable:
    """Its tool says that all of it can go. A file from before the cache was not made in it."""
    is_tagged_last = os.path.basename(folder) == ".mypy_cache"  # as its first run ends

    def is_rebuildable(file: os.DirEntry[str]) -> bool:
        stat = file.stat(follow_symlinks=False)
        is_copied_in = stat.st_mtime < made and _is_back_dated(stat)
        is_copied_in |= stat.st_ctime < made - _PAUSE_SECONDS and not is_tagged_last
        return not is_copied_in or stat.st_nlink > 1  # a link to a package manager's store

    return is_rebuildable


def _is_bytecode(file: os.DirEntry[str]) -> bool:
    return file.name.endswith((".pyc", ".nbi", ".nbc")) and "/__pycache__/" in file.path


def _virtual_environment(folder: str) -> Rebuildable:
    """Its own files as they were made, and those that are as a package's RECORD lists them."""
    listed: dict[str, tuple[str, str]] = {}
    for record in glob.glob(f"{glob.escape(folder)}/lib/*/site-packages/*.dist-info/RECORD"):
        packages = os.path.dirname(os.path.dirname(record))
        with open(record, encoding="utf-8", errors="surrogateescape", newline="") as file:
            for name, digest, *_ in (row for row in csv.reader(file) if len(row) > 1):
                listed[os.path.normpath(os.path.join(packages, name))] = digest, record
    made = os.lstat(f"{folder}/pyvenv.cfg").st_ctime
    scripts = filter(_VENV_SCRIPTS.fullmatch, glob.glob("bin/*", root_dir=folder))
    scripts_made = min((os.lstat(f"{folder}/{name}").st_ctime for name in scripts), default=0)

    def is_rebuildable(file: os.DirEntry[str]) -> bool:
        name = file.path[len(folder) + 1 :]
        if _is_bytecode(file):
            return True
        if file.path in listed:
            digest, record = listed[file.path]
            if digest:
                return _has_digest(file, digest)
            return file.path == record or _written_by(file, max(os.stat(record).st_ctime, made))
        if _VENV_FILES.fullmatch(name):
            return file.is_symlink() or name == ".lock" or _written_by(file, made + _PAUSE_SECONDS)
        if _VENV_SCRIPTS.fullmatch(name) and _written_by(file, scripts_made + _PAUSE_SECONDS):
            return name != "bin/activate" or _has_nothing_appended(file.path)
        return False

    return is_rebuildable


def _has_digest(file: os.DirEntry[str], digest: str) -> bool:
    algorithm, _, wanted = digest.partition("=")
    if algorithm not in ("sha256", "sha384", "sha512") or not file.is_file():
        return False
    found = _digest(file.path, algorithm)
    return wanted.rstrip("=") in (base64.urlsafe_b64encode(found).decode().rstrip("="), found.hex())


def _has_nothing_appended(activate: str) -> bool:
    """People add to it in the command that makes it, too soon for its times to tell."""
    with open(activate, "rb") as file:
        return bool(_ACTIVATE_END.search(file.read()))


def _install_mark(root: str, folder: str) -> str | None:
    """The newest one. A workspace's `node_modules` has its mark in that of a folder above."""
    while is_within(folder := os.path.dirname(folder), root):
        paths = (f"{folder}/node_modules/{name}" for name in _INSTALL_MARKS)
        if marks := [path for path in paths if os.path.isfile(path)]:
            return max(marks, key=os.path.getctime)
    return None


def _node_modules(folder: str, mark: str | None) -> Rebuildable:
    """Links, what tools generate, and the packages' files that are as the install left them."""
    marked = os.stat(mark) if mark else None
    # A mark that was copied here dates no install.
    installed = marked.st_ctime if marked and not _is_back_dated(marked) else -1
    keeps_old_times = bool(mark and mark.endswith(_YARN_MARKS))  # those of yarn's cache
    unpacked, store = cache(_unpacked), cache(_pnpm_store)

    @cache
    def was_moved_in(package: str) -> bool:
        """A move leaves the files' times, and changes only the folder's ctime."""
        scope = os.path.dirname(package)
        stats = map(os.lstat, [package, *[scope] * os.path.basename(scope).startswith("@")])
        return any(stat.st_ctime > installed and _is_back_dated(stat) for stat in stats)

    def is_from_install(file: os.DirEntry[str], package: str) -> bool:
        (start, end), stat = unpacked(package), file.stat()
        # A package's programs are made executable later, which is no edit.
        changed = stat.st_mtime if stat.st_mode & 0o100 else max(stat.st_mtime, stat.st_ctime)
        is_older = stat.st_mtime < start - _PAUSE_SECONDS and not keeps_old_times
        return stat.st_ctime <= installed and changed <= end and not is_older

    def is_rebuildable(file: os.DirEntry[str]) -> bool:
        name = file.path[len(folder) + 1 :]
        if file.is_symlink() or name in _INSTALL_MARKS:
            return True
        if _GENERATED.fullmatch(name):
            return not _is_back_dated(file.stat())
        if file.path.endswith(f"/node_modules/.bin/{file.name}"):
            is_shim = file.is_file() and _is_pnpm_shim(file)
            return is_shim and _written_by(file, installed + _PAUSE_SECONDS)
        if not (package := _PACKAGE.match(file.path)):
            return False
        is_installed = is_from_install(file, package[0]) and not was_moved_in(package[0])
        return is_installed or _is_in_store(file, store(mark))

    return is_rebuildable


def _unpacked(package: str) -> tuple[float, float]:
    """When the package's files came: from the first one, up to the first pause."""
    if not os.path.isfile(f"{package}/package.json"):
        return -1, -1
    times: list[float] = []
    for folder, children, names in walk(package):
        children[:] = [child for child in children if child != "node_modules"]
        times += (os.lstat(f"{folder}/{name}").st_ctime for name in names)
    start = end = min(times, default=-1)
    for time in sorted(times):
        if time <= end + _PAUSE_SECONDS:
            end = time
    return start, end


def _pnpm_store(mark: str | None) -> str | None:
    if not mark or not mark.endswith(_PNPM_MARK):
        return None
    import yaml

    with open(mark, "rb") as file:
        try:
            fields = yaml.safe_load(file)
        except yaml.YAMLError:
            return None
    return str(fields.get("storeDir") or "") if isinstance(fields, dict) else None


def _is_in_store(file: os.DirEntry[str], store: str | None) -> bool:
    """pnpm links to its store, so the times are not this install's. It names files by content."""
    if not store or not file.is_file():
        return False
    name = _digest(file.path, "sha512").hex()
    return any(os.path.isfile(f"{store}/files/{name[:2]}/{name[2:]}{end}") for end in ("", "-exec"))


def _is_pnpm_shim(file: os.DirEntry[str]) -> bool:
    """What pnpm puts in `.bin` in place of a link. It writes some after its mark."""
    with open(file.path, "rb") as shim:
        return shim.read(100).startswith(b"#!/bin/sh\nbasedir=")


def _digest(path: str, algorithm: str) -> bytes:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, algorithm).digest()


def _written_by(file: os.DirEntry[str], time: float) -> bool:
    stat = file.stat(follow_symlinks=False)
    return max(stat.st_mtime, stat.st_ctime) <= time and not _is_back_dated(stat)


def _is_back_dated(stat: os.stat_result) -> bool:
    return stat.st_ctime - stat.st_mtime > _PAUSE_SECONDS
