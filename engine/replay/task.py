"""What a seat is asked to do in one step."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Generic

from engine.prompts import Block
from engine.record.sections import Section
from engine.speakers.base import Exchange, ToolSpec
from engine.speakers.schema import A, Choices, read_reply
from engine.text.words import Text


@dataclass(frozen=True)
class Task(Generic[A]):
    blocks: Sequence[Block]
    kind: type[A]
    choices: Choices = field(default_factory=dict)
    repair: bool = True  # a reply that cannot be read is asked for once more
    again: bool = False  # the seat will be asked again with a prompt that begins alike, so that is worth caching
    expects_calls: bool = False  # it is likely to call tools, and so to read this whole prompt again
    cue: Text = ""  # a person is shown this and `recap` in place of the prompt
    recap: Sequence[Section] = ()
    image: str = ""
    tools: tuple[ToolSpec, ...] = ()
    may_call: bool = True
    exchanges: tuple[Exchange, ...] = ()

    def read(self, text: str) -> A:
        return read_reply(self.kind, text, self.choices)
