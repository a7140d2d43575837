"""Turns Slack's blocks, attachments and markup back into plain text."""

import re
from collections.abc import Mapping
from html import escape
from typing import Any
from urllib.parse import urlsplit

from engine.record.options import GROUP, Person
from engine.text.addresses import URL
from jobs.service import Attachment, note_mention

_MARKED = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_BARE = re.compile(r"<((?:[@#]|!subteam\^)\w+)\|?>")
EVENT_TYPE = "moot_post"  # in the metadata of Moot's posts
Payload = dict[str, Any]
TABLES = ("table", "data_table")
_SILENT = ("divider", "actions", "context_actions", "input")
_PARTS = (
    *("title", "subtitle", "text", "body", "subtext", "description", "details", "output"),
    *("fields", "elements", "child_blocks", "tasks"),
)
_MENTIONS = {
    "user": ("@", "user_id"),
    "channel": ("#", "channel_id"),
    "usergroup": ("!subteam^", "usergroup_id"),
    "broadcast": ("!", "range"),
}
_BAR = re.compile(r"(<[^<>|]*\|?)|\|")


def permalink(api_url: str, channel: str, message: str) -> str:
    host = "slack-gov.com" if "slack-gov" in (urlsplit(api_url).hostname or "") else "slack.com"
    return f"https://{host}/archives/{channel}/p{message.replace('.', '')}"


def bare_mentions(text: str) -> list[str]:
    """The people, channels and groups that a message mentions by id alone, each after its sign."""
    return list(dict.fromkeys(_BARE.findall(text)))


def with_names(text: str, names: Mapping[str, str]) -> str:
    return _BARE.sub(lambda match: f"<{match[1]}|{re.sub('[<>]', '', names.get(match[1], ''))}>", text)


def without_bot(text: str, bot: str) -> str:
    return re.sub(rf"<@{bot}(\|[^<>]*)?>", "", text)


def unescape(text: str) -> tuple[str, dict[str, Person]]:
    """The text as it was typed, and the people and groups that it mentions."""
    people: dict[str, Person] = {}

    def restore(match: re.Match[str]) -> str:
        target = match[1]
        shown = match[2] or ""
        if target[0] == "@":
            return note_mention(people, Person(id=target[1:], name=shown), shown or target[1:])
        if target.startswith("!subteam^"):
            name = shown.removeprefix("@") or "group"
            return note_mention(people, Person(id=GROUP + target.partition("^")[2], name=name), name)
        if target[0] == "#":
            return f"#{shown or target[1:]}"
        if target[0] == "!":
            return shown or f"@{target[1:]}"
        # Slack links anything that looks like a domain, "socket.io" too. That was not typed as a link.
        if shown and target.partition(":")[2].removeprefix("//") == shown:
            return shown
        if (read := URL.match(target + text[match.end() : match.end() + 20])) and read.end() > len(target):
            return f"{shown} ({target})" if shown and shown != target else f"({target})"  # or it would run on
        return f"{shown} {target}" if shown and shown != target else target

    plain = _MARKED.sub(restore, text)
    return plain.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"), people


class Layout:
    """Turns blocks and legacy attachments into the markup of a message's `text`, and notes what it cannot."""

    def __init__(self) -> None:
        self.pictures: list[str] = []
        self.unknown: list[str] = []

    def blocks(self, blocks: list[Payload]) -> str:
        return _joined([self._block(each) for each in blocks], "\n\n")

    def attachment(self, attachment: Payload) -> str:
        blocks = list(attachment.get("blocks", []))
        for each in attachment.get("message_blocks", []):
            blocks += each.get("message", {}).get("blocks", [])
        title = attachment.get("title", "")
        link = attachment.get("title_link")
        lines = [
            attachment.get("pretext", ""),
            f"{title} ({link})" if title and link else title,
            self.blocks(blocks) or attachment.get("text", ""),
            *(_joined([each.get("title"), each.get("value")], ": ") for each in attachment.get("fields", [])),
        ]
        if attachment.get("image_url") and not attachment.get("from_url"):
            self.pictures.append(title or attachment.get("fallback", ""))
        body = _joined(lines, "\n\n") or attachment.get("fallback", "").replace("[no preview available]", "")
        return _joined([body, attachment.get("footer")], "\n\n")

    def _block(self, block: Payload | list[Payload] | str) -> str:
        if isinstance(block, str):
            return _escaped(block)
        if isinstance(block, list):
            return _joined([self._block(each) for each in block], "\n")
        kind = block.get("type", "")
        if kind in _SILENT:
            return ""
        if kind == "mrkdwn":
            return str(block.get("text", ""))
        if kind == "image":
            self.pictures.append(block.get("alt_text", ""))
            return self._block(block.get("title", ""))
        if kind in TABLES:
            return _joined([self._block(block.get("caption", "")), self._table(block.get("rows", []))], "\n\n")
        if kind == "rich_text_list":
            return self._list(block)
        if kind.startswith("rich_text_"):
            text = "".join(map(self._inline, block.get("elements", []))).rstrip("\n")
            if kind == "rich_text_quote":
                return "\n".join(f"&gt; {line}" for line in text.splitlines())
            return f"```\n{text}\n```" if kind == "rich_text_preformatted" else text
        parts = [block[name] for name in _PARTS if name in block]
        if not parts or kind in ("video", "data_visualization"):
            self.unknown.append(kind)
        return self._block(parts)

    def _list(self, block: Payload) -> str:
        lines = []
        for number, item in enumerate(block.get("elements", []), block.get("offset", 0) + 1):
            mark = f"{number}." if block.get("style") == "ordered" else "-"
            lines.append(f"{'  ' * block.get('indent', 0)}{mark} {self._block(item)}")
        return "\n".join(lines)

    def _table(self, rows: list[list[Payload | None]]) -> str:
        if not rows:
            return ""
        width = max(map(len, rows))
        cells = [[self._cell(cell or {}) for cell in row] + [""] * (width - len(row)) for row in rows]
        cells.insert(1, ["---"] * width)
        return "\n".join(f"| {' | '.join(row)} |" for row in cells)

    def _cell(self, cell: Payload) -> str:
        text = self._block(cell if "elements" in cell else str(cell.get("text") or cell.get("value", "")))
        return _BAR.sub(lambda match: match[1] or r"\|", " ".join(text.split()))

    def _inline(self, element: Payload) -> str:
        kind = element.get("type", "")
        text = _escaped(element.get("text") or element.get("fallback") or element.get("value") or "")
        if kind in _MENTIONS:
            sign, key = _MENTIONS[kind]
            text = f"<{sign}{element[key]}>"
        elif kind == "emoji":
            text = f":{element['name']}:"
        elif url := _escaped(element.get("url", "")):
            text = f"<{url}|{text}>" if text else f"<{url}>"
        elif not text and kind != "text":
            self.unknown.append(kind)
        style = element.get("style", {})
        if style.get("code"):
            text = f"`{text}`"
        return f"~~{text}~~" if style.get("strike") else text


def _escaped(text: str) -> str:
    return escape(text, quote=False)


def _joined(texts: list[Any], by: str) -> str:
    return by.join(str(text) for text in texts if text not in (None, ""))


def attachment_of(file: Payload) -> Attachment:
    """Turns Slack's file into an Attachment. It prefers the download address: a PDF's other one redirects."""
    url = file.get("url_private_download") or file.get("url_private", "")
    return Attachment(name=file.get("name", "file"), size=file.get("size", 0), url=url)
