"""Asks the rule of audience again before a prompt or a post, since people join channels while a debate runs."""

import asyncio

from engine.record.erasure import CLOSED
from engine.record.erasure.reach import Erasure
from engine.record.state import Debate
from jobs.runtime import Runtime
from jobs.worker import erasure


async def vetted(runtime: Runtime, debate: Debate) -> Debate:
    """The debate as its channel may be shown it now. Raises Unanswered if the platform does not say.

    One that is still open is written again without what they may no longer see. A closed one stays as it is stored.
    """
    if not debate.places:
        return debate
    audience = runtime.readers_of(debate)
    if debate.phase in CLOSED:
        return await audience.view_of(debate)
    if hidden := await audience.blind_to(debate.places):
        hidden_places = Erasure(origins=[f"place:{place}" for place in hidden])
        await asyncio.shield(erasure.erase(runtime, debate, hidden_places))
        return await runtime.store.load(debate.workspace, debate.id)  # someone else may have erased it first
    return debate
