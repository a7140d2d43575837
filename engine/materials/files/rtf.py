"""Takes hidden and deleted text out of RTF, since anydoc reads it like any other."""

import re

from engine.materials.files.found import Found

_TEXT = rb"[^\\{}\r\n]+|\\'..|\\[\\{}~_]|\\(?:u-?\d+|e[mn]dash|[lr](?:dbl)?quote|bullet) ?"
_TOKEN = re.compile(rb"(%b)|\\([a-zA-Z]+)(-?\d*) ?|\\?(?s:.)" % _TEXT)  # text, a control word and its number, or else
_HIDING = frozenset([b"v", b"deleted", b"mvf"])  # hidden, deleted, and moved elsewhere


def shown_rtf(found: Found, data: bytes) -> bytes:
    groups: list[frozenset[bytes]] = [frozenset()]  # for each open group, the control words that hide its text
    kept = bytearray()
    end = 0
    while token := _TOKEN.match(data, end):
        text, word, number = token.groups()
        end = token.end() + (abs(int(number or 0)) if word == b"bin" else 0)  # that many raw bytes follow
        if token[0] == b"{":
            groups.append(groups[-1])
        elif token[0] == b"}" and groups[1:]:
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
        kept += data[token.start() : end]
    return bytes(kept)
