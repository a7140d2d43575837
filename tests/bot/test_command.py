import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.chat.command import parse
from engine.record.options import Person
from engine.text.words import Refusal

PEOPLE = {"@ana": Person(id="U1", name="ana"), "@bo": Person(id="U2", name="bo")}


@pytest.mark.parametrize(
    ("typed", "question", "options"),
    [
        ("A or B? --mode quick", "A or B?", {"mode": "quick"}),
        ("—mode quick A or B?", "A or B?", {"mode": "quick"}),
        ("A or B –mode Self_Debate", "A or B", {"mode": "self-debate"}),
        ("--Mode=Cross-Model “A or B?”", "A or B?", {"mode": "cross-model"}),
        ("A or B?\u00a0--mode\u00a0“cross–model”\r\n", "A or B?", {"mode": "cross-model"}),
        (
            "--hidden 어느 쪽이 나을까요? --wait 4시간 --vote 2 days",
            "어느 쪽이 나을까요?",
            {"hidden": True, "wait": 14_400, "vote": 172_800},
        ),
        (
            "A or B? --voters @ana, @bo --quorum 2",
            "A or B?",
            {"voters": [each.model_dump() for each in PEOPLE.values()], "quorum": 2},
        ),
        (
            'A or B? --speakers "gpt=critical analyst, @bo"',
            "A or B?",
            {"speakers": ["gpt=critical analyst", "person:U2|bo"]},
        ),
    ],
)
def test_options_are_read_as_people_type_them(typed, question, options):
    asked, read = parse(typed, PEOPLE)
    assert (asked, read.model_dump(include=read.model_fields_set)) == (question, options)


@pytest.mark.parametrize(
    "question",
    [
        '„tabs“ or „spaces"',
        "Isn't Ana's plan \"risky?",
        "Should we build with --release or -O3?",
        "Should we compile with -ffast-math --fast",
        "--no-verify or hooks?",
        "--ffast-math in production?",
        "Which is better? --release or --debug",
        "Should vite run with --mode production?",
        "Should vite run with --mode production in CI?",
        "Is helm --wait worth it",
        "Should helm use --wait?",
        "Monolith —really— or services? —asking for a friend",
        "search or browse?",
        "Is https://example.com/a--b?x=--mode right for @ana?",
    ],
)
def test_a_question_is_debated_as_typed(question):
    asked, options = parse(question, PEOPLE)
    assert asked == question and not options.model_fields_set


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ("--colour blue A or B?", "no option --colour"),
        ("A or B --mdoe quick", "Try: --mode"),
        ("A or B --mode loud", "no mode “loud”"),
        ("A or B? --mode", "The modes are"),
        ("A or B? --rounds many", "whole number"),
        ("A or B? --rounds 0", "out of range"),
        ("A or B? --wait 4", "not a duration"),
        ("A or B? --vote 999d", "90 days"),
        ("A or B? --voters everyone", "mentioned with @"),
        ("A or B? --speakers a,b,c,d,e,f,g,h,i", "^--speakers names 9, and the limit is 8.$"),
        ("x" * 100_000, "the limit is 2,000"),
    ],
)
def test_a_mistake_is_named(typed, why):
    with pytest.raises(Refusal, match=why):
        parse(typed, PEOPLE)


PIECES = [
    "--",
    "—",
    "mode",
    "wait",
    "voters",
    "speakers",
    "hidden",
    "rounds",
    "=",
    " ",
    " ",
    "?",
    '"',
    "“",
    "@ana",
    "4h",
    "²",
    ",",
    "quick",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=14).map("".join))
def test_any_text_gives_a_question_or_a_refusal(typed):
    try:
        question, _ = parse(typed, PEOPLE)
    except Refusal as refusal:
        assert str(refusal)
    else:
        assert len(question) <= 3 * len(typed)
