"""The types that speakers and the judge fill in. Their field descriptions are part of the prompts."""

import re
from typing import ClassVar, Self

from pydantic import Field

from engine.record.options import StepKind
from engine.record.turns import Citing, Claim, Speech
from engine.speakers.schema import Answer, Choices, Name, Sentence, line, several
from engine.text.words import Text


class Citation(Answer):
    source: str = line("The source's id, such as S1.", 12, optional=True)
    quote: str = line("One unbroken passage, copied exactly.", 240, optional=True)


class Point(Answer):
    kind: str = line("What sort of point this is.", 20, optional=True)
    text: str = line("The point, in one or two sentences that stand by themselves.", 240)
    answers: str = line("The id of the earlier point that this one answers, or empty.", 8, optional=True)
    citations: list[Citation] = several("Quotations that back the point. Empty when no source says it.", 0, 2)
    test: str = line("If only a test can settle the point: what to run and what to look for.", 200, optional=True)

    def claim(self) -> Claim:
        citations = citings(self.citations)
        return Claim(id="", kind=self.kind, text=self.text, answers=self.answers, test=self.test, citations=citations)


def citings(citations: list[Citation]) -> list[Citing]:
    return [Citing(source=each.source, quote=each.quote) for each in citations if each.quote]


class Spoken(Answer):
    """What a seat returns in a round."""

    kind_of_step: ClassVar[StepKind] = "turn"

    def speech(self, seat: Text, speaker: str) -> Speech:
        raise NotImplementedError


def paragraphs_of(text: str) -> list[str]:
    """Splits what a person typed into paragraphs or list items, keeping code blocks whole."""
    pieces = re.findall(r"```.*?```|[^\n]+", text, re.DOTALL)
    return [line for piece in pieces if (line := re.sub(r"^\s*(?:[-*•]|\d+[.)])\s+", "", piece).strip())] or [text]


class Turn(Spoken):
    headline: str = line("Your position now, in one short sentence.", 110)
    points: list[Point] = several("Your points, strongest first.", 1, 4)

    @classmethod
    def from_prose(cls, text: str, choices: Choices) -> Self:
        headline, *rest = paragraphs_of(text)
        return cls(headline=headline, points=[Point(text=each) for each in rest])

    def speech(self, seat: Text, speaker: str) -> Speech:
        return Speech(seat=seat, speaker=speaker, headline=self.headline, claims=[each.claim() for each in self.points])


class Argued(Turn):
    """A turn in which the speaker may give way."""

    backs: str = line(
        "The course that you back after this turn: an option's exact name, or a few words for a better one.",
        50,
        optional=True,
    )

    def speech(self, seat: Text, speaker: str) -> Speech:
        return super().speech(seat, speaker).model_copy(update={"backs": self.backs})


class Side(Answer):
    side: str = line("The side's name.", 40)
    claim: str = line("Its core claim.", 120)
    evidence: str = line("Its main evidence.", 120, optional=True)
    conceded: str = line("What it conceded, or empty.", 120, optional=True)


class ProsAndCons(Answer):
    option: str = line("The option's name.", 40)
    pros: list[Sentence] = several("In a few words each.", 1, 2)
    cons: list[Sentence] = several("In a few words each. The chosen option has drawbacks too.", 1, 2)
    breaks_a_constraint: bool = Field(False, description="Whether the team may not choose it at all.")
    breaks: str = line(
        "Any constraint, commitment or condition that people have stated and that it goes against. Usually empty.",
        160,
        optional=True,
    )
    same_as: str = line("Another option's name, if this is only that in other words. Usually empty.", 40, optional=True)


class Stand(Answer):
    side: str = line("One answer to the question, as a button: at most four words.", 30)
    stance: str = line("Why that answer leads there, in at most eight words.", 70)
    leads_to: str = line("The course that it speaks for: an option's exact name where one fits.", 50, optional=True)


class OpenPoint(Answer):
    question: str = line("A short, direct question to the team.", 120)
    positions: list[Stand] = several("Its possible answers, which do not overlap.", 2, 3)
    settle: str = line("If nobody is likely to know yet: the cheapest way to find out.", 100, optional=True)


class Unknown(Answer):
    question: str = line("An open question to the team.", 160)
    who: str = line("Whom the material names as likely to know, or empty.", 40, optional=True)


class Comparison(Answer):
    comparison: list[Side] = several("One entry for each side that spoke.", 1, 4)


class Choice(Answer):
    kind_of_step: ClassVar[StepKind] = "ruling"
    # The weighing comes first, so that a model has done it before it chooses.
    options: list[ProsAndCons] = several("One entry for each option.", 1, 4)
    agreed: list[Sentence] = several("What every side accepted.", 0, 2)
    reasons: list[Sentence] = several("What decides it, the main reason first, in under 25 words each.", 1, 3)
    choice: str = line("The option that you recommend.", 40)
    same_course: list[Name] = several("Any other option that is only your choice in other words. Usually none.", 0, 2)
    unresolved: list[OpenPoint] = several(
        "Preferences or disagreements that would change your choice, most decisive first.", 0, 3
    )
    questions: list[Unknown] = several("Facts that would change your choice, and that the team may know.", 0, 2)
    decision: str = line("The recommendation, in one sentence that a team can act on.", 180)
    conditions: list[Sentence] = several(
        "What must stay true for it to hold, the deciding one first, with its figure and threshold if it has one.", 0, 2
    )
    follow_ups: list[Sentence] = several("The next steps.", 0, 2)
    review_in_days: int = Field(90, description="When to look at the decision again, from 7 to 365.")


class Ruling(Choice, Comparison):
    """A ruling on sides. The fields of the last base come first."""
