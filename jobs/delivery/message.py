"""One message, sent once whatever becomes of a request or of the worker.

    UNSENT  -> SENDING   noted before the request leaves
    SENDING -> POSTED    the platform answered, or the message was found by its label
    SENDING -> UNSENT    the only request so far is known to have posted nothing
    SENDING -> SKIPPED   refused for good
    POSTED  -> UNSENT    someone deleted it

The publisher's exceptions pass through. What they mean is for the message's lane to say.
"""

import asyncio
import hashlib
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from pydantic_core import to_json

from engine import clock
from engine.record.state import Debate
from jobs import metrics
from jobs.audience import Channels
from jobs.delivery.cursor import FIRST_PAGE_OF_CARD, Cursor, Posted, State
from jobs.delivery.publisher import Blocked, Body, Missing, Page, Place, Publisher, Rejected, Throttled
from jobs.limits import rates
from jobs.storage.connection import Connection

T = TypeVar("T")
# Who books further ahead goes first. A channel message books without limit, because its asker has seen nothing yet.
LONGEST_SLEEP = 5  # for a reply. A longer wait gives up the lease.
EDIT_AHEAD = 1  # for an edit, under the rates that it shares with posts
UNNOTICED_SECONDS = 2  # if a channel message has to wait longer, its asker is told
IN_FLIGHT_SECONDS = 3
PLAIN_AFTER = 6  # tries: the message itself may be what the platform chokes on
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Done:
    """Nothing is left to do."""


@dataclass(frozen=True)
class Later:
    """The work is to be tried again at this time."""

    at: float


@dataclass(frozen=True)
class Deleted:
    """Someone deleted a message, which is unsent again."""


@dataclass(frozen=True)
class ThreadGone:
    """The thread, or the channel message that it hung from, was deleted."""

    card: str  # the channel message that stood when the work began


@dataclass(frozen=True)
class Stuck:
    """The bot may not post, until a person changes that."""

    blocked: Blocked


Result = Done | Later | Deleted | ThreadGone | Stuck


class Booked(Throttled):
    """The message has booked a slot under the rate limit, so many seconds from now."""


@dataclass
class Context:
    """What every message of a debate is sent with."""

    connection: Connection
    publisher: Publisher
    debate: Debate
    cursor: Cursor
    channels: Channels


class Message:
    def __init__(self, context: Context, place: Place, key: str) -> None:
        self._connection = context.connection
        self._publisher = context.publisher
        self._debate = context.debate
        self._cursor = context.cursor
        self._place = place
        self.key = key

    @property
    def state(self) -> State:
        return self._entry.state

    async def send(self, page: Page, *, last: bool) -> None:
        """Posts the message. If an earlier request's fate is unknown, it looks for that post first."""
        if self.state is State.SENDING and await self._read_back(last=last):
            return
        await self._wait_for_rate()
        before = self._entry.model_copy(update={"send_at": 0})
        await self._become(Posted(since=before.since or clock.now(), tries=before.tries + 1))
        body = page.body
        if before.tries >= PLAIN_AFTER and before.tries % 2:
            body = page.plain
        request = partial(self._publisher.send, self._place, self._label)
        try:
            message = await self._request(request, body, page.plain, editing=False)
        except (Throttled, Blocked, Rejected, Missing):
            await self._become(before)  # this request is known to have posted nothing
            raise
        metrics.POSTS.labels("sent").inc()
        await self._become(Posted(id=message, digest=_digest(page), last=last))

    async def skip(self, refusal: Exception, *, last: bool) -> None:
        log.warning("post %s was refused for good", self.key, extra={"debate": self._debate.id})
        metrics.POSTS.labels("refused").inc()
        await self._become(Posted(skipped=True, refusal=str(refusal), last=last))

    async def withdraw(self) -> None:
        """Settles the fate of a page that is no longer needed: POSTED if it is found, and otherwise UNSENT."""
        if not await self._read_back(last=True):
            await self._become(Posted())

    async def mark_last(self) -> None:
        await self._change(last=True)

    async def forget(self) -> None:
        await self._cursor.forget([self.key])

    async def remove(self) -> None:
        """Deletes the message, which makes it UNSENT. One that may not be deleted is made blank."""
        if self.state is State.SENDING and clock.now() < self._entry.since + IN_FLIGHT_SECONDS:
            raise Throttled(IN_FLIGHT_SECONDS)  # it may not have landed yet
        with suppress(Missing):
            if self.state is State.SENDING:
                await self.withdraw()
            if self.state is State.POSTED:
                try:
                    await self._publisher.remove(self._place, self._entry.id)
                except Rejected:
                    with suppress(Rejected):
                        await self._publisher.edit(self._place, self._entry.id, self._label, {})
        await self.forget()

    def shows(self, page: Page) -> bool:
        return self._entry.digest == _digest(page)

    async def edit(self, page: Page) -> Done | Later:
        """Makes a POSTED message show the page."""
        digest = _digest(page)
        if self._entry.digest == digest:
            if self._entry.stale:
                await self._change(stale=False)
            return Done()
        if not self._entry.edit_at:
            await self._book_edit()
        if self._entry.edit_at > clock.now():
            return Later(self._entry.edit_at)
        if shared := self._publisher.rates(self._place, True)[1:]:
            await self._take_a_slot(shared, EDIT_AHEAD)
        await self._change(digest="", edit_at=0)  # the edit's fate may stay unknown
        request = partial(self._publisher.edit, self._place, self._entry.id, self._label)
        try:
            await self._request(request, page.body, page.plain, editing=True)
        except Rejected:
            log.warning("edit of %s was refused for good", self.key, extra={"debate": self._debate.id})
        await self._change(digest=digest, stale=False)
        return Done()

    @property
    def _entry(self) -> Posted:
        return self._cursor[self.key]

    @property
    def _label(self) -> str:
        return self._cursor.label(self.key)

    async def _become(self, entry: Posted) -> None:
        entry = entry.model_copy(update={"copy_number": self._entry.copy_number, "channel": self._entry.channel})
        await self._cursor.write({self.key: entry})

    async def _change(self, **fields: object) -> None:
        await self._cursor.write({self.key: self._entry.model_copy(update=fields)})

    async def _read_back(self, *, last: bool) -> bool:
        """Looks for the message on the platform, and notes it as POSTED if it is there."""
        try:
            found = await self._publisher.find(self._place, self._label, self._entry.since, self._entry.bookmark)
        except Throttled as throttled:
            if throttled.bookmark:
                await self._change(bookmark=throttled.bookmark)
            raise
        if found:
            await self._become(Posted(id=found, last=last))  # with no digest, so that a live post is brought up to date
        return bool(found)

    async def _wait_for_rate(self) -> None:
        limits = self._publisher.rates(self._place, False)
        if self.key != FIRST_PAGE_OF_CARD:
            await self._take_a_slot(limits, LONGEST_SLEEP)
            return
        if not self._entry.send_at and (wait := await rates.book(self._connection, limits)):
            await self._change(send_at=clock.now() + wait)
        wait = self._entry.send_at - clock.now()
        if wait > UNNOTICED_SECONDS:
            raise Booked(wait)
        await asyncio.sleep(max(wait, 0))

    async def _take_a_slot(self, limits: list[rates.Rate], ahead: float) -> None:
        wait = await rates.book(self._connection, limits, within=ahead)
        if wait > ahead:
            raise Throttled(max(wait - ahead, LONGEST_SLEEP))  # not sooner, or all who wait would ask again and again
        if wait:
            await asyncio.sleep(wait)

    async def _book_edit(self) -> None:
        """Books an edit's slot under the rate limit. When that comes, the newest state is sent."""
        wait = await rates.book(self._connection, self._publisher.rates(self._place, True)[:1])
        if wait:
            await self._change(edit_at=clock.now() + wait)

    async def _request(self, request: Callable[[Body], Awaitable[T]], body: Body, plain: Body, *, editing: bool) -> T:
        """Sends the body, or the plain form if the platform rejects it. A rate limit pauses all processes."""
        try:
            try:
                return await request(body)
            except Rejected:
                return await request(plain)
        except Throttled as throttled:
            narrowest = self._publisher.rates(self._place, editing)[0]
            await rates.pause(self._connection, narrowest, throttled.seconds)
            raise


def _digest(page: Page) -> str:
    return hashlib.sha256(to_json(page.body)).hexdigest()[:16]
