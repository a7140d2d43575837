"""A deployment's name or an alias says nothing of who made the model. Its replies do, and every process learns it."""

from engine.record import events as ev
from engine.speakers.families import maker_of
from jobs.limits.roster import Roster
from jobs.storage import keys
from jobs.storage.connection import Connection


class Families:
    def __init__(self, connection: Connection, roster: Roster) -> None:
        self._redis = connection.redis
        self._models = {model.ref.name: model.ref for model in roster.models if not model.family_is_set}

    async def learn(self, speaker: str, reported: str) -> None:
        ref, maker = self._models.get(speaker), maker_of(reported)
        if ref and maker and ref.family != maker:
            ref.family = maker
            await self._redis.hset(keys.FAMILIES, speaker, maker)

    async def note(self, step: ev.StepTaken) -> None:
        for call in step.calls:
            await self.learn(step.speaker, call.model)

    async def recall(self) -> None:
        """Takes up what other processes have learnt."""
        if not self._models:
            return
        for speaker, maker in (await self._redis.hgetall(keys.FAMILIES)).items():
            if speaker in self._models:
                self._models[speaker].family = maker
