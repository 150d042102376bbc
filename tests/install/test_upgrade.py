"""A plain `lts init` over what 0.1.0 wrote. `first_release/` holds that release's own output."""

import json
from pathlib import Path

import pytest

from lts_ci.api import setup
from lts_ci.hosts.registry import host_named
from lts_ci.install import files, pipelines
from lts_ci.install.shims import call_lines
from tests.install.support import add_remote, assert_every_stage_runs, everything, faults
from tests.install.test_pre_commit import CONFIG, install_scripts
from tests.released.support import DATA, released  # noqa: F401

FIRST = Path(__file__).parent / "first_release"
SKILL = ".claude/skills/long-task-state/SKILL.md"
OLD_SKILL = (DATA / "shop" / f"dot-{SKILL[1:]}").read_text()
HOST_FILES = [host_named(name).settings_file for name in ("codex", "gemini", "cursor")]
SOURCES = [f"git+https://example.com/lts-ci@{digit * 40}" for digit in "12"]
USERS = (".github/workflows/lts.yml", ".gitlab-ci.yml", "noxfile.py")


def first_release(name):
    return (FIRST / (f"dot-{name[1:]}" if name.startswith(".") else name)).read_text()


def outdated(repo):
    checks = json.loads(repo.lts("doctor", "--json", status=None).stdout)["checks"]
    return {each["message"].split()[0] for each in checks if each["name"] == "outdated"}


def test_a_real_set_up_has_no_fault_and_is_brought_up_to_date(released):  # noqa: F811
    repo = released.repo
    assert set(faults(repo)) <= {"tasks", "scheduler"}
    scripts = {f".git/hooks/{stage}" for stage in ("pre-commit", "pre-push", "post-merge")}
    assert outdated(repo) == {".claude/settings.json", SKILL, *scripts}
    repo.lts("init")
    assert outdated(repo) == set() and repo.json("init")["changes"] == []
    assert repo.read(SKILL) == files.template("SKILL.md")
    hooks = json.loads(repo.read(".claude/settings.json"))["hooks"]
    assert set(hooks) == set(host_named("claude").events)
    repo.lts("uninstall")
    assert repo.read(".claude/settings.json") == '{\n  "model": "ours"\n}\n'
    assert not (repo.path / SKILL).exists()


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_committed_files_are_upgraded_from_any_clone(repo, end):
    old = {name: first_release(name) for name in (*HOST_FILES, CONFIG, ".gitlab-ci.yml")}
    old[SKILL] = OLD_SKILL
    repo.commit({name: text.replace("\n", end) for name, text in old.items()})
    before = everything(repo)
    assert outdated(repo) == set(old)
    repo.lts("init", "--dry-run")
    assert everything(repo) == before
    repo.lts("init")
    assert outdated(repo) == set() and faults(repo) == {}
    assert repo.read(CONFIG).endswith(f"{end}{end}# Stop early?{end}fail_fast: false{end}")
    repo.lts("uninstall")
    assert everything(repo) == before


@pytest.mark.parametrize(("manager", "name"), [("pre-commit", CONFIG), ("prek", "prek.toml")])
def test_four_hooks_become_one(repo, manager, name):
    repo.commit({name: first_release(name).replace("check-hooks-apply", "check-useless-excludes")})
    add_remote(repo)
    install_scripts(repo, manager)
    repo.lts("init")
    assert repo.read(name).count("lts-launcher") == 1 and "useless" in repo.read(name)
    repo.commit()
    assert_every_stage_runs(repo)


def test_our_call_in_a_committed_script_is_upgraded(repo):
    repo.commit({".husky/pre-push": first_release(".husky/pre-push") + "npm test\n"})
    repo.lts("init")
    assert repo.read(".husky/pre-push") == f"#!/bin/sh\n{call_lines('pre-push')}npm test\n"


def test_what_someone_has_edited_stays(repo):
    edited = {
        SKILL: OLD_SKILL + "Our own rule.\n",
        CONFIG: first_release(CONFIG).replace("verbose: true", "verbose: false", 1),
        ".gitlab-ci.yml": first_release(".gitlab-ci.yml").replace("3.13", "3.12"),
        HOST_FILES[0]: first_release(HOST_FILES[0]).replace("turn-end", "turn-end --agent a"),
    }
    repo.commit(edited)
    repo.lts("init")
    assert repo.git("status", "--short") == "" and outdated(repo) == set()
    assert set(faults(repo)) == {"ci"}
    assert "lts init --host codex" in repo.lts("doctor", status=1).stdout


def test_an_event_that_was_taken_out_stays_out(repo):
    repo.lts("init", "--host=claude")
    settings = json.loads(repo.read(".claude/settings.json"))
    del settings["hooks"]["SessionEnd"]
    repo.write(".claude/settings.json", json.dumps(settings))
    assert repo.json("init")["changes"] == []


def test_the_skill_s_edition_follows_the_setting_and_not_a_teammate_s_locale(repo):
    repo.lts("init", "--host=claude", env={"LC_ALL": "zh_CN.UTF-8"})
    repo.lts("init", "--host=claude")
    assert repo.read(SKILL) == files.template("SKILL.zh.md")
    for language, name in (("en", "SKILL.md"), ("zh", "SKILL.zh.md")):
        repo.write(".lts.toml", f'language = "{language}"\n')
        assert outdated(repo) == {SKILL}
        repo.lts("init")
        assert repo.read(SKILL) == files.template(name)


@pytest.mark.parametrize("who", ["this clone", "the user", "another clone"])
def test_a_pinned_source_moves_only_if_this_clone_chose_it(repo, monkeypatch, who):
    old, new = SOURCES
    monkeypatch.setattr(pipelines, "from_direct_url", lambda _: old)
    typed = old if who == "the user" else None
    setup.init(str(repo.path), ci=["github", "gitlab"], nox=True, source=typed)
    if who == "another clone":
        (repo.path / ".git/lts-installed.json").unlink()
    monkeypatch.setattr(pipelines, "from_direct_url", lambda _: new)
    named = [each for each in setup.doctor(str(repo.path)) if each.name == "outdated"]
    assert len(named) == (0 if typed else 3)
    notes = setup.init(str(repo.path)).notes
    assert all((new if who == "this clone" else old) in repo.read(name) for name in USERS)
    assert any(f"--source {new}" in note for note in notes) == (who == "another clone")


def test_an_unknown_setting_may_need_a_newer_lts(repo):
    repo.write(".lts.toml", "from_the_future = 1\n")
    assert "newer lts" in repo.lts("check", status=2).stderr
