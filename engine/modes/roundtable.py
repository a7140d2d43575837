from typing import Literal

from engine.mode import Mode
from engine.prompts import prompt
from engine.record.options import MOST_ROUNDS, MOST_SPEAKERS
from engine.record.turns import Point, Sentence, Speech, Turn
from engine.record.verdict import Ruling, Verdict
from engine.replay.floor import Floor
from engine.speakers.base import SpeakerRef
from engine.speakers.schema import several
from engine.steps.briefing import listen, write_brief
from engine.steps.judging import verdict_of
from engine.steps.rounds import Round, in_order, wrapping_up
from engine.steps.seating import fill, judge, panel
from engine.text.markdown import markdown
from engine.text.parts import part, section

KINDS = ("reason", "risk", "question", "can_agree", "open")


class TableTurn(Turn):
    points: list[Point] = several("2 or 3 reasons, 1 or 2 risks, 1 or 2 questions, one can_agree, one open.", 1, 9)
    stance: Literal["agree", "rebut", "extend"] = "extend"

    def speech(self, seat: str, speaker: str) -> Speech:
        return super().speech(seat, speaker).model_copy(update={"stance": self.stance})


class Synthesis(Ruling):
    tasks: list[Sentence] = several("What to build, in order, each small enough for one change.", 1, 6)
    acceptance: list[Sentence] = several("Checks that show that it is done.", 1, 4)


async def roundtable(floor: Floor) -> Verdict:
    """Any mix of speakers takes turns, and the table ends in a synthesis and a hand-off."""
    speakers = await _speakers(floor)
    seats = panel(floor, speakers if len(speakers) > 1 else fill(speakers, 2))
    brief = await write_brief(floor)
    for number in range(1, floor.plan.rounds + 1):
        if await wrapping_up(floor, str(number)):
            floor.notices.append(floor.say("verdict.ended_early"))
            break
        await in_order(
            floor,
            Round(number, "roundtable.table", KINDS, TableTurn, values={"number": number, "of": floor.plan.rounds}),
            seats,
        )

    await listen(floor, "ruling")
    blocks = floor.record.blocks(f"{prompt('judge.rule')}\n\n{prompt('roundtable.synthesis')}")
    choices = {"choice": brief.options, "option": brief.options}
    synthesis = await floor.require("ruling", judge(floor, seats), blocks, Synthesis, choices)
    verdict = verdict_of(floor, synthesis, seats)
    floor.documents["handoff.md"] = _handoff(floor, synthesis, verdict)
    return verdict


async def _speakers(floor: Floor) -> list[SpeakerRef]:
    lineup = floor.plan.lineup
    if lineup.named:
        return lineup.named
    offered = {str(each): each for each in [*lineup.models, *lineup.offered]}
    picked = await floor.ask_person("speakers", floor.say("ask.speakers"), form="choices", options=list(offered))
    return ([offered[name] for name in picked] or lineup.models)[:MOST_SPEAKERS]


def _handoff(floor: Floor, synthesis: Synthesis, verdict: Verdict) -> str:
    say, brief = floor.say, floor.debate.brief or floor.record.brief
    parts = [
        part("text", say("handoff.caution")),
        *section(say("handoff.decision"), [verdict.decision]),
        *section(say("brief.constraints"), brief.constraints),
        *section(say("brief.out_of_scope"), brief.out_of_scope),
        *section(say("handoff.tasks"), synthesis.tasks),
        *section(say("handoff.acceptance"), synthesis.acceptance),
        *section(say("verdict.unresolved"), [point.question for point in verdict.unresolved]),
    ]
    return markdown(parts, say("handoff.title", question=floor.debate.question))


MODE = Mode("roundtable", roundtable, calls=8, rank=8, most_rounds=MOST_ROUNDS, open_ended=True)
