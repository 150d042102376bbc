"""`lts uninstall --all`, from a clone that has no record of what was added."""

import json

import pytest

from lts_ci.hosts.registry import HOST_NAMES
from tests.install.support import everything
from tests.install.test_pre_commit import CONFIG, THEIRS, THEIRS_IN_TOML
from tests.install.test_upgrade import HOST_FILES, OLD_SKILL, SKILL, first_release
from tests.support import STATE, state_text

OPTIONS = [*(f"--host={name}" for name in HOST_NAMES), "--mcp", "--ci=github", "--ci=gitlab"]
OPTIONS += ["--nox", "--probe=AGENTS.md", "--source=git+https://example.com/lts-ci@v1"]
STAGES = "default_install_hook_types: [pre-commit, post-merge, pre-push]\n"
TEAMS = {
    "AGENTS.md": "# Rules\n\nBe brief.\n",
    ".claude/settings.json": '{\n  "model": "ours"\n}\n',
    ".gemini/settings.json": '{\n  // ours\n  "theme": "dark"\n}\n',
    ".mcp.json": '{\n  "mcpServers": {\n    "db": {"command": "db"}\n  }\n}\n',
    ".codex/config.toml": '# ours\nmodel = "m"\n\n[mcp_servers.db]\ncommand = "db"\n',
    ".gitlab-ci.yml": "stages: [make]\n\nbuild:\n  script: make  # all\n",
    "noxfile.py": 'import nox\n\n\nif __name__ == "__main__":\n    nox.main()\n',
    STATE: state_text(),
}


def set_up_elsewhere(repo, *options):
    repo.lts("init", *options)
    repo.commit()
    repo.lts("uninstall")
    repo.git("reset", "-q", "--hard")


@pytest.mark.parametrize(
    "theirs",
    [
        {},
        TEAMS,
        {name: text.replace("\n", "\r\n") for name, text in TEAMS.items()},
        {CONFIG: STAGES + THEIRS},
        {CONFIG: STAGES + "repos: []\n"},
        {"lefthook.yml": "# Ours.\npre-commit:\n  commands: {}\n"},
        {"lefthook.yml": "extends:\n  - base.yml\n"},
        {".husky/pre-commit": "npm test\n"},
    ],
    ids=["empty", "teams", "crlf", "pre-commit", "flow", "lefthook", "extends", "husky"],
)
@pytest.mark.parametrize("is_elsewhere", [True, False])
def test_every_file_comes_back(repo, theirs, is_elsewhere):
    repo.commit({"app.txt": "ours\n"} | theirs)
    before = everything(repo)
    if is_elsewhere:
        set_up_elsewhere(repo, *OPTIONS)
        assert "--all" in repo.lts("uninstall").stdout
    else:
        repo.lts("init", *OPTIONS)
    installed = everything(repo)
    planned = repo.json("uninstall", "--all", "--dry-run")["changes"]
    assert everything(repo) == installed
    assert repo.json("uninstall", "--all")["changes"] == planned
    assert everything(repo) == before
    assert repo.json("uninstall", "--all")["changes"] == []


@pytest.mark.parametrize("is_upgraded", [True, False])
def test_what_the_first_release_wrote(repo, is_upgraded):
    names = (*HOST_FILES, ".gitlab-ci.yml", ".husky/pre-push")
    old = {name: first_release(name) for name in (*names, CONFIG)}
    repo.commit(old | {SKILL: OLD_SKILL})
    if is_upgraded:
        repo.lts("init")
    repo.lts("uninstall", "--all")
    assert not any((repo.path / name).exists() for name in (*names, SKILL))
    assert repo.read(CONFIG).endswith("id: check-hooks-apply\n\n# Stop early?\nfail_fast: false\n")


def test_toml_keeps_the_comment_below_our_table(repo):
    repo.commit({"prek.toml": THEIRS_IN_TOML})
    set_up_elsewhere(repo, "--host=codex", "--mcp")
    below = {"prek.toml": '[[repos]]\nrepo = "meta"\n', ".codex/config.toml": "[other]\n"}
    for name, table in below.items():
        repo.write(name, f"{repo.read(name)}\n# Why.\n{table}")
    repo.lts("uninstall", "--all")
    for name, table in below.items():
        assert repo.read(name).endswith(f"# Why.\n{table}") and "lts" not in repo.read(name)


def test_published_hooks_go_and_their_neighbours_stay(repo):
    hooks = "repos:\n  - repo: local\n    hooks:\n      - id: theirs\n"
    published = "  - repo: https://example.com/lts-ci\n    rev: v1\n    hooks: [{id: lts-checks}]\n"
    repo.write(CONFIG, f"{hooks}      - id: lts-leftovers\n{published}")
    repo.lts("uninstall", "--all")
    assert repo.read(CONFIG) == hooks


def test_what_someone_has_edited_stays_and_is_named(repo):
    set_up_elsewhere(repo, *OPTIONS)
    edits = {
        ".github/workflows/lts.yml": ("ubuntu-latest", "ours"),
        ".gitlab-ci.yml": ("3.13", "3.12"),
        "noxfile.py": ("posargs)\n", "posargs)\n    session.run('make')\n"),
        "AGENTS.md": ("-->\n", "-->\nOurs.\n"),
        SKILL: ("\n#", "\nOurs.\n#"),
    }
    edited = {name: repo.read(name).replace(*edit, 1) for name, edit in edits.items()}
    repo.commit(edited)
    said = repo.lts("uninstall", "--all", status=1).stdout
    for name, text in edited.items():
        assert repo.read(name) == text and f"{name} stays" in said
    assert not (repo.path / ".mcp.json").exists()


def test_a_link_out_of_the_repository_is_not_followed(repo, home):
    set_up_elsewhere(repo, "--host=claude")
    settings = (repo.path / ".claude/settings.json").rename(home / "settings.json")
    (repo.path / ".claude/settings.json").symlink_to(settings)
    repo.lts("uninstall", "--all")
    assert json.loads(settings.read_text())["hooks"]


@pytest.mark.parametrize("options", [[], ["--all"]])
def test_a_job_that_a_teammate_s_upgrade_added_goes_with_the_one_that_it_extends(repo, options):
    theirs, name = "build:\n  script: make\n", ".gitlab-ci.yml"
    repo.commit({name: theirs})
    job = f"\n{first_release(name)}"
    record = {"path": f"../{name}", "kind": "lines", "before": theirs, "after": theirs + job}
    repo.commit({name: theirs + job})
    set_up_elsewhere(repo)
    assert "extends: lts-ci" in repo.read(name)
    repo.write(".git/lts-installed.json", json.dumps([record | {"added": [job], "folders": []}]))
    repo.lts("uninstall", *options)
    assert repo.read(name) == theirs


def test_uninstall_names_the_files_that_the_team_shares(repo):
    repo.lts("init", "--carrier", "openspec")
    assert "shared" not in repo.lts("uninstall", "--dry-run").output
    repo.commit()
    repo.lts("init", "--host", "claude")
    assert "shared with your team: .lts.toml. " in repo.lts("uninstall").output
