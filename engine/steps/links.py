"""Picks the messages and pages that an answer links to. A model names them, and code checks that a tool found each."""

import re
from collections.abc import Iterable, Sequence

from engine.record.tool_results import ToolResult
from engine.record.verdict import Link
from engine.speakers.schema import Answer, line, several
from engine.text.addresses import URL
from engine.text.plain import clip

MOST_LINKS = 3
_QUERY = r"(?:\?[\w%+=&.~-]*\w)?"
_END = r"(?![\w-]|[./:?%+=&@~]+\w)"


class WantedLink(Answer):
    title: str = line("What it is, with its date, in at most six words.", 60)
    url: str = line("Its address, copied exactly from a tool's result.", 300)


class Linked(Answer):
    """An answer that names what it rests on."""

    rests_on: list[WantedLink] = several("Messages or pages from tools that decide it. Usually none.", 0, MOST_LINKS)


def links_found(wanted: Sequence[WantedLink], results: Iterable[ToolResult]) -> list[Link]:
    """Keeps the links whose whole address stands in a record. Code can print anything, so its output does not count."""
    records = [each for each in results if not each.computed]
    links: dict[str, Link] = {}
    for each in wanted:
        if URL.fullmatch(url := _as_found(each.url, records)):
            links.setdefault(url, Link(title=clip(each.title, 80), url=url))
    return list(links.values())[:MOST_LINKS]


def _as_found(url: str, records: Sequence[ToolResult]) -> str:
    """Returns the address, with its query if the model left out the only one. Empty if no record holds it."""
    whole = re.compile(re.escape(url) + _QUERY + _END)
    found = set()
    for record in records:
        if url not in record.query:  # a server may repeat what it was asked
            found.update(whole.findall(record.result.replace(r"\u0026", "&")))  # as Go's JSON writes it
    if url in found:
        return url
    return found.pop() if len(found) == 1 else ""
