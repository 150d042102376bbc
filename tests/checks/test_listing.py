"""The search of a listing never misses a path that git's own globs would give."""

import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lts_ci.git.listing import likely_paths

NAMES = ["a", "ab", "a.md", ".b", "中", "[a]", "a\n"]
PARTS = [*NAMES[:5], "[[]a]", "*", "**", "*.md", "a*", "?b", "[ab]", "[!a]b", "a*d", "a**", "\\a"]


def paths_of(parts):
    return st.lists(st.sampled_from(parts), min_size=1, max_size=3).map("/".join)


@pytest.mark.skipif(os.name != "posix", reason="some of the names are not allowed")
def test_each_path_that_git_matches_is_likely(repo):
    blob = repo.git("rev-parse", "HEAD:app.py")
    folders = ["", *(f"{name}d/" for name in NAMES), "a/", "a/ab/", "中/a/", "ab/[a]/"]
    paths = [folder + name for folder in folders for name in NAMES]
    paths = [path for path in paths if not any(each.startswith(f"{path}/") for each in paths)]
    records = "".join(f"100644 {blob}\t{path}\0" for path in paths)
    repo.git("update-index", "-z", "--index-info", stdin=records)
    listing, matched = os.fsencode(repo.run("git", "ls-files", "-z").stdout), set()

    @settings(max_examples=150)
    @given(st.lists(paths_of(PARTS), min_size=1, max_size=3))
    def check(globs):
        listed = repo.run("git", "ls-files", "-z", *(f":(glob)**/{glob}" for glob in globs)).stdout
        by_git = set(listed.split("\0")[:-1])
        matched.update(by_git)
        assert by_git <= likely_paths(listing, globs)

    check()
    assert len(matched) > 40


def test_files_below_a_folder_that_is_only_named_are_left_out():
    listing = b"docs/a.py\0docs\0x/docs/\0tasks/a.md\0"
    assert likely_paths(listing, ["docs", "tasks/*.md"]) == {"docs", "x/docs/", "tasks/a.md"}
