"""Asks a person a question, which ends the run until they answer or their time is up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

from engine import clock
from engine.record import events as ev
from engine.record.options import Person
from engine.record.sections import Section
from engine.record.speakers import SpeakerRef
from engine.record.state import Debate, answer_key
from engine.replay.stage import Journal, Waiting
from engine.speakers.person import person_behind
from engine.text.words import Text, notice


@dataclass(frozen=True)
class Question:
    text: Text
    form: Literal["choice", "choices", "text"] = "text"
    options: Sequence[str] = ()
    who: Person | None = None  # by default the asker
    recap: Sequence[Section] = ()
    paste: str = ""

    @classmethod
    def for_turn(cls, seat: Text, speaker: SpeakerRef, cue: Text, recap: Sequence[Section], paste: str) -> Self:
        if speaker.kind == "person":
            return cls(notice("ask.turn", seat=seat, cue=cue), who=person_behind(speaker), recap=recap)
        return cls(notice("ask.paste", speaker=str(speaker)), recap=recap, paste=paste)


async def hear(journal: Journal, step: str, question: Question) -> list[str]:
    """Returns the answer, which is empty if nobody can be asked or time ran out. Until then it raises Waiting."""
    debate = journal.debate
    if not debate.opened.attended:
        return []
    if not (asked := already_asked(debate, step, question.options)):
        asked = ev.PersonAsked(
            key=f"ask:{len(debate.all(ev.PersonAsked))}:{step}",
            step=step,
            who=question.who or debate.opened.asker,
            question=question.text,
            form=question.form,
            options=list(question.options),
            recap=list(question.recap),
            paste=question.paste,
            deadline=clock.now() + debate.plan.limits.person_seconds,
        )
        await journal.append(asked)
    over = clock.now() >= asked.deadline or debate.all(ev.WrapUpAsked)
    if over and not debate.answer_to(asked):
        await journal.append(ev.PersonAnswered(key=answer_key(asked), step=step, values=[]))
    if answer := debate.answer_to(asked):
        return answer.values
    raise Waiting(asked.deadline)


def already_asked(debate: Debate, step: str, options: Sequence[str] = ()) -> ev.PersonAsked | None:
    """Finds the question if it was put before, so that nobody types an answer twice. A skipped one is put again."""
    for asked in reversed(debate.all(ev.PersonAsked)):
        if asked.step == step and asked.options == list(options):
            answer = debate.answer_to(asked)
            if answer and not answer.values and any(isinstance(each, ev.Retried) for each in debate.after(answer)):
                return None
            return asked
    return None
