"""The ledger and the references, for whoever asks."""

from engine.record import events as ev
from engine.record.state import Debate
from engine.record.writer import MARKS, Writer
from engine.text.parts import Part, link, part, section
from engine.text.words import Words


def ledger(debate: Debate, say: Words) -> list[Part]:
    writer = Writer(debate, say)
    parts = [part("heading", say("ledger.title")), part("note", say("ledger.key"))]
    for claim in debate.claims.values():
        parts += writer.claim(claim)
        if claim.sorting:
            mark = f"{MARKS[claim.status]} {say(f'check.{claim.status}')}"
            facts = [mark, say(f"sorting.{claim.sorting}"), claim.sorting_reason, claim.effect]
            parts.append(part("quote", " · ".join(filter(None, facts))))
        for spoke in debate.spoken:
            if spoke.claim == claim.id:
                parts.append(part("quote", f"{say('ledger.reported', name=str(spoke.by))} {spoke.text}"))
    if debate.sources:
        parts.append(part("heading", say("verdict.references")))
        parts += [part("bullet", f"{source.id} ", link(source.title, source.url)) for source in debate.sources]
    queries = [query for read in debate.all(ev.SourcesRead) for query in read.queries]
    return parts + section(say("ledger.searches"), queries)
