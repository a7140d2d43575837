"""The one rule of who sees what: nobody learns through Moot what they could not see where it was said.

It is asked at the moment of use, so an `Audience` is made for one request, post or prompt, and is never kept.
"""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from engine.record.erasure import without_what_was_drawn
from engine.record.options import Person
from engine.record.standing_facts import EVERYWHERE
from engine.record.state import Debate
from engine.text.words import Refusal, Value

T = TypeVar("T")
FRESH_SECONDS = 2


class Unanswered(Refusal):
    """The platform did not say who can see a channel, or who someone is."""

    def __init__(self, key: str = "refusal.sight_unknown", /, **values: Value) -> None:
        super().__init__(key, **values)


class Channels:
    """What a platform can say of a workspace's channels and people. Its methods may raise Unanswered.

    These are the answers where there is no platform, as in the terminal.
    """

    def __init__(self) -> None:
        self._asked: dict[Hashable, tuple[float, asyncio.Future[Any]]] = {}

    def of(self, workspace: str) -> "Channels":
        """The same for another of the platform's workspaces."""
        return Channels()

    async def name(self, channel: str) -> str:
        return channel

    async def room_of(self, channel: str) -> str:
        """The channel whose readers it has: for a public thread, its parent."""
        return channel

    async def is_public(self, channel: str) -> bool:
        """Whether every full member of the workspace can read it."""
        return False

    async def has_only_members(self, channel: str) -> bool:
        """Whether it is free of guests and other organisations."""
        return False

    async def is_reader(self, person: str, channel: str, *, likely: bool = False) -> bool:
        """Whether they can read it. `likely` says that they are expected to be in it, which may save a request."""
        return False

    async def is_guest(self, person: str) -> bool:
        return False

    async def is_full_member(self, person: str) -> bool:
        """Whether they belong to this very workspace, and so can read its public channels."""
        return not await self.is_guest(person)

    async def shows_replies(self, channel: str) -> bool:
        """Whether the bot gets the replies in its threads, with no mention."""
        return False

    async def readers_among(self, group: Person, channel: str) -> list[Person]:
        """The group's people who can read it, without bots. Raises a Refusal if they cannot be listed."""
        raise Refusal("refusal.group_unlisted", group=str(group))

    async def _once(self, question: Hashable, ask: Callable[[], Awaitable[T]]) -> T:
        """Those who ask this object the same within a moment share one request."""
        if question not in self._asked or self._asked[question][0] < time.monotonic():
            asking = asyncio.ensure_future(ask())
            asking.add_done_callback(lambda done: done.cancelled() or done.exception())  # its askers may have left
            self._asked[question] = (time.monotonic() + FRESH_SECONDS, asking)
        answer: T = await asyncio.shield(self._asked[question][1])
        return answer


class _Silent(Channels):
    async def is_guest(self, person: str) -> bool:
        return True


@dataclass(frozen=True)
class Audience(ABC):
    """Those who will read something. A place is a channel, or EVERYWHERE for the workspace's standing facts."""

    channels: Channels = field(default_factory=Channels)

    @abstractmethod
    async def sees(self, place: str) -> bool:
        """Raises Unanswered if the platform does not say."""

    async def surely_sees(self, *places: str) -> bool:
        """Where the platform does not say, the answer is no."""
        try:
            return not await self.blind_to(places)
        except Unanswered:
            return False

    def unaided(self) -> "Audience":
        """The same audience, which sees only what it does without a word from the platform."""
        return replace(self, channels=_Silent())

    async def blind_to(self, places: Iterable[str]) -> list[str]:
        return [place for place in sorted(places) if not await self.sees(place)]

    async def view_of(self, debate: Debate) -> Debate:
        """A debate in a channel that they see, less what its models wrote after reading what they may not."""
        hidden = await self.blind_to(debate.places)
        return without_what_was_drawn(debate, hidden) if hidden else debate


class Operator(Audience):
    """Whoever has the command line has Redis too."""

    async def sees(self, place: str) -> bool:
        return True


class AnyMember(Audience):
    """A full member of the workspace, of whom nothing else is known."""

    async def sees(self, place: str) -> bool:
        return place == EVERYWHERE or await self.channels.is_public(place)


@dataclass(frozen=True)
class Everyone(Audience):
    """All who can read a channel. With a guest or another organisation among them, they see that channel alone."""

    channel: str = ""
    room: str = ""  # as `Channels.room_of` gives it

    async def sees(self, place: str) -> bool:
        if place in (self.channel, self.room):
            return True
        if place != EVERYWHERE and await self.channels.room_of(place) == self.room:
            return True
        return await self.channels.has_only_members(self.channel) and await AnyMember(self.channels).sees(place)


@dataclass(frozen=True)
class OnePerson(Audience):
    person: str = ""
    here: str | None = None  # where they are acting from
    expected: bool = False  # to be in the channels that are asked about

    async def sees(self, place: str) -> bool:
        if place == EVERYWHERE:
            return await self.channels.is_full_member(self.person)
        return place == self.here or await self.channels.is_reader(self.person, place, likely=self.expected)
