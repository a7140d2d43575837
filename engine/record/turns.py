"""The brief, the speeches and their claims, as the journal stores them."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field

from engine.record.options import Person
from engine.record.speakers import Failure
from engine.text.words import Text

Status = Literal["checked", "contradicted", "unchecked"]


class Change(BaseModel):
    """One thing that a person added to the brief, or corrected in it."""

    by: Person
    said: str  # the key of the event in which they said it
    kind: Literal["fact", "constraint", "option"]
    new: str = ""  # empty: the old line goes, and nothing takes its place
    old: str = ""
    wrong_words: str = ""  # of the question, which `right_words` replace
    right_words: str = ""
    fate: Literal["holds", "disputed", "overruled", "no_room"] = "holds"
    inherited: bool = Field(False, exclude_if=lambda inherited: not inherited)  # from the debate that was reopened


class Dispute(BaseModel):
    """A fact on which two people disagree. Neither version holds."""

    claims: list[Change]
    wording: str = ""  # what stands for it in the question

    @property
    def key(self) -> str:
        """Identifies the dispute, and changes when its claims do."""
        return "+".join(claim.said for claim in self.claims)


class Brief(BaseModel):
    """What is to be decided, among which options, and on what facts and constraints."""

    decision: str
    options: list[str] = []
    context: list[str] = []
    constraints: list[str] = []
    out_of_scope: list[str] = []
    criteria: list[str] = []
    assumptions: list[str] = []
    leaning: list[str] = []
    topics: list[str] = Field([], exclude_if=lambda topics: not topics)  # for searches, and never shown
    question: str = ""  # as the team has corrected it, if it has
    proposed: list[str] = []  # options that came once the sides were seated
    withdrawn: list[str] = []
    changes: list[Change] = []
    disputes: list[Dispute] = []

    @property
    def choices(self) -> list[str]:
        """The options as they stand now."""
        return [option for option in [*self.options, *self.proposed] if option not in self.withdrawn]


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
    """One point that a speaker made, with its evidence. It is a row of the ledger."""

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

    seat: Text
    speaker: str
    headline: str = ""
    stance: str = ""  # towards the turns before it
    choice: str = ""  # the option that it picked, where none was assigned
    claims: list[Claim] = []
    failure: Failure | None = None
    assigned: str = ""  # the option that it was given to argue
    backs: str = ""  # the course that it stands for after this turn, if it named one

    @property
    def gave_way(self) -> bool:
        return bool(self.assigned and self.backs) and self.backs != self.assigned


def all_agree(speeches: Sequence[Speech]) -> bool:
    """Whether every side now backs one course. A seat with no side counts only where nobody has one."""
    if any(speech.failure for speech in speeches):
        return False
    backed = [speech.backs for speech in speeches if speech.assigned] or [speech.backs for speech in speeches]
    return len(backed) > 1 and len(set(backed)) == 1 and bool(backed[0])


class FirstAnswer(BaseModel):
    """What one model answered before it had heard any other."""

    speaker: str
    text: str  # Markdown
    choice: str = ""  # the option that it comes down to
