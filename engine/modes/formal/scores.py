"""Steps 4 and 5 of a formal debate. The judge gives marks; code adds them up."""

from dataclasses import dataclass

from engine.checks.quotations import Quotable
from engine.modes.formal.options import FormalOptions, prompt
from engine.modes.formal.schemas import Card, Fallacy, Report, Scorecard
from engine.modes.formal.steps import as_read, file_document
from engine.prompts import Block, fenced, joined
from engine.prompts import prompt as shared_prompt
from engine.record import events as ev
from engine.record.sections import Document, Paragraph, Section, Table, listing
from engine.record.verdict import Verdict
from engine.replay.floor import Floor, Seat
from engine.steps.answer import check_answer
from engine.steps.links import links_found
from engine.steps.ruling import in_both_orders, verdict_of
from engine.steps.seats import judge
from engine.steps.team_input import listen, listen_before_ruling
from engine.text.words import Text, notice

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
    options = FormalOptions.of(floor)
    rubric = RUBRICS[options.purpose]
    words = {seat.option: Quotable(_words_of(floor, seat)) for seat in seats}

    def cards(scorecard: Scorecard) -> dict[str, Card]:
        return {seats[0].option: scorecard.pro, seats[1].option: scorecard.con}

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

    await listen(floor, "ruling")
    task = prompt("score", setting=options.setting)
    scorecard, flipped = await in_both_orders(
        floor, judge(floor, seats), task, Scorecard, {}, lambda each: " = ".join(leaders(each))
    )
    scores = Scores({side: points(side, card) for side, card in cards(scorecard).items()}, leaders(scorecard), flipped)
    sections = _table(scores, rubric)
    for seat, (side, card) in zip(seats, cards(scorecard).items(), strict=True):
        sections.append(listing(seat.name, card.feedback))
        sections += map(_deduction, proven(side, card))
    file_document(floor, "05_judge_verdict.md", "scorecard", *sections)
    floor.transcript.entries.append(fenced("verdict", Block(as_read(floor, sections), (scorecard,))))
    await floor.post(ev.Reported(step="scorecard", title=notice("formal.scorecard"), sections=sections))
    return scores


def _table(scores: Scores, rubric: dict[str, int]) -> list[Section]:
    rows: list[list[Text]] = [["", notice("formal.out_of"), *scores.points]]
    for name, most in {**rubric, "fallacies": "", "total": 100}.items():
        rows.append([notice(f"formal.{name}"), str(most), *(f"{row[name]:g}" for row in scores.points.values())])
    winner = notice("formal.tie") if len(scores.leaders) > 1 else notice("formal.winner", side=scores.leaders[0])
    return [Paragraph(text=winner, role="lead"), Table(rows=rows)]


def _deduction(fallacy: Fallacy) -> Paragraph:
    group = notice(f"formal.{fallacy.group}")
    named = notice("formal.fallacy", name=fallacy.name, group=group, points=fallacy.deduction, passage=fallacy.passage)
    return Paragraph(text=named, role="quotation")


def _words_of(floor: Floor, seat: Seat) -> str:
    own = [speech for speech in floor.transcript.speeches if speech.seat == seat.name]
    if not own:  # a transcript that came without headings cannot be told apart by side
        return joined(*floor.transcript.blocks(Block())).text
    lines = [line for speech in own for claim in speech.claims for line in (claim.text, *claim.detail)]
    return "\n".join([*(speech.headline for speech in own), *lines])


async def report(floor: Floor, seats: list[Seat], scores: Scores) -> Verdict:
    scored = floor.transcript.brief.changes
    await listen_before_ruling(floor)
    options = floor.transcript.options
    # Scores that came before the team changed the case do not bind.
    choices = {"choice": scores.leaders if floor.transcript.brief.changes == scored else options, "option": options}
    blocks = floor.transcript.blocks(joined(prompt("report"), shared_prompt("judge.ballots")))
    written = await floor.require("report", judge(floor, seats), blocks, Report, choices)
    verdict = verdict_of(floor, written, seats if floor.transcript.speeches else [], scores.close_call)
    verdict.scores, verdict.answer = scores.points, f"{written.decision}\n\n{written.summary}"
    verdict.links = links_found(written.rests_on, floor.transcript.results.values())
    await check_answer(floor, "report:repair", judge(floor, seats), verdict)
    summary: list[Section] = [Paragraph(text=verdict.answer.removeprefix(written.decision).strip())]
    floor.documents["06_final_report.md"] = Document(
        title=notice("formal.report"), sections=summary, ends_in_verdict=True
    )
    return verdict
