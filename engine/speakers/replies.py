"""Turns what a model said into a `Reply`: an answer, or a request for tools, made natively or written as JSON."""

import json
import re

from pydantic import BaseModel, JsonValue

from engine.record.speakers import Usage
from engine.speakers.base import Reply, Request, SpeakerError, ToolCall, ToolRequest
from engine.text.plain import clean

_WRITTEN_CALLS = re.compile(r'\{\s*"tool_calls"\s*:\s*\[\s*\{')
_FENCE = re.compile(r"\s*(```\w*\s*)?")

_OPENING = (
    r"<(?:think|thinking|thought|seed:think)>|\[THINK\]|◁think▷|<\|channel>"
    r"|(?:<\|start\|>assistant)?<\|channel\|>analysis"
)
_CLOSING = (
    r"</(?:think|thinking|thought|seed:think)>|\[/THINK\]|◁/think▷|<channel\|>"
    r"|<\|channel\|>final(?: ?<\|constrain\|>\w+)?<\|message\|>"
)
_IN_EVERY_MARKER = ("<", "THINK]", "◁")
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
    if not (opening := _WRITTEN_CALLS.search(text)):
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


def without_thinking(text: str) -> str:
    """Removes a model's thinking from its reply, so that a draft in it cannot pass for the answer.

    A server may send only the closing marker. Once the answer has begun, markers are kept unless they hold JSON.
    """
    if not any(sign in text for sign in _IN_EVERY_MARKER):
        return text.strip()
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
