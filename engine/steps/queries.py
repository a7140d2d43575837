"""Writing web searches. Their writer sees only words that may leave, so no search can carry any other."""

import re
from collections.abc import Sequence
from dataclasses import replace

from engine.prompts import fenced, prompt
from engine.record import events as ev
from engine.replay.floor import Floor, Seat
from engine.replay.stage import at_once
from engine.speakers.schema import Answer, Sentence, several
from engine.steps.seats import moderator
from engine.text.plain import clip
from engine.text.secrets import redact

HIDDEN = "…"
_WORD = re.compile(r"[가-힣]+|[^\W가-힣]+")


class Queries(Answer):
    queries: list[Sentence] = several("Web searches of three to eight words.", 0, 2)


async def write_queries(floor: Floor, step: str, seats: Sequence[Seat], open_points: Sequence[str]) -> list[str]:
    transcript = floor.transcript
    question = _may_leave(floor, transcript.brief.decision) if transcript.brief.leaning else transcript.question
    blocks = [fenced("question", question), *(fenced("claim", _may_leave(floor, each)) for each in open_points)]
    task = "evidence.more_queries" if open_points else "evidence.queries"

    async def write(seat: Seat) -> list[str]:
        angle = _may_leave(floor, seat.option).strip(f"{HIDDEN} ") or "a fair answer"
        if seat.speaker.kind != "model":  # a chat tab remembers its earlier prompts, and an assistant can read files
            seat = replace(seat, speaker=moderator(floor).speaker)
        written = await floor.ask(f"{step}:queries:{seat.letter}", seat, [*blocks, prompt(task, angle=angle)], Queries)
        return written.queries[:2] if written else []

    written = await at_once(write(seat) for seat in seats if seat.speaker.kind != "person")
    queries = [clip(redact(query)[0], 200) for each in written for query in each if query]
    return list(dict.fromkeys(queries))


def _may_leave(floor: Floor, text: str) -> str:
    """What a speaker wrote: whole if it can only have come from the question, and otherwise the question's words alone.

    Hiding the words that stand in a file would not do, since a speaker can translate them or spell them anew.
    """
    if _has_only_the_question(floor):
        return text
    asked = {word.casefold(): word for word in _WORD.findall(floor.transcript.question)}
    kept = " ".join(asked.get(word.casefold(), HIDDEN) for word in _WORD.findall(text))
    return re.sub(f"{HIDDEN}( {HIDDEN})+", HIDDEN, kept)


def _has_only_the_question(floor: Floor) -> bool:
    """Whether the speakers have seen nothing else but pages that a search found."""
    debate = floor.debate
    return not (
        debate.recalled.can_search  # a speaker may have looked into it, unseen by the others
        or any(source.origin != "search" for source in floor.transcript.library.sources)
        or floor.transcript.heard
        or debate.recalled.facts
        or (debate.options.model_extra or {}).get("arguments")
        or debate.all(ev.PersonAsked)
        or any(speaker.kind != "model" for speaker in floor.plan.lineup.named)
    )
