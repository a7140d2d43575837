"""Finds debates, opens new ones, and starts them."""

import hashlib
import logging
from collections.abc import Sequence
from contextlib import suppress

from redis.exceptions import RedisError

from engine import clock
from engine.modes import all_modes
from engine.new_debate import NewDebate, open_debate, plan
from engine.record import events as ev
from engine.record.ballots import has_voted
from engine.record.options import Options, Person
from engine.record.sources import Materials
from engine.record.state import Debate
from engine.steps.argument import Argument, Reading
from engine.text.terms import likeness
from engine.text.words import Refusal, notice
from jobs.audience import AnyMember, Audience, Everyone, Operator, Unanswered
from jobs.delivery.cursor import card_of
from jobs.delivery.publisher import Blocked, Throttled, Uncertain
from jobs.runtime import Runtime
from jobs.service import rules
from jobs.service.actor import Actor
from jobs.service.channels import require_allowed
from jobs.service.informants import name_informants
from jobs.service.options import with_groups_expanded
from jobs.service.side_calls import side_call
from jobs.storage import duties, keys
from jobs.storage.channels import ChannelSettings
from jobs.storage.connection import what_is_full
from jobs.storage.duties import AT_ONCE, Lease
from jobs.storage.indexes import ListName
from jobs.storage.journal_lines import Unreadable
from jobs.storage.store import WrongPhase
from jobs.worker.lists import Found, read_visible, with_links
from jobs.worker.timers import fire_due_timers

SIMILAR_FROM = 0.4
READING_SECONDS = 45  # for an argument, while its asker waits
log = logging.getLogger(__name__)


class Debates:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def get(self, actor: Actor, debate_id: str) -> Debate:
        """Loads a debate without checking that the actor may see it.

        Use it for a click on one of the debate's own messages, and `find` for an id that someone typed.
        """
        debate = await self._runtime.store.load(actor.workspace, debate_id)
        try:
            await fire_due_timers(self._runtime, debate)  # a deadline holds even if no worker has noticed it yet
        except RedisError as error:
            if not what_is_full(error):  # it can still be read or deleted, and no vote is stored either
                raise
        return debate

    async def find(self, actor: Actor, typed_id: str) -> Debate:
        """Loads the debate with a typed id. One that the actor may not see is refused as if it did not exist."""
        debate_id = typed_id.strip().lower()
        out_of_sight = Refusal("refusal.no_debate", id=debate_id[:40])
        try:
            debate = await self.get(actor, debate_id)
        except Unreadable:
            entry = await self._runtime.indexes.entry_of(actor.workspace, debate_id)
            if actor.operator or (entry and await actor.alone.sees(entry.channel)):
                raise
            raise out_of_sight from None
        if not await actor.alone.sees(debate.opened.channel):
            raise out_of_sight
        return debate

    async def reload(self, debate: Debate) -> Debate:
        return await self._runtime.store.load(debate.workspace, debate.id)

    async def link(self, debate: Debate) -> str:
        """The address of the debate's channel message, if it has one."""
        return await self._runtime.link(debate)

    async def in_thread(
        self, workspace: str, channel: str, thread: str, *, ended_too: bool, card_at: float | None
    ) -> str | None:
        """The id of the newest debate in a thread, or "".

        `card_at` is when the thread's first message was posted, if that can be a channel message. The answer is None
        while it may be one whose id is not stored yet.
        """
        threads = self._runtime.threads
        await self._runtime.store.upgrade(workspace)  # which puts the threads of earlier formats in the index
        # Asked first, or the id could be stored between the two reads.
        unconfirmed = card_at is not None and await threads.has_unconfirmed(workspace, channel, card_at)
        entries = await threads.held_in(workspace, channel, thread)
        if unconfirmed and not entries:
            return None
        if not ended_too:
            entries = await self._runtime.indexes.in_phase(workspace, entries, "open", "running", "failed", "voting")
        return entries[0].debate if entries else ""

    async def all_in_thread(self, workspace: str, channel: str, thread: str) -> list[Debate]:
        """The debates in a thread, newest first."""
        entries = await self._runtime.threads.held_in(workspace, channel, thread)
        return (await read_visible(self._runtime, workspace, Operator(), entries, len(entries))).debates

    async def newest(self, actor: Actor, name: ListName, most: int = 10) -> Found:
        """The newest debates of a list that the actor may see."""
        entries = await self._runtime.indexes.newest(actor.workspace, name, most)
        found = await read_visible(self._runtime, actor.workspace, actor.alone, entries, most)
        return await with_links(self._runtime, found)

    async def awaiting_vote(self, actor: Actor, most: int = 10) -> Found:
        """The open votes in which the actor has not voted yet."""
        entries = await self._runtime.indexes.newest(actor.workspace, "voting", most)
        found = await read_visible(self._runtime, actor.workspace, actor.alone, entries, 50)
        found.listed = [each for each in found.listed if not has_voted(each.debate, actor.person)][:most]
        return await with_links(self._runtime, found)

    def readers_of(self, actor: Actor, debate: Debate) -> Audience:
        """The audience of a post in the debate's channel."""
        return Everyone(actor.channels, debate.opened.channel, debate.opened.room)

    def any_member(self, workspace: str) -> Audience:
        """The audience for a reader who is known only to belong to the workspace."""
        return AnyMember(self._runtime.channels_of(workspace))

    def prepare(
        self,
        actor: Actor,
        question: str,
        options: Options,
        materials: Materials | None = None,
        *,
        attended: bool = True,
        informants: Sequence[Person] = (),
    ) -> NewDebate:
        """Checks a question and builds its debate, without storing it.

        `attended` says that someone is there to answer the debate's questions. `informants` are people who were named
        otherwise than in the options, and who are asked too if they can be.
        """
        if not self.is_allowed_here(actor):
            raise Refusal("refusal.channel")
        if options.history and actor.workspace == keys.LOCAL:
            raise Refusal("history.chat_only")
        new = open_debate(question, options, materials)
        opened = new.opened
        opened.key = "opened"
        opened.workspace = actor.workspace
        opened.channel = actor.channel
        opened.thread = actor.thread
        opened.parent_channel = actor.parent if actor.parent != actor.channel else ""
        opened.private_thread = actor.private_thread
        opened.asker = actor.person
        opened.attended = attended
        opened.informants = list(informants)
        for source in opened.materials:
            source.by = source.by or [actor.person.id]
        if actor.request:
            opened.id = hashlib.sha256(actor.request.encode()).hexdigest()[:10]
        lineup = self._runtime.lineup(opened)
        if options.mode or not lineup.models:
            plan(opened, lineup, options.mode)
        return new

    async def open(self, actor: Actor, new: NewDebate, queue: str = keys.RUN_QUEUE) -> Debate:
        """Stores a prepared debate and posts its channel message. Starts it too, if it or its channel names a mode."""
        opened = new.opened
        debate = await self._runtime.store.find(opened.workspace, opened.id)
        is_new = debate is None
        if debate is None:
            await self._follow_settings(opened)
            debate = await self._create(actor, new)
        try:
            if is_new and debate.workspace != keys.LOCAL:
                await self._post_card(debate)
            if debate.options.mode:
                with suppress(WrongPhase):  # a repeat of the request, or a worker, was quicker
                    await self._runtime.start(debate, debate.options.mode, queue)
        except RedisError:
            # In chat a worker steps in for a debate that is stored. Whoever was told to ask again would pay twice.
            if debate.workspace == keys.LOCAL:
                raise
        return debate

    async def wait_for_card(self, debate: Debate) -> float | None:
        """Estimates the seconds until the debate's channel message is posted. None if it is posted already."""
        card = await card_of(self._runtime.connection, debate)
        return None if card.id else max(card.send_at - clock.now(), 0)

    async def start(self, debate: Debate, mode: str | None, queue: str = keys.RUN_QUEUE) -> None:
        """Starts an open debate in this mode, or with None in the recommended one."""
        if debate.phase == "open":
            settings = await self._runtime.channels.settings(debate.workspace, debate.opened.home)
            mode = mode or next(iter(settings.modes), None)
            if mode:
                require_allowed(settings, mode)
        await self._runtime.start(debate, mode, queue)

    async def choose_mode(self, actor: Actor, debate: Debate, mode: str) -> None:
        """Starts a debate in the mode that someone clicked, if the channel lets them pick it."""
        if debate.phase != "open":
            raise WrongPhase(debate)
        settings = await self.settings_for(actor, debate)
        if not settings.others_pick:
            rules.require_owner(self._runtime.policy, actor, debate.opened.asker)
        require_allowed(settings, mode)
        await self._runtime.start(debate, mode)

    async def settings_for(self, actor: Actor, debate: Debate) -> ChannelSettings:
        """The settings of the debate's channel.

        A journal of format 1 does not name the parent of its thread, so the parent is taken from the actor's click.
        """
        return await self._runtime.channels.settings(debate.workspace, actor.parent or debate.opened.home)

    async def _follow_settings(self, opened: ev.Opened) -> None:
        """Applies the channel's allowed modes, default mode and search to a new debate."""
        settings = await self._runtime.channels.settings(opened.workspace, opened.home)
        opened.modes = settings.modes
        opened.channel_searches = settings.search
        opened.channel_history = settings.history
        default = all_modes().get(settings.default_mode)
        if opened.options.mode:
            require_allowed(settings, opened.options.mode)
        elif default and not opened.parent:  # a reopened debate waits for what it carries over
            lineup = self._runtime.lineup(opened)
            if default.can_run(lineup):
                plan(opened, lineup, default.name)
                opened.options.mode = default.name

    def is_allowed_here(self, actor: Actor) -> bool:
        """Whether the operator allows debates in the actor's channel."""
        allowed = self._runtime.policy.channels
        return not allowed or actor.workspace == keys.LOCAL or actor.channel in allowed or actor.parent in allowed

    async def _create(self, actor: Actor, new: NewDebate) -> Debate:
        opened = new.opened
        await actor.brings_bot(opened.channel)
        opened.options = await with_groups_expanded(actor, opened.options)
        if actor.workspace != keys.LOCAL:
            await name_informants(self._runtime.policy, actor, opened)
        await rules.count_against_hourly_limit(self._runtime, actor)
        await self._runtime.families.recall()  # before the modes are offered
        try:
            if opened.asker.id == actor.person.id:
                opened.by_a_guest = await actor.is_guest()
        except Unanswered:
            if opened.options.voters:  # without any, it only words who has the last word
                raise
        if actor.workspace == keys.LOCAL:
            return await self._runtime.store.create(opened, new.texts)
        await self._choose_listening(actor, opened)
        why_not = actor.channels.why_no_history(opened.channel)
        opened.has_history = why_not is None
        if why_not and opened.wants_history:
            opened.notes.append(why_not)
        argument = new.argument or await self._read_argument(actor, new)
        question = argument.question if argument and opened.untitled else opened.question
        if not opened.parent and (similar := await self.similar(opened.model_copy(update={"question": question}))):
            opened.similar_url = await self._runtime.link(similar)
        debate = await self._runtime.store.create(opened, new.texts)
        if argument:
            with suppress(WrongPhase, RedisError):  # the debate is stored, and its run can read the argument again
                await self._runtime.store.append(debate, argument)
        return debate

    async def _read_argument(self, actor: Actor, new: NewDebate) -> ev.ArgumentRead | None:
        """Has a model read the argument now, so that the channel message has its question. Otherwise the run does."""
        runtime = self._runtime
        if not new.opened.has_an_argument:
            return None
        speaker = runtime.roster.speakers[runtime.lineup(new.opened).models[0].name]
        if speaker.ref.weak or speaker.needs_this_machine:
            return None
        await actor.meanwhile(notice("argument.reading"))
        argument = Argument(new.opened, new.texts, speaker.ref)
        request = argument.request(runtime.limits)
        reading = await side_call(runtime, Debate(new.opened), speaker, request, Reading, READING_SECONDS)
        return argument.checked(reading) if reading else None

    async def _choose_listening(self, actor: Actor, opened: ev.Opened) -> None:
        """Decides whether the debate takes every reply in its thread, only mentions, or nothing."""
        if not (await self._runtime.channels.settings(opened.workspace, opened.home)).listening:
            return
        hears_all = not opened.thread and await actor.channels.shows_replies(opened.channel)
        opened.listening = "replies" if hears_all else "mentions"

    async def similar(self, opened: ev.Opened) -> Debate | None:
        """Finds an earlier debate on a like question.

        Only the same channel is searched, because all its readers will see the link.
        """
        entries = await self._runtime.indexes.search(opened.workspace, opened.question)
        here = [each for each in entries if each.channel == opened.channel]
        found = await read_visible(self._runtime, opened.workspace, Operator(), here, 5)
        for each in found.unreadable:
            log.warning("not compared with a new question: %s", each, extra={"debate": each.id})
        for debate in found.debates:
            if debate.verdict and likeness(debate.question, opened.question) >= SIMILAR_FROM:
                return debate
        return None

    async def _post_card(self, debate: Debate) -> None:
        """Posts the channel message from this process, so that the asker hears at once if the bot cannot post."""
        from jobs.worker.tasks import delivery  # the whole worker, which a command that only reads is spared

        runtime = self._runtime
        blocked: Blocked | None = None
        tried = False
        needs_worker = False

        async def post(lease: Lease) -> float | None:
            nonlocal blocked, tried, needs_worker
            needs_worker = tried  # a second call means that the debate changed while its message was posted
            if not tried:
                tried = True
                try:
                    await (await delivery(runtime, debate, lease)).post_card()
                    needs_worker = self._has_replies(debate)
                except Blocked as error:
                    blocked = error
                except (Throttled, Uncertain):
                    needs_worker = True
            return AT_ONCE if needs_worker else None

        duty = duties.duty(debate, "deliver")
        await runtime.leases.hold(duty, post)
        if blocked:
            await runtime.delete(debate.workspace, debate.id)
            raise Refusal(blocked.key, **blocked.values)
        if needs_worker:
            await runtime.queues.wake([duty])

    def _has_replies(self, debate: Debate) -> bool:
        """Whether there is more to post than the channel message, such as the rest of a long question."""
        publisher = self._runtime.publishers[keys.platform_of(debate.workspace)]
        return len(publisher.items(debate, "")) > 1
