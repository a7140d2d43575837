"""The floor: a mode's only way to act. Whatever the journal already holds is returned, not done again."""

import asyncio
import hashlib
import time
from collections.abc import Awaitable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol, TypeVar

from pydantic import JsonValue

from engine.evidence.fetch import Fetcher
from engine.evidence.search import Search
from engine.prompts import prompt
from engine.record import events as ev
from engine.record.options import Person
from engine.record.state import Debate, answer_key
from engine.replay.calls import Attempt, Gate, call
from engine.replay.transcript import Record
from engine.speakers.base import Failure, NeedsPerson, Request, Speaker, SpeakerRef
from engine.speakers.person import PersonSpeaker, person_behind
from engine.speakers.schema import A, Choices, read_reply, schema_for
from engine.text.parts import Part, part

T = TypeVar("T")


class Journal(Protocol):
    debate: Debate

    async def append(self, event: ev.Event) -> None:
        """Stores the event unless its key is there already, and brings `debate` up to date."""


class Waiting(Exception):
    """The debate cannot go on until a person answers, or `until`."""

    def __init__(self, until: float) -> None:
        self.until = until


class DebateFailed(Exception):
    def __init__(self, *failures: Failure, replaceable: bool = False) -> None:
        self.failures, self.replaceable = list(failures), replaceable


@dataclass
class Stage:
    """What a debate runs with."""

    speakers: Mapping[str, Speaker]
    gate: Gate = field(default_factory=Gate)
    fetcher: Fetcher = field(default_factory=Fetcher)
    search: Search | None = None


@dataclass(frozen=True)
class Seat:
    label: str
    speaker: SpeakerRef
    letter: str = ""  # debaters have one; the moderator and judge do not
    option: str = ""  # the position that it was assigned
    charge: str = ""  # who it is, as its prompts say

    def charged(self, addition: str) -> "Seat":
        return replace(self, charge=f"{self.charge}\n\n{addition}")


async def at_once(work: Iterable[Awaitable[T]]) -> list[T]:
    """Like gather, but calls under way finish and are journalled before any exception leaves."""
    results = await asyncio.gather(*work, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return results  # type: ignore[return-value]


class Floor:
    def __init__(self, journal: Journal, stage: Stage) -> None:
        self.journal, self.stage = journal, stage
        self.debate = debate = journal.debate
        self.say, self.options, self.plan = debate.say, debate.options, debate.plan
        self.record = Record(debate.question)
        self.notices: list[str] = []  # shown under the next post
        self.documents: dict[str, str] = {}  # filed with the next post, or with the verdict

    def draw(self, name: str, count: int) -> int:
        """A number below `count`, fixed by the journalled seed."""
        return int.from_bytes(hashlib.sha256(f"{self.debate.opened.seed}:{name}".encode()).digest()) % count

    async def remember(self, step: str, value: JsonValue) -> Any:
        """The value that this step had the first time."""
        if step not in self.debate.steps:
            await self.journal.append(ev.StepTaken(key=self._key("step", step), step=step, value=value))
        return self.debate.steps[step].value

    async def ask(
        self,
        step: str,
        seat: Seat,
        blocks: Sequence[str],
        kind: type[A],
        choices: Choices | None = None,
        *,
        repair: bool = True,
        cue: str = "",
        recap: Sequence[Part] = (),
    ) -> A | None:
        """The seat's answer, or None if it failed. A person sees `cue` and `recap` in place of the prompt."""
        if step not in self.debate.steps:
            system = prompt("common.speaker" if seat.letter else "common.chair")
            schema, tokens = schema_for(kind, choices or {}), self.plan.limits.reply_tokens
            request = Request(system, tuple(filter(None, blocks)), schema, kind.__name__, seat.label, tokens)
            try:
                if self.debate.find(ev.PersonAsked, self._key("ask", step)):
                    raise NeedsPerson
                async with self.stage.gate.admit(sum(map(len, blocks)) // 3 + 1_500):
                    await self._keep(step, seat, await self._call(seat, request, kind, choices or {}, repair))
            except NeedsPerson as need:
                by_hand = await self._by_hand(step, seat, kind, choices or {}, need.paste, cue, recap)
                await self._keep(step, seat, by_hand)
        taken = self.debate.steps[step]
        return None if taken.failure else kind.model_validate(taken.value)

    async def require(
        self, step: str, seat: Seat, blocks: Sequence[str], kind: type[A], choices: Choices | None = None
    ) -> A:
        """An answer from the chair that the debate cannot do without."""
        if (answer := await self.ask(step, seat, blocks, kind, choices)) is None:
            raise DebateFailed(self.failure(step), replaceable=True)
        return answer

    def failure(self, step: str) -> Failure:
        failure = self.debate.steps[step].failure
        assert failure
        return failure

    async def ask_person(
        self,
        step: str,
        question: str,
        *,
        who: Person | None = None,
        form: Literal["choice", "choices", "text"] = "text",
        options: Sequence[str] = (),
        recap: Sequence[Part] = (),
        paste: str = "",
    ) -> list[str]:
        """Their answer; empty when nobody can be asked or time ran out. Until then it raises Waiting."""
        if not self.debate.opened.attended:
            return []
        key = self._key("ask", step)
        # An answer outlives a retry; a skipped question is put again.
        for earlier in self.debate.all(ev.PersonAsked):
            if earlier.step == step and (given := self.debate.answer_to(earlier)) and given.values:
                return given.values
        if not (asked := self.debate.find(ev.PersonAsked, key)):
            asked = ev.PersonAsked(
                key=key,
                step=step,
                who=who or self.debate.opened.asker,
                question=question,
                form=form,
                options=list(options),
                recap=list(recap),
                paste=paste,
                deadline=time.time() + self.plan.limits.person_seconds,
            )
            await self.journal.append(asked)
        if not self.debate.answer_to(asked) and (time.time() >= asked.deadline or self.debate.all(ev.WrapUpAsked)):
            await self.journal.append(ev.PersonAnswered(key=answer_key(asked), step=step, values=[]))
        if answer := self.debate.answer_to(asked):
            return answer.values
        raise Waiting(asked.deadline)

    async def post(self, closed: ev.RoundClosed) -> None:
        """Puts one reply in the thread, with the notices and documents gathered since the last."""
        closed.key, closed.documents = f"round:{closed.step}", self.documents
        closed.parts += [part("note", each) for each in self.notices]
        self.notices, self.documents = [], {}
        if not self.debate.find(ev.RoundClosed, closed.key):
            await self.journal.append(closed)

    def _key(self, sort: str, step: str) -> str:
        return f"{sort}:{len(self.debate.all(ev.Retried))}:{step}"

    async def _call(self, seat: Seat, request: Request, kind: type[A], choices: Choices, repair: bool) -> Attempt[A]:
        ref = seat.speaker
        speaker = PersonSpeaker(person_behind(ref)) if ref.kind == "person" else self.stage.speakers.get(ref.name)
        if speaker is None:
            return Attempt(failure=Failure(kind="not_configured", speaker=str(ref)))
        seconds = self.plan.limits.call_seconds
        return await call(
            speaker, request, lambda text: read_reply(kind, text, choices), self.stage.gate, seconds, repair=repair
        )

    async def _by_hand(
        self, step: str, seat: Seat, kind: type[A], choices: Choices, paste: str, cue: str, recap: Sequence[Part]
    ) -> Attempt[A]:
        ref = seat.speaker
        who = person_behind(ref) if ref.kind == "person" else None
        question = self.say("ask.turn", seat=seat.label, cue=cue) if who else self.say("ask.paste", speaker=str(ref))
        if not (values := await self.ask_person(step, question, who=who, recap=recap, paste=paste)):
            return Attempt(failure=Failure(kind="skipped", speaker=str(ref)))
        with suppress(ValueError):
            return Attempt(answer=read_reply(kind, values[0], choices))
        with suppress(ValueError):
            return Attempt(answer=kind.from_prose(values[0], choices))
        return Attempt(failure=Failure(kind="malformed", speaker=str(ref)))

    async def _keep(self, step: str, seat: Seat, attempt: Attempt[A]) -> None:
        value = attempt.answer.model_dump(mode="json") if attempt.answer else None
        await self.journal.append(
            ev.StepTaken(
                key=self._key("step", step),
                step=step,
                value=value,
                seat=seat.label,
                speaker=str(seat.speaker),
                staff=not seat.letter,
                calls=attempt.calls,
                failure=attempt.failure,
            )
        )
