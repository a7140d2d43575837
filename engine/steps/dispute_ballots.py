"""Turns each fact on which two people disagree into an unresolved point."""

from engine.prompts import fenced, joined, prompt
from engine.record.turns import Dispute
from engine.record.verdict import Position, Unresolved, Verdict
from engine.replay.floor import Floor
from engine.steps.options import same_as
from engine.steps.schemas import OpenPoint
from engine.steps.seats import moderator
from engine.text.plain import clip
from engine.text.words import notice

MOST_DISPUTES = 3


async def with_disputes(floor: Floor, verdict: Verdict) -> Verdict:
    on_ballots = {point.dispute for point in verdict.unresolved if point.dispute}
    fresh = [each for each in floor.transcript.brief.disputes if each.key not in on_ballots]
    points = [await _as_point(floor, each, verdict) for each in fresh[: MOST_DISPUTES - len(on_ballots)]]
    return verdict.model_copy(update={"unresolved": [*verdict.unresolved, *points]})


async def _as_point(floor: Floor, dispute: Dispute, verdict: Verdict) -> Unresolved:
    key, claims = dispute.key, dispute.claims
    task = prompt("team.dispute", claims=joined(*(fenced("claim", each.new) for each in claims), by="\n"))
    blocks = floor.transcript.blocks(joined(fenced("answer", verdict.answer), task))
    written = await floor.ask(f"dispute:{key}", moderator(floor), blocks, OpenPoint)
    point = Unresolved(question=floor.say("change.which"), dispute=key)
    for claim in claims:
        says = notice("change.says", name=str(claim.by), new=clip(claim.new, 200))
        point.positions.append(Position(side=clip(claim.new, 60), stance=says))
    if written and len({stand.side for stand in written.positions}) == len(written.positions) == len(claims):
        point.question, point.settle = written.question, written.settle
        offered = [option for option in verdict.alternatives if option not in verdict.ruled_out]
        for position, stand in zip(point.positions, written.positions, strict=True):
            position.side, position.leads_to = stand.side, same_as(stand.leads_to, offered)
    return point
