"""Tells output that code computed from output that was only typed into the code."""

import re

_TOKEN = re.compile(r"(\d+(?:\.\d+)?)|[^\W\d_]+")
_THOUSANDS = re.compile(r"(?<=\d)[,_](?=\d{3}\b)")


def was_typed(output: str, code: str) -> bool:
    """Whether every figure in the output, or every word if it has no figure, stands in the code."""
    printed = _tokens(_THOUSANDS.sub("", output))
    figures = {token for token in printed if isinstance(token, float)}
    return bool(code) and (figures or printed) <= _tokens(code) | _tokens(_THOUSANDS.sub("", code))


def _tokens(text: str) -> set[float | str]:
    """Returns its words in lower case, and its numbers by value."""
    return {float(match[1]) if match[1] else match[0] for match in _TOKEN.finditer(text.lower())}
