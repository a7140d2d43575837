"""Who is asking, and from where."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from engine.record.options import Person


async def _nowhere_else(channel: str) -> bool:
    return False


@dataclass(frozen=True)
class Actor:
    workspace: str
    person: Person
    channel: str = ""
    thread: str = ""  # set where no thread can be opened, so that a debate is held in place
    parent: str = ""  # the channel that `channel` is a thread of
    request: str = ""  # the platform's id for this request: a repeat of it opens no second debate
    sees_elsewhere: Callable[[str], Awaitable[bool]] = _nowhere_else
    operator: bool = False  # at the command line

    async def sees(self, channel: str) -> bool:
        return channel == self.channel or await self.sees_elsewhere(channel)
