"""Steps 4 and 5 of a formal debate. The judge gives marks; code adds them up."""

from dataclasses import dataclass

from engine.evidence.quotes import Quotable
from engine.modes.formal.shapes import Card, Fallacy, Report, Scorecard
from engine.modes.formal.steps import file, setting
from engine.prompts import prompt
from engine.record import show
from engine.record.events import RoundClosed
from engine.record.verdict import Verdict
from engine.replay.floor import Floor, Seat
from engine.replay.transcript import fenced
from engine.steps.judging import in_both_orders, verdict_of
from engine.steps.seating import judge
from engine.text.markdown import markdown
from engine.text.parts import Part, part, prose, section

RUBRICS = {
    "decision": {"logic": 30, "evidence": 40, "rebuttal": 20, "clarity": 10},
    "education": {"logic": 35, "evidence": 20, "rebuttal": 20, "clarity": 25},
    "competition": {"logic": 25, "evidence": 20, "rebuttal": 35, "clarity": 20},
    "analysis": {"logic": 40, "evidence": 35, "rebuttal": 15, "clarity": 10},
}


@dataclass
class Scores:
    points: dict[str, dict[str, float]]
    leaders: list[str]
    close_call: list[str]


async def score(floor: Floor, seats: list[Seat]) -> Scores:
    say, rubric = floor.say, RUBRICS[floor.options.purpose]
    words = {seat.label: Quotable(_words_of(floor, seat)) for seat in seats}

    def cards(scorecard: Scorecard) -> dict[str, Card]:
        return {seats[0].label: scorecard.pro, seats[1].label: scorecard.con}

    def proven(side: str, card: Card) -> list[Fallacy]:
        """A fallacy costs points only if the side really said the passage."""
        return [each for each in card.fallacies[:3] if words[side].locate(each.passage) is not None]

    def points(side: str, card: Card) -> dict[str, float]:
        row: dict[str, float] = {name: getattr(card, name) * weight / 10 for name, weight in rubric.items()}
        row["fallacies"] = -sum(each.deduction for each in proven(side, card))
        return row | {"total": max(0, sum(row.values()))}

    def leaders(scorecard: Scorecard) -> list[str]:
        totals = {side: points(side, card)["total"] for side, card in cards(scorecard).items()}
        return [side for side, total in totals.items() if total == max(totals.values())]

    task = prompt("formal.score", setting=setting(floor))
    scorecard, flipped = await in_both_orders(
        floor, judge(floor, seats), task, Scorecard, {}, lambda each: " = ".join(leaders(each))
    )
    scores = Scores({side: points(side, card) for side, card in cards(scorecard).items()}, leaders(scorecard), flipped)
    rows = [["", say("formal.out_of"), *scores.points]]
    for name, most in {**rubric, "fallacies": "", "total": 100}.items():
        rows.append([say(f"formal.{name}"), str(most), *(f"{row[name]:g}" for row in scores.points.values())])
    winner = say("formal.tie") if len(scores.leaders) > 1 else say("formal.winner", side=scores.leaders[0])
    parts = [*prose("text", winner, strong=True), Part(kind="table", rows=rows)]
    for side, card in cards(scorecard).items():
        parts += section(side, [card.feedback])
        for each in proven(side, card):
            named = say("formal.fallacy", name=each.name, group=say(f"formal.{each.group}"), points=each.deduction)
            parts.append(part("quote", f"{named}: “{each.passage}”"))
    file(floor, "05_judge_verdict.md", "scorecard", parts)
    floor.record.entries.append(fenced("verdict", markdown(parts)))
    await floor.post(RoundClosed(step="scorecard", title=say("formal.scorecard"), parts=parts))
    return scores


def _words_of(floor: Floor, seat: Seat) -> str:
    own = [speech for speech in floor.record.speeches if speech.seat == seat.label]
    lines = [line for speech in own for claim in speech.claims for line in (claim.text, *claim.detail)]
    # A transcript that came without headings cannot be told apart by side.
    return "\n".join([*(speech.headline for speech in own), *lines]) if own else "\n".join(floor.record.blocks(""))


async def report(floor: Floor, seats: list[Seat], scores: Scores) -> Verdict:
    options = floor.record.brief.options
    choices = {"choice": scores.leaders, "option": options, "side": options}
    blocks = floor.record.blocks(prompt("formal.report"))
    written = await floor.require("report", judge(floor, seats), blocks, Report, choices)
    verdict = verdict_of(floor, written, seats if floor.record.speeches else [], scores.close_call)
    verdict.scores = scores.points
    file(floor, "06_final_report.md", "report", prose("text", written.summary) + show.verdict(floor.say, verdict))
    return verdict
