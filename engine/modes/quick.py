from collections import Counter
from typing import Self

from engine.modes.mode import Mode
from engine.prompts import Prompts
from engine.record.sections import listing
from engine.record.turns import Speech
from engine.record.verdict import Verdict
from engine.replay.floor import Floor
from engine.replay.stage import at_once
from engine.speakers.schema import Choices, line
from engine.steps.briefing import listen, write_brief
from engine.steps.judging import verdict_of
from engine.steps.rounds import Round, close, enter, take_turn
from engine.steps.seating import fill, judge, panel
from engine.steps.shapes import Ruling, Turn
from engine.text.plain import fold
from engine.text.words import Text, notice

prompt = Prompts(__file__, "quick.md")


class Pick(Turn):
    choice: str = line("The option that you would choose.", 40, optional=True)

    @classmethod
    def from_prose(cls, text: str, choices: Choices) -> Self:
        pick = super().from_prose(text, choices)
        named = [option for option in choices["choice"] if fold(option) in fold(text)]
        pick.choice = min(named, key=lambda option: fold(text).index(fold(option)), default="")
        return pick

    def speech(self, seat: Text, speaker: str) -> Speech:
        return super().speech(seat, speaker).model_copy(update={"choice": self.choice})


async def quick(floor: Floor) -> Verdict:
    """Each model answers blind, and the majority carries."""
    options = (await write_brief(floor)).options
    debaters = floor.plan.lineup.debaters
    seats = panel(floor, debaters if len(debaters) > 1 else fill(debaters, 3))
    round_ = Round(1, "answers", prompt("answers"), ("reason", "risk"), Pick, {"choice": options})
    await listen(floor, round_.step)
    speeches = await at_once(
        take_turn(floor, round_, seat, floor.transcript.blocks(round_.task(seat), reverse=bool(index % 2)))
        for index, seat in enumerate(seats)
    )
    await enter(floor, round_, speeches)
    await close(floor, round_, speeches)

    tally = Counter(speech.choice for speech in speeches if speech.choice)
    leaders = [option for option in options if tally[option] == max(tally.values(), default=0)]
    counted = " · ".join(f"{option} {tally[option]}" for option in options)
    await listen(floor, "ruling")
    blocks = floor.transcript.blocks(prompt("sum_up", tally=counted, leaders=" or ".join(leaders)))
    ruling = await floor.require("ruling", judge(floor, seats), blocks, Ruling, {"choice": leaders, "option": options})
    if len(leaders) > 1:
        floor.notices.append(notice("verdict.split"))
    verdict = verdict_of(floor, ruling, seats)
    verdict.tally = {option: tally[option] for option in options}
    verdict.close_call = leaders if len(leaders) > 1 else []
    verdict.extra = [listing(notice("verdict.tally"), counted)]
    return verdict


MODE = Mode("quick", quick, calls=5, rank=4, everyday=True, rounds=1, most_rounds=1, fixed_rounds=True)
