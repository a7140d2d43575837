"""Everything that can happen to a debate. These are stored: see docs/storage.md before changing one."""

from typing import Annotated

from pydantic import Field, TypeAdapter

from engine.record.events.base import ENDED, FORMAT, BaseEvent, Phase
from engine.record.events.debating import (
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
    Reported,
    Retried,
    RoundClosed,
    Ruled,
    Shown,
    SourcesRead,
    StepTaken,
    TableProfiled,
)
from engine.record.events.deciding import (
    Assigned,
    CloseUndone,
    Confirmed,
    Extended,
    Linked,
    Progress,
    Reaffirmed,
    Related,
    Reminded,
    Reopened,
    ReviewAsked,
    Reviewed,
    Settled,
    VoteCast,
    VoteClosed,
)
from engine.record.events.team import (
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
    TeamAnswer,
    WrapUpAsked,
)

Event = (
    Opened
    | ModeChosen
    | Hastened
    | Delayed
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
)
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="type")])

__all__ = [
    "ENDED",
    "EVENT",
    "FORMAT",
    "Assigned",
    "BaseEvent",
    "Briefed",
    "Cancelled",
    "CloseUndone",
    "Confirmed",
    "ContextKind",
    "Delayed",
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
    "Related",
    "Reminded",
    "Reopened",
    "Reported",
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
    "SourcesRead",
    "StepTaken",
    "TableProfiled",
    "TeamAnswer",
    "VoteCast",
    "VoteClosed",
    "WrapUpAsked",
]
