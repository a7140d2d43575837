"""Dates in lists and exports."""

from datetime import UTC, datetime


def day_of(at: float) -> str:
    return f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d}"
