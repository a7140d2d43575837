"""The verdict, as the journal stores it."""

from typing import Literal

from pydantic import BaseModel, Field

from engine.record.sections import Section
from engine.text.words import Text


class SideSummary(BaseModel):
    side: str
    claim: str
    evidence: str = ""
    conceded: str = ""


class Weighing(BaseModel):
    option: str
    pros: list[str] = []
    cons: list[str] = []
    breaks: str = Field("", exclude_if=lambda breaks: not breaks)  # what people have said that it goes against


class Position(BaseModel):
    """One button of a ballot: an answer to its question, and what follows from that."""

    side: str
    stance: Text
    leads_to: str = ""  # the alternative that it speaks for


class Unresolved(BaseModel):
    """A point that the debate left open, and that the team votes on."""

    question: str
    positions: list[Position] = []
    settle: str = ""
    dispute: str = ""  # if it is a fact that people disagree on: the dispute's key
    outdated: bool = False  # the team has since changed what it rests on


class OpenQuestion(BaseModel):
    """A fact that someone in the team may know, and that could change the choice. It is asked, not voted on."""

    question: str
    who: str = ""  # whom the material names as likely to know


class Chart(BaseModel):
    """A chart of a tool's result. Each series has one value for each of `x`."""

    title: str
    description: str  # what it shows, for those who cannot see it
    kind: Literal["line", "bar"]
    x_name: str
    x: list[str]
    series: dict[str, list[float]]
    source: str  # the id of the result


class Link(BaseModel):
    """A message or page that a tool found, and that the answer rests on."""

    title: str
    url: str


class Verdict(BaseModel):
    """What the judge recommends, and why. `choice` is one of `alternatives`, or empty if it is withheld."""

    answer: str = ""  # Markdown; verdicts of format 1 have none
    effect: list[Text] = []  # what the debate did to the first answers
    chart: Chart | None = None
    links: list[Link] = []
    runner_up: str = ""  # set if no sides were seated: the option that could still be argued out
    comparison: list[SideSummary] = []
    options: list[Weighing] = []
    agreed: list[str] = []
    unresolved: list[Unresolved] = []
    questions: list[OpenQuestion] = []
    reasons: list[str] = []
    choice: str
    decision: str
    conditions: list[str] = []
    follow_ups: list[str] = []
    review_in_days: int = 90
    alternatives: list[str] = []
    ruled_out: list[str] = []  # alternatives that get no button: barred, given up, or the choice in other words
    barred: list[str] = []  # all that break a hard constraint, some of which keep their button
    twins: dict[str, str] = Field({}, exclude_if=lambda twins: not twins)  # other names, to the option that they mean
    close_call: list[str] = []  # the choices that it hung between
    missing: list[Text] = []  # seats with a failed turn
    caveats: list[Text] = []
    tally: dict[str, int] = {}
    scores: dict[str, dict[str, float]] = {}
    extra: list[Section] = []
