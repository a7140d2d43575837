"""The application commands, built from the tables that every front end shares."""

import inspect
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import discord
from discord import app_commands

from bot.chat.subcommands import OPTIONAL_ARGUMENTS, SUBCOMMANDS
from bot.discord.rendering import short
from bot.views.words import Wording
from engine.modes import all_modes
from engine.record.options import LONGEST_QUESTION
from jobs.service import OPTIONS, Option

Handler = Callable[[discord.Interaction, dict[str, Any]], Awaitable[None]]
Parameter = tuple[Any, str, bool]
"""Its type, the catalogue key of its description, and whether it is required."""


def worded(key: str) -> app_commands.locale_str:
    return app_commands.locale_str(short(Wording()(key), 100), key=key)


class Korean(app_commands.Translator):
    async def translate(self, string: app_commands.locale_str, locale: discord.Locale, context: Any) -> str | None:
        key = string.extras.get("key")
        return short(Wording("ko")(key), 100) if key and locale is discord.Locale.korean else None


def _command(
    name: str, about: str, parameters: dict[str, Parameter], handle: Handler, choices: dict[str, list[str]]
) -> Any:
    async def callback(interaction: discord.Interaction, /, **given: Any) -> None:
        await handle(interaction, {name: value for name, value in given.items() if value is not None})

    # discord.py reads a command's options from its callback's signature.
    positional, keyword, required = (
        inspect.Parameter.POSITIONAL_OR_KEYWORD,
        inspect.Parameter.KEYWORD_ONLY,
        inspect.Parameter.empty,
    )
    listed = [
        inspect.Parameter(key, keyword, annotation=kind, default=required if needed else None)
        for key, (kind, _, needed) in parameters.items()
    ]
    callback.__signature__ = inspect.Signature([inspect.Parameter("interaction", positional), *listed])  # type: ignore[attr-defined]
    app_commands.describe(**{key: worded(description) for key, (_, description, _) in parameters.items()})(callback)
    app_commands.choices(
        **{key: [app_commands.Choice(name=each, value=each) for each in values] for key, values in choices.items()}
    )(callback)
    return app_commands.Command(name=name, description=worded(about), callback=callback)


def _type_of(option: Option) -> type:
    return {"number": int, "flag": bool}.get(option.kind, str)


def debate_command(handle: Handler) -> Any:
    parameters: dict[str, Parameter] = {
        "question": (app_commands.Range[str, 1, LONGEST_QUESTION], "form.question", False)
    }
    parameters |= {name: (_type_of(option), f"option.{name}", False) for name, option in OPTIONS.items()}
    parameters["file"] = (discord.Attachment, "option.file", False)
    choices = {name: list(option.choices) for name, option in OPTIONS.items() if option.choices}
    return _command("debate", "help.debate", parameters, handle, choices | {"mode": list(all_modes())})


def moot_group(handle: Callable[[str, discord.Interaction, dict[str, Any]], Awaitable[None]]) -> app_commands.Group:
    group = app_commands.Group(name="moot", description=worded("help.moot"))
    for name, argument in SUBCOMMANDS.items():
        parameters: dict[str, Parameter] = (
            {argument: (str, f"subcommand.{name}", argument not in OPTIONAL_ARGUMENTS)} if argument else {}
        )
        choices = {argument: ["on", "off"]} if argument == "switch" else {}
        group.add_command(_command(name, f"subcommand.{name}", parameters, partial(handle, name), choices))
    return group
