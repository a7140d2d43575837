"""A process's copy of a workspace's vectors, in which it finds the debates nearest to a question."""

import asyncio
from base64 import b64decode, b64encode

import numpy as np

from jobs.storage import keys
from jobs.storage.connection import Connection

BATCH = 500


def packed(vectors: list[list[float]]) -> str:
    """Writes a debate's vectors with a byte for each number, since only their directions count."""
    rows = np.array(vectors)
    return b64encode((rows * 127 / abs(rows).max(axis=1, keepdims=True)).round().astype(np.int8).tobytes()).decode()


class _Table:
    def __init__(self, rows: dict[str, bytes], width: int) -> None:
        self._members = list(rows)
        self._matrix = np.frombuffer(b"".join(rows.values()), np.int8).reshape(len(rows), -1, width)
        self._lengths = np.sqrt(np.einsum("ijk,ijk->ij", self._matrix, self._matrix, dtype=np.float32))

    def nearest(self, vector: list[float], least: float, most: int) -> dict[str, float]:
        products = np.einsum("ijk,k->ij", self._matrix, np.array(vector, np.float32))
        cosines = (products / self._lengths).max(axis=1)
        return {self._members[row]: float(cosines[row]) for row in np.argsort(-cosines)[:most] if cosines[row] >= least}


class Vectors:
    def __init__(self, connection: Connection, workspace: str) -> None:
        self._redis = connection.redis
        self._embedded = keys.of_workspace(workspace, "embedded")  # each debate, by when its vectors were stored
        self._stored = keys.of_workspace(workspace, "vectors")
        self._rows: dict[str, bytes] = {}
        self._newest = 0.0
        self._table: _Table | None = None
        self._turn = asyncio.Lock()

    async def closeness(self, vector: list[float], least: float, most: int) -> dict[str, float]:
        """The cosines of the `most` nearest debates, from `least` up, by their members in the indexes."""
        async with self._turn:
            await self._catch_up()
            if not self._rows:
                return {}
            if self._table is None:
                self._table = await asyncio.to_thread(_Table, self._rows.copy(), len(vector))
            table = self._table
        return await asyncio.to_thread(table.nearest, vector, least, most)

    async def _catch_up(self) -> None:
        """Reads what was stored since the last time, and forgets what was erased."""
        async with self._redis.pipeline(transaction=False) as pipe:
            pipe.zrangebyscore(self._embedded, f"({self._newest:.0f}", "+inf", withscores=True)
            news, count = await pipe.zcard(self._embedded).execute()
        if not news and count == len(self._rows):
            return
        self._table = None
        await self._read([member for member, _ in news])
        self._newest = news[-1][1] if news else self._newest
        if count != len(self._rows):
            members = await self._redis.zrange(self._embedded, 0, -1)
            self._rows = {member: self._rows[member] for member in members if member in self._rows}
            await self._read([member for member in members if member not in self._rows])

    async def _read(self, members: list[str]) -> None:
        for start in range(0, len(members), BATCH):
            batch = members[start : start + BATCH]
            for member, row in zip(batch, await self._redis.hmget(self._stored, batch), strict=True):
                if row:
                    self._rows[member] = b64decode(row)
