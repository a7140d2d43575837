"""A Redis that is full answers reads and refuses writes, until someone makes room."""

from typing import Literal

from redis.exceptions import ResponseError

Full = Literal["disk", "memory"]


def what_is_full(error: object) -> Full | None:
    """By its words, since a script's or a transaction's error is wrapped in another."""
    if isinstance(error, ResponseError) and "MISCONF" in str(error):
        return "disk"
    if isinstance(error, ResponseError) and "> 'maxmemory'" in str(error):
        return "memory"
    return None
