"""Runs a case with simulated teammates through Moot, and puts it to the asker's model alone."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from engine import prompts
from engine.evaluation.effort import Effort, effort
from engine.evaluation.journal import FileJournal, retried_next_time
from engine.evaluation.team_cases import TeamCase
from engine.evaluation.trials import Solo, prompt
from engine.new_debate import open_debate, plan
from engine.private_answers import Wording, as_an_addition, confidant, open_questions, wording_prompt
from engine.prompts import Block, fenced, joined
from engine.record import events as ev
from engine.record.options import Limits, Options, Person
from engine.record.speakers import Lineup
from engine.record.state import Debate
from engine.replay.floor import Floor, Seat
from engine.replay.stage import Stage, at_once, both
from engine.speakers.base import Speaker
from engine.speakers.schema import Answer, line
from engine.steps.materials import read_materials
from engine.tools.loop import require_with_tools


class TeammateReply(Answer):
    kind_of_step = "answer"
    reply: str = line("The message that you send back.", 600)


@dataclass(frozen=True)
class Interview:
    """What passed between Moot and one teammate."""

    reply: str
    wording: str  # what the debate got; empty if they had nothing to add
    follow_up: str = ""
    second_reply: str = ""


@dataclass(frozen=True)
class Tried:
    case: TeamCase
    debate: Debate
    interviews: list[Interview]  # empty if Moot asked nothing
    alone: str  # the choice of the asker's model
    moot_effort: Effort  # the debate, and the wording of the answers
    alone_effort: Effort
    teammate_effort: Effort

    @property
    def choice(self) -> str:
        return self.debate.verdict.choice if self.debate.verdict else ""

    @property
    def questions(self) -> list[str]:
        return [question for asked in self.debate.all(ev.TeamAsked) for question in asked.questions]


@dataclass
class TeamTrials:
    """Tries cases with teammates, each played by `teammate`. A failure raises DebateFailed.

    Each step is journalled in `folder`, so a stopped run goes on where it was.
    """

    speakers: Sequence[Speaker]
    single: Speaker
    teammate: Speaker
    mode: str
    folder: Path
    limits: Limits = field(default_factory=Limits)

    async def run(self, case: TeamCase) -> Tried:
        stage = Stage({each.ref.name: each for each in self.speakers})
        journal = self._journal(case, self.mode, self.teammate)
        private = Floor(
            self._journal(case, f"{self.mode}-interviews", self.teammate),
            Stage({**stage.speakers, self.teammate.ref.name: self.teammate}),
        )
        single = Floor(self._journal(case, "alone", self.single), Stage({self.single.ref.name: self.single}))
        with closing(single.database):
            interviews, alone = await both(self._debate(case, journal, stage, private), self._alone(case, single))

        steps = private.debate.all(ev.StepTaken)
        played = [step for step in steps if step.step.startswith("teammate:")]
        worded = [step for step in steps if step.step.startswith("wording:")]
        moot_effort = effort(sorted([*journal.debate.all(ev.StepTaken), *worded], key=lambda step: step.at))
        alone_effort = effort(single.debate.all(ev.StepTaken))
        return Tried(case, journal.debate, interviews, alone, moot_effort, alone_effort, effort(played))

    async def _debate(self, case: TeamCase, journal: FileJournal, stage: Stage, private: Floor) -> list[Interview]:
        debate = journal.debate
        if not debate.all(ev.TeamAsked):  # else a run that was stopped past the deadline would go on unanswered
            await journal.advance(stage)
        if not (asked := debate.last(ev.TeamAsked)):
            return []
        as_asked = Debate(debate.opened, [debate.plan, asked])  # so that a finished trial replays the same prompts
        async with retried_next_time(private.journal):
            interviews = await at_once(self._interview(case, as_asked, private, n) for n in range(len(case.facts)))
        if debate.open_inquiry:
            for number, interview in enumerate(interviews):
                if interview.wording:
                    addition = as_an_addition(debate, interview.wording)
                    addition.key = f"teammate:{number}"
                    await journal.append(addition)
            await journal.append(ev.InquiryClosed())
        await journal.advance(stage)
        return interviews

    async def _interview(self, case: TeamCase, debate: Debate, floor: Floor, number: int) -> Interview:
        """Puts the questions to one teammate, and at most one follow-up. They approve the wording as it stands."""
        teammate = Seat(f"teammate {number + 1}", self.teammate.ref, manner=prompt("teammate").text)
        writer = Seat("confidant", confidant(debate), manner=prompts.prompt("inquiry.confidant").text)
        known = joined(
            fenced("passage", case.situation, role="what everyone knows"),
            fenced("passage", case.facts[number], role="what only you know"),
        )

        async def reply_to(turn: int, *messages: Block) -> str:
            blocks = [known, *messages, prompt("reply")]
            return (await floor.require(f"teammate:{number}:{turn}", teammate, blocks, TeammateReply)).reply

        async def word(turn: int, words: str, draft: str = "", follow_up: str = "") -> Wording:
            blocks = wording_prompt(debate, words, draft=draft, follow_up=follow_up)
            return await floor.require(f"wording:{number}:{turn}", writer, blocks, Wording)

        questions = joined(*(fenced("question", each) for each in open_questions(debate)))
        reply = await reply_to(1, questions)
        first = await word(1, reply)
        if not first.is_an_answer:
            return Interview(reply, "")
        if not first.follow_up:
            return Interview(reply, first.wording)
        said = fenced("answer", reply, role="your reply")
        second_reply = await reply_to(2, questions, said, fenced("question", first.follow_up))
        second = await word(2, second_reply, first.wording, first.follow_up)
        return Interview(reply, second.wording if second.is_an_answer else first.wording, first.follow_up, second_reply)

    async def _alone(self, case: TeamCase, floor: Floor) -> str:
        """Asks the asker's model, which has the same material and tools, and nobody to ask."""
        await read_materials(floor)
        blocks = floor.transcript.as_asked(prompt("alone"))
        seat = Seat("alone", self.single.ref)
        async with retried_next_time(floor.journal):
            return (await require_with_tools(floor, "alone", seat, blocks, Solo, {"choice": case.options})).choice

    def _journal(self, case: TeamCase, name: str, player: Speaker) -> FileJournal:
        new = open_debate(case.question, Options(mode=self.mode, choices=case.options), case.materials)
        lineup = Lineup(models=[speaker.ref for speaker in self.speakers])
        given = [case.name, case.question, case.situation, case.facts, list(new.texts)]
        seats = [lineup.model_dump_json(), player.ref.model_dump_json()]
        key = hashlib.sha256(json.dumps([given, seats]).encode()).hexdigest()[:16]
        new.opened.seed = key
        new.opened.links = []
        new.opened.informants = [Person(id=f"teammate-{number}") for number in range(len(case.facts))]
        return FileJournal(self.folder / f"{key}-{name}.jsonl", new, plan(new.opened, lineup, self.mode, self.limits))
