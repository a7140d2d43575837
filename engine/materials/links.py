"""Reads a link that a person gave."""

from engine.materials.fetch import Fetcher, NotFound
from engine.materials.github.api import GitHub
from engine.materials.github.links import read_from_github
from engine.record.sources import Materials
from engine.text.addresses import shorter_readings
from engine.text.words import Refusal


async def read_link(fetcher: Fetcher, github: GitHub, url: str) -> Materials:
    """Reads a link into sources and notes. If it cannot be read, a note says why."""
    missing = []
    for reading in [url, *shorter_readings(url)]:
        try:
            return await read_from_github(github, fetcher, reading) or await fetcher.read(reading)
        except NotFound as refusal:
            missing.append(refusal.notice)
        except Refusal as refusal:
            return Materials(notes=[refusal.notice])
    return Materials(notes=[missing[0]])
