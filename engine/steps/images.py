"""Has a model that can see write out each image, once. The speakers read only what it wrote."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pydantic import field_validator

from engine.materials.uploads import notes_on_pages
from engine.prompts import Block, fenced, joined, prompt
from engine.record.sources import Material, Texts, digest_of, transcription_step
from engine.replay.floor import Floor, Seat
from engine.replay.stage import at_once
from engine.replay.task import Task
from engine.speakers.schema import Prose
from engine.text.plain import clip
from engine.text.secrets import redact
from engine.text.words import notice

LEAST_SHARE = 0.5  # of a page's own letters: a shorter reading is a refusal or a summary


class Transcription(Prose):
    @field_validator("text")
    @classmethod
    def _without_secrets(cls, text: str) -> str:
        return redact(text)[0]


async def transcribed(floor: Floor, sources: Sequence[Material]) -> list[Material]:
    """Returns the sources with each image replaced by its transcription. One that failed leaves a notice.

    The transcription of a document's page replaces that page's text.
    """
    images = [source for source in sources if source.origin == "image"]
    if not images:
        return list(sources)
    documents = {source.digest: source.text for source in sources if source.origin == "file"}
    images = [image for image in images if not image.page or image.page.document in documents]
    written = await _read_all(floor, images, documents)
    read = []
    for source in sources:
        if source.origin == "file":
            read.append(_with_pages(source, images, written))
        elif source.origin != "image":
            read.append(source)
        elif not source.page and (text := written.get(source.text)):
            read.append(replace(source, origin="file", text=prompt("evidence.transcription", text=text).text))
    return read


async def _read_all(floor: Floor, images: Sequence[Material], documents: Texts) -> dict[str, str]:
    """Returns the usable transcriptions, by their images' URLs."""
    seer = next((model for model in floor.plan.lineup.models if model.sees), None)
    if seer is None:
        if whole := [image.title for image in images if not image.page]:
            floor.notices.append(notice("material.unseen", name=whole))
        floor.notices += notes_on_pages(images, "material.unseen_pages")
        return {}
    seat = Seat(notice("seat.transcriber"), seer, manner=prompt("evidence.transcriber").text)
    own = {image.text: _own_text(image, documents) for image in images}
    answers = dict(zip(own, await at_once(_transcribe(floor, seat, *each) for each in own.items()), strict=True))
    written = {}
    for image in images:
        answer = answers[image.text]
        if answer is None:
            why = floor.failure(_step(image.text)).notice
            floor.notices.append(notice("material.untranscribed", name=image.title, why=why))
        else:
            written[image.text] = answer.text
            if lost := sorted(_figures(own[image.text]) - _figures(answer.text)):
                figures = clip(", ".join(lost), 80)
                floor.notices.append(notice("material.figures_differ", name=image.title, figures=figures))
    if names := [image.title for image in images if image.text in written]:
        floor.notices.append(notice("material.transcribed", names=names))
    return written


def _own_text(image: Material, documents: Texts) -> str:
    """Returns the text that the file holds for the image's page, less the warning in its first line."""
    if not (page := image.page):
        return ""
    return documents[page.document][page.start : page.end].partition("\n")[2]


def _with_pages(document: Material, images: Sequence[Material], written: dict[str, str]) -> Material:
    digest, text = digest_of(document.text), document.text
    readings = {image.page: written[image.text] for image in images if image.page and image.text in written}
    for page in sorted(readings, key=lambda page: page.start, reverse=True):
        if page.document == digest:
            text = (
                text[: page.start] + prompt("evidence.page_transcription", text=readings[page]).text + text[page.end :]
            )
    return replace(document, text=text)


def _figures(text: str) -> set[str]:
    """Finds runs of two digits or more. A single digit is as likely to be a mark or a page's number."""
    return set(re.findall(r"\d{2,}", text))


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def _step(url: str) -> str:
    return transcription_step(digest_of(url))


async def _transcribe(floor: Floor, seat: Seat, url: str, own_text: str) -> Transcription | None:
    class Whole(Transcription):
        @field_validator("text")
        @classmethod
        def _not_cut_short(cls, text: str) -> str:
            if _letters(text) < LEAST_SHARE * _letters(own_text):
                raise ValueError("most of the page's text is missing")
            return text

    task = prompt("evidence.transcribe")
    if own_text:
        task = joined(fenced("passage", own_text), task, prompt("evidence.transcribe_page"))
    return await floor.answer(_step(url), seat, Task([Block(task.text, (digest_of(url),))], Whole, image=url))
