from engine.briefing import write_brief
from engine.decision import argue
from engine.floor import Floor
from engine.judging import rule
from engine.mode import Mode
from engine.rounds import together
from engine.seating import one_per_family, sides
from engine.verdict import Ruling, Verdict


async def cross_model(floor: Floor) -> Verdict:
    """Models of different families each argue one option."""
    brief = await write_brief(floor)
    seats = sides(floor, one_per_family(floor.plan.lineup.debaters), brief.options)
    await argue(floor, together, seats)
    _, verdict = await rule(floor, seats, Ruling)
    return verdict


MODE = Mode("cross-model", cross_model, calls=9, rank=1, everyday=True, families=2)
