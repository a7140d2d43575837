"""Prepares RTF for anydoc, which reads hidden and deleted text like any other, and knows no HTML in RTF."""

import re
from collections.abc import Iterator

import anydoc

from engine.materials.files.found import Found

_TEXT = rb"[^\\{}\r\n]+|\\'..|\\[\\{}~_]|\\(?:u-?\d+|e[mn]dash|[lr](?:dbl)?quote|bullet) ?"
_TOKEN = re.compile(rb"(%b)|\\([a-zA-Z]+)(-?\d*) ?|\\?(?s:.)" % _TEXT)  # text, a control word and its number, or else
_HIDING = frozenset([b"v", b"deleted", b"mvf"])  # hidden, deleted, and moved elsewhere


def shown_rtf(found: Found, data: bytes) -> bytes:
    groups: list[frozenset[bytes]] = [frozenset()]  # for each open group, the control words that hide its text
    kept = bytearray()
    for token, text, word, number in _tokens(data):
        if token == b"{":
            groups.append(groups[-1])
        elif token == b"}" and groups[1:]:
            groups.pop()
        elif word == b"plain" or (word in _HIDING and number == b"0"):
            groups[-1] -= {word} if number else _HIDING
        elif word in (*_HIDING, b"stylesheet") or (word == b"footnote" and groups[-1]):  # a note goes with its mark
            groups[-1] |= {word}
        elif word in (b"revised", b"mvt"):
            found.note("material.tracked_changes")
        elif text and groups[-1] and b"stylesheet" not in groups[-1]:  # a style's name is no text
            found.note("material.tracked_changes" if groups[-1] & {b"deleted", b"mvf"} else "material.hidden_words")
            continue
        kept += token
    return bytes(kept)


def wrapped_html(data: bytes) -> str:
    """Returns the HTML that Outlook wraps in RTF ([MS-OXRTFEX]), by making it the only text in the file."""
    head, *tags = re.split(rb"\{\\\*\\htmltag\d* ?", data)  # the head has the fonts, which set the encodings
    groups = [False]  # for each open group, whether its text is now for readers of RTF alone
    kept = bytearray(head)
    for token, text, word, number in _tokens(rb"{\htmlrtf0 ".join([b"", *tags])):
        if token == b"{":
            groups.append(groups[-1])
        elif token == b"}" and groups[1:]:
            groups.pop()
        elif word in (b"htmlrtf", b"pntext") or token == b"\\*":
            groups[-1] = number != b"0"
        if token in (b"{", b"}") or (text and not groups[-1]):
            kept += token + b" " * bool(re.fullmatch(rb"\\[a-z][\w-]*", token))
        elif word in (b"f", b"uc"):
            kept += b"\\%b%b " % (word, number)
        elif (word in (b"par", b"line", b"tab") or token in (b"\\\r", b"\\\n")) and not groups[-1]:
            kept += rb"\tab " if word == b"tab" else rb"\par "
    blocks = anydoc.to_document(bytes(kept), "rtf").blocks
    return "\n".join("".join(each.text or "\n" for each in block.content or ()) for block in blocks)


def _tokens(data: bytes) -> Iterator[tuple[bytes, ...]]:
    """Yields each token, and then its text, its control word and that word's number, or None for each."""
    end = 0
    while token := _TOKEN.match(data, end):
        end = token.end() + (abs(int(token[3] or 0)) if token[2] == b"bin" else 0)  # that many raw bytes follow
        yield data[token.start() : end], *token.groups()
