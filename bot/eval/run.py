"""Runs an evaluation: asks before spending, shows progress, and writes the results."""

import asyncio
import json
import sys
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeVar

import click
from rich.progress import MofNCompleteColumn, Progress

from bot.eval import comparison_report, team_report
from bot.eval.accuracy_report import plot, tables
from bot.terminal.screen import Screen
from engine.evaluation.comparison import Comparison
from engine.evaluation.decisions import Decision
from engine.evaluation.questions import Question
from engine.evaluation.statistics import summarise
from engine.evaluation.team_cases import TeamCase
from engine.evaluation.team_trials import TeamTrials
from engine.evaluation.trials import PROBES, Evaluation, Measured
from engine.modes.mode import Mode
from engine.record.options import Limits
from engine.speakers.base import Speaker
from engine.text.markdown import markdown
from engine.text.parts import Part
from engine.text.words import Words

T = TypeVar("T")

R = TypeVar("R")


@dataclass
class Run:
    """One run of `moot eval`."""

    limits: Limits
    models: list[Speaker]
    modes: list[Mode]
    out: Path
    ask_first: bool
    as_json: bool
    at_once: int

    def confirm(self, count: int, what: str, calls_each: int) -> None:
        """Says about how many calls the run takes, asks whether to start, and makes the folder for its results."""
        takes = f"1 {what} takes" if count == 1 else f"{count} {what}s take"
        Screen(stderr=True).tell(
            f"{takes} about {calls_each * count:,} calls, more with over two choices. "
            f"Calls already in {self.out} are not made again."
        )
        if self.ask_first and sys.stdin.isatty() and not click.confirm("Start?", default=True, err=True):
            sys.exit(1)
        self.out.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.out / "trials").mkdir(mode=0o700, exist_ok=True)

    async def each(self, items: Sequence[T], what: str, work: Callable[[T], Awaitable[R]]) -> list[R]:
        """Does the work on every item, `at_once` at a time, and shows the progress."""
        turns = asyncio.Semaphore(self.at_once)
        screen = Screen(stderr=True)
        columns = [*Progress.get_default_columns(), MofNCompleteColumn()]
        with Progress(*columns, console=screen.console, disable=not screen.console.is_terminal) as bar:
            task = bar.add_task(what.capitalize(), total=len(items))

            async def one(item: T) -> R:
                async with turns:
                    done = await work(item)
                bar.advance(task)
                if not screen.console.is_terminal:
                    screen.tell(f"{what.capitalize()} done: {bar.tasks[0].completed:.0f} of {len(items)}")
                return done

            running = [asyncio.create_task(one(item)) for item in items]
            try:
                return await asyncio.gather(*running)
            finally:
                for each in running:
                    each.cancel()
                await asyncio.gather(*running, return_exceptions=True)

    def publish(self, figures: dict[str, object], parts: list[Part]) -> None:
        """Writes results.json and results.md, and prints one of them."""
        document = json.dumps(figures, indent=2, ensure_ascii=False)
        (self.out / "results.json").write_text(document, "utf-8")
        (self.out / "results.md").write_text(markdown(parts), "utf-8")
        if self.as_json:
            click.echo(document)
        else:
            Screen().show(parts)


def list_decisions(screen: Screen, decisions: list[Decision], limit: int) -> None:
    """Tells which decisions will be compared, and which files each attaches."""
    if beyond := decisions[limit:]:
        screen.tell(f"Left out: {', '.join(each.name for each in beyond)} (beyond --limit)")
    for decision in decisions[:limit]:
        files = ", ".join(source.title for source in decision.materials.sources)
        screen.tell(f"{decision.name}: attaches {files or 'nothing'}")
        for note in decision.materials.notes:
            screen.tell(f"  {Words().text(note)}")


async def measure_questions(run: Run, questions: list[Question], probes: bool) -> None:
    """Measures each mode on questions with known answers."""
    calls = [mode.calls for mode in run.modes]
    run.confirm(len(questions), "question", max(calls) + sum(calls) * (1 + probes * len(PROBES)))
    modes = [mode.name for mode in run.modes]
    evaluation = Evaluation(run.models, modes, run.out / "trials", probes, run.limits)
    same = {question.text: asyncio.Lock() for question in questions}

    async def measure(question: Question) -> Measured:
        async with same[question.text]:  # rows that ask the same thing share their trials
            return await evaluation.measure(question)

    rows = summarise(await run.each(questions, "questions", measure), modes)
    models = [str(model.ref) for model in run.models]
    run.publish({"questions": len(questions), "models": models, "conditions": list(map(asdict, rows))}, tables(rows))
    await asyncio.to_thread(plot, rows, run.out / "results.svg")
    Screen(stderr=True).tell(f"The plot is {run.out / 'results.svg'}.")


async def compare_decisions(run: Run, decisions: list[Decision], single: Speaker, judge: Speaker) -> None:
    """Has a judge compare Moot's answer to each open decision with a single model's."""
    (mode,) = run.modes
    run.confirm(len(decisions), "decision", mode.calls + 3)
    comparison = Comparison(run.models, single, judge, mode.name, run.out / "trials", run.limits)
    results = await run.each(decisions, "decisions", comparison.compare)
    for compared in results:
        page = run.out / "threads" / f"{compared.decision.name}.md"
        page.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        page.write_text(comparison_report.thread_page(compared), "utf-8")
    found = comparison_report.figures(results)
    seats = {"models": [str(model.ref) for model in run.models], "single": str(single.ref), "judge": str(judge.ref)}
    run.publish({"mode": mode.name, **seats, **found}, comparison_report.report(found))
    Screen(stderr=True).tell(f"Each thread is in {run.out / 'threads'}.")


async def try_team_cases(run: Run, cases: list[TeamCase], single: Speaker, teammate: Speaker) -> None:
    """Measures Moot, which may ask simulated teammates, against the asker's model alone."""
    (mode,) = run.modes
    teammates = max(len(case.facts) for case in cases)
    run.confirm(len(cases), "case", mode.calls + 2 + 2 * teammates)
    trials = TeamTrials(run.models, single, teammate, mode.name, run.out / "trials", run.limits)
    found = team_report.figures(await run.each(cases, "cases", trials.run))
    seats = {"models": [str(each.ref) for each in run.models], "single": str(single.ref), "teammate": str(teammate.ref)}
    run.publish({"mode": mode.name, **seats, **found}, team_report.report(found))
    Screen(stderr=True).tell(f"What each teammate was asked and said is in {run.out / 'results.json'}.")
