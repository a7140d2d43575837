"""The events of the vote, and of what becomes of the decision."""

from typing import Literal

from pydantic import BaseModel

from engine.record.events.base import ENDED, Event, Moment
from engine.record.options import Person
from engine.record.speakers import Failure

Progress = Literal["worked", "failed", "early", "not_done"]


class VoteCast(Event):
    during = ("voting",)
    type: Literal["vote_cast"] = "vote_cast"
    ballot: str
    voter: Person
    choice: str
    reason: str = ""
    condition: str = ""  # makes it a "Yes, if…"
    advises: bool = False  # it is a guest's or an outsider's, and is shown apart
    comment: str = ""  # the key of the `PersonSpoke` as which its reason and condition are heard, if they are


class RunOff(Event):
    """No option had a majority, so the asker left only the two leaders on the decision's ballot."""

    during = ("voting",)
    type: Literal["run_off"] = "run_off"
    by: Person
    dropped: list[str]  # the choices that it takes off the ballot
    deadline: Moment


class VotersLost(Event):
    """An import could not tell whose the anonymous votes are. Counting them would let their voters vote twice."""

    during = ()
    type: Literal["voters_lost"] = "voters_lost"


class Extended(Event):
    during = ("voting",)
    type: Literal["extended"] = "extended"
    deadline: Moment


class Reminded(Event):
    during = ("voting",)
    type: Literal["reminded"] = "reminded"
    people: list[Person]


class VoteClosed(Event):
    during = ("voting",)
    then = "decided"
    type: Literal["vote_closed"] = "vote_closed"
    by: Person | None = None  # None: the deadline closed it
    uncounted: list[str] = []  # the keys of earlier votes that could not carry their option
    plans_anew: bool = False  # false in formats 1 and 2, whose closes get no action plan or other new work
    rivals: list[str] = []  # the debates whose decision on the same question stood at the time
    present: int | None = None  # towards the quorum; an export sets it, for an import that cannot count them again
    referred: Literal["", "barred", "no_majority"] = ""  # why the leader goes to the asker, who could not be warned


class CloseUndone(Event):
    """The vote is open again, and whatever was settled since the close no longer holds."""

    during = ("decided",)
    then = "voting"
    type: Literal["close_undone"] = "close_undone"
    by: Person
    choice: str  # the outcome that it takes back; empty if there was none yet
    deadline: Moment
    more_time: bool = False  # the old deadline had passed


class Settled(Event):
    """The asker wrote a closing sentence, or made the choice that the vote did not."""

    during = ("decided",)
    type: Literal["settled"] = "settled"
    by: Person
    choice: str = ""
    sentence: str = ""


class ActionPlanned(Event):
    """A model wrote the steps and conditions for an option that was not recommended. The key names the outcome."""

    during = ("voting", "decided")  # the close may have been undone meanwhile
    type: Literal["action_planned"] = "action_planned"
    steps: list[str] = []
    conditions: list[str] = []
    check_in_days: int = 30
    replies: list[str] = []  # the keys of those in which people gave a reason for this option
    failure: Failure | None = None


class Reopened(Event):
    """The question was taken up again in a new debate, `child`."""

    during = ("failed", *ENDED)
    type: Literal["reopened"] = "reopened"
    by: Person
    child: str
    url: str = ""


Answer = Literal["replaces", "kept", "same"]
"""What the owner of an earlier decision says of a later one: it replaces theirs, theirs is kept, or both stand."""


class Rival(BaseModel):
    """Another debate that decided the same question otherwise, and what the earlier decision's owner said of it."""

    id: str
    choice: str
    url: str = ""
    answer: Answer | None = None  # None until they have given it
    by: Person | None = None


class Linked(Event):
    """Other debates decided the same question otherwise. Each of these events replaces the one before."""

    during = ("voting", "decided")
    type: Literal["linked"] = "linked"
    later: list[Rival] = []
    earlier: list[Rival] = []


class Confirmed(Event):
    """The owner of an earlier decision, or an admin, said whether this one replaces it."""

    during = ("decided",)
    type: Literal["confirmed"] = "confirmed"
    by: Person | None = None  # None: it was marked before owners were asked
    earlier: str = ""
    answer: Answer = "same"


class Assigned(Event):
    during = ("decided",)
    type: Literal["assigned"] = "assigned"
    by: Person
    owner: Person
    due: Moment | None = None  # None: the date stays


class Reviewed(Event):
    """Someone reported whether the decision was carried out, and whether it worked."""

    during = ("decided",)
    type: Literal["reviewed"] = "reviewed"
    by: Person
    progress: Progress
    note: str = ""


class ReviewAsked(Event):
    during = ("decided",)
    type: Literal["review_asked"] = "review_asked"


class PremiseChecked(Event):
    """Someone reported that one of the decision's conditions has failed, or that all of them hold."""

    during = ("decided",)
    type: Literal["premise_checked"] = "premise_checked"
    by: Person
    failed: str = ""  # the premise's id


class Reaffirmed(Event):
    """Someone said at the review that the outcome still holds."""

    during = ("decided",)
    type: Literal["reaffirmed"] = "reaffirmed"
    by: Person
