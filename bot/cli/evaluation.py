"""The options of `moot eval`, and their checks. `bot.eval` runs it."""

from contextlib import AsyncExitStack
from pathlib import Path

import click

from bot.app import bootstrap
from bot.cli.command import FAILURE, runs
from bot.eval.run import Run, compare_decisions, list_decisions, measure_questions, try_team_cases
from bot.settings import speakers
from bot.settings.settings import Settings, SettingsError
from bot.terminal.screen import Screen
from engine.evaluation.decisions import QUESTION_FILES, read_decisions
from engine.evaluation.questions import BadQuestions, Question, read_questions
from engine.evaluation.team_cases import TeamCase, has_team_cases, read_team_cases
from engine.materials.files.limits import check_size
from engine.modes import find_mode, recommended, require
from engine.record.speakers import Lineup
from engine.replay.stage import DebateFailed
from engine.speakers.base import Speaker
from engine.text.words import Words


@click.command("eval")
@click.argument("file", metavar="FILE_OR_FOLDER", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--mode",
    "modes",
    multiple=True,
    metavar="MODE",
    help="A mode to measure. For questions, repeat it for more. Default: the recommended one.",
)
@click.option("--limit", type=click.IntRange(1), help="Use only the first so many questions.")
@click.option(
    "--probes/--no-probes",
    default=True,
    help="For questions: also rerun each debate as it was, swapped, padded and with a leaning.",
)
@click.option(
    "--single", metavar="MODEL", help="For a folder or teammates: who answers alone. Default: the first model."
)
@click.option("--judge", metavar="MODEL", help="For a folder: who compares the answers. Default: the last model.")
@click.option("--teammate", metavar="MODEL", help="Who plays a case's teammates. Default: the last model.")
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
    teammate: str | None,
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
    if judge and not file.is_dir():
        raise SettingsError(f"--judge is for a folder of open decisions.{hint}")
    screen = Screen(stderr=True)
    try:
        decisions = await read_decisions(file, screen.tell, out) if file.is_dir() else []
        questions, cases = ([], []) if file.is_dir() else await _read(file)
    except BadQuestions as error:
        raise SettingsError(f"{error}{hint}") from error
    if single and questions:
        raise SettingsError("--single is for a folder of open decisions, or for cases with teammates.")
    if teammate and not cases:
        raise SettingsError("--teammate is for a JSON file of cases that have `hidden_information`.")
    if cases and len(named) > 1:
        raise SettingsError("Cases with teammates are measured in one mode at a time.")

    async with AsyncExitStack() as stack:
        roster = bootstrap.roster(settings, screen.tell, own_machine=True)
        stack.push_async_callback(roster.close)

        def model(flag: str, name: str) -> Speaker:
            (speaker,) = speakers.models(settings, screen.tell, [name], given=flag)
            stack.push_async_callback(speaker.close)
            return speaker

        lineup = Lineup(models=[each.ref for each in roster.models])
        chosen = named or [recommended(lineup)]
        for mode in chosen:
            require(mode, lineup)
        out = out or (file.resolve() if file.is_dir() else file).with_name(f"{file.resolve().name}.eval")
        run = Run(settings.config.limits, roster.models, chosen, out, not (yes or as_json), as_json, at_once)
        alone = model("--single", single) if single else roster.models[0]
        try:
            if cases:
                playing = model("--teammate", teammate) if teammate else roster.models[-1]
                await try_team_cases(run, cases[:limit], alone, playing)
            elif decisions:
                judging = model("--judge", judge) if judge else roster.models[-1]
                list_decisions(screen, decisions, limit or len(decisions))
                await compare_decisions(run, decisions[:limit], alone, judging)
            else:
                await measure_questions(run, questions[:limit], probes)
        except DebateFailed as failed:
            screen.tell(f"{failed.failures[0].told(Words())} Run the same command again to go on.")
            return FAILURE
    return None


async def _read(file: Path) -> tuple[list[Question], list[TeamCase]]:
    """Reads a file, which holds either questions or cases with teammates."""
    check_size(file.name, file.stat().st_size)
    data = file.read_bytes()
    if has_team_cases(file.name, data):
        return [], await read_team_cases(file.name, data)
    return read_questions(file.name, data), []
