"""Deleting a debate, also one that cannot be read."""

from collections.abc import Awaitable

from engine.record.erasure.reach import Erasure, reached_by
from engine.record.state import Debate
from engine.text.words import Refusal
from jobs.runtime import Runtime
from jobs.service import rules
from jobs.service.actor import Actor
from jobs.service.finder import Finder
from jobs.storage.parsing import Unreadable
from jobs.worker import erasure
from jobs.worker.past_decisions import find_readable


class Deleting:
    def __init__(self, runtime: Runtime, finder: Finder) -> None:
        self._runtime = runtime
        self._finder = finder

    async def look_up(self, actor: Actor, typed_id: str) -> Debate | Unreadable:
        """What a typed id would delete, if the actor may see it and delete it."""
        return await self._deletable(actor, typed_id.strip().lower(), self._finder.look_up(actor, typed_id))

    async def drawing_on(self, actor: Actor, debate_id: str) -> int:
        """How many other debates drew on it, and would lose what their models wrote after that."""
        await self._runtime.store.upgrade(actor.workspace)
        origin, count = f"debate:{debate_id}", 0
        for entry in await self._runtime.indexes.drawing_on(actor.workspace, origin):
            other = await find_readable(self._runtime, actor.workspace, entry.debate)
            count += bool(other and (other.opened.parent == debate_id or reached_by(other, Erasure(origins=[origin]))))
        return count

    async def delete(self, actor: Actor, debate_id: str) -> list[Debate]:
        """For an id that `look_up` gave. Returns the other debates that it was taken out of."""
        await self._deletable(actor, debate_id, self._runtime.store.load(actor.workspace, debate_id))
        return list((await erasure.delete(self._runtime, actor.workspace, debate_id)).values())

    async def _deletable(self, actor: Actor, debate_id: str, reading: Awaitable[Debate]) -> Debate | Unreadable:
        policy = self._runtime.policy
        try:
            debate = await reading
        except Unreadable as unreadable:
            if unreadable.asker:
                rules.require_owner(policy, actor, unreadable.asker)
            else:
                rules.require_admin(policy, actor)
            return unreadable
        except Refusal:
            if actor.operator and await self._runtime.indexes.entry_of(actor.workspace, debate_id):
                return Unreadable(debate_id)  # it is listed, and its journal is lost
            raise
        rules.require_owner(policy, actor, debate.opened.asker)
        return debate
