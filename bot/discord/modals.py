"""Forms as modals, and back."""

from typing import Any

import discord

from bot.discord.rendering import PREFIX, short
from bot.views.posts import Field, Form, Values


def _input(field: Field) -> discord.ui.Item[Any]:
    if field.kind in ("line", "text"):
        return discord.ui.TextInput(
            custom_id=field.name,
            style=discord.TextStyle.paragraph,
            required=not field.optional,
            max_length=field.longest,
            default=field.initial[: field.longest] or None,
        )
    options = [
        discord.SelectOption(label=short(text, 100), value=value, default=value == field.initial)
        for value, text in field.options.items()
    ]
    return discord.ui.Select(
        custom_id=field.name,
        options=options,
        required=not field.optional,
        min_values=0 if field.optional else 1,
        max_values=len(options) if field.kind == "choices" else 1,
    )


def modal(form: Form) -> discord.ui.Modal:
    shown = discord.ui.Modal(title=short(form.title, 45), custom_id=PREFIX + form.action.encode())
    for field in form.fields:
        hint = short(field.hint, 100) if field.hint else None
        shown.add_item(discord.ui.Label(text=short(field.label, 45), description=hint, component=_input(field)))
    shown.stop()  # its submission is routed by id, so it survives a restart
    return shown


def submitted(data: Any) -> Values:
    inputs = [each for row in data["components"] for each in row.get("components") or [row["component"]]]
    values: Values = {}
    for each in inputs:
        if each.get("value"):
            values[each["custom_id"]] = [each["value"]]
        else:
            values[each["custom_id"]] = each.get("values") or []
    return values
