"""`moot eval`."""

import asyncio
import json
import sys
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeVar

import click
from rich.progress import MofNCompleteColumn, Progress

from bot.app import bootstrap
from bot.cli.command import FAILURE, runs
from bot.eval import comparison_report
from bot.eval.evaluation_report import plot, tables
from bot.settings import speakers
from bot.settings.settings import Settings, SettingsError
from bot.terminal.screen import Screen
from engine.evaluation.comparison import Comparison
from engine.evaluation.decisions import QUESTION_FILES, Decision, read_decisions
from engine.evaluation.questions import BadQuestions, Question, read_questions
from engine.evaluation.statistics import summarise
from engine.evaluation.trials import PROBES, Evaluation, Measured
from engine.materials.files.limits import check_size
from engine.modes import find_mode, recommended, require
from engine.modes.mode import Mode
from engine.record.speakers import Lineup
from engine.replay.stage import DebateFailed
from engine.speakers.base import Speaker
from engine.text.markdown import markdown
from engine.text.parts import Part
from engine.text.words import Words

T = TypeVar("T")
R = TypeVar("R")


@dataclass
class Run:
    settings: Settings
    models: list[Speaker]
    modes: list[Mode]
    out: Path
    ask_first: bool
    as_json: bool
    at_once: int

    def confirm(self, count: int, what: str, calls_each: int) -> None:
        takes = f"1 {what} takes" if count == 1 else f"{count} {what}s take"
        Screen(stderr=True).tell(
            f"{takes} about {calls_each * count:,} calls, more with over two choices. "
            f"Calls already in {self.out} are not made again."
        )
        if self.ask_first and sys.stdin.isatty() and not click.confirm("Start?", default=True, err=True):
            sys.exit(FAILURE)
        self.out.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.out / "trials").mkdir(mode=0o700, exist_ok=True)

    async def each(self, items: Sequence[T], what: str, work: Callable[[T], Awaitable[R]]) -> list[R]:
        turns, screen = asyncio.Semaphore(self.at_once), Screen(stderr=True)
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
        document = json.dumps(figures, indent=2, ensure_ascii=False)
        (self.out / "results.json").write_text(document, "utf-8")
        (self.out / "results.md").write_text(markdown(parts), "utf-8")
        if self.as_json:
            click.echo(document)
        else:
            Screen().show(parts)


@click.command("eval")
@click.argument("file", metavar="FILE_OR_FOLDER", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--mode",
    "modes",
    multiple=True,
    metavar="MODE",
    help="A mode to measure. For a file, repeat it for more. Default: the recommended one.",
)
@click.option("--limit", type=click.IntRange(1), help="Use only the first so many questions.")
@click.option(
    "--probes/--no-probes",
    default=True,
    help="For a file: also rerun each debate as it was, swapped, padded and with a leaning.",
)
@click.option("--single", metavar="MODEL", help="For a folder: who answers alone. Default: the first model.")
@click.option("--judge", metavar="MODEL", help="For a folder: who compares the answers. Default: the last model.")
@click.option("--at-once", type=click.IntRange(1, 100), default=4, show_default=True, help="Questions at a time.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for progress and results. Default: FILE_OR_FOLDER.eval",
)
@click.option("--yes", is_flag=True, help="Do not ask before starting.")
@click.option("--json", "as_json", is_flag=True, help="Ask nothing, and print the figures as JSON.")
@runs
async def evaluate(
    settings: Settings,
    file: Path,
    modes: tuple[str, ...],
    limit: int | None,
    probes: bool,
    single: str | None,
    judge: str | None,
    at_once: int,
    out: Path | None,
    yes: bool,
    as_json: bool,
) -> int | None:
    named = list(dict.fromkeys(find_mode(name) for each in modes for name in each.split(",")))
    if any(mode.name == "formal" for mode in named):
        raise SettingsError("formal scores a motion and chooses no answer, so it cannot be measured here.")
    if file.is_dir() and len(named) > 1:
        raise SettingsError("Open decisions are measured in one mode at a time.")
    hint = ""
    if file.name.lower() in QUESTION_FILES:
        hint = f" For an open decision, give its folder: moot eval {file.parent}"
    if (single or judge) and not file.is_dir():
        raise SettingsError(f"--single and --judge are for a folder of open decisions.{hint}")
    aside = Screen(stderr=True)
    try:
        decisions = await read_decisions(file, aside.tell, out) if file.is_dir() else []
        questions = [] if file.is_dir() else _questions(file)
    except BadQuestions as error:
        raise SettingsError(f"{error}{hint}") from error

    async with AsyncExitStack() as stack:
        roster = bootstrap.roster(settings, aside.tell, own_machine=True)
        stack.push_async_callback(roster.close)

        def model(flag: str, name: str) -> Speaker:
            (speaker,) = speakers.models(settings, aside.tell, [name], given=flag)
            stack.push_async_callback(speaker.close)
            return speaker

        lineup = Lineup(models=[each.ref for each in roster.models])
        chosen = named or [recommended(lineup)]
        for mode in chosen:
            require(mode, lineup)
        out = out or (file.resolve() if file.is_dir() else file).with_name(f"{file.resolve().name}.eval")
        run = Run(settings, roster.models, chosen, out, not (yes or as_json), as_json, at_once)
        try:
            if decisions:
                alone = model("--single", single) if single else roster.models[0]
                judging = model("--judge", judge) if judge else roster.models[-1]
                _list(aside, decisions, limit or len(decisions))
                await _compare(run, decisions[:limit], alone, judging)
            else:
                await _measure(run, questions[:limit], probes)
        except DebateFailed as failed:
            aside.tell(f"{failed.failures[0].told(Words())} Run the same command again to go on.")
            return FAILURE
    return None


def _list(screen: Screen, decisions: list[Decision], limit: int) -> None:
    if beyond := decisions[limit:]:
        screen.tell(f"Left out: {', '.join(each.name for each in beyond)} (beyond --limit)")
    for decision in decisions[:limit]:
        files = ", ".join(source.title for source in decision.materials.sources)
        screen.tell(f"{decision.name}: attaches {files or 'nothing'}")
        for note in decision.materials.notes:
            screen.tell(f"  {Words().text(note)}")


def _questions(file: Path) -> list[Question]:
    check_size(file.name, file.stat().st_size)
    return read_questions(file.name, file.read_bytes())


async def _measure(run: Run, questions: list[Question], probes: bool) -> None:
    calls = [mode.calls for mode in run.modes]
    run.confirm(len(questions), "question", max(calls) + sum(calls) * (1 + probes * len(PROBES)))
    modes = [mode.name for mode in run.modes]
    evaluation = Evaluation(run.models, modes, run.out / "trials", probes, run.settings.config.limits)
    same = {question.text: asyncio.Lock() for question in questions}

    async def measure(question: Question) -> Measured:
        async with same[question.text]:  # rows that ask the same thing share their trials
            return await evaluation.measure(question)

    rows = summarise(await run.each(questions, "questions", measure), modes)
    models = [str(model.ref) for model in run.models]
    run.publish({"questions": len(questions), "models": models, "conditions": list(map(asdict, rows))}, tables(rows))
    (run.out / "results.svg").write_text(plot(rows), "utf-8")
    Screen(stderr=True).tell(f"The plot is {run.out / 'results.svg'}.")


async def _compare(run: Run, decisions: list[Decision], single: Speaker, judge: Speaker) -> None:
    (mode,) = run.modes
    run.confirm(len(decisions), "decision", mode.calls + 3)
    comparison = Comparison(run.models, single, judge, mode.name, run.out / "trials", run.settings.config.limits)
    results = await run.each(decisions, "decisions", comparison.compare)
    for compared in results:
        page = run.out / "threads" / f"{compared.decision.name}.md"
        page.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        page.write_text(comparison_report.thread_page(compared), "utf-8")
    found = comparison_report.figures(results)
    seats = {"models": [str(model.ref) for model in run.models], "single": str(single.ref), "judge": str(judge.ref)}
    run.publish({"mode": mode.name, **seats, **found}, comparison_report.report(found))
    Screen(stderr=True).tell(f"Each thread is in {run.out / 'threads'}.")
