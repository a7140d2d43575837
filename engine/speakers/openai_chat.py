"""Calls models through Chat Completions, at any server that is compatible with OpenAI's."""

from collections.abc import AsyncIterator
from dataclasses import asdict

from engine.record.speakers import Usage
from engine.speakers.abilities import Abilities
from engine.speakers.api import Json
from engine.speakers.base import Reply, Request, SpeakerError, ToolCall
from engine.speakers.errors import error_for, refusal
from engine.speakers.openai_responses import OpenAIFamily
from engine.speakers.replies import call_id, reply_to

_UNFINISHED = ("", "error", "abort", "insufficient_system_resource")  # the last two are vLLM's and DeepSeek's


class OpenAISpeaker(OpenAIFamily):
    _path = "/chat/completions"
    _text_type = "text"

    def _own_fields(self, request: Request, can: Abilities, messages: list[Json]) -> Json:
        body: Json = {"messages": messages}
        if request.tools and can.tools != "json":
            body["tools"] = [{"type": "function", "function": asdict(tool)} for tool in request.tools]
        if can.stream and can.stream_usage:
            body["stream_options"] = {"include_usage": True}
        if can.token_limit != "none":
            body[can.token_limit] = request.max_tokens
        if can.effort and request.effort:
            body["reasoning_effort"] = request.effort
        if can.no_store:
            body["store"] = False
        if request.schema and can.output == "schema":
            held = {"name": request.name, "strict": True, "schema": self._schema(request)}
            body["response_format"] = {"type": "json_schema", "json_schema": held}
        elif request.schema and can.output == "json":
            body["response_format"] = {"type": "json_object"}
        return body

    def _image(self, url: str) -> Json:
        return {"type": "image_url", "image_url": {"url": url}}

    def _result(self, call: ToolCall, content: str | list[Json]) -> Json:
        return {"role": "tool", "tool_call_id": call.id, "content": content}

    async def _reply(self, request: Request, events: AsyncIterator[Json], so_far: Usage) -> Reply:
        deltas: list[Json] = []
        objection = ""
        model = self._model
        counts = Json()
        finish = ""
        async for event in events:
            model = event.get("model") or model
            counts = event.get("usage") or counts
            for choice in event["choices"] if "usage" not in event else event.get("choices") or ():
                if choice.get("error"):
                    raise error_for(200, choice, {})
                said = choice.get("delta") or choice.get("message") or {}
                deltas.append(said)
                objection += said.get("refusal") or ""
                finish = finish or choice.get("finish_reason") or ("stop" if "message" in choice else "")
        if finish in _UNFINISHED:
            raise SpeakerError("broke_off")
        usage = self._usage({"model": model, "usage": counts}, "prompt", "completion")
        if objection or finish.startswith("content_filter"):  # Gemini adds which filter it was
            raise refusal(objection or finish, usage=usage)
        if finish in ("length", "model_length"):
            raise SpeakerError("cut_off", usage=usage)
        self._require_whole_prompt(request, usage)
        text = "".join(_text(delta.get("content")) for delta in deltas)
        if not (written := _tool_calls(request, deltas)):
            return reply_to(request, text, usage)
        calls = [
            ToolCall(id=call["id"], tool=call["function"]["name"], arguments=call["function"]["arguments"])
            for call in written
        ]
        message = {"role": "assistant", "content": text or None, "tool_calls": written} | _reasoning(deltas)
        return reply_to(request, text, usage, self._tool_request(calls, [message]))


def _tool_calls(request: Request, deltas: list[Json]) -> list[Json]:
    """Joins the pieces of streamed calls. Gemini sends each call whole, with no index or with the same one."""
    calls: list[Json] = []
    by_index: dict[int | None, Json] = {}
    for delta in deltas:
        for piece in delta.get("tool_calls") or ():
            function = piece.get("function") or {}
            index = piece.get("index")
            call = by_index.get(index)
            if call is None or (
                function.get("name") and (index is None or (piece.get("id") or call["id"]) != call["id"])
            ):
                id_ = piece.get("id") or call_id(request, len(calls))
                call = by_index[index] = {"id": id_, "type": "function", "function": {"name": "", "arguments": ""}}
                calls.append(call)
            call["function"]["name"] = function.get("name") or call["function"]["name"]
            call["function"]["arguments"] += function.get("arguments") or ""
            if piece.get("extra_content"):  # Gemini's thought signature
                call["extra_content"] = piece["extra_content"]
    for call in calls:
        call["function"]["arguments"] = call["function"]["arguments"] or "{}"
    return calls


def _reasoning(deltas: list[Json]) -> Json:
    """Collects the reasoning that must come back with tool calls: DeepSeek's text, even if empty, and OpenRouter's."""
    fields: Json = {}
    details: list[Json] = []
    for delta in deltas:
        if delta.get("reasoning_content") is not None:
            fields["reasoning_content"] = fields.get("reasoning_content", "") + delta["reasoning_content"]
        for piece in delta.get("reasoning_details") or ():
            last = details[-1] if details else {}
            if piece.get("type") == last.get("type") == "reasoning.text" and not last.get("signature"):
                details[-1] = last | piece | {"text": (last.get("text") or "") + (piece.get("text") or "")}
            else:
                details.append(piece)
    if details:
        fields["reasoning_details"] = details
    return fields


def _text(content: str | list[Json] | None) -> str:
    if isinstance(content, list):
        return "".join(item.get("text", "") for item in content if item.get("type") == "text")
    return content or ""
