"""Writing the answer again, once the team has said what only it knows."""

from engine.prompts import fenced, joined, prompt
from engine.record import events as ev
from engine.record.ballots import ballots
from engine.record.sources import with_texts
from engine.record.verdict import Verdict
from engine.replay.floor import Floor
from engine.replay.stage import DebateFailed
from engine.speakers.schema import Answer, Sentence, line, several
from engine.steps.answering import check_answer
from engine.steps.follow_up import recall
from engine.steps.reading import lay_out
from engine.steps.seating import moderator
from engine.text.words import notice

# Warnings about the old choice and its wording. Those about the debate, such as a missing side, still hold.
SUPERSEDED = ("verdict.close_call", "verdict.split", "verdict.one_order", "check.sum", "check.no_source")


class Revision(Answer):
    kind_of_step = "answer"
    reasons: list[Sentence] = several("What decides it now, the main reason first, in under 25 words each.", 1, 3)
    choice: str = line("The option that you now recommend.", 40)
    decision: str = line("The recommendation, in one sentence that a team can act on.", 180)
    conditions: list[Sentence] = several("What must stay true for the recommendation to hold.", 0, 2)
    follow_ups: list[Sentence] = several("The next steps.", 0, 2)
    answer: str = line("The whole answer, in Markdown.", 1_800)


async def revise(floor: Floor, asked: ev.RevisionAsked) -> None:
    revised = ev.Revised(key=f"revised:{asked.key}", asked=asked.key)
    try:
        revised.verdict = await _revised(floor, asked)
    except DebateFailed as failed:
        revised.failure = failed.failures[0]
    await floor.journal.append(revised)


async def _revised(floor: Floor, asked: ev.RevisionAsked) -> Verdict:
    debate, say, chair = floor.debate, floor.say, moderator(floor)
    assert debate.verdict
    recall(floor)
    sources = with_texts(debate.sources, await floor.journal.texts(debate.sources))
    await lay_out(floor, sources)
    *points, decision = ballots(debate)
    told = [
        notice("effect.answered", question=point.question, answer=point.choices[answer.choice])
        for point in points
        for answer in asked.answers
        if answer.ballot == point.id
    ]
    task = joined(fenced("team", "\n".join(map(say.text, told))), prompt("answer.revise"), prompt("answer.style"))
    options = [option for option in decision.choices.values() if isinstance(option, str)]
    revision = await floor.require(asked.key, chair, floor.transcript.blocks(task), Revision, {"choice": options})
    caveats = [each for each in debate.verdict.caveats if isinstance(each, str) or each.key not in SUPERSEDED]
    outdated: dict[str, object] = {"close_call": [], "tally": {}, "extra": []}  # they speak of the question as it was
    verdict = debate.verdict.model_copy(update={**dict(revision), **outdated, "effect": told, "caveats": caveats})
    await check_answer(floor, f"{asked.key}:repair", chair, verdict)
    return verdict
