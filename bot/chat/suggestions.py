"""Spots channel messages that weigh two options, so that Moot can offer to debate them."""

import re

_WEIGHS_TWO = re.compile(
    r"\b(?:should|shall|do) we\b[^?]{3,150}\bor\b[^?]{2,100}\?|\w (?:vs\.?|versus) \w[^?]{0,100}\?"
    r"|\b(?:torn|choos\w+|decid\w+) between\b.{2,100}\b(?:and|or)\b|\bwhich is better\b.{0,100}\bor\b"
    r"|중에?서? ?(?:뭐|무엇|어느|어떤).{0,60}\?|까요?[,?]? (?:아니면|또는) .{1,80}\?",
    re.IGNORECASE,
)


def weighs_two_options(text: str) -> bool:
    return len(text) <= 500 and bool(_WEIGHS_TWO.search(text))
