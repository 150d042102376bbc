import json
import socket

import pytest

from lts_ci.api.ci import run_gate
from lts_ci.errors import LtsError
from lts_ci.project.carriers import preset_tables
from lts_ci.project.root import Project
from lts_ci.project.settings import parse_config
from lts_ci.project.sources import Stored, WorkingTree
from lts_ci.schema import Schema
from tests.carriers.support import (
    CHANGE,
    DONE,
    OPEN,
    PLAN,
    PLANS,
    TRELLIS,
    plans,
    preset,
    task_json,
    with_fields,
)
from tests.checks.support import check
from tests.gates.scenes import clone, errors, install_hook, work
from tests.support import fake_token, state_text

SCHEMA = {
    "required": ["owner"],
    "properties": {"points": {"$ref": "#/$defs/whole"}, "due": {"type": "string"}},
    "$defs": {"whole": {"type": "integer"}},
}
WITH_SCHEMA = plans('schema = "plan.json"') | {"plan.json": json.dumps(SCHEMA)}


def found(files, gate="check"):
    settings = parse_config(files[".lts.toml"].encode())._asdict()
    return [(f.rule, f.level, f.path, f.line) for f in check(files, gate, **settings)]


def test_presets_are_what_a_team_could_write():
    tables = [{"name": name, **table} for name, table in preset_tables().items()]
    assert len(tables) == 9
    assert Schema("config").accepts({"carrier": tables})
    assert not Schema("config").explain({"carrier": tables})


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        *(
            ("HANDOFF.md", glob, "carrier.files")
            for glob in ("/a.md", "../a.md", "docs/", "{a,b}.md", "a**/b.md", "[a.md", "!a.md")
        ),
        ('name = "plans"', "", "has no `name`"),
        ('name = "plans"', 'preset = "openspce"', "no preset"),
        ('name = "plans"', 'nme = "plans"', "the nearest is `carrier.name`"),
        (', values = ["done"]', "", "has no `values`"),
        ('{ key = "status", values = ["done"] }', '"ticked"', "carrier.finished"),
        ("[[carrier]]", "[carrier]", "`carrier` cannot be"),
        ("[[carrier]]", PLANS + "[[carrier]]", "two carriers"),
        (PLANS, '[[carrier]]\npreset = "trellis"\nfinished = "checkboxes"', "hold no boxes"),
    ],
)
def test_bad_settings_are_named(old, new, said):
    with pytest.raises(LtsError) as raised:
        parse_config(PLANS.replace(old, new).encode())
    assert raised.value.code == "config" and said in raised.value.message


def test_a_finished_task_must_go_only_where_there_is_a_hint():
    files = preset("openspec", "spec-kit") | {CHANGE: DONE, "specs/a/tasks.md": DONE}
    assert found(files) == [("completed-not-deleted", "warning", CHANGE, 1)]
    assert found(files, "ci") == [("completed-not-deleted", "error", CHANGE, 1)]
    assert found(files | {".lts.toml": '[[carrier]]\npreset = "openspec"\narchive = ""'}) == []


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (TRELLIS, "{"),
        (TRELLIS, "[]"),
        (TRELLIS, '{"a":' * 30 + "1" + "}" * 30),
        (TRELLIS, "[" * 100_000),
        (PLAN, with_fields("status: [done")),
        (PLAN, "---\nstatus: done\n"),
        (PLAN, b"\xff\xfe"),
        (PLAN, "x" * (1 << 20) + "x"),
        (PLAN, "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n"),
    ],
    ids=range(9),
)
def test_a_damaged_file_is_one_finding_and_hides_no_other(path, content):
    settings = {".lts.toml": PLANS + preset("trellis")[".lts.toml"]}
    files = settings | {path: content, "HANDOFF.md": fake_token()}
    assert {each[:3:2] for each in found(files)} == {("syntax", path), ("secret", "HANDOFF.md")}
    assert len(found(files)) == 2


def test_a_teams_schema_sees_numbers_as_numbers_and_dates_as_text():
    assert not found(WITH_SCHEMA | {PLAN: with_fields("owner: @a", "points: 3", "due: 2026-01-02")})
    wrong = WITH_SCHEMA | {PLAN: with_fields("owner: a", "points: many"), "HANDOFF.md": OPEN}
    assert found(wrong) == [("schema", "error", "HANDOFF.md", 1), ("schema", "error", PLAN, 3)]


@pytest.mark.parametrize(
    "schema", [None, "{", "[]", '{"type": 3}', '{"pattern": "("}', '{"$ref": "#/$defs/none"}']
)
def test_a_bad_schema_is_a_settings_error_before_there_is_a_task(schema):
    with pytest.raises(LtsError, match="the schema of `plans`"):
        found(WITH_SCHEMA | {"plan.json": schema})


@pytest.mark.parametrize("keyword", ["$ref", "$dynamicRef"])
def test_a_reference_is_never_fetched(keyword):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        schema = {keyword: f"http://127.0.0.1:{server.getsockname()[1]}/plan.json"}
        with pytest.raises(LtsError, match=r"\$ref"):
            found(WITH_SCHEMA | {"plan.json": json.dumps(schema), PLAN: OPEN})
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_folder_is_searched_whole_from_every_source(repo):
    notes = "docs/plans/old/run.log"
    other = {"docs/plans/shot.png": b"\x89" * (5 << 20), "docs/plans/latin.txt": b"caf\xe9\n"}
    work(repo, plans('folder = "docs/plans"') | other | {notes: fake_token().encode("utf-16")})
    for command in (["check"], ["check", "--staged"], ["ci"], ["ci", "--base=HEAD^"]):
        assert repo.findings(*command) == [("secret", "error", notes, 1)]


def test_state_commands_leave_a_carrier_alone(repo):
    work(repo, plans() | {PLAN: state_text()})
    for command in (["update", PLAN, "--status=blocked"], ["show", "refunds"]):
        assert repo.refusal("state", *command) == "carrier"
    assert repo.read(PLAN) == state_text()


def test_fix_never_writes_to_a_carrier(repo):
    text = with_fields("protocol_version: 1.1.0", "status:done", "task: [a")
    work(repo, plans() | {PLAN: text})
    assert errors(repo, "check", "--fix", PLAN) == [("syntax", PLAN)]
    assert repo.read(PLAN) == text


def test_presets_that_are_only_detected_fail_nothing(repo):
    install_hook(repo, "pre-commit")
    repo.write(CHANGE, DONE + fake_token())
    repo.write(TRELLIS, "{")
    repo.write("memory-bank/dump.txt", fake_token())
    repo.git("add", "-A")
    repo.git("commit", "-qm", "plans alone")
    assert repo.findings("check") == repo.findings("ci", "--base=HEAD^") == []
    assert repo.json("state", "list")["tasks"] == []
    project = Project(str(repo.path))
    for source in (WorkingTree(project), Stored.commit(project.repo, "HEAD")):
        with source, source.detecting() as wide:
            assert wide.detected() == {"openspec": 1, "trellis": 1}
    assert sorted(each[:3] for each in repo.findings("audit")) == [
        ("completed-not-deleted", "warning", CHANGE),
        ("secret", "warning", CHANGE),
        ("syntax", "warning", TRELLIS),
    ]


def test_stale_goes_by_gits_dates(repo, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
    edited, newer = (CHANGE.replace("add", word) for word in ("fix", "drop"))
    files = dict.fromkeys([CHANGE, edited, newer, "memory-bank/progress.md"], OPEN)
    work(repo, preset("openspec", "memory-bank") | files)
    monkeypatch.delenv("GIT_COMMITTER_DATE")
    work(repo, {newer: OPEN + "- [ ] More\n"})
    repo.write(edited, OPEN + "- [ ] More\n")
    assert repo.findings("audit") == [("stale", "warning", CHANGE, 1)]
    assert repo.findings("ci") == []


@pytest.mark.parametrize("on_disk", ["kept", "emptied", "deleted", "untracked", "linked"])
@pytest.mark.parametrize("path", [TRELLIS, ".trellis/tasks/01-refunds/run.log"])
def test_the_commit_hook_skips_no_watched_file(repo, path, on_disk):
    settings = repo.path / ".lts.toml"
    if on_disk == "linked":
        settings.symlink_to(repo.write("team.toml", preset("trellis")[".lts.toml"]).name)
    else:
        repo.write(".lts.toml", preset("trellis")[".lts.toml"])
    if on_disk != "untracked":
        work(repo)
    if on_disk == "emptied":
        settings.write_text("")
    elif on_disk == "deleted":
        settings.unlink()
    install_hook(repo, "pre-commit")
    repo.write(path, task_json(notes=fake_token()))
    repo.git("add", path)
    assert "error[secret]" in repo.run("git", "commit", "-m", "notes", status=1).output


def test_a_secret_that_a_later_commit_removes_stops_the_push_and_the_gate(repo):
    work(repo, preset("trellis"))
    local = clone(repo)
    local.git("switch", "-qc", "feature")
    work(local, {TRELLIS: task_json(notes=fake_token())})
    work(local, {TRELLIS: task_json()})
    assert errors(local, "ci") == [("secret", TRELLIS)]
    install_hook(local, "pre-push")
    local.git("switch", "-q", "main")
    (local.path / ".lts.toml").unlink()
    assert "error[secret]" in local.run("git", "push", "origin", "feature", status=1).output


def test_progress_only_is_enforced_on_request(repo):
    for option, expected in (("", []), ("progress_only = true", [("progress-only", PLAN)])):
        work(repo, plans(option))
        repo.commit({PLAN: OPEN + option})
        assert errors(repo, "ci", "--base=HEAD^") == expected


@pytest.mark.parametrize("loosening", [{"plan.json": "{}"}, {".lts.toml": ""}])
def test_a_range_cannot_loosen_the_schema_for_itself(repo, loosening):
    work(repo, WITH_SCHEMA)
    work(repo, loosening | {PLAN: OPEN})
    assert errors(repo, "ci", "--base=HEAD^") == [("schema", PLAN)]


def test_the_change_that_fixes_a_schema_passes(repo):
    work(repo, WITH_SCHEMA | {"plan.json": "{"})
    work(repo, WITH_SCHEMA)
    assert repo.findings("ci", "--base=HEAD^") == [("base-settings", "warning", ".lts.toml", None)]


def test_state_list_shows_the_carrier_and_an_ignored_plan(repo):
    work(repo, preset("openspec", "planning-with-files") | {".gitignore": "task_plan.md\n"})
    repo.git("switch", "-qc", "add-refunds")
    repo.write(CHANGE, OPEN)
    repo.write("task_plan.md", OPEN)
    tasks = repo.json("state", "list")["tasks"]
    assert [(task["slug"], task["carrier"]) for task in tasks] == [
        ("add-refunds", "openspec"),
        ("task_plan", "planning-with-files"),
    ]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_probe_names_carriers(repo, language):
    settings = f'language = "{language}"\n' + preset("openspec")[".lts.toml"] + PLANS
    repo.write(".lts.toml", settings)
    assert repo.refusal("probe", "install", "--carrier=kiro", "AGENTS.md", status=2) == "not-found"
    for options in ([], ["--carrier=openspec"], ["--carrier=plans"]):
        repo.lts("probe", "install", *options, "AGENTS.md")
    probe = repo.read("AGENTS.md")
    assert "`openspec/changes/*/tasks.md`" in probe and "`HANDOFF.md`" in probe
    repo.write("AGENTS.md", probe.replace("`, `", "`,\n  `").replace("- `", "* `"))
    assert repo.findings() == []
    repo.write(".lts.toml", settings.replace("HANDOFF", "NOTES"))
    assert repo.findings() == [("probe-drift", "warning", "AGENTS.md", 1)]
    repo.lts("probe", "install", "--upgrade", "AGENTS.md")
    assert repo.read("AGENTS.md") == probe.replace("HANDOFF", "NOTES")
    repo.write("AGENTS.md", repo.read("AGENTS.md").replace("`lts state list`", "`make`"))
    assert repo.findings() == [("probe-drift", "error", "AGENTS.md", 1)]


def test_a_detected_preset_does_not_soften_a_named_carriers_folder(repo):
    path = "docs/exec-plans/active/refunds.md"
    repo.commit(plans('folder = "docs"') | {path: OPEN + fake_token()})
    assert errors(repo, "audit") == errors(repo, "ci") == [("secret", path)]


def test_a_quoted_line_of_a_wide_file_shows_no_secret(repo):
    path = "openspec/changes/a/log.txt"
    repo.commit(preset("openspec") | {path: f"token {fake_token()}\n".encode("utf-16-le")})
    lines = run_gate(str(repo.path), quote=True).checked.lines
    assert lines[path][0] == "token [redacted]"


def by_schema(schema, *fields):
    files = WITH_SCHEMA | {"plan.json": json.dumps(schema), PLAN: with_fields(*fields)}
    return [rule for rule, *_ in found(files)]


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_draft_is_known_under_either_scheme(scheme):
    draft = {"$schema": f"{scheme}://json-schema.org/draft-07/schema#"}
    assert by_schema(draft | {"dependencies": {"a": ["b"]}}, "a: 1") == ["schema"]
    assert by_schema(draft | {"properties": {"a": {"items": [{}]}}}, "a: [1]") == []
    draft = {"$schema": f"{scheme}://json-schema.org/draft/2019-09/schema"}
    assert by_schema(draft | {"properties": {"a": {"items": [{}]}}}, "a: [1]") == []


@pytest.mark.parametrize(
    ("number", "rules"), [("1e3", []), (".5", []), ("2.", []), ("1.0e999", ["schema"])]
)
def test_a_number_is_read_in_each_of_its_forms(number, rules):
    schema = {"properties": {"a": {"type": "number", "multipleOf": 0.5}}}
    assert by_schema(schema, f"a: {number}") == rules
