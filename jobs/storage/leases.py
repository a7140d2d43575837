"""Leases, which give each duty of a debate one owner at a time."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

from redis.exceptions import RedisError

from jobs.storage import keys, pools
from jobs.storage.connection import Connection
from jobs.storage.duties import AT_ONCE, Duty, Lease, LeaseLost

LEASE_SECONDS = 8  # a sweep comes as it lapses, so a dead worker's debates move on well within 15
RENEW_SECONDS = 2
log = logging.getLogger(__name__)


Work = Callable[[Lease], Awaitable[float | None]]
"""Does a duty, and returns when it is next due, if ever."""


def _names(lease: Lease) -> list[str]:
    return [lease.duty.meta, keys.due(lease.duty.queue)]


def _who(lease: Lease) -> tuple[str, str, str]:
    return lease.duty.member, lease.duty.purpose, lease.token


class Leases:
    def __init__(self, url: str, patience: float) -> None:
        # Its own, so that renewals never queue behind other commands.
        self._connection = Connection(url, patience, pools.FOR_LEASES, only_scripts=True)
        self._held: dict[Lease, asyncio.Future[float | None]] = {}
        self._renewing: asyncio.Task[None] | None = None

    async def hold(self, duty: Duty, work: Work) -> bool:
        """Does the work under the duty's lease, again if it was marked meanwhile. False if another holds it."""
        lease = Lease(duty)
        names = _names(lease)
        who = _who(lease)
        marks = await self._connection.script("acquire", names, *who, LEASE_SECONDS)
        if marks < 0:
            return False
        self._renewing = self._renewing or asyncio.create_task(self._keep_renewing())
        try:
            while marks >= 0:
                self._held[lease] = asyncio.ensure_future(work(lease))
                next_at = await self._held[lease]
                marks = await self._connection.script("release", names, *who, marks, "" if next_at is None else next_at)
        except LeaseLost:
            log.info("lease lost", extra={"debate": duty.debate})
        except asyncio.CancelledError:
            await self._connection.script("release", names, *who, "", AT_ONCE)  # another worker may go on at once
            if not lease.lost:
                raise
        finally:
            del self._held[lease]
        return True

    async def confirm(self, lease: Lease) -> None:
        """Raises LeaseLost unless the lease still holds. It asks Redis only if the last renewal is overdue."""
        if time.monotonic() - lease.renewed_at > LEASE_SECONDS / 2 and await self._renew([lease]):
            raise LeaseLost

    async def _renew(self, leases: list[Lease]) -> list[Lease]:
        """Renews the leases, and returns those that are lost."""
        names = [name for lease in leases for name in _names(lease)]
        owners = [word for lease in leases for word in _who(lease)]
        asked_at = time.monotonic()
        lost = set(await self._connection.script("renew", names, LEASE_SECONDS, *owners))
        for index, lease in enumerate(leases):
            if index not in lost:
                lease.renewed_at = asked_at
        return [leases[index] for index in lost]

    async def _keep_renewing(self) -> None:
        while True:
            await asyncio.sleep(RENEW_SECONDS)
            if not self._held:
                continue
            try:
                for lease in await self._renew(list(self._held)):
                    lease.lost = lease in self._held and self._held[lease].cancel()
            except RedisError:
                log.warning("leases could not be renewed")

    async def close(self) -> None:
        if self._renewing:
            self._renewing.cancel()
        await self._connection.close()
