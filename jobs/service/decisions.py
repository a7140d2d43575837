"""The log of decisions, and searching it with a plain question."""

from dataclasses import replace

from engine.record.state import Debate, headline
from engine.text.plain import clean, clip
from engine.text.subjects import named_in, subject
from engine.text.words import Refusal
from jobs.audience import Audience
from jobs.runtime import Runtime
from jobs.service.actor import Actor
from jobs.service.finder import Finder, Found

LONGEST_QUERY = 300
COMPARED = 20  # matches that are read, to tell those about the subject from those that only mention it


def _all_about(debate: Debate) -> str:
    return " ".join([headline(debate), debate.verdict.answer if debate.verdict else ""])


class Decisions:
    def __init__(self, runtime: Runtime, finder: Finder) -> None:
        self._store = runtime.store
        self._indexes = runtime.indexes
        self._finder = finder

    async def log(self, actor: Actor, most: int = 10, audience: Audience | None = None) -> Found:
        """The newest debates whose vote has closed, of those that the `audience` may see: by default the actor."""
        entries = await self._indexes.newest(actor.workspace, "all", most)
        decided = await self._indexes.in_phase(actor.workspace, entries, "decided")
        return await self._finder.among(actor.workspace, audience or actor.alone, decided, most)

    async def search(self, actor: Actor, typed: str, most: int = 5) -> Found:
        """Debates in any phase. A question that names no subject gets the log."""
        return await self._search(actor, actor.alone, typed, most, with_verdict=False)

    async def look_up(self, actor: Actor, question: str, most: int = 3, audience: Audience | None = None) -> Found:
        """Only debates that reached a verdict, and that the `audience` may see: by default the actor."""
        return await self._search(actor, audience or actor.alone, question, most, with_verdict=True)

    async def _search(self, actor: Actor, audience: Audience, typed: str, most: int, *, with_verdict: bool) -> Found:
        asked = clip(clean(typed), LONGEST_QUERY)
        if not asked:
            raise Refusal("refusal.no_words")
        words = subject(asked)
        if not words and " " in asked:
            return replace(await self.log(actor, most, audience), words=asked)

        await self._store.upgrade(actor.workspace)
        entries = await self._indexes.search(actor.workspace, " ".join(words) or asked)
        if with_verdict:
            entries = await self._indexes.in_phase(actor.workspace, entries, "voting", "decided")
        found = await self._finder.among(actor.workspace, audience, entries, max(most, COMPARED))
        ranked = sorted(found.listed, key=lambda each: -len(named_in(words, headline(each.debate))))
        whole = not ranked or len(named_in(words, _all_about(ranked[0].debate))) == len(words)
        return replace(found, listed=ranked[:most], words=asked, in_part=not whole)
