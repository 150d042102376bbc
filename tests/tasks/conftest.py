import pytest

from tests.support import Checkout
from tests.tasks.support import Task


@pytest.fixture
def task(repo):
    repo.commit({".gitignore": "*.log\nignored/\nnode_modules/\n", "lib/util.py": "x = 1\n"})
    return Task.open(repo)


@pytest.fixture
def submodule(repo, tmp_path):
    source = Checkout.init(tmp_path / "library")
    source.commit({"f": "1\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", source.path, "sub")
    repo.git("commit", "-qm", "Add the library")
    return Checkout(repo.path / "sub")


@pytest.fixture
def remote(repo, tmp_path):
    repo.commit({"second.py": "2\n"})
    repo.git("clone", "-q", "--bare", ".", tmp_path / "remote")
    repo.git("remote", "add", "origin", tmp_path / "remote")
    repo.git("fetch", "-q")
    return Checkout(tmp_path / "remote")
