"""Finds the earlier messages that a debate's readers may see now, and writes them out as a tool's result."""

import asyncio
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain

from engine.materials.files.limits import check_size
from engine.materials.passages import select
from engine.materials.uploads import Upload, read_uploads
from engine.record.sources import Material
from engine.record.state import Debate
from engine.record.tool_results import FOUND_MESSAGE, ToolResult
from engine.text.plain import clean, clip, fold
from engine.text.secrets import redact
from engine.text.words import Refusal, Words, notice
from engine.tools.history import prompts
from jobs.audience import Everyone, Unanswered
from jobs.history import File, Message, Shared
from jobs.runtime import Runtime
from jobs.storage import keys
from jobs.worker.past_decisions import find_readable

HITS = 10
NEWEST = 8  # messages of the debate's channel, beside a search
NEWEST_REPLIES = 4  # of a hit's thread
MOST_CANDIDATES = 100  # messages, for one result
MOST_FILES = 3  # of one message
HIT_LENGTH = 1_500  # characters
OTHER_LENGTH = 500
NEARBY_SECONDS = 86_400


@dataclass(frozen=True)
class Wanted:
    """A message that a result should have if there is room. Those of the lowest rank go in first."""

    rank: float
    message: Message
    heading: tuple[str, int]  # the prompt that it stands under, and which of the passages that is
    length: int = OTHER_LENGTH


@dataclass(frozen=True)
class DebateHistory:
    """The chat history that a debate may search. Each call asks anew who reads the debate."""

    runtime: Runtime
    debate: Debate

    async def prepare(self) -> None:
        reading = await self._reading()
        await reading.history.prepare(list(reading.rooms))

    async def search(self, phrasings: Sequence[str], room: int, *, with_newest: bool) -> ToolResult:
        return await (await self._reading()).search(phrasings, room, with_newest=with_newest)

    async def read(self, target: str, about: str, room: int) -> ToolResult:
        return await (await self._reading()).read(target, about, room)

    async def _reading(self) -> "Reading":
        reading = Reading(self.runtime, self.debate)
        await reading.find_rooms()
        return reading


class Reading:
    """One call of the tool."""

    def __init__(self, runtime: Runtime, debate: Debate) -> None:
        self._runtime = runtime
        self._debate = debate
        publisher = runtime.publishers[keys.platform_of(debate.workspace)]
        channels = publisher.channels(debate.workspace)
        self._audience = Everyone(channels, debate.opened.channel, debate.opened.room)
        self.history = publisher.history(debate.workspace, channels, Shared(runtime.connection, debate.workspace))
        self.rooms: dict[str, str] = {}  # with their names, the debate's own first

    async def find_rooms(self) -> None:
        """Finds the channels that the bot is in and all the debate's readers may see."""
        audience = self._audience
        own = audience.room
        self.rooms = {own: "this channel"}
        try:
            joined, only_members = await asyncio.gather(
                audience.channels.joined(), audience.channels.has_only_members(audience.channel)
            )
            hidden = await audience.blind_to(joined)
        except Unanswered:
            self.history.note(notice("history.unanswered"))
            return
        self.rooms |= {room: name for room, name in joined.items() if room not in hidden}
        if not only_members:
            self.history.note(notice("history.guests"))

    async def search(self, phrasings: Sequence[str], room: int, *, with_newest: bool) -> ToolResult:
        history = self.history
        hits = await history.search(list(self.rooms), phrasings, HITS)
        reading_newest = [history.newest(self._audience.room)] if with_newest else []
        passages = await asyncio.gather(*map(history.passage, hits), *reading_newest)
        newest = passages.pop()[-NEWEST:] if with_newest else []
        wanted = [Wanted(age / 2, each, ("newest", len(hits))) for age, each in enumerate(reversed(newest))]
        for number, (hit, passage) in enumerate(zip(hits, passages, strict=True)):
            wanted += _of_a_hit(number, hit, passage)
        result = await self._result(" | ".join(phrasings), wanted, " ".join(phrasings), room)
        if not hits:
            result.remark = f"{prompts('no_hits')}\n{result.remark}"
        return result

    async def read(self, target: str, about: str, room: int) -> ToolResult:
        """Reads a channel's newest messages, or a message with its thread and files."""
        named = [each for each, name in self.rooms.items() if fold(name).lstrip("#") == fold(target).lstrip("#")]
        if named:
            newest = reversed(await self.history.newest(named[0]))
            wanted = [Wanted(age, each, ("newest", 0)) for age, each in enumerate(newest)]
            return await self._result(self.rooms[named[0]], wanted, about, room)
        found = await self.history.linked(target, list(self.rooms))
        passage = await self._allowed(await self.history.passage(found)) if found else []
        linked = next((each for each in passage if found and each.key == found.key), None)
        if linked is None:
            why = [prompts("unknown").text, *map(Words().text, self.history.notes)]
            return ToolResult(query=clip(target, 200), remark=" ".join(why), notes=list(self.history.notes))
        files = await self._text_of(linked.files, about, room // 2)
        wanted = [Wanted(-1, linked, ("passage", 0), (room - len(files)) // 2)]
        wanted += [Wanted(age, each, ("passage", 0), HIT_LENGTH) for age, each in enumerate(reversed(passage))]
        return await self._result(self.history.link(linked), wanted, about, room, {linked.key: files})

    async def _text_of(self, files: Sequence[File], about: str, room: int) -> str:
        sources = []
        notes = []
        for file in files[:MOST_FILES]:
            try:
                check_size(file.name, file.size)
                read = await read_uploads([Upload(file.name, await self.history.download(file))])
            except Refusal as refusal:
                notes.append(f"[{refusal}]")
            else:
                sources += [each for each in read.sources if each.origin != "image"]
        texts = await asyncio.to_thread(select, sources, about, room)
        return "\n".join([*(f"{each.title}:\n{text}" for each, text in zip(sources, texts, strict=True)), *notes])

    async def _allowed(self, messages: Sequence[Message]) -> list[Message]:
        """Drops what was said in a thread once a debate was held there, since it may have been withdrawn."""
        threads = list({(each.room, each.thread) for each in messages if each.is_a_reply})
        began = dict(zip(threads, await asyncio.gather(*(self._debated_since(*each) for each in threads)), strict=True))
        kept = [each for each in messages if not each.is_a_reply or each.at < began[each.room, each.thread]]
        return [each for each in kept if each.room in self.rooms]

    async def _debated_since(self, room: str, thread: str) -> float:
        workspace = self._debate.workspace
        held = await self._runtime.threads.held_in(workspace, room, thread)
        if not held:
            return float("inf")
        first = await find_readable(self._runtime, workspace, held[-1].debate)
        return first.opened.at if first else 0

    async def _result(
        self, query: str, wanted: list[Wanted], about: str, room: int, files: dict[str, str] | None = None
    ) -> ToolResult:
        """Writes out as many of the messages as fit."""
        allowed = {each.key for each in await self._allowed([each.message for each in wanted])}
        best: dict[str, Wanted] = {}
        for each in sorted(wanted, key=lambda each: each.rank):
            known = best.get(each.message.key)
            if each.message.key in allowed and (known is None or each.length > known.length):
                best[each.message.key] = each
        candidates = list(best.values())[:MOST_CANDIDATES]
        worded = await asyncio.gather(*(self.history.worded(each.message) for each in candidates))

        def write() -> list[tuple[Wanted, str]]:
            left = room
            kept: list[tuple[Wanted, str]] = []
            for each, (author, text) in zip(candidates, worded, strict=True):
                entry = self._entry(each, author, text, about, (files or {}).get(each.message.key, ""))
                if len(entry) <= left or not kept:
                    kept.append((each, entry))
                    left -= len(entry) + 1
            return sorted(kept, key=lambda pair: _reading_order(pair[0]))

        kept = await asyncio.to_thread(write)
        passages: dict[tuple[str, int], list[str]] = {}
        for each, entry in kept:
            heading = prompts(each.heading[0], channel=self.rooms[each.message.room]).text
            passages.setdefault(each.heading, [heading]).append(entry)
        cut = len(kept) < len(best)
        remarks = [*map(Words().text, self.history.notes), prompts("cut").text if cut else ""]
        places = {each.message.room for each, _ in kept}
        return ToolResult(
            query=clip(query, 400),
            title=Words(self._debate.language)("history.title"),
            result="\n\n".join("\n".join(each) for each in passages.values()),
            remark=" ".join(remarks).strip(),
            cut=cut,
            notes=list(self.history.notes),
            places=sorted(places),
            messages=[each.message.key for each, _ in kept],
        )

    def _entry(self, wanted: Wanted, author: str, text: str, about: str, files: str) -> str:
        """Writes a message under its byline. Its lines are indented, so that none can pass for another message."""
        message = wanted.message
        facts = [clip(clean(author), 80), f"{datetime.fromtimestamp(message.at, UTC):%Y-%m-%d %H:%M} UTC"]
        if message.thread:
            facts.append(prompts("reply" if message.is_a_reply else "replies").text)
        if message.files:
            names = redact(clean(", ".join(file.name for file in message.files)))[0]
            facts.append(prompts("files", names=clip(names, 200)).text)
        (shown,) = select([Material("", "quoted", redact(clean(text))[0])], about, wanted.length)
        body = textwrap.indent("\n".join(filter(None, [shown.strip(), files])), "  ")
        return f"{FOUND_MESSAGE}{', '.join(facts)}, {self.history.link(message)}\n{body}"


def _of_a_hit(number: int, hit: Message, passage: list[Message]) -> list[Wanted]:
    """Ranks a passage: the hit, its thread's newest replies, what was said next, and then what came before."""
    current = next((each for each in passage if each.key == hit.key), None)
    if current is None:
        return []
    heading = ("passage", number)
    others = [each for each in passage if each is not current]
    replies = [each for each in others if each.is_a_reply]
    beside = [each for each in others if not each.is_a_reply and _is_about(hit, each)]
    later = [each for each in beside if each.at > hit.at]
    answers = [each for each in replies if each.at > hit.at][:1]
    wanted = [Wanted(number / 4, current, heading, HIT_LENGTH)]
    for start, messages in (
        (1, list(chain(reversed(replies[-NEWEST_REPLIES:]), answers))),
        (2, later[:3]),
        (3, [each for each in reversed(beside) if each not in later][:2]),
    ):
        wanted += [Wanted(number / 2 + start * (1 + step), each, heading) for step, each in enumerate(messages)]
    return wanted


def _is_about(hit: Message, other: Message) -> bool:
    """Whether a message beside a hit may belong with it: it began the hit's thread, or was written near it in time."""
    return other.id == hit.thread or abs(other.at - hit.at) <= NEARBY_SECONDS


def _reading_order(wanted: Wanted) -> tuple[int, bool, float]:
    """Passages by their rank. In each, the channel's messages come before the thread's."""
    return wanted.heading[1], wanted.message.is_a_reply, wanted.message.at
