from engine.briefing import write_brief
from engine.decision import argue
from engine.floor import Floor
from engine.judging import rule
from engine.mode import Mode
from engine.parts import section
from engine.prompts import prompt
from engine.rounds import together
from engine.schema import line
from engine.seating import sides
from engine.verdict import Ruling, Verdict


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
