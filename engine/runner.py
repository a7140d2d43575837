"""Runs a debate as far as it will go."""

from collections.abc import Mapping, Sequence

from pydantic import JsonValue

from engine import clock
from engine.materials.database import database_of
from engine.materials.places import Party, working_for
from engine.materials.uploads import Upload, read_uploads, require_sight
from engine.modes import all_modes
from engine.modes.mode import Mode
from engine.new_debate import open_debate, plan
from engine.record import events as ev
from engine.record.action_plans import awaited_plan
from engine.record.options import Options
from engine.record.result import Result, result
from engine.record.sources import Source, Texts
from engine.record.speakers import Failure, Lineup
from engine.record.state import Debate
from engine.replay.floor import Floor
from engine.replay.stage import DebateCancelled, DebateFailed, Journal, Stage, Waiting
from engine.speakers.base import Speaker
from engine.steps.action_plan import write_action_plan
from engine.steps.argument import read_argument
from engine.steps.dispute_ballots import with_disputes
from engine.steps.follow_up import answer_follow_up
from engine.steps.inquiry import inquire
from engine.steps.revision import revise, weigh
from engine.steps.team_input import note_latecomers


async def advance(journal: Journal, stage: Stage) -> float | None:
    """Runs the debate's mode from the top. Returns when to run it again, if it waits for someone."""
    debate = journal.debate
    working_for.set(Party(debate.workspace, debate.id))
    try:
        if debate.phase == "running":
            if clock.now() < debate.start_at:
                return debate.start_at
            await journal.append(await _run_mode(journal, stage))
        await _afterwards(journal, stage)
    except Waiting as waiting:
        return waiting.until
    except DebateCancelled:
        pass
    except DebateFailed as failed:
        failures = failed.failures
        if failed.replaceable:
            failures = [*failures, *_cannot_take_over(debate, failures[0].speaker)]
        await journal.append(ev.Failed(failures=failures, replaceable=failed.replaceable, absent=failed.absent))
    finally:
        database_of(journal).close()
    return None


def _cannot_take_over(debate: Debate, chair: str) -> list[Failure]:
    """Returns the lasting failures of the other models since the last plain Retry. They cannot take the chair."""
    latest: dict[str, Failure | None] = {}
    for event in debate.events:
        match event:
            case ev.StepTaken(interrupted=False):
                latest[event.speaker] = event.failure
            case ev.Retried(chair=None, without_absent=False):
                latest.clear()
    others = [latest.get(str(model)) for model in debate.plan.lineup.models if str(model) != chair]
    return [failure for failure in others if failure and failure.lasts]


async def _afterwards(journal: Journal, stage: Stage) -> None:
    """Deals with what people have added or asked since the verdict. Questions come last, so answers are current."""
    debate = journal.debate
    if debate.unweighed:
        mode = all_modes().get(debate.plan.mode)
        challenger = mode.challenger(debate.plan.lineup) if mode and mode.challenger else None
        await weigh(Floor(journal, stage, from_the_top=False), challenger)
    for wish in debate.open_revisions:
        await revise(Floor(journal, stage, from_the_top=False), wish)
    while key := awaited_plan(debate):
        await write_action_plan(Floor(journal, stage, from_the_top=False), key)
    for asked in debate.open_follow_ups:
        await answer_follow_up(Floor(journal, stage, from_the_top=False), asked)


async def _run_mode(journal: Journal, stage: Stage) -> ev.Ruled | ev.Finished:
    floor = Floor(journal, stage)
    debate, mode = floor.debate, all_modes().get(floor.plan.mode)
    if mode is None or await _version_begun(floor, mode) != mode.version:
        raise DebateFailed(Failure(kind="outdated"))
    await read_argument(Floor(journal, stage, from_the_top=False))
    await inquire(Floor(journal, stage, from_the_top=False))
    floor.transcript.question = debate.question  # it may just have been written
    verdict = await mode.run(floor)
    floor.playback.require_free()
    if verdict is None:
        return ev.Finished()
    verdict = await with_disputes(floor, verdict)
    if await note_latecomers(floor):
        return await _run_mode(journal, stage)
    return ev.Ruled(
        verdict=verdict,
        documents=floor.documents,
        checked=floor.checked,
        brief=floor.transcript.changed_brief,
        heard=floor.transcript.heard,
        deadline=clock.now() + debate.options.vote,
    )


async def _version_begun(floor: Floor, mode: Mode) -> JsonValue:
    """Returns the version of the mode that took the first step. A debate that has not begun takes today's."""
    steps = floor.debate.steps
    if not steps and floor.plan.version != mode.version:
        await floor.remember("version", mode.version)
        return mode.version
    return steps["version"].value if "version" in steps else floor.plan.version


class MemoryJournal:
    def __init__(self, debate: Debate, texts: Texts) -> None:
        self.debate, self._texts = debate, texts

    async def append(self, event: ev.Event, texts: Texts | None = None) -> None:
        if not self.debate.find(ev.Event, event.key):
            self._texts |= texts or {}
            self.debate.apply(ev.EVENT.validate_json(event.model_dump_json()))  # as any other journal gives it back

    async def texts(self, sources: Sequence[Source]) -> Texts:
        return self._texts


async def debate(
    question: str,
    speakers: Sequence[Speaker],
    *,
    mode: str | None = None,
    rounds: int | None = None,
    files: Mapping[str, bytes] | None = None,
) -> Result:
    """Holds one debate in this process, with no Redis and no web search. Bad input raises ValueError."""
    materials = await read_uploads(Upload(name, data) for name, data in (files or {}).items())
    require_sight(materials, [speaker.ref for speaker in speakers])
    draft = open_debate(question, Options(mode=mode, rounds=rounds), materials)
    state = Debate(draft.opened, [plan(draft.opened, Lineup(models=[speaker.ref for speaker in speakers]), mode)])
    await advance(MemoryJournal(state, draft.texts), Stage({speaker.ref.name: speaker for speaker in speakers}))
    return result(state)
