from engine.modes.mode import Mode
from engine.prompts import Prompts
from engine.record.sections import listing
from engine.record.speakers import Lineup, SpeakerRef
from engine.record.verdict import Verdict
from engine.replay.floor import Floor
from engine.speakers.schema import line
from engine.steps.answer import rule_and_answer, with_answer
from engine.steps.contest import Contest, ContestOptions
from engine.steps.ruling import rule
from engine.steps.schemas import Ruling
from engine.text.words import notice

prompt = Prompts(__file__, "self_debate.md")


class SelfRuling(Ruling):
    stronger: str = line("Which case was argued better, and why.", optional=True)


async def self_debate(floor: Floor) -> Verdict:
    """One model argues the options that are alive, in separate contexts. If only one is, it challenges that."""
    lineup = floor.plan.lineup
    contest = Contest(floor, lineup.named or lineup.models[:1], the_one_model(lineup))
    await contest.hold()
    if not contest.sides:
        return await rule_and_answer(floor, contest.challenger, contest.runner_up)
    ruling, verdict = await rule(floor, contest.sides, SelfRuling, prompt("stronger"))
    if not verdict.missing:
        verdict.extra = [listing(notice("verdict.stronger"), ruling.stronger)]
    return await with_answer(floor, contest.sides, verdict)


def the_one_model(lineup: Lineup) -> SpeakerRef:
    return lineup.debaters[0]


MODE = Mode(
    "self-debate",
    self_debate,
    calls=13,
    depth=7,
    usual=(6, 3),
    rank=2,
    assigns_sides=True,
    challenger=the_one_model,
    options=ContestOptions,
)
