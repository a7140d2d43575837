"""The time that events, deadlines and timers go by. Processes that share a Redis all take its time."""

import time

_ahead = 0.0  # of this machine's clock


def now() -> float:
    return time.time() + _ahead


def follow(told: float, asked_at: float) -> None:
    """`told` is what the shared clock has just said, to a question that was put at `asked_at`.

    The answer took some of that while to arrive, so this clock moves only if it is further out than that explains.
    """
    global _ahead
    _ahead += max(told - now(), 0) + min(told - asked_at, 0)
