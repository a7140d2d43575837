"""Moot's debates as a plain library. Only the names in `__all__` are offered; everything else is internal."""

from engine.record.result import Result
from engine.runner import debate
from engine.speakers.hosted import model

__all__ = ["Result", "debate", "model"]
