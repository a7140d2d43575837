"""Who is asking, and from where."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from engine.record.options import Person
from engine.text.words import Notice, Refusal
from jobs.delivery.publisher import Throttled, Uncertain


class Channels:
    """What a platform can say of its channels. Where it cannot say, the answer is no."""

    async def name(self, channel: str) -> str:
        return channel

    async def is_public(self, channel: str) -> bool:
        """Whether every full member of the workspace can read it."""
        return False

    async def has_only_members(self, channel: str) -> bool:
        """Whether it is free of guests and other organisations."""
        return False

    async def shows_replies(self, channel: str) -> bool:
        """Whether the bot gets the replies in its threads, with no mention."""
        return False

    async def readers_among(self, group: Person, channel: str) -> list[Person]:
        """The group's people who can read it, without bots. Raises a Refusal if they cannot be listed."""
        raise Refusal("refusal.group_unlisted", group=str(group))


async def _nowhere_else(channel: str) -> bool:
    return False


async def _there_already(channel: str) -> bool:
    return True


async def _unsaid(what: Notice) -> None:
    pass


class SightUnknown(Refusal):
    """The platform did not say who can see a channel."""


@dataclass(frozen=True)
class Actor:
    workspace: str
    person: Person
    channel: str = ""
    thread: str = ""  # set where no thread can be opened, so that a debate is held in place
    parent: str = ""  # the channel that `channel` is a thread of
    request: str = ""  # the platform's id for this request: a repeat of it opens no second debate
    channels: Channels = field(default_factory=Channels)
    sees_elsewhere: Callable[[str], Awaitable[bool]] = _nowhere_else
    operator: bool = False  # at the command line
    outsider: bool = False  # from another organisation
    # Whether the bot is then in the channel. Raises a Refusal if it could not even post there.
    brings_bot: Callable[[str], Awaitable[bool]] = _there_already
    meanwhile: Callable[[Notice], Awaitable[None]] = _unsaid  # tells them what they are waiting for

    @property
    def home(self) -> str:
        """The channel whose settings and standing facts hold here: a thread follows its parent."""
        return self.parent or self.channel

    async def sees(self, channel: str) -> bool:
        try:
            return channel == self.channel or await self.sees_elsewhere(channel)
        except (Throttled, Uncertain) as error:
            raise SightUnknown("refusal.sight_unknown") from error
