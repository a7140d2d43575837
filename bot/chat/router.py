"""Routes every request of a chat front end. It always answers: a refusal or a fault becomes a private message."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from weakref import WeakValueDictionary

from bot.chat import debates, mentions, private_answers, shutdown, subcommands, thread_replies
from bot.chat.command import parse
from bot.chat.handlers import HANDLERS, Click
from bot.chat.messages import Message, Reader, Readers, Seen
from bot.chat.suggestions import weighs_two_options
from bot.views.actions import Action, Verb
from bot.views.drafts import suggestion
from bot.views.posts import Button, Form, Post, Reply, Values, first, in_workspace
from bot.views.words import words_for
from engine.text.parts import part
from engine.text.plain import clean, fold
from engine.text.words import Refusal, Words
from jobs.service import (
    Actor,
    Attachment,
    Download,
    People,
    Proposal,
    Service,
    StorageError,
    read_options,
    trouble_behind,
)

HANDED_BACK = 8_000
OPEN_TO_OUTSIDERS = (
    *(Verb.VOTE, Verb.BALLOT, Verb.YES_IF, Verb.WITHDRAW),
    *(Verb.FOLLOW, Verb.MUTE, Verb.UNMUTE, Verb.DETAILS, Verb.EVIDENCE, Verb.EXPORT),
    *(Verb.ANSWER, Verb.PICK, Verb.SKIP, Verb.PROMPT),  # a turn that the asker gave them
    *(Verb.PRIVATE, Verb.WHICH, Verb.CHANGE, Verb.FILES, Verb.SHARE, Verb.SIGN),  # if they were asked
    *(Verb.DROP, Verb.DONT_KNOW, Verb.PASS_ON),
)
NEED_NO_ADMISSION = (Verb.MUTE, Verb.UNMUTE, Verb.WITHDRAW, Verb.DELETE)
Check = Callable[[], None]  # a platform's own condition, which raises a Refusal
log = logging.getLogger(__name__)


async def answered(actor: Actor, work: Awaitable[Reply], typed: str = "") -> Reply:
    """Awaits the work's reply. If it fails, returns why, with what the person typed so that it is not lost."""
    try:
        async with shutdown.while_there_is_time():
            return await work
    except Refusal as refusal:
        told = refusal.told(words_for(actor.person))
    except StorageError as error:
        trouble = trouble_behind(error)
        log.warning(trouble.for_the_log)
        told = words_for(actor.person)(trouble.refusal)
    except Exception:
        log.exception("a request failed")
        told = words_for(actor.person)("refusal.fault")
    return with_text(actor, told, typed)


def typed_in(values: Values | None) -> str:
    """Collects the free text of a submitted form."""
    names = ("question", "options", "text", "answer", "condition", "reason")
    return "\n".join(filter(None, (first(values or {}, name) for name in names)))


def with_text(actor: Actor, told: str, typed: str) -> Post:
    """Builds a post that says `told`, and hands back what the person typed."""
    parts = [part("text", told)]
    if typed.strip():
        parts.append(part("note", words_for(actor.person)("told.your_text")))
        parts.append(part("code", clean(typed)[:HANDED_BACK]))
    return Post(parts)


def form_offer(say: Words, form: Form) -> Post:
    """A button that opens the form, for when the platform does not let it open at once."""
    return Post([part("text", say("told.open_form"))], [Button(form.title, form.action)])


def _still_about(workspace: str, reply: Reply) -> Reply:
    """Has a reply in a direct message name the workspace, as the button that it answers did."""
    if isinstance(reply, Form):
        return replace(reply, action=reply.action.about(workspace))
    return in_workspace(reply, workspace) if isinstance(reply, Post) else reply


class Router:
    """The entry for every command, click and message from a chat platform."""

    def __init__(self, service: Service, download: Download) -> None:
        self._service = service
        self._download = download
        self._access = service.access
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._threads = thread_replies.ThreadFinder()

    async def debate(self, actor: Actor, text: str, people: People, readers: Readers) -> Reply:
        """Answers `/debate` with its options in the text, as on Slack."""

        async def work() -> Reply:
            await self._require_access(actor)
            wants_help = fold(text).lstrip("-—–") in ("help", "h")
            question, options = parse("help" if wants_help else text, people)
            proposal = Proposal(question=question, options=options, people=dict(people))
            await readers(actor).add_linked(proposal)
            return await debates.command(self._service, actor, proposal, self._download)

        return await answered(actor, work(), text)

    async def debate_with(
        self,
        actor: Actor,
        question: str,
        typed: Mapping[str, str],
        people: People,
        files: list[Attachment],
        readers: Readers,
    ) -> Reply:
        """Answers `/debate` with its options in fields of their own, as on Discord."""

        async def work() -> Reply:
            await self._require_access(actor)
            proposal = Proposal(
                question=question, options=read_options(typed, people), attachments=files, people=dict(people)
            )
            await readers(actor).add_linked(proposal)
            return await debates.command(self._service, actor, proposal, self._download)

        return await answered(actor, work(), question)

    async def from_message(self, actor: Actor, reader: Reader[Message], message: Message) -> Reply:
        """Answers the "Debate this" shortcut on someone's message."""

        async def work() -> Reply:
            await self._require_access(actor)
            proposal = await reader.around(message, await reader.read(message), itself=True)
            if proposal.messages and proposal.found_in.began_here and not proposal.found_in.is_a_debate:
                proposal.settle(actor.person, "unless_reworded")
            return await debates.ask_consent(self._service, actor, proposal, self._download)

        return await answered(actor, work())

    def in_turn(self, message: str) -> asyncio.Lock:
        """Returns a message's lock.

        Hold it while handling the message, so that an edit or deletion cannot overtake it.
        """
        return self._turns.setdefault(message, asyncio.Lock())

    def debate_in(
        self,
        workspace: str,
        channel: str,
        thread: str,
        *,
        addressed: bool = False,
        ended_too: bool = True,
        ours: bool = False,
        card_at: float | None = None,
    ) -> AbstractAsyncContextManager[str]:
        """Gives the id of the thread's debate, or "". It asks Redis, and never the platform.

        Handle the message inside the block, so that messages which had to wait keep their order. `card_at` is when the
        thread's first message was posted, if that can be a debate's channel message.
        """
        if not thread:
            return nullcontext("")
        find = partial(
            self._service.debates.in_thread, workspace, channel, thread, ended_too=ended_too, card_at=card_at
        )
        return self._threads.debate(f"{workspace}:{thread}", find, ours=ours, addressed=addressed)

    async def message_changed(self, workspace: str, channel: str, message: str) -> None:
        """Keeps searches of the history from showing a message as it was."""
        with suppress(StorageError):  # a hit is read again too
            await self._service.erasure.note_change(workspace, channel, message)

    async def message_withdrawn(self, workspace: str, channel: str, message: str = "") -> None:
        """Erases a message, or else all of a channel's, from the debates that found it in the history."""
        try:
            await self._service.erasure.withdraw_found(workspace, channel, message)
        except StorageError:
            log.warning("Redis is out of reach, so a deleted message stays in any debate that found it")

    async def thread_reply(self, actor: Actor, event: thread_replies.ReplyEvent) -> Reply:
        """Handles a reply in a debate's thread, or its edit or deletion."""
        text = event.reply.text
        if event.debate != thread_replies.UNKNOWN:
            return await answered(actor, thread_replies.handle(self._service, self._download, actor, event), text)
        if event.previewed:
            return None
        say = words_for(actor.person)
        return with_text(actor, say("refusal.unheard" if event.mark else "refusal.not_erased"), text)

    async def mention(
        self,
        actor: Actor,
        text: str,
        reader: Reader[Message],
        message: Message,
        aloud: Callable[[Post], Awaitable[None]],
        check: Check | None = None,
    ) -> Reply:
        """Answers a mention outside a debate's thread, or a direct message. `check` runs if it is to be debated."""

        async def gather(seen: Seen) -> Proposal:
            if check:
                check()
            return await reader.around(message, seen, itself=False)

        async def work() -> Reply:
            if not await self._access.first_sight(actor):  # first, so that a refusal is not repeated either
                return None
            await self._access.require_admitted(actor)
            if actor.direct:
                whole = await reader.read(message, None)
                if worded := await private_answers.answer(self._service, actor, whole):
                    return worded
            seen = await reader.read(message)
            proposal = partial(gather, seen)
            read = mentions.Mention(seen.words, seen.people, seen.brings_more, actor.direct, proposal, aloud)
            # Unlike `text`, these words have names in their mentions.
            return await answered(actor, mentions.answer(self._service, actor, read, self._download), seen.words)

        return await answered(actor, work(), text)

    async def suggest(self, actor: Actor, text: str) -> Post | None:
        """Offers to debate a channel's message, if it weighs two options and the channel wants suggestions."""
        if not weighs_two_options(text):
            return None
        try:
            self._access.require_insider(actor)
            draft = await self._service.drafts.suggest(actor, text)
            if draft:
                await self._access.require_admitted(actor)
        except (Refusal, StorageError):
            return None  # nobody asked, so nobody is told
        return suggestion(words_for(actor.person), draft) if draft else None

    async def subcommand(self, actor: Actor, name: str, argument: str, check: Check | None = None) -> Reply:
        """Answers `/moot NAME ARGUMENT`. `check` runs once the workspace is known to be admitted."""

        async def work() -> Reply:
            if fold(name) not in ("withdraw", "delete"):
                await self._access.require_admitted(actor)
            self._access.require_insider(actor)
            if check:
                check()
            return await subcommands.answer(self._service, actor, name, argument)

        return await answered(actor, work(), argument if fold(name) == "context" else "")

    async def agenda(self, actor: Actor) -> Post:
        return await subcommands.agenda(self._service, actor)

    async def click(self, actor: Actor, encoded: str, readers: Readers, values: Values | None = None) -> Reply:
        """Handles a click, or with `values` a submitted form."""

        async def work() -> Reply:
            action = Action.decode(encoded)
            there = actor.acting_in(action.server and f"{actor.workspace.partition(':')[0]}:{action.server}")
            if action.verb not in NEED_NO_ADMISSION:
                await self._access.require_admitted(there)
            if action.verb not in OPEN_TO_OUTSIDERS:
                self._access.require_insider(there)
            reply = await HANDLERS[action.verb](Click(self._service, self._download, readers, there, action, values))
            return _still_about(there.workspace, reply) if action.server else reply

        return await answered(actor, work(), typed_in(values))

    async def _require_access(self, actor: Actor) -> None:
        await self._access.require_admitted(actor)
        self._access.require_insider(actor)
