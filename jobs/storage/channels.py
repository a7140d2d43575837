"""What a workspace keeps for its channels: their settings, and standing facts."""

from collections.abc import Callable, Sequence

from pydantic import BaseModel, TypeAdapter
from redis.asyncio.client import Pipeline

from engine.record.standing_facts import EVERYWHERE, StandingFact
from engine.record.state import Debate
from jobs.storage import keys
from jobs.storage.connection import Connection

Facts = dict[str, list[StandingFact]]
"""By channel."""
_FACTS = TypeAdapter(list[StandingFact])


class ChannelSettings(BaseModel):
    default_mode: str = ""  # empty: a question waits for a mode
    modes: list[str] = []  # empty: all
    others_pick: bool = True
    listening: bool = True
    search: bool = False  # in every mode
    history: bool = False  # every debate searches earlier messages

    def allows(self, mode: str) -> bool:
        return not self.modes or mode in self.modes


class ChannelStore:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection.redis
        self._command = connection.command

    async def settings(self, workspace: str, channel: str) -> ChannelSettings:
        stored = await self._command("HGET", keys.of_workspace(workspace, "settings"), channel)
        return ChannelSettings.model_validate_json(stored or "{}")

    async def all_settings(self, workspace: str) -> dict[str, ChannelSettings]:
        stored = await self._redis.hgetall(keys.of_workspace(workspace, "settings"))
        return {channel: ChannelSettings.model_validate_json(each) for channel, each in stored.items()}

    async def keep_settings(self, workspace: str, channel: str, settings: ChannelSettings) -> None:
        await self._redis.sadd(keys.WORKSPACES, workspace)
        await self._redis.hset(keys.of_workspace(workspace, "settings"), channel, settings.model_dump_json())

    async def facts(self, workspace: str, channels: Sequence[str]) -> Facts:
        return _read_facts(channels, await self._command("HMGET", keys.of_workspace(workspace, "facts"), *channels))

    async def facts_of(self, debate: Debate) -> list[StandingFact]:
        """The standing facts that the debate refers to, except those that were changed or removed since."""
        if not debate.recalled.facts:
            return []
        places = list(dict.fromkeys([EVERYWHERE, debate.opened.home, debate.opened.room]))
        kept = await self.facts(debate.workspace, places)
        found = {(fact.id, fact.revision): fact for place in places for fact in kept[place]}
        return [found[ref.id, ref.revision] for ref in debate.recalled.facts if (ref.id, ref.revision) in found]

    async def all_facts(self, workspace: str) -> Facts:
        stored = await self._redis.hgetall(keys.of_workspace(workspace, "facts"))
        return {channel: _FACTS.validate_json(each) for channel, each in stored.items()}

    async def change_facts(self, workspace: str, channels: Sequence[str], change: Callable[[Facts], None]) -> None:
        """Lets `change` alter the facts in place, and stores them. It is called again after a concurrent change."""
        key = keys.of_workspace(workspace, "facts")

        async def attempt(pipe: Pipeline) -> None:
            facts = _read_facts(channels, await pipe.hmget(key, channels))
            change(facts)
            pipe.multi()
            pipe.sadd(keys.WORKSPACES, workspace)
            for channel, kept in facts.items():
                if kept:
                    pipe.hset(key, channel, _FACTS.dump_json(kept))
                else:
                    pipe.hdel(key, channel)

        await self._redis.transaction(attempt, key)

    async def restore(self, workspace: str, settings: dict[str, ChannelSettings], facts: Facts) -> None:
        """Imports settings and facts. Nothing is overwritten."""
        async with self._redis.pipeline() as pipe:
            for channel, each in settings.items():
                pipe.hsetnx(keys.of_workspace(workspace, "settings"), channel, each.model_dump_json())
            for channel, kept in facts.items():
                pipe.hsetnx(keys.of_workspace(workspace, "facts"), channel, _FACTS.dump_json(kept))
            await pipe.execute()


def _read_facts(channels: Sequence[str], stored: Sequence[bytes | str | None]) -> Facts:
    return {channel: _FACTS.validate_json(each or "[]") for channel, each in zip(channels, stored, strict=True)}
