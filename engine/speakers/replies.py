"""Turns what a model said into a `Reply`: an answer, or a request for tools, made natively or written as JSON."""

import json
import re

from pydantic import BaseModel, JsonValue

from engine.record.speakers import Usage
from engine.speakers.base import Reply, Request, SpeakerError, ToolCall, ToolRequest
from engine.speakers.thinking import without_thinking
from engine.text.plain import clean

_OPENING = re.compile(r'\{\s*"tool_calls"\s*:\s*\[\s*\{')
_FENCE = re.compile(r"\s*(```\w*\s*)?")


class _WrittenCall(BaseModel):
    name: str
    arguments: JsonValue = {}


def reply_to(request: Request, said: str, usage: Usage, native: ToolRequest | None = None) -> Reply:
    """Returns the reply without its thinking. Raises SpeakerError if it is empty, or calls tools when it may not."""
    text = without_thinking(said)
    try:
        wanted = native or _written_request(request, text)
    except (ValueError, RecursionError) as error:
        detail = 'tool_calls must be valid JSON: a list of objects, each with "name" and "arguments"'
        raise SpeakerError("malformed", detail, usage=usage) from error
    if wanted and not request.offers_tools:
        raise SpeakerError("malformed", "it called a tool, but no tool may be called now", usage=usage)
    if wanted:
        return Reply("", usage, wanted.model_copy(update={"text": clean(text)}) if native else wanted)
    if not text:
        raise SpeakerError("empty", usage=usage)
    return Reply(text, usage)


def _written_request(request: Request, text: str) -> ToolRequest | None:
    """Reads `{"tool_calls": […]}` from a reply, past fences and chatter."""
    if not (opening := _OPENING.search(text)):
        return None
    # Prose may be about tool calls, so there the object counts only if it opens the reply, or ends it after an offer.
    may_be_quoted = not request.schema and not _FENCE.fullmatch(text, 0, opening.start())
    try:
        data, end = json.JSONDecoder(strict=False).raw_decode(text, opening.start())
    except ValueError:
        if may_be_quoted:
            return None
        raise
    if may_be_quoted and not (request.tools and _FENCE.fullmatch(text, end)):
        return None
    calls = []
    for number, call in enumerate(map(_WrittenCall.model_validate, data["tool_calls"])):
        given = call.arguments
        arguments = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
        calls.append(ToolCall(id=call_id(request, number), tool=clean(call.name), arguments=clean(arguments)))
    return ToolRequest(tool_calls=calls)


def call_id(request: Request, number: int) -> str:
    """Makes up an id, unique within the turn, for a call that came without one."""
    return f"call_{len(request.exchanges)}_{number}"
