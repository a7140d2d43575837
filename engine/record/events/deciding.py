"""The vote, and what becomes of the decision."""

from typing import Literal

from engine.record.events.base import ENDED, BaseEvent
from engine.record.options import Person


class VoteCast(BaseEvent):
    during = ("voting",)
    type: Literal["vote_cast"] = "vote_cast"
    ballot: str
    voter: Person
    choice: str
    reason: str = ""


class Extended(BaseEvent):
    during = ("voting",)
    type: Literal["extended"] = "extended"
    deadline: float


class Reminded(BaseEvent):
    during = ("voting",)
    type: Literal["reminded"] = "reminded"
    people: list[Person]


class VoteClosed(BaseEvent):
    during, then = ("voting",), "decided"
    type: Literal["vote_closed"] = "vote_closed"
    by: Person | None = None  # None: the deadline closed it


class Settled(BaseEvent):
    """The asker's last word: a closing sentence, and the choice when the vote gave none."""

    during = ("decided",)
    type: Literal["settled"] = "settled"
    by: Person
    choice: str = ""
    sentence: str = ""


class Reopened(BaseEvent):
    during = ("failed", *ENDED)
    type: Literal["reopened"] = "reopened"
    by: Person
    child: str
    url: str = ""


class ReviewAsked(BaseEvent):
    during = ("decided",)
    type: Literal["review_asked"] = "review_asked"


class Reaffirmed(BaseEvent):
    during = ("decided",)
    type: Literal["reaffirmed"] = "reaffirmed"
    by: Person
