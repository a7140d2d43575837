"""The events of what people say and ask, and of what comes of it."""

from typing import Literal

from pydantic import BaseModel, Field

from engine.record.events.base import ENDED, Event, Moment
from engine.record.options import Person
from engine.record.sections import Section
from engine.record.sources import Source
from engine.record.speakers import Failure
from engine.record.turns import Brief, Change
from engine.record.verdict import Verdict
from engine.text.words import Text

ContextKind = Literal["fact", "constraint", "option", "result"]


class Reworded(Event):
    """The asker changed the question, or named its options, before anything was argued."""

    during = ("open", "running")
    type: Literal["reworded"] = "reworded"
    by: Person
    question: str
    language: str
    choices: list[str] = []
    links: list[str] = []


class PersonSpoke(Event):
    """Someone added context, in a form or a reply. An edit has its reply's `message`, and a deletion no text."""

    during = ("open", "running", "failed", *ENDED)
    type: Literal["person_spoke"] = "person_spoke"
    by: Person
    kind: ContextKind = "fact"
    text: str
    claim: str = ""  # the claim whose test this reports
    replaces: str = ""  # the line of the brief that they corrected in a form
    asked: str = Field("", exclude_if=lambda asked: not asked)  # Moot's question, if this is the answer as it was typed
    message: str = ""  # the platform's id of the reply
    addressed: bool = False  # it mentions the bot
    files: int = 0  # how many were attached
    sources: list[Source] = []
    notes: list[Text] = []  # on files that could not be read
    to_weigh: bool = False  # even if the verdict is in by then
    private: bool = False  # the wording that its writer approved for a private answer; `by` may stand for nobody
    withdrawn: bool = False  # it only keeps its place, since steps count what they heard
    on_a_vote: bool = False  # it is the comment on a vote, and its key is that vote's `comment`

    @property
    def may_be_chatter(self) -> bool:
        """Whether it is a reply or a comment, and so need not be meant for the debate."""
        return bool(self.message) or self.on_a_vote


class Sifted(Event):
    """The moderator sorted replies into chatter, which no other model reads, and those that it passed on."""

    during = ("running", *ENDED)
    type: Literal["sifted"] = "sifted"
    chatter: list[str] = []
    passed_on: list[str] = []


class PersonAsked(Event):
    """The debate waits for a person's choice or turn."""

    type: Literal["person_asked"] = "person_asked"
    step: str
    who: Person
    question: Text
    form: Literal["choice", "choices", "text"] = "text"
    options: list[str] = []
    recap: list[Section] = []  # what they need to see that the thread does not show yet
    paste: str = ""  # a prompt to carry to a chat site by hand
    deadline: Moment


class PersonAnswered(Event):
    type: Literal["person_answered"] = "person_answered"
    step: str
    values: list[str]  # empty: the turn was skipped


class WrapUpAsked(Event):
    type: Literal["wrap_up_asked"] = "wrap_up_asked"


class Followed(Event):
    """Someone asked for a direct message when the verdict is in."""

    during = ("open", "running", "failed")
    type: Literal["followed"] = "followed"
    by: Person


class TeamAnswer(BaseModel):
    ballot: str
    choice: str


class RevisionAsked(Event):
    """The asker wants the answer written again, in the light of how the team answered its ballots."""

    during = ("voting",)
    type: Literal["revision_asked"] = "revision_asked"
    by: Person
    answers: list[TeamAnswer]


class Revised(Event):
    """The moderator revised the answer as `asked`, or weighed what the team said after the verdict.

    Options and points are only ever added, so every vote keeps its meaning.
    """

    during = ("voting", "decided")
    type: Literal["revised"] = "revised"
    asked: str = ""
    verdict: Verdict | None = None
    failure: Failure | None = None
    heard: int = 0  # how many of the team's additions have been weighed
    after_the_close: bool = False  # then the brief and the verdict stay as they were
    brief: Brief | None = None
    changes: list[Change] = []
    notices: list[Text] = []
    remark: str = ""  # what the news does to the recommendation
    turned_to: str = ""  # the option that the news speaks for, if not the one that was recommended
    broken: dict[str, str] = {}  # the decision's choices that comments read after the close rule out, with the reason


class RevisionRetried(Event):
    """Someone pressed Retry after what the team had added could not be weighed."""

    during = ("voting", "decided")
    type: Literal["revision_retried"] = "revision_retried"
    by: Person
    failed: str  # the key of the `Revised` that holds the failure


class FollowUpAsked(Event):
    """Someone asked a follow-up question. If the debate is still running, it is answered after the verdict."""

    during = ("running", *ENDED)
    type: Literal["follow_up_asked"] = "follow_up_asked"
    by: Person
    text: str


class FollowUpAnswered(Event):
    during = ENDED
    type: Literal["follow_up_answered"] = "follow_up_answered"
    asked: str
    sections: list[Section]
