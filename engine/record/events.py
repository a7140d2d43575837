"""Everything that can happen to a debate. These are stored: see docs/storage.md before changing one."""

import secrets
import time
from typing import Annotated, ClassVar, Literal

from pydantic import BaseModel, Field, JsonValue, TypeAdapter

from engine.record.options import Limits, Options, Person
from engine.record.sources import Source
from engine.record.turns import Brief, Claim, Speech
from engine.record.verdict import Verdict
from engine.speakers.base import Failure, SpeakerRef, Usage
from engine.text.parts import Part

FORMAT = 1
Phase = Literal["new", "open", "running", "voting", "decided", "finished", "failed", "cancelled"]
ContextKind = Literal["fact", "constraint", "result"]
ENDED: tuple[Phase, ...] = ("voting", "decided", "finished")


def _token() -> str:
    return secrets.token_hex(8)


class Happening(BaseModel):
    """An event may be appended only `during` some phases, and may lead to another phase, `then`."""

    during: ClassVar[tuple[Phase, ...]] = ("running",)
    then: ClassVar[Phase | None] = None

    at: float = Field(default_factory=time.time)
    key: str = Field(default_factory=_token)  # a journal holds each key once


class Opened(Happening):
    during, then = ("new",), "open"
    type: Literal["opened"] = "opened"
    format: int = FORMAT
    id: str = Field(default_factory=lambda: secrets.token_hex(5))
    workspace: str = "local"
    channel: str = ""
    thread: str = ""  # set when the debate is held inside an existing thread
    asker: Person = Person(id="you")
    question: str
    language: str = "en"
    options: Options = Options()
    materials: list[Source] = []
    links: list[str] = []
    notes: list[str] = []  # what could not be read, or was removed
    attended: bool = False  # whether someone is there to answer questions
    parent: str = ""
    parent_url: str = ""
    similar_url: str = ""
    seed: str = Field(default_factory=_token)  # for draws, and for anonymous voters' aliases


class Lineup(BaseModel):
    models: list[SpeakerRef]  # they moderate and judge
    named: list[SpeakerRef] = []  # the speakers that the asker chose
    offered: list[SpeakerRef] = []  # who else could be chosen

    @property
    def debaters(self) -> list[SpeakerRef]:
        return self.named or self.models


class ModeChosen(Happening):
    during, then = ("open",), "running"
    type: Literal["mode_chosen"] = "mode_chosen"
    mode: str
    version: int
    rounds: int
    lineup: Lineup
    limits: Limits = Limits()
    queue: str = ""
    start_at: float = 0


class Hastened(Happening):
    """Someone ended the wait for context."""

    type: Literal["hastened"] = "hastened"


class Delayed(Happening):
    """The debate waits for a provider's rate limit."""

    during = ("running", *ENDED)
    type: Literal["delayed"] = "delayed"


class StepTaken(Happening):
    """A model call, or anything else that a second run must not do again."""

    during = ("running", *ENDED)
    type: Literal["step_taken"] = "step_taken"
    step: str
    value: JsonValue = None
    seat: str = ""
    speaker: str = ""
    staff: bool = False
    calls: list[Usage] = []
    failure: Failure | None = None


class SourcesRead(Happening):
    type: Literal["sources_read"] = "sources_read"
    step: str
    sources: list[Source] = []
    queries: list[str] = []
    notes: list[str] = []


class RoundClosed(Happening):
    """One reply in the thread. Only numbered ones count as rounds."""

    type: Literal["round_closed"] = "round_closed"
    step: str
    title: str
    number: int = 0
    parts: list[Part] = []
    speeches: list[Speech] = []
    brief: Brief | None = None
    ledger: list[Claim] = []  # claims whose row changed
    documents: dict[str, str] = {}


class PersonSpoke(Happening):
    during = ("open", "running", "failed", *ENDED)
    type: Literal["person_spoke"] = "person_spoke"
    by: Person
    kind: ContextKind = "fact"
    text: str
    claim: str = ""  # the claim whose test this reports


class PersonAsked(Happening):
    type: Literal["person_asked"] = "person_asked"
    step: str
    who: Person
    question: str
    form: Literal["choice", "choices", "text"] = "text"
    options: list[str] = []
    recap: list[Part] = []  # what they need to see that the thread does not show yet
    paste: str = ""  # a prompt to carry to a chat site by hand
    deadline: float


class PersonAnswered(Happening):
    type: Literal["person_answered"] = "person_answered"
    step: str
    values: list[str]  # empty: the turn was skipped


class WrapUpAsked(Happening):
    type: Literal["wrap_up_asked"] = "wrap_up_asked"


class Ruled(Happening):
    then = "voting"
    type: Literal["ruled"] = "ruled"
    verdict: Verdict
    documents: dict[str, str] = {}
    deadline: float


class Finished(Happening):
    """The mode's scope stopped short of a verdict."""

    then = "finished"
    type: Literal["finished"] = "finished"


class Failed(Happening):
    then = "failed"
    type: Literal["failed"] = "failed"
    failures: list[Failure]
    replaceable: bool = False  # the moderator or judge failed, and another model could take the chair


class Retried(Happening):
    during, then = ("failed",), "running"
    type: Literal["retried"] = "retried"
    chair: SpeakerRef | None = None


class Cancelled(Happening):
    during, then = ("open", "running", "failed"), "cancelled"
    type: Literal["cancelled"] = "cancelled"
    by: Person


class Followed(Happening):
    during = ("open", "running", "failed")
    type: Literal["followed"] = "followed"
    by: Person


class VoteCast(Happening):
    during = ("voting",)
    type: Literal["vote_cast"] = "vote_cast"
    ballot: str
    voter: Person
    choice: str
    reason: str = ""


class Extended(Happening):
    during = ("voting",)
    type: Literal["extended"] = "extended"
    deadline: float


class Reminded(Happening):
    during = ("voting",)
    type: Literal["reminded"] = "reminded"
    people: list[Person]


class VoteClosed(Happening):
    during, then = ("voting",), "decided"
    type: Literal["vote_closed"] = "vote_closed"
    by: Person | None = None  # None: the deadline closed it


class Settled(Happening):
    """The asker's last word: a closing sentence, and the choice when the vote gave none."""

    during = ("decided",)
    type: Literal["settled"] = "settled"
    by: Person
    choice: str = ""
    sentence: str = ""


class FollowUpAsked(Happening):
    during = ENDED
    type: Literal["follow_up_asked"] = "follow_up_asked"
    by: Person
    text: str


class FollowUpAnswered(Happening):
    during = ENDED
    type: Literal["follow_up_answered"] = "follow_up_answered"
    asked: str
    parts: list[Part]


class Reopened(Happening):
    during = ENDED
    type: Literal["reopened"] = "reopened"
    by: Person
    child: str
    url: str = ""


class ReviewAsked(Happening):
    during = ("decided",)
    type: Literal["review_asked"] = "review_asked"


class Reaffirmed(Happening):
    during = ("decided",)
    type: Literal["reaffirmed"] = "reaffirmed"
    by: Person


Event = (
    Opened
    | ModeChosen
    | Hastened
    | Delayed
    | StepTaken
    | SourcesRead
    | RoundClosed
    | PersonSpoke
    | PersonAsked
    | PersonAnswered
    | WrapUpAsked
    | Ruled
    | Finished
    | Failed
    | Retried
    | Cancelled
    | Followed
    | VoteCast
    | Extended
    | Reminded
    | VoteClosed
    | Settled
    | FollowUpAsked
    | FollowUpAnswered
    | Reopened
    | ReviewAsked
    | Reaffirmed
)
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="type")])
