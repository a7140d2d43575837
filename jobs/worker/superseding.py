"""Keeps the marks between the debates of one question true to their outcomes.

No append spans two journals. So each event that can change an outcome also makes its debate's timer due, and that
comes here, where the marks are worked out afresh: a crash delays a mark, and cannot lose it.
"""

from contextlib import suppress

from engine.record import events as ev
from engine.record.state import Debate
from engine.record.succession import course_of, successors
from engine.text.words import Refusal
from jobs.runtime import Runtime
from jobs.storage.parsing import Unreadable


async def mark_superseded(runtime: Runtime, debate: Debate) -> None:
    if not debate.all(ev.VoteClosed) or not _relatives(debate):
        return
    family = await _family(runtime, debate)
    later = successors(family.values())
    for member in family.values():
        stored = member.last(ev.Linked) or ev.Linked()
        successor = await _related(runtime, member, later[member.id]) if member.id in later else None
        earlier = [await _related(runtime, member, family[each]) for each in later if later[each] is member]
        # A decision that was reversed stays so when the other debate is deleted.
        if stored.superseded_by and stored.superseded_by.id not in family:
            successor = stored.superseded_by
        if (successor, earlier) != (stored.superseded_by, stored.supersedes):
            with suppress(Refusal):  # deleted meanwhile
                # This makes a timer due too, which puts it right if an outcome changed after it was read.
                await runtime.append(member, ev.Linked(superseded_by=successor, supersedes=earlier))


def _relatives(debate: Debate) -> dict[str, str]:
    """The debates that it names, each with its address."""
    found = {each.child: each.url for each in debate.all(ev.Reopened)}
    if debate.opened.parent:
        found[debate.opened.parent] = debate.opened.parent_url
    if linked := debate.last(ev.Linked):
        found |= {each.id: each.url for each in (linked.superseded_by, *linked.supersedes) if each}
    return found


async def _family(runtime: Runtime, debate: Debate) -> dict[str, Debate]:
    family, unread = {debate.id: debate}, list(_relatives(debate))
    while unread:
        debate_id = unread.pop()
        with suppress(Unreadable):
            if debate_id not in family and (found := await runtime.store.find(debate.workspace, debate_id)):
                family[debate_id] = found
                unread += _relatives(found)
    return family


async def _related(runtime: Runtime, debate: Debate, other: Debate) -> ev.Related:
    url = await runtime.link(other) or _relatives(debate).get(other.id, "")
    return ev.Related(id=other.id, choice=course_of(other), url=url)
