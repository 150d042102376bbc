from hypothesis import given, settings
from hypothesis import strategies as st

from lts_ci.git.changes import ABSENT
from lts_ci.git.listing import Entry
from lts_ci.git.repo import Repo
from lts_ci.git.trees import Patcher, folders_of

PATHS = st.lists(st.sampled_from(["a", "a.b", "a-", "*", "中\n"]), min_size=1, max_size=3).map(
    "/".join
)
FILES = st.dictionaries(PATHS, st.sampled_from(["100644", "100755", "120000"]), max_size=8).map(
    lambda files: {path: mode for path, mode in files.items() if path not in folders_of(files)}
)


def test_a_patched_tree_is_the_one_that_git_s_index_gives(repo):
    blob = repo.git("rev-parse", "HEAD:app.py")

    def through_index(*steps):
        records = "".join(
            f"{mode} {blob}\t{path}\0" for step in steps for path, mode in step.items()
        )
        repo.git("read-tree", "--empty")
        repo.git("update-index", "-z", "--index-info", stdin=records)
        return repo.git("write-tree")

    @settings(max_examples=80)
    @given(FILES, FILES, st.sets(st.integers(0, 7)))
    def check(before, added, dropped):
        changes = {path: ABSENT for n, path in enumerate(before) if n in dropped} | added
        entries = {path: Entry(mode, blob) for path, mode in changes.items()}
        with Patcher(Repo(str(repo.path)), through_index(before), [*before, *added]) as patcher:
            assert patcher.tree(entries) == through_index(before, changes)
            assert patcher.tree({}) == through_index(before)

    check()


def test_a_folder_with_a_staged_edit_may_become_a_looping_link(task):
    task.write("lib/util.py", "staged\n")
    task.run("sh", "-c", "git add lib && rm -r lib && ln -s lib lib && echo 1 > work.py")
    ref = task.end_turn()["ref"]
    assert task.git("show", f"{ref}:work.py", f"{ref}^2:lib/util.py").split() == ["1", "staged"]
