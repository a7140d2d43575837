from engine.modes.mode import Mode
from engine.record.verdict import Verdict
from engine.replay.floor import Floor
from engine.steps.answer import with_answer
from engine.steps.brief import write_brief
from engine.steps.rounds import together
from engine.steps.ruling import rule
from engine.steps.schemas import Ruling
from engine.steps.seats import one_per_family, sides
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
