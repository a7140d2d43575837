"""What a tool declares about itself. Every rule on its use follows from that."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import BaseModel

from engine.prompts import Block
from engine.record.tool_results import ToolResult
from engine.replay.floor import Floor

Arguments = TypeVar("Arguments", bound=BaseModel)


def always(floor: Floor) -> bool:
    return True


@dataclass(frozen=True)
class Tool(Generic[Arguments]):
    """A tool only reads. Its three facts default to the safe side, so it is closed until it says otherwise."""

    name: str
    description: Block
    arguments: type[Arguments]
    run: Callable[[Floor, Arguments], Awaitable[ToolResult]]
    is_offered: Callable[[Floor], bool] = always
    private: bool = True  # its results may hold what must not reach the open web
    reaches_web: bool = True  # its arguments leave for the open web
    citable: bool = False  # its results are sources, which speakers may quote
