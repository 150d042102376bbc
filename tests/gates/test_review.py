"""Task cards, waivers, squash mode and `unfinished-on-default`."""

import json

import jsonschema
import pytest

from tests.carriers.support import CHANGE, DONE, OPEN, preset
from tests.gates.scenes import (
    clone,
    errors,
    github,
    gitlab,
    install_hook,
    progress,
    with_note,
    work,
)
from tests.overview.support import open_task
from tests.support import ROOT, STATE, fake_token, plan_text, state_text

SQUASH = {".lts.toml": '[ci]\nmerge = "squash"\n'}
FINISHED_ONLY = '[rules]\nunfinished-on-default = "error"\n'
WAIVER = "Lts-Allow: progress-only handing over"


def named(slug):
    return f".long-task-state/{slug}.md"


def branch_from(repo, files):
    work(repo, files)
    local = clone(repo)
    local.git("switch", "-qc", "feature")
    return local


def request(local, target="main", **fields):
    return github(local, "pull_request", pull_request={"base": {"ref": target}, **fields})


def pushed(local, branch):
    before = local.git("rev-parse", "origin/main")
    return github(local, "push", ref=f"refs/heads/{branch}", before=before)


def test_each_task_that_the_range_touches_has_a_card(repo):
    slugs = ("edited", "deleted", "renamed", "untouched", "kept")
    base = work(repo, {named(slug): with_note(slug) for slug in slugs})
    brief = plan_text("| M1 | Key | pending | | | |", sections={"Key decisions": "Use a\nkey."})
    work(repo, {named("brief"): brief, named("deleted"): state_text(status="blocked")})
    repo.git("rm", "-q", named("brief"), named("deleted"))
    repo.git("mv", named("renamed"), named("moved"))
    kept = state_text(status="completed", retained_reason="A runbook links to it")
    work(repo, {named("new"): state_text(), named("edited"): with_note("on"), named("kept"): kept})
    report = repo.json("ci", "--base", base)
    jsonschema.validate(report, json.loads((ROOT / "schemas/report.schema.json").read_text()))
    assert [(t["slug"], t["change"], t["status"], t["deleted"]) for t in report["tasks"]] == [
        ("new", "opened", "active", False),
        ("edited", "changed", "active", False),
        ("moved", "changed", "active", False),
        ("deleted", "closed", "blocked", True),
        ("kept", "closed", "completed", False),
        ("brief", "opened-and-closed", "active", True),
    ]
    assert report["tasks"][-1]["steps"] == [{"id": "M1", "title": "Key", "status": "pending"}]
    for form in ("text", "markdown"):
        shown = repo.lts("ci", "--base", base, "--format", form).stdout
        for words in ("Refunds can be replayed.", "Use a key.", "3 passed", "M1 Key (pending)"):
            assert words in shown.partition("Task opened and closed: Refunds")[2]


def test_an_archived_change_keeps_its_goal(repo):
    base = work(repo, preset("openspec"))
    work(repo, {CHANGE: DONE, CHANGE.replace("tasks", "proposal"): "## Why\nRefunds repeat.\n"})
    (repo.path / "openspec/changes/archive").mkdir()
    repo.git("mv", "openspec/changes/add-refunds", "openspec/changes/archive")
    work(repo)
    [task] = repo.json("ci", "--base", base)["tasks"]
    assert (task["carrier"], task["status"]) == ("openspec", "completed")
    assert (task["goal"], task["milestones"]) == ("Refunds repeat.", {"completed": 2, "total": 2})


def test_cards_and_waivers_show_no_secret_and_no_markup(repo):
    text = f"<img src=x> {fake_token()}\n::error::not ours"
    commit = repo.commit({STATE: state_text({"Evidence": text})}, f"pause\n\n{WAIVER} {text}")
    [waiver] = repo.json("ci", "--base=HEAD^", status=1)["waivers"]
    assert (waiver["rule"], waiver["commit"]) == ("progress-only", commit)
    for form in ("json", "text", "markdown"):
        shown = repo.lts("ci", "--base=HEAD^", "--format", form, status=1).stdout
        assert "handing over" in shown and fake_token() not in shown
        assert not any(line.lstrip().startswith("::") for line in shown.split("\n"))
    assert "\\<img" in shown and " <img" not in shown


def test_squash_mode_judges_the_net_change_and_still_finds_secrets(repo):
    local = branch_from(repo, SQUASH)
    progress(local, fake_token())
    progress(local)
    leak = ("secret", STATE)
    assert errors(local, "ci", env=request(local)) == [leak, ("progress-only", STATE)]
    assert errors(local, "ci", env=pushed(local, "feature")) == [leak]
    work(local)
    assert errors(local, "ci", env=request(local)) == errors(local, "ci") == [leak]
    assert errors(local, "ci", env=pushed(local, "main")).count(("progress-only", STATE)) == 2


def test_in_squash_mode_the_waiver_is_in_the_title_or_text(repo):
    local = branch_from(repo, SQUASH)
    progress(local)
    for fields in (
        {"title": f"Pause ({WAIVER})"},
        {"title": "Pause", "body": f"Hi\r\n{WAIVER}\r\n"},
    ):
        [waiver] = local.json("ci", env=request(local, **fields))["waivers"]
        assert waiver["reason"].startswith("handing over") and waiver["commit"] is None
    merge_request = gitlab(MERGE_REQUEST_TARGET_BRANCH_NAME="main", MERGE_REQUEST_TITLE=WAIVER)
    assert errors(local, "ci", env=merge_request) == []
    assert errors(local, "ci", "--request-text", WAIVER) == []
    progress(local, "More.", WAIVER)
    assert errors(local, "ci", env=request(local, title="Pause")) == [("progress-only", STATE)]
    assert errors(local, "ci") == []


def test_a_range_cannot_turn_squash_mode_on_for_itself(repo):
    local = branch_from(repo, {})
    work(local, SQUASH)
    progress(local)
    assert errors(local, "ci", env=request(local)) == [("progress-only", STATE)]


def test_in_squash_mode_the_hooks_guard_only_the_default_branch(repo):
    local = branch_from(repo, SQUASH)
    install_hook(local, "pre-commit")
    install_hook(local, "pre-push")
    local.write(STATE, state_text())
    local.git("add", "-A")
    local.git("commit", "-qm", "progress")
    local.git("switch", "-q", "main")
    assert "progress-only" in local.run("git", "push", "origin", "feature:main", status=1).output
    local.git("push", "-q", "origin", "feature")
    local.git("checkout", "feature", "--", STATE)
    assert "progress-only" in local.run("git", "commit", "-m", "progress", status=1).output


@pytest.mark.parametrize("path", [STATE, CHANGE])
def test_an_unfinished_task_may_not_land_on_the_default_branch(repo, path):
    settings = FINISHED_ONLY + preset("openspec", "spec-kit")[".lts.toml"]
    repo.git("branch", "release")
    local = branch_from(repo, {".lts.toml": settings, named("older"): state_text()})
    work(local, {path: state_text() if path == STATE else OPEN, "specs/a/tasks.md": OPEN})
    jenkins = {"JENKINS_URL": "1", "CHANGE_ID": "1", "CHANGE_TARGET": "main"}
    refused = [("unfinished-on-default", path)]
    assert errors(local, "ci", env=request(local)) == errors(local, "ci", env=jenkins) == refused
    assert errors(local, "ci", env=pushed(local, "main")) == refused
    assert errors(local, "ci", "--base=origin/main") == refused
    assert errors(local, "ci", env=request(local, "release")) == []
    assert errors(local, "ci", env=pushed(local, "feature")) == errors(local, "ci") == []
    assert errors(local, "check") == []


@pytest.mark.parametrize("body", ["<!-- For a handoff, add:\n{}\n-->", "Like so:\n```\n{}\n```"])
def test_a_templates_example_waives_nothing(repo, body):
    local = branch_from(repo, SQUASH)
    progress(local)
    env = request(local, title="Pause", body=body.format(WAIVER).replace("\n", "\r\n"))
    report = local.json("ci", env=env, status=1)
    assert ([each["rule"] for each in report["findings"]], report["waivers"]) == (
        ["progress-only"],
        [],
    )


def test_the_placeholder_for_a_reason_waives_nothing(repo):
    local = branch_from(repo, SQUASH)
    progress(local)
    env = request(local, title="Pause", body="- Lts-Allow: progress-only <reason>")
    assert errors(local, "ci", env=env) == [("progress-only", STATE)]


def changes(local):
    tasks = local.json("ci", "--base=origin/main", status=None)["tasks"]
    return [(task["change"], task["path"]) for task in tasks]


def test_a_retitled_task_is_changed_and_not_closed(repo):
    old, new = (f"backlog/tasks/task-1 - {title}.md" for title in ("Refunds", "Repay"))
    local = branch_from(repo, preset("backlog") | {old: "---\ntitle: Refunds\n---\n"})
    local.git("rm", "-q", old)
    work(local, {new: "---\ntitle: Repay\n---\n"})
    assert changes(local) == [("changed", new)]


def test_a_proposal_opens_a_change(repo):
    proposal, other = CHANGE.replace("tasks", "proposal"), "openspec/changes/other/proposal.md"
    local = branch_from(repo, preset("openspec") | {proposal: "## Why\n\nRefunds repeat.\n"})
    work(local, {CHANGE: OPEN, other: "## Why\n\nSearch is slow.\n"})
    assert changes(local) == [("opened", other), ("changed", CHANGE)]


def test_landing_keeps_an_unfinished_task_off_the_default_branch(repo):
    before = work(repo, {".lts.toml": FINISHED_ONLY})
    tree, task = open_task(repo)
    tree.commit({STATE: state_text(), "new.py": ""})
    assert repo.refusal("task", "land", task["id"], "--keep-state") == "hook-failed"
    assert repo.git("rev-parse", "main") == before
    repo.git("branch", "release")
    repo.lts("task", "land", task["id"], "--keep-state", "--into", "release")


@pytest.mark.parametrize(
    ("section", "evidence"),
    [
        ("### By hand\n- [ ] 8.1 Run the tests\n  on Windows\n", None),
        ("- [ ] Run all\n  - [x] Unit\n- [-] Lint\n\n3 passed.\n", "- [x] Unit\n3 passed."),
    ],
)
def test_an_unticked_box_is_no_evidence(repo, section, evidence):
    repo.commit({".lts.toml": '[[carrier]]\npreset = "openspec"\n'})
    work(repo, {CHANGE: f"{OPEN}\n## 8. Verification\n\n{section}"})
    [task] = repo.json("ci", "--base=HEAD^")["tasks"]
    assert task["evidence"] == evidence


@pytest.mark.parametrize(
    ("line", "why"),
    [("syntax it is old", "takes only `progress-only`"), ("progress-only \r", "gives no reason")],
)
def test_a_waiver_with_no_effect_is_named_and_fails_nothing(repo, line, why):
    work(repo, message=f"Work\n\nLts-Allow: {line}\n{WAIVER}")
    report = repo.json("ci", "--base=HEAD^")
    jsonschema.validate(report, json.loads((ROOT / "schemas/report.schema.json").read_text()))
    assert [each["rule"] for each in report["ignored_waivers"]] == line.split()[:1]
    assert (len(report["waivers"]), report["findings"]) == (1, [])
    assert why in repo.lts("ci", "--base=HEAD^").stdout
