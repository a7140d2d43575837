"""What Slack accepts in a message, and what a reader sees of it."""

import json
import re

from tests.standins import slack_blockkit


def _walk(node):
    if isinstance(node, dict):
        yield node
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _walk(child)


def _check_blocks(require, blocks, most=50):
    require(len(blocks) <= most, "too many blocks")
    require(
        most > 50 or len(json.dumps(blocks, ensure_ascii=False, separators=(",", ":"))) < 13_200, "msg_blocks_too_long"
    )
    require(sum(block["type"] == "table" for block in blocks) <= 1, "more than one table")
    for node in _walk(blocks):
        kind = node.get("type")
        require(kind not in ("user", "broadcast", "usergroup", "markdown"), f"{kind} can ping")
        require(kind != "mrkdwn" or node.get("verbatim"), "mrkdwn can ping")
        require(kind not in ("text", "plain_text", "raw_text") or node["text"], "empty text")
        require("elements" not in node or node["elements"], "no elements")
        longest = {"section": 3_000, "header": 150, "button": 75}.get(
            kind, 75 if "value" in node and "text" in node else None
        )
        require(not longest or len(node["text"]["text"]) <= longest, f"{kind or 'option'} text too long")
        require(
            len(node.get("action_id", "")) <= 255 and len(node.get("value", "")) <= (2_000 if kind else 150),
            "id or value too long",
        )
        require(len(node.get("options", ())) <= 100 and node.get("options", True), "bad options")
        require(kind != "overflow" or len(node["options"]) <= 5, "overflow menu too long")
        require(kind != "image" or 0 < len(node["alt_text"]) <= 2_000, "bad alt text")
        require(kind != "image" or re.fullmatch("F[A-Z0-9]{8,}", node["slack_file"]["id"]), "bad file id")
        require(kind != "context" or len(node["elements"]) <= 10, "context too long")
        require(all(len(row) <= 20 for row in node.get("rows", ())), "table too wide")
        require(node.get("max_length", 0) <= 3_000, "input too long")
        if kind == "actions":
            ids = [element["action_id"] for element in node["elements"]]
            require(len(ids) <= 25 and len(set(ids)) == len(ids), "bad actions")


def check_message(require, body):
    text = body.get("text") or ""
    require(text or body.get("blocks"), "no_text")
    require(len(text.encode()) <= 4_000, "msg_too_long")
    require(not re.search(r"<[!@]|@(here|channel|everyone)", text), "the text pings")
    require("." not in body.get("metadata", {}).get("event_type", ""), "the metadata would be dropped")
    _check_blocks(require, body.get("blocks", []))
    _ask_blockkit(require, {"text": text, "blocks": body.get("blocks", [])})


def check_view(require, view):
    _check_blocks(require, view["blocks"], 100)
    _ask_blockkit(require, view)


def _ask_blockkit(require, surface):
    objection = slack_blockkit.objection(surface) if slack_blockkit.asked else ""
    require(not objection, objection)


def _inline(element):
    if element["type"] == "link":
        return f"{element['text']} <{element['url']}>" if "text" in element else element["url"]
    return element.get("fallback") or element["text"]


def _items(node):
    for number, item in enumerate(node["elements"], node.get("offset", 0) + 1):
        mark = f"{number}. " if node["style"] == "ordered" else "• "
        yield "  " * node.get("indent", 0) + mark + _lines(item)[0]


def _lines(node):
    match node["type"]:
        case "section" if "accessory" in node:  # a menu's label
            return []
        case "header" | "section":
            return [node["text"]["text"]]
        case "context":
            return [each["text"] for each in node["elements"]]
        case "table":
            return [" | ".join(cell["text"] for cell in row) for row in node["rows"]]
        case "rich_text":
            return [line for each in node["elements"] for line in _lines(each)]
        case "rich_text_list":
            return list(_items(node))
        case "actions" | "image":
            return []
    return [("  > " if node["type"] == "rich_text_quote" else "") + "".join(map(_inline, node["elements"])).strip("\n")]


def read(message, body):
    message.raw, message.buttons, blocks = body, {}, body.get("blocks") or []
    message.text = "\n".join(line for block in blocks for line in _lines(block)) if blocks else body.get("text", "")
    for node in _walk(blocks):
        if node.get("type") == "button":
            message.buttons[node["text"]["text"]] = node
        elif node.get("type") in ("static_select", "overflow"):
            chosen = {"type": node["type"], "action_id": node["action_id"]}
            message.buttons |= {
                option["text"]["text"]: chosen | {"selected_option": option} for option in node["options"]
            }
    return message


def links(body):
    """What each link shows, and where it leads."""
    return [(node.get("text", node["url"]), node["url"]) for node in _walk(body) if node.get("type") == "link"]


def mentions(body):
    """In the text that Slack parses. In blocks they are refused outright."""
    return re.findall(r"<[!@#][^>]*>|@(?:here|channel|everyone)", body["text"])
