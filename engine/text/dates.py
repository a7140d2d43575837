"""Writes dates, and reads them as people type them. Days are those of UTC."""

import re
from datetime import UTC, date, datetime, time, timedelta

from dateutil import parser
from dateutil.relativedelta import relativedelta

from engine.text.plain import clip, fold
from engine.text.words import Refusal

MOST_YEARS_AHEAD = 5
_IN_WORDS = {
    **dict.fromkeys(("today", "오늘"), "0d"),
    **dict.fromkeys(("tomorrow", "내일"), "1d"),
    **dict.fromkeys(("next week", "in a week", "다음 주", "다음주"), "1w"),
    **dict.fromkeys(("next month", "in a month", "다음 달", "다음달"), "1 month"),
}
_STEPS = {
    "d|days?|일(?= ?[후뒤])": relativedelta(days=1),  # 15일 alone is a day of the month
    "w|weeks?|주일?": relativedelta(weeks=1),
    "mo|months?|개월|달": relativedelta(months=1),
    "y|years?|년": relativedelta(years=1),
}
_KOREAN = re.compile(r"(?:(\d{4})년 ?)?(\d{1,2})월 ?(\d{1,2})일")
_YEAR_FIRST = re.compile(r"(\d{4})[-./] ?(\d{1,2})[-./] ?(\d{1,2})\.?")


def day_of(at: float) -> str:
    return f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d}"


def weekday_of(at: float) -> str:
    """Writes the day with its weekday, which models need for "next Friday" and work out badly."""
    return f"{datetime.fromtimestamp(at, UTC):%A %Y-%m-%d}"


def read_date(text: str, now: float) -> float:
    """Reads a typed date as a timestamp: `now` for today, or else noon, which is the same day nearly everywhere."""
    today = datetime.fromtimestamp(now, UTC).date()
    readings = sorted(_readings(fold(text), today))
    if not readings:
        raise Refusal("refusal.date", value=clip(text, 40))
    if len(readings) > 1:
        raise Refusal("refusal.ambiguous_date", value=clip(text, 40), dates=[str(each) for each in readings])
    (day,) = readings
    if not today <= day <= today + relativedelta(years=MOST_YEARS_AHEAD):
        raise Refusal("refusal.date_range", date=str(day), years=MOST_YEARS_AHEAD)
    return now if day == today else datetime.combine(day, time(12), UTC).timestamp()


def _readings(typed: str, today: date) -> set[date]:
    """Every date that the text could mean."""
    typed = _IN_WORDS.get(typed, typed)
    for unit, step in _STEPS.items():
        if match := re.fullmatch(rf"(?:in )?(\d{{1,3}}) ?(?:{unit})(?: ?[후뒤])?", typed):
            return {today + step * int(match[1])}
    if (weekday := _weekday(typed)) is not None:
        return {today + timedelta(days=(weekday - today.weekday()) % 7 or 7)}
    if match := _YEAR_FIRST.fullmatch(typed) or _KOREAN.fullmatch(typed):
        year, month, day = match.groups()
        try:
            return {_coming(date(int(year or today.year), int(month), int(day)), today, has_year=bool(year))}
        except ValueError:
            return set()
    found = (_parsed(typed, today, day_first) for day_first in (True, False))
    return {each for each in found if each}


def _weekday(typed: str) -> int | None:
    if re.fullmatch("[월화수목금토일]요일", typed):
        return "월화수목금토일".index(typed[0])
    found: int | None = parser.parserinfo().weekday(typed)
    return found


def _parsed(typed: str, today: date, day_first: bool) -> date | None:
    # dateutil fills in what was left out, so two different fillings show what was really typed.
    fillings = (datetime(today.year, 1, 1), datetime(today.year + 1, 12, 28))
    try:
        one, other = (parser.parse(typed, default=each, dayfirst=day_first, ignoretz=True) for each in fillings)
    except (ValueError, OverflowError):
        return None
    if (one.month, one.day) != (other.month, other.day):
        return None
    return _coming(one.date(), today, has_year=one.year == other.year)


def _coming(day: date, today: date, *, has_year: bool) -> date:
    return day if has_year or day >= today else day + relativedelta(years=1)
