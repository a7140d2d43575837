"""OpenAI, and any server that speaks Chat Completions."""

import json
from typing import Any

import httpx2
import openai

from engine.record.speakers import SpeakerRef, Usage
from engine.speakers.base import Reply, Request, Speaker, SpeakerError
from engine.speakers.endpoint import Endpoint, Price, error_for, spoken, usage_of
from engine.speakers.families import family_of
from engine.speakers.schema import Schema, without_lengths
from engine.text.plain import clean

# What to try, in order, on a server that refuses a parameter.
_FORMATS = ("json_schema", "json_object", None)
_CAPS = ("max_completion_tokens", "max_tokens", None)


class OpenAISpeaker(Speaker):
    def __init__(self, endpoint: Endpoint, model: str, price: Price | None = None) -> None:
        self.ref = SpeakerRef(name=f"{endpoint.name}:{model}", family=family_of(model))
        self.provider, self._endpoint, self._model, self._price = endpoint.name, endpoint, model, price
        self._format = self._cap = 0  # the places in those lists of what the server last accepted
        self._client = openai.AsyncOpenAI(
            api_key=endpoint.api_key or "none",
            base_url=endpoint.base_url or "https://api.openai.com/v1",
            max_retries=0,
            timeout=None,
            http_client=openai.DefaultAioHttpClient(limits=httpx2.Limits(max_connections=8_000)),
        )

    async def speak(self, request: Request) -> Reply:
        format_, cap = self._format, self._cap
        while True:
            sent_format = _FORMATS[format_] if request.schema else None
            try:
                body = await self._post(self._body(request, sent_format, _CAPS[cap]))
            except SpeakerError as error:
                if error.kind != "rejected" or not (sent_format or _CAPS[cap]):
                    raise
                if _CAPS[cap] and (str(_CAPS[cap]) in error.detail or not sent_format):
                    cap += 1
                else:
                    format_ += 1
            else:
                self._cap = cap
                if request.schema:  # prose is sent with no format, so it says nothing about them
                    self._format = format_
                return self._reply(body)

    def _schema(self, request: Request) -> Schema:
        return without_lengths(request.schema)

    def _body(self, request: Request, format_: str | None, cap: str | None) -> dict[str, Any]:
        # Compatible servers may enforce a schema without showing it to the model, or ignore it altogether.
        shown = format_ == "json_schema" and not self._endpoint.base_url
        system = request.system if shown else request.system_with_schema
        messages = [{"role": "system", "content": system}, {"role": "user", "content": "\n\n".join(request.blocks)}]
        body: dict[str, Any] = {"model": self._model, "messages": messages}
        if cap:
            body[cap] = request.max_tokens
        if format_:
            body["response_format"] = {"type": format_}
        if format_ == "json_schema":
            body["response_format"][format_] = {"name": request.name, "strict": True, "schema": self._schema(request)}
        return body

    async def _post(self, body: dict[str, Any]) -> Any:
        # The SDK's typed method costs more CPU than the rest of a call, and compatible servers stray from its types.
        try:
            return json.loads(await self._client.post("/chat/completions", body=body, cast_to=bytes))
        except openai.APIStatusError as error:
            raise error_for(error.status_code, error.message, error.response.headers) from error
        except openai.APIConnectionError as error:
            raise SpeakerError("unreachable") from error
        except ValueError as error:
            raise SpeakerError("server", "not JSON") from error

    def _reply(self, body: Any) -> Reply:
        try:
            choice = body["choices"][0]
            message, counts = choice["message"], body.get("usage") or {}
        except (KeyError, IndexError, TypeError) as error:
            raise SpeakerError("server", "no choices") from error
        usage = Usage(model=clean(str(body.get("model") or self._model)))
        if counts.get("prompt_tokens") is not None:
            cached = (counts.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
            written = counts.get("completion_tokens") or 0
            usage = usage_of(self._endpoint, self._price, usage.model, counts["prompt_tokens"], written, cached)
        if message.get("refusal") or choice.get("finish_reason") == "content_filter":
            raise SpeakerError("refused", usage=usage)
        if choice.get("finish_reason") == "length":
            raise SpeakerError("cut_off", usage=usage)
        content = message.get("content") or ""
        if isinstance(content, list):
            content = "".join(item.get("text", "") for item in content if item.get("type") == "text")
        return Reply(spoken(content, usage), usage)

    def cost(self, read: int, written: int) -> float | None:
        return usage_of(self._endpoint, self._price, self._model, read, written).cost

    async def close(self) -> None:
        await self._client.close()
