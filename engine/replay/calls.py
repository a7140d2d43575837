"""Makes one step's calls to a speaker, with retries and one repair."""

import asyncio
import random
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Generic

from engine.prompts import prompt
from engine.record.speakers import Failure, Usage
from engine.speakers.base import Reply, Request, Speaker, SpeakerError, ToolRequest
from engine.speakers.schema import A
from engine.text.plain import clean, clip

TRIES = {"rate_limited": 12, "server": 4, "unreachable": 4, "broke_off": 3, "timeout": 2}
PAID_TWICE = ("malformed", "cut_off", "empty")  # these share a single second chance
LONGEST_PAUSE = 120
SHORT_PAUSE = 3  # seconds: a step that can wait without a worker takes no longer one
LONGEST_STREAM = 10  # times the limit on silence, for a server that sends signs of life and nothing else


Cover = Callable[[Speaker, Request, Sequence[Usage]], Awaitable[None]]
"""Waits until the caps have room for a call, after the step's earlier ones. Raises DebateFailed if they never will."""


async def uncapped(speaker: Speaker, request: Request, earlier: Sequence[Usage]) -> None:
    pass


class Gate:
    """Decides when calls may go out. This one lets all through; workers share one that keeps limits."""

    comes_back = False  # whether a run that stops to wait will be taken up again

    def admit(self, step: str) -> AbstractAsyncContextManager[Cover]:
        """Returns a context to hold around a step, until the step is journalled."""
        return nullcontext(uncapped)

    async def pace(self, speaker: Speaker, *, can_wait: bool = False) -> float:
        """Waits for the provider's rate limit. With `can_wait`, a long pause that it asked for is returned instead."""
        return 0

    async def close_for(self, speaker: Speaker, seconds: float) -> None:
        """Notes that the provider asked for a long pause, which this caller will spend elsewhere."""

    async def back_off(self, speaker: Speaker, seconds: float) -> None:
        """Waits, because the provider asked for a pause."""
        await asyncio.sleep(seconds)


@dataclass
class Attempt(Generic[A]):
    answer: A | None = None
    tool_request: ToolRequest | None = None  # in place of an answer
    failure: Failure | None = None
    calls: list[Usage] = field(default_factory=list)
    pause: float = 0  # that the provider last asked for

    @property
    def may_pass(self) -> bool:
        return bool(self.failure and self.failure.kind in TRIES)


async def call(
    speaker: Speaker,
    request: Request,
    read: Callable[[str], A],
    gate: Gate,
    seconds: float,
    *,
    repair: bool = True,
    can_wait: bool = False,
    paid: list[Usage] | None = None,
    cover: Cover = uncapped,
) -> Attempt[A]:
    """Calls the speaker until it answers or fails. Each call is added to `paid` at once, in case this is cancelled.

    With `can_wait`, the caller will come back after an outage, so this gives up rather than pause for long.
    """
    request = replace(request, silence=seconds * speaker.patience)
    attempt: Attempt[A] = Attempt(calls=[] if paid is None else paid)
    tries: Counter[str] = Counter()
    while True:
        await cover(speaker, request, attempt.calls)
        if closed := await gate.pace(speaker, can_wait=can_wait):
            attempt.failure, attempt.pause = Failure(kind="rate_limited", speaker=str(speaker.ref)), closed
            return attempt
        try:
            reply = await _once(speaker, request, attempt.calls)
            attempt.tool_request = reply.tool_request
            if not reply.tool_request:
                attempt.answer = _read(reply.text, read)
            return attempt
        except SpeakerError as error:
            group = "paid" if error.kind in PAID_TWICE else error.kind
            tries[group] += 1
            pause = min(error.wait or 0.25 * 2 ** tries[group] * random.uniform(0.7, 1.3), LONGEST_PAUSE)
            spent = tries[group] >= (1 + repair if group == "paid" else TRIES.get(group, 1))
            if spent or (can_wait and group != "paid" and pause > SHORT_PAUSE):
                attempt.failure = Failure(kind=error.kind, speaker=str(speaker.ref), detail=clean(error.detail))
                attempt.pause = error.wait
                if error.kind == "rate_limited" and error.wait > SHORT_PAUSE:
                    await gate.close_for(speaker, min(error.wait, LONGEST_PAUSE))
                return attempt
            if error.kind == "rate_limited":
                await gate.back_off(speaker, pause)
            elif group == "paid":
                advice = prompt(f"common.{error.kind if request.schema else 'no_prose'}", problem=error.detail)
                room = request.max_tokens * (2 if error.kind == "cut_off" else 1)
                request = replace(request, advice=advice.text, max_tokens=room)
            else:
                await asyncio.sleep(pause)


async def _once(speaker: Speaker, request: Request, calls: list[Usage]) -> Reply:
    try:
        async with asyncio.timeout(request.silence * (LONGEST_STREAM if speaker.streams else 1)):
            reply = await speaker.speak(request)
    except TimeoutError:
        calls.append(_with_a_guess(Usage(interrupted=True), speaker, request))
        raise SpeakerError("timeout") from None
    except asyncio.CancelledError:
        calls.append(_with_a_guess(Usage(interrupted=True), speaker, request))
        raise
    except SpeakerError as error:
        if error.usage and error.kind in ("timeout", "broke_off"):
            calls.append(_with_a_guess(error.usage, speaker, request))
        elif error.usage and error.usage.interrupted:  # a refusal inside a stream costs only what was reported
            calls.append(error.usage)
        elif error.usage:
            written = request.max_tokens if error.kind == "cut_off" else 0
            calls.append(_with_a_guess(error.usage, speaker, request, written))
        raise
    written_text = reply.tool_request.model_dump_json() if reply.tool_request else reply.text
    calls.append(_with_a_guess(reply.usage, speaker, request, _tokens_in(written_text)))
    return reply


def _read(text: str, read: Callable[[str], A]) -> A:
    try:
        return read(text)
    except ValueError as error:
        raise SpeakerError("malformed", clip(str(error), 300)) from error


def _with_a_guess(usage: Usage, speaker: Speaker, request: Request, written: int = 0) -> Usage:
    """Guesses the tokens that were not reported, so that a server that reports none still counts against the caps."""
    read = usage.input_tokens or _tokens_in(request.as_text())
    written = usage.output_tokens or written
    reported = (usage.input_tokens or 0) + (usage.output_tokens or 0)
    usage.guessed_tokens = read + written - reported
    if usage.cost is None or (usage.guessed_tokens and not usage.cost):
        usage.guessed_cost = speaker.cost(read, written) or 0
    return usage


def _tokens_in(text: str) -> int:
    return len(text.encode(errors="replace")) // 4
