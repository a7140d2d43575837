"""The `moot` command."""

import io
import re
import sys

import click

from bot.chat.command import DASHES
from bot.cli import debating, deciding, evaluating, operating, reading


@click.group(
    context_settings={
        "help_option_names": ["-h", "--help"],
        "token_normalize_func": str.lower,
        "max_content_width": 110,
    }
)
@click.version_option(package_name="moot-debate", prog_name="moot")
def moot() -> None:
    """Language models argue it out. Your team decides."""


for module in (debating, deciding, reading, operating, evaluating):
    for command in vars(module).values():
        if isinstance(command, click.Command):
            moot.add_command(command)


def _as_meant(argument: str) -> str:
    """A long dash before an option is two hyphens, and a sentence that begins with a flag is no option."""
    if re.fullmatch(rf"(?:{DASHES})[A-Za-z][\w-]*(=.*)?", argument, re.DOTALL):
        return re.sub(rf"^(?:{DASHES})", "--", argument)
    return f" {argument}" if argument.startswith("-") and " " in argument else argument


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")  # a bare locale must not lose a finished debate
    moot([_as_meant(argument) for argument in sys.argv[1:]], prog_name="moot")
