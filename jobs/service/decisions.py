"""Searches past decisions, and records what follows one: its owner and date, its review, and what it supersedes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import get_args

from engine import clock
from engine.record import events as ev
from engine.record.decision import Decision, decision
from engine.record.options import Person
from engine.record.state import Debate
from engine.text.dates import day_of, read_date
from engine.text.plain import clean, clip
from engine.text.subjects import subject
from engine.text.words import Refusal
from jobs.audience import Audience
from jobs.runtime import Runtime
from jobs.service import rules
from jobs.service.actor import Actor
from jobs.service.votes import LONGEST_REASON
from jobs.storage.store import WrongPhase
from jobs.worker import recall
from jobs.worker.lists import Found, read_visible, with_links
from jobs.worker.succession import mark_superseded

LONGEST_QUERY = 300


class Decisions:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._indexes = runtime.indexes

    async def newest(self, actor: Actor, most: int = 10, audience: Audience | None = None) -> Found:
        """The newest debates whose vote has closed, of those that `audience` (by default the actor) may see."""
        entries = await self._indexes.newest(actor.workspace, "all", most)
        decided = await self._indexes.in_phase(actor.workspace, entries, "decided")
        found = await read_visible(self._runtime, actor.workspace, audience or actor.alone, decided, most)
        return await with_links(self._runtime, found)

    async def search(self, actor: Actor, typed: str, most: int = 5) -> Found:
        """Searches debates in any phase. A question that names no subject gets the newest decisions."""
        return await self._search(actor, actor.alone, typed, most, with_verdict=False)

    async def find_with_verdict(
        self, actor: Actor, question: str, most: int = 3, audience: Audience | None = None, topics: Sequence[str] = ()
    ) -> Found:
        """Searches the debates that reached a verdict, of those that `audience` (by default the actor) may see.

        `topics` are a model's other words for the question's subject.
        """
        return await self._search(actor, audience or actor.alone, question, most, topics, with_verdict=True)

    async def _search(
        self, actor: Actor, audience: Audience, typed: str, most: int, topics: Sequence[str] = (), *, with_verdict: bool
    ) -> Found:
        asked = clip(clean(typed), LONGEST_QUERY)
        if not asked:
            raise Refusal("refusal.no_words")
        if not subject(asked) and " " in asked:
            return replace(await self.newest(actor, most, audience), words=asked)
        query = recall.Query(asked, ("voting", "decided") if with_verdict else (), topics=tuple(topics))
        found = await recall.search(self._runtime, actor.workspace, audience, query, most)
        return await with_links(self._runtime, replace(found, words=asked))

    async def prepare_search(self, actor: Actor, seconds: float, tell: Callable[[str], None] | None = None) -> None:
        """Waits up to `seconds` until all debates can be found by meaning. For a process that no worker helps."""
        meanings = self._runtime.meanings
        await self._runtime.store.upgrade(actor.workspace)
        is_new = meanings.embedder and not meanings.embedder.path.exists()
        if tell and is_new and await meanings.has_any(actor.workspace):
            tell("Downloading the model that searches by meaning from Hugging Face, once: 220 MB.")
        await meanings.prepare(actor.workspace, seconds, for_all=True)

    def decision_for(self, actor: Actor, debate: Debate) -> Decision:
        """Returns the debate's decision, if the actor is its owner, its asker or an admin."""
        decided = decision(debate)
        if decided is None:
            raise WrongPhase(debate)
        responsible = actor.person.id in (decided.owner.id, debate.opened.asker.id)
        if not responsible and not rules.is_admin(self._runtime.policy, actor):
            raise Refusal("refusal.not_responsible", name=str(decided.owner))
        if not decided.outcome.course:
            raise Refusal("refusal.no_course")
        return decided

    async def assign(self, actor: Actor, debate: Debate, owner: Person | None, typed_date: str) -> Decision:
        """Sets a decision's owner, its review date, or both. One that is left empty stays as it is.

        A quick question's decision gets both by this.
        """
        decided = self.decision_for(actor, debate)
        due = None
        if typed_date.strip() not in ("", day_of(decided.due) if decided.due else ""):
            due = read_date(typed_date, clock.now())
        if owner is None or owner.id == decided.owner.id:
            owner = decided.owner
        if due or owner != decided.owner or not decided.is_tracked:
            await self._runtime.append(debate, ev.Assigned(by=actor.person, owner=owner, due=due))
        return decision(debate) or decided

    async def review(self, actor: Actor, debate: Debate, progress: str, note: str = "") -> None:
        """Records how a decision went. The latest answer is the one that is shown."""
        decided = self.decision_for(actor, debate)
        known: dict[str, ev.Progress] = {each: each for each in get_args(ev.Progress)}
        if progress not in known:
            raise Refusal("refusal.choice", choices=list(known))
        note = rules.checked_text(note, LONGEST_REASON, optional=True)
        earlier = decided.review if decided.answered else None
        if earlier and earlier.progress == progress and note in ("", earlier.note):
            return
        await self._runtime.append(debate, ev.Reviewed(by=actor.person, progress=known[progress], note=note))

    async def check_premises(self, actor: Actor, debate: Debate, failed: str = "") -> None:
        """Records that the premise with this id has failed or, with none, that all of them hold."""
        decided = self.decision_for(actor, debate)
        if not decided.premises or failed not in ("", *(premise.id for premise in decided.premises)):
            raise Refusal("refusal.no_premise")
        if not (decided.checked and decided.checked.failed == failed):
            await self._runtime.append(debate, ev.PremiseChecked(by=actor.person, failed=failed))

    async def answer_for_earlier(self, actor: Actor, debate: Debate, answer: ev.Answer, earlier_id: str = "") -> None:
        """Records whether `debate` supersedes an earlier decision, as that decision's owner or an admin says.

        With no `earlier_id`, the answer goes for all the earlier decisions on the question.
        """
        await mark_superseded(self._runtime, debate)
        decided = decision(debate)
        concerned = [each.id for each in decided.earlier if earlier_id in ("", each.id)] if decided else []
        if not concerned:
            raise Refusal("refusal.supersedes_nothing")
        for each in concerned:
            earlier = decision(await self._runtime.store.load(debate.workspace, each))
            if earlier is None:
                raise Refusal("refusal.supersedes_nothing")
            if not rules.is_admin(self._runtime.policy, actor) and actor.person.id != earlier.owner.id:
                raise Refusal("refusal.not_its_owner", name=str(earlier.owner))
        for each in concerned:
            await self._runtime.append(debate, ev.Confirmed(by=actor.person, earlier=each, answer=answer))
            await mark_superseded(self._runtime, debate)  # the terminal has no worker to do it

    async def reaffirm(self, actor: Actor, debate: Debate) -> None:
        """Records that the actor thinks that the decision still holds."""
        await self._runtime.append(debate, ev.Reaffirmed(key=f"holds:{actor.person.id}", by=actor.person))
