"""The ledger and the references, for whoever asks."""

from engine.record import show
from engine.record.events import PersonSpoke, SourcesRead
from engine.record.state import Debate
from engine.text.parts import Part, link, part, section
from engine.text.words import Words


def ledger(debate: Debate, say: Words) -> list[Part]:
    parts = [part("heading", say("ledger.title")), part("note", say("ledger.key"))]
    for claim in debate.claims.values():
        parts += show.claim(say, claim, debate.sources, whole=True)
        facts = [f"{show.MARKS[claim.status]} {say(f'check.{claim.status}')}" if claim.sorting else ""]
        facts += [say(f"sorting.{claim.sorting}"), claim.sorting_reason, claim.effect] if claim.sorting else []
        parts += [part("quote", " · ".join(filter(None, facts)))] if any(facts) else []
        for spoke in (each for each in debate.all(PersonSpoke) if each.claim == claim.id):
            parts.append(part("quote", f"{say('ledger.reported', name=str(spoke.by))} {spoke.text}"))
    if debate.sources:
        parts.append(part("heading", say("verdict.references")))
        parts += [part("bullet", f"{source.id} ", link(source.title, source.url)) for source in debate.sources]
    return parts + section(
        say("ledger.searches"), [query for read in debate.all(SourcesRead) for query in read.queries]
    )
