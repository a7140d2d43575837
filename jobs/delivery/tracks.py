"""Runs a lane's work in tracks, and decides when to try again.

A track is work that waits for no other: a lane's new posts in order, or the edits of one live post.
"""

import logging
import random
from collections.abc import Awaitable
from dataclasses import dataclass
from enum import Enum, auto

from engine import clock
from engine.record.options import DAY
from engine.record.state import Debate
from jobs.delivery.cursor import item_of
from jobs.delivery.lanes import Lane
from jobs.delivery.message import Booked, Context, Deleted, Done, Later, Result, Stuck, ThreadGone
from jobs.delivery.publisher import Blocked, Item, Missing, Throttled, Uncertain

GIVE_UP_AFTER = 7 * DAY
MOST_FRESH_STARTS = 3  # a channel that takes messages and no replies must not be flooded
AFTER_A_DELETION_SECONDS = 1
log = logging.getLogger(__name__)


class Work(Enum):
    POST = auto()
    EDIT = auto()


@dataclass(frozen=True)
class Track:
    lane: Lane
    work: Work
    live_item: str = ""

    async def run(self, context: Context, items: list[Item]) -> Result:
        work = self.lane.update(items[0]) if self.work is Work.EDIT else self.lane.post(items)
        return await result_of(context, items, work)


async def result_of(context: Context, items: list[Item], work: Awaitable[Result]) -> Result:
    """Does the work on these items, and turns what the platform raises into when to try again."""
    card = context.cursor.card
    try:
        return await work
    except Booked as booked:
        return Later(clock.now() + booked.seconds)
    except Throttled as throttled:
        return Later(clock.now() + throttled.seconds * random.uniform(1, 1.5))
    except Uncertain:
        return Later(clock.now() + _backoff(context, items))
    except Blocked as blocked:
        log.warning("cannot post: %s", blocked.key, extra={"debate": context.debate.id})
        return Stuck(blocked)
    except Missing:
        if card.copy_number >= MOST_FRESH_STARTS:
            return Stuck(Blocked("blocked.refused"))
        return ThreadGone(card.id)


def next_try(context: Context, result: Result) -> Done | Later:
    match result:
        case Done() | Later():
            return result
        case Deleted() | ThreadGone():
            return Later(clock.now() + AFTER_A_DELETION_SECONDS)
        case Stuck():
            if quiet_for(context.debate) > GIVE_UP_AFTER:
                return Done()
            return Later(clock.now() + pause_for(context.debate))


def pause_for(debate: Debate) -> float:
    """The seconds until a debate that is stuck is tried again."""
    return min(max(quiet_for(debate) / 4, 5), 900)


def _backoff(context: Context, items: list[Item]) -> float:
    own = {item.key for item in items}
    tries = max((entry.tries for key, entry in context.cursor.entries.items() if item_of(key) in own), default=0)
    seconds: float = max(2 ** (tries - 1), 1, quiet_for(context.debate) / 20)
    return min(seconds, 60)


def quiet_for(debate: Debate) -> float:
    """The seconds since the debate's last event."""
    return clock.now() - debate.events[-1].at
