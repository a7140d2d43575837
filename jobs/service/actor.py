"""Who is asking, and from where."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import Self

from engine.record.options import Person
from engine.text.words import Notice
from jobs.audience import Audience, Channels, Everyone, OnePerson, Operator


async def _there_already(channel: str) -> bool:
    return True


async def _unsaid(what: Notice) -> None:
    pass


@dataclass(frozen=True)
class Actor:
    """The person behind a request, where they made it, and what the platform knows of them."""

    workspace: str
    person: Person
    channel: str = ""
    thread: str = ""  # set where no thread can be opened, so that a debate is held in place
    parent: str = ""  # the channel that `channel` is a thread of
    private_thread: bool = False
    direct: bool = False  # `channel` is their direct messages with the bot
    request: str = ""  # the platform's id for this request: a repeat of it opens no second debate
    channels: Channels = field(default_factory=Channels)
    operator: bool = False  # at the command line
    admin: bool = False  # by the platform's word
    outsider: bool = False  # from another organisation
    # Whether the bot is then in the channel. Raises a Refusal if it could not even post there.
    brings_bot: Callable[[str], Awaitable[bool]] = _there_already
    meanwhile: Callable[[Notice], Awaitable[None]] = _unsaid  # tells them what they are waiting for

    @property
    def home(self) -> str:
        """The channel whose settings hold here: a thread follows its parent."""
        return self.parent or self.channel

    @property
    def room(self) -> str:
        """The channel whose readers and standing facts apply here. A private thread is a channel of its own."""
        return self.channel if self.private_thread else self.home

    @property
    def alone(self) -> Audience:
        """The audience of an answer that only this person sees."""
        return Operator() if self.operator else OnePerson(self.channels, self.person.id, self.channel)

    @property
    def everyone(self) -> Audience:
        """The audience of a post in this channel."""
        return Everyone(self.channels, self.channel, self.room)

    def acting_in(self, workspace: str) -> Self:
        """The same person in the workspace that a button names.

        A Discord direct message is a workspace of its own, so a button there names the server that it is about.
        """
        if workspace in ("", self.workspace):
            return self
        return replace(self, workspace=workspace, channels=self.channels.of(workspace), direct=False)

    async def is_guest(self) -> bool:
        """Whether they are a guest or from another organisation. Raises Unanswered if the platform does not say."""
        return self.outsider or await self.channels.is_guest(self.person.id)
