"""Finds the passages of long material that bear on a question."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from engine.record.sources import Material
from engine.text.terms import findable_by, terms

GAP = "\n[…]\n"
_PASSAGE = re.compile(r".{200,700}?\n\n|.{200,700}(?:[.?!]\s|\n)|.{200,700}\s|.{1,700}", re.DOTALL)


def select(sources: Sequence[Material], query: str, room: int) -> list[str]:
    """Returns each source's text, or else its best passages, within `room` characters in all."""
    chosen = [""] * len(sources)
    for rank, index in enumerate(sorted(range(len(sources)), key=lambda index: len(sources[index].text))):
        text = sources[index].text
        share = room // (len(sources) - rank)  # short sources leave room for long ones
        chosen[index] = text if len(text) <= share else _best(text, query, share)
        room -= len(chosen[index])
    return chosen


def split(text: str) -> list[str]:
    """Splits a text into passages of up to about 700 characters, at the end of a paragraph or sentence if it can."""
    return _PASSAGE.findall(text)


def scores(passages: Sequence[str], query: str) -> list[float]:
    """Scores each passage against the query, by BM25. One with none of the query's words scores 0."""
    wanted = set(terms(query))
    length = sum(map(len, passages))
    counts = [Counter(term for term in findable_by(passage) if term in wanted) for passage in passages]
    spread = Counter(term for count in counts for term in count)

    def score(index: int) -> float:
        damping = 1.2 * (0.25 + 0.75 * len(passages[index]) * len(passages) / length)
        return sum(
            math.log(1 + (len(passages) - spread[term] + 0.5) / (spread[term] + 0.5)) * times / (times + damping)
            for term, times in counts[index].items()
        )

    return list(map(score, range(len(passages))))


def _best(text: str, query: str, room: int) -> str:
    passages = split(text)
    score = scores(passages, query).__getitem__
    kept: list[int] = []
    for index in sorted(range(len(passages)), key=score, reverse=True):
        if not kept or len(passages[index]) + len(GAP) <= room:
            kept.append(index)
            room -= len(passages[index]) + len(GAP)
    taken = set(kept)
    return "".join(("" if index - 1 in taken or not index else GAP) + passages[index] for index in sorted(kept)).strip()
