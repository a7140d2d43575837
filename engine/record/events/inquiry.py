"""The events of an inquiry, in which Moot puts questions to the people who were named, before it debates."""

from typing import Literal

from engine.record.events.base import Event, Moment
from engine.record.options import Person


class TeamAsked(Event):
    """The debate waits for answers to these questions. Who has answered is never in the journal."""

    type: Literal["team_asked"] = "team_asked"
    questions: list[str]
    take: str  # what a model would advise without the answers; until the inquiry closes, only the asker may see it
    deadline: Moment


class InformantAdded(Event):
    """One more person is asked the questions that are open. Who named them is not kept."""

    during = ("running", "voting")
    type: Literal["informant_added"] = "informant_added"
    person: Person
    questions: list[str]


class ReminderFell(Event):
    """It is time to remind the informants whose reminder is `due` then, if they have not answered."""

    type: Literal["reminder_fell"] = "reminder_fell"
    due: Moment


class InquiryClosed(Event):
    """The debate goes on: all have answered, the asker said so, time ran out, or there was nothing to ask."""

    key: str = "inquiry-closed"
    type: Literal["inquiry_closed"] = "inquiry_closed"
