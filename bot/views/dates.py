"""Dates in lists and exports."""

from engine.text.dates import day_of

__all__ = ["day_of"]
