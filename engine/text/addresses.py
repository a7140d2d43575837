"""Finds web addresses in running text, and where they end."""

import re

_PARTICLE = (
    "(?:[은는이가을를의에와과로도만랑나요란]|에서|에게|으로|부터|까지|보다|처럼|하고|대로|라는|라고|인데|입니다|예요)"
)
_CHARACTER = r"[^\s<>()\[\]\"`|*“”。、，；！？（）「」『』〈〉《》【】«»]"
_CLOSING = r"[.,;:!?'’…}]"
_SUFFIXES = ("html", "htm", "php", "aspx", "pdf", "md", "txt", "csv", "com", "net", "org", "io", "kr")
_AFTER_SUFFIX = "|".join(rf"(?<=\.{suffix})" for suffix in _SUFFIXES)
# After Hangul or a slash, what looks like a particle may be part of the path. Only the server can tell.
_GLUED = (
    rf"(?=['’가-힣])(?:(?<=[A-Za-z0-9)])(?<![가-힣]\d)['’]?{_PARTICLE}{{1,3}}|(?:{_AFTER_SUFFIX})(?:[가-힣]+|['’]s))"
    rf"{_CLOSING}{{0,5}}(?!{_CHARACTER})"
)
URL = re.compile(rf"https?://(?:(?!{_GLUED}){_CHARACTER}|\([^\s<>()\"`|]{{0,200}}\))+(?<!{_CLOSING})")
_DOUBTFUL_ENDS = (
    re.compile(rf"{_PARTICLE}$"),
    re.compile(rf"{_PARTICLE}{{2}}$"),
    re.compile(r"(?<=[A-Za-z0-9)])[가-힣]+$|['’]s$|[_~]{1,2}$|(?<![_/])\([^()]*\)$"),
)


def shorter_readings(url: str) -> list[str]:
    """Lists the address without each ending that may belong to the sentence around it, likeliest first."""
    return list(dict.fromkeys(end.sub("", url) for end in _DOUBTFUL_ENDS if end.search(url)))
