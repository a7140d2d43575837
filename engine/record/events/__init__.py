"""Everything that can happen to a debate. Every `Event` with a `type`, in any file of this folder, can be stored.

Journals hold these types and field names, so changing one takes a migration.
The imports below only give short names, such as `ev.Opened`. A new event works without one.
"""

import importlib
import operator
import pkgutil
from functools import reduce
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from engine.record.events.argument import ArgumentRead, Attributed
from engine.record.events.base import ENDED, FORMAT, Event, Phase
from engine.record.events.debate import (
    Briefed,
    Cancelled,
    Delayed,
    Failed,
    Finished,
    FirstTake,
    Hastened,
    HistoryAllowed,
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
    ToolRan,
)
from engine.record.events.decision import (
    ActionPlanned,
    Answer,
    Assigned,
    CloseUndone,
    Confirmed,
    Extended,
    Linked,
    PremiseChecked,
    Progress,
    Reaffirmed,
    Reminded,
    Reopened,
    ReviewAsked,
    Reviewed,
    Rival,
    RunOff,
    Settled,
    VoteCast,
    VoteClosed,
    VotersLost,
)
from engine.record.events.erasure import Erased, Restarted, VoteTerms
from engine.record.events.inquiry import InformantAdded, InquiryClosed, ReminderFell, TeamAsked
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
    RevisionRetried,
    Reworded,
    Sifted,
    TeamAnswer,
    WrapUpAsked,
)


def _stored_kinds() -> list[type[Event]]:
    kinds = []
    for file in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f"{__name__}.{file.name}")
        for each in vars(module).values():
            if isinstance(each, type) and issubclass(each, Event) and "type" in each.model_fields:
                kinds.append(each)
    return kinds


_ANY_KIND: Any = reduce(operator.or_, _stored_kinds())
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[_ANY_KIND, Field(discriminator="type")])
"""Reads a stored event back."""
