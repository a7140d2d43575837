from engine.modes.mode import Mode
from engine.prompts import Prompts
from engine.record.sections import listing
from engine.record.verdict import Position, Unresolved, Verdict
from engine.replay.floor import Floor, Seat
from engine.replay.stage import at_once
from engine.speakers.schema import Answer, Sentence, several
from engine.steps.answer import with_answer
from engine.steps.brief import write_brief
from engine.steps.options import same_as
from engine.steps.research import references, research
from engine.steps.rounds import Round, in_order, together
from engine.steps.ruling import rule
from engine.steps.schemas import Argued, Ruling
from engine.steps.seats import by_family, sides
from engine.steps.team_input import listen_before_ruling
from engine.text.words import notice

prompt = Prompts(__file__, "three_way.md")
KINDS = ("benefit", "evidence", "attack", "support", "defence", "concession")
ROUNDS = ("attack", "defend", "last")


class Preparation(Answer):
    attack: list[Sentence] = several("Points of the others to attack, by id, and how.", 1, 3)
    support: list[Sentence] = several("Points of the others that deserve support, by id.", 0, 2)


class ThreeWayRuling(Ruling):
    highlights: list[Sentence] = several("For each round after the cases, in order, the exchange that mattered.", 1, 3)


async def three_way(floor: Floor) -> Verdict:
    """Three perspectives research, prepare, and argue in rotating order."""
    brief = await write_brief(floor, first=floor.plan.lineup.debaters, positions=3, own_research=True)
    seats = sides(floor, by_family(floor.plan.lineup.debaters), brief.options)
    await research(floor, "cases", seats)
    await together(floor, Round(0, "case", prompt("case"), KINDS, Argued), seats)
    seats = await at_once(_prepared(floor, seat) for seat in seats)

    for number, name in enumerate((*ROUNDS[: floor.plan.rounds - 1], ROUNDS[-1]), 1):
        round_ = Round(number, name, prompt(name), KINDS, Argued)
        headlines = [speech.headline for speech in floor.transcript.speeches[-3:]]
        await research(floor, round_.step, seats, open_points=headlines)
        await in_order(floor, round_, seats[number - 1 :] + seats[: number - 1])

    await listen_before_ruling(floor)
    ruling, verdict = await rule(floor, seats, ThreeWayRuling, prompt("rule"))
    for point in verdict.unresolved:
        if _between_sides(point, brief.options):
            held = {position.leads_to: position.stance for position in point.positions}
            silent = notice("verdict.no_position")
            point.positions = [
                Position(side=each, stance=held.get(each, silent), leads_to=each) for each in brief.options
            ]
            verdict.ruled_out = [option for option in verdict.ruled_out if option not in brief.options]
    verdict.extra = [listing(notice("verdict.highlights"), *ruling.highlights), references(floor)]
    return await with_answer(floor, seats, verdict)


def _between_sides(point: Unresolved, options: list[str]) -> bool:
    """Whether its answers are the sides themselves, as those to a question of fact are not."""
    return all(each.leads_to in options and same_as(each.side, options) == each.leads_to for each in point.positions)


async def _prepared(floor: Floor, seat: Seat) -> Seat:
    """Has the seat prepare its attack. Its notes go into its own charge, where no other seat reads them."""
    if seat.speaker.kind == "person":
        return seat
    blocks = floor.transcript.blocks(prompt("prepare", who=seat.charge))
    if not (plan := await floor.ask(f"prepare:{seat.letter}", seat, blocks, Preparation)):
        return seat
    return seat.charged(prompt("notes", attack="\n".join(plan.attack), support="\n".join(plan.support)))


MODE = Mode("three-way", three_way, calls=34, depth=19, rank=5, assigns_sides=True, searches=True, keeps_its_form=True)
