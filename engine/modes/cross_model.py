from engine.modes.mode import Mode
from engine.record.verdict import Verdict
from engine.replay.floor import Floor
from engine.steps.answering import with_answer
from engine.steps.briefing import write_brief
from engine.steps.judging import rule
from engine.steps.rounds import together
from engine.steps.seating import one_per_family, sides
from engine.steps.shapes import Ruling
from engine.steps.three_rounds import argue


async def cross_model(floor: Floor) -> Verdict:
    """Models of different families each argue one option."""
    debaters = one_per_family(floor.plan.lineup.debaters)
    brief = await write_brief(floor, first=debaters)
    seats = sides(floor, debaters, brief.options)
    await argue(floor, together, seats)
    _, verdict = await rule(floor, seats, Ruling)
    return await with_answer(floor, seats, verdict)


MODE = Mode("cross-model", cross_model, calls=13, depth=7, rank=1, assigns_sides=True, everyday=True, families=2)
