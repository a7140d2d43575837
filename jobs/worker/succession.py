"""Finds the decisions that a new one may reverse, and keeps the marks between them up to date.

No append spans two journals. So each event that can change an outcome also makes its debate's timer due, and the timer
works out the marks afresh here: a crash delays a mark, and cannot lose it.
"""

from engine.record import events as ev
from engine.record.decision import answer_to, contradicts, course_of, stands
from engine.record.state import Debate
from engine.text.terms import likeness
from engine.text.words import Refusal
from jobs.runtime import Runtime
from jobs.storage.store import MovedOn
from jobs.worker.past_decisions import find_readable

SAME_QUESTION_FROM = 0.5  # of their words in common. It only leads to a question to the owner.
MOST_COMPARED = 20


async def rivals_of(runtime: Runtime, debate: Debate) -> list[str]:
    """The ids of the standing decisions on the same question in the same channel, reopened or typed anew."""
    await runtime.store.upgrade(debate.workspace)
    found = await _family(runtime, debate)
    entries = await runtime.indexes.search(debate.workspace, debate.question)
    here = [each for each in entries if each.channel == debate.opened.channel and each.debate not in found]
    for entry in (await runtime.indexes.in_phase(debate.workspace, here, "decided"))[:MOST_COMPARED]:
        other = await find_readable(runtime, debate.workspace, entry.debate)
        if other and likeness(other.question, debate.question) >= SAME_QUESTION_FROM:
            found[other.id] = other
    return [other.id for other in found.values() if other.id != debate.id and stands(other)]


async def mark_superseded(runtime: Runtime, debate: Debate) -> None:
    """Brings the marks up to date on this debate, and on those that it contradicts or is contradicted by."""
    others = await _neighbours(runtime, debate)
    for other in others.values():
        await _mark(runtime, other, await _neighbours(runtime, other) | {debate.id: debate})
    await _mark(runtime, debate, others)


async def _neighbours(runtime: Runtime, debate: Debate) -> dict[str, Debate]:
    linked = debate.last(ev.Linked) or ev.Linked()
    named = [each.id for each in (*linked.earlier, *linked.later)] + (debate.closed.rivals if debate.closed else [])
    found = [await find_readable(runtime, debate.workspace, each) for each in dict.fromkeys(named)]
    return {other.id: other for other in found if other}


async def _mark(runtime: Runtime, debate: Debate, others: dict[str, Debate]) -> None:
    stored = debate.last(ev.Linked) or ev.Linked()
    length = len(debate.events)
    urls = {each.id: each.url for each in (*stored.earlier, *stored.later)}
    linked = ev.Linked()
    for other in sorted(others.values(), key=lambda other: other.opened.at):
        for marks, later, earlier in ((linked.earlier, debate, other), (linked.later, other, debate)):
            if contradicts(later, earlier):
                url = await runtime.link(other) or urls.get(other.id, "")
                marks.append(ev.Rival(id=other.id, choice=course_of(other), url=url))
                if answer := answer_to(later, earlier.id):
                    marks[-1].answer = answer.answer
                    marks[-1].by = answer.by
    if (linked.earlier, linked.later) == (stored.earlier, stored.later):
        return
    try:  # this makes a timer due too, which puts it right if an outcome changed after it was read
        await runtime.append(debate, linked, at_length=length)
    except MovedOn:
        await _mark(runtime, debate, others | await _neighbours(runtime, debate))
    except Refusal:
        pass  # deleted or rewritten meanwhile


async def _family(runtime: Runtime, debate: Debate) -> dict[str, Debate]:
    """The debates that reopen one another, this one among them."""
    family = {}
    unread = [debate.id]
    while unread:
        debate_id = unread.pop()
        if not debate_id or debate_id in family:
            continue
        if found := await find_readable(runtime, debate.workspace, debate_id):
            family[debate_id] = found
            unread += [found.opened.parent, *(each.child for each in found.all(ev.Reopened))]
    return family
