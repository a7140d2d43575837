from engine.modes.mode import Mode
from engine.prompts import Prompts, fenced
from engine.record.verdict import Verdict
from engine.replay.floor import Floor, Seat
from engine.speakers.schema import Answer, line
from engine.steps.answer import with_answer
from engine.steps.brief import write_brief
from engine.steps.rounds import in_order
from engine.steps.ruling import rule
from engine.steps.schemas import Ruling
from engine.steps.seats import fill, moderator, one_per_family
from engine.steps.three_rounds import ROUNDS, argue, still_open
from engine.text.words import notice

prompt = Prompts(__file__, "agent_teams.md")
NO_PLAN = "(no plan)"


class PlanUnderTest(Answer):
    plan: str = line("The option that carries out the team's plan.", 80)


async def agent_teams(floor: Floor) -> Verdict:
    """An advocate speaks, a critic attacks that speech for a rival option, and an outsider weighs both."""
    families = one_per_family(floor.plan.lineup.debaters)
    home, outside = families[:2]
    brief = await write_brief(floor, first=families)
    first = await _advocated(floor, brief.options)
    options = brief.options[first:] + brief.options[:first]
    speakers = [home, *fill([each for each in families if each != outside], len(options) - 1)]
    seats: list[Seat] = []
    for letter, option, speaker in zip("ABCD", options, speakers, strict=False):
        role = "critic" if seats else "advocate"
        seats.append(Seat(notice(f"seat.{role}", option=option), speaker, letter, option, prompt(role, option=option)))
    seats.append(Seat(notice("seat.outsider"), outside, "X", charge=prompt("outsider")))
    floor.every_seat_is_a_side = True

    async def hold(number: int) -> bool:
        return still_open(floor, number, await in_order(floor, ROUNDS[number], seats))

    await argue(floor, hold)
    _, verdict = await rule(floor, seats, Ruling)
    return await with_answer(floor, seats, verdict)


async def _advocated(floor: Floor, options: list[str]) -> int:
    """Picks the option that the advocate defends: the plan that the team put up, or else one drawn by lot."""
    drawn = floor.draw("advocate", len(options))
    if floor.playback.behind_thread and "plan" not in floor.debate.steps:
        return drawn  # its rounds were begun by a release that always drew
    task = prompt("plan", options=fenced("passage", "\n".join(options)), none=NO_PLAN)
    blocks = floor.transcript.as_asked(task)
    found = await floor.require("plan", moderator(floor), blocks, PlanUnderTest, {"plan": [*options, NO_PLAN]})
    return options.index(found.plan) if found.plan in options else drawn


MODE = Mode("agent-teams", agent_teams, calls=17, depth=14, rank=3, assigns_sides=True, families=2)
