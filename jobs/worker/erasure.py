"""Erases from debates: on request, when the retention period ends, and when a channel's readers change.

An erasure is carried out in one debate, and then in every debate that drew on it. A journal's rewrite and what it makes
others owe are one step, and what is owed makes their timers due. So a crash delays an erasure, and cannot lose it.
"""

import logging
from collections.abc import Awaitable, Callable
from functools import partial

from engine import clock
from engine.record import events as ev
from engine.record.contributions import words_in
from engine.record.decision import failed_premises
from engine.record.decision_text import summary
from engine.record.erasure import erased
from engine.record.erasure.reach import Erasure, origins_of
from engine.record.options import DAY
from engine.record.sources import Texts, keys_of, without_messages
from engine.record.standing_facts import StandingFact
from engine.record.state import Debate
from engine.text.terms import terms
from jobs.delivery.cursor import note_front_end_post, take_down_front_end_post
from jobs.history import Shared
from jobs.runtime import Runtime
from jobs.storage import duties, keys, rewrites
from jobs.storage.duties import Duty
from jobs.storage.journal_lines import Unreadable
from jobs.worker.past_decisions import find_readable

NEVER = 1e12  # a time after every event
_READ_BY_OTHERS = (ev.Ruled, ev.Revised, ev.VoteCast, ev.Settled, ev.Reviewed, ev.ActionPlanned)
log = logging.getLogger(__name__)


async def erase(runtime: Runtime, debate: Debate, erasure: Erasure) -> dict[str, Debate]:
    """Carries out an erasure, beginning in this debate. Returns the debates that it changed, by id."""
    await runtime.store.upgrade(debate.workspace)
    changed: dict[str, Debate] = {}
    owing = await _erase_in(runtime, debate.workspace, debate.id, erasure, changed)
    return await _spread(runtime, debate.workspace, owing, changed)


async def delete(runtime: Runtime, workspace: str, debate_id: str) -> dict[str, Debate]:
    """Erases a whole debate. Returns the other debates that this changed."""
    await runtime.store.upgrade(workspace)
    onward = Erasure(origins=[f"debate:{debate_id}"], gone=True)
    if debate := await find_readable(runtime, workspace, debate_id):
        onward.said = [spoke.key for spoke in debate.spoken] + keys_of(debate.opened.materials)
        onward.said += failed_premises(debate)
        onward.terms = terms_in(summary(debate), *map(words_in, debate.spoken))
    owing = await runtime.store.delete(workspace, debate_id, onward)
    await runtime.leave_line(workspace, debate_id)
    if workspace != keys.LOCAL:
        await runtime.queues.wake(
            [Duty(keys.delivery_queue(keys.platform_of(workspace)), workspace, debate_id, "deliver")]
        )
    return await _spread(runtime, workspace, owing, {})


async def withdraw_fact(
    runtime: Runtime, workspace: str, fact: StandingFact, remove: Callable[[], Awaitable[None]]
) -> dict[str, Debate]:
    """Removes a standing fact, and erases it from the debates that were told it."""
    await runtime.store.upgrade(workspace)  # while their copies can still be traced to it
    onward = Erasure(origins=[f"fact:{fact.id}"], gone=True, terms=terms_in(fact.text))
    owe = partial(rewrites.run, runtime.connection, workspace, "", [], [["SET", keys.COMPACT, "1"]], onward)
    await owe()  # before it is gone, since the person could not try again after a crash
    await remove()
    return await _spread(runtime, workspace, await owe() or [], {})


async def erase_if_outdated(runtime: Runtime, debate: Debate, event: ev.Event, read_at: float) -> bool:
    """Erases what an event has just drawn from other debates or messages, if one has had an erasure since `read_at`.

    That erasure could not know of this debate yet. Returns whether there was one.
    """
    messages = [origin for origin in origins_of(event) if origin.startswith("message:")]
    if withdrawn := await Shared(runtime.connection, debate.workspace).withdrawn_since(messages, read_at):
        await erase(runtime, debate, Erasure(origins=withdrawn, gone=True))
        return True
    for origin in origins_of(event):
        kind, _, name = origin.partition(":")
        if kind != "debate":
            continue
        other = await find_readable(runtime, debate.workspace, name)
        if other is None or any(each.at > read_at for each in other.all(ev.Erased)):
            await erase(runtime, debate, Erasure(origins=[origin], gone=other is None))
            return True
    return False


async def note_post(runtime: Runtime, shown: Debate, channel: str, message: str) -> None:
    """Notes a post in which a front end showed the debate, and has it removed if an erasure has overtaken it."""
    await note_front_end_post(runtime.connection, shown, channel, message)  # first, for an erasure that comes now
    current = await find_readable(runtime, shown.workspace, shown.id)
    if current and all(shown.find(ev.Erased, each.key) for each in current.all(ev.Erased)):
        return
    await runtime.queues.wake([await take_down_front_end_post(runtime.connection, shown, channel, message)])


async def settle(runtime: Runtime, workspace: str, debate_id: str, meta: dict[str, str]) -> None:
    """Carries out the erasures that the debate still owes, as after a crash."""
    if rewrites.owed_in(meta):
        await _spread(runtime, workspace, [debate_id], {})


async def _spread(runtime: Runtime, workspace: str, owing: list[str], changed: dict[str, Debate]) -> dict[str, Debate]:
    while owing:
        debate_id = owing.pop()
        for erasure in rewrites.owed_in(await runtime.store.meta(workspace, debate_id)):
            owing += await _erase_in(runtime, workspace, debate_id, erasure, changed)
            await rewrites.forget_owed(runtime.connection, workspace, debate_id, erasure)
    await rewrites.compact(runtime.connection)
    return changed


async def _erase_in(
    runtime: Runtime, workspace: str, debate_id: str, erasure: Erasure, changed: dict[str, Debate]
) -> list[str]:
    """Carries out an erasure in one debate. Returns the ids of the debates that owe one in their turn."""
    while True:
        debate = await find_readable(runtime, workspace, debate_id)
        if debate is None or debate.find(ev.Erased, erasure.key):
            return []
        own = erasure.model_copy()
        length = len(debate.events)
        if erasure.origins and not _descends_from(debate, erasure):  # only its heirs carried these over
            own.said = []
        shortened_texts = await _shorten_conversations(runtime, debate, own)
        if len(debate.events) != length:
            continue
        new = erased(debate, own)
        if new is None:
            return []
        owing = await runtime.store.rewrite(debate, length, new, _onward(debate, new, own), shortened_texts)
        if owing is not None:
            changed[debate_id] = new
            await runtime.queues.wake(duties.made_due(new, new.events[-1]))
            return owing


async def _shorten_conversations(runtime: Runtime, debate: Debate, erasure: Erasure) -> Texts:
    """Notes in the erasure what is left of each conversation that it takes messages from, and returns those texts."""
    erasure.shortened = {}
    texts = {}
    for source in debate.brought:
        gone = [message for message in source.messages if message.key in erasure.said]
        if 0 < len(gone) < len(source.messages) and source.key not in erasure.said:
            whole = (await runtime.store.texts(debate, [source]))[source.digest]
            shorter, text = without_messages(source, whole, erasure.said)
            erasure.shortened[source.digest] = shorter
            texts[shorter.digest] = text
    return texts


def _descends_from(debate: Debate, erasure: Erasure) -> bool:
    return f"debate:{debate.opened.parent}" in erasure.origins


def _onward(old: Debate, new: Debate, erasure: Erasure) -> Erasure | None:
    """The erasure that debates which drew on this one now owe. None if nothing changed that they could have read."""
    said = [spoke.key for spoke in old.spoken if spoke.key in erasure.said and not spoke.withdrawn]
    kept = {*keys_of(new.brought), *(f"source:{digest}" for digest in erasure.shortened)}
    said += [key for key in keys_of(old.brought) if key not in kept]
    said += [key for key, text in failed_premises(old).items() if failed_premises(new).get(key) != text]
    before = _as_others_read(old)
    after = _as_others_read(new)
    changed = [event for event in old.events if new.find(ev.Event, event.key) != event]
    # Words that were replaced since are in neither summary, but were in an earlier one.
    was_read = before != after or any(isinstance(event, _READ_BY_OTHERS) for event in changed)
    if not (was_read or said):
        return None
    onward = Erasure(origins=[f"debate:{old.id}"], said=said, since=NEVER)
    if was_read:
        onward.since = min(event.at for event in changed)
    onward.terms = sorted({*erasure.terms, *terms_in(before)} - set(terms_in(after)))
    return onward


def _as_others_read(debate: Debate) -> str:
    changed_brief = debate.brief.model_dump_json() if debate.brief and debate.brief.changes else ""
    return f"{summary(debate)} {changed_brief}"


def terms_in(*texts: str) -> list[str]:
    return sorted(set(terms(" ".join(texts))))


async def delete_expired(runtime: Runtime) -> None:
    """Deletes the debates that were opened before the retention period, unless they are still under way."""
    days = runtime.policy.retention_days
    if days is None:
        return
    for workspace in await runtime.workspaces.names():
        for entry in await runtime.indexes.oldest_first(workspace, until=clock.now() - days * DAY):
            try:
                if not await _under_way(runtime, workspace, entry.debate):
                    await runtime.delete(workspace, entry.debate)
            except Unreadable as unreadable:
                log.warning("retention passed over a debate: %s", unreadable, extra={"debate": entry.debate})


async def _under_way(runtime: Runtime, workspace: str, debate_id: str) -> bool:
    debate = await runtime.store.find(workspace, debate_id)
    return debate is not None and debate.phase in ("running", "voting")
