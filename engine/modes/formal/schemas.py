"""What the analyst, the sides and the judge of a formal debate return."""

from typing import Literal, Self

from pydantic import Field

from engine.record.turns import Speech
from engine.speakers.schema import Answer, Choices, Name, Sentence, line, several
from engine.steps.links import Linked
from engine.steps.schemas import Citation, Point, Ruling, Spoken, paragraphs_of
from engine.text.words import Text

Grade = Literal["systematic review", "experiment", "observational data", "expert opinion", "anecdote", "none"]
Marks = Literal[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]


class Motion(Answer):
    topic: Literal["clear", "vague", "lopsided"] = "clear"
    motions: list[Sentence] = several("Three motions, best first, each one sentence that can be denied.", 3, 3)


class Analysis(Answer):
    clashes: list[Sentence] = several("The points of clash.", 3, 4)
    background: str = line("What a newcomer must know.", 400)
    for_pro: list[Sentence] = several("Material that pro can use.", 1, 3)
    for_con: list[Sentence] = several("Material that con can use.", 1, 3)
    criteria: list[Name] = several("What the judge should look for.", 2, 4)


class Argument(Answer):
    claim: str = line("What you assert.", 140)
    grounds: str = line("The facts that it rests on.", optional=True)
    warrant: str = line("Why those facts lead to the claim.", 160, optional=True)
    backing: str = line("Why that step can be trusted.", 160, optional=True)
    qualifier: str = line("How sure you are, and for which cases.", 100, optional=True)
    rebuttal: str = line("When the claim would not hold.", 160, optional=True)
    grade: Grade = Field("none", description="The strongest kind of evidence that you really have.")
    citations: list[Citation] = several("Quotations that back the grounds.", 0, 2)


class Case(Spoken):
    headline: str = line("Your case in one sentence.", 140)
    arguments: list[Argument] = several("Strongest first.", 3, 5)
    questions: list[Sentence] = several("For the other side, each answerable in a sentence or two.", 3, 3)
    alternative: str = line("Con only: what to do instead.", optional=True)

    @classmethod
    def from_prose(cls, text: str, choices: Choices) -> Self:
        headline, *rest = paragraphs_of(text)
        return cls(headline=headline, arguments=[Argument(claim=each) for each in rest or [headline]])

    def speech(self, seat: Text, speaker: str) -> Speech:
        claims = []
        for argument in self.arguments:
            text = f"{argument.claim} {argument.grounds}".strip()
            claims.append(Point(kind="argument", text=text, citations=argument.citations).claim())
            toulmin = argument.model_dump(exclude={"citations"})
            claims[-1].detail = [f"{name}: {value}" for name, value in toulmin.items() if value]
        rest = [("alternative", self.alternative), *(("question", each) for each in self.questions[:3])]
        claims += [Point(kind=kind, text=text).claim() for kind, text in rest if text]
        return Speech(seat=seat, speaker=speaker, headline=self.headline, claims=claims)


class Fallacy(Answer):
    group: Literal["relevance", "presumption", "ambiguity", "weak_induction"]
    name: str = line("Its usual name.", 40)
    passage: str = line("The side's own words, copied exactly.")
    deduction: Literal[1, 2, 3, 4, 5] = 2


class Card(Answer):
    feedback: str = line("What the side did best, and the one thing to do better.", 300)
    fallacies: list[Fallacy] = several("Only clear ones.", 0, 3)
    logic: Marks
    evidence: Marks
    rebuttal: Marks
    clarity: Marks


class Scorecard(Answer):
    kind_of_step = "ruling"
    pro: Card
    con: Card


class Report(Linked, Ruling):
    summary: str = line("A balanced account of the debate, which both sides would accept.", 600)
