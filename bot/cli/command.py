"""What every command shares: its settings, event loop, exit code and workspace."""

import logging
import sys
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from functools import wraps
from typing import Any, Concatenate, ParamSpec

import click
import uvloop

from bot.app import bootstrap
from bot.app.logs import start_logging
from bot.app.signals import until_terminated
from bot.local.user import local_actor
from bot.settings.settings import Settings, SettingsError
from bot.terminal.screen import Screen
from bot.views.words import Wording, words_for
from engine.text.plain import clean
from engine.text.secrets import redact
from engine.text.words import Refusal, Words
from jobs.service import LOCAL, Actor, EmbeddedError, Service, StorageError, trouble_behind, what_is_full

P = ParamSpec("P")
FAILURE = 1
BAD_USAGE = 2
INTERRUPTED = 130
TERMINAL_WORDS = {
    "refusal.no_debate": "terminal.no_debate",
    "refusal.no_runner_up": "terminal.no_runner_up",
    "told.late_context": "terminal.late_context",
}
workspace_option = click.option(
    "--workspace", default=LOCAL, metavar="NAME", help="A chat workspace, such as slack:T0123 or discord:456."
)


def runs(command: Callable[Concatenate[Settings, P], Coroutine[Any, Any, int | None]]) -> Callable[P, None]:
    """Makes a click callback of an async command: loads the settings, runs it, and turns errors into exit codes."""

    @wraps(command)
    def invoke(*args: P.args, **kwargs: P.kwargs) -> None:
        start_logging(logging.ERROR)
        try:
            settings = Settings.load()
            if settings.passed_over:
                click.echo(f"moot: {settings.passed_over}", err=True)
            sys.exit(uvloop.run(until_terminated(command(settings, *args, **kwargs))))
        except Refusal as refusal:
            code = BAD_USAGE
            message = in_terminal_words(Wording(), refusal.key, **refusal.values)
        except SettingsError as error:
            code = BAD_USAGE
            message = str(error)
        except EmbeddedError as error:
            code = FAILURE
            message = str(error)
        except StorageError as error:
            code = FAILURE
            message = _about_redis(error)
        except BrokenPipeError:
            raise
        except OSError as error:
            code = FAILURE
            message = f"{error.filename or 'Error'}: {error.strerror or error}"
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)
        click.echo(f"moot: {clean(message)}", err=True)
        sys.exit(code)

    return invoke


def in_terminal_words(say: Words, key: str, /, **values: object) -> str:
    """Words an entry, with a command in place of any button or channel that it names in chat."""
    return say(TERMINAL_WORDS.get(key, key), **values)


def _about_redis(error: StorageError) -> str:
    if what_is_full(error):
        return Words()(trouble_behind(error).refusal)
    return f"Redis cannot be used: {redact(str(error))[0]} Check REDIS_URL, or unset it for the embedded one."


MOST_NAMED = 20


@asynccontextmanager
async def in_workspace(settings: Settings, workspace: str) -> AsyncIterator[tuple[Service, Actor]]:
    """Yields the service and the operator in a workspace. If a debate is in another one, the error names that."""
    actor = local_actor(workspace)
    async with bootstrap.service(settings) as service:
        try:
            yield service, actor
        except Refusal as refusal:
            if refusal.key == "refusal.no_debate":
                debate_id = str(refusal.values["id"])
                say = words_for(actor.person)
                if holders := await service.access.other_workspaces(actor, holding=debate_id):
                    raise SettingsError(say("terminal.is_elsewhere", id=debate_id, name=holders[0])) from None
            raise


async def name_the_others(service: Service, actor: Actor) -> None:
    """Tells the user which other workspaces have debates."""
    if names := await service.access.other_workspaces(actor):
        if len(names) > MOST_NAMED:
            names = [*names[:MOST_NAMED], "…"]
        Screen(stderr=True).tell(words_for(actor.person)("terminal.elsewhere", names=names, name=names[0]))
