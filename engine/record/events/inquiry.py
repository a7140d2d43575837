"""The events of an inquiry, in which Moot puts questions to the people who were named, before it debates."""

from typing import Literal

from engine.record.events.base import Event, Moment


class TeamAsked(Event):
    """The debate waits for answers to these questions. Who has answered is never in the journal."""

    type: Literal["team_asked"] = "team_asked"
    questions: list[str]
    take: str  # what a model would advise without the answers; until the inquiry closes, only the asker may see it
    deadline: Moment


class InquiryClosed(Event):
    """The debate goes on: all have answered, the asker said so, time ran out, or there was nothing to ask."""

    key: str = "inquiry-closed"
    type: Literal["inquiry_closed"] = "inquiry_closed"
