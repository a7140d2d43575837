"""A scored debate on a motion."""

from engine.modes.formal.options import FormalOptions
from engine.modes.formal.scores import report, score
from engine.modes.formal.steps import analyse, brought_debate, cases, cross_examine, seat_sides, settle_motion
from engine.modes.mode import Mode
from engine.record.verdict import Verdict
from engine.replay.floor import Floor
from engine.steps.research import research_if_asked


async def formal(floor: Floor) -> Verdict | None:
    options = FormalOptions.of(floor)
    scope = options.scope
    await settle_motion(floor)
    pro, con = seat_sides(floor)
    if scope == "evaluate":
        await brought_debate(floor, pro, con)
        await research_if_asked(floor)  # only now, or its pages would be taken for the debate
    else:
        await analyse(floor, pro, con)
        if scope == "analysis":
            return None
        await cases(floor, [pro if options.side == "pro" else con] if scope == "one-sided" else [pro, con])
        if scope != "full":
            return None
        await cross_examine(floor, pro, con)
    return await report(floor, [pro, con], await score(floor, [pro, con]))


MODE = Mode(
    "formal",
    formal,
    calls=13,
    depth=9,
    rank=7,
    assigns_sides=True,
    searches=True,
    rounds=4,
    most_rounds=4,
    fixed_rounds=True,
    keeps_its_form=True,
    options=FormalOptions,
)
