"""Masking, the allow marker, and what holds for any text."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.secret_samples import TOKENS, TUNED, chosen_password, private_key, samples
from lts_ci.secrets import find_secrets, mask
from lts_ci.text import masked

TOKEN = TOKENS["a GitHub token"](Random(1))
SAMPLES = list(samples(TUNED, seed=1, rounds=1))
FRAGMENTS = ["password", "密码", "token", "=", ":", "：", '"', "|", "\n", "\r\n", " ", "://", "@"]

quick = settings(max_examples=150, derandomize=True, database=None, deadline=None)
texts = st.lists(
    st.sampled_from([sample.text for sample in SAMPLES])
    | st.sampled_from([*FRAGMENTS, "Basic ", "|---|", "mysql -p", "İ", "\ud800", "\x0c", "\x85"])
    | st.text(max_size=20),
    max_size=12,
).map("".join)


@pytest.mark.parametrize("comment", ["<!-- lts: allow secret -->", "# lts: allow secret"])
def test_the_marker_allows_its_own_line_only_and_never_unmasks(comment):
    text = f"{TOKEN} {TOKEN} {comment}\n{TOKEN}"
    assert [secret.start for secret in find_secrets(text)] == [text.rindex(TOKEN)]
    assert mask(text) == f"[redacted] [redacted] {comment}\n[redacted]"


def test_a_private_key_is_allowed_on_its_first_line():
    text = private_key(Random(1)).replace("\n", " <!-- lts: allow secret -->\n", 1)
    assert find_secrets(text) == []
    assert set(mask(text).splitlines()) == {"[redacted]"}


def test_a_private_key_is_masked_on_each_line():
    key = private_key(Random(1))
    assert mask(f"a\n{key}\nb").split("\n") == ["a", *["[redacted]"] * len(key.split("\n")), "b"]


def test_a_value_is_also_masked_where_it_has_no_label():
    password = chosen_password(Random(1))
    assert mask(f"密码：{password}\ntried {password}") == "密码：[redacted]\ntried [redacted]"


@quick
@given(texts)
def test_finds_are_sorted_apart_and_inside_the_text(text):
    done = 0
    for _, start, end in find_secrets(text):
        assert done <= start < end <= len(text)
        done = end


@quick
@given(texts)
def test_mask_leaves_no_found_value_and_keeps_the_lines(text):
    masked = mask(text)
    assert not [start for _, start, end in find_secrets(text) if text[start:end] in masked]
    assert len(masked.splitlines()) == len(text.splitlines())


@quick
@given(st.binary(max_size=300))
def test_binary_around_a_token_does_not_hide_it(noise):
    text = noise.decode(errors="replace")
    assert TOKEN not in mask(f"{text}\0{TOKEN}\0{text}")


@settings(quick, max_examples=400)
@given(st.lists(texts, max_size=4), texts)
def test_a_result_is_masked_as_each_of_its_texts_is_alone(parts, source):
    assert masked({"parts": parts}, source) == {"parts": [mask(part, source) for part in parts]}
