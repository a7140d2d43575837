"""Posts as Discord messages: Components v2, with one text of Markdown in which all text is escaped."""

import hashlib
import io
import re
import unicodedata
from typing import Any

import discord
from discord import ui

from bot.views.paging import paginate
from bot.views.posts import Post
from engine.text.markdown import embolden
from engine.text.parts import Part, Span
from engine.text.plain import clip
from jobs.service import Body, Page

PAGE_SIZE = 4_000
PLAIN_SIZE = 900  # of the plain fallback: what is longer goes in a file
PLAIN_FILE = "post.txt"
BUTTONS_IN_A_ROW = 5
PREFIX = "moot:"
COLOUR = 0x2F62C9
_SPECIAL = re.compile(r"[\\*_~`|<>\[\]]|^[ \t]*[#-]", re.MULTILINE)


def escape(text: str) -> str:
    escaped = _SPECIAL.sub(lambda match: f"{match[0][:-1]}\\{match[0][-1]}", text)
    return re.sub("@(?=everyone|here)", "@\u200b", escaped)


def _units(text: str) -> int:
    """Discord counts in UTF-16 units."""
    return len(text.encode("utf-16-le")) // 2


def short(text: str, limit: int) -> str:
    line = clip(text, limit)
    while _units(line) > limit:
        line = line[:-2] + "…"
    return line or "–"


def _span(span: Span) -> str:
    match span.style:
        case "bold":
            return embolden(escape(span.text))
        case "code":
            return f"`{span.text}`"
        case "link":
            return f"<{span.ref}>" if span.text == span.ref else f"[{escape(span.text)}](<{span.ref}>)"
        case "time":
            return f"<t:{span.ref}:f>"
    return escape(span.text)


def _table(rows: list[list[str]]) -> str:
    def width(cell: str) -> int:
        return sum(2 if unicodedata.east_asian_width(char) == "W" else 1 for char in cell)

    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(cell + " " * (most - width(cell)) for cell, most in zip(row, widths, strict=True)) for row in rows
    )


def _line(part: Part) -> str:
    if part.kind in ("code", "table"):
        code = _table(part.rows) if part.rows else part.text
        return "```\n" + code.replace("``", "`\u200b`\u200b") + "\n```"
    text = "".join(map(_span, part.spans)).replace("****", "")
    opening = {"heading": "### ", "bullet": "- ", "quote": "> ", "note": "-# "}.get(part.kind, "\n")
    return opening + text.replace("\n", {"quote": "\n> ", "note": " "}.get(part.kind, "\n"))


def pages(post: Post) -> list[Page]:
    split = paginate(post.parts, lambda part: _units(_line(part)) + 1, PAGE_SIZE)
    rendered = []
    for parts in split:
        controls = {
            "buttons": [[each.label, each.action.encode(), each.primary] for each in post.buttons],
            "menu": [[each.label, each.action.encode()] for each in post.menu],
            "menu_label": post.menu_label,
        }
        ending = controls if parts is split[-1] else {}
        text = "\n".join(map(_line, parts)).strip()
        plain = "\n".join(part.text for part in parts)
        rendered.append(Page({"markdown": text, **ending}, {"plain": plain, **ending}))
    return rendered


def arguments(body: Body, label: str = "", *, editing: bool = False) -> dict[str, Any]:
    """For discord.py's `send` and `edit`."""
    view, files = _layout(body, _component_id(label) if label else None)
    view.stop()  # clicks are routed by their id, in any process, so discord.py need not keep the view
    sent: dict[str, Any] = {"view": view, "allowed_mentions": discord.AllowedMentions.none()}
    if editing:
        # Discord turns a message into Components v2 only if the same edit clears its content and embeds.
        sent |= {"content": None, "embeds": [], "attachments": files}
    elif files:
        sent["files"] = files
    return sent


def has_label(message: discord.Message, label: str) -> bool:
    """A message that is not Components v2 has its label in an embed's footer, or at the end of its content."""
    if not message.flags.components_v2:
        return message.content.endswith(label) or any(embed.footer.text == label for embed in message.embeds)
    components = list(message.components)
    for component in message.components:
        if isinstance(component, discord.Container):
            components += component.children
    return any(isinstance(each, discord.TextDisplay) and each.id == _component_id(label) for each in components)


def _component_id(label: str) -> int:
    """History returns ids, though not nonces, and shows them to nobody. Discord's own count up from 1."""
    digest = int.from_bytes(hashlib.sha256(label.encode()).digest())
    return 1_000 + digest % 2_000_000_000  # within 32 signed bits


def _layout(body: Body, text_id: int | None) -> tuple[ui.LayoutView, list[discord.File]]:
    """The plain fallback is Components v2 too, because no edit can turn a message back."""
    view = ui.LayoutView(timeout=None)
    if "plain" not in body:
        text: ui.TextDisplay[ui.LayoutView] = ui.TextDisplay(body.get("markdown") or "…", id=text_id)
        view.add_item(ui.Container(text, *_rows(body), accent_colour=COLOUR))
        return view, []
    files = []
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
