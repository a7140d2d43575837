"""Calls models through Anthropic's Messages API."""

from collections.abc import AsyncIterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from pydantic_core import from_json, to_json

from engine.network import tls
from engine.record.speakers import Usage
from engine.speakers.abilities import Abilities
from engine.speakers.api import CONNECTIONS, ApiSpeaker, Json
from engine.speakers.base import Reply, Request, SpeakerError, ToolCall
from engine.speakers.endpoint import priced
from engine.speakers.errors import refusal
from engine.speakers.replies import reply_to
from engine.text.plain import clean

_STOPS = {
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "too_long",
    "schema_enforcement_failed": "malformed",
}
_DELTA_FIELDS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}


@lru_cache(maxsize=64)
def _transformed(schema: bytes) -> dict[str, Any]:
    import anthropic

    return anthropic.transform_schema(from_json(schema))


def _finish_call(block: Json) -> ToolCall:
    """Moves a `tool_use` block's streamed JSON into its `input`, if that is an object, and returns the call."""
    arguments = block.pop("partial_json", "") or to_json(block["input"]).decode()
    with suppress(ValueError):
        if isinstance(parsed := from_json(arguments), dict):
            block["input"] = parsed
    return ToolCall(id=block["id"], tool=block["name"], arguments=arguments)


class AnthropicSpeaker(ApiSpeaker):
    slow_to_load = True  # three times OpenAI's
    _path = _search_path = "/v1/messages"
    _sdk_name = "anthropic"

    def _new_client(self) -> Any:
        import anthropic

        endpoint = self._endpoint
        return anthropic.AsyncAnthropic(
            api_key=endpoint.api_key or "none",
            base_url=endpoint.base_url or "https://api.anthropic.com",
            default_headers={"anthropic-workspace-id": endpoint.workspace_id} if endpoint.workspace_id else None,
            max_retries=0,
            http_client=anthropic.DefaultAioHttpClient(limits=CONNECTIONS, verify=tls()),
        )

    def _body(self, request: Request, can: Abilities) -> Json:
        held = bool(request.schema) and can.output == "schema"
        if held:  # each new schema is compiled first, so what differs from debate to debate goes in the prompt
            request = request.with_choices_in_prompt()
        body: Json = {
            "model": self._model,
            "max_tokens": request.max_tokens,
            "system": self._system(request, can, with_schema=not held),
            "messages": self._messages(self._arranged(request, can), can),
            "stream": can.stream,
        }
        if request.tools and can.tools != "json":
            body["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
                for tool in request.tools
            ]
            body["tool_choice"] = {"type": "auto" if request.may_call else "none"}
        config: Json = {}
        if can.effort and request.effort:
            config["effort"] = request.effort
        if held:
            config["format"] = {"type": "json_schema", "schema": _transformed(to_json(request.schema))}
        if config:
            body["output_config"] = config
        return body

    def _messages(self, request: Request, can: Abilities) -> list[Json]:
        content: list[Json] = [{"type": "text", "text": block} for block in request.blocks]
        markable = list(content)
        if request.image:
            media_type, _, data = request.image.removeprefix("data:").partition(";base64,")
            content.insert(0, {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}})
        messages = [{"role": "user", "content": content}]
        for exchange in request.exchanges:
            content = [
                {"type": "tool_result", "tool_use_id": call.id, "content": result}
                for call, result in zip(exchange.request.tool_calls, exchange.results, strict=True)
            ]
            markable.append(content[-1])
            messages += [*self._carried(exchange), {"role": "user", "content": content}]
        content += [{"type": "text", "text": text} for text in request.closing]
        # A change of `tool_choice` voids the cached messages, so a forced last call would write them in vain.
        forced = bool(request.exchanges) and not request.may_call
        if can.cache == "cache_control" and not forced:
            for index in request.marks:
                markable[index]["cache_control"] = {"type": "ephemeral"}
        return messages

    async def _reply(self, request: Request, events: AsyncIterator[Json], so_far: Usage) -> Reply:
        message: Json = {}
        blocks: dict[int, Json] = {}
        async for event in events:
            match event.get("type", "message"):
                case "message" | "message_start":
                    message = event.get("message", event)
                    for name, value in priced(self._endpoint, self._price, self._usage(message)):
                        if name != "interrupted":
                            setattr(so_far, name, value)
                    blocks = dict(enumerate(message["content"]))
                case "content_block_start":
                    blocks[event["index"]] = event["content_block"]
                case "content_block_delta" if name := _DELTA_FIELDS.get(event["delta"]["type"], ""):
                    block = blocks[event["index"]]
                    block[name] = (block.get(name) or "") + event["delta"][name]
                case "message_delta":
                    message |= event["delta"]
                    message["usage"] |= {name: count for name, count in event["usage"].items() if count is not None}
        if not message.get("stop_reason"):
            raise SpeakerError("broke_off")
        usage = priced(self._endpoint, self._price, self._usage(message))
        if message["stop_reason"] == "refusal":
            details = message.get("stop_details") or {}
            raise refusal(details.get("category"), details.get("explanation"), usage=usage)
        if kind := _STOPS.get(message["stop_reason"]):
            raise SpeakerError(kind, usage=usage)
        text = "".join(block["text"] for block in blocks.values() if block["type"] == "text")
        calls = [_finish_call(block) for block in blocks.values() if block["type"] == "tool_use"]
        # The API sends blank text blocks, and refuses them when they come back.
        content = [block for block in blocks.values() if block["type"] != "text" or block["text"].strip()]
        return reply_to(request, text, usage, self._tool_request(calls, [{"role": "assistant", "content": content}]))

    def _search_body(self, request: Request) -> Json:
        # Called directly, the tool needs no code execution, and its results are in the reply.
        tool = {"type": "web_search_20260318", "name": "web_search", "max_uses": 1, "allowed_callers": ["direct"]}
        body = {
            "model": self._model,
            "max_tokens": request.max_tokens,
            "system": request.system,
            "messages": [{"role": "user", "content": [{"type": "text", "text": block} for block in request.blocks]}],
            "tools": [tool],
        }
        if request.effort:
            body["output_config"] = {"effort": request.effort}
        return body

    def _found(self, whole: Json) -> tuple[list[str] | None, Usage]:
        usage = self._usage(whole)
        usage.searches = (whole["usage"].get("server_tool_use") or {}).get("web_search_requests") or 0
        results = [block["content"] for block in whole["content"] if block["type"] == "web_search_tool_result"]
        urls = [hit["url"] for hits in results if isinstance(hits, list) for hit in hits]  # an error is no list
        return urls if results else None, usage

    def _usage(self, message: Json) -> Usage:
        counts = message["usage"]
        cached = counts.get("cache_read_input_tokens") or 0
        stored = counts.get("cache_creation_input_tokens") or 0
        return Usage(
            model=clean(message.get("model") or self._model),
            input_tokens=counts["input_tokens"] + cached + stored,
            output_tokens=counts["output_tokens"],
            cache_read_tokens=cached,
            cache_write_tokens=stored,
            thinking_tokens=(counts.get("output_tokens_details") or {}).get("thinking_tokens") or 0,
        )
