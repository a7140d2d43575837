"""The `moot` command."""

import atexit
import gc
import io
import pkgutil
import re
import sys

import click

from engine.text.plain import DASHES

# Each command's place in this folder, and its help. A command is imported only when it is called.
COMMANDS = {
    "run": ("debates:run", "Hold one debate in the terminal."),
    "resume": ("debates:resume", "Go on with a debate that was left or failed, or vote on it."),
    "ask": ("debates:ask", "Ask a follow-up question, answered from a debate's record."),
    "reopen": ("debates:reopen", "Debate a question again, with a new fact."),
    "argue": ("debates:argue", "Give a verdict's runner-up a side, and hold all the rounds."),
    "add": ("debates:add", "Add context to a debate, for its next round."),
    "cancel": ("debates:cancel", "Stop a debate. Its rounds stay on record."),
    "decision": ("decisions:decision", "Show a decision, change its owner or date, or say how it went."),
    "list": ("record:list_", "List the newest debates."),
    "show": ("record:show", "Show a debate with its evidence, or export it."),
    "watch": ("record:watch", "Watch one debate live, or all of them until Ctrl-C."),
    "search": ("record:search", "Find past decisions, by a question or some words."),
    "usage": ("record:usage", "Show a month's usage, and what is left of each cap."),
    "delete": ("erasure:delete", "Erase a debate, with its posts and what other debates drew from it."),
    "withdraw": ("erasure:withdraw", "List what you said in a debate, or erase one thing of it."),
    "serve": ("server:serve", "Run the Slack and Discord front ends. With no REDIS_URL, a Redis and a worker too."),
    "worker": ("server:worker", "Run debates and deliver them."),
    "mcp": ("server:mcp", "Offer debates to an MCP client, over stdio."),
    "doctor": ("server:doctor", "Check Redis, tokens, scopes and models, and suggest fixes."),
    "manifest": ("server:manifest", "Print the Slack app's manifest."),
    "admit": (
        "access:admit",
        "Let a workspace, such as slack:T0123 or discord:456, use Moot. With none named, list those that wait.",
    ),
    "export": ("backup:export", "Write everything stored to a new file, or to stdout."),
    "import": ("backup:import_", "Read an export. Debates that are stored already are left as they are."),
    "eval": (
        "evaluation:evaluate",
        "Measure debates against one model. It takes a file of questions with known answers, a folder of open "
        "decisions, or a JSON file of cases with teammates.",
    ),
}


class LazyGroup(click.Group):
    """Imports a command only when it is called. Until then a placeholder with its name and help lists it."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, listed, rest = super().resolve_command(ctx, args)
        return name, load(name) if name and listed else None, rest


def load(name: str) -> click.Command:
    place, summary = COMMANDS[name]
    gc.disable()  # imports make next to no garbage
    command: click.Command = pkgutil.resolve_name(f"bot.cli.{place}")
    gc.freeze()
    gc.enable()
    command.help = summary
    return command


@click.group(
    cls=LazyGroup,
    commands=[click.Command(name, help=summary) for name, (_, summary) in COMMANDS.items()],
    context_settings={
        "help_option_names": ["-h", "--help"],
        "token_normalize_func": str.lower,
        "max_content_width": 110,
    },
)
@click.version_option(package_name="moot-debate", prog_name="moot")
def moot() -> None:
    """Language models argue it out. Your team decides."""


def _as_meant(argument: str) -> str:
    """Mends an argument: a long dash before an option becomes `--`, and a sentence is never taken for an option."""
    if re.fullmatch(rf"(?:{DASHES})[A-Za-z][\w-]*(=.*)?", argument, re.DOTALL):
        return re.sub(rf"^(?:{DASHES})", "--", argument)
    return f" {argument}" if argument.startswith("-") and " " in argument else argument


def main() -> None:
    gc.set_threshold(50_000)  # at the usual 700, a third of an SDK's import goes on scanning what it has made
    atexit.register(gc.freeze)  # or Python scans it all again as it exits, which takes a fifth of a second
    sys.setswitchinterval(0.0005)  # beside a busy thread, the event loop waits so long after each read and write
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")  # a bare locale must not lose a finished debate
    moot([_as_meant(argument) for argument in sys.argv[1:]], prog_name="moot")
