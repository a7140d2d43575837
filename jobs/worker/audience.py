"""Applies the rule on who sees what to a debate whose readers may have changed, as when a guest joins its channel."""

import asyncio

from engine.record.erasure import CLOSED, Erasure
from engine.record.state import Debate
from jobs.runtime import Runtime
from jobs.worker.erasure import erase


async def vetted(runtime: Runtime, debate: Debate) -> Debate:
    """Returns the debate as its channel may see it now. Raises Unanswered if the platform does not say who is in it.

    It is asked before each prompt and post, since people join channels while a debate runs. An open debate is written
    again without what they may no longer see. A closed one stays as it is stored.
    """
    if not debate.places:
        return debate
    audience = runtime.readers_of(debate)
    if debate.phase in CLOSED:
        return await audience.view_of(debate)
    if hidden := await audience.blind_to(debate.places):
        hidden_places = Erasure(origins=[f"place:{place}" for place in hidden])
        await asyncio.shield(erase(runtime, debate, hidden_places))
        return await runtime.store.load(debate.workspace, debate.id)  # someone else may have erased it first
    return debate
