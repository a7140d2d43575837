"""The lanes: where each one posts, and what a refusal means there."""

import asyncio
from abc import ABC, abstractmethod

from engine import clock
from engine.record.sources import digest_of
from jobs.audience import OnePerson, Unanswered
from jobs.delivery.cursor import FIRST_PAGE_OF_CARD, THREAD, Posted, State, item_of, page_key
from jobs.delivery.message import Context, Deleted, Done, Later, Message
from jobs.delivery.publisher import Blocked, Item, Missing, Page, Place, Rejected, Uncertain
from jobs.storage.private_answers import REMINDING, AnswerStore
from jobs.storage.workspaces import is_muted

BLANK = Page({}, {})
OUT_OF_SIGHT = "out of sight"  # why a direct message was skipped


class Lane(ABC):
    """Posts and edits items in one place, in order."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._cursor = context.cursor
        self._opened = context.debate.opened
        self._posting = asyncio.Lock()  # a page that a live post gains must not land inside another post

    @abstractmethod
    async def _place(self) -> Place: ...

    @abstractmethod
    async def _send(self, message: Message, page: Page, *, last: bool) -> None:
        """Sends a message so that it ends up posted or skipped, or raises."""

    async def post(self, items: list[Item]) -> Done:
        """Posts the items in order. A failure is raised, so that nothing overtakes the item that met it."""
        place = await self._place()
        for item in items:
            async with self._posting:
                await self._post_pages(place, item)
        return Done()

    async def update(self, item: Item) -> Done | Later | Deleted:
        """Brings a live item that is completely posted up to date."""
        booked_at = self._cursor[page_key(item.key, 0)].edit_at
        if booked_at > clock.now():
            return Later(booked_at)  # without rendering what cannot be sent yet
        place = await self._place()
        pages = item.pages()
        stored = sum(item_of(key) == item.key for key in self._cursor.entries)
        due: list[float] = []
        for number in range(max(len(pages), stored)):
            message = Message(self._context, place, page_key(item.key, number))
            if number < len(pages):
                result = await self._show(message, pages[number])
            else:
                result = await self._blank(message)
            if isinstance(result, Deleted):
                return result
            if isinstance(result, Later):
                due.append(result.at)
        return Later(min(due)) if due else Done()

    async def _post_pages(self, place: Place, item: Item) -> None:
        pages = item.pages()
        for number, page in enumerate(pages):
            message = Message(self._context, place, page_key(item.key, number))
            last = number == len(pages) - 1
            if message.state in (State.UNSENT, State.SENDING):
                await self._send(message, page, last=last)
            elif last:
                await message.mark_last()  # the item shrank while it was half posted

    async def _show(self, message: Message, page: Page) -> Done | Later | Deleted:
        if message.state in (State.UNSENT, State.SENDING):
            async with self._posting:
                await self._send(message, page, last=True)
        if message.state is State.POSTED:
            return await self._edit(message, page)
        return Done()

    async def _blank(self, message: Message) -> Done | Later | Deleted:
        """Blanks a page that a post no longer needs because it shrank."""
        if message.state is State.SENDING:
            await message.withdraw()
        if message.state is State.POSTED:
            return await self._edit(message, BLANK)
        return Done()

    async def _edit(self, message: Message, page: Page) -> Done | Later | Deleted:
        try:
            return await message.edit(page)
        except Missing:
            if message.key == FIRST_PAGE_OF_CARD and not self._opened.thread:
                raise  # the thread hung from it, so both start afresh
            await message.forget()
            return Deleted()


class CardLane(Lane):
    """Posts the channel message. It is never skipped, because the thread hangs from it."""

    async def _place(self) -> Place:
        return Place(self._opened.workspace, self._opened.channel, self._opened.thread)

    async def _send(self, message: Message, page: Page, *, last: bool) -> None:
        try:
            await message.send(page, last=last)
        except Rejected as refusal:
            raise Blocked("blocked.rejected", detail=str(refusal)) from refusal
        except Missing as refusal:
            raise Blocked("blocked.refused") from refusal


class ThreadLane(Lane):
    """Posts the thread's replies. A refused one is skipped. A locked thread raises Blocked, a deleted one Missing."""

    async def _place(self) -> Place:
        thread = self._opened.thread or self._cursor[THREAD].id or await self._open()
        return Place(self._opened.workspace, self._opened.channel, thread)

    async def _open(self) -> str:
        if not self._cursor.card.id:
            raise Missing  # the other lane has just found it deleted
        try:
            thread = await self._context.publisher.open_thread(self._context.debate, self._cursor.card.id)
        except Rejected as refusal:
            raise Blocked("blocked.rejected", detail=str(refusal)) from refusal
        await self._cursor.write({THREAD: Posted(id=thread, digest=digest_of(self._context.debate.question))})
        return thread

    async def _send(self, message: Message, page: Page, *, last: bool) -> None:
        try:
            await message.send(page, last=last)
        except Rejected as refusal:
            await message.skip(refusal, last=last)


class ArgumentLane(Lane):
    """Posts in the thread that the debate settles. If that thread is gone, the debate goes on without the post."""

    async def _place(self) -> Place:
        return Place(self._opened.workspace, self._opened.channel, self._opened.settles)

    async def _send(self, message: Message, page: Page, *, last: bool) -> None:
        try:
            await message.send(page, last=last)
        except (Rejected, Missing) as refusal:
            await message.skip(refusal, last=last)


class DirectLane(Lane):
    """Posts one person's direct messages. Those that cannot be sent are skipped."""

    def __init__(self, context: Context, user: str) -> None:
        super().__init__(context)
        self._user = user

    async def _place(self) -> Place:
        return Place(self._opened.workspace, user=self._user)

    async def _post_pages(self, place: Place, item: Item) -> None:
        """Posts the item if the person wants it and may see it. Otherwise it is skipped, to leave no backlog."""
        if item.urgent:
            await super()._post_pages(place, item)
        elif await is_muted(self._context.connection, place.workspace, self._user) or await self._is_needless(item):
            await self._cursor.write({page_key(item.key, 0): Posted(skipped=True, last=True)})
        elif not await self._sees_the_debate():
            await self._cursor.write({page_key(item.key, 0): Posted(skipped=True, last=True, refusal=OUT_OF_SIGHT)})
        else:
            await super()._post_pages(place, item)

    async def _is_needless(self, item: Item) -> bool:
        """Whether the item reminds someone who has answered."""
        if not item.key.startswith(REMINDING):
            return False
        return self._user in await AnswerStore(self._context.connection, self._context.debate).answered()

    async def _sees_the_debate(self) -> bool:
        reader = OnePerson(self._context.channels, self._user, expected=True)
        try:
            return await reader.sees(self._opened.channel)
        except Unanswered as unanswered:
            raise Uncertain from unanswered

    async def _send(self, message: Message, page: Page, *, last: bool) -> None:
        try:
            await message.send(page, last=last)
        except (Rejected, Blocked, Missing) as refusal:
            await message.skip(refusal, last=last)
