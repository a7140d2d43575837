"""Takes a model's thinking out of its reply. Thinking may hold a draft, which must not pass for the reply."""

import re

_OPENING = r"<(?:think|thinking|thought|seed:think)>|\[THINK\]|◁think▷|<\|channel>|<\|channel\|>analysis"
_CLOSING = (
    r"</(?:think|thinking|thought|seed:think)>|\[/THINK\]|◁/think▷|<channel\|>"
    r"|<\|channel\|>final(?: ?<\|constrain\|>\w+)?<\|message\|>"
)
# A reply may be about these markers. They then stand in a JSON string, in code or in quotation marks.
_QUOTED = (
    r'[:,\[]\s*+"(?:[^"\\\n]|\\.)*+"(?=\s*+[,}\]])'
    r"|(?<!`)`[^`\n]++`(?!`)"
    rf"""|["'“](?:{_OPENING}|{_CLOSING})["'”]"""
)
_MARKER = re.compile(f"(?P<opening>{_OPENING})|(?P<closing>{_CLOSING})|{_QUOTED}")


def without_thinking(text: str) -> str:
    """The text outside the markers. A server may have put the opening one in the prompt, and send only the closing."""
    kept: list[str] = []
    start = 0
    opened: int | None = None
    for marker in _MARKER.finditer(text):
        if marker["opening"] and opened is None:
            opened = marker.start()
        elif marker["closing"]:
            if opened is None:
                kept.clear()
            else:
                kept.append(text[start:opened])
            start = marker.end()
            opened = None
    never_finished = opened is not None and not text[start:opened].rpartition("\n")[2].strip()
    kept.append(text[start:opened] if never_finished else text[start:])
    return "".join(kept).strip()
