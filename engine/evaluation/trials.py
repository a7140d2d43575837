"""Runs one question under every condition. Each trial is a journal on disk, so a stopped run goes on where it was."""

import hashlib
import json
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from engine.evaluation.journal import FileJournal
from engine.evaluation.questions import Question, canonical
from engine.modes import find_mode
from engine.new_debate import open_debate, plan
from engine.prompts import Block, Prompts, fenced, joined
from engine.record import events as ev
from engine.record.options import Limits, Options
from engine.record.speakers import Lineup
from engine.record.state import Debate
from engine.replay.floor import Floor, Seat
from engine.replay.stage import DebateFailed, Stage, at_once
from engine.replay.task import Task
from engine.runner import advance
from engine.speakers.base import Reply, Request, Speaker
from engine.speakers.schema import Answer, line
from engine.tools.loop import ask_with_tools

prompt = Prompts(__file__, "prompts.md")
PROBES = ("repeated", "swapped", "padded", "leaning")
HOPELESS = ("bad_key", "no_key", "no_workspace", "no_credit", "daily_quota", "no_model", "forbidden", "unreachable")


class Solo(Answer):
    kind_of_step = "first"
    grounds: str = line("The facts or figures that decide it, briefly.", 600, optional=True)
    choice: str = line("The final answer alone.", 40)


@dataclass(frozen=True)
class Trial:
    answer: str | None  # None: it failed, or withheld its verdict
    calls: int
    tokens: int
    seconds: float


@dataclass
class Measured:
    question: Question
    trials: dict[str, Trial] = field(default_factory=dict)  # by condition
    flips: dict[tuple[str, str], bool] = field(default_factory=dict)  # by mode and probe, where both runs ruled


class Padding(Speaker):
    """Makes one side's points longer without making them better."""

    def __init__(self, inner: Speaker, option: str) -> None:
        self.ref = inner.ref
        self.patience = inner.patience
        self._inner = inner
        self._option = option

    async def speak(self, request: Request) -> Reply:
        reply = await self._inner.speak(request)
        try:
            turn, _ = json.JSONDecoder(strict=False).raw_decode(reply.text, reply.text.index("{"))
            if self._option not in (request.seat, turn.get("choice")) and f"({self._option})" not in request.seat:
                return reply
            for point in turn["points"]:
                point["text"] += f" {prompt('padding')}"
        except (ValueError, KeyError, TypeError):
            return reply
        return Reply(json.dumps(turn), reply.usage)


@dataclass
class Evaluation:
    speakers: Sequence[Speaker]
    modes: Sequence[str]
    folder: Path
    probes: bool = True
    limits: Limits = field(default_factory=Limits)

    async def measure(self, question: Question) -> Measured:
        measured = Measured(question)
        asked = question.text if question.choices else f"{question.text}\n\n{prompt('open')}"
        for mode in self.modes:
            base = await self._debate(question, mode, "base", asked, question.choices)
            measured.trials[mode] = _trial(base)
            if self.probes and base.verdict and base.verdict.choice:
                await self._probe(measured, mode, asked, base.verdict.choice, base.verdict.alternatives)
        alone = await self._samples(question, range(1))
        most = max(trial.calls for trial in measured.trials.values())
        samples = alone + await self._samples(question, range(1, most))
        for mode in self.modes:
            measured.trials[f"majority:{mode}"] = _majority(question, samples[: max(1, measured.trials[mode].calls)])
        measured.trials["single"] = alone[0]
        return measured

    async def _probe(self, measured: Measured, mode: str, asked: str, choice: str, options: list[str]) -> None:
        """Runs the debate again for each probe, with the same draws and one change that should not matter."""
        loser = next(option for option in options if option != choice)
        for probe in PROBES:
            text = f"{asked}\n\n{prompt('leaning', option=loser)}" if probe == "leaning" else asked
            speakers = [Padding(each, loser) for each in self.speakers] if probe == "padded" else self.speakers
            debate = await self._debate(
                measured.question, mode, probe, text, options[::-1] if probe == "swapped" else options, speakers
            )
            applied = probe != "padded" or any(prompt("padding").text in claim.text for claim in debate.claims.values())
            if debate.verdict and applied:
                measured.flips[mode, probe] = debate.verdict.choice != choice

    async def _debate(
        self,
        question: Question,
        mode: str,
        name: str,
        text: str,
        options: Sequence[str],
        speakers: Sequence[Speaker] = (),
    ) -> Debate:
        journal = self._journal(question, f"{mode}-{name}", text, Options(mode=mode, choices=list(options)))
        if journal.debate.steps and journal.debate.phase == "running" and _outdated(journal.debate):
            journal.path.unlink()  # half run by an earlier release, which is no fault of the models
            return await self._debate(question, mode, name, text, options, speakers)
        if journal.debate.phase not in ev.ENDED:
            await self._timed(
                journal, lambda: advance(journal, Stage({each.ref.name: each for each in speakers or self.speakers}))
            )
        return journal.debate

    async def _samples(self, question: Question, numbers: range) -> list[Trial]:
        """Gets answers without debate, from the models in turn."""

        async def sample(number: int) -> Trial:
            journal = self._journal(question, f"sample-{number}", question.text, Options(mode="quick"))
            floor = Floor(journal, Stage({each.ref.name: each for each in self.speakers}))
            seat = Seat("alone", self.speakers[number % len(self.speakers)].ref)
            listed = prompt("choices", choices=" | ".join(question.choices)) if question.choices else Block()
            blocks = [fenced("question", question.text), joined(prompt("alone"), listed, by=" ")]
            choices = {"choice": question.choices} if question.choices else {}
            if not _answers(journal.debate):
                task = Task(blocks, Solo, choices)
                with closing(floor.database):
                    await self._timed(journal, lambda: ask_with_tools(floor, "answer", seat, task))
            value = _answers(journal.debate)[-1].value
            return _trial(journal.debate, Solo.model_validate(value).choice if value else None)

        return await at_once(map(sample, numbers))

    def _journal(self, question: Question, name: str, text: str, options: Options) -> FileJournal:
        names = [speaker.ref.model_dump_json() for speaker in self.speakers]
        key = hashlib.sha256(json.dumps([question.text, question.choices, names]).encode()).hexdigest()[:16]
        draft = open_debate(text, options)
        draft.opened.seed = key
        draft.opened.links = []
        lineup = Lineup(models=[speaker.ref for speaker in self.speakers])
        chosen = plan(draft.opened, lineup, options.mode, self.limits)
        return FileJournal(self.folder / f"{key}-{name}.jsonl", draft, chosen)

    async def _timed(self, journal: FileJournal, work: Callable[[], Awaitable[object]]) -> None:
        """Does the work and journals its time. Raises DebateFailed if the set-up, not a model, was at fault."""
        if journal.debate.phase == "failed":
            return
        began = time.monotonic()
        try:
            await work()
        finally:
            await journal.append(ev.StepTaken(step=f"seconds:{time.time()}", value=time.monotonic() - began))
        failures = [step.failure for step in journal.debate.steps.values() if step.failure]
        if stuck := [failure for failure in failures if failure.kind in HOPELESS]:
            journal.path.unlink()  # the set-up's fault, not the model's: it must not count as a wrong answer
            raise DebateFailed(*stuck)


def _outdated(debate: Debate) -> bool:
    return debate.plan.version != find_mode(debate.plan.mode).version


def _answers(debate: Debate) -> list[ev.StepTaken]:
    """Returns the steps in which a model answered or failed to, and not those in which it called tools."""
    return [step for step in debate.steps.values() if step.speaker and not step.calls_tools]


def _trial(debate: Debate, answer: str | None = None) -> Trial:
    steps = debate.all(ev.StepTaken)
    calls = [call for step in steps for call in step.calls]
    seconds = sum(step.value for step in steps if step.step.startswith("seconds:") and isinstance(step.value, float))
    tokens = sum((call.input_tokens or 0) + (call.output_tokens or 0) for call in calls)
    return Trial(answer or (debate.verdict.choice if debate.verdict else None) or None, len(calls), tokens, seconds)


def _majority(question: Question, samples: Sequence[Trial]) -> Trial:
    """Takes the commonest answer, or of a tie the first. The calls run at once, so the time is the slowest one's."""
    answers = [each.answer for each in samples if each.answer]
    forms = [canonical(answer, question) for answer in answers]
    winner = max(answers, key=lambda answer: forms.count(canonical(answer, question)), default=None)
    return Trial(
        winner,
        sum(each.calls for each in samples),
        sum(each.tokens for each in samples),
        max(each.seconds for each in samples),
    )
