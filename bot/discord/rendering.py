"""Posts as Discord messages: one embed of Markdown, in which all text is escaped, and rows of components."""

import io
import re
import unicodedata
from typing import Any

import discord

from bot.views.paging import paginate
from bot.views.posts import Post
from engine.text.markdown import embolden
from engine.text.parts import Part, Span
from engine.text.plain import clip
from jobs.service import Body, Page

PAGE_SIZE = 4_000
CONTENT_SIZE = 900  # characters, each of which may count twice towards the 2,000
PREFIX = "moot:"
COLOUR = 0x2F62C9
_SPECIAL = re.compile(r"[\\*_~`|<>\[\]]|^[ \t]*[#-]", re.MULTILINE)


def escape(text: str) -> str:
    escaped = _SPECIAL.sub(lambda match: f"{match[0][:-1]}\\{match[0][-1]}", text)
    return re.sub("@(?=everyone|here)", "@\u200b", escaped)


def short(text: str, limit: int) -> str:
    """Within a limit that Discord counts in UTF-16 units."""
    line = clip(text, limit)
    while len(line.encode("utf-16-le")) > 2 * limit:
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
    split = paginate(post.parts, lambda part: len(_line(part).encode("utf-16-le")) // 2 + 1, PAGE_SIZE)
    rendered = []
    for parts in split:
        controls = {
            "buttons": [[each.label, each.action.encode(), each.primary] for each in post.buttons],
            "menu": [[each.label, each.action.encode()] for each in post.menu],
            "menu_label": post.menu_label,
        }
        ending = controls if parts is split[-1] else {}
        text = "\n".join(map(_line, parts)).strip()
        rendered.append(Page({"embed": text, **ending}, {"content": "\n".join(part.text for part in parts), **ending}))
    return rendered


def _view(body: Body) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for label, action, primary in body.get("buttons", ()):
        style = discord.ButtonStyle.primary if primary else discord.ButtonStyle.secondary
        view.add_item(discord.ui.Button(label=short(label, 80), custom_id=PREFIX + action, style=style))
    options = []
    for label, action in body.get("menu", ()):
        name, _, line = label.partition(": ")
        options.append(
            discord.SelectOption(label=short(name, 100), value=action, description=short(line, 100) if line else None)
        )
    if options:
        view.add_item(
            discord.ui.Select(custom_id=f"{PREFIX}menu", placeholder=short(body["menu_label"], 150), options=options)
        )
    view.stop()  # clicks are routed by their id, in any process, so discord.py need not keep the view
    return view


def arguments(body: Body, label: str = "", *, editing: bool = False) -> dict[str, Any]:
    """For discord.py's `send` and `edit`. The label goes in the footer: history does not return nonces."""
    sent: dict[str, Any] = {"allowed_mentions": discord.AllowedMentions.none()}
    if "content" in body:
        text = body["content"]
        sent |= {"content": f"{escape(short(text, CONTENT_SIZE))}\n-# {label}", "embeds": []}
        if len(text) > CONTENT_SIZE:
            sent["attachments" if editing else "files"] = [discord.File(io.BytesIO(text.encode()), "post.txt")]
    else:
        embed = discord.Embed(description=body.get("embed") or "…", colour=COLOUR)
        sent |= {"content": None, "embeds": [embed.set_footer(text=label) if label else embed]}
    if editing or body.get("buttons") or body.get("menu"):
        sent["view"] = _view(body)
    return sent
