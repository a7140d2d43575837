"""The application commands, built from the tables that every front end shares."""

import inspect
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, NamedTuple

import discord
from discord import app_commands

from bot.chat import shutdown
from bot.chat.subcommands import OPTIONAL_ARGUMENTS, SUBCOMMANDS
from bot.discord.renderer import short
from bot.views.words import Wording
from engine.modes import all_modes
from engine.record.options import LONGEST_QUESTION
from jobs.service import Option, typed_options

Handler = Callable[[discord.Interaction, dict[str, Any]], Awaitable[None]]


class Parameter(NamedTuple):
    kind: Any  # its annotation
    about: str  # a key of the catalogue
    required: bool = False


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
    listed = [inspect.Parameter("interaction", inspect.Parameter.POSITIONAL_OR_KEYWORD)]
    for key, each in parameters.items():
        default = inspect.Parameter.empty if each.required else None
        listed.append(inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, annotation=each.kind, default=default))
    callback.__signature__ = inspect.Signature(listed)  # type: ignore[attr-defined]
    app_commands.describe(**{key: worded(each.about) for key, each in parameters.items()})(callback)
    app_commands.choices(
        **{key: [app_commands.Choice(name=each, value=each) for each in values] for key, values in choices.items()}
    )(callback)
    return app_commands.Command(name=name, description=worded(about), callback=callback)


def _type_of(option: Option) -> type:
    return {"number": int, "flag": bool}.get(option.kind, str)


def debate_command(handle: Handler) -> Any:
    parameters = {"question": Parameter(app_commands.Range[str, 1, LONGEST_QUESTION], "form.question")}
    parameters |= {name: Parameter(_type_of(option), f"option.{name}") for name, option in typed_options().items()}
    parameters["file"] = Parameter(discord.Attachment, "option.file")
    choices = {name: list(option.choices) for name, option in typed_options().items() if option.choices}
    return _command("debate", "help.debate", parameters, handle, choices | {"mode": list(all_modes())})


def moot_group(handle: Callable[[str, discord.Interaction, dict[str, Any]], Awaitable[None]]) -> app_commands.Group:
    group = app_commands.Group(name="moot", description=worded("help.moot"))
    for name, argument in SUBCOMMANDS.items():
        parameters = {}
        if argument:
            parameters[argument] = Parameter(str, f"subcommand.{name}", required=argument not in OPTIONAL_ARGUMENTS)
        choices = {argument: ["on", "off"]} if argument == "switch" else {}
        group.add_command(_command(name, f"subcommand.{name}", parameters, partial(handle, name), choices))
    return group


class CommandTree(app_commands.CommandTree[discord.Client]):
    async def interaction_check(self, interaction: discord.Interaction, /) -> bool:
        """Keeps the process from stopping while a command runs. discord.py calls it in the command's task."""
        shutdown.hold()
        return True
