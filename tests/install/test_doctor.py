import json
import os
import shutil

import pytest

from tests.install.support import BARE_PATH, everything, faults, script

STAGES = {"pre-commit", "post-merge", "pre-push"}
HOSTS_AT_HOME = dict.fromkeys(("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"), "")


def test_before_and_after_init(repo):
    before = everything(repo)
    assert faults(repo) == dict.fromkeys({"launcher", "merge-driver", *STAGES}, "Run `lts init`.")
    assert "5 faults." in repo.lts("doctor", status=1).stdout
    assert everything(repo) == before
    repo.lts("init")
    assert "No faults." in repo.lts("doctor").stdout


def test_init_mends_what_doctor_finds(repo):
    repo.lts("init")
    (repo.path / ".git/hooks/pre-commit").chmod(0o644)
    script(repo, ".git/hooks/pre-push", "# lts hook pre-push")
    (repo.path / ".git/info/attributes").unlink()
    assert set(faults(repo)) == {"pre-commit", "pre-push", "merge-driver"}
    repo.lts("init")
    assert faults(repo) == {}


def test_hooks_that_git_no_longer_reaches(repo):
    repo.lts("init")
    assert faults(repo, {"SKIP": "lts-pre-push"}) == {"pre-push": "Unset SKIP."}
    repo.git("config", "core.hooksPath", "elsewhere")
    assert set(faults(repo)) == STAGES


def test_a_host_that_would_not_call_us(repo):
    repo.lts("init", "--host", "claude")
    assert "~/.local/bin" in faults(repo, BARE_PATH)["claude"]
    settings = json.loads(repo.read(".claude/settings.json"))
    repo.write(".claude/settings.json", json.dumps(settings | {"disableAllHooks": True}))
    assert faults(repo) == {"claude": "Remove that key."}
    del settings["hooks"]["Stop"]
    repo.write(".claude/settings.json", json.dumps(settings))
    assert faults(repo) == {"claude": "Run `lts init --host claude`."}


@pytest.mark.parametrize(
    ("host", "name", "text"),
    [
        ("claude", ".claude/settings.local.json", '{"disableAllHooks": true}'),
        ("claude", "~/.claude/settings.json", '{"disableAllHooks": true}'),
        ("codex", ".codex/config.toml", "[features]\nhooks = false\n"),
        ("codex", "~/.codex/config.toml", "features.hooks = false\n"),
        ("gemini", "~/.gemini/settings.json", '// mine\n{"hooksConfig": {"enabled": false}}'),
    ],
)
def test_hooks_that_another_settings_file_turns_off(repo, host, name, text):
    repo.lts("init", "--host", host)
    repo.write(os.path.expanduser(name), text)
    assert faults(repo, HOSTS_AT_HOME) == {host: "Remove that key."}
    assert f"in {name} turns hooks off" in repo.lts("doctor", status=1, env=HOSTS_AT_HOME).stdout


def test_the_nearest_switch_decides(repo, home):
    repo.lts("init", "--host", "claude")
    repo.write(home / ".claude/settings.json", '{"disableAllHooks": true}')
    repo.write(".claude/settings.local.json", '{"disableAllHooks": false}')
    assert faults(repo, HOSTS_AT_HOME) == {}


def test_a_key_for_which_codex_drops_its_file(repo):
    repo.write(".codex/hooks.json", '{"$schema": "hooks.schema.json"}')
    repo.lts("init", "--host", "codex")
    assert faults(repo) == {"codex": "Remove that key."}


def test_an_unreadable_file_hides_no_other_check(repo):
    (repo.path / ".claude/settings.json").mkdir(parents=True)
    assert set(faults(repo)) == {"launcher", "merge-driver", "hosts", *STAGES}


def test_a_probe_that_the_host_does_not_load(repo):
    repo.lts("init", "--host", "claude", "--probe", "AGENTS.md")
    repo.write("CLAUDE.md", "# Rules\n")
    assert faults(repo) == {"claude-probe": "Run `lts probe install CLAUDE.md`."}


def test_bad_settings_hide_no_other_fault(repo):
    repo.write(".lts.toml", "langauge = 1\n")
    assert {"merge-driver", *STAGES} <= set(faults(repo))


def test_a_task_that_needs_recovery(repo):
    repo.lts("init")
    task = repo.json("task", "open", "--agent", "a", "--yes")
    assert faults(repo) == {}
    shutil.rmtree(task["path"])
    assert faults(repo) == {"tasks": "Run `lts task recover`."}


def test_schedules_that_nothing_runs(repo):
    repo.lts("init")
    repo.lts("schedule", "add", "--agent", "a", "--in", "30m", "--remind", "Look")
    assert faults(repo) == {"scheduler": "Run `lts schedule install`."}
    repo.lts("schedule", "tick")
    assert faults(repo) == {}


def test_hosts_that_the_repository_does_not_use_share_a_line(repo):
    repo.commit({"GEMINI.md": "# Rules\n", ".github/pull_request_template.md": "Why?\n"})
    repo.write(".github/workflows/test.yml", "on: push\n")
    repo.lts("init", "--host", "codex", "--probe", "AGENTS.md")
    said = repo.lts("doctor").stdout
    [line] = (each for each in said.splitlines() if "claude" in each.lower())
    assert "Not in use: claude, cursor, copilot." in line
    assert "`lts init --host gemini`" in said
    checks = {each["name"]: each for each in repo.json("doctor")["checks"]}
    assert list(checks["claude"]) == ["name", "status", "message", "hint"]
