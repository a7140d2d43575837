from datetime import UTC, datetime

import pytest

from engine.text.dates import day_of, read_date
from engine.text.words import Refusal

SATURDAY = datetime(2026, 12, 26, 7, tzinfo=UTC).timestamp()
MEANT = {
    "2027-03-04": ["2027-03-04", "2027/3/4", "2027. 3. 4.", "4 March", "March 4th", "Mar 4, 2027", "3월 4일"],
    "2027-03-15": ["15/3", "3/15", "15.03.2027", "3/15/27", "2027년 3월 15일"],
    "2027-04-04": ["4/4"],
    "2027-01-09": ["in 2 weeks", "2w", "14 days", "2주 후", "14일 뒤"],
    "2027-01-26": ["next month", "in a month", "1개월 후"],
    "2027-01-01": ["Friday", "fri", "금요일"],
    "2027-01-02": ["Saturday"],
    "2026-12-27": ["Tomorrow", "내일"],
    "2026-12-26": ["today", "26 December"],
}


@pytest.mark.parametrize(("typed", "day"), [(typed, day) for day, ways in MEANT.items() for typed in ways])
def test_a_date_is_read_as_people_type_it(typed, day):
    assert day_of(read_date(typed, SATURDAY)) == day


@pytest.mark.parametrize("typed", ["3/4", "03/04/2027", "3.4.27", "3-4-2027"])
def test_an_ambiguous_date_is_refused_with_both_readings(typed):
    with pytest.raises(Refusal, match="2027-03-04, 2027-04-03"):
        read_date(typed, SATURDAY)


@pytest.mark.parametrize("typed", ["soon", "March", "15", "15일", "2027", "2027-02-30", "2027-13-01", "3pm", "9" * 30])
def test_what_names_no_one_day_is_refused(typed):
    with pytest.raises(Refusal, match="not a date"):
        read_date(typed, SATURDAY)


@pytest.mark.parametrize("typed", ["2026-12-25", "1 May 2020", "in 999 years", "9999-01-01"])
def test_a_date_in_the_past_or_far_ahead_is_refused(typed):
    with pytest.raises(Refusal, match="not between today"):
        read_date(typed, SATURDAY)
