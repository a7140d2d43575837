"""The interface that a chat platform implements, as `PLATFORM` in its `platform.py`."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable

from aiohttp import web

from bot.chat.findings import Finding
from bot.settings.ids import Name
from bot.settings.settings import Settings, fault_in_key
from jobs.service import Publisher, Service

FrontEnd = Callable[[Callable[[], None]], Awaitable[None]]
"""Runs until it fails, and calls its argument once it is connected."""


class Platform(ABC):
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @abstractmethod
    def publisher(self, service: Service) -> Publisher:
        """Builds the platform's publisher. It is called once in each process, before `front_end`."""

    @abstractmethod
    def front_end(self, service: Service, app: web.Application) -> FrontEnd:
        """Builds the front end that receives the platform's requests. It may add routes to `app`."""

    @abstractmethod
    def examine(self) -> AsyncIterator[Finding]:
        """Checks the platform's set-up, for `moot doctor`."""

    async def look_up(self, name: Name) -> dict[str, str]:
        """Finds the ids that go by this name now, each with a description. Empty if the platform does not say."""
        return {}

    async def rehearse(self, channel: str) -> AsyncIterator[Finding]:
        """Tries each kind of post in a real channel, with no Redis and no model, and deletes what it made.

        It is cancelled if one finding takes too long, and must clean up then too.
        """
        yield Finding("fail", f"{type(self).__name__} has no rehearsal")

    async def is_connected(self) -> bool:
        """Whether commands and clicks can arrive right now. Asked only after its front end has connected once."""
        return True

    def keys(self) -> dict[str, str]:
        """The tokens and secrets that it uses, by their variables."""
        return {}

    def faults_in_keys(self) -> list[str]:
        return [fault for variable, key in self.keys().items() if (fault := fault_in_key(variable, key))]

    def missing_settings(self) -> str | None:
        """Says in a sentence which settings `moot serve` still needs for this platform, if any."""
        return None
