"""What Slack makes of typed text, undone."""

import re
from collections.abc import Mapping

from engine.record.options import GROUP, Person
from engine.text.addresses import URL
from jobs.service import note_mention

_MARKED = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_BARE = re.compile(r"<((?:[@#]|!subteam\^)\w+)\|?>")


def bare_mentions(text: str) -> list[str]:
    """The people, channels and groups that a message mentions by id alone, each after its sign."""
    return list(dict.fromkeys(_BARE.findall(text)))


def with_names(text: str, names: Mapping[str, str]) -> str:
    return _BARE.sub(lambda match: f"<{match[1]}|{re.sub('[<>]', '', names.get(match[1], ''))}>", text)


def without_bot(text: str, bot: str) -> str:
    return re.sub(rf"<@{bot}(\|[^>]*)?>", "", text)


def unescape(text: str) -> tuple[str, dict[str, Person]]:
    """The text as it was typed, and the people and groups that it mentions."""
    people: dict[str, Person] = {}

    def restore(match: re.Match[str]) -> str:
        target, shown = match[1], match[2] or ""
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
