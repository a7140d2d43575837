"""What has been posted of a debate."""

from pydantic import BaseModel

from engine.record.state import Debate
from jobs.delivery.publisher import CARD
from jobs.scheduling.leases import LEASE_SECONDS, Lease, LeaseLost
from jobs.storage import keys
from jobs.storage.connection import Connection


class Posted(BaseModel):
    """With neither an `id` nor `skipped`, a post was begun at `since` and its fate is unknown."""

    id: str = ""
    digest: str = ""
    last: bool = False  # the final page of its post
    skipped: bool = False
    since: float = 0
    tries: int = 0
    edit_at: float = 0  # its place in the line for edits
    copy_number: int = 0  # raised when a deleted message is posted anew, so that its label is new too

    @property
    def settled(self) -> bool:
        return bool(self.id or self.skipped)


_NOTHING = Posted()


class Cursor:
    def __init__(self, connection: Connection, debate: Debate, lease: Lease, entries: dict[str, Posted]) -> None:
        self._connection, self._lease, self.entries = connection, lease, entries
        self._key = keys.of_debate(debate.workspace, debate.id, "posted")

    @classmethod
    async def read(cls, connection: Connection, debate: Debate, lease: Lease) -> "Cursor":
        stored = await connection.script("read", [keys.of_debate(debate.workspace, debate.id, "posted")])
        entries = dict(zip(stored[::2], map(Posted.model_validate_json, stored[1::2]), strict=True))
        return cls(connection, debate, lease, entries)

    def __getitem__(self, key: str) -> Posted:
        return self.entries.get(key, _NOTHING)

    async def write(self, changes: dict[str, Posted]) -> None:
        """Raises LeaseLost for a worker that no longer owns the delivery."""
        pairs = [word for key, entry in changes.items() for word in (key, entry.model_dump_json(exclude_defaults=True))]
        names = [self._lease.duty.meta, self._key]
        if not await self._connection.script("cursor", names, self._lease.token, LEASE_SECONDS, *pairs):
            raise LeaseLost
        self.entries |= changes


async def card_of(connection: Connection, debate: Debate) -> str:
    """The id of the debate's channel message, or nothing."""
    raw = await connection.redis.hget(keys.of_debate(debate.workspace, debate.id, "posted"), f"{CARD}/0")
    return Posted.model_validate_json(raw).id if raw else ""
