"""The interface to a chat platform, which is all that `jobs` knows of chat."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from engine.record.state import Debate
from jobs.audience import Channels
from jobs.history import History, Shared
from jobs.limits.rates import Rate

CARD = "card"  # the key of the channel message, which is always the first item
ARGUMENT = "argument"  # the key of the post in the thread that the debate settles
DIRECT = "direct."  # begins the key of a direct message, which ends in a colon and its reader's id
ALERT = "alert:"  # begins the key of an alert
Body = dict[str, Any]


@dataclass(frozen=True)
class Drawing:
    png: bytes
    words: str  # to stand under it: the labels that could not be drawn


@dataclass(frozen=True)
class Picture:
    """A picture inside a message, which is drawn only when it is needed."""

    digest: str  # of what it shows
    draw: Callable[[], Awaitable[Drawing]]
    body: Callable[[Drawing, str], Body]  # the message with the picture, given the id that `upload` returned


@dataclass(frozen=True)
class Page:
    """One message, and a plainer form of it for when the platform refuses the first."""

    body: Body
    plain: Body
    picture: Picture | None = None  # `body` and `plain` have words in its place


@dataclass(frozen=True)
class Item:
    """One post, rendered only when needed. A `live` one is edited as the debate changes; `user` makes it private."""

    key: str
    pages: Callable[[], list[Page]]
    live: bool = False
    user: str = ""
    name: str = ""  # of that user
    urgent: bool = False  # sent even to someone who has turned direct messages off, or is not in the channel


@dataclass(frozen=True)
class Place:
    workspace: str
    channel: str = ""
    thread: str = ""
    user: str = ""


class Uncertain(Exception):
    """The request failed in a way that does not say whether it took effect."""


class Throttled(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.bookmark = ""  # set by a `find` that got some way


class Rejected(Exception):
    """The platform will never take this message as it is. The text says why, and is shown to the asker."""


class Missing(Exception):
    """The message or thread was deleted."""


class Blocked(Exception):
    """The bot may not post there. `key` and `values` name the catalogue entry that says how to fix it."""

    def __init__(self, key: str, **values: str) -> None:
        self.key = key
        self.values = values


class Publisher(Protocol):
    """Renders and sends a debate's posts. Methods that reach the platform raise the five exceptions above."""

    replies_can_stray: bool = False  # whether a reply to a deleted thread lands in the channel
    few_direct_messages: int = 12  # more than these at once are a bulk, which gives way to all other posts

    def items(self, debate: Debate, link: str) -> Sequence[Item]: ...

    def link(self, debate: Debate, card: str) -> str: ...

    def channels(self, workspace: str) -> Channels:
        """A new `Channels` for each use, since it keeps its answers for a moment."""

    def history(self, workspace: str, channels: Channels, shared: Shared) -> History:
        """A new `History` for each use. `channels` is one that this publisher gave."""

    def rates(self, place: Place, editing: bool) -> list[Rate]:
        """The limits that a request counts against, the narrowest first."""

    async def open_thread(self, debate: Debate, card: str) -> str:
        """Opens the thread under the channel message, and returns its id. Safe to repeat."""

    async def send(self, place: Place, label: str, body: Body) -> str:
        """Posts a message that `find` can know by its label, and returns its id."""

    async def edit(self, place: Place, message: str, label: str, body: Body) -> None: ...

    async def upload(self, place: Place, png: bytes, note: Callable[[str], Awaitable[None]]) -> str:
        """Uploads a picture that nobody sees until a message shows it, and returns the file's id.

        `note` is given that id before any of the picture leaves. A platform whose messages carry their own files does
        nothing, and returns no id.
        """

    async def remove(self, place: Place, message: str) -> None:
        """Deletes one of the bot's messages or files. One that is gone already is no fault."""

    async def rename_thread(self, place: Place, name: str) -> None:
        """Renames the thread, on a platform whose threads have names."""

    async def find(self, place: Place, label: str, since: float, bookmark: str) -> str | None:
        """The id of the message with this label. None if there is none, or if the bot may not look.

        It may go on from `bookmark`, which it left in the Throttled that stopped it.
        """

    def alert(self, debate: Debate, blocked: Blocked) -> Item:
        """A private message that tells the asker why the thread is stuck, or who was not written to."""

    async def close(self) -> None: ...
