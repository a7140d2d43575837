"""Replies as long as those of the evaluation's debates, whose points quote a source of four pages."""

import itertools
import random

from aiohttp import web

EVENT_CHARACTERS = 24  # about six tokens in each event of a stream
WORDS = [
    *("partner", "query", "schema", "cache", "latency", "client", "gateway", "version", "field", "request", "payload"),
    *("endpoint", "budget", "quarter", "mobile", "team", "release", "support", "contract", "traffic", "error"),
    *("review", "billing", "search", "report", "token", "migration", "the", "of", "for", "with", "each", "our"),
    *("grows", "takes", "needs", "serves", "keeps", "cuts", "costs", "adds", "nested", "public", "slow", "stable"),
]
_draws = random.Random(0)


def sentence(words):
    return " ".join(_draws.choices(WORDS, k=words)).capitalize() + "."


def prose(words):
    return "\n\n".join(" ".join(sentence(14) for _ in range(3)) for _ in range(words // 42))


FACTS = [sentence(14) for _ in range(144)]
SOURCE = "\n\n".join(" ".join(FACTS[start : start + 6]) for start in range(0, len(FACTS), 6))
_ANSWERS = itertools.cycle([prose(170) for _ in range(49)])
_QUOTES = itertools.cycle(FACTS)


async def serve_source(request):
    return web.Response(text=SOURCE)


def at_length(models):
    models.event_characters = EVENT_CHARACTERS
    models.rule(text=lambda call: next(_ANSWERS), fields=_fields)


def _fields(call):
    if call.asks_for("points"):
        points = [_point("<source" in call.prompt) for _ in range(4)]
        points[0]["text"] += " It comes to 3 × 16 × 190 = 9,120."
        return {"headline": next(_QUOTES), "points": points}
    if call.asks_for("unresolved"):
        return {"reasons": [next(_QUOTES) for _ in range(3)], "decision": next(_QUOTES), "follow_ups": [next(_QUOTES)]}
    return {"answer": next(_ANSWERS)} if call.asks_for("faults") else {}


def _point(cites):
    citations = [{"source": "S1", "quote": next(_QUOTES)}] if cites else []
    return {
        "kind": "evidence",
        "text": f"{sentence(14)} {sentence(14)}",
        "answers": "",
        "citations": citations,
        "test": "",
    }
