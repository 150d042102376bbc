import os
import re
import sys

import pytest

from lts_ci.cli.commands import COMMANDS
from tests.support import LTS, fake_token


def test_help_lists_each_command_once_with_the_plumbing_last(plain):
    text = plain.lts("--help").stdout
    listed = r"(?m)^  ([a-z][a-z-]+)  +\S"
    assert sorted(re.findall(listed, text)) == sorted(COMMANDS)
    assert re.findall(listed, text)[:2] == ["state", "check"]
    plumbing = re.findall(listed, text.partition("Plumbing")[2])
    assert plumbing == ["turn", "hook", "host", "mcp", "merge-driver"]


@pytest.mark.parametrize("option", ["--help", "--version"])
def test_help_and_version_load_no_command(plain, option):
    report = plain.run(sys.executable, "-v", "-m", "lts_ci", option).stderr
    loaded = set(re.findall(r"import 'lts_ci\.((?:cli|api)\.\w+)'", report))
    assert loaded == {"cli.main", *(("cli.commands", "cli.parser") if option == "--help" else ())}


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_with_an_example(plain, command):
    text = plain.lts(command, "--help").stdout
    assert text.startswith(f"usage: lts {command}") and "examples:" in text


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ((), "usage"),
        (("nonsense",), "usage"),
        (("check", "--nonsense"), "usage"),
        (("state", "update", "job", "--add", "no equals sign"), "usage"),
        (("-C", "missing", "check"), "not-found"),
        (("explain", "nonsense"), "not-found"),
        (("ci",), "not-a-repository"),
    ],
)
def test_an_error_has_a_code_and_a_hint_in_both_forms(plain, words, code):
    done = plain.lts(*words, status=2)
    assert done.stdout == "" and done.stderr.startswith(f"error[{code}] ")
    assert "\n  hint: " in done.stderr
    assert plain.refusal(*words, status=2) == code


def test_an_error_masks_secrets(plain):
    token = fake_token()
    said = plain.lts("check", token, status=2).stderr
    assert "does not exist" in said and token not in said


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no device that is always full")
def test_output_that_cannot_be_written_is_an_error(plain):
    script = 'unset PYTHONUNBUFFERED LTS_DEBUG; "$0" check > /dev/full'
    assert "No space left" in plain.run("sh", "-c", script, LTS, status=2).stderr


@pytest.mark.parametrize(
    ("words", "command"),
    [
        ("check --nonsense", "lts check"),
        ("task land --nonsense", "lts task land"),
        ("task --nonsense list", "lts task"),
        ("doctor nonsense", "lts doctor"),
        ("--nonsense check", "lts"),
    ],
)
def test_an_unknown_word_points_to_the_help_of_its_command(plain, words, command):
    said = plain.lts(*words.split(), status=2).stderr
    assert "nonsense" in said and f"See `{command} --help`." in said
