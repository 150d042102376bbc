"""A range is judged by its base's settings as well as its own."""

import pytest

from tests.gates.scenes import blamed, clone, errors, gitlab, progress, with_note, work
from tests.support import STATE, fake_token, state_text

SETTINGS = ".lts.toml"
BROKEN = state_text(status="wip")
WAIVED = "Relax\n\nLts-Allow: settings agreed in the team"
RULES = ("schema", "secret", "progress-only")
LOOSER = {
    "off": "[rules]\n" + "".join(f'{rule} = "off"\n' for rule in RULES),
    "warning": "[rules]\n" + "".join(f'{rule} = "warning"\n' for rule in RULES),
    "exclude": '[state]\nexclude = [".long-task-state"]\n',
    "dirs": '[state]\ndirs = ["elsewhere"]\n',
}


@pytest.fixture
def gate(repo):
    """The command that checks every commit made from here on."""
    return "ci", "--base", repo.git("rev-parse", "HEAD")


@pytest.mark.parametrize("how", LOOSER)
def test_a_range_cannot_loosen_its_own_gate_and_no_waiver_excuses_a_secret(repo, gate, how):
    progress(repo, fake_token())
    work(repo, {STATE: BROKEN, SETTINGS: LOOSER[how]})
    assert sorted(errors(repo, *gate)) == [(rule, STATE) for rule in sorted(RULES)]
    assert len(repo.findings(*gate, "--changed-only")) == 3
    assert "Lts-Allow: settings" in repo.lts(*gate, status=1).stdout
    work(repo, message="Lts-Allow: settings")
    assert len(errors(repo, *gate)) == 3
    work(repo, message=WAIVED)
    assert errors(repo, *gate) == [("secret", STATE)]


def test_loosening_alone_passes_and_is_listed(repo):
    base = work(repo, {STATE: BROKEN})
    repo.commit({SETTINGS: '[rules]\nschema = "off"\n[turn]\nautocommit = false\n'})
    report = repo.json("ci", "--base", base)
    assert report["findings"] == report["squash_waivers"] == []
    assert report["settings"] == [
        {"key": "rules.schema", "before": None, "after": "off"},
        {"key": "turn.autocommit", "before": True, "after": False},
    ]
    assert '`rules.schema`, from the default to "off"' in repo.lts("ci", "--base", base).stdout


def test_a_waiver_that_is_needed_must_be_in_the_squash_too(repo, gate):
    work(repo, {STATE: BROKEN, SETTINGS: LOOSER["off"]}, WAIVED)
    assert repo.json(*gate)["squash_waivers"] == ["settings"]


def test_deleting_or_relinking_the_settings_loosens_nothing(repo):
    (repo.path / SETTINGS).symlink_to("team.toml")
    base = work(repo, {"team.toml": '[state]\ndirs = ["notes"]\n'})
    work(repo, {"notes/a.md": BROKEN, "team.toml": ""})
    assert errors(repo, "ci", "--base", base) == [("schema", "notes/a.md")]
    repo.git("rm", "-q", SETTINGS)
    repo.commit()
    assert errors(repo, "ci", "--base", base) == [("schema", "notes/a.md")]


def test_a_required_probe_cannot_go_with_its_setting(repo):
    repo.write("AGENTS.md", "# Rules\n")
    repo.lts("probe", "install", "AGENTS.md")
    base = work(repo, {SETTINGS: '[probe]\nfiles = ["AGENTS.md"]\n'})
    repo.git("rm", "-q", "AGENTS.md", SETTINGS)
    repo.commit()
    assert errors(repo, "ci", "--base", base) == [("probe-drift", "AGENTS.md")]


def test_state_can_move_to_a_new_directory(repo):
    base = work(repo, {STATE: state_text()})
    repo.git("mv", ".long-task-state", "elsewhere")
    repo.commit({SETTINGS: LOOSER["dirs"]})
    assert repo.findings("ci", "--base", base) == []


@pytest.mark.parametrize("broken", [b"nonsense", b"[rules]\nnew-rule = 'off'", b"\xff"])
def test_unreadable_base_settings_give_a_warning_and_the_defaults(repo, broken):
    base = work(repo, {SETTINGS: broken})
    work(repo, {SETTINGS: LOOSER["off"]})
    assert repo.findings("ci", "--base", base) == [("base-settings", "warning", SETTINGS, None)]
    work(repo, {STATE: BROKEN})
    assert errors(repo, "ci", "--base", base) == [("schema", STATE)]


def test_an_old_branch_meets_the_settings_that_its_target_has_now(repo):
    fork = work(repo, {SETTINGS: LOOSER["off"]})
    repo.git("checkout", "-q", "-b", "topic")
    work(repo, {STATE: with_note(fake_token())})
    repo.git("checkout", "-q", "main")
    work(repo, {SETTINGS: ""})
    runner = clone(repo, "--branch", "topic")
    env = gitlab(MERGE_REQUEST_DIFF_BASE_SHA=fork, MERGE_REQUEST_TARGET_BRANCH_NAME="main")
    assert blamed(runner) == blamed(runner, env=env) == [("secret", None)]
    assert runner.json("ci", status=1)["settings"] == []


DRIFT = [("probe-drift", "AGENTS.md")]


@pytest.fixture
def templated(repo):
    repo.write(SETTINGS, '[probe]\ntemplate = "probe.txt"\n')
    repo.write("probe.txt", "Look in the issues.\n")
    repo.write("AGENTS.md", "# Rules\n")
    repo.lts("probe", "install", "AGENTS.md")
    return "ci", "--base", work(repo)


def test_the_text_of_the_probe_template_is_a_setting(repo, templated):
    work(repo, {"probe.txt": "Look nowhere.\n"})
    assert errors(repo, *templated, "--changed-only") == DRIFT
    work(repo, {"AGENTS.md": repo.read("AGENTS.md").replace("in the issues", "nowhere")})
    assert errors(repo, *templated) == DRIFT
    work(repo, message=WAIVED)
    assert [each["key"] for each in repo.json(*templated)["settings"]] == [
        "probe.template.checksum"
    ]


def test_the_probe_template_can_move(repo, templated):
    repo.git("mv", "probe.txt", "team.txt")
    work(repo, {SETTINGS: '[probe]\ntemplate = "team.txt"\n'})
    assert errors(repo, *templated) == []


def test_a_range_answers_for_a_probe_that_it_requires_or_unlinks(repo):
    (repo.path / "AGENTS.md").symlink_to("team.md")
    base = work(repo, {"team.md": "# Rules\n"})
    work(repo, {SETTINGS: '[probe]\nfiles = ["AGENTS.md"]\n'})
    assert errors(repo, "ci", "--base", base, "--changed-only") == [("probe-drift", "team.md")]
    repo.lts("probe", "install", "AGENTS.md")
    base = work(repo)
    repo.git("rm", "-q", "team.md")
    repo.commit()
    assert errors(repo, "ci", "--base", base, "--changed-only") == DRIFT


def test_changed_settings_are_told_in_words(repo):
    def told(settings):
        base = repo.git("rev-parse", "HEAD")
        repo.commit({SETTINGS: settings})
        lines = repo.lts("ci", "--base", base).stdout.splitlines()
        return [line.partition(": ")[2] for line in lines if line.startswith("Setting changed")]

    carrier = '[[carrier]]\npreset = "spec-kit"\n'
    assert told(f'[state]\nexclude = ["a", "b"]\n{carrier}') == [
        '`carrier.spec-kit`, added for "specs/*/tasks.md".',
        '`state.exclude`, from none to "a", "b".',
    ]
    assert told(f"{carrier}progress_only = true\n") == [
        "`carrier.spec-kit.progress_only`, from the default to true.",
        '`state.exclude`, from "a", "b" to none.',
    ]
    assert told("") == ["`carrier.spec-kit`, removed."]
