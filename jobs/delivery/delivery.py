"""Brings a debate's thread up to date with its journal: every post once, and in order."""

import asyncio
import hashlib
import logging
import random
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeVar

from pydantic_core import to_json

from engine.record.options import DAY
from engine.record.state import Debate
from jobs import metrics
from jobs.delivery.cursor import Cursor, Posted
from jobs.delivery.publisher import (
    CARD,
    Blocked,
    Body,
    Item,
    Missing,
    Page,
    Place,
    Publisher,
    Rejected,
    Throttled,
    Uncertain,
)
from jobs.limits import rates
from jobs.storage.connection import Connection

T = TypeVar("T")
THREAD = "thread"
LONGEST_SLEEP = 5  # a longer wait for a rate limit gives up the lease
GIVE_UP_AFTER = 7 * DAY
PLAIN_AFTER = 6  # tries: the message itself may be what the platform chokes on
MOST_FRESH_STARTS = 3  # a channel that takes messages and no replies must not be flooded
log = logging.getLogger(__name__)


@dataclass
class Delivery:
    connection: Connection
    publisher: Publisher
    debate: Debate
    cursor: Cursor
    _edits_due: list[float] = field(default_factory=list)

    async def catch_up(self) -> float | None:
        """Returns when to come back, if anything is left."""
        quiet_for = time.time() - self.debate.events[-1].at
        try:
            if not self.cursor[f"{CARD}/0"].id:  # direct messages link to it, so it comes before they are listed
                await self.post_card()
            items = self._items()
            for item in items:
                await self._post(item)
            skipped = {key.rpartition("/")[0] for key, entry in self.cursor.entries.items() if entry.skipped}
            if any(item.key in skipped and not item.user for item in items):
                await self._post(self.publisher.alert(self.debate, Blocked("blocked.skipped")))
            for item in (each for each in items if each.live):
                await self._refresh(item)
        except Throttled as throttled:
            return time.time() + throttled.seconds * random.uniform(1, 1.5)
        except Missing:
            return time.time() + 1
        except Uncertain:
            tries = max((entry.tries for entry in self.cursor.entries.values()), default=0)
            return time.time() + min(max(2 ** (tries - 1), 1, quiet_for / 20), 60)
        except Blocked as blocked:
            log.warning("cannot post: %s", blocked.key, extra={"debate": self.debate.id})
            try:
                await self._post(self.publisher.alert(self.debate, blocked))
            except (Throttled, Uncertain):
                return time.time() + 5
            return None if quiet_for > GIVE_UP_AFTER else time.time() + min(max(quiet_for / 4, 5), 900)
        return min(self._edits_due, default=None)

    async def post_card(self) -> None:
        await self._post(self._items()[0])

    def _items(self) -> list[Item]:
        card = self.cursor[f"{CARD}/0"].id
        return list(self.publisher.items(self.debate, self.publisher.link(self.debate, card) if card else ""))

    async def _place(self, item: Item) -> Place:
        opened = self.debate.opened
        if item.user:
            return Place(opened.workspace, user=item.user)
        if item.key == CARD or opened.thread:
            return Place(opened.workspace, opened.channel, opened.thread)
        if not self.cursor[THREAD].id:
            try:
                thread = await self.publisher.open_thread(self.debate, self.cursor[f"{CARD}/0"].id)
            except Missing:
                await self._forget([f"{CARD}/0"])
                raise
            await self.cursor.write({THREAD: Posted(id=thread)})
        return Place(opened.workspace, opened.channel, self.cursor[THREAD].id)

    async def _post(self, item: Item) -> None:
        number = 0
        while self.cursor[f"{item.key}/{number}"].settled:
            if self.cursor[f"{item.key}/{number}"].last:
                return
            number += 1
        pages = item.pages()
        for index in range(number, len(pages)):
            await self._send(item, f"{item.key}/{index}", pages[index], last=index == len(pages) - 1)

    async def _send(self, item: Item, key: str, page: Page, *, last: bool) -> None:
        place, entry = await self._place(item), self.cursor[key]
        label, done = self._label(key), Posted(last=last, copy_number=entry.copy_number)
        try:
            if entry.since and (found := await self.publisher.find(place, label, entry.since)):
                done.id = found  # with no digest, so that a live post is brought up to date
            else:
                await self._pace(place)
                begun = Posted(since=entry.since or time.time(), tries=entry.tries + 1, copy_number=entry.copy_number)
                await self.cursor.write({key: begun})
                first = page.plain if entry.tries >= PLAIN_AFTER and entry.tries % 2 else page.body
                try:
                    done.id = await self._try(
                        place, False, first, page, lambda body: self.publisher.send(place, label, body)
                    )
                except (Throttled, Blocked):
                    await self.cursor.write({key: entry})  # this one is known not to have been posted
                    raise
                done.digest = _digest(page)
                metrics.POSTS.labels("sent").inc()
        except (Rejected, Blocked, Missing) as refusal:
            if item.key == CARD and not isinstance(refusal, Blocked):
                raise Blocked("blocked.refused") from refusal
            if isinstance(refusal, Missing) and not item.user:
                await self._start_over()
            if not isinstance(refusal, Rejected) and not item.user:
                raise
            log.warning("post %s was refused for good", key, extra={"debate": self.debate.id})
            metrics.POSTS.labels("refused").inc()
            done.skipped = True
        await self.cursor.write({key: done})

    async def _refresh(self, item: Item) -> None:
        if (at := self.cursor[f"{item.key}/0"].edit_at) > time.time():
            self._edits_due.append(at)
            return
        pages = item.pages()
        stored = sum(key.startswith(f"{item.key}/") for key in self.cursor.entries)
        emptied = Page({}, {})  # a post that shrank leaves its spare pages blank
        for index, page in enumerate([*pages, *[emptied] * (stored - len(pages))]):
            key = f"{item.key}/{index}"
            if not self.cursor[key].settled:
                await self._send(item, key, page, last=True)
            elif self.cursor[key].id and self.cursor[key].digest != _digest(page):
                await self._edit(item, key, page)

    async def _edit(self, item: Item, key: str, page: Page) -> None:
        place, entry, label = await self._place(item), self.cursor[key], self._label(key)
        if not entry.edit_at and (wait := await rates.book(self.connection, self.publisher.rates(place, True))):
            # It keeps its place in line, and what is sent then is the state as it is by then.
            await self.cursor.write({key: (entry := entry.model_copy(update={"edit_at": time.time() + wait}))})
        if entry.edit_at > time.time():
            self._edits_due.append(entry.edit_at)
            return
        # With no digest, because the edit's fate may stay unknown.
        await self.cursor.write({key: (entry := entry.model_copy(update={"digest": "", "edit_at": 0}))})
        try:
            await self._try(
                place, True, page.body, page, lambda body: self.publisher.edit(place, entry.id, label, body)
            )
        except Missing:
            await self._forget([key])
            raise
        except Rejected:
            log.warning("edit of %s was refused for good", key, extra={"debate": self.debate.id})
        await self.cursor.write({key: entry.model_copy(update={"digest": _digest(page)})})

    async def _try(
        self, place: Place, editing: bool, body: Body, page: Page, request: Callable[[Body], Awaitable[T]]
    ) -> T:
        try:
            try:
                return await request(body)
            except Rejected:
                return await request(page.plain)
        except Throttled as throttled:
            await rates.pause(self.connection, self.publisher.rates(place, editing)[0], throttled.seconds)
            raise

    async def _pace(self, place: Place) -> None:
        wait = await rates.book(self.connection, self.publisher.rates(place, False), within=LONGEST_SLEEP)
        if wait > LONGEST_SLEEP:
            raise Throttled(wait - LONGEST_SLEEP)
        if wait:
            await asyncio.sleep(wait)

    async def _start_over(self) -> None:
        """The thread is gone, so the debate is posted anew from its journal."""
        if self.cursor[f"{CARD}/0"].copy_number >= MOST_FRESH_STARTS:
            raise Blocked("blocked.refused")
        private = {item.key for item in self._items() if item.user}
        await self._forget([key for key in self.cursor.entries if key.rpartition("/")[0] not in private])

    async def _forget(self, gone: list[str]) -> None:
        await self.cursor.write({key: Posted(copy_number=self.cursor[key].copy_number + 1) for key in gone})

    def _label(self, key: str) -> str:
        return f"{self.debate.id}-{hashlib.sha256(f'{key}#{self.cursor[key].copy_number}'.encode()).hexdigest()[:8]}"


def _digest(page: Page) -> str:
    return hashlib.sha256(to_json(page.body)).hexdigest()[:16]
