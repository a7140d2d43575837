"""Has a model that can see write out each image, once. The speakers read only what it wrote."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import field_validator

from engine.prompts import Block, prompt
from engine.record.sources import Material, digest_of, transcription_step
from engine.replay.floor import Floor, Seat
from engine.replay.stage import at_once
from engine.speakers.schema import Prose
from engine.text.secrets import redact
from engine.text.words import notice


class Transcription(Prose):
    @field_validator("text")
    @classmethod
    def _without_secrets(cls, text: str) -> str:
        return redact(text)[0]


async def transcribed(floor: Floor, sources: Sequence[Material]) -> list[Material]:
    """The sources, with each image's transcription in its place. One that could not be made leaves a notice."""
    images = [source for source in sources if source.origin == "image"]
    if not images:
        return list(sources)
    lineup = floor.plan.lineup
    seer = next((model for model in lineup.models if model.sees), None)
    if seer is None:
        floor.notices.append(notice("material.unseen", name=[image.title for image in images]))
        return [source for source in sources if source.origin != "image"]
    seat = Seat(notice("seat.transcriber"), seer, manner=prompt("evidence.transcriber").text)
    urls = list(dict.fromkeys(image.text for image in images))
    written = dict(zip(urls, await at_once(_transcribe(floor, seat, url) for url in urls), strict=True))
    if names := [image.title for image in images if written[image.text]]:
        floor.notices.append(notice("material.transcribed", names=names))
    read = []
    for source in sources:
        if source.origin != "image":
            read.append(source)
        elif answer := written[source.text]:
            read.append(replace(source, origin="file", text=prompt("evidence.transcription", text=answer.text).text))
        else:
            why = floor.failure(_step(source.text)).notice
            floor.notices.append(notice("material.untranscribed", name=source.title, why=why))
    return read


def _step(url: str) -> str:
    return transcription_step(digest_of(url))


async def _transcribe(floor: Floor, seat: Seat, url: str) -> Transcription | None:
    task = Block(prompt("evidence.transcribe").text, (digest_of(url),))
    return await floor.ask(_step(url), seat, [task], Transcription, image=url)
