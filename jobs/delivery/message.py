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
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from pydantic_core import to_json

from engine import clock
from engine.record.events import VoteCast
from engine.record.state import Debate
from jobs import metrics
from jobs.audience import Channels
from jobs.delivery.cursor import FIRST_PAGE_OF_CARD, Cursor, Posted, State
from jobs.delivery.picture import PictureFile
from jobs.delivery.publisher import Blocked, Body, Missing, Page, Place, Publisher, Rejected, Throttled
from jobs.limits import rates
from jobs.storage.connection import Connection

T = TypeVar("T")
# Who books further ahead goes first. A channel message books without limit, because its asker has seen nothing yet.
LONGEST_SLEEP = 5  # for a reply. A longer wait gives up the lease.
EDIT_AHEAD = 1  # for an edit, under the rates that it shares with posts
UNNOTICED_SECONDS = 2  # if a channel message has to wait longer, its asker is told
IN_FLIGHT_SECONDS = 3
LARGE_VOTE = 20
PICTURE_TRIES = 2  # after so many requests of unknown fate, a message goes without its picture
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
        self._file = PictureFile(context.publisher, context.cursor, place, key)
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
        pictured = None
        if page.picture and before.tries < PICTURE_TRIES:
            pictured = await self._file.body(page.picture, editing=False)
        picture = page.picture.digest if page.picture and pictured else ""
        await self._become(Posted(since=before.since or clock.now(), tries=before.tries + 1, picture=picture))
        body = page.body
        if before.tries >= PLAIN_AFTER and before.tries % 2:
            body = page.plain
        request = partial(self._publisher.send, self._place, self._label)
        try:
            message, shown = await self._request(request, pictured, body, page.plain, editing=False)
        except (Throttled, Blocked, Rejected, Missing):
            await self._become(before)  # this request is known to have posted nothing
            raise
        metrics.POSTS.labels("sent").inc()
        await self._become(Posted(id=message, digest=_digest(page), picture=picture if shown else "", last=last))
        if not shown:
            await self._file.discard()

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
        if self.state is State.SENDING and abs(clock.now() - self._entry.since) < IN_FLIGHT_SECONDS:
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
        pictured = None
        if page.picture and page.picture.digest == self._entry.picture:
            pictured = await self._file.body(page.picture, editing=True)
        try:
            _, shown = await self._request(request, pictured, page.body, page.plain, editing=True)
        except Rejected:
            log.warning("edit of %s was refused for good", self.key, extra={"debate": self._debate.id})
            shown = True  # it is as it was
        await self._change(digest=digest, picture=self._entry.picture if shown else "", stale=False)
        if not shown:
            await self._file.discard()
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
            # With no digest, so that a live post is brought up to date.
            await self._become(Posted(id=found, picture=self._entry.picture, last=last))
        return bool(found)

    async def _wait_for_rate(self) -> None:
        limits = self._publisher.rates(self._place, False)
        if self.key != FIRST_PAGE_OF_CARD:
            await self._take_a_slot(limits, LONGEST_SLEEP)
            return
        if not self._entry.send_at and (wait := await rates.book(self._connection, limits)):
            await self._change(send_at=clock.now() + wait, booked=clock.now())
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
        rate = self._publisher.rates(self._place, True)[0]
        if len(self._debate.all(VoteCast)) > LARGE_VOTE:  # its count changes all the time, and would use up the burst
            rate = replace(rate, burst=1)
        if wait := await rates.book(self._connection, [rate]):
            await self._change(edit_at=clock.now() + wait, booked=clock.now())

    async def _request(
        self, request: Callable[[Body], Awaitable[T]], pictured: Body | None, body: Body, plain: Body, *, editing: bool
    ) -> tuple[T, bool]:
        """Sends the first form that the platform takes. Returns its answer, and whether that form has the picture.

        A rate limit pauses all processes.
        """
        refusals = (Rejected, Blocked, Missing) if editing else (Rejected, Blocked)  # only the file may be missing
        try:
            if pictured:
                try:
                    return await request(pictured), True
                except refusals:
                    log.warning("%s was refused with its picture", self.key, extra={"debate": self._debate.id})
            try:
                return await request(body), False
            except Rejected:
                return await request(plain), False
        except Throttled as throttled:
            narrowest = self._publisher.rates(self._place, editing)[0]
            await rates.pause(self._connection, narrowest, throttled.seconds)
            raise


def _digest(page: Page) -> str:
    shown = [page.body, page.picture.digest] if page.picture else page.body
    return hashlib.sha256(to_json(shown)).hexdigest()[:16]
