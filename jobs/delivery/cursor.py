"""The record of which of a debate's messages have been posted."""

import hashlib
from enum import Enum, auto

from pydantic import BaseModel
from pydantic_core import to_json

from engine import clock
from engine.record.events import Opened
from engine.record.state import Debate
from jobs.delivery.publisher import CARD
from jobs.storage import deletion, duties, keys, rewrites, threads
from jobs.storage.connection import Connection
from jobs.storage.duties import Duty, Lease, LeaseLost
from jobs.storage.leases import LEASE_SECONDS

THREAD = "thread"  # its id is the thread's, and its digest that of the question which the thread is named after
ERASURE = "erasure"  # its id is the key of the last erasure that the posts have caught up with
FRONT_END = "aside:"  # before the id of something that a front end posted about the debate, such as an export
PICTURE = "picture:"  # before the key of a message; its id is that of the file that was uploaded for the message
STRAY = "stray:"  # before the label of a reply that may have landed in the channel, because its thread was gone


def page_key(item: str, number: int) -> str:
    return f"{item}/{number}"


def item_of(key: str) -> str:
    return key.rpartition("/")[0]


FIRST_PAGE_OF_CARD = page_key(CARD, 0)


class State(Enum):
    UNSENT = auto()
    SENDING = auto()  # a request was begun, and its fate is unknown
    POSTED = auto()
    SKIPPED = auto()  # refused for good


class Posted(BaseModel):
    """What is stored of one message."""

    id: str = ""
    digest: str = ""  # of what it shows; empty when that is not known
    picture: str = ""  # the digest of the picture that it shows
    last: bool = False  # the final page of its post
    skipped: bool = False
    refusal: str = ""  # why it was skipped
    since: float = 0  # when the first request was begun
    tries: int = 0
    bookmark: str = ""  # how far looking for it has got
    send_at: float = 0  # a channel message's place in the line for posts
    edit_at: float = 0  # its place in the line for edits
    booked: float = 0  # when it got either place
    put_off: float = 0  # when it last had its turn in a bulk of direct messages, and failed
    copy_number: int = 0  # raised when a deleted message is posted anew, so that its label is new too
    stale: bool = False  # it may show something that was erased
    channel: str = ""  # where it is, if not with the debate

    @property
    def state(self) -> State:
        if self.id:
            return State.POSTED
        if self.skipped:
            return State.SKIPPED
        if self.since:
            return State.SENDING
        return State.UNSENT

    @property
    def settled(self) -> bool:
        return bool(self.id or self.skipped)


_NOTHING = Posted()


class Cursor:
    """A debate's `Posted` entries by key, for the holder of its delivery lease."""

    def __init__(self, connection: Connection, debate: Debate, lease: Lease, entries: dict[str, Posted]) -> None:
        self._connection = connection
        self._lease = lease
        self.entries = entries
        self._debate = debate
        self._key = keys.of_debate(debate.workspace, debate.id, "posted")

    @classmethod
    async def read(cls, connection: Connection, debate: Debate, lease: Lease) -> "Cursor":
        stored = await connection.script("read", [keys.of_debate(debate.workspace, debate.id, "posted")])
        entries = dict(zip(stored[::2], map(Posted.model_validate_json, stored[1::2]), strict=True))
        for entry in entries.values():
            if entry.booked > clock.now() + 1:  # the clock has stepped back since
                entry.send_at = entry.edit_at = 0
        return cls(connection, debate, lease, entries)

    def __getitem__(self, key: str) -> Posted:
        return self.entries.get(key, _NOTHING)

    @property
    def card(self) -> Posted:
        return self[FIRST_PAGE_OF_CARD]

    def is_complete(self, item: str) -> bool:
        """Whether every page of the item is posted or skipped."""
        number = 0
        while (entry := self[page_key(item, number)]).settled:
            if entry.last:
                return True
            number += 1
        return False

    def label(self, key: str) -> str:
        """The mark that a message carries on the platform, by which it can be found."""
        if key.startswith(STRAY):
            return item_of(key).removeprefix(STRAY)
        copy = f"{key}#{self[key].copy_number}"
        if self._debate.opened.parent:  # opened anew after a deletion it has its old id, and Discord drops repeats
            copy += self._debate.opened.seed
        return f"{self._debate.id}-{hashlib.sha256(copy.encode()).hexdigest()[:8]}"

    async def note_strays(self, replies: list[str]) -> None:
        """Notes which of a lost thread's replies are of unknown fate, to be looked for in the channel."""
        strays = {}
        for key in replies:
            if self[key].state is State.SENDING:
                stray = Posted(since=self[key].since, channel=self._debate.opened.channel)
                strays[page_key(STRAY + self.label(key), 0)] = stray
        await self.write(strays)

    async def forget(self, gone: list[str]) -> None:
        """Makes these messages unsent again, under new labels."""
        await self.write({key: Posted(copy_number=self[key].copy_number + 1) for key in gone})

    async def write(self, changes: dict[str, Posted]) -> None:
        """Stores these entries and updates the thread index. Raises LeaseLost if another owns the delivery now."""
        before = self._thread_ids()
        self.entries |= changes  # first, because the write reaches Redis even if its caller is cancelled
        indexing = to_json(threads.update(self._debate, before, self._thread_ids())).decode()
        pairs = [word for key, entry in changes.items() for word in (key, entry.model_dump_json(exclude_defaults=True))]
        names = [self._lease.duty.meta, self._key]
        arguments = [self._lease.token, str(LEASE_SECONDS), indexing, *pairs]
        patience = self._connection.patience  # short in a front end, where the asker waits for the channel message
        if not await self._connection.patient_script("cursor", names, *arguments, seconds=patience):
            raise LeaseLost

    def _thread_ids(self) -> set[str]:
        card = threads.UNCONFIRMED if self.card.state is State.SENDING else self.card.id
        return {card, self[THREAD].id}


async def card_of(connection: Connection, debate: Debate) -> Posted:
    """What is stored of the debate's channel message."""
    raw = await connection.redis.hget(keys.of_debate(debate.workspace, debate.id, "posted"), FIRST_PAGE_OF_CARD)
    return Posted.model_validate_json(raw) if raw else _NOTHING


async def note_front_end_post(connection: Connection, debate: Debate, channel: str, message: str) -> None:
    """Notes a post that delivery did not make, so that an erasure takes it down too."""
    entry = Posted(id=message, channel=channel).model_dump_json(exclude_defaults=True)
    posted = keys.of_debate(debate.workspace, debate.id, "posted")
    await connection.redis.hset(posted, page_key(FRONT_END + message, 0), entry)


async def take_down_front_end_post(connection: Connection, debate: Debate, channel: str, message: str) -> Duty:
    """Leaves a noted post for a worker to remove, and returns that duty.

    The post moves to an empty, deleted debate of its own, since its own debate's keys may be deleted at any moment.
    """
    workspace = debate.workspace
    empty = Debate(Opened(workspace=workspace, channel=channel, question=""))
    key = page_key(FRONT_END + message, 0)
    commands = [
        ["HDEL", keys.of_debate(workspace, debate.id, "posted"), key],
        ["HSET", keys.of_debate(workspace, empty.id, "posted"), key, Posted(id=message).model_dump_json()],
        *deletion.left_for_its_posts(empty),
    ]
    await rewrites.run(connection, workspace, "", [], commands)
    return duties.duty(empty, "deliver")
