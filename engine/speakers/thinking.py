"""Takes a model's thinking out of its reply. Thinking may hold a draft, which must not pass for the reply."""

import re

_OPENING = (
    r"<(?:think|thinking|thought|seed:think)>|\[THINK\]|◁think▷|<\|channel>"
    r"|(?:<\|start\|>assistant)?<\|channel\|>analysis"
)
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
_FENCED = r"(?P<fence>```|~~~)[\w+-]{0,20}+\r?\n(?s:(?!(?P=fence)).)*+(?P=fence)(?!\w)"
_IN_A_SENTENCE = rf"""(?<=[\w,] )(?:{_CLOSING})(?!\s*+(?:\{{|```)|\n\n)|(?<![}}\n])(?:{_CLOSING})(?=[.,;)]| [a-z])"""
_MARKER = re.compile(f"{_FENCED}|{_QUOTED}|{_IN_A_SENTENCE}|(?P<opening>{_OPENING})|(?P<closing>{_CLOSING})")
# Quotation marks in thinking need not pair up, so only those right around a marker count.
_THINKING = re.compile(
    rf"""\s*+(?:{_OPENING})(?:(?:(?<!`)`|["“])(?:{_CLOSING})[`"”](?=[\s.,;)])|(?!{_CLOSING}).)*+(?:{_CLOSING})?""",
    re.DOTALL,
)
_DRAFT = re.compile(r'\{\s*+"')


def without_thinking(text: str) -> str:
    """The reply after the thinking. A server may have put the opening marker in the prompt, and send only the closing.

    Once the reply has begun, markers are part of it, unless they hold a draft of JSON.
    """
    kept: list[str] = []
    start = at = _after_thinking(text, 0)
    opened: int | None = None
    while marker := _MARKER.search(text, at):
        at = marker.end()
        if marker["opening"] and opened is None:
            opened = marker.start()
        elif marker["closing"] and opened is None:
            kept.clear()
            start = at = _after_thinking(text, at)
        elif opened is not None and re.fullmatch(_CLOSING, marker[0]):
            if _DRAFT.search(text, opened, at):
                kept.append(text[start:opened])
                start = at = _after_thinking(text, at)
            opened = None
    cut_off = opened is not None and re.match(rf"(?s)(?:{_OPENING})(?! \w).*?{_DRAFT.pattern}", text[opened:])
    kept.append(text[start:opened] if cut_off else text[start:])
    return "".join(kept).strip()


def _after_thinking(text: str, start: int) -> int:
    while thinking := _THINKING.match(text, start):
        start = thinking.end()
    return start
