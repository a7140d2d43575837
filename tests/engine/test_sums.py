import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.checks.sums import recompute

RIGHT = [
    "100,500 + 2 = 102,500",
    "So 12 × 40 = 480 a month.",
    "(1,200 + 300) / 2 = 750",
    "(15% × 200 = 30)",
    "10 / 3 = 3.33",
    "3 - 5 = -2",
    "50 × $20k = $1m",
    "1,000 × (1 + 20%) = 1,200",
    "500만 × 12 = 6천만 원",
    "1,5 × 4 = 6",
    "1.200,50 € + 300 € = 1.500,50 €",
    "1.200 + 300 = 1.500",
    "12 000 × 3 = 36 000",
    "365 × 1.60 ÷ 2.90 ≈ 201 days",
    "**12** × **40** = **480**",
    "12 × 40 = 480 + 20 = 500",
    "insurance at 112,128 − 79,798 = $32,330 a year",
    "1,00,000 × 2 = 2,00,000",
]
IN_DOUBT = {
    "not plainly written": [
        "4 × $1.05bn = $4.2 billion",
        "$100 + 20% = $120",
        "$100 − 20% = $80",
        "120 / 400 = 30 percent",
        "30 / 120 × 100 = 25%",
        "1,000만 원 × 12 = 1억 2천만 원입니다",
        "3천만 × 4 = 1억 2천",
        "3만 5천 × 2 = 7만",
        "2천5백만 × 2 = 5,000만",
        "12\u202f000 × 3 = 36\u2009000",
        "14 × 95 × 12 = EUR 15,960 a year",
        "2 + 9m = 11m",
        "10 + 200 × 2 = 420",
        "1 / 0 = 0",
    ],
    "units": [
        "3 × 500 = 1.5 TB",
        "8 × 512 = 4GiB",
        "8 × 512M = 4G",
        "10 × 5 = 1.5 TB a month",
        "20 × $15 = $3,600 a year",
        "Yearly: 20 × $15 = $3,600",
        "90 × 4 = 6 hours",
        "30m × 4 = 2h",
        "4 × 500m = 2 cores",
        "40 × 25 = $10 at those cents",
        "16 × 8 = 2 racks",
        "$100 × 12 = €1,100",
        "$100 × 12 = 160만 원",
        "500 × 12 = 6천만 원",
        "1.2 + 0.8 = $2M",
        "2 + 3 million = 5 million",
        "50 × 20 = $1m",
    ],
    "percentages": ["120 / 100 = 20% more", "500 - 400 = 25%", "10% + 10% = 21%", "100 + 10% + 10% = 120"],
    "part of something longer": [
        "20 seats at $15 × 12 = $3,600",
        "For 20 seats, $15 × 12 = $3,600",
        "$15 × 12 = $3,600 for twenty seats",
        "3 teams with 20 seats pay $15 × 12 = $10,800",
        "20석이면 15 × 12 = 3,600",
        "The base fee plus 12 × 40 = 980",
        "half of 12 × 40 = 240",
        "3 engineers × 4 × 5 = 60",
        "100 × 12 = 1,440 with VAT",
        "100 × 12 = 1,080 once 10% comes off",
        "3 × 40 = 12 seats × 10",
        "3 × 50 = 2 hours 30 minutes",
        "25 / 100 = 1 in 4",
        "12 × 40 = 4.8e2",
        "100 + 20 × 12 = 1,440",
        "sqrt(9 + 16) = 5, √(9 + 16) = 5 and 2^3 + 1 = 9",
    ],
    "rounding": [
        "14 × 95 × 12 = 16,000",
        "10 / 3 = 4 servers",
        "2 / 3 = 0.66",
        "4.3 × 365 = 1,585",
        "33% × 1,585 = 528",
        "$2k × 12 ≈ $20k",
        "roughly $2k × 12 = $20k",
        "15,960 - 17,940 = 1,980 saved",
    ],
    "notation": [
        "24/7 = 168 hours",
        "9-5 = 8 hours",
        "50/50 = 100",
        "10–20 × 3 = 30–60",
        "2 × 10-20 = 40",
        "3 × 10 = 20 to 40",
        "2026-01-05 = 8",
        "12/25/2026 = 3",
        "9:30 + 45 = 10:15",
        "Python 3.11 + 1 = 3.12",
        "v1.2.3 + 1 = 1.2.4",
        "1 - 12 × 40 = 480",
        "0x10 = 16",
    ],
    "code": [
        "`12 * 40 = 520`",
        "```python\n12 * 40 = 520\n```",
        "~~~\n12 * 40 = 520",
        "~~12 × 40 = 520~~",
        "if 2 + 2 == 5 or a[1 + 1] = 3",
        "2 ** 3 + 1 = 9",
        "9**9**9**9 = 1; __import__('os') = 2",
    ],
}
WRONG = {
    "12 × 40 = 520": "480",
    "That is 12 × 40 = 520 a month.": "480",
    "14 × €95 × 12 = €14,960": "15,960",
    "500만 × 12 = 7천만 원": "60,000,000",
    "12\u202f000 × 3 = 38\u202f000": "36,000",
    "17,940 − 15,960 = 2,980": "1,980",
    "10 / 3 = 3.5": "3.3333",
    "80,000 × 0.7 = 65,000": "56,000",
    "2 + 2 = 5": "4",
    "- **Cost:** 12 × 40 = **$520**/month": "480",
    "* **12 × 40 = 520**": "480",
    "| Harbor | 12 × 40 = 520 |": "480",
    "```\ncode\n```\nSo `x` is 12 × 40 = 520.": "480",
}


@pytest.mark.parametrize("text", RIGHT)
def test_a_right_sum_is_confirmed(text):
    assert [each.right for each in recompute(text)] == [True]


@pytest.mark.parametrize("text", [text for texts in IN_DOUBT.values() for text in texts])
def test_a_sum_with_a_plausible_reading_is_left_alone(text):
    assert recompute(text) == []


@pytest.mark.parametrize(("text", "value"), WRONG.items())
def test_a_surely_wrong_sum_is_caught(text, value):
    assert [(each.right, each.value) for each in recompute(text)] == [(False, value)]


def test_each_sum_of_a_text_is_judged_by_itself():
    sums = recompute("10 / 3 = 3.33. So 10 / 3 = **3.5**")
    assert [(each.written, each.right) for each in sums] == [("10 / 3 = 3.33", True), ("10 / 3 = 3.5", False)]


@given(st.lists(st.sampled_from([*"0129+-*/×=≈(). %,$k만천`", " = ", " - ", "1 / 3", " TB"])).map("".join))
def test_no_text_breaks_the_evaluator(text):
    assert all(each.value for each in recompute(text))


@pytest.mark.parametrize("piece", ["1 + ", "1", "1,", "1만", "(", " ", "`", "```\n", "~~a", "*", "1 = "])
def test_a_sum_is_found_before_much_repetition(piece):
    """A pattern that backtracked would not end."""
    assert recompute(f"It is 12 × 40 = 480.\n\n{piece * (400_000 // len(piece))}")[0].right
