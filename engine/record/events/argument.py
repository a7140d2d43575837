"""What a model made of an argument in chat that the debate is to settle."""

from typing import Literal

from pydantic import BaseModel

from engine.record.events.base import Event


class Attributed(BaseModel):
    """A line about one message, with the name of that message's writer."""

    name: str
    text: str


class ArgumentRead(Event):
    """A model read the conversation, and nothing else. Its question stands if the debate is `untitled`."""

    during = ("open", "running")
    key: str = "argument-read"
    type: Literal["argument_read"] = "argument_read"
    question: str
    views: list[Attributed] = []
    corrections: list[Attributed] = []
    open_points: list[str] = []
