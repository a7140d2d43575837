"""The vote, and what becomes of the decision."""

from typing import Literal

from pydantic import BaseModel

from engine.record.events.base import ENDED, BaseEvent, Moment
from engine.record.options import Person

Progress = Literal["worked", "failed", "early", "not_done"]


class VoteCast(BaseEvent):
    during = ("voting",)
    type: Literal["vote_cast"] = "vote_cast"
    ballot: str
    voter: Person
    choice: str
    reason: str = ""
    condition: str = ""  # makes it a "Yes, if…"


class Extended(BaseEvent):
    during = ("voting",)
    type: Literal["extended"] = "extended"
    deadline: Moment


class Reminded(BaseEvent):
    during = ("voting",)
    type: Literal["reminded"] = "reminded"
    people: list[Person]


class VoteClosed(BaseEvent):
    during, then = ("voting",), "decided"
    type: Literal["vote_closed"] = "vote_closed"
    by: Person | None = None  # None: the deadline closed it


class CloseUndone(BaseEvent):
    """The vote is open again, and whatever was settled since the close no longer holds."""

    during, then = ("decided",), "voting"
    type: Literal["close_undone"] = "close_undone"
    by: Person
    choice: str  # the outcome that it takes back; empty if there was none yet
    deadline: Moment
    more_time: bool = False  # the old deadline had passed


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


class Related(BaseModel):
    """Another debate of the same question, and what it decided."""

    id: str
    choice: str
    url: str = ""


class Linked(BaseEvent):
    """How the decision stands to the others on its question. The latest one holds."""

    during = ("voting", "decided")
    type: Literal["linked"] = "linked"
    superseded_by: Related | None = None
    supersedes: list[Related] = []


class Confirmed(BaseEvent):
    """The asker's word that this is the earlier decision again, under another name."""

    during = ("decided",)
    type: Literal["confirmed"] = "confirmed"
    by: Person


class Assigned(BaseEvent):
    during = ("decided",)
    type: Literal["assigned"] = "assigned"
    by: Person
    owner: Person
    due: Moment | None = None  # None: the date stays


class Reviewed(BaseEvent):
    """Whether the decision was carried out, and whether it worked."""

    during = ("decided",)
    type: Literal["reviewed"] = "reviewed"
    by: Person
    progress: Progress
    note: str = ""


class ReviewAsked(BaseEvent):
    during = ("decided",)
    type: Literal["review_asked"] = "review_asked"


class Reaffirmed(BaseEvent):
    during = ("decided",)
    type: Literal["reaffirmed"] = "reaffirmed"
    by: Person
