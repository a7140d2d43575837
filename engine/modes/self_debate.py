from engine.mode import Mode
from engine.prompts import prompt
from engine.record.verdict import Ruling, Verdict
from engine.replay.floor import Floor
from engine.speakers.schema import line
from engine.steps.briefing import write_brief
from engine.steps.judging import rule
from engine.steps.rounds import together
from engine.steps.seating import sides
from engine.steps.three_rounds import argue
from engine.text.parts import section


class SelfRuling(Ruling):
    stronger: str = line("Which case was argued better, and why.", optional=True)


async def self_debate(floor: Floor) -> Verdict:
    """One model argues every side, in separate contexts."""
    brief = await write_brief(floor)
    lineup = floor.plan.lineup
    seats = sides(floor, lineup.named or lineup.models[:1], brief.options)
    await argue(floor, together, seats)
    ruling, verdict = await rule(floor, seats, SelfRuling, prompt("judge.stronger"))
    verdict.extra = [] if verdict.missing else section(floor.say("verdict.stronger"), [ruling.stronger])
    return verdict


MODE = Mode("self-debate", self_debate, calls=9, rank=2, everyday=True)
