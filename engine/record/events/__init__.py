"""Everything that can happen to a debate. These are stored: see docs/storage.md before changing one."""

from typing import Annotated

from pydantic import Field, TypeAdapter

from engine.record.events.base import ENDED, FORMAT, BaseEvent, Phase
from engine.record.events.debate import (
    Briefed,
    Cancelled,
    Delayed,
    Failed,
    Finished,
    FirstTake,
    Hastened,
    LookedUp,
    ModeChosen,
    Opened,
    Recalled,
    Reported,
    Retried,
    RoundClosed,
    Ruled,
    Shown,
    SourcesRead,
    StepTaken,
    TableProfiled,
)
from engine.record.events.decision import (
    Answer,
    Assigned,
    Challenge,
    CloseUndone,
    Confirmed,
    Extended,
    Linked,
    Progress,
    Reaffirmed,
    Reminded,
    Reopened,
    ReviewAsked,
    Reviewed,
    Settled,
    VoteCast,
    VoteClosed,
    VotersLost,
)
from engine.record.events.erasure import Erased, Restarted, VoteTerms
from engine.record.events.team_input import (
    ContextKind,
    Followed,
    FollowUpAnswered,
    FollowUpAsked,
    PersonAnswered,
    PersonAsked,
    PersonSpoke,
    Revised,
    RevisionAsked,
    Reworded,
    Sifted,
    TeamAnswer,
    WrapUpAsked,
)

Event = (
    Opened
    | ModeChosen
    | Hastened
    | Delayed
    | Recalled
    | StepTaken
    | SourcesRead
    | TableProfiled
    | LookedUp
    | FirstTake
    | Briefed
    | RoundClosed
    | Reported
    | Reworded
    | PersonSpoke
    | Sifted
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
    | VotersLost
    | RevisionAsked
    | Revised
    | Extended
    | Reminded
    | VoteClosed
    | CloseUndone
    | Settled
    | Assigned
    | Reviewed
    | Confirmed
    | Linked
    | FollowUpAsked
    | FollowUpAnswered
    | Reopened
    | ReviewAsked
    | Reaffirmed
    | Restarted
    | Erased
)
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="type")])

__all__ = [
    "ENDED",
    "EVENT",
    "FORMAT",
    "Answer",
    "Assigned",
    "BaseEvent",
    "Briefed",
    "Cancelled",
    "Challenge",
    "CloseUndone",
    "Confirmed",
    "ContextKind",
    "Delayed",
    "Erased",
    "Event",
    "Extended",
    "Failed",
    "Finished",
    "FirstTake",
    "FollowUpAnswered",
    "FollowUpAsked",
    "Followed",
    "Hastened",
    "Linked",
    "LookedUp",
    "ModeChosen",
    "Opened",
    "PersonAnswered",
    "PersonAsked",
    "PersonSpoke",
    "Phase",
    "Progress",
    "Reaffirmed",
    "Recalled",
    "Reminded",
    "Reopened",
    "Reported",
    "Restarted",
    "Retried",
    "ReviewAsked",
    "Reviewed",
    "Revised",
    "RevisionAsked",
    "Reworded",
    "RoundClosed",
    "Ruled",
    "Settled",
    "Shown",
    "Sifted",
    "SourcesRead",
    "StepTaken",
    "TableProfiled",
    "TeamAnswer",
    "VoteCast",
    "VoteClosed",
    "VoteTerms",
    "VotersLost",
    "WrapUpAsked",
]
