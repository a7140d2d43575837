"""The speakers that this deployment has, and which of them a debate may use."""

import asyncio
from dataclasses import dataclass, field

from engine.record import events as ev
from engine.record.events import Opened
from engine.record.options import Person
from engine.record.speakers import Lineup, SpeakerRef
from engine.speakers.base import Speaker
from engine.speakers.model_names import maker_of
from engine.speakers.person import PersonSpeaker
from engine.text.plain import clip, fold
from engine.text.words import Refusal
from jobs.limits.policy import Policy
from jobs.storage import keys
from jobs.storage.connection import Connection


@dataclass
class Roster:
    models: list[Speaker] = field(default_factory=list)
    others: list[Speaker] = field(default_factory=list)  # assistants and tabs

    @property
    def speakers(self) -> dict[str, Speaker]:
        return {speaker.ref.name: speaker for speaker in [*self.models, *self.others]}

    def lineup(self, opened: Opened, policy: Policy) -> Lineup:
        """The speakers that a debate may use, and those that its asker named."""
        models = [each.ref for each in self.models]
        others = [each.ref for each in self.others]
        if opened.workspace != keys.LOCAL:
            models = [ref for ref in models if not policy.models or ref.name in policy.models]
            if not policy.machine_speakers_in_chat:
                others = []
        named = [_resolve(each, [*models, *others], opened.asker) for each in opened.options.speakers]
        return Lineup(models=models, named=named, offered=[*others, PersonSpeaker(opened.asker).ref])

    def providers(self, lineup: Lineup) -> list[str]:
        """The providers that a debate's text could be sent to."""
        speakers = self.speakers
        used = [speakers[ref.name] for ref in [*lineup.models, *lineup.named] if ref.name in speakers]
        named = [(speaker.provider, str(speaker.ref).removeprefix(f"{speaker.provider}:")) for speaker in used]
        return [f"{provider} ({model})" for provider, model in dict.fromkeys(named)]

    async def warm_up(self) -> None:
        """Prepares the models, the quickest first, since any one of them can give the first take."""
        await asyncio.gather(*(each.warm_up() for each in sorted(self.models, key=lambda each: each.slow_to_load)))

    async def close(self) -> None:
        for speaker in self.speakers.values():
            await speaker.close()


def _resolve(text: str, available: list[SpeakerRef], asker: Person) -> SpeakerRef:
    """Reads NAME or NAME=ROLE, where NAME is a speaker with or without its prefix, `me`, or `person:ID|NAME`."""
    name, _, role = (piece.strip() for piece in text.partition("="))
    person_id, _, person_name = name.removeprefix("person:").partition("|")
    if fold(name) == "me":
        matches = [PersonSpeaker(asker).ref]
    elif name.startswith("person:") and person_id:
        matches = [PersonSpeaker(Person(id=person_id, name=person_name)).ref]
    else:
        matches = [ref for ref in available if name and fold(name) in _names_of(ref)]
    if len(matches) != 1:
        names = ", ".join([*(ref.name for ref in matches or available), "me"])
        raise Refusal("refusal.unknown_speaker", name=clip(name, 60), speakers=names)
    return matches[0].model_copy(update={"role": clip(role, 200)})


def _names_of(ref: SpeakerRef) -> set[str]:
    return {fold(ref.name), fold(ref.name.partition(":")[2]), fold(ref.label)}


class Families:
    """Learns from replies who made each model, which an alias does not say, and shares that among processes."""

    def __init__(self, connection: Connection, roster: Roster) -> None:
        self._command = connection.command
        self._models = {model.ref.name: model.ref for model in roster.models if not model.family_is_set}

    async def learn(self, speaker: str, reported: str) -> None:
        ref = self._models.get(speaker)
        maker = maker_of(reported)
        if ref and maker and ref.family != maker:
            ref.family = maker
            await self._command("HSET", keys.FAMILIES, speaker, maker)

    async def note(self, step: ev.StepTaken) -> None:
        for call in step.calls:
            await self.learn(step.speaker, call.model)

    async def recall(self) -> None:
        """Loads what other processes have learnt."""
        if not self._models:
            return
        makers = await self._command("HMGET", keys.FAMILIES, *self._models)
        for ref, maker in zip(self._models.values(), makers, strict=True):
            ref.family = maker or ref.family
