"""The judge's ruling, and the verdict that code makes of it."""

from pydantic import Field

from engine.record.turns import Sentence
from engine.speakers.schema import Answer, line, several
from engine.text.parts import Part


class SideSummary(Answer):
    side: str = line("The side's name.", 40)
    claim: str = line("Its core claim.", 120)
    evidence: str = line("Its main evidence, and whether that was checked.", 120, optional=True)
    conceded: str = line("What it conceded, or empty.", 120, optional=True)


class Weighing(Answer):
    option: str = line("The option's name.", 40)
    pros: list[Sentence] = several("In a few words each.", 1, 2)
    cons: list[Sentence] = several("In a few words each. The chosen option has drawbacks too.", 1, 2)


class Position(Answer):
    side: str = line("The side's name, or two to four words that name the position.", 40)
    stance: str = line("What it holds on this point.", 140)


class Unresolved(Answer):
    question: str = line("The open point, as a question that the team can vote on.", 140)
    positions: list[Position] = several("Every side's position on it.", 2, 4)
    settle: str = line("The cheapest way to find out.", 160, optional=True)


class Ruling(Answer):
    # The weighing comes first, so that a model has done it before it chooses.
    comparison: list[SideSummary] = several("One entry for each side that spoke.", 1, 4)
    options: list[Weighing] = several("One entry for each option.", 1, 4)
    agreed: list[Sentence] = several("What every side accepted.", 0, 2)
    unresolved: list[Unresolved] = several("Real disagreements that remain, most decisive first.", 0, 3)
    reasons: list[Sentence] = several("What decides it.", 1, 3)
    choice: str = line("The option that you recommend.", 40)
    decision: str = line("The recommendation, in one sentence that a team can act on.", 180)
    conditions: list[Sentence] = several("What must stay true for the recommendation to hold.", 0, 2)
    follow_ups: list[Sentence] = several("The next steps.", 0, 2)
    review_in_days: int = Field(90, description="When to look at the decision again, from 7 to 365.")


class Verdict(Ruling):
    """`choice` is one of `alternatives`, or empty when the verdict is withheld."""

    alternatives: list[str] = Field([])
    close_call: list[str] = Field([])  # the choices that it hung between
    missing: list[str] = Field([])  # seats with a failed turn
    caveats: list[str] = Field([])
    tally: dict[str, int] = Field({})
    scores: dict[str, dict[str, float]] = Field({})
    extra: list[Part] = Field([])
