"""Renders posts as Components v2 with escaped Markdown, and forms as modals, and reads a submitted modal.

Posts are not embeds, because people who turn link previews off see no embed.
"""

import hashlib
import io
import re
import unicodedata
from functools import partial
from itertools import zip_longest
from typing import Any

import discord
from discord import ui

from bot.discord.markup import names_in
from bot.views import chart
from bot.views.pages import paginate, plain_text
from bot.views.posts import Field, Form, Post, Values
from engine.materials.files.limits import MOST_FILES
from engine.record.options import MOST_INFORMANTS
from engine.text.parts import Part, Span
from engine.text.plain import clip
from jobs.service import Attachment, Body, Drawing, Page, Picture

PAGE_SIZE = 4_000
PLAIN_SIZE = 900  # of the plain fallback: what is longer goes in a file
PLAIN_FILE = "post.txt"
PICTURE_FILE = "chart.png"
UNDER_A_PICTURE = 1_300  # room for the labels that could not be drawn
BUTTONS_IN_A_ROW = 5
PREFIX = "moot:"
COLOUR = 0x2F62C9
_SPECIAL = re.compile(r"[\\*_~`|<>\[\]]|^[ \t]*(?:[#-]|\d+\.(?!\d))", re.MULTILINE)
_MARKS = {"bold": "**", "italic": "*", "strike": "~~"}
_WORDS_OF_A_LINE = re.compile(r"\S(?:.*\S)?")


def escape(text: str) -> str:
    escaped = _SPECIAL.sub(lambda match: f"{match[0][:-1]}\\{match[0][-1]}", text)
    return re.sub("@(?=everyone|here)", "@\u200b", escaped)


def _units(text: str) -> int:
    """The length of a text in UTF-16 units, as Discord counts it."""
    return len(text.encode("utf-16-le")) // 2


def short(text: str, limit: int) -> str:
    line = clip(text, limit)
    while _units(line) > limit:
        line = line[:-2] + "…"
    return line or "–"


def _unfenced(code: str) -> str:
    return re.sub("`(?=`)", "`\u200b", code)


def _code(text: str) -> str:
    line = text.replace("\n", " ")
    if not line.strip():
        return line
    return f"`` {_unfenced(line)} ``" if "`" in line else f"`{line}`"


def _span(span: Span) -> str:
    if mark := _MARKS.get(span.style):
        # Discord shows a mark that has a space on its inner side, or whose partner is on another line of a list.
        return _WORDS_OF_A_LINE.sub(rf"{mark}\g<0>{mark}", escape(span.text))
    match span.style:
        case "code":
            return _code(span.text)
        case "link":
            return f"<{span.ref}>" if span.text == span.ref else f"[{escape(span.text)}](<{span.ref}>)"
        case "time":
            return f"<t:{span.ref}:f>"
    return escape(span.text)


def _merged(spans: list[Span]) -> list[Span]:
    """Joins neighbouring spans of one style, so that what they spell together is escaped too."""
    merged: list[Span] = []
    for span in spans:
        if merged and merged[-1].style == span.style and not span.ref:
            merged[-1] = Span(text=merged[-1].text + span.text, style=span.style)
        elif span.text:
            merged.append(span)
    return merged


def _inline(spans: list[Span]) -> str:
    text = ""
    for piece in map(_span, _merged(spans)):
        if piece[0] in "*~`" and text.endswith(piece[0]):
            text += "\u200b"  # or two marks would read as a third
        text += piece
    return text


def _table(rows: list[list[str]]) -> str:
    def width(cell: str) -> int:
        return sum(2 if unicodedata.east_asian_width(char) == "W" else 1 for char in cell)

    cells = [[" ".join(cell.split()) for cell in row] for row in rows]
    widths = [max(map(width, column)) for column in zip_longest(*cells, fillvalue="")]
    return "\n".join(
        "  ".join(cell + " " * (most - width(cell)) for cell, most in zip(row, widths, strict=False)) for row in cells
    )


def _line(part: Part) -> str:
    if part.kind in ("code", "table"):
        return "```\n" + _unfenced(_table(part.rows) if part.rows else part.text) + "\n```"
    text = _inline(part.spans)
    if part.kind == "bullet":
        margin = "  " * part.indent
        mark = f"{part.number}. " if part.number else "- "
        return margin + mark + text.replace("\n", f"\n{margin}  ")
    opening = {"heading": "### ", "quote": "> ", "note": "-# "}.get(part.kind, "\n")
    return opening + text.replace("\n", {"quote": "\n> ", "note": " "}.get(part.kind, "\n"))


def _follows(earlier: Part, later: Part) -> bool:
    return later.number == (earlier.number + 1 if earlier.number else 0)


def _markdown(parts: list[Part]) -> str:
    """Renders parts as Markdown.

    Discord numbers a list from its first item, so an empty line ends it before an item that does not follow on.
    """
    lines = []
    open_lists: list[Part] = []  # the latest item of each, outermost first
    for part in parts:
        if part.kind != "bullet":
            open_lists = []
            lines.append(_line(part))
            continue
        depth = sum(each.indent < part.indent for each in open_lists)  # Discord nests only under an item that it sees
        if depth < len(open_lists) and not _follows(open_lists[depth], part):
            lines.append("")
        open_lists[depth:] = [part]
        lines.append(_line(part.model_copy(update={"indent": depth})))
    return "\n".join(lines).strip()


def _size(part: Part) -> int:
    breaks = 2 if part.kind == "bullet" else 1
    return _units(_line(part)) + breaks


def pages(post: Post) -> list[Page]:
    room = PAGE_SIZE
    if post.chart and not post.chart.model_dump_json(exclude={"description"}).isascii():
        room -= UNDER_A_PICTURE
    split = paginate([part for part in post.parts if part.text.strip()], _size, room)
    rendered = []
    for parts in split:
        controls = {
            "buttons": [[each.label, each.action.encode(), each.primary] for each in post.buttons],
            "menu": [[each.label, each.action.encode()] for each in post.menu],
            "menu_label": post.menu_label,
        }
        ending = controls if parts is split[-1] else {}
        picture = None
        if post.chart and (halves := chart.around(parts, post.chart)):
            pictured = partial(_pictured, *halves, chart.alt_text(post.chart), ending)
            picture = Picture(chart.digest(post.chart), partial(chart.draw, post.chart), pictured)
        rendered.append(Page({"markdown": _markdown(parts), **ending}, {"plain": plain_text(parts), **ending}, picture))
    return rendered


def _pictured(above: list[Part], below: list[Part], alt: str, controls: Body, drawing: Drawing, file: str) -> Body:
    words = [Part(kind="note", spans=[Span(text=short(drawing.words, UNDER_A_PICTURE))])] if drawing.words else []
    return {"markdown": _markdown(above), "png": drawing.png, "alt": alt, "below": _markdown(words + below), **controls}


def arguments(body: Body, label: str = "", *, editing: bool = False) -> dict[str, Any]:
    """Turns a page's body into the arguments of discord.py's `send` or `edit`."""
    view, files = _layout(body, _component_id(label) if label else None)
    view.stop()  # clicks are routed by their id, in any process, so discord.py need not keep the view
    sent: dict[str, Any] = {"view": view, "allowed_mentions": discord.AllowedMentions.none()}
    if editing:
        # Discord turns a message into Components v2 only if the same edit clears its content and embeds.
        sent |= {"content": None, "embeds": []}
        if "png" not in body:  # an edit that lists no attachments keeps those that are there
            sent["attachments"] = files
    elif files:
        sent["files"] = files
    return sent


def has_label(message: discord.Message, label: str) -> bool:
    """Whether a message carries this label: as a component's id, in an embed's footer, or ending its text."""
    if not message.flags.components_v2:
        return message.content.endswith(label) or any(embed.footer.text == label for embed in message.embeds)
    components = list(message.components)
    for component in message.components:
        if isinstance(component, discord.Container):
            components += component.children
    return any(isinstance(each, discord.TextDisplay) and each.id == _component_id(label) for each in components)


def _component_id(label: str) -> int:
    """Turns a label into a component's id, which history returns and nobody sees. Discord's own start at 1."""
    digest = int.from_bytes(hashlib.sha256(label.encode()).digest())
    return 1_000 + digest % 2_000_000_000  # within 32 signed bits


def _layout(body: Body, text_id: int | None) -> tuple[ui.LayoutView, list[discord.File]]:
    """Builds a message's components and files. The plain fallback is Components v2 too: no edit can undo that."""
    view = ui.LayoutView(timeout=None)
    files = []
    if "plain" not in body:
        shown: list[ui.Item[ui.LayoutView]] = [ui.TextDisplay(body.get("markdown") or "…", id=text_id)]
        if "png" in body:
            files.append(discord.File(io.BytesIO(body["png"]), PICTURE_FILE))
            shown.append(ui.MediaGallery(discord.MediaGalleryItem(files[0], description=short(body["alt"], 1_024))))
        if body.get("below"):
            shown.append(ui.TextDisplay(body["below"]))
        view.add_item(ui.Container(*shown, *_rows(body), accent_colour=COLOUR))
        return view, files
    if _units(body["plain"]) <= PLAIN_SIZE:
        view.add_item(ui.TextDisplay(escape(body["plain"].strip()) or "…", id=text_id))
    else:
        files.append(discord.File(io.BytesIO(body["plain"].encode()), PLAIN_FILE))
        view.add_item(ui.TextDisplay(escape(short(body["plain"], PLAIN_SIZE)), id=text_id))
        view.add_item(ui.File(files[0]))  # an attachment is shown only where a component names it
    for row in _rows(body):
        view.add_item(row)
    return view, files


def _rows(body: Body) -> list[ui.ActionRow[ui.LayoutView]]:
    buttons = [_button(*each) for each in body.get("buttons", ())]
    rows = []
    for start in range(0, len(buttons), BUTTONS_IN_A_ROW):
        rows.append(ui.ActionRow(*buttons[start : start + BUTTONS_IN_A_ROW]))
    if options := [_option(*each) for each in body.get("menu", ())]:
        placeholder = short(body["menu_label"], 150)
        rows.append(ui.ActionRow(ui.Select(custom_id=f"{PREFIX}menu", placeholder=placeholder, options=options)))
    return rows


def _button(label: str, action: str, primary: bool) -> ui.Button[ui.LayoutView]:
    style = discord.ButtonStyle.primary if primary else discord.ButtonStyle.secondary
    return ui.Button(label=short(label, 80), custom_id=PREFIX + action, style=style)


def _option(label: str, action: str) -> discord.SelectOption:
    name, _, line = label.partition(": ")
    return discord.SelectOption(label=short(name, 100), value=action, description=short(line, 100) if line else None)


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
    if field.kind in ("person", "people"):
        chosen = [discord.Object(int(field.initial))] if field.initial else []
        return discord.ui.UserSelect(
            custom_id=field.name,
            default_values=chosen,
            max_values=MOST_INFORMANTS if field.kind == "people" else 1,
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
    """Names the first of Discord's limits that the form breaks and that shortening cannot mend, if any."""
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
            values[each["custom_id"]] = [
                word for user in each["values"] for word in (user, names_in(data).get(user, ""))
            ]
        elif each["type"] == discord.ComponentType.file_upload.value:
            files = [data["resolved"]["attachments"][file] for file in each.get("values") or ()]
            values[each["custom_id"]] = [
                Attachment(name=file["filename"], size=file["size"], url=file["url"]).model_dump_json()
                for file in files
            ]
        else:
            values[each["custom_id"]] = each.get("values") or []
    return values
