from typing import Literal

from engine.modes.mode import Mode
from engine.prompts import Prompts
from engine.record.options import MOST_ROUNDS, MOST_SPEAKERS
from engine.record.sections import Document, Paragraph, listing
from engine.record.speakers import SpeakerRef
from engine.record.turns import Speech, all_agree
from engine.record.verdict import Verdict
from engine.replay.floor import Floor
from engine.replay.people import Question
from engine.speakers.schema import Sentence, several
from engine.steps.answer import with_answer
from engine.steps.brief import write_brief
from engine.steps.rounds import Round, in_order, wrapping_up
from engine.steps.ruling import rule_once, ruling_task, verdict_of
from engine.steps.schemas import Argued, Point, Ruling
from engine.steps.seats import fill, panel
from engine.steps.three_rounds import argue
from engine.text.words import Text, notice

prompt = Prompts(__file__, "roundtable.md")
KINDS = ("reason", "risk", "question", "can_agree", "open")


class TableTurn(Argued):
    points: list[Point] = several("2 or 3 reasons, 1 or 2 risks, 1 or 2 questions, one can_agree, one open.", 1, 9)
    stance: Literal["agree", "rebut", "extend"] = "extend"

    def speech(self, seat: Text, speaker: str) -> Speech:
        return super().speech(seat, speaker).model_copy(update={"stance": self.stance})


class Synthesis(Ruling):
    tasks: list[Sentence] = several("What to build, in order, each small enough for one change.", 1, 6)
    acceptance: list[Sentence] = several("Checks that show that it is done.", 1, 4)


async def roundtable(floor: Floor) -> Verdict:
    """Any mix of speakers takes turns, and the table ends in a synthesis and a hand-off."""
    speakers = await _speakers(floor)
    seats = panel(floor, speakers if len(speakers) > 1 else fill(speakers, 2))
    await write_brief(floor, first=speakers)

    async def hold(number: int) -> bool:
        round_ = Round(number, "table", prompt("table", number=number, of=floor.plan.rounds), KINDS, TableTurn)
        if await wrapping_up(floor, round_.step):
            if notice("verdict.ended_early") not in floor.notices:
                floor.notices.append(notice("verdict.ended_early"))
            floor.transcript.unargued = False  # the asker wants no more rounds
            return False
        return not all_agree(await in_order(floor, round_, seats))

    await argue(floor, hold)
    synthesis = await rule_once(floor, seats, ruling_task(floor, prompt("synthesis")), Synthesis)
    verdict = await with_answer(floor, seats, verdict_of(floor, synthesis, seats))
    floor.documents["handoff.md"] = _handoff(floor, synthesis, verdict)
    return verdict


async def _speakers(floor: Floor) -> list[SpeakerRef]:
    lineup = floor.plan.lineup
    if lineup.named:
        return lineup.named
    offered = {str(each): each for each in [*lineup.models, *lineup.offered]}
    picked = await floor.ask_person("speakers", Question(notice("ask.speakers"), "choices", list(offered)))
    return ([offered[name] for name in picked] or lineup.models)[:MOST_SPEAKERS]


def _handoff(floor: Floor, synthesis: Synthesis, verdict: Verdict) -> Document:
    brief = floor.debate.brief or floor.transcript.brief
    return Document(
        title=notice("handoff.title", question=floor.debate.question),
        sections=[
            Paragraph(text=notice("handoff.caution")),
            listing(notice("handoff.decision"), verdict.decision),
            listing(notice("brief.constraints"), *brief.constraints),
            listing(notice("brief.out_of_scope"), *brief.out_of_scope),
            listing(notice("handoff.tasks"), *synthesis.tasks),
            listing(notice("handoff.acceptance"), *synthesis.acceptance),
            listing(notice("verdict.unresolved"), *(point.question for point in verdict.unresolved)),
        ],
    )


MODE = Mode("roundtable", roundtable, calls=12, depth=10, rank=8, most_rounds=MOST_ROUNDS, open_ended=True)
