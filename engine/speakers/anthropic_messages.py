"""Anthropic's Messages API."""

from functools import lru_cache
from typing import Any

import anthropic
import httpx2
from pydantic_core import from_json, to_json

from engine.record.speakers import SpeakerRef
from engine.speakers.base import Reply, Request, Speaker, SpeakerError
from engine.speakers.endpoint import Endpoint, Price, error_for, spoken, usage_of
from engine.speakers.families import family_of

_STOPS = {
    "refusal": "refused",
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "too_long",
    "schema_enforcement_failed": "malformed",
}


@lru_cache(maxsize=64)
def _transformed(schema: bytes) -> dict[str, Any]:
    return anthropic.transform_schema(from_json(schema))


class AnthropicSpeaker(Speaker):
    def __init__(self, endpoint: Endpoint, model: str, price: Price | None = None) -> None:
        self.ref = SpeakerRef(name=f"{endpoint.name}:{model}", family=family_of(model))
        self.provider, self._endpoint, self._model, self._price = endpoint.name, endpoint, model, price
        self._plain = False
        self._client = anthropic.AsyncAnthropic(
            api_key=endpoint.api_key or "none",
            base_url=endpoint.base_url or "https://api.anthropic.com",
            max_retries=0,
            timeout=None,
            http_client=anthropic.DefaultAioHttpClient(limits=httpx2.Limits(max_connections=8_000)),
        )

    async def speak(self, request: Request) -> Reply:
        plain = self._plain
        try:
            message = await self._create(request, plain)
        except SpeakerError as error:
            if error.kind != "rejected" or plain or not request.schema:
                raise
            message = await self._create(request, plain=True)
            self._plain = True
        counts = message["usage"]
        cached, stored = counts.get("cache_read_input_tokens") or 0, counts.get("cache_creation_input_tokens") or 0
        read, reported = counts["input_tokens"] + cached + stored, message.get("model") or self._model
        usage = usage_of(self._endpoint, self._price, reported, read, counts["output_tokens"], cached, stored)
        if kind := _STOPS.get(message.get("stop_reason")):
            raise SpeakerError(kind, usage=usage)
        text = "".join(block["text"] for block in message["content"] if block["type"] == "text")
        return Reply(spoken(text, usage), usage)

    async def _create(self, request: Request, plain: bool) -> Any:
        """`plain` leaves out the schema and cache marks, for a server that refuses them."""
        blocks: list[dict[str, Any]] = [{"type": "text", "text": block} for block in request.blocks]
        body: dict[str, Any] = {
            "model": self._model,
            "max_tokens": request.max_tokens,
            "system": request.system_with_schema if plain else request.system,
            "messages": [{"role": "user", "content": blocks}],
        }
        if request.schema and not plain:
            body["output_config"] = {"format": {"type": "json_schema", "schema": _transformed(to_json(request.schema))}}
            for block in blocks[:-1][:1] + blocks[-2:-1]:  # the brief with its material, and the record so far
                block["cache_control"] = {"type": "ephemeral"}
        try:
            # As bytes: building the SDK's response types is a fifth of a call's CPU.
            message = from_json(await self._client.post("/v1/messages", body=body, cast_to=bytes))
        except anthropic.APIStatusError as error:
            raise error_for(error.status_code, error.message, error.response.headers) from error
        except anthropic.APIConnectionError as error:
            raise SpeakerError("unreachable") from error
        except ValueError as error:
            raise SpeakerError("server", "not JSON") from error
        if not isinstance(message, dict) or not {"usage", "content"} <= message.keys():
            raise SpeakerError("server", "no message")
        return message

    def cost(self, read: int, written: int) -> float | None:
        return usage_of(self._endpoint, self._price, self._model, read, written).cost

    async def close(self) -> None:
        await self._client.close()
