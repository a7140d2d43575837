"""Counts what an answer took: calls, how many of them waited for one another, and tokens."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from engine.record.events import StepTaken

CACHE_READ_PRICE = 0.1  # of an ordinary input token's
CACHE_WRITE_PRICE = 1.25


@dataclass(frozen=True)
class Effort:
    calls: int  # to models, less those that only called tools
    tool_replies: int  # the calls that did
    depth: int  # the longest run of `calls` of which each began after the one before had ended
    input_tokens: int
    priced_input_tokens: int  # with what was cached counted at its price
    output_tokens: int


def effort(steps: Iterable[StepTaken]) -> Effort:
    paid = [step for step in steps if step.calls]
    calls = [call for step in paid for call in step.calls]
    tool_replies = sum(step.calls_tools for step in paid)
    read = sum(call.input_tokens or 0 for call in calls)
    saved = sum(call.cache_read_tokens for call in calls) * (1 - CACHE_READ_PRICE)
    surcharge = sum(call.cache_write_tokens for call in calls) * (CACHE_WRITE_PRICE - 1)
    return Effort(
        calls=len(calls) - tool_replies,
        tool_replies=tool_replies,
        depth=_depth(paid),
        input_tokens=read,
        priced_input_tokens=round(read - saved + surcharge),
        output_tokens=sum(call.output_tokens or 0 for call in calls),
    )


def _depth(steps: list[StepTaken]) -> int:
    began: dict[str, float] = {}  # by step, while it is calling tools
    depths: list[tuple[float, int]] = []  # when each answer came, and how deep it was
    for step in steps:
        name = re.sub(r":tools\d+$", "", step.step)
        began.setdefault(name, step.began)
        if not step.calls_tools:
            start = began.pop(name)
            depths.append((step.at, 1 + max((depth for at, depth in depths if at <= start), default=0)))
    return max((depth for _, depth in depths), default=0)
