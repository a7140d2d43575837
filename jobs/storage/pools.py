"""Pools of connections to Redis. Each is bounded, and follows its address to a new primary."""

import asyncio
import builtins
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, TypeVar, cast

import hiredis
import redis
import redis.asyncio
from redis.asyncio.client import Pipeline
from redis.asyncio.retry import Retry as AsyncRetry
from redis.backoff import ConstantBackoff, NoBackoff
from redis.exceptions import ConnectionError, ReadOnlyError, ResponseError, TimeoutError
from redis.retry import Retry

RETRY_SECONDS = 0.25
LAST_TRY_SECONDS = 2  # that a try still gets when patience has run out
CONNECTIONS = 40  # of one process, unless it is told otherwise
FOR_LEASES = 1
FOR_ENQUEUEING = 1
FOR_DEQUEUEING = 1
FOR_RQ = 2  # its records of a worker's jobs; it takes a second connection while it watches a key
SET_ASIDE = FOR_LEASES + FOR_ENQUEUEING + FOR_DEQUEUEING + FOR_RQ
TRY_SECONDS = 10  # after which a silent connection is given up for a new one
_SOCKETS: dict[str, Any] = {"protocol": 2, "socket_connect_timeout": 2}
T = TypeVar("T")
Words = tuple[str | float, ...]  # of one command


def _demoted(error: ResponseError) -> bool:
    """Whether the error says that the server is no longer the primary.

    Redis 6.2 wraps a script's error in one of its own. A blocked read is ended with UNBLOCKED.
    """
    return isinstance(error, ReadOnlyError) or bool(re.search(r"-READONLY |^UNBLOCKED |^Link with MASTER", str(error)))


@asynccontextmanager
async def _within(patience: float) -> AsyncIterator[None]:
    """Limits a command by the clock. redis-py counts tries, and a frozen Redis lets each of them time out."""
    seconds = patience + LAST_TRY_SECONDS
    try:
        async with asyncio.timeout(seconds if patience else None):
            yield
    except builtins.TimeoutError:
        raise TimeoutError(f"It gave no answer in {seconds:g} seconds.") from None


class _TimedRetry(AsyncRetry):
    """Limits each try as a whole. A socket's own limit costs a task for each write, and a timer for each answer."""

    async def call_with_retry(self, do: Callable[[], Awaitable[T]], *args: Any, **kwargs: Any) -> T:
        async def one_try() -> T:
            try:
                async with asyncio.timeout(TRY_SECONDS):
                    return await do()
            except builtins.TimeoutError:
                raise TimeoutError(f"It gave no answer in {TRY_SECONDS} seconds.") from None

        return await super().call_with_retry(one_try, *args, **kwargs)


class _Pipeline(Pipeline):
    patience: float

    async def execute(self, raise_on_error: bool = True) -> list[Any]:
        async with _within(self.patience):
            return await super().execute(raise_on_error)


class _Client(redis.asyncio.Redis):
    patience: float

    async def execute_command(self, *args: Any, **options: Any) -> Any:
        async with _within(self.patience):
            return await super().execute_command(*args, **options)  # type: ignore[no-untyped-call]

    def pipeline(self, transaction: bool = True, shard_hint: str | None = None) -> Pipeline:
        pipeline = _Pipeline(self.connection_pool, self.response_callbacks, transaction, shard_hint)
        pipeline.patience = self.patience
        return pipeline


class Trips:
    """Sends many commands in one round trip, one trip at a time, for a third of the CPU that a pipeline takes.

    It keeps its connection between trips, unless the client's other commands would then have none.
    """

    def __init__(self, client: redis.asyncio.Redis, patience: float, *, keeps_connection: bool) -> None:
        self._pool = client.connection_pool
        self._patience = patience
        self._keeps_connection = keeps_connection
        self._connection: Any = None

    async def send(self, commands: Sequence[Words]) -> list[Any]:
        """Returns each command's bare answer, or its error."""
        async with _within(self._patience):
            connection = self._connection = self._connection or await self._pool.get_connection()
            try:
                exchange = partial(self._exchange, commands)
                answers: list[Any] = await connection.retry.call_with_retry(exchange, lambda _: connection.disconnect())
            finally:
                if not self._keeps_connection:
                    self._connection = None
                    await self._pool.release(connection)
        return answers

    async def _exchange(self, commands: Sequence[Words]) -> list[Any]:
        connection = self._connection
        if connection.should_reconnect():
            await connection.disconnect()
        await connection.send_packed_command(b"".join(map(_packed, commands)))
        answers = []
        for _ in commands:
            try:
                answers.append(await connection.read_response())
            except ResponseError as error:
                answers.append(error)
        return answers


def _packed(words: Words) -> bytes:
    encoded: Any = tuple([each.encode(errors="replace") if isinstance(each, str) else each for each in words])
    return cast(bytes, hiredis.pack_command(encoded))


def async_client(url: str, size: int, patience: float) -> redis.asyncio.Redis:
    """A client whose commands are retried for `patience` seconds. With none, each has one try, and may block."""
    pool = redis.asyncio.BlockingConnectionPool.from_url(
        url,
        max_connections=size,
        timeout=None,
        decode_responses=True,
        encoding_errors="replace",  # bad bytes in one journal must not fail the calls that share its round trip
        socket_timeout=None,
        retry=_TimedRetry(ConstantBackoff(RETRY_SECONDS), int(patience / RETRY_SECONDS)),
        retry_on_error=[ConnectionError, TimeoutError],
        **_SOCKETS,
    )

    class Following(pool.connection_class):  # type: ignore[name-defined, misc]  # the URL's scheme chooses it
        async def read_response(self, *args: Any, **kwargs: Any) -> Any:
            try:
                return await super().read_response(*args, **kwargs)
            except ResponseError as error:
                if not _demoted(error):
                    raise
                # The others lead to the same server, and one that only reads would never find out.
                await pool.update_active_connections_for_reconnect()
                await pool.disconnect(inuse_connections=False)
                await self.disconnect()
                raise ConnectionError(str(error)) from error

    pool.connection_class = Following
    client = cast(_Client, _Client.from_pool(pool))
    client.patience = patience
    return client


def rq_client(url: str, size: int) -> redis.Redis:
    """A synchronous client for RQ, which retries once: the sweep makes up for a lost job, and a lease for a double."""
    pool = redis.BlockingConnectionPool.from_url(
        url,
        max_connections=size,
        socket_timeout=TRY_SECONDS,
        retry=Retry(NoBackoff(), 1, (ConnectionError,)),
        **_SOCKETS,
    )

    class Following(pool.connection_class):  # type: ignore[name-defined, misc]
        def read_response(self, *args: Any, **kwargs: Any) -> Any:
            try:
                return super().read_response(*args, **kwargs)
            except ResponseError as error:
                if not _demoted(error):
                    raise
                self.disconnect()
                raise ConnectionError(str(error)) from error

    pool.connection_class = Following
    return redis.Redis.from_pool(pool)
