"""Strips a text of its layout and markup, so that a quotation and its source can be compared."""

import re
import unicodedata
from itertools import pairwise

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‐‑‒–−﹣", "-")
    | dict.fromkeys("‘’‚′´", "'")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\ufe0e\ufe0f®™©\r", "")
    | dict.fromkeys("✅✔☑", "✓")
    | dict.fromkeys("❌❎✘✖☒", "✗")
    | {"⬆": "↑", "⬇": "↓", "→": "->", "≤": "<=", "≥": ">=", "≠": "!=", "│": "|"}
    | {raised: f"^{plain}" for raised, plain in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-", strict=True)}
    | {fraction: f" {fraction}" for fraction in "¼½¾"}
)
# A true minus sign stays a sign across a space, where a hyphen would be a dash.
_SPACED_MINUS = re.compile(r"−(?<![\d%)] −) (?=\d)")
_STRUCK = re.compile(
    r"""(?<!~)~~(?![\s~])(?:[^~\n]|~(?!~)|\n(?!\n))++~~
    |<(?P<tag>del|s|strike)>(?:(?!</?(?:del|s|strike)>)[\s\S])*+</(?P=tag)>
    |(?:.\u0336)++""",
    re.VERBOSE,
)
_LINK = re.compile(r"!?\[([^\[\]]*+)\](?:\((?:[^()\n]|\([^()\n]*+\))*+\)|(?<!\d\])\[[^\[\]\n]*+\])")
# A single star between two words or numbers multiplies them.
_EMPHASIS = re.compile(
    r"(?=[*<])(?:(?<![\d*])\*{2,}+|\*{2,}+(?!\d)|(?<![\w\s])\*|(?<=\S)\*(?!\w)|</?(?:b|i|u|em|strong|code)>)"
)
# A backtick is a code mark, except where it is typed for the apostrophe of "isn`t".
_BACKTICK_APOSTROPHE = re.compile(r"`(?<=n`)(?=t\b)")
_LINE_BREAK_TAG = re.compile(r"<br ?/?>")
_CHECKBOX = re.compile(r"\[(?<!\S\[)([ xX])\](?!\S)")

# Before a number, > may be a bound.
_BLOCKQUOTE = re.compile(r"\A(?: *+>(?! *[\d$=]))++")
_BULLET = re.compile(r"(?:[-*+•◦▪▫‣●■]|#{1,6}) +")
_ORDINAL = r"\(?(?:\d{1,2}|[a-z])[.)] "
_OPENS_ITEM = re.compile(rf"{_BULLET.pattern}|{_ORDINAL}|[✓✗☐]|[\w-]{{1,30}}: ")
_TABLE_ROW = re.compile(r"[|\t]|\S,[^\s\d]|[^\s\d],\d")
_ANSWER = re.compile(r"(?:\b(?:No|NO|Never)|\b[Nn]one)\W{0,3}\Z")
_FIELD = re.compile(r"[:?=] |\S - ")
# A line that cannot end here: "It is not", "It does not support".
_UNFINISHED = re.compile(
    r"(?:\b(?:not|no|never|nor|neither|without|cannot|an?|the|any|of|on|in|for|with|to)|n't"
    r"|\b(?:(?:do|does|did|will|would|can|must|should) ?(?:not|n't)|won't|can't|never) \w+)\Z"
)
_WRAPPED_WIDTH = 60

# What a faithful quotation may leave out: an item's number or ornament, and a footnote mark.
_MARK = re.compile(
    rf"""^(?:{_ORDINAL.replace(" ", "[ ]")}|>[ ]|[✓☐✨⚡⭐]|(?![👎🚫🔴🛑🟥📉])[\U0001f300-\U0001faff])
    |\[\^\w{{1,20}}\]
    |\[(?:(?<=[.,;\]\ ]\[)|(?<=[^\W\d]{{4}}\[))\d{{1,3}}\]
    |\^(?:(?<=[.,;]\^)|(?<=[^\W\d]{{4}}\^))\d(?:\^\d)*+""",
    re.VERBOSE | re.MULTILINE,
)


def wording(text: str) -> str:
    """Returns the text in lower case, without markup or struck-out words, each paragraph, item or row on one line."""
    text = _SPACED_MINUS.sub("-", _STRUCK.sub(" ", text))
    text = unicodedata.normalize("NFKC", text.translate(_TYPOGRAPHY))
    text = _CHECKBOX.sub(lambda box: "☐" if box[1] == " " else "✓", _LINK.sub(r"\1", text))
    text = _BACKTICK_APOSTROPHE.sub("'", text).replace("`", "")
    return _unwrapped(_EMPHASIS.sub("", _LINE_BREAK_TAG.sub(" ", text))).casefold()


def without_marks(worded: str) -> str:
    """Removes what a faithful quotation may leave out: items' numbers, ornaments and footnote marks."""
    return _MARK.sub("", worded)


def _unwrapped(text: str) -> str:
    """Joins the lines that were wrapped inside a sentence, and drops bullets."""
    lines = [_BLOCKQUOTE.sub("", line).strip() for line in text.split("\n")]
    parts = []
    for line, following in pairwise([*lines, ""]):
        bullet = _BULLET.match(line)
        parts.append(line[bullet.end() :] if bullet else line)
        if not _runs_on(line, following):
            parts.append("\n")
        elif not (line.endswith("-") and line[-2:-1].isalpha()):
            parts.append(" ")
    return "".join(parts)


def _runs_on(line: str, following: str) -> bool:
    """Whether the break between two lines falls inside a sentence."""
    if not line or not following or line.startswith("#") or _OPENS_ITEM.match(following):
        return False
    if _TABLE_ROW.search(line) or _TABLE_ROW.search(following):
        return False
    end = line[-40:]
    if _ANSWER.search(end):
        return following.startswith("of ") or (following[0].islower() and bool(re.search(r"(?:\A|\. )\w+\Z", line)))
    if following[0].islower() or end.endswith("-"):
        return True
    if _FIELD.search(end[-20:]):
        return False
    return len(line) >= _WRAPPED_WIDTH or bool(_UNFINISHED.search(end))
