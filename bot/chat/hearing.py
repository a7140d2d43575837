"""What is written in a debate's thread: it goes to the debate once, and its writer learns what became of it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from bot.views.help import thread_help
from bot.views.posts import Post, Reply, plain
from bot.views.words import words_for
from engine.record import events as ev
from engine.record.state import Debate
from engine.text.parts import part
from jobs.service import Actor, Download, Service, ThreadReply, Unreadable


@dataclass(frozen=True)
class Written:
    debate: str
    reply: ThreadReply
    changed: bool = False  # edited or deleted
    mark: Callable[[bool], Awaitable[None]] | None = None  # puts 👀 on it or takes that off; None once it is deleted
    read: Callable[[ThreadReply], Awaitable[ThreadReply]] | None = None  # adds all that it shows besides its words
    previewed: bool = False  # nobody changed it, but a link in it got its preview


async def hear(service: Service, download: Download, actor: Actor, written: Written) -> Reply:
    if not written.previewed and not await _is_news(service, actor, written):
        return None
    reply = written.reply
    try:
        debate = await service.finder.get(actor, written.debate)
    except Unreadable:
        if reply.addressed:
            raise
        return None

    if written.previewed and not _says_something(_last_heard(debate, reply)):
        return None
    if written.read and await service.listening.would_hear(actor, debate, reply):
        reply = await written.read(reply)
    elif not written.changed and await service.listening.is_first_unheard(actor, debate, reply):
        return plain(words_for(actor.person)("told.not_listening"))

    brings_more = reply.attachments or reply.quoted or reply.notes
    wants_help = reply.addressed and not brings_more and reply.text.lower() in ("", "help", "도움말")
    if wants_help:
        reply = ThreadReply(reply.id)
    before = _last_heard(debate, reply)
    taken = await service.listening.hear(actor, debate, reply, download)
    if written.mark and taken != _says_something(before):
        await written.mark(taken)

    say, now = words_for(actor.person), _last_heard(debate, reply)
    if wants_help:
        return thread_help(say)
    if not taken or now is None or now is before or written.previewed:
        return None
    parts = [part("text", say.text(note)) for note in now.notes]
    if reply.addressed and "?" in reply.text and debate.phase not in ev.ENDED:
        parts.append(part("text", say("told.with_verdict")))
    return Post(parts) if parts else None


async def _is_news(service: Service, actor: Actor, written: Written) -> bool:
    """A reply may come twice, or after its own edit or deletion."""
    unseen = await service.workspaces.first_sight(replace(actor, request=f"reply:{written.debate}:{written.reply.id}"))
    return await service.workspaces.first_sight(actor) if written.changed else unseen


def _says_something(heard: ev.PersonSpoke | None) -> bool:
    """A reply that was taken back is on record as one with nothing in it."""
    return bool(heard and (heard.text or heard.sources))


def _last_heard(debate: Debate, reply: ThreadReply) -> ev.PersonSpoke | None:
    return next((each for each in reversed(debate.spoken) if each.message == reply.id), None)
