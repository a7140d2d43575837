"""The time that events, deadlines and timers go by. Processes that share a Redis all take its time."""

import time

# It runs on while the machine sleeps, and does not jump when the machine's own time is corrected.
_STEADY = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)
_ahead = time.time() - time.clock_gettime(_STEADY)


def now() -> float:
    return time.clock_gettime(_STEADY) + _ahead


def follow(told: float, asked_at: float) -> None:
    """Sets this clock by the shared one, which said `told` when it was asked at `asked_at`.

    The answer took a while to arrive, so this clock moves only if it is further out than that explains.
    """
    global _ahead
    _ahead += max(told - now(), 0) + min(told - asked_at, 0)
