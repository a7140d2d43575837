"""Decides who may see what: nobody learns through Moot what they could not see where it was said.

The rule is asked at the moment of use, so an `Audience` is made for one request, post or prompt, and is never kept.
"""

import asyncio
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from engine.record.erasure import without_what_was_drawn
from engine.record.options import Person
from engine.record.standing_facts import EVERYWHERE
from engine.record.state import Debate
from engine.text.words import Notice, Refusal, Value, notice

T = TypeVar("T")
FRESH_SECONDS = 2
FEW = 2  # channels or people. About more, the platform is asked in bulk.


class Unanswered(Refusal):
    """The platform did not say who can see a channel, or who someone is."""

    def __init__(self, key: str = "refusal.sight_unknown", /, **values: Value) -> None:
        super().__init__(key, **values)


class Channels:
    """Answers questions about a workspace's channels and people. Its methods may raise Unanswered.

    Each platform subclasses it. This class gives the answers for the terminal, which has no platform.
    """

    def __init__(self) -> None:
        self._asked: dict[Hashable, tuple[float, asyncio.Future[Any]]] = {}
        self._subjects: defaultdict[str, set[str]] = defaultdict(set)

    def of(self, workspace: str) -> "Channels":
        """The `Channels` of another workspace on the same platform."""
        return Channels()

    async def name(self, channel: str) -> str:
        return channel

    async def room_of(self, channel: str) -> str:
        """The channel that decides who can read this one: a public thread's parent, or else the channel itself."""
        return channel

    async def is_public(self, channel: str) -> bool:
        """Whether every full member of the workspace can read it."""
        return False

    async def has_only_members(self, channel: str) -> bool:
        """Whether the channel has no guests and nobody from another organisation."""
        return False

    async def is_reader(self, person: str, channel: str, *, likely: bool = False) -> bool:
        """Whether the person can read the channel. `likely` says that they probably can, which may save a request."""
        return False

    async def is_guest(self, person: str) -> bool:
        return False

    async def is_full_member(self, person: str) -> bool:
        """Whether the person is a full member of this workspace, and so can read its public channels."""
        return not await self.is_guest(person)

    async def shows_replies(self, channel: str) -> bool:
        """Whether the bot receives replies in the channel's threads without being mentioned."""
        return False

    async def joined(self) -> dict[str, str]:
        """The channels that the bot is in, with their names."""
        return {}

    def why_no_history(self, channel: str) -> Notice | None:
        """Why a debate in this channel cannot search earlier messages, as far as is known without a request."""
        return notice("history.chat_only")

    async def human_reader(self, person: str, channel: str) -> Person | None:
        """The person with their language and time zone, where known. None for a bot, or one who cannot read it."""
        return None

    async def readers_among(self, group: Person, channel: str) -> list[Person]:
        """The people in a group who can read the channel, without bots. Raises a Refusal if they cannot be listed."""
        raise Refusal("refusal.group_unlisted", group=str(group))

    async def _once(self, question: Hashable, ask: Callable[[], Awaitable[T]]) -> T:
        """Calls `ask`, or shares the answer if the same question was asked within FRESH_SECONDS."""
        if question not in self._asked or self._asked[question][0] < time.monotonic():
            asking = asyncio.ensure_future(ask())
            asking.add_done_callback(lambda done: done.cancelled() or done.exception())  # its askers may have left
            self._asked[question] = (time.monotonic() + FRESH_SECONDS, asking)
        answer: T = await asyncio.shield(self._asked[question][1])
        return answer

    async def _many(self, kind: str, subject: str) -> frozenset[str]:
        """Notes a question about a channel or person. Returns all of that kind so far, or none if they are few."""
        self._subjects[kind].add(subject)
        await asyncio.sleep(0)  # so that the questions which are asked together are all counted
        return frozenset(self._subjects[kind] if len(self._subjects[kind]) > FEW else ())


class _Silent(Channels):
    """Gives the most restrictive answers, without asking any platform."""

    async def is_guest(self, person: str) -> bool:
        return True


@dataclass(frozen=True)
class Audience(ABC):
    """The people who will read something. A place is a channel, or EVERYWHERE for the workspace's standing facts."""

    channels: Channels = field(default_factory=Channels)

    @abstractmethod
    async def sees(self, place: str) -> bool:
        """Whether they may see what was said in a place. Raises Unanswered if the platform does not say."""

    async def surely_sees(self, *places: str) -> bool:
        """Whether they may see all these places. False if the platform does not say."""
        try:
            return not await self.blind_to(places)
        except Unanswered:
            return False

    def unaided(self) -> "Audience":
        """The same audience, limited to what it is known to see without asking the platform."""
        return replace(self, channels=_Silent())

    async def blind_to(self, places: Iterable[str]) -> list[str]:
        """The places that they may not see."""
        asked = sorted(places)
        answers = await asyncio.gather(*map(self.sees, asked))
        return [place for place, seen in zip(asked, answers, strict=True) if not seen]

    async def view_of(self, debate: Debate) -> Debate:
        """The debate without what its models wrote after reading something that this audience may not see."""
        hidden = await self.blind_to(debate.places)
        return without_what_was_drawn(debate, hidden) if hidden else debate


class Operator(Audience):
    """The person at the command line, who sees everything because they can read Redis anyway."""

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
        if place == EVERYWHERE:
            return await self.channels.has_only_members(self.channel)
        room, public, only_members = await asyncio.gather(
            self.channels.room_of(place),
            self.channels.is_public(place),
            self.channels.has_only_members(self.channel),
            return_exceptions=True,  # an answer that is not needed may be missing
        )
        return _given(room) == self.room or (_given(only_members) and _given(public))


def _given(answer: T | BaseException) -> T:
    if isinstance(answer, BaseException):
        raise answer
    return answer


@dataclass(frozen=True)
class OnePerson(Audience):
    """One person, who sees the channels that they can read."""

    person: str = ""
    here: str | None = None  # where they are acting from
    expected: bool = False  # to be in the channels that are asked about

    async def sees(self, place: str) -> bool:
        if place == EVERYWHERE:
            return await self.channels.is_full_member(self.person)
        return place == self.here or await self.channels.is_reader(self.person, place, likely=self.expected)
