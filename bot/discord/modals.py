"""Forms as modals, and back."""

from typing import Any

import discord

from bot.discord.messages import names_in
from bot.discord.rendering import PREFIX, short
from bot.views.posts import Field, Form, Values
from engine.materials.files.limits import MOST_FILES
from jobs.service import Attachment


def _input(field: Field) -> discord.ui.Item[Any]:
    if field.kind in ("line", "text"):
        return discord.ui.TextInput(
            custom_id=field.name,
            style=discord.TextStyle.paragraph,
            required=not field.optional,
            max_length=field.longest,
            default=field.initial[: field.longest] or None,
        )
    if field.kind == "files":
        return discord.ui.FileUpload(
            custom_id=field.name,
            required=not field.optional,
            min_values=0 if field.optional else 1,
            max_values=MOST_FILES,
        )
    if field.kind == "person":
        chosen = [discord.Object(int(field.initial))] if field.initial else []
        return discord.ui.UserSelect(
            custom_id=field.name,
            default_values=chosen,
            required=not field.optional,
            min_values=0 if field.optional else 1,
        )
    options = [
        discord.SelectOption(label=short(text, 100), value=value, default=value in (field.initial, *field.chosen))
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
    if form.readers:
        shown.add_item(discord.ui.TextDisplay(f"-# {discord.utils.escape_markdown(form.readers)}"))
    for field in form.fields:
        hint = short(field.hint, 100) if field.hint else None
        shown.add_item(discord.ui.Label(text=short(field.label, 45), description=hint, component=_input(field)))
    shown.stop()  # its submission is routed by id, so it survives a restart
    return shown


def over_limit(form: Form) -> str:
    """The first of Discord's limits that its modal breaks, among those that no shortening can keep."""
    options = [field.options for field in form.fields if field.kind in ("choice", "choices")]
    kept = {
        "1 to 5 fields": 1 <= len(form.fields) + bool(form.readers) <= 5,
        "an id of 100 characters": len(PREFIX + form.action.encode()) <= 100,
        "4,000 characters in a box": all(field.longest <= 4_000 for field in form.fields),
        "1 to 25 options": all(1 <= len(each) <= 25 for each in options),
        "values of 100 characters": all(len(value) <= 100 for each in options for value in each),
    }
    return next((limit for limit, holds in kept.items() if not holds), "")


def submitted(data: Any) -> Values:
    inputs = [row["component"] for row in data["components"] if "component" in row]  # a line of text has none
    values: Values = {}
    for each in inputs:
        if each.get("value"):
            values[each["custom_id"]] = [each["value"]]
        elif each["type"] == discord.ComponentType.user_select.value and each.get("values"):
            values[each["custom_id"]] = [user := each["values"][0], names_in(data).get(user, "")]
        elif each["type"] == discord.ComponentType.file_upload.value:
            files = [data["resolved"]["attachments"][file] for file in each.get("values") or ()]
            values[each["custom_id"]] = [
                Attachment(name=file["filename"], size=file["size"], url=file["url"]).model_dump_json()
                for file in files
            ]
        else:
            values[each["custom_id"]] = each.get("values") or []
    return values
