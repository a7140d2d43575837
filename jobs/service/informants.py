"""Works out whom a new debate may ask in private. Nobody is asked unless a person named them."""

import asyncio

from engine.record import events as ev
from engine.record.options import MOST_INFORMANTS, Person
from engine.record.working_hours import is_a_zone
from engine.text.words import Refusal, notice
from jobs.limits.policy import Policy
from jobs.service.actor import Actor


async def name_informants(policy: Policy, actor: Actor, opened: ev.Opened) -> None:
    """Replaces the `ask` option, and the people who were named in other ways, with informants that have no names.

    Only `ask` is refused for naming someone who cannot be asked, or too many. The others are then left out.
    """
    asked = await _expanded(actor, opened.options.ask)
    opened.options = opened.options.model_copy(update={"ask": []})
    named = dict(asked)
    voters = [] if opened.parent else opened.options.voters  # a reopened debate's were asked the first time
    for person in [*opened.informants, *voters]:
        if person.id != actor.person.id and not person.group:
            named.setdefault(person.id, person)
    if len(named) > MOST_INFORMANTS:
        opened.notes.append(notice("inquiry.too_many", most=MOST_INFORMANTS))
    people = list(named.values())[:MOST_INFORMANTS]
    found = await asyncio.gather(*(as_informant(policy, actor, each, opened.channel) for each in people))
    for person, informant in zip(people, found, strict=True):
        if informant is None and person.id in asked:
            raise Refusal("inquiry.cannot_ask", name=str(person))
    opened.informants = [informant for informant in found if informant]


async def as_informant(policy: Policy, actor: Actor, person: Person, channel: str) -> Person | None:
    """Returns the person's id, language and time zone. None for a bot, or someone who cannot read the channel."""
    found = await actor.channels.human_reader(person.id, channel)
    if found is None:
        return None
    zone = found.zone if is_a_zone(found.zone) else policy.time_zone
    return Person(id=person.id, language=found.language, zone=zone)


async def _expanded(actor: Actor, named: list[Person]) -> dict[str, Person]:
    """Returns these people by id, with each group replaced by its members other than the asker."""
    people = {}
    for each in named:
        if not each.group:
            people[each.id] = each
            continue
        members = await actor.channels.readers_among(each, actor.channel)
        if not members:
            raise Refusal("refusal.group_empty", group=str(each))
        people |= {member.id: member for member in members if member.id != actor.person.id}
    if len(people) > MOST_INFORMANTS:
        raise Refusal("refusal.too_many", name="ask", count=len(people), most=MOST_INFORMANTS)
    return people
