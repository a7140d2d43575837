"""Renders posts as Block Kit and forms as modals, and reads a submitted modal.

Text goes in `rich_text` and `plain_text` only, where Slack parses nothing and nothing pings.
"""

from functools import partial
from typing import Any

from pydantic_core import to_json

from bot.slack.markup import attachment_of
from bot.views import chart
from bot.views.pages import as_code, paginate, plain_text
from bot.views.posts import Button, Field, Form, Post, Values
from engine.materials.files.limits import MOST_FILES
from engine.record.options import MOST_INFORMANTS
from engine.text.parts import Part, Span
from engine.text.plain import clip
from engine.text.words import Words
from jobs.service import Body, Drawing, Page, Picture

Block = dict[str, Any]
PAGE_SIZE = 9_000  # all blocks together fail near 13,200 characters, and the controls need some of that
MOST_PARTS = 43  # of 50 blocks; the controls take the rest
MOST_IN_A_MENU = 5
MOST_ROWS = 100
MOST_COLUMNS = 20
DEEPEST_LIST = 8
PREFIX = "moot:"
CALLBACK = "moot_form"


def label(text: str, limit: int) -> Block:
    return {"type": "plain_text", "text": clip(text, limit) or "–", "emoji": False}


def option(text: str, value: str) -> Block:
    return {"text": label(text, 75), "value": value}


def inert(text: str) -> str:
    """Escapes a message's top-level `text`, which Slack does parse."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("@", "@\u2060")


def _bare(text: str) -> Block:
    """One block of unformatted text. It is `rich_text`, since an edit may not replace that with another kind."""
    section = {"type": "rich_text_section", "elements": [{"type": "text", "text": text}]}
    return {"type": "rich_text", "elements": [section]}


BLANK = {"text": "…", "blocks": [_bare("…")]}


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
    style: dict[str, bool] = {"italic": True} if italic else {}
    if span.style != "plain":
        style[span.style] = True
    return {"type": "text", "text": span.text} | ({"style": style} if style else {})


def _table(rows: list[list[str]]) -> Block:
    width = max(map(len, rows))
    filled = [row + [""] * (width - len(row)) for row in rows]
    return {"type": "table", "rows": [[{"type": "raw_text", "text": cell or " "} for cell in row] for row in filled]}


def _list(bullet: Part, item: Block) -> Block:
    element: Block = {"type": "rich_text_list", "style": "ordered" if bullet.number else "bullet", "elements": [item]}
    if bullet.number > 1:
        element["offset"] = bullet.number - 1
    if bullet.indent:
        element["indent"] = min(bullet.indent, DEEPEST_LIST)
    return element


def _block(part: Part) -> Block:
    simple = all(span.style == "plain" for span in part.spans)
    if part.kind == "heading" and len(part.text) <= 150:
        return {"type": "header", "text": label(part.text, 150)}
    if part.kind == "note" and simple and len(part.text) <= 2_000:
        return {"type": "context", "elements": [label(part.text, 2_000)]}
    if part.kind == "table":
        return _table(part.rows)
    kind = {"code": "rich_text_preformatted", "quote": "rich_text_quote"}.get(part.kind, "rich_text_section")
    element = {"type": kind, "elements": [_element(span, part.kind == "note") for span in part.spans]}
    if part.kind == "bullet":
        element = _list(part, element)
    return {"type": "rich_text", "elements": [element]}


def _continues(earlier: Block, later: Block) -> bool:
    """Whether the two are one list."""
    if any(earlier.get(field) != later.get(field) for field in ("type", "style", "indent")):
        return False
    reached = earlier.get("offset", 0) + len(earlier["elements"])
    return bool(later["style"] == "bullet" or later.get("offset", 0) == reached)


def _join(elements: list[Block], element: Block) -> None:
    last = elements[-1]
    if element["type"] == "rich_text_list" and _continues(last, element):
        last["elements"] += element["elements"]
        return
    if element["type"] == last["type"] == "rich_text_section":
        last["elements"].append({"type": "text", "text": "\n\n"})
    elif element["type"] == "rich_text_section":  # a list, a quotation or code ends its own line
        element["elements"].insert(0, {"type": "text", "text": "\n"})
    elements.append(element)


def blocks_of(parts: list[Part]) -> list[Block]:
    """Renders parts as blocks. Paragraphs, lists and quotations that follow each other share one block."""
    blocks: list[Block] = []
    for part in parts:
        block = _block(part)
        if part.kind in ("text", "bullet", "quote") and blocks and blocks[-1]["type"] == "rich_text":
            _join(blocks[-1]["elements"], block["elements"][0])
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


def _menu(title: str, buttons: list[Button]) -> Block:
    """Renders an overflow menu beside its options' names. A select would not send the same choice twice."""
    names = " · ".join(clip(each.label.partition(": ")[0], 30) for each in buttons)
    overflow = {"type": "overflow", "action_id": f"{PREFIX}menu", "options": [_menu_option(each) for each in buttons]}
    return {"type": "section", "text": label(f"{title}: {names}", 200), "accessory": overflow}


def controls(post: Post) -> list[Block]:
    blocks: list[Block] = []
    if post.buttons:
        blocks.append({"type": "actions", "elements": [_button(button) for button in post.buttons]})
    for start in range(0, len(post.menu), MOST_IN_A_MENU):
        blocks.append(_menu(post.menu_label, post.menu[start : start + MOST_IN_A_MENU]))
    return blocks


def _size(part: Part) -> int:
    return len(to_json(_block(part)).decode().encode("utf-16-le")) // 2


def _showable(part: Part) -> Part:
    if len(part.rows) > MOST_ROWS or any(len(row) > MOST_COLUMNS for row in part.rows):
        return as_code(part)
    return part


def pages(post: Post) -> list[Page]:
    shown = [_showable(part) for part in post.parts if part.text.strip()]
    split = paginate(shown, _size, PAGE_SIZE, MOST_PARTS, most_tables=1)
    rendered = []
    for parts in split:
        ending = controls(post) if parts is split[-1] else []
        text = plain_text(parts)
        preview = inert(clip(text, 300)) or "…"
        plain = [_bare(text or "…")]
        picture = None
        if post.chart and (halves := chart.around(parts, post.chart)):
            above, below = map(blocks_of, halves)
            pictured = partial(_pictured, preview, above, chart.alt_text(post.chart), below + ending)
            picture = Picture(chart.digest(post.chart), partial(chart.draw, post.chart), pictured)
        body = {"text": preview, "blocks": blocks_of(parts) + ending}
        rendered.append(Page(body, {"text": preview, "blocks": plain + ending}, picture))
    return rendered


def _pictured(preview: str, above: list[Block], alt: str, below: list[Block], drawing: Drawing, file: str) -> Body:
    image = {"type": "image", "slack_file": {"id": file}, "alt_text": clip(alt, 2_000) or "–"}
    words = [_note(drawing.words)] if drawing.words else []
    return {"text": preview, "blocks": [*above, image, *words, *below]}


def _input(field: Field) -> Block:
    element: Block = {"action_id": "value"}
    if field.kind in ("line", "text"):
        element |= {"type": "plain_text_input", "multiline": field.kind == "text", "max_length": field.longest}
        if field.initial:
            element["initial_value"] = field.initial[: field.longest]
    elif field.kind == "files":
        element |= {"type": "file_input", "max_files": MOST_FILES}
    elif field.kind == "people":
        element |= {"type": "multi_users_select", "max_selected_items": MOST_INFORMANTS}
    elif field.kind == "person":
        element["type"] = "users_select"
        if field.initial:
            element["initial_user"] = field.initial
    else:
        options = {value: option(text, value) for value, text in field.options.items()}
        element |= {
            "type": "static_select" if field.kind == "choice" else "multi_static_select",
            "options": list(options.values()),
        }
        if field.initial:
            element["initial_option"] = options[field.initial]
        if field.chosen:
            element["initial_options"] = [options[value] for value in field.chosen]
    block = {
        "type": "input",
        "block_id": field.name,
        "label": label(field.label, 200),
        "element": element,
        "optional": field.optional,
    }
    if field.hint:
        block["hint"] = label(field.hint, 2_000)
    return block


def _note(text: str) -> Block:
    return {"type": "context", "elements": [label(text, 2_000)]}


def modal(form: Form, say: Words, metadata: str, *, takes_files: bool = True) -> Block:
    """Renders a form. Without `takes_files`, a note replaces the file input, which needs `files:read`."""
    blocks = [_note(form.readers)] if form.readers else []
    for field in form.fields:
        blocks.append(_input(field) if takes_files or field.kind != "files" else _note(say("form.files_scope")))
    return {
        "type": "modal",
        "callback_id": CALLBACK,
        "private_metadata": metadata,
        "title": label(form.title, 24),
        "submit": label(say("button.submit"), 24),
        "blocks": blocks,
    }


def submitted(view: dict[str, Any]) -> Values:
    values: Values = {}
    for name, inputs in view["state"]["values"].items():
        state = inputs["value"]
        if state["type"] == "file_input":
            values[name] = [attachment_of(file).model_dump_json() for file in state.get("files") or ()]
            continue
        chosen = state.get("selected_options") or [state.get("selected_option") or state]
        values[name] = [each["value"] for each in chosen if each.get("value")]
    return values


def picked_users(view: dict[str, Any]) -> dict[str, list[str]]:
    """The ids of the people who were picked in each field."""
    picked = {}
    for name, inputs in view["state"]["values"].items():
        state = inputs["value"]
        if users := [state["selected_user"]] if state.get("selected_user") else state.get("selected_users"):
            picked[name] = users
    return picked
