"""Picks the messages and pages that an answer links to. A model names them, and code checks that a tool found each."""

import re
from collections.abc import Iterable, Sequence

from engine.record.tool_results import ToolResult
from engine.record.verdict import Link
from engine.speakers.schema import Answer, line, several
from engine.text.addresses import URL
from engine.text.plain import clip

MOST_LINKS = 3


class WantedLink(Answer):
    title: str = line("What it is, with its date, in at most six words.", 60)
    url: str = line("Its address, copied exactly from a tool's result.", 300)


class Linked(Answer):
    """An answer that names what it rests on."""

    rests_on: list[WantedLink] = several("Messages or pages from tools that decide it. Usually none.", 0, MOST_LINKS)


def links_found(wanted: Sequence[WantedLink], results: Iterable[ToolResult]) -> list[Link]:
    """Keeps the links whose whole address stands in a record. Code can print anything, so its output does not count."""
    records = [each.result for each in results if not each.computed]
    links: dict[str, Link] = {}
    for each in wanted:
        whole = re.compile(re.escape(each.url) + r"(?![\w-]|[./]\w)")
        if URL.fullmatch(each.url) and any(map(whole.search, records)):
            links.setdefault(each.url, Link(title=clip(each.title, 80), url=each.url))
    return list(links.values())[:MOST_LINKS]
