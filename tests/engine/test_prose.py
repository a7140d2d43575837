"""A model's Markdown as parts."""

import random
import re

import pytest
from markdown_it import MarkdownIt

from engine.text.markdown import markdown
from engine.text.prose import from_markdown


def shown(text):
    marks = {"bullet": "• ", "quote": "│ "}
    return "\n".join(
        "  " * each.indent + (f"{each.number}. " if each.number else marks.get(each.kind, "")) + each.text
        for each in from_markdown(text)
    )


@pytest.mark.parametrize(
    "text",
    [
        "2027. 1. 15. 까지 다시 확인하세요.",
        "2027. 1. 15. 계약\n2027. 2. 1. 이전",
        "1. 1. 신정\n1. 15. 마감",
        "42.",
        "0. Back up\n1. Migrate",
        "3. Third\n7. Seventh",
        "+ 5% margin",
        "> 50 runs a day\n>= $9",
        r"Use C:\data\_old and \\srv\$share",
        "| a | b |\n|---|---|\n| `x | y` | 5 |",
    ],
)
def test_what_only_looks_like_markdown_is_shown_as_written(text):
    assert shown(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- + 5% margin\n- - 3% churn", "• + 5% margin\n• - 3% churn"),
        ("- > 50 runs a day\n• # of seats", "• > 50 runs a day\n• # of seats"),
        ("- 2027. 1. 15. 만료\n- 3. 1. 이전", "• 2027. 1. 15. 만료\n• 3. 1. 이전"),
        ("1. One\n   - Under it\n1. Two", "1. One\n  • Under it\n2. Two"),
        ("> Said so\n\n* * *\n\n> 1. - 3%", "│ Said so\n1. - 3%"),
        ("2. ```\n   + 1\n   - - 2\n   ```", "2.\n+ 1\n- - 2"),
        ("| a | b |\n|---|---|\n| \\$1 | 5 |", "a | b\n$1 | 5"),
    ],
)
def test_a_line_has_one_marker_and_the_rest_is_its_text(text, expected):
    assert shown(text) == expected


def figures(text):
    return re.findall(r"[-+<>=%$#\d]", text)


def test_no_digit_or_sign_of_plain_text_is_lost():
    draws = random.Random(12)
    openings = [
        "2027. 1. 15.",
        "3. 1.",
        "0.",
        "007.",
        "1999.",
        "+ 5%",
        "> 50",
        ">= 2",
        "< 9",
        "-3",
        "$4",
        "1.5",
        "비용",
    ]
    words = [*openings, "- 3%", "# 2", "12)", "7.", "2*3*4", "a_1", "=", "runs"]
    for _ in range(2_000):
        written, plain = [], []
        for _ in range(draws.randint(1, 5)):
            marker = draws.choice(["", "", "- ", "* ", "• ", f"{draws.randint(2, 99)}. "])
            line = " ".join([draws.choice(words if marker else openings), *draws.choices(words, k=draws.randint(0, 3))])
            written.append(marker + line + draws.choice(["\n", "\r\n", "\n\n"]))
            plain.append(marker.replace("-", "") + line)
        text = "".join(written)
        assert figures(shown(text)) == figures("".join(plain)), text


def test_an_export_does_not_turn_a_date_into_a_list():
    page = MarkdownIt().render(markdown(from_markdown("2027. 1. 15. 까지\n\n- 3. 1. 이전\n- - 3%")))
    assert all(each in page for each in ("<p>2027. 1. 15. 까지</p>", "<li>3. 1. 이전</li>", "<li>- 3%</li>"))
