"""Counts working time, which is 09:00 to 17:00 from Monday to Friday in a person's own time zone."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

OPENS = 9
CLOSES = 17
FRIDAY = 4


def is_a_zone(name: str) -> bool:
    """Whether this is the name of a time zone, such as Asia/Seoul."""
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return False
    return True


def after_working(start: float, hours: float, zone: str) -> float:
    """Returns the time at which so many working hours have passed since `start`. An empty zone is UTC."""
    moment = datetime.fromtimestamp(start, ZoneInfo(zone or "UTC"))
    left = timedelta(hours=hours)
    while True:
        midnight = moment.replace(hour=0, minute=0, second=0, microsecond=0)
        moment = max(moment, midnight.replace(hour=OPENS))
        today = midnight.replace(hour=CLOSES) - moment
        if moment.weekday() <= FRIDAY and today > timedelta():
            if left < today:
                return (moment + left).timestamp()
            left -= today
        moment = midnight + timedelta(days=1)
