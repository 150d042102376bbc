"""Adding the gate to a repository whose files would fail it."""

import pytest

from lts_ci.install.pipelines import FILES
from tests.carriers.support import CHANGE, DONE
from tests.install.support import everything
from tests.support import STATE, state_text

SOURCE = "--source=git+https://example.com/lts-ci@v1"
THEIR_JOB = 'build:\n  variables:\n    GIT_DEPTH: "0"\n  script: make\n'


def forecast(repo, *options):
    return [note for note in repo.json("init", *options)["notes"] if "would fail" in note]


def test_init_says_that_the_gate_would_fail(repo):
    repo.commit({CHANGE: DONE})
    [note] = forecast(repo, "--ci=github", "--carrier=openspec", "--dry-run")
    assert "1 completed-not-deleted" in note and "`lts init --ci github --changed-only`" in note
    assert forecast(repo, "--ci=github") == []
    assert forecast(repo, "--carrier=openspec") == [note]
    assert forecast(repo, "--ci=github", "--changed-only") == []


def test_the_gate_names_the_option_only_where_it_would_pass(repo):
    assert "finished task" in repo.lts("init", "--carrier=openspec").stdout
    base = repo.commit({CHANGE: DONE})
    repo.commit({"app.py": "1\n"})
    said = repo.lts("ci", "--base", base, status=1).stdout
    assert "--changed-only" in said and "`retained_reason: <why>`" in said
    assert "Every error" not in repo.lts("ci", "--base", base, "--changed-only").stdout
    repo.commit({"app.py": "2\n", STATE: state_text(status="paused")})
    assert "--changed-only" not in repo.lts("ci", "--base", base, status=1).stdout
    repo.commit({CHANGE: f"{DONE}\nretained_reason: The runbook links to it\n"})
    assert CHANGE not in [path for _, _, path, _ in repo.findings("ci", "--no-history")]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("way", ["at once", "later", "elsewhere"])
def test_a_job_with_the_option_is_still_ours(repo, way, newline):
    repo.commit({FILES["gitlab"]: THEIR_JOB.replace("\n", newline)})
    before, options = everything(repo), ("--ci=github", "--ci=gitlab", SOURCE)
    if way == "later":
        repo.lts("init", *options)
    repo.lts("init", *options, "--changed-only")
    assert repo.read(FILES["github"]).endswith("run: lts ci --changed-only\n")
    ours = repo.read(FILES["gitlab"]).partition("lts-ci:")[2]
    assert "LTS_CI_OPTIONS: --changed-only" in ours
    assert repo.json("init", *options, "--changed-only")["changes"] == []
    assert repo.json("init")["changes"] == []
    if way == "elsewhere":
        written = {name: repo.read(name) for name in FILES.values()}
        repo.lts("uninstall")
        repo.commit(written)
    repo.lts("uninstall", *["--all"] * (way == "elsewhere"))
    assert everything(repo) == before


def test_the_option_needs_a_job_that_can_take_it(repo):
    assert repo.refusal("init", "--changed-only", status=2) == "usage"
    repo.write(FILES["github"], text := "jobs:\n  lts:\n    steps:\n      - run: lts ci --json\n")
    [step] = repo.json("init", "--ci=github", "--changed-only", status=1)["todo"]
    assert "--changed-only" in step["lines"] and repo.read(FILES["github"]) == text
