"""What a tool declares about itself. Every rule on its use follows from that."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from pydantic import BaseModel

from engine.prompts import Block
from engine.record.tool_results import ToolResult
from engine.replay.floor import Floor
from engine.speakers.base import ToolSpec
from engine.speakers.schema import Schema

Arguments = TypeVar("Arguments", bound=BaseModel)


def always(floor: Floor) -> bool:
    return True


@dataclass(frozen=True)
class Tool(Generic[Arguments]):
    """Something that a speaker can call. It only reads.

    `run` returns a result with only a remark, or raises ValueError, to tell the model why its call failed.
    A tool that is private and reaches the web is offered to nobody, so a new one is closed until it says otherwise.
    """

    name: str
    description: Block | str
    arguments: type[Arguments]
    run: Callable[[Floor, Arguments], Awaitable[ToolResult]]
    is_offered: Callable[[Floor], bool] = always
    private: bool = True  # its results may hold what must not reach the open web
    reaches_web: bool = True  # its arguments leave for the open web
    citable: bool = False  # its results are sources, which speakers may quote
    parameters: Schema | None = None  # the JSON Schema that models are shown, if not that of `arguments`

    @cached_property
    def spec(self) -> ToolSpec:
        return ToolSpec(self.name, str(self.description), self.parameters or self.arguments.model_json_schema())
