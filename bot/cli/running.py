"""How a command runs: its settings, its event loop, and its exit code."""

import logging
import sys
from collections.abc import Callable, Coroutine
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec

import click
import uvloop

from bot.app.logs import start_logging
from bot.app.signals import until_terminated
from bot.local.private_files import create_private
from bot.settings.settings import Settings, SettingsError
from engine.text.plain import clean
from engine.text.secrets import redact
from engine.text.words import Refusal, Words
from jobs.service import LOCAL, EmbeddedError, StorageError, trouble_behind, what_is_full

P = ParamSpec("P")
FAILURE, BAD_USAGE, INTERRUPTED = 1, 2, 130
workspace_option = click.option(
    "--workspace", default=LOCAL, metavar="NAME", help="A chat workspace, such as slack:T0123 or discord:456."
)


def runs(command: Callable[Concatenate[Settings, P], Coroutine[Any, Any, int | None]]) -> Callable[P, None]:
    @wraps(command)
    def invoke(*args: P.args, **kwargs: P.kwargs) -> None:
        start_logging(logging.ERROR)
        try:
            settings = Settings.load()
            if settings.passed_over:
                click.echo(f"moot: {settings.passed_over}", err=True)
            sys.exit(uvloop.run(until_terminated(command(settings, *args, **kwargs))))
        except (Refusal, SettingsError) as error:
            code, message = BAD_USAGE, str(error)
        except EmbeddedError as error:
            code, message = FAILURE, str(error)
        except StorageError as error:
            code, message = FAILURE, _about_redis(error)
        except BrokenPipeError:
            raise
        except OSError as error:
            code, message = FAILURE, f"{error.filename or 'Error'}: {error.strerror or error}"
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)
        click.echo(f"moot: {clean(message)}", err=True)
        sys.exit(code)

    return invoke


def _about_redis(error: StorageError) -> str:
    if what_is_full(error):
        return Words()(trouble_behind(error).refusal)
    return f"Redis cannot be used: {redact(str(error))[0]} Check REDIS_URL, or unset it for the embedded one."


def write_new(path: Path, data: bytes) -> None:
    """Never over an existing file."""
    try:
        create_private(path, data)
    except FileExistsError:
        raise Refusal("refusal.exists", path=str(path)) from None
