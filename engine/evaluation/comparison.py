"""Compares Moot's answer with one model's, before a judge who is not told which is which."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Literal

from engine.evaluation.decisions import Decision
from engine.evaluation.effort import Effort, effort
from engine.evaluation.journal import FileJournal, retried_next_time
from engine.evaluation.trials import prompt
from engine.new_debate import open_debate, plan
from engine.prompts import fenced, joined
from engine.record import events as ev
from engine.record.options import Limits, Options
from engine.record.speakers import Lineup
from engine.record.state import Debate
from engine.replay.floor import Floor, Seat
from engine.replay.stage import DebateFailed, Stage, at_once, both
from engine.speakers.base import Speaker
from engine.speakers.schema import Answer, line
from engine.steps.first_answers import answer_alone
from engine.steps.materials import read_materials


class Preference(Answer):
    kind_of_step = "ruling"
    reason: str = line("What decides it, in one or two sentences. Call the replies One and Two.", 400)
    better: Literal["one", "two", "tie"]


@dataclass(frozen=True)
class Judgement:
    moot_was: Literal["one", "two"]
    score: float  # 1 if Moot's answer was preferred, a half for a tie
    reason: str


@dataclass(frozen=True)
class Compared:
    decision: Decision
    debate: Debate
    answer: str
    single: str
    judgements: list[Judgement]
    single_effort: Effort

    @property
    def score(self) -> float:
        return fmean(each.score for each in self.judgements)


@dataclass
class Comparison:
    """Compares answers to open decisions. A failure raises DebateFailed.

    Each step is journalled in `folder`, so a stopped run goes on where it was.
    """

    speakers: Sequence[Speaker]
    single: Speaker
    judge: Speaker
    mode: str
    folder: Path
    limits: Limits = field(default_factory=Limits)

    async def compare(self, decision: Decision) -> Compared:
        stage = Stage({each.ref.name: each for each in [*self.speakers, self.single, self.judge]})
        floor = Floor(self._journal(decision, "judging"), stage)
        with closing(floor.database):
            await read_materials(floor)
            debate, single = await both(self._debate(decision, stage), self._alone(floor))
        answer = debate.verdict.answer if debate.verdict else ""
        judged = await at_once([self._judge(floor, answer, single, "one"), self._judge(floor, answer, single, "two")])
        return Compared(decision, debate, answer, single, judged, effort(floor.takings(self._single_step)))

    async def _debate(self, decision: Decision, stage: Stage) -> Debate:
        journal = self._journal(decision, self.mode)
        await journal.advance(stage)
        return journal.debate

    async def _alone(self, floor: Floor) -> str:
        """Asks the single model, with the very prompt and tools of a first answer, so only the debate differs."""
        reply = await answer_alone(floor, self._single_step, Seat("single", self.single.ref))
        if reply is None:
            failure = floor.failure(self._single_step)
            await floor.journal.append(ev.Retried())  # for the next run
            raise DebateFailed(failure)
        return reply.text

    @property
    def _single_step(self) -> str:
        return f"single:{self.single.ref.name}"

    async def _judge(self, floor: Floor, answer: str, single: str, moot_is: Literal["one", "two"]) -> Judgement:
        one, two = (answer, single) if moot_is == "one" else (single, answer)
        task = joined(fenced("answer", one, name="One"), fenced("answer", two, name="Two"), prompt("prefer"))
        seat = Seat("judge", self.judge.ref, manner=prompt("judge").text)
        step = f"judge:{self.judge.ref.name}:{moot_is}"
        async with retried_next_time(floor.journal):
            preference = await floor.require(step, seat, floor.transcript.as_asked(task), Preference)
        score = 0.5 if preference.better == "tie" else float(preference.better == moot_is)
        return Judgement(moot_is, score, preference.reason)

    def _journal(self, decision: Decision, name: str) -> FileJournal:
        new = open_debate(decision.question, Options(mode=self.mode), decision.materials)
        lineup = Lineup(models=[speaker.ref for speaker in self.speakers])
        given = [decision.name, decision.question, list(new.texts), lineup.model_dump_json()]
        key = hashlib.sha256(json.dumps(given).encode()).hexdigest()[:16]
        new.opened.seed = key
        new.opened.links = []
        return FileJournal(self.folder / f"{key}-{name}.jsonl", new, plan(new.opened, lineup, self.mode, self.limits))
