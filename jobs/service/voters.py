"""Named voters."""

from engine.modes.options import checked_options
from engine.record.options import Options, Person
from engine.text.words import Refusal
from jobs.service.actor import Actor


async def with_groups_expanded(actor: Actor, options: Options) -> Options:
    """Whoever cannot read the channel is left out: they could not vote, and would be sent the question."""
    if not any(each.group for each in options.voters):
        return options
    voters: dict[str, Person] = {}
    for named in options.voters:
        people = await actor.channels.readers_among(named, actor.channel) if named.group else [named]
        if not people:
            raise Refusal("refusal.group_empty", group=str(named))
        voters |= {person.id: person for person in people}
    return checked_options(options.model_copy(update={"voters": list(voters.values())}))
