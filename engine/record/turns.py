"""The brief, the one shape of turn, and a turn once its claims are checked."""

import re
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field

from engine.speakers.base import Failure
from engine.speakers.schema import Answer, Choices, line, several

Sentence = Annotated[str, Field(json_schema_extra={"maxLength": 180})]
Name = Annotated[str, Field(json_schema_extra={"maxLength": 40})]
Status = Literal["checked", "contradicted", "unchecked"]


class Brief(Answer):
    decision: str = line("The decision to make, as one neutral question.")
    options: list[Name] = several("The positions to argue, each a name of one to five words.", 0, 4)
    context: list[Sentence] = several("Facts that the team stated.", 0, 4)
    constraints: list[Sentence] = several("Hard limits that the team stated.", 0, 3)
    out_of_scope: list[Sentence] = several("What the team ruled out.", 0, 2)
    criteria: list[Name] = several("What the choice should be judged by, most important first.", 1, 4)
    assumptions: list[Sentence] = several("A missing fact that would change the answer, as an assumption.", 0, 1)
    leaning: list[Sentence] = several("Which answer the asker seems to want, if they showed one.", 0, 1)


class Citation(Answer):
    source: str = line("The source's id, such as S1.", 12, optional=True)
    quote: str = line("One unbroken passage, copied exactly.", 240, optional=True)


class Point(Answer):
    kind: str = line("What sort of point this is.", 20, optional=True)
    text: str = line("The point, in one or two sentences.", 240)
    answers: str = line("The id of the earlier point that this one answers, or empty.", 8, optional=True)
    citations: list[Citation] = several("Quotations that back the point. Empty when no source says it.", 0, 2)
    test: str = line("If only a test can settle the point: what to run and what to look for.", 200, optional=True)


class Citing(BaseModel):
    """A citation after the checks."""

    source: str
    quote: str
    found: bool = False
    named_source: str = ""  # what the speaker wrote, when the quotation stands elsewhere
    status: Status = "unchecked"


class Sum(BaseModel):
    written: str
    value: str
    right: bool


class Claim(BaseModel):
    """A point on record: one row of the ledger."""

    id: str
    kind: str
    text: str
    detail: list[str] = []  # for prompts and documents; too long for the thread
    answers: str = ""
    test: str = ""
    citations: list[Citing] = []
    sums: list[Sum] = []
    status: Status = "unchecked"
    sorting: str = ""
    sorting_reason: str = ""
    effect: str = ""


class Speech(BaseModel):
    """One seat's turn on record, or the failure that stands in its place."""

    seat: str
    speaker: str
    headline: str = ""
    stance: str = ""  # towards the turns before it
    choice: str = ""  # the option that it picked, where none was assigned
    claims: list[Claim] = []
    failure: Failure | None = None


class Spoken(Answer):
    """What a seat returns in a round."""

    def speech(self, seat: str, speaker: str) -> Speech:
        raise NotImplementedError


def claim_of(point: Point) -> Claim:
    citations = [Citing(source=each.source, quote=each.quote) for each in point.citations if each.quote]
    return Claim(id="", kind=point.kind, text=point.text, answers=point.answers, test=point.test, citations=citations)


def lines_of(text: str) -> list[str]:
    """A person's paragraphs or list items, with code blocks kept whole."""
    pieces = re.findall(r"```.*?```|[^\n]+", text, re.DOTALL)
    return [line for piece in pieces if (line := re.sub(r"^\s*(?:[-*•]|\d+[.)])\s+", "", piece).strip())] or [text]


class Turn(Spoken):
    headline: str = line("Your position in this round, in one sentence.", 140)
    points: list[Point] = several("Your points, strongest first.", 1, 4)

    @classmethod
    def from_prose(cls, text: str, choices: Choices) -> Self:
        headline, *rest = lines_of(text)
        return cls(headline=headline, points=[Point(text=each) for each in rest])

    def speech(self, seat: str, speaker: str) -> Speech:
        return Speech(seat=seat, speaker=speaker, headline=self.headline, claims=[claim_of(p) for p in self.points])
