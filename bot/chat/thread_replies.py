"""Passes each reply in a debate's thread to the debate once, and tells its writer what became of it."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from weakref import WeakValueDictionary

from bot.chat import shutdown
from bot.chat.debates import HELP
from bot.views.erasure import offer_to_withdraw, withdrawn_post
from bot.views.help import thread_help
from bot.views.posts import Post, Reply, plain
from bot.views.words import words_for
from engine.record import events as ev
from engine.record.contributions import words_in
from engine.record.options import Person
from engine.record.state import Debate
from engine.text.parts import part
from engine.text.plain import fold
from engine.text.words import Refusal, Words
from jobs.service import Actor, Download, Service, StorageError, ThreadReply, Unreadable, is_aside


@dataclass(frozen=True)
class ReplyEvent:
    """A reply that was written, edited or deleted, with the platform's ways of reading and answering it."""

    debate: str
    reply: ThreadReply
    changed: bool = False  # edited or deleted
    mark: Callable[[bool], Awaitable[None]] | None = None  # puts 👀 on it or takes that off; None once it is deleted
    read: Callable[[ThreadReply], Awaitable[ThreadReply]] | None = None  # adds all that it shows besides its words
    previewed: bool = False  # nobody changed it, but a link in it got its preview
    tell: Callable[[Person, Post], Awaitable[None]] | None = None  # where the platform does not say who deleted it


async def handle(service: Service, download: Download, actor: Actor, event: ReplyEvent) -> Reply:
    """Adds, updates or withdraws a reply, and returns what to tell its writer."""
    if not event.previewed and not await _is_news(service, actor, event):
        return None
    if event.mark:  # a deletion is always honoured
        await service.access.require_admitted(actor)
    reply = event.reply
    say = words_for(actor.person)
    try:
        debate = await service.debates.get(actor, event.debate)
    except Unreadable:
        if reply.addressed:
            raise
        return None

    before = _last_heard(debate, reply)
    if event.previewed and not (before and words_in(before)):
        return None
    would_hear = await service.team_input.accepts_reply(actor, debate, reply)
    if event.read and event.mark and would_hear:
        reply = await event.read(reply)
    elif not event.changed and await service.team_input.is_first_ignored(actor, debate, reply):
        return plain(say("told.not_listening"))
    lost_its_mention = bool(before and before.addressed) and not would_hear
    if event.changed and (reply.is_empty or is_aside(reply.text) or lost_its_mention):
        return await _take_back(service, debate, event)

    wish = "no"
    if reply.addressed and would_hear and not (before or reply.attachments or reply.quoted or reply.notes):
        if fold(reply.text) in ("", *HELP):
            return thread_help(say)
        wish = await service.mentions.withdrawal(actor, reply.text)
        if wish == "last" and (last := await service.erasure.last_said(actor, debate)):
            return withdrawn_post(say, await service.erasure.withdraw(actor, debate, last.keys[-1]))
        if wish in ("last", "which"):
            return offer_to_withdraw(say, debate, "withdraw.which")
        if wish == "unknown" and not await service.erasure.said_by(actor, debate):
            wish = "no"  # there is nothing to offer

    taken = await service.team_input.add_reply(actor, debate, reply, download)
    if not taken:
        await service.erasure.note_ignored(actor, debate)
    if event.mark and taken and not (before and words_in(before)):
        await event.mark(True)
    now = _last_heard(debate, reply)
    if not taken or now is None or now is before or event.previewed:
        return None
    if wish == "unknown":
        return offer_to_withdraw(say, debate, "withdraw.unsure")
    return _notes_for_the_writer(say, debate, reply, now)


def _notes_for_the_writer(say: Words, debate: Debate, reply: ThreadReply, added: ev.PersonSpoke) -> Post | None:
    """Tells the writer what could not be read, and that a question is answered with the verdict."""
    parts = [part("text", say.text(note)) for note in added.notes]
    if reply.addressed and "?" in reply.text and debate.phase not in ev.ENDED:
        parts.append(part("text", say("told.with_verdict")))
    return Post(parts) if parts else None


async def _take_back(service: Service, debate: Debate, event: ReplyEvent) -> Post | None:
    """Erases a reply that was deleted or made an aside. Its writer is told if models had gone on from it."""
    found = await service.erasure.withdraw_reply(debate, event.reply.id)
    if found is None:
        return None
    if event.mark:
        await event.mark(False)
    writer, withdrawn = found
    if not withdrawn.was_read:
        return None
    post = withdrawn_post(words_for(writer), withdrawn)
    if event.tell is None:
        return post
    await event.tell(writer, post)
    return None


async def _is_news(service: Service, actor: Actor, event: ReplyEvent) -> bool:
    """Whether this event still needs handling. A reply may arrive twice, or after its own edit or deletion."""
    unseen = await service.access.first_sight(replace(actor, request=f"reply:{event.debate}:{event.reply.id}"))
    return await service.access.first_sight(actor) if event.changed else unseen


def _last_heard(debate: Debate, reply: ThreadReply) -> ev.PersonSpoke | None:
    return next((each for each in reversed(debate.spoken) if each.message == reply.id), None)


UNKNOWN = "unknown"  # in place of a debate's id, for a thread of Moot's whose debate could not be found
KEPT_SECONDS = 300
MENTION_SECONDS = 15
RETRY_SECONDS = 1
CONFIRM_SECONDS = 0.2
FindDebate = Callable[[], Awaitable[str | None]]
log = logging.getLogger(__name__)


@dataclass
class _Thread:
    """The locks that keep a thread's messages in order. It lasts while any of them is being handled."""

    finding: asyncio.Lock = field(default_factory=asyncio.Lock)
    handling: asyncio.Lock = field(default_factory=asyncio.Lock)
    delayed: bool = False  # one of them has had to wait


class ThreadFinder:
    """Finds a thread's debate. It waits while Redis is away, and while a channel message's id is not stored yet."""

    def __init__(self) -> None:
        self._line = asyncio.Lock()  # one of the waiting messages asks Redis at a time
        self._threads: WeakValueDictionary[str, _Thread] = WeakValueDictionary()

    @asynccontextmanager
    async def debate(self, name: str, find: FindDebate, *, ours: bool, addressed: bool) -> AsyncIterator[str]:
        """Gives the debate id that `find` returns, once it can tell. After a wait, the blocks run in order.

        `ours` is whether the platform says that Moot began the thread. If the wait is in vain, only such a thread
        gives UNKNOWN, so that nobody else hears of the outage.
        """
        thread = self._threads.setdefault(name, _Thread())
        is_a_mention = addressed and not ours  # its writer is waiting for an answer, which the next step gives
        ask = find if is_a_mention else partial(self._patiently, thread, find)
        try:
            async with (
                shutdown.while_there_is_time(),
                asyncio.timeout(MENTION_SECONDS if is_a_mention else KEPT_SECONDS),
            ):
                debate = await self._once_confirmed(thread, ask)
        except (StorageError, TimeoutError, Refusal):
            log.warning("a message's thread could not be looked up")
            debate = UNKNOWN if ours else ""
        async with thread.handling if debate and thread.delayed else nullcontext():
            yield debate

    async def _once_confirmed(self, thread: _Thread, find: FindDebate) -> str:
        if thread.delayed and thread.finding.locked():
            log.info("an earlier message in its thread is waiting; a message is kept behind it")
        async with thread.finding:
            debate = await find()
            if debate is None:
                log.info("a channel message's id is not stored yet; a message in a thread is kept for it")
                thread.delayed = True
            while debate is None:
                await asyncio.sleep(CONFIRM_SECONDS)
                debate = await find()
        return debate

    async def _patiently(self, thread: _Thread, find: FindDebate) -> str | None:
        if not self._line.locked():
            with suppress(StorageError):
                return await find()
        log.warning("Redis is out of reach; a message in a thread is kept for it")
        thread.delayed = True
        async with self._line:
            while True:
                with suppress(StorageError):
                    return await find()
                await asyncio.sleep(RETRY_SECONDS)
