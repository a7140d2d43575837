from engine.modes.mode import Mode
from engine.record.speakers import Lineup, SpeakerRef
from engine.record.verdict import Verdict
from engine.replay.floor import Floor
from engine.steps.answer import rule_and_answer, with_answer
from engine.steps.contest import Contest, ContestOptions
from engine.steps.ruling import rule
from engine.steps.schemas import Ruling
from engine.steps.seats import one_per_family


async def cross_model(floor: Floor) -> Verdict:
    """Models of different families argue the options that are alive. If only one is, a challenger tests it."""
    lineup = floor.plan.lineup
    contest = Contest(floor, one_per_family(lineup.debaters), of_another_family(lineup))
    await contest.hold()
    if not contest.sides:
        return await rule_and_answer(floor, contest.challenger, contest.runner_up)
    _, verdict = await rule(floor, contest.sides, Ruling)
    return await with_answer(floor, contest.sides, verdict)


def of_another_family(lineup: Lineup) -> SpeakerRef:
    """Picks a debater whose family is not that of the first model, which chairs."""
    return next(each for each in lineup.debaters if each.family != lineup.models[0].family)


MODE = Mode(
    "cross-model",
    cross_model,
    calls=13,
    depth=7,
    usual=(6, 3),
    rank=1,
    assigns_sides=True,
    families=2,
    challenger=of_another_family,
    options=ContestOptions,
)
