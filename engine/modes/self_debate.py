from engine.modes.mode import Mode
from engine.prompts import Prompts
from engine.record.sections import listing
from engine.record.verdict import Verdict
from engine.replay.floor import Floor
from engine.speakers.schema import line
from engine.steps.answer import with_answer
from engine.steps.brief import write_brief
from engine.steps.rounds import together
from engine.steps.ruling import rule
from engine.steps.schemas import Ruling
from engine.steps.seats import sides
from engine.steps.three_rounds import argue
from engine.text.words import notice

prompt = Prompts(__file__, "self_debate.md")


class SelfRuling(Ruling):
    stronger: str = line("Which case was argued better, and why.", optional=True)


async def self_debate(floor: Floor) -> Verdict:
    """One model argues every side, in separate contexts."""
    debaters = floor.plan.lineup.named or floor.plan.lineup.models[:1]
    brief = await write_brief(floor, first=debaters)
    seats = sides(floor, debaters, brief.options)
    await argue(floor, together, seats)
    ruling, verdict = await rule(floor, seats, SelfRuling, prompt("stronger"))
    if not verdict.missing:
        verdict.extra = [listing(notice("verdict.stronger"), ruling.stronger)]
    return await with_answer(floor, seats, verdict)


MODE = Mode("self-debate", self_debate, calls=13, depth=7, rank=2, assigns_sides=True, everyday=True)
