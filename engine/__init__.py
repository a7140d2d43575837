"""Moot's debates as a plain library. Only the names in `__all__` are offered; everything else is internal."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.record.result import Result
    from engine.runner import debate
    from engine.speakers.hosted import model

__all__ = ["Result", "debate", "model"]
_HOMES = {"Result": "engine.record.result", "debate": "engine.runner", "model": "engine.speakers.hosted"}


def __getattr__(name: str) -> object:
    """On first use, so that importing one small module does not import them all."""
    if name not in _HOMES:
        raise AttributeError(f"module 'engine' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
