import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.evidence.quotes import Quotable
from engine.evidence.sums import recompute


@pytest.mark.parametrize(
    ("source", "quote"),
    [
        ("It’s “fast”—really\n  fast.", 'it\'s "fast" - really fast'),
        ("An inter-\nnational e\u00adffort, ﬁnally.", "international effort, finally"),
        ("Growth was −5% in 2020–2021.", "growth was -5 % in 2020-2021"),
        ("- 5 servers are idle", "5 servers are idle"),
        ("It is not cheap. It is safe for production.", "…safe for production…"),
        ("응답 시간은 1.5초로 줄었습니다.", "응답시간은 1.5초로 줄었"),
        ("The **median** latency fell", "The median latency fell"),
    ],
)
def test_spacing_and_typography_are_forgiven(source, quote):
    assert Quotable(source).locate(quote)


@pytest.mark.parametrize(
    ("source", "quote"),
    [
        ("It takes 1.5 s now", "takes 15 s"),
        ("It takes 1.5 s now", "5 s now"),
        ("It takes .5 s now", "5 s now"),
        ("It takes 150 ms", "It takes 15"),
        ("It grew -5% last year", "5% last year"),
        ("It grew −5% last year", "grew 5% last year"),
        ("It grew 5% last year", "grew -5% last year"),
        ("It lost -$5 a unit", "$5 a unit"),
        ("It costs $5 million", "It costs $5"),
        ("It holds 10² rows", "holds 102 rows"),
        ("Latency is <5 ms here", "5 ms here"),
        ("It is not safe for production", "It is safe for production"),
        ("It is not safe for production", "safe for production"),
        ("It isn’t really safe for production", "safe for production"),
        ("It is unsafe for production", "safe for production"),
        ("It is non-blocking by default", "blocking by default"),
        ("It is not safe for production", "It is … safe for production"),
        ("The cache is not shared", "The cache is"),
        ("이 방식은 권장하지 않습니다", "이 방식은 권장"),
        ("확장이 불가능한 구조", "가능한 구조"),
        ("if a != b then", "if a = b then"),
        ("anything at all", " … "),
    ],
)
def test_a_changed_number_sign_or_negation_is_not(source, quote):
    assert Quotable(source).locate(quote) is None


WORDS = st.lists(
    st.sampled_from(["latency", "fell", "by", "12", "3.5", "-7", "ms", "지연", "cost"]), min_size=3, max_size=12
)


@given(WORDS, st.data())
def test_any_whole_sentence_is_found_until_one_digit_changes(words, data):
    sentence = " ".join(["The", *words, "at", "40", "users"])
    source = Quotable(f"Before this. {sentence}. After this.")
    assert source.locate(sentence.upper().replace(" ", data.draw(st.sampled_from([" ", "  ", "\u00a0", "\t"]))))
    at = data.draw(st.sampled_from([match.start() for match in re.finditer(r"\d", sentence)]))
    assert source.locate(f"{sentence[:at]}9{sentence[at + 1 :]}") is None


@given(st.text(), st.text("0123456789+-*/×=(). %,$k"))
def test_no_text_breaks_the_matcher_or_the_evaluator(text, arithmetic):
    assert Quotable(text + arithmetic).locate("zq never zq") is None
    assert all(each.written in arithmetic for each in recompute(arithmetic))


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("So 12 × 40 = 480 a month.", [True]),
        ("So 12 × 40 = 520 a month.", [False]),
        ("(1,200 + 300) / 2 = 750 and 2 + 2 = 5.", [True, False]),
        ("10 / 3 = 3.33, and 10 / 3 = 3.5", [True, False]),
        ("$2k × 12 = $24,000 (15% × 200 = 30)", [True, True]),
        ("30 / 120 = 25%", [True]),
        ("3만 × 12 = 36만", [True]),
        ("1 / 0 = 0", [False]),
        ("3 engineers × 4 × 5 = 60", []),
        ("9**9**9**9 = 1; __import__('os') = 2", []),
    ],
)
def test_sums_are_recomputed(text, right):
    assert [each.right for each in recompute(text)] == right
