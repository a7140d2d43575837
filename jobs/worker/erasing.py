"""Carries out an erasure: in one debate, and then in every debate that drew on it.

A journal's rewrite and what it makes others owe are one step, and what is owed makes their timers due. So a crash
delays an erasure, and cannot lose it.
"""

from engine.record import events as ev
from engine.record.account import summary
from engine.record.contributions import words_in
from engine.record.erasure import erased
from engine.record.erasure.reach import Erasure
from engine.record.standing import StandingFact
from engine.record.state import Debate
from engine.text.plain import terms
from jobs.runtime import Runtime
from jobs.storage import duties, keys, rewriting
from jobs.storage.duties import Duty
from jobs.worker.recalling import find_readable

NEVER = 1e12  # a time after every event


async def erase(runtime: Runtime, debate: Debate, erasure: Erasure) -> dict[str, Debate]:
    """Returns the debates that it changed, as they now stand, by id."""
    await runtime.store.upgrade(debate.workspace)
    changed: dict[str, Debate] = {}
    owing = await _erase_in(runtime, debate.workspace, debate.id, erasure, changed)
    return await _spread(runtime, debate.workspace, owing, changed)


async def delete(runtime: Runtime, workspace: str, debate_id: str) -> dict[str, Debate]:
    """Erases a whole debate. Returns the other debates that this changed."""
    await runtime.store.upgrade(workspace)
    onward = Erasure(origins=[f"debate:{debate_id}"], gone=True)
    if debate := await find_readable(runtime, workspace, debate_id):
        onward.said = [spoke.key for spoke in debate.spoken]
        onward.files = [source.digest for source in debate.opened.materials]
        onward.terms = _terms_in(summary(debate), *map(words_in, debate.spoken))
    owing = await runtime.store.delete(workspace, debate_id, onward)
    await runtime.leave_line(workspace, debate_id)
    if workspace != keys.LOCAL:
        await runtime.queues.wake(
            [Duty(keys.delivery_queue(keys.platform_of(workspace)), workspace, debate_id, "deliver")]
        )
    return await _spread(runtime, workspace, owing, {})


async def withdraw_fact(runtime: Runtime, workspace: str, fact: StandingFact) -> dict[str, Debate]:
    """Erases a standing fact that has just been removed from the debates that were told it."""
    await runtime.store.upgrade(workspace)
    onward = Erasure(origins=[f"fact:{fact.id}"], gone=True, terms=_terms_in(fact.text))
    owing = await rewriting.run(runtime.connection, workspace, "", [], [["SET", keys.COMPACT, "1"]], onward)
    return await _spread(runtime, workspace, owing or [], {})


async def settle(runtime: Runtime, workspace: str, debate_id: str, meta: dict[str, str]) -> None:
    """Carries out what the debate owes, if whoever began it has not got so far."""
    if rewriting.owed_in(meta):
        await _spread(runtime, workspace, [debate_id], {})


async def _spread(runtime: Runtime, workspace: str, owing: list[str], changed: dict[str, Debate]) -> dict[str, Debate]:
    while owing:
        debate_id = owing.pop()
        for erasure in rewriting.owed_in(await runtime.store.meta(workspace, debate_id)):
            owing += await _erase_in(runtime, workspace, debate_id, erasure, changed)
            await runtime.redis.hdel(keys.of_debate(workspace, debate_id, "meta"), rewriting.OWED + erasure.key)
    await rewriting.compact(runtime.connection)
    return changed


async def _erase_in(
    runtime: Runtime, workspace: str, debate_id: str, erasure: Erasure, changed: dict[str, Debate]
) -> list[str]:
    """Returns the ids of the debates that owe an erasure in their turn."""
    while True:
        debate = await find_readable(runtime, workspace, debate_id)
        if debate is None or debate.find(ev.Erased, erasure.key):
            return []
        own = erasure.model_copy()
        if not _descends_from(debate, erasure):  # another debate may have been given the same file
            own.files = []
        new = erased(debate, own)
        if new is None:
            return []
        owing = await runtime.store.rewrite(debate, len(debate.events), new, _onward(debate, new, own))
        if owing is not None:
            changed[debate_id] = new
            await runtime.queues.wake(duties.made_due(new, new.events[-1]))
            return owing


def _descends_from(debate: Debate, erasure: Erasure) -> bool:
    return f"debate:{debate.opened.parent}" in erasure.origins


def _onward(old: Debate, new: Debate, erasure: Erasure) -> Erasure | None:
    """What those who drew on the debate must erase. None if nothing has changed that they could have read."""
    said = [key for key in erasure.said if old.find(ev.PersonSpoke, key)]
    kept = {source.digest for source in new.opened.materials}
    files = [source.digest for source in old.opened.materials if source.digest not in kept]
    before, after = _as_others_read(old), _as_others_read(new)
    if before == after and not (said or files):
        return None
    onward = Erasure(origins=[f"debate:{old.id}"], said=said, files=files, since=NEVER)
    if before != after:
        onward.since = min(event.at for event in old.events if new.find(ev.BaseEvent, event.key) != event)
    onward.terms = sorted({*erasure.terms, *_terms_in(before)} - set(_terms_in(after)))
    return onward


def _as_others_read(debate: Debate) -> str:
    changed_brief = debate.brief.model_dump_json() if debate.brief and debate.brief.changes else ""
    return f"{summary(debate)} {changed_brief}"


def _terms_in(*texts: str) -> list[str]:
    return sorted(set(terms(" ".join(texts))))
