"""Writes parts as a Markdown document, with their text escaped."""

import re
from collections.abc import Iterable

from engine.text.parts import Part, Span

_SPECIAL = re.compile(r"[\\`*\[\]<>|~]|(?<!\w)_|_(?!\w)|&(?=#?\w+;)|^(?:#|[-+=](?=[\s=-]))", re.MULTILINE)


def escape(text: str) -> str:
    escaped = _SPECIAL.sub(r"\\\g<0>", text)
    escaped = re.sub(r"(?m)^(\d+)([.)])(?!\S)", r"\1\\\2", escaped)  # a date is no list
    return re.sub(r"(?<![\w/])@(?=\w)", "@\u2060", escaped)  # a record pushed to a forge mentions nobody


def _span(span: Span) -> str:
    if span.style == "code":
        return f"`{span.text}`"
    if span.style == "link":
        return f"<{span.ref}>" if span.text == span.ref else f"[{escape(span.text)}](<{span.ref}>)"
    return marked(escape(span.text), {"bold": "**", "italic": "*", "strike": "~~"}.get(span.style, ""))


def marked(text: str, mark: str) -> str:
    """Puts a mark such as ** around the text, inside any outer spaces, or else Markdown would show it."""
    core = text.strip()
    return text.replace(core, f"{mark}{core}{mark}", 1) if core else text


def _part(part: Part) -> str:
    if part.kind == "code":
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", part.text))])
        return f"{fence}\n{part.text}\n{fence}"
    if part.kind == "table":
        head, *body = ["| " + " | ".join(escape(" ".join(cell.split())) for cell in row) + " |" for row in part.rows]
        return "\n".join([head, "|" + "---|" * len(part.rows[0]), *body])
    text = "".join(map(_span, part.spans))
    if part.kind == "bullet":
        opening = "    " * part.indent + (f"{part.number}. " if part.number else "- ")
        return opening + text.replace("\n", "\n" + " " * len(opening))
    opening, following = {"heading": ("## ", " "), "quote": ("> ", "\n> ")}.get(part.kind, ("", "\n"))
    return opening + text.replace("\n", following)


def markdown(parts: Iterable[Part], title: str = "") -> str:
    text = f"# {escape(' '.join(title.split()))}" if title else ""
    previous = ""
    for part in parts:
        text += ("\n" if part.kind == previous == "bullet" else "\n\n") + _part(part)
        previous = part.kind
    return text.strip() + "\n"
