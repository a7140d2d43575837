"""What people say and ask, and what comes of it."""

from typing import Literal

from pydantic import BaseModel

from engine.record.events.base import ENDED, BaseEvent
from engine.record.options import Person
from engine.record.sections import Section
from engine.record.speakers import Failure
from engine.record.verdict import Verdict
from engine.text.words import Text

ContextKind = Literal["fact", "constraint", "result"]


class PersonSpoke(BaseEvent):
    during = ("open", "running", "failed", *ENDED)
    type: Literal["person_spoke"] = "person_spoke"
    by: Person
    kind: ContextKind = "fact"
    text: str
    claim: str = ""  # the claim whose test this reports


class PersonAsked(BaseEvent):
    type: Literal["person_asked"] = "person_asked"
    step: str
    who: Person
    question: Text
    form: Literal["choice", "choices", "text"] = "text"
    options: list[str] = []
    recap: list[Section] = []  # what they need to see that the thread does not show yet
    paste: str = ""  # a prompt to carry to a chat site by hand
    deadline: float


class PersonAnswered(BaseEvent):
    type: Literal["person_answered"] = "person_answered"
    step: str
    values: list[str]  # empty: the turn was skipped


class WrapUpAsked(BaseEvent):
    type: Literal["wrap_up_asked"] = "wrap_up_asked"


class Followed(BaseEvent):
    during = ("open", "running", "failed")
    type: Literal["followed"] = "followed"
    by: Person


class TeamAnswer(BaseModel):
    ballot: str
    choice: str


class RevisionAsked(BaseEvent):
    """The asker wants the answer written again, in the light of how the team answered its ballots."""

    during = ("voting",)
    type: Literal["revision_asked"] = "revision_asked"
    by: Person
    answers: list[TeamAnswer]


class Revised(BaseEvent):
    """It has a verdict or a failure. The ballots stay as they are, so every vote keeps its meaning."""

    during = ("voting", "decided")
    type: Literal["revised"] = "revised"
    asked: str
    verdict: Verdict | None = None
    failure: Failure | None = None


class FollowUpAsked(BaseEvent):
    during = ENDED
    type: Literal["follow_up_asked"] = "follow_up_asked"
    by: Person
    text: str


class FollowUpAnswered(BaseEvent):
    during = ENDED
    type: Literal["follow_up_answered"] = "follow_up_answered"
    asked: str
    sections: list[Section]
