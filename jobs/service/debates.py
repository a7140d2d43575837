"""What people do to a debate, from any front end. Every method may raise a Refusal."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count

from engine.modes import find_mode
from engine.record import events as ev
from engine.record.options import LONGEST_CONTEXT, MOST_SPEAKERS, Options
from engine.record.sources import Materials
from engine.record.state import Debate, answer_key
from engine.starting import open_debate, plan
from engine.text.plain import clean, clip
from engine.text.secrets import redact
from engine.text.words import Refusal
from jobs.delivery.publisher import Blocked, Throttled, Uncertain
from jobs.limits import rates
from jobs.runtime import Runtime
from jobs.scheduling.leases import Lease
from jobs.service.actor import Actor
from jobs.service.finder import Finder
from jobs.storage import effects, keys
from jobs.storage.store import WrongPhase
from jobs.worker.tasks import delivery
from jobs.worker.timers import ring

MOST_ADDITIONS = 50
LONGEST_ANSWER = 40_000


def written(text: str, limit: int = LONGEST_CONTEXT, *, optional: bool = False) -> str:
    """What a person typed, cleaned and without secrets."""
    if len(text := clean(text).strip()) > limit:
        raise Refusal("refusal.long_text", length=f"{len(text):,}", limit=f"{limit:,}")
    if not text and not optional:
        raise Refusal("refusal.no_text")
    return redact(text)[0]


class Service:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime, self.policy, self.finder = runtime, runtime.policy, Finder(runtime)

    async def get(self, actor: Actor, debate_id: str) -> Debate:
        """For a click on one of the debate's own messages, which shows that the actor can see it."""
        debate = await self.runtime.store.load(actor.workspace, debate_id)
        await ring(self.runtime, debate)  # a deadline holds even if no worker has noticed it yet
        return debate

    async def look_up(self, actor: Actor, debate_id: str) -> Debate:
        """For an id that was typed. A debate out of sight is answered like one that does not exist."""
        debate = await self.get(actor, debate_id := debate_id.strip().lower())
        if not await actor.sees(debate.opened.channel):
            raise Refusal("refusal.no_debate", id=debate_id)
        return debate

    def lineup(self, opened: ev.Opened) -> ev.Lineup:
        return self.runtime.roster.lineup(opened, self.policy)

    def draft(self, actor: Actor, question: str, options: Options, materials: Materials | None = None) -> ev.Opened:
        """A debate that passed every check and is not stored yet."""
        if (
            self.policy.channels
            and actor.workspace != keys.LOCAL
            and not {actor.channel, actor.parent} & set(self.policy.channels)
        ):
            raise Refusal("refusal.channel")
        opened = open_debate(question, options, materials)
        opened.workspace, opened.channel, opened.thread = actor.workspace, actor.channel, actor.thread
        opened.asker, opened.attended, opened.key = actor.person, True, "opened"
        if actor.request:
            opened.id = hashlib.sha256(actor.request.encode()).hexdigest()[:10]
        lineup = self.lineup(opened)
        if options.mode or not lineup.models:
            plan(opened, lineup, options.mode)
        return opened

    async def open(self, actor: Actor, opened: ev.Opened, queue: str = keys.RUN_QUEUE) -> Debate:
        """Stores the debate and posts its channel message. If it names a mode, it starts."""
        if not (debate := await self.runtime.store.find(opened.workspace, opened.id)):
            await self._count(actor)
            if actor.workspace != keys.LOCAL and not opened.parent and (similar := await self.finder.similar(opened)):
                opened.similar_url = await self.runtime.link(similar)
            debate = await self.runtime.store.create(opened)
            if actor.workspace != keys.LOCAL:
                await self._post_card(debate)
        if opened.options.mode:
            with suppress(WrongPhase):  # a repeat of the request, or a worker, was quicker
                await self.runtime.start(debate, opened.options.mode, queue)
        return debate

    async def add_context(
        self, actor: Actor, debate: Debate, text: str, kind: ev.ContextKind = "fact", claim: str = ""
    ) -> None:
        if len(debate.all(ev.PersonSpoke)) >= MOST_ADDITIONS:
            raise Refusal("refusal.many_additions", limit=MOST_ADDITIONS)
        if (claim := claim.strip("[] ").upper()) and claim not in debate.claims:
            raise Refusal("refusal.no_claim", claim=clip(claim, 20))
        await self.runtime.append(debate, ev.PersonSpoke(by=actor.person, kind=kind, text=written(text), claim=claim))

    def question_for(self, actor: Actor, debate: Debate, key: str) -> ev.PersonAsked:
        if not (asked := next((each for each in debate.awaited if each.key == key), None)):
            raise Refusal("refusal.answered")
        if actor.person.id != asked.who.id and not actor.operator:
            raise Refusal("refusal.not_your_turn", name=str(asked.who))
        return asked

    async def answer(self, actor: Actor, debate: Debate, key: str, values: Sequence[str]) -> None:
        """No values skip the turn."""
        asked = self.question_for(actor, debate, key)
        if asked.form == "text":
            values = [written(value, LONGEST_ANSWER) for value in values[:1]]
        elif not set(values) <= set(asked.options) or len(values) > (1 if asked.form == "choice" else MOST_SPEAKERS):
            raise Refusal("refusal.choice", choices=", ".join(asked.options))
        answer = ev.PersonAnswered(key=answer_key(asked), step=asked.step, values=list(values))
        await self.runtime.append(debate, answer)
        if debate.answer_to(asked) != answer:
            raise Refusal("refusal.answered")

    def require_owner(self, actor: Actor, debate: Debate) -> None:
        if actor.person.id != debate.opened.asker.id and not self.is_admin(actor):
            raise Refusal("refusal.not_owner", name=str(debate.opened.asker))

    def is_admin(self, actor: Actor) -> bool:
        return actor.operator or actor.person.id in self.policy.admins

    async def steer(self, actor: Actor, debate: Debate, event: ev.Event) -> None:
        """Appends an event that only the asker and the admins may cause."""
        self.require_owner(actor, debate)
        await self.runtime.append(debate, event)

    async def wrap_up(self, actor: Actor, debate: Debate) -> None:
        if not debate.mode or not find_mode(debate.mode).open_ended:
            raise Refusal("refusal.not_a_table")
        await self.steer(actor, debate, ev.WrapUpAsked(key="wrap-up"))

    async def retry(self, debate: Debate, chair: str = "") -> None:
        """`chair` names a model to moderate and judge from here on."""
        models = {ref.name: ref for ref in self.lineup(debate.opened).models}
        if chair and chair not in models:
            raise Refusal("refusal.unknown_speaker", name=clip(chair, 60), speakers=", ".join(models))
        await self.runtime.append(debate, ev.Retried(chair=models.get(chair)))

    async def follow(self, actor: Actor, debate: Debate) -> None:
        await self.runtime.append(debate, ev.Followed(key=f"follow:{actor.person.id}", by=actor.person))

    async def ask_follow_up(self, actor: Actor, debate: Debate, text: str) -> None:
        if len(debate.all(ev.FollowUpAsked)) >= MOST_ADDITIONS:
            raise Refusal("refusal.many_additions", limit=MOST_ADDITIONS)
        asked = ev.FollowUpAsked(by=actor.person, text=written(text))
        await self._count(actor)
        await self.runtime.append(debate, asked)

    async def reopen(self, actor: Actor, debate: Debate, fact: str, *, attended: bool = True) -> Debate:
        """A new debate on the same question and material, in the same place, with what the team has added since."""
        if debate.phase not in ev.ENDED:
            raise WrongPhase(debate)
        old, fact = debate.opened, written(fact, optional=True)
        here = replace(actor, channel=old.channel, thread=old.thread)
        options = old.options.model_copy(update={"mode": None, "wait": 0, "rounds": None})
        opened = self.draft(here, old.question, options, Materials(old.materials, old.links))
        opened.parent, opened.parent_url, opened.attended = debate.id, await self.runtime.link(debate), attended
        child = await self.open(here, opened)
        for spoke in debate.all(ev.PersonSpoke):
            await self.runtime.append(child, spoke.model_copy(update={"claim": ""}))
        if fact:
            await self.runtime.append(child, ev.PersonSpoke(key="fact", by=actor.person, text=fact))
        link = await self.runtime.link(child)
        await self.runtime.append(
            debate, ev.Reopened(key=f"reopened:{child.id}", by=actor.person, child=child.id, url=link)
        )
        return child

    async def delete(self, actor: Actor, debate: Debate) -> None:
        self.require_owner(actor, debate)
        await self.runtime.store.delete(debate)

    async def _count(self, actor: Actor) -> None:
        if (most := self.policy.debates_per_person_per_hour) and actor.workspace != keys.LOCAL:
            rate = rates.Rate(f"{actor.workspace}:person:{actor.person.id}", 3_600 / most, most)
            if wait := await rates.book(self.runtime.connection, [rate], within=0):
                raise Refusal("refusal.rate", limit=most, minutes=int(wait // 60) + 1)

    async def _post_card(self, debate: Debate) -> None:
        """Posted from here, not by a worker, so that the asker hears at once if the bot cannot post."""
        refusals: list[Blocked] = []
        passes = count()

        async def post(lease: Lease) -> float | None:
            if next(passes):
                return 0  # someone has used the message already, and what follows from that is for a worker
            try:
                await (await delivery(self.runtime, debate, lease)).post_card()
            except Blocked as blocked:
                refusals.append(blocked)
            except (Throttled, Uncertain):
                return debate.opened.at + 1
            return None

        await self.runtime.leases.hold(effects.duty(debate, "deliver"), post)
        if refusals:
            await self.runtime.store.delete(debate)
            raise Refusal(refusals[0].key, **refusals[0].values)
