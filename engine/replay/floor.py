"""The floor, through which a mode takes every step. A step that the journal holds is returned, not taken again."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import JsonValue, ValidationError

from engine import clock
from engine.materials.database import Database, database_of
from engine.prompts import Block, fingerprint, joined, prompt, today
from engine.record import events as ev
from engine.record.sections import Documents
from engine.record.sources import Materials, for_storage, with_texts
from engine.record.speakers import Failure, SpeakerRef
from engine.record.turns import Claim
from engine.replay import outages
from engine.replay.cache_marks import CacheMarks
from engine.replay.calls import Attempt, call
from engine.replay.people import Question, already_asked, hear
from engine.replay.playback import Playback, diverged
from engine.replay.stage import DebateFailed, Journal, Stage, Waiting
from engine.replay.task import Task
from engine.replay.transcript import Transcript
from engine.speakers.base import NeedsPerson, Request, ToolRequest
from engine.speakers.schema import A, Addresses, Choices, schema_for
from engine.text.words import Text, Words

Reader = Callable[[], Awaitable[Materials]]
RESULTS_IN_THE_ROOM = 14
WORTH_CACHING = 4_000  # characters: providers cache no less than about a thousand tokens


@dataclass(frozen=True)
class Seat:
    name: Text
    speaker: SpeakerRef
    letter: str = ""  # debaters have one; the moderator and judge do not
    option: str = ""  # the position that it was assigned
    charge: Block = field(default_factory=Block)  # who it is, as its prompts say
    manner: str = ""  # its system prompt, if it is neither a debater's nor the chair's

    def charged(self, addition: Block) -> "Seat":
        return replace(self, charge=joined(self.charge, addition))


class Floor:
    """Takes a mode's steps, and journals them. Step ids are stored, so never make one from the name of a prompt."""

    def __init__(self, journal: Journal, stage: Stage, *, from_the_top: bool = True) -> None:
        self.journal, self.stage, self.debate = journal, stage, journal.debate
        self.options, self.plan = self.debate.options, self.debate.plan
        self.say = Words(self.debate.language)  # for prompts; what is stored is never translated
        self.transcript = Transcript(self.debate.question, self.say, self.debate.standing)
        self.playback = Playback(self.debate, self.debate.shown if from_the_top else ())
        self._marks = CacheMarks()
        self.every_seat_is_a_side = False  # for a mode whose point is that another family is heard
        self.rereaders: list[SpeakerRef] = []  # those who will read the material in several kinds of step
        self.chains: dict[str, list[str]] = {}  # for a step with tools: its id, and those of the steps after it
        self.early: list[ev.PersonSpoke] = []  # what came before the start, and has yet to enter the brief
        self.notices: list[Text] = []  # shown under the next reply
        self._noted: list[Text] = []
        self.checked: list[Claim] = []  # their rows go into the journal with the next reply, or with the verdict
        self.documents: Documents = {}  # filed with the next reply, or with the verdict

    @property
    def database(self) -> Database:
        return database_of(self.journal)

    @property
    def room(self) -> int:
        """How many characters of material fit in a prompt. Everyone reads the same, so the smallest context decides."""
        lineup = self.plan.lineup
        return min(speaker.room for speaker in [*lineup.models, *lineup.named])

    @property
    def result_room(self) -> int:
        """The most characters that one tool result may have."""
        return max(self.room // RESULTS_IN_THE_ROOM, 1_000)

    def note_once(self, notes: Iterable[Text]) -> None:
        """Adds the notes to those under the next reply, unless an earlier reply had them."""
        for note in notes:
            if note not in self._noted:
                self._noted.append(note)
                self.notices.append(note)

    def draw(self, name: str, count: int) -> int:
        """Returns a number below `count`, which the journalled seed fixes."""
        return int.from_bytes(hashlib.sha256(f"{self.debate.opened.seed}:{name}".encode()).digest()) % count

    async def remember(self, step: str, value: JsonValue) -> Any:
        """Journals a value that may differ between runs. Once a later step has built on it, returns the old value."""
        taken = self.debate.steps.get(step)
        if taken and (self.playback.behind_thread or taken.value == value or self.playback.built_on(taken)):
            return taken.value
        self.playback.require_free()
        await self.journal.append(ev.StepTaken(step=step, value=value))
        return value

    async def ask(
        self, step: str, seat: Seat, blocks: Sequence[Block], kind: type[A], choices: Choices | None = None
    ) -> A | None:
        """Returns the seat's answer, or None if it failed. The seat gets no tools."""
        return await self.answer(step, seat, Task(blocks, kind, choices or {}))

    async def answer(self, step: str, seat: Seat, task: Task[A]) -> A | None:
        """Like `ask`, for a task that needs more than blocks and a type."""
        reply = await self.take(step, seat, task)
        if isinstance(reply, ToolRequest):
            raise diverged()
        return reply

    async def take(self, step: str, seat: Seat, task: Task[A]) -> A | ToolRequest | None:
        """Returns the seat's answer, its request for tools, or None if it failed."""
        texts = tuple(block.text for block in task.blocks if block.text)
        marks = self._marks.place((seat.letter, task.kind, repr(task.choices)), texts, again=task.again)
        if task.expects_calls and task.tools:
            marks = (*marks, len(texts) - 1)
        mark = fingerprint(task.blocks, task.choices, *(exchange.results for exchange in task.exchanges))
        if taken := self.playback.step(step, mark):
            if taken.failure:
                return None
            with suppress(ValidationError):  # an upgrade changed the type
                if taken.calls_tools:
                    return ToolRequest.model_validate(taken.value)
                return task.kind.model_validate(taken.value)
        self.playback.require_free()
        taking = ev.StepTaken(
            step=step, fingerprint=mark, seat=seat.name, speaker=str(seat.speaker), staff=not seat.letter
        )
        taking.began = taking.at
        # Once a person was asked for a turn it stays theirs, even if their chat site can be driven again.
        asked = already_asked(self.debate, step)
        paste = asked.paste if asked else ""
        if not asked and seat.speaker.kind != "person":
            try:
                return await self._by_machine(taking, seat, self._request(seat, task, texts, marks), task)
            except NeedsPerson as need:
                paste = need.paste
        question = Question.for_turn(seat.name, seat.speaker, task.cue, task.recap, paste)
        typed = await hear(self.journal, step, question)
        return await self._keep(taking, _read_typed(typed, seat, task))

    async def require(
        self, step: str, seat: Seat, blocks: Sequence[Block], kind: type[A], choices: Choices | None = None
    ) -> A:
        """Like `ask`, for an answer from the chair that the debate cannot do without."""
        if (answer := await self.ask(step, seat, blocks, kind, choices)) is None:
            raise DebateFailed(self.failure(step), replaceable=True)
        return answer

    def takings(self, step: str) -> list[ev.StepTaken]:
        """Returns the step's requests for tools, if it made any, and last its reply."""
        return [self.debate.steps[each] for each in self.chains.get(step, [step])]

    def failure(self, step: str) -> Failure:
        failure = self.takings(step)[-1].failure
        assert failure
        return failure

    async def ask_person(self, step: str, question: Question) -> list[str]:
        """Returns their answer, or [] if nobody can be asked or time ran out. Until then it raises Waiting."""
        mark = fingerprint([], question.options)
        if not (taken := self.playback.step(step, mark)):
            self.playback.require_free()
            values = await hear(self.journal, step, question)
            skipped = None if values else Failure(kind="skipped")
            taken = ev.StepTaken(step=step, fingerprint=mark, value=[*values], failure=skipped)
            await self.journal.append(taken)
        if not isinstance(taken.value, list):
            raise diverged()
        return list(map(str, taken.value))

    async def read(self, step: str, wanted: Sequence[str], reader: Reader, *, search: bool = False) -> Materials:
        """Runs the reader once, and journals the pages. `wanted` holds addresses or, with `search`, queries."""
        mark = fingerprint([], wanted)
        if read := self.playback.reading(step, mark):
            texts = await self.journal.texts(read.sources)
        else:
            self.playback.require_free()
            found = await reader()
            numbered = sum(source.id.startswith("S") for source in self.debate.sources)
            sources, texts = for_storage(found.sources, after=numbered)
            queries = list(wanted) if search else []
            read = ev.SourcesRead(step=step, fingerprint=mark, sources=sources, notes=found.notes, queries=queries)
            await self.journal.append(read, texts)
        return Materials(with_texts(read.sources, texts), notes=list(read.notes))

    async def post(self, reply: ev.Briefed | ev.RoundClosed | ev.Reported) -> None:
        """Puts one reply in the thread, with the notices and documents gathered since the last."""
        reply.key, reply.brief = f"round:{reply.step}", reply.brief or self.transcript.changed_brief
        reply.notices, reply.checked, reply.documents = self.notices, self.checked, self.documents
        self.notices, self.checked, self.documents = [], [], {}
        if self.playback.behind_thread:
            self.transcript.restore(self.playback.pass_reply(reply).rows)
            return
        self.playback.require_free()
        await self.journal.append(reply)

    def _request(self, seat: Seat, task: Task[A], texts: tuple[str, ...], marks: tuple[int, ...]) -> Request:
        system = seat.manner or prompt("common.speaker" if seat.letter else "common.chair").text
        if not task.image:  # whoever only writes out a picture is not to remark on its dates
            system += f"\n\n{today(self.debate.opened.first_asked or self.debate.opened.at)}"
        return Request(
            system=system,
            blocks=texts,
            schema=schema_for(task.kind, task.choices),
            name=task.kind.__name__,
            seat=self.say.text(seat.name),
            max_tokens=self.plan.limits.reply_tokens,
            effort=self.plan.limits.effort_for(task.kind.kind_of_step),
            marks=marks,
            choices=task.choices,
            shares_front=seat.speaker in self.rereaders and self._begins_with_material(task, texts),
            web_search=task.kind is Addresses,
            image=task.image,
            tools=task.tools,
            may_call=task.may_call,
            exchanges=task.exchanges,
        )

    def _begins_with_material(self, task: Task[A], texts: tuple[str, ...]) -> bool:
        """Whether the prompt begins as a first answer's does, with tools and with material that is worth caching."""
        material = self.transcript.material.text
        return bool(task.tools) and len(material) >= WORTH_CACHING and texts[0] == material

    async def _by_machine(
        self, taking: ev.StepTaken, seat: Seat, request: Request, task: Task[A]
    ) -> A | ToolRequest | None:
        speaker, gate = self.stage.speakers.get(seat.speaker.name), self.stage.gate
        if speaker is None:
            absent: Attempt[A] = Attempt(failure=Failure(kind="not_configured", speaker=taking.speaker))
            return await self._keep(taking, absent)
        can_wait = gate.comes_back and speaker.streams and outages.can_wait(self.debate, taking.speaker)
        seconds = self.plan.limits.call_seconds
        async with gate.admit(taking.step) as cover:
            try:
                attempt = await call(
                    speaker,
                    request,
                    task.read,
                    gate,
                    seconds,
                    repair=task.repair,
                    can_wait=can_wait,
                    paid=taking.calls,
                    cover=cover,
                )
                if can_wait and attempt.may_pass and not request.web_search:  # no debate waits for a search
                    await outages.wait_out(self.journal, attempt)
            except (asyncio.CancelledError, Waiting, DebateFailed):
                if taking.calls:
                    taking.interrupted = True
                    await self.journal.append(taking)
                raise
            return await self._keep(taking, attempt)

    async def _keep(self, taking: ev.StepTaken, attempt: Attempt[A]) -> A | ToolRequest | None:
        reply = attempt.tool_request or attempt.answer
        taking.at = clock.now()
        taking.failure = attempt.failure
        if reply:
            taking.value = reply.model_dump(mode="json")
        await self.journal.append(taking)
        return reply


def _read_typed(values: list[str], seat: Seat, task: Task[A]) -> Attempt[A]:
    """Reads a turn that a person typed, or carried over from a chat site."""
    if not values:
        return Attempt(failure=Failure(kind="skipped", speaker=str(seat.speaker)))
    with suppress(ValueError):
        return Attempt(answer=task.read(values[0]))
    with suppress(ValueError):
        return Attempt(answer=task.kind.from_prose(values[0], task.choices))
    return Attempt(failure=Failure(kind="malformed", speaker=str(seat.speaker)))
