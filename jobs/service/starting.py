"""Opening a debate, starting it, and opening it again."""

import hashlib
from contextlib import suppress
from dataclasses import replace

from redis.exceptions import RedisError

from engine import clock
from engine.modes import all_modes
from engine.new_debate import NewDebate, open_debate, plan
from engine.record import events as ev
from engine.record.erasure import Erasure
from engine.record.options import Options
from engine.record.sources import Materials, with_texts
from engine.record.state import Debate, as_last_edited
from engine.text.words import Refusal
from jobs.audience import Unanswered
from jobs.delivery.cursor import card_of
from jobs.delivery.publisher import Blocked, Throttled, Uncertain
from jobs.runtime import Runtime
from jobs.service import rules
from jobs.service.actor import Actor
from jobs.service.channel_settings import require_allowed
from jobs.service.finder import Finder
from jobs.service.voters import with_groups_expanded
from jobs.storage import duties, keys
from jobs.storage.channels import ChannelSettings
from jobs.storage.duties import AT_ONCE, Lease
from jobs.storage.store import WrongPhase
from jobs.worker import erasure
from jobs.worker.tasks import delivery


class Starting:
    def __init__(self, runtime: Runtime, finder: Finder) -> None:
        self._runtime = runtime
        self._finder = finder

    def prepare(
        self,
        actor: Actor,
        question: str,
        options: Options,
        materials: Materials | None = None,
        *,
        attended: bool = True,
    ) -> NewDebate:
        """A debate that passed every check and is not stored yet. `attended`: someone can answer its questions."""
        self._require_allowed_channel(actor)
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
        for source in opened.materials:
            source.by = source.by or [actor.person.id]
        if actor.request:
            opened.id = hashlib.sha256(actor.request.encode()).hexdigest()[:10]
        lineup = self._runtime.lineup(opened)
        if options.mode or not lineup.models:
            plan(opened, lineup, options.mode)
        return new

    async def open(self, actor: Actor, new: NewDebate, queue: str = keys.RUN_QUEUE) -> Debate:
        """Stores the debate and posts its channel message. If it or its channel names a mode, it starts."""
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
        """About how many seconds from now its channel message is due. None once it is posted."""
        card = await card_of(self._runtime.connection, debate)
        return None if card.id else max(card.send_at - clock.now(), 0)

    async def start(self, debate: Debate, mode: str | None, queue: str = keys.RUN_QUEUE) -> None:
        """No mode means the recommended one."""
        if debate.phase == "open":
            settings = await self._runtime.channels.settings(debate.workspace, debate.opened.home)
            mode = mode or next(iter(settings.modes), None)
            if mode:
                require_allowed(settings, mode)
        await self._runtime.start(debate, mode, queue)

    async def choose_mode(self, actor: Actor, debate: Debate, mode: str) -> None:
        """For a click on the debate's channel message."""
        if debate.phase != "open":
            raise WrongPhase(debate)
        settings = await self._settings_for(actor, debate)
        if not settings.others_pick:
            rules.require_owner(self._runtime.policy, actor, debate.opened.asker)
        require_allowed(settings, mode)
        await self._runtime.start(debate, mode)

    async def reopen(self, actor: Actor, debate: Debate, fact: str, *, attended: bool = True) -> Debate:
        """A new debate on the same question and material, in the same place, with what the team has added since."""
        if debate.phase not in ev.ENDED:
            raise WrongPhase(debate)
        options = debate.options.model_copy(update={"mode": None, "wait": 0, "rounds": None})
        return await self._successor(actor, debate, options, rules.checked_text(fact, optional=True), attended)

    async def again(
        self, actor: Actor, debate: Debate, queue: str = keys.RUN_QUEUE, *, attended: bool = True
    ) -> Debate:
        """Starts a stopped debate anew, in the same mode. However many ask for it, there is one."""
        if not debate.failed:
            raise WrongPhase(debate)
        require_allowed(await self._settings_for(actor, debate), debate.plan.mode)
        options = debate.options.model_copy(update={"mode": None, "wait": 0})  # it starts once it has the additions
        child = await self._successor(replace(actor, request=f"again:{debate.id}"), debate, options, "", attended)
        with suppress(WrongPhase):
            await self.start(child, debate.mode, queue)
        return child

    async def _successor(self, actor: Actor, debate: Debate, options: Options, fact: str, attended: bool) -> Debate:
        runtime = self._runtime
        old = debate.opened
        here = replace(actor, channel=old.channel, thread=old.thread, private_thread=old.private_thread)
        sources = with_texts(old.materials, await runtime.store.texts(debate, old.materials))
        sources = [replace(each, by=each.by or [old.asker.id]) for each in sources]
        new = self.prepare(here, old.question, options, Materials(sources, old.links), attended=attended)
        new.opened.parent = debate.id
        new.opened.first_asked = old.first_asked or old.at
        new.opened.parent_url = await runtime.link(debate)

        child = await self.open(here, new)
        carried = debate.additions if debate.verdict else as_last_edited(debate.spoken)
        carried = [each for each in carried if not each.withdrawn]
        for spoke in carried:
            texts = await runtime.store.texts(debate, spoke.sources)
            await runtime.append(child, spoke.model_copy(update={"claim": "", "addressed": False}), beside=texts)
        await self._erase_what_was_withdrawn(child, debate.id, {each.key for each in carried})
        if fact:
            # The key names the child, because the facts of earlier reopenings come along with theirs.
            await runtime.append(child, ev.PersonSpoke(key=f"fact:{child.id}", by=actor.person, text=fact))
        url = await runtime.link(child)
        await runtime.append(debate, ev.Reopened(key=f"reopened:{child.id}", by=actor.person, child=child.id, url=url))
        return child

    async def _erase_what_was_withdrawn(self, child: Debate, parent_id: str, carried: set[str]) -> None:
        """For words that were withdrawn from the parent while they were being carried over."""
        parent = await self._runtime.store.find(child.workspace, parent_id)
        standing = {each.key for each in parent.spoken if not each.withdrawn} if parent else set()
        if gone := sorted(carried - standing):
            await erasure.erase(self._runtime, child, Erasure(said=gone))

    async def deepen(self, actor: Actor, debate: Debate) -> Debate:
        """The full debate after a quick one. However many ask for it, there is one."""
        return await self.reopen(replace(actor, request=f"deepen:{debate.id}"), debate, "")

    async def _settings_for(self, actor: Actor, debate: Debate) -> ChannelSettings:
        """A journal of format 1 does not name the parent of the thread that it is held in, but a click there does."""
        return await self._runtime.channels.settings(debate.workspace, actor.parent or debate.opened.home)

    async def _follow_settings(self, opened: ev.Opened) -> None:
        settings = await self._runtime.channels.settings(opened.workspace, opened.home)
        opened.modes = settings.modes
        opened.channel_searches = settings.search
        default = all_modes().get(settings.default_mode)
        if opened.options.mode:
            require_allowed(settings, opened.options.mode)
        elif default and not opened.parent:  # a reopened debate waits for what it carries over
            lineup = self._runtime.lineup(opened)
            if default.can_run(lineup):
                plan(opened, lineup, default.name)
                opened.options.mode = default.name

    def _require_allowed_channel(self, actor: Actor) -> None:
        allowed = self._runtime.policy.channels
        if not allowed or actor.workspace == keys.LOCAL:
            return
        if actor.channel not in allowed and actor.parent not in allowed:
            raise Refusal("refusal.channel")

    async def _create(self, actor: Actor, new: NewDebate) -> Debate:
        opened = new.opened
        await actor.brings_bot(opened.channel)
        opened.options = await with_groups_expanded(actor, opened.options)
        await rules.count_against_hourly_limit(self._runtime, actor)
        await self._runtime.families.recall()  # before the modes are offered
        try:
            opened.by_a_guest = await actor.is_guest()
        except Unanswered:
            if opened.options.voters:  # without any, it only words who has the last word
                raise
        if actor.workspace == keys.LOCAL:
            return await self._runtime.store.create(opened, new.texts)
        await self._choose_listening(actor, opened)
        if not opened.parent and (similar := await self._finder.similar(opened)):
            opened.similar_url = await self._runtime.link(similar)
        return await self._runtime.store.create(opened, new.texts)

    async def _choose_listening(self, actor: Actor, opened: ev.Opened) -> None:
        if not (await self._runtime.channels.settings(opened.workspace, opened.home)).listening:
            return
        hears_all = not opened.thread and await actor.channels.shows_replies(opened.channel)
        opened.listening = "replies" if hears_all else "mentions"

    async def _post_card(self, debate: Debate) -> None:
        """Posted from here, not by a worker, so that the asker hears at once if the bot cannot post."""
        runtime = self._runtime
        blocked: Blocked | None = None
        tried = False
        is_left = False  # something, for a worker

        async def post(lease: Lease) -> float | None:
            nonlocal blocked, tried, is_left
            is_left = tried  # someone has used the message already
            if not tried:
                tried = True
                try:
                    await (await delivery(runtime, debate, lease)).post_card()
                    is_left = self._has_replies(debate)
                except Blocked as error:
                    blocked = error
                except (Throttled, Uncertain):
                    is_left = True
            return AT_ONCE if is_left else None

        duty = duties.duty(debate, "deliver")
        await runtime.leases.hold(duty, post)
        if blocked:
            await runtime.delete(debate.workspace, debate.id)
            raise Refusal(blocked.key, **blocked.values)
        if is_left:
            await runtime.queues.wake([duty])

    def _has_replies(self, debate: Debate) -> bool:
        """Whether there is more to post than the channel message, such as the rest of a long question."""
        publisher = self._runtime.publishers[keys.platform_of(debate.workspace)]
        return len(publisher.items(debate, "")) > 1
