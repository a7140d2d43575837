"""Posts as Block Kit. Text goes in `rich_text` and `plain_text` only, where Slack parses nothing and nothing pings."""

from typing import Any

from pydantic_core import to_json

from bot.views.paging import paginate
from bot.views.posts import Button, Post
from engine.text.parts import Part, Span
from engine.text.plain import clip
from jobs.service import Page

Block = dict[str, Any]
PAGE_SIZE = 9_000  # all blocks together fail near 13,200 characters, and the controls need some of that
MOST_PARTS = 45
PREFIX = "moot:"


def label(text: str, limit: int) -> Block:
    return {"type": "plain_text", "text": clip(text, limit) or "–", "emoji": False}


def option(text: str, value: str) -> Block:
    return {"text": label(text, 75), "value": value}


def inert(text: str) -> str:
    """For top-level `text`, which Slack does parse."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("@", "@\u2060")


def _element(span: Span, italic: bool) -> Block:
    if span.style == "link":
        link = {"type": "link", "url": span.ref}
        if span.text != span.ref:
            link["text"] = span.text
        return link
    if span.style == "time":
        return {
            "type": "date",
            "timestamp": int(span.ref),
            "format": "{date_short_pretty} {time}",
            "fallback": span.text,
        }
    element: Block = {"type": "text", "text": span.text}
    if span.style != "plain":
        element["style"] = {span.style: True}
    elif italic:
        element["style"] = {"italic": True}
    return element


def _block(part: Part) -> Block:
    simple = all(span.style == "plain" for span in part.spans)
    if part.kind == "heading" and len(part.text) <= 150:
        return {"type": "header", "text": label(part.text, 150)}
    if part.kind == "note" and simple and len(part.text) <= 2_000:
        return {"type": "context", "elements": [label(part.text, 2_000)]}
    if part.kind == "table":
        return {
            "type": "table",
            "rows": [[{"type": "raw_text", "text": cell or " "} for cell in row] for row in part.rows],
        }
    kind = {"code": "rich_text_preformatted", "quote": "rich_text_quote"}.get(part.kind, "rich_text_section")
    element = {"type": kind, "elements": [_element(span, part.kind == "note") for span in part.spans]}
    if part.kind == "bullet":
        element = {"type": "rich_text_list", "style": "bullet", "elements": [element]}
    return {"type": "rich_text", "elements": [element]}


def blocks_of(parts: list[Part]) -> list[Block]:
    """Neighbouring bullets share a list, and their quotations its block, so that Slack sets them close together."""
    blocks: list[Block] = []
    for part in parts:
        block = _block(part)
        if part.kind in ("bullet", "quote") and blocks and blocks[-1]["type"] == "rich_text":
            previous = blocks[-1]["elements"]
            element = block["elements"][0]
            if previous[-1]["type"] == element["type"] == "rich_text_list":
                previous[-1]["elements"] += element["elements"]
            else:
                previous.append(element)
        else:
            blocks.append(block)
    return blocks


def _button(button: Button) -> Block:
    element = {
        "type": "button",
        "text": label(button.label, 75),
        "action_id": PREFIX + button.action.encode(),
        "value": button.action.encode(),
    }
    if button.primary:
        element["style"] = "primary"
    return element


def _menu_option(button: Button) -> Block:
    name, _, line = button.label.partition(": ")
    element = option(name, button.action.encode())
    if line:
        element["description"] = label(line, 75)
    return element


def controls(post: Post) -> list[Block]:
    elements = [_button(button) for button in post.buttons]
    if post.menu:
        menu = {"placeholder": label(post.menu_label, 150), "options": [_menu_option(each) for each in post.menu]}
        elements.append({"type": "static_select", "action_id": f"{PREFIX}menu", **menu})
    return [{"type": "actions", "elements": elements}] if elements else []


def _size(part: Part) -> int:
    return len(to_json(_block(part)).decode().encode("utf-16-le")) // 2


def pages(post: Post) -> list[Page]:
    split = paginate([part for part in post.parts if part.text.strip()], _size, PAGE_SIZE, MOST_PARTS)
    rendered = []
    for parts in split:
        ending = controls(post) if parts is split[-1] else []
        text = "\n".join(("• " if part.kind == "bullet" else "") + part.text for part in parts)
        preview = inert(clip(text, 300)) or "…"
        pieces = [text[start : start + 2_900] for start in range(0, len(text), 2_900)]
        plain = [{"type": "section", "text": {"type": "plain_text", "text": piece}, "expand": True} for piece in pieces]
        rendered.append(
            Page({"text": preview, "blocks": blocks_of(parts) + ending}, {"text": preview, "blocks": plain + ending})
        )
    return rendered
