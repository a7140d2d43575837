"""Anthropic's Messages API."""

from collections.abc import AsyncIterator
from functools import lru_cache
from typing import Any

from pydantic_core import from_json, to_json

from engine.record.speakers import Usage
from engine.speakers.abilities import Abilities
from engine.speakers.api import CONNECTIONS, ApiSpeaker, Json
from engine.speakers.base import Reply, Request, SpeakerError
from engine.speakers.endpoint import priced, spoken
from engine.speakers.errors import refusal
from engine.text.plain import clean

_STOPS = {
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "too_long",
    "schema_enforcement_failed": "malformed",
}


@lru_cache(maxsize=64)
def _transformed(schema: bytes) -> dict[str, Any]:
    import anthropic

    return anthropic.transform_schema(from_json(schema))


class AnthropicSpeaker(ApiSpeaker):
    slow_to_load = True  # three times OpenAI's
    _path = "/v1/messages"
    _sdk_name = "anthropic"

    def _new_client(self) -> Any:
        import anthropic

        endpoint = self._endpoint
        return anthropic.AsyncAnthropic(
            api_key=endpoint.api_key or "none",
            base_url=endpoint.base_url or "https://api.anthropic.com",
            default_headers={"anthropic-workspace-id": endpoint.workspace_id} if endpoint.workspace_id else None,
            max_retries=0,
            http_client=anthropic.DefaultAioHttpClient(limits=CONNECTIONS),
        )

    def _body(self, request: Request, can: Abilities) -> Json:
        held = bool(request.schema) and can.output == "schema"
        if held:  # each new schema is compiled first, so what differs from debate to debate goes in the prompt
            request = request.with_choices_in_prompt()
        blocks: list[Json] = [{"type": "text", "text": block} for block in request.blocks]
        for index in request.marks if can.cache == "cache_control" else ():
            blocks[index]["cache_control"] = {"type": "ephemeral"}
        body: Json = {
            "model": self._model,
            "max_tokens": request.max_tokens,
            "system": self._system(request, with_schema=not held),
            "messages": [{"role": "user", "content": blocks}],
            "stream": can.stream,
        }
        config: Json = {}
        if can.effort and request.effort:
            config["effort"] = request.effort
        if held:
            config["format"] = {"type": "json_schema", "schema": _transformed(to_json(request.schema))}
        if request.image:
            media_type, _, data = request.image.removeprefix("data:").partition(";base64,")
            blocks.insert(0, {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}})
        if config:
            body["output_config"] = config
        return body

    async def _reply(self, request: Request, events: AsyncIterator[Json], so_far: Usage) -> Reply:
        message: Json = {}
        pieces: list[str] = []
        async for event in events:
            match event.get("type", "message"):
                case "message" | "message_start":
                    message = event.get("message", event)
                    for name, value in priced(self._endpoint, self._price, self._usage(message)):
                        if name != "interrupted":
                            setattr(so_far, name, value)
                    pieces += [block["text"] for block in message["content"] if block["type"] == "text"]
                case "content_block_delta" if event["delta"]["type"] == "text_delta":
                    pieces.append(event["delta"]["text"])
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
        return Reply(spoken("".join(pieces), usage), usage)

    def _usage(self, message: Json) -> Usage:
        counts = message["usage"]
        cached, stored = counts.get("cache_read_input_tokens") or 0, counts.get("cache_creation_input_tokens") or 0
        return Usage(
            model=clean(message.get("model") or self._model),
            input_tokens=counts["input_tokens"] + cached + stored,
            output_tokens=counts["output_tokens"],
            cache_read_tokens=cached,
            cache_write_tokens=stored,
            thinking_tokens=(counts.get("output_tokens_details") or {}).get("thinking_tokens") or 0,
        )
