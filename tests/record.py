"""Stores decisions without holding their debates."""

from engine.record import events as ev
from engine.record.options import Options, Person
from engine.record.speakers import Lineup, SpeakerRef
from engine.record.turns import Brief
from engine.record.verdict import Verdict
from jobs.service import LOCAL

LINEUP = Lineup(models=[SpeakerRef(name="openai:gpt", family="gpt")])


async def store_decision(store, entry, channel="C1", workspace=LOCAL, *, close=True, **options):
    """`entry` is as in decisions/recall/record.jsonl. Bo and Cy vote for its choice, and Di against."""
    choice = entry["choice"]
    ranked = sorted(entry["options"], key=lambda option: option != choice)
    opened = ev.Opened(question=entry["question"], workspace=workspace, channel=channel, options=Options(**options))
    brief = Brief(decision=entry.get("title", opened.question), options=ranked, topics=entry.get("topics", []))
    events = [
        ev.ModeChosen(mode="quick", version=1, rounds=1, lineup=LINEUP, queue="moot"),
        ev.Briefed(step="brief", brief=brief),
        ev.Ruled(verdict=Verdict(choice=choice, decision=choice, alternatives=ranked), deadline=opened.at + 86_400),
        ev.VoteCast(ballot="decision", voter=Person(id="bo"), choice="0", reason=entry.get("reason", "")),
        ev.VoteCast(ballot="decision", voter=Person(id="cy"), choice="0"),
    ]
    if "dissent" in entry:
        events.append(ev.VoteCast(ballot="decision", voter=Person(id="di"), choice="1", reason=entry["dissent"]))
    if close:
        events.append(ev.VoteClosed())
    if close and "went" in entry:
        events.append(ev.Reviewed(by=Person(id="bo"), progress="worked", note=entry["went"]))
    debate = await store.create(opened)
    for event in events:
        await store.append(debate, event)
    return debate
