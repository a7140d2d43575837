"""Running a debate as far as it will go."""

import time
from collections.abc import Mapping, Sequence

from engine.evidence.documents import Upload, read_uploads
from engine.modes import all_modes
from engine.record import events as ev
from engine.record.options import Options
from engine.record.result import Result, result
from engine.record.state import Debate
from engine.replay.floor import DebateFailed, Floor, Journal, Stage, Waiting
from engine.speakers.base import Failure, Speaker
from engine.starting import open_debate, plan
from engine.steps import follow_up
from engine.text.plain import language_of
from engine.text.words import Words


async def advance(journal: Journal, stage: Stage) -> float | None:
    """Runs the debate's mode from the top. Returns when to run it again, if it waits for someone."""
    debate = journal.debate
    try:
        for asked in debate.open_follow_ups:
            await follow_up.answer(Floor(journal, stage), asked)
        if debate.phase != "running":
            return None
        if time.time() < debate.start_at:
            return debate.start_at
        floor, mode = Floor(journal, stage), all_modes().get(debate.plan.mode)
        if mode is None or mode.version != debate.plan.version:
            raise DebateFailed(Failure(kind="outdated"))
        verdict = await mode.run(floor)
    except Waiting as waiting:
        return waiting.until
    except DebateFailed as failed:
        await journal.append(ev.Failed(failures=failed.failures, replaceable=failed.replaceable))
    else:
        deadline = time.time() + debate.options.vote
        await journal.append(
            ev.Ruled(verdict=verdict, documents=floor.documents, deadline=deadline) if verdict else ev.Finished()
        )
    return None


class MemoryJournal:
    def __init__(self, debate: Debate) -> None:
        self.debate = debate

    async def append(self, event: ev.Event) -> None:
        if not self.debate.find(ev.Happening, event.key):
            self.debate.apply(event.model_copy(deep=True))


async def debate(
    question: str,
    speakers: Sequence[Speaker],
    *,
    mode: str | None = None,
    rounds: int | None = None,
    files: Mapping[str, bytes] | None = None,
) -> Result:
    """Holds one debate in this process, with no Redis and no web search. Bad input raises ValueError."""
    uploads = [Upload(name, data) for name, data in (files or {}).items()]
    materials = await read_uploads(uploads, Words(language_of(question)))
    state = Debate(open_debate(question, Options(mode=mode, rounds=rounds), materials))
    state.apply(plan(state.opened, ev.Lineup(models=[speaker.ref for speaker in speakers]), mode))
    await advance(MemoryJournal(state), Stage({speaker.ref.name: speaker for speaker in speakers}))
    return result(state)
