"""Takes what was erased out of the posts. Each step is safe to repeat."""

import asyncio
from contextlib import suppress

from engine.record.sources import digest_of
from engine.text.words import Words
from jobs.delivery.cursor import ERASURE, PICTURE, THREAD, Posted, State, item_of, page_key
from jobs.delivery.message import Context, Done, Message
from jobs.delivery.publisher import ALERT, ARGUMENT, CARD, DIRECT, Blocked, Item, Missing, Place, Rejected

REMOVED_AT_ONCE = 10


async def in_the_channel(context: Context, items: list[Item]) -> Done:
    """Removes the posts that are not among the items any more, and has the others edited."""
    cursor = context.cursor
    opened = context.debate.opened
    standing = {item.key for item in items}
    thread = opened.thread or cursor[THREAD].id
    elsewhere = {CARD: opened.thread, ARGUMENT: opened.settles}
    stale = {}
    doomed = []

    async def remove(key: str) -> None:
        if cursor[key].channel:
            with suppress(Blocked):  # it must not hold up the debate's own channel
                await Message(context, Place(opened.workspace, cursor[key].channel), key).remove()
        else:
            place = Place(opened.workspace, opened.channel, elsewhere.get(item_of(key), thread))
            await Message(context, place, key).remove()

    for key in reversed(_sent(context, direct=False)):
        if key.startswith(PICTURE) and _is_still_shown(key, cursor[key], items):
            continue
        if item_of(key) in standing:
            stale[key] = cursor[key].model_copy(update={"stale": True})
        else:
            doomed.append(key)
    replies = [key for key in doomed if item_of(key) != CARD]
    for start in range(0, len(replies), REMOVED_AT_ONCE):
        for fault in await asyncio.gather(*map(remove, replies[start:][:REMOVED_AT_ONCE]), return_exceptions=True):
            if fault:
                raise fault
    for key in doomed[len(replies) :]:  # the channel message goes last, since its thread hangs from it
        await remove(key)
    await cursor.write(stale)
    return Done()


async def in_direct_messages(context: Context, items: list[Item]) -> Done:
    """Removes the direct messages that would now read differently.

    They are not sent again, since their reader may have left the channel.
    """
    standing = {item.key: item for item in items}
    for key in _sent(context, direct=True):
        message = Message(context, Place(context.debate.workspace, user=_reader_of(context, key)), key)
        item = standing.get(item_of(key))
        if item and any(map(message.shows, item.pages())):
            continue
        with suppress(Blocked):
            await message.remove()
        if item:
            await context.cursor.write({key: Posted(skipped=True, last=True)})
    return Done()


async def thread_name(context: Context) -> Done:
    """Renames a deleted debate's thread, which may be named after its question."""
    await _rename(context, Words(context.debate.opened.language)("erased.debate"))
    return Done()


async def outdated_thread_name(context: Context) -> Done:
    """Renames a thread whose question has changed, as when a model wrote it from a message that was withdrawn."""
    question = context.debate.question
    thread = context.cursor[THREAD]
    if thread.digest and thread.digest != digest_of(question):
        await _rename(context, question)
        await context.cursor.write({THREAD: Posted(id=thread.id, digest=digest_of(question))})
    return Done()


async def _rename(context: Context, name: str) -> None:
    opened = context.debate.opened
    thread = context.cursor[THREAD].id
    if thread and thread != opened.channel:
        with suppress(Missing, Rejected):
            await context.publisher.rename_thread(Place(opened.workspace, opened.channel, thread), name)


def _is_still_shown(key: str, file: Posted, items: list[Item]) -> bool:
    """Whether the message that a file was uploaded for still has that very picture."""
    for item in items:
        if PICTURE + item.key == item_of(key):
            for number, page in enumerate(item.pages()):
                if PICTURE + page_key(item.key, number) == key and page.picture:
                    return page.picture.digest == file.digest
    return False


def _sent(context: Context, *, direct: bool) -> list[str]:
    """The keys of the messages that may be up, the channel message first."""
    found = []
    for key, entry in context.cursor.entries.items():
        is_up = key not in (THREAD, ERASURE) and entry.state in (State.POSTED, State.SENDING)
        if is_up and bool(_reader_of(context, key)) == direct:
            found.append(key)
    return sorted(found, key=lambda key: item_of(key) != CARD)


def _reader_of(context: Context, key: str) -> str:
    """Whose direct message it is, if it is one."""
    if key.startswith(DIRECT):
        return item_of(key).rpartition(":")[2]
    return context.debate.opened.asker.id if key.startswith(ALERT) else ""
