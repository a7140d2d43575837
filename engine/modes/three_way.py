from engine.mode import Mode
from engine.prompts import prompt
from engine.record.turns import Sentence
from engine.record.verdict import Position, Ruling, Verdict
from engine.replay.floor import Floor, at_once
from engine.speakers.schema import Answer, several
from engine.steps.briefing import write_brief
from engine.steps.judging import rule
from engine.steps.research import references, research
from engine.steps.rounds import Round, in_order, together
from engine.steps.seating import by_family, sides
from engine.text.parts import section

KINDS = ("benefit", "evidence", "attack", "support", "defence", "concession")
ROUNDS = ("three_way.attack", "three_way.defend", "three_way.last")


class Preparation(Answer):
    attack: list[Sentence] = several("Points of the others to attack, by id, and how.", 1, 3)
    support: list[Sentence] = several("Points of the others that deserve support, by id.", 0, 2)


class ThreeWayRuling(Ruling):
    highlights: list[Sentence] = several("For each round after the cases, in order, the exchange that mattered.", 1, 3)


async def three_way(floor: Floor) -> Verdict:
    """Three perspectives research, prepare, and argue in rotating order."""
    brief = await write_brief(floor, positions=3)
    seats = sides(floor, by_family(floor.plan.lineup.debaters), brief.options)
    await research(floor, "cases", seats)
    await together(floor, Round(0, "three_way.case", KINDS), seats)

    models = [seat for seat in seats if seat.speaker.kind != "person"]
    plans = await at_once(
        floor.ask(
            f"prepare:{seat.letter}",
            seat,
            floor.record.blocks(prompt("three_way.prepare", who=seat.charge)),
            Preparation,
        )
        for seat in models
    )
    for seat, plan in zip(models, plans, strict=True):
        if plan:  # its notes are its own: they go into its charge, not onto the record
            notes = prompt("three_way.notes", attack="; ".join(plan.attack), support="; ".join(plan.support))
            seats[seats.index(seat)] = seat.charged(notes)

    for number, name in enumerate((*ROUNDS[: floor.plan.rounds - 1], ROUNDS[-1]), 1):
        await research(floor, name, seats, open_points=[speech.headline for speech in floor.record.speeches[-3:]])
        await in_order(floor, Round(number, name, KINDS), seats[number - 1 :] + seats[: number - 1])

    ruling, verdict = await rule(floor, seats, ThreeWayRuling, prompt("three_way.rule"))
    for point in verdict.unresolved:
        held = {position.side: position for position in point.positions}
        silent = floor.say("verdict.no_position")
        point.positions = [held.get(option) or Position(side=option, stance=silent) for option in brief.options]
    verdict.extra = section(floor.say("verdict.highlights"), ruling.highlights) + references(floor)
    return verdict


MODE = Mode("three-way", three_way, calls=30, rank=5, searches=True)
