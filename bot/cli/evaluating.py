"""`moot eval`."""

import asyncio
import json
import sys
from dataclasses import asdict
from pathlib import Path

import click
from rich.progress import MofNCompleteColumn, Progress

from bot.app import bootstrap
from bot.cli.running import FAILURE, runs
from bot.settings.settings import Settings, SettingsError
from bot.terminal.evaluation_report import plot, tables
from bot.terminal.screen import Screen
from engine.evaluation.questions import BadQuestions, Question, read_questions
from engine.evaluation.statistics import summarise
from engine.evaluation.trials import PROBES, Evaluation, Measured
from engine.evidence.documents import check_size
from engine.modes import find_mode, recommended, require
from engine.record.speakers import Lineup
from engine.replay.stage import DebateFailed
from engine.text.markdown import markdown
from engine.text.words import Words

AT_ONCE = 4


@click.command("eval")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--mode",
    "modes",
    multiple=True,
    metavar="MODE",
    help="A mode to measure. Repeat it for more. Default: the recommended one.",
)
@click.option("--limit", type=click.IntRange(1), help="Use only the first so many questions.")
@click.option(
    "--probes/--no-probes", default=True, help="Also rerun each debate: as it was, swapped, padded and with a leaning."
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for progress and results. Default: FILE.eval",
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
    out: Path | None,
    yes: bool,
    as_json: bool,
) -> int | None:
    """Measure debates against one model and a majority vote, on questions with known answers."""
    check_size(file.name, file.stat().st_size)
    try:
        questions = read_questions(file.name, file.read_bytes())[:limit]
    except BadQuestions as error:
        raise SettingsError(str(error)) from error
    named = [find_mode(name) for each in modes for name in each.split(",")]
    if any(mode.name == "formal" for mode in named):
        raise SettingsError("formal scores a motion and chooses no answer, so it cannot be measured here.")
    aside = Screen(stderr=True)
    out = out or file.with_name(f"{file.name}.eval")
    roster = bootstrap.roster(settings, aside.tell, own_machine=True)
    try:
        lineup = Lineup(models=[model.ref for model in roster.models])
        chosen = list(dict.fromkeys(named)) or [recommended(lineup)]
        for mode in chosen:
            require(mode, lineup)
        each = max(mode.calls for mode in chosen) + sum(mode.calls for mode in chosen) * (1 + probes * len(PROBES))
        aside.tell(
            f"{len(questions)} questions take about {each * len(questions):,} calls, more with over two choices. "
            f"Calls already in {out} are not made again."
        )
        if not (yes or as_json) and sys.stdin.isatty() and not click.confirm("Start?", default=True, err=True):
            return FAILURE
        (out / "trials").mkdir(parents=True, exist_ok=True)
        evaluation = Evaluation(
            roster.models, [mode.name for mode in chosen], out / "trials", probes, settings.config.limits
        )
        rows = summarise(await _measure_all(evaluation, questions, aside), evaluation.modes)
    except DebateFailed as failed:
        aside.tell(f"{failed.failures[0].told(Words())} Run the same command again to go on.")
        return FAILURE
    finally:
        await roster.close()
    document = json.dumps(
        {"questions": len(questions), "models": list(map(str, lineup.models)), "conditions": list(map(asdict, rows))},
        indent=2,
    )
    for name, text in (("results.json", document), ("results.md", markdown(tables(rows))), ("results.svg", plot(rows))):
        (out / name).write_text(text, "utf-8")
    if as_json:
        click.echo(document)
    else:
        Screen().show(tables(rows))
    aside.tell(f"The plot is {out / 'results.svg'}.")
    return None


async def _measure_all(evaluation: Evaluation, questions: list[Question], screen: Screen) -> list[Measured]:
    # Rows that ask the same thing share their trials, so they must not run at the same time.
    turns = asyncio.Semaphore(AT_ONCE)
    same = {question.text: asyncio.Lock() for question in questions}
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=screen.console,
        disable=not screen.console.is_terminal,
    ) as bar:
        task = bar.add_task("Questions", total=len(questions))

        async def measure(question: Question) -> Measured:
            async with turns, same[question.text]:
                measured = await evaluation.measure(question)
            bar.advance(task)
            if not screen.console.is_terminal:
                screen.tell(f"{bar.tasks[0].completed:.0f} of {len(questions)} questions done")
            return measured

        running = [asyncio.create_task(measure(question)) for question in questions]
        try:
            return await asyncio.gather(*running)
        finally:
            for each in running:
                each.cancel()
            await asyncio.gather(*running, return_exceptions=True)
