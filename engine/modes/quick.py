from collections import Counter

from engine.modes.mode import Mode
from engine.prompts import Prompts, joined
from engine.prompts import prompt as shared_prompt
from engine.record.sections import listing
from engine.record.verdict import Verdict
from engine.replay.floor import Floor
from engine.replay.stage import at_once, both
from engine.speakers.schema import line
from engine.steps.answer import with_answer
from engine.steps.brief import draft_brief, gather_input, settle_brief
from engine.steps.research import research_if_asked
from engine.steps.rounds import Round, close, enter, first_turn, require_a_speaker
from engine.steps.ruling import rule_once, verdict_of
from engine.steps.schemas import Ruling, Turn
from engine.steps.seats import fill, panel
from engine.steps.team_input import listen_before_ruling
from engine.text.words import notice

prompt = Prompts(__file__, "quick.md")


class BlindAnswer(Turn):
    kind_of_step = "first"
    answer: str = line("Your whole answer, in Markdown, as you would give it in chat.", 1_800, optional=True)


_TASK = joined(shared_prompt("answer.first"), shared_prompt("answer.style"), prompt("answers"))
ANSWERS = Round(1, "answers", _TASK, ("reason", "risk"), BlindAnswer)


async def quick(floor: Floor) -> Verdict:
    """Each model answers blind, and the majority carries."""
    debaters = floor.plan.lineup.debaters
    seats = panel(floor, debaters if len(debaters) > 1 else fill(debaters, 3))
    await gather_input(floor)
    turns = at_once(first_turn(floor, ANSWERS, seat, floor.transcript.as_asked(ANSWERS.task(seat))) for seat in seats)
    draft, answered = await both(draft_brief(floor), turns)
    speeches = [speech for speech, _ in answered]
    require_a_speaker(floor, speeches)
    floor.transcript.first_answers = [answer for _, answer in answered if answer]
    brief = await settle_brief(floor, draft)
    given = [speech for speech in speeches if not speech.failure]
    for speech, answer in zip(given, floor.transcript.first_answers, strict=True):
        speech.choice = answer.choice
    await enter(floor, ANSWERS, speeches)
    await close(floor, ANSWERS, speeches)

    await research_if_asked(floor)
    await listen_before_ruling(floor)
    choices = [speech.choice for speech in given]
    # A count could crown the minority if an answer is left out, and says nothing once the team has changed the case.
    tally = Counter(choices if all(choices) and not floor.transcript.overtaken else [])
    leaders = [option for option in brief.options if tally[option] == max(tally.values(), default=0)]
    counted = " · ".join(f"{option} {tally[option]}" for option in brief.options)
    # Answers that heard the asker's leaning may have yielded to it together, so then their count does not bind.
    # Nor does it once a search has found pages that they never saw.
    searched = any(source.origin == "search" for source in floor.transcript.library.sources)
    among = leaders if tally and not (brief.leaning or brief.proposed or searched) else floor.transcript.options
    task = joined(
        prompt("sum_up", tally=counted if tally else "not counted", among=" or ".join(among)),
        shared_prompt("judge.ballots"),
    )
    ruling = await rule_once(floor, seats, task, Ruling, among)
    if not tally:
        return await with_answer(floor, seats, verdict_of(floor, ruling, seats), debated=False)
    if len(leaders) > 1:
        floor.notices.append(notice("verdict.split"))
    verdict = verdict_of(floor, ruling, seats)
    verdict.tally = {option: tally[option] for option in brief.options}
    verdict.close_call = leaders if len(leaders) > 1 else []
    verdict.extra = [listing(notice("verdict.tally"), counted)]
    return await with_answer(floor, seats, verdict, debated=False)


MODE = Mode(
    "quick", quick, calls=7, depth=4, rank=4, rounds=1, fixed_rounds=True, offers_full_debate=True, checks_back=False
)
