"""How a piece of delivery ends."""

from dataclasses import dataclass

from jobs.delivery.publisher import Blocked


@dataclass(frozen=True)
class Done:
    """Nothing is left to do."""


@dataclass(frozen=True)
class Later:
    at: float


@dataclass(frozen=True)
class Deleted:
    """Someone deleted a message, which is unsent again."""


@dataclass(frozen=True)
class ThreadGone:
    card: str  # the channel message that stood when the work began


@dataclass(frozen=True)
class Stuck:
    """Only a person can lift this."""

    blocked: Blocked


Result = Done | Later | Deleted | ThreadGone | Stuck
