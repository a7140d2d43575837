"""Connections to Redis, and the scripts that run in it."""

from importlib.resources import files
from typing import Any

import redis.asyncio
from redis.asyncio.retry import Retry
from redis.backoff import ConstantBackoff
from redis.exceptions import ConnectionError, TimeoutError

RETRY_SECONDS = 0.25


class Connection:
    """Commands are retried for `patience` seconds, so every write that goes through here must be safe to repeat."""

    def __init__(self, url: str, patience: float = 5) -> None:
        self.url = url
        pool = redis.asyncio.BlockingConnectionPool.from_url(
            url,
            max_connections=32,
            timeout=None,
            decode_responses=True,
            protocol=2,
            socket_timeout=10,
            socket_connect_timeout=2,
            retry=Retry(ConstantBackoff(RETRY_SECONDS), int(patience / RETRY_SECONDS)),
            retry_on_error=[ConnectionError, TimeoutError],
        )
        self.redis: Any = redis.asyncio.Redis.from_pool(pool)
        self._scripts: dict[str, Any] = {}

    async def script(self, name: str, keys: list[str], *args: str | float) -> Any:
        """Runs lua/NAME.lua, in which `now` is the server's time: the one clock that all processes share."""
        if name not in self._scripts:
            clock = "local time = redis.call('TIME')\nlocal now = time[1] + time[2] / 1e6\n"
            source = (files("jobs") / "lua" / f"{name}.lua").read_text("utf-8")
            self._scripts[name] = self.redis.register_script(clock + source)
        return await self._scripts[name](keys, args)

    async def close(self) -> None:
        await self.redis.aclose()
