import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.checks.quotations import Quotable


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


def test_a_lone_figure_is_a_quotation_only_of_a_whole_line():
    assert Quotable("print(7 * 40)\n280\n").locate("280")
    assert not Quotable("It costs 280 a month.\n2800\n-280").locate("280")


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


@pytest.mark.parametrize(
    "marked",
    [
        "If the invoice is not paid [the supplier may suspend the service].",
        "If you cancel without notice [you pay the full fee].",
        "With no contract [prices may rise].",
        "Where the discount does not apply [list prices are charged].",
        "Orders not paid [within 30 days incur a fee].",
        "If you pick none of them [fees still apply].",
        "If not [the supplier may suspend the service].",
        "Whether or not [seats are used] they are billed.",
        "If you can't [we suspend the service].",
        "If you do not [the supplier may suspend the service].",
        "If the answer is no [the order lapses].",
        "[The fee applies to orders] not paid in time.",
        "It does not support [Postgres 16 clusters].",
    ],
)
def test_a_negation_of_something_else_is_left_to_the_support_check(marked):
    before, quote, after = re.split(r"[\[\]]", marked)
    assert Quotable(before + quote + after).locate(quote).strip() == (before + quote + after).lower()


@pytest.mark.parametrize(
    "marked",
    [
        "The supplier may not [suspend the service].",
        "It is no longer [sold in Europe].",
        "It has not yet been [tested under load].",
        "It is not [the cheapest plan].",
        "It is not a [safe default].",
        "It is not at all [safe for production].",
        'It is not "[safe for production]".',
        "You may cancel without [paying the fee].",
        "Costs are not to [exceed the budget].",
        "[The supplier will] never suspend it.",
        "[We think it's] not safe.",
    ],
)
def test_a_cut_that_drops_its_own_negation_is_refused(marked):
    before, quote, after = re.split(r"[\[\]]", marked)
    assert Quotable(before + quote + after).locate(quote) is None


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


@pytest.mark.parametrize(
    ("source", "quote"),
    [
        ("| SSO | No |\n| Audit log | Yes |", "Audit log | Yes"),
        ("SSO | No\nAudit log | Yes", "Audit log | Yes"),
        ("sso,no\naudit log,yes", "audit log,yes"),
        ("SSO No\nAudit log Yes", "Audit log Yes"),
        ("| Harbor | No | Billed yearly |", "Billed yearly"),
        ("Seats | 25\nM plan | 40", "Seats | 25"),
        ("Risk: none\nThe migration takes a week.", "The migration takes a week."),
        ("SSO: not included\nBackups run daily.", "Backups run daily"),
        ("sso: no\nbackups: daily", "backups: daily"),
        ("## Why not\nbackups run daily", "backups run daily"),
        ("- No minimum\n- email and chat", "email and chat"),
        ("There is no minimum and SSO is included", "SSO is included"),
        ("It is not only fast under load", "fast under load"),
        ("Backups run daily\nNot included: SSO", "Backups run daily"),
        ("See the [price list](https://example.com/a_(b) 'Prices') for more.", "See the price list for more"),
        ("See the [price\nlist][prices] for more.", "See the price list for more"),
        ("See [the list](https://example.com) now", "See [the list](https://example.com) now"),
        ("It costs $**40** in _all_ `eu` <b>regions</b>", "It costs $40 in all eu regions"),
        ("It is fast.[^1] It is cheap.[2] It scales³ well.", "It is fast. It is cheap. It scales well."),
        ("1. Back up.\n2. Restore.", "Back up. Restore."),
        ("1. Back up.\n2. Restore.", "1. Back up. 2. Restore."),
        ("- ISO 27001\n- 99.9% uptime", "ISO 27001 - 99.9% uptime"),
        ("+ 🚀 Fast deploys\n+ 🔒 Safe rollbacks", "Fast deploys, safe rollbacks"),
        ("> The cache is\n> shared by all.", "The cache is shared by all"),
        ("Latency is > 5 ms here", "> 5 ms here"),
        ("SSO ❌ Audit log ✔️", "Audit log ✅"),
        ("We will ~~not~~ renew at ~~$40~~ $55", "We will renew at $55"),
        ("We write C# and C++.", "write C# and C++"),
    ],
)
def test_layout_and_markup_are_forgiven(source, quote):
    assert Quotable(source).locate(quote)


@pytest.mark.parametrize(
    ("source", "quote"),
    [
        ("It is not\nsafe for production", "safe for production"),
        ("> It is **not**\n> safe for production", "safe for production"),
        ("- It is never\n  safe for production", "safe for production"),
        ("Note: no\nbackups are kept", "backups are kept"),
        ("It is fast. No\nbackups are kept", "backups are kept"),
        ("It does not\nsupport Postgres 16", "support Postgres 16"),
        ("There is no\nSSO on this plan", "SSO on this plan"),
        ("None of the plans include SSO", "plans include SSO"),
        ("It is [not](https://example.com/a/b/c) safe here", "safe here"),
        ("It is **un**safe for production", "safe for production"),
        ("SSO ❌", "SSO ✅"),
        ("SSO ❌ Audit log ✅", "SSO Audit log ✅"),
        ("- ❌ SSO included", "SSO included"),
        ("Status 🔴 today", "Status 🟢 today"),
        ("- [ ] Backups tested", "[x] Backups tested"),
        ("Churn ↓ 20%", "↑ 20%"),
        ("Churn ↓ 20% this year", "20% this year"),
        ("Margin: − 5% a year", "Margin: 5% a year"),
        ("It costs ₹500", "It costs 500"),
        ("Revenue was $4.2bn", "Revenue was $4.2"),
        ("Revenue was **$4.2**\nbillion", "Revenue was $4.2"),
        ("It takes 2–4 weeks", "It takes 2"),
        ("It takes 2–4 weeks", "4 weeks"),
        ("We write C# here", "We write C"),
        ("We write C++ here", "We write C"),
        ("We write C here", "We write C# here"),
        ("It runs on S3", "It runs on S"),
        ("We will ~~not~~ renew", "We will not renew"),
        ("~~SSO is\nincluded~~", "SSO is included"),
        ("It costs <del>$40</del> $55", "It costs $40"),
        ("It costs 4\u03360\u0336 55", "It costs 4"),
    ],
)
def test_a_changed_meaning_is_not(source, quote):
    assert Quotable(source).locate(quote) is None


@given(st.text(), st.text("01+-*[]()~`>|#. \nNo"))
def test_no_text_breaks_the_matcher(text, markup):
    assert Quotable(text + markup).locate("zq never zq") is None


@pytest.mark.parametrize("piece", ["not x ", "[", "[a](", "~~a ", "<s>", "*", " ", "> ", "a\n", "1,", "a-"])
def test_a_quotation_is_found_after_much_repetition(piece):
    """A pattern that backtracked would not end."""
    source = Quotable(f"{piece * (200_000 // len(piece))}.\n\nPartners sync once a night.")
    assert source.locate("Partners sync once a night") and not source.locate("x not " * 500 + "y")
