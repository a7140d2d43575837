"""A Redis that is full answers reads and refuses writes, until someone makes room."""

from typing import Literal, NamedTuple

from redis.exceptions import ResponseError

Full = Literal["disk", "memory"]


class Trouble(NamedTuple):
    for_the_log: str
    refusal: str  # the key of what a person is told


def what_is_full(error: object) -> Full | None:
    """By its words, since a script's or a transaction's error is wrapped in another."""
    if isinstance(error, ResponseError) and "MISCONF" in str(error):
        return "disk"
    if isinstance(error, ResponseError) and "> 'maxmemory'" in str(error):
        return "memory"
    return None


def trouble_behind(error: Exception) -> Trouble:
    """For a command that Redis refused, or did not answer."""
    if full := what_is_full(error):
        return Trouble(f"Redis's {full} is full", f"refusal.{full}_full")
    return Trouble("Redis is out of reach", "refusal.storage")
