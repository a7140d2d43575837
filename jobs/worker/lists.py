"""Lists of debates, cut down to those that the reader may see."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from engine.record.state import Debate
from jobs.audience import Audience, Unanswered
from jobs.runtime import Runtime
from jobs.storage.indexes import IndexEntry
from jobs.storage.journal_lines import Unreadable


class Listed(NamedTuple):
    debate: Debate
    url: str = ""  # of its channel message, if it has one


@dataclass
class Found:
    listed: list[Listed] = field(default_factory=list)
    unreadable: list[Unreadable] = field(default_factory=list)
    words: str = ""  # what a search looked for
    in_part: bool = False  # not even the best match has all of those words, or surely their meaning
    by_words: bool = False  # the model that finds meanings was wanted, and not ready
    closeness: dict[str, float] | None = None  # in meaning, by debate id, if that model ran
    cut: set[str] = field(default_factory=set)  # the ids of those that the reader may see only in part
    incomplete: bool = False  # the platform did not say whether the reader sees some channel

    @property
    def debates(self) -> list[Debate]:
        return [each.debate for each in self.listed]


async def read_visible(
    runtime: Runtime, workspace: str, audience: Audience, entries: Iterable[IndexEntry], most: int
) -> Found:
    """Reads the first `most` of these debates that the audience may see, as they may see them.

    It takes `most` entries at a time, so that the platform is asked about their channels together.
    """
    in_sight: dict[str, bool] = {}
    found = Found()

    async def read(entry: IndexEntry) -> Listed | Unanswered | Unreadable | None:
        try:
            if entry.channel not in in_sight:
                in_sight[entry.channel] = await audience.sees(entry.channel)
            if in_sight[entry.channel] and (debate := await runtime.store.find(workspace, entry.debate)):
                if not await audience.blind_to(debate.places):
                    return Listed(debate)
                found.cut.add(debate.id)
                return Listed(await audience.view_of(debate))
        except (Unanswered, Unreadable) as error:
            return error
        return None

    unread = iter(entries)
    while batch := list(islice(unread, most)):
        for result in await asyncio.gather(*map(read, batch)):
            if isinstance(result, Listed):
                found.listed.append(result)
            elif isinstance(result, Unreadable):
                found.unreadable.append(result)
            elif result:
                found.incomplete = True
                audience = audience.unaided()  # a platform that is busy is not asked again
            if len(found.listed) == most:
                return found
    return found


async def with_links(runtime: Runtime, found: Found) -> Found:
    """Adds the address of each debate's channel message."""
    urls = await asyncio.gather(*map(runtime.link, found.debates))
    return replace(found, listed=list(map(Listed, found.debates, urls)))
