"""Calls models through OpenAI's Responses API, and holds what Chat Completions shares with it."""

import hashlib
from abc import abstractmethod
from collections.abc import AsyncIterator
from dataclasses import asdict
from typing import Any

from engine.network import tls
from engine.record.speakers import Usage
from engine.speakers.abilities import Abilities
from engine.speakers.api import CONNECTIONS, ApiSpeaker, Json
from engine.speakers.base import Reply, Request, SpeakerError, ToolCall
from engine.speakers.endpoint import priced
from engine.speakers.errors import error_for, refusal
from engine.speakers.replies import reply_to
from engine.speakers.schema import Choices, Schema, without_counts, without_lengths
from engine.speakers.truncation import was_cut
from engine.text.plain import clean

_MARKS = {
    "breakpoints": {"prompt_cache_breakpoint": {"mode": "explicit"}},
    "cache_control": {"cache_control": {"type": "ephemeral"}},
}
_ESCAPED = frozenset('"\\\n\r\t')  # OpenAI refuses a strict enum whose value needs an escape


class OpenAIFamily(ApiSpeaker):
    """A speaker behind either of OpenAI's APIs. Both search through Responses, which alone has the tool."""

    _search_path = "/responses"
    _sdk_name = "openai"
    _text_type: str

    @abstractmethod
    def _own_fields(self, request: Request, can: Abilities, messages: list[Json]) -> Json:
        """Returns the part of the body that the two APIs spell differently."""

    @abstractmethod
    def _image(self, url: str) -> Json: ...

    @abstractmethod
    def _result(self, call: ToolCall, content: str | list[Json]) -> Json: ...

    def _new_client(self) -> Any:
        import openai

        endpoint = self._endpoint
        return openai.AsyncOpenAI(
            api_key=endpoint.api_key or "none",
            base_url=endpoint.base_url or "https://api.openai.com/v1",
            max_retries=0,
            # The built-in model's server hangs up after each stream, which would fail a call that follows at once.
            default_headers={"Connection": "close"} if endpoint.direct else None,
            http_client=openai.DefaultAioHttpClient(limits=CONNECTIONS, verify=tls(), trust_env=not endpoint.direct),
        )

    def _schema(self, request: Request) -> Schema:
        schema = without_lengths(request.schema)
        return without_counts(schema) if self._is_claude else schema

    def _takes_as_enums(self, choices: Choices) -> bool:
        if self._is_claude:  # each new schema would be compiled first
            return False
        return all(_ESCAPED.isdisjoint(value) for values in choices.values() for value in values)

    def _body(self, request: Request, can: Abilities) -> Json:
        if can.output == "schema" and not self._takes_as_enums(request.choices):
            request = request.with_choices_in_prompt()
        # Compatible servers may enforce a schema without showing it to the model, or ignore it altogether.
        shown = can.output == "schema" and self._endpoint.server in ("openai", "azure")
        system = {"role": "system", "content": self._system(request, can, with_schema=not shown)}
        messages = [system, *self._messages(self._arranged(request, can), can)]
        body = {"model": self._model} | self._own_fields(request, can, messages)
        if "tools" in body:
            body["tool_choice"] = "auto" if request.may_call else "none"
        if can.stream:
            body["stream"] = True
        if can.cache == "breakpoints":
            body["prompt_cache_options"] = {"mode": "explicit"}  # or every prompt is written, at a surcharge
        if can.cache in ("breakpoints", "key") and request.marks:
            body["prompt_cache_key"] = hashlib.sha256(request.blocks[0].encode()).hexdigest()[:32]
        return body

    def _messages(self, request: Request, can: Abilities) -> list[Json]:
        marks = dict.fromkeys(request.marks, _MARKS[can.cache]) if can.cache in _MARKS else {}
        texts = request.blocks if request.exchanges else (*request.blocks, *request.closing)
        messages: list[Json] = [{"role": "user", "content": self._content(texts, marks, request.image)}]
        for index, exchange in enumerate(request.exchanges, len(request.blocks)):
            results: list[str | list[Json]] = list(exchange.results)
            if index in marks and results[-1]:
                results[-1] = [{"type": self._text_type, "text": results[-1]} | marks[index]]
            messages += self._carried(exchange)
            messages += map(self._result, exchange.request.tool_calls, results)
        if request.exchanges and request.closing:
            messages.append({"role": "user", "content": "\n\n".join(request.closing)})
        return messages

    def _content(self, texts: tuple[str, ...], marks: dict[int, Any], image: str) -> str | list[Json]:
        kind = self._text_type
        if image:
            return [{"type": kind, "text": "\n\n".join(texts)}, self._image(image)]
        if not marks:
            return "\n\n".join(texts)
        return [{"type": kind, "text": f"{text}\n\n"} | marks.get(index, {}) for index, text in enumerate(texts)]

    def _usage(self, whole: Json, prompt: str = "input", reply: str = "output") -> Usage:
        """Reads a reply's counts of tokens, whose names begin with the words `prompt` and `reply`."""
        model = clean(str(whole.get("model") or self._model))
        counts = whole.get("usage") or {}
        if (read := counts.get(f"{prompt}_tokens")) is None:
            return Usage(model=model)
        written = counts.get(f"{reply}_tokens") or 0
        cache = counts.get(f"{prompt}_tokens_details") or {}
        left_out = max((counts.get("total_tokens") or 0) - read - written, 0)  # Gemini's thinking
        usage = Usage(
            model=model,
            input_tokens=read,
            output_tokens=written + left_out,
            cache_read_tokens=cache.get("cached_tokens") or 0,
            cache_write_tokens=cache.get("cache_write_tokens") or 0,
            thinking_tokens=(counts.get(f"{reply}_tokens_details") or {}).get("reasoning_tokens") or left_out,
        )
        if self._endpoint.server == "openrouter" and not self._price and counts.get("cost") is not None:
            return usage.model_copy(update={"cost": float(counts["cost"])})
        return priced(self._endpoint, self._price, usage)

    def _search_body(self, request: Request) -> Json:
        body = {
            "model": self._model,
            "instructions": request.system,
            "input": "\n\n".join(request.blocks),
            "tools": [{"type": "web_search", "search_context_size": "low"}],
            "tool_choice": "required",
            "max_tool_calls": 1,
            "include": ["web_search_call.action.sources"],
            "max_output_tokens": request.max_tokens,
            "store": False,
        }
        if request.effort:
            body["reasoning"] = {"effort": request.effort}
        return body

    def _found(self, whole: Json) -> tuple[list[str] | None, Usage]:
        actions = [item.get("action") or {} for item in whole["output"] if item["type"] == "web_search_call"]
        usage = self._usage(whole)
        usage.searches = sum(action.get("type") == "search" for action in actions)
        urls = [source["url"] for action in actions for source in action.get("sources") or () if source.get("url")]
        return urls if actions else None, usage

    def _require_whole_prompt(self, request: Request, usage: Usage) -> None:
        if usage.input_tokens and was_cut(self._endpoint.server, request.as_text(), usage.input_tokens):
            raise SpeakerError("truncated", f"{usage.input_tokens:,}", usage=usage)


class ResponsesSpeaker(OpenAIFamily):
    _path = "/responses"
    _text_type = "input_text"

    def _own_fields(self, request: Request, can: Abilities, messages: list[Json]) -> Json:
        body: Json = {"input": messages, "store": False}  # unlike Chat Completions, it stores unless told not to
        if request.tools and can.tools != "json":
            # Left to itself, it would make a tool strict, and so every argument required.
            body["tools"] = [{"type": "function", "strict": False} | asdict(tool) for tool in request.tools]
            if can.effort:
                body["include"] = ["reasoning.encrypted_content"]
        if can.token_limit != "none":
            body["max_output_tokens"] = request.max_tokens
        if can.effort and request.effort:
            body["reasoning"] = {"effort": request.effort}
        if request.schema and can.output == "schema":
            held = {"name": request.name, "strict": True, "schema": self._schema(request)}
            body["text"] = {"format": {"type": "json_schema"} | held}
        elif request.schema and can.output == "json":
            body["text"] = {"format": {"type": "json_object"}}
        return body

    def _image(self, url: str) -> Json:
        return {"type": "input_image", "image_url": url, "detail": "auto"}

    def _result(self, call: ToolCall, content: str | list[Json]) -> Json:
        return {"type": "function_call_output", "call_id": call.id, "output": content}

    async def _reply(self, request: Request, events: AsyncIterator[Json], so_far: Usage) -> Reply:
        whole = Json()
        items: list[Json] = []
        async for event in events:
            match event.get("type"):
                case "error":
                    raise error_for(200, event, {})
                case "response.output_item.done":
                    items.append(event["item"])
                case "response.completed" | "response.incomplete" | "response.failed":
                    whole = event["response"]
                case None if "output" in event:  # not streamed
                    whole = event
        if not whole:
            raise SpeakerError("broke_off")
        usage = self._usage(whole)
        if whole.get("error"):
            error = error_for(200, whole, {})
            error.usage = usage if whole.get("usage") else None
            raise error
        items = items or whole["output"]
        # Only the last message is the answer: a model may comment on its work first.
        parts: list[Json] = next((item["content"] for item in reversed(items) if item["type"] == "message"), [])
        objection = "".join(part["refusal"] for part in parts if part["type"] == "refusal")
        reason = (whole.get("incomplete_details") or {}).get("reason")
        if objection or reason == "content_filter":
            raise refusal(objection or reason, usage=usage)
        if whole["status"] != "completed":
            raise SpeakerError("cut_off" if reason == "max_output_tokens" else "broke_off", usage=usage)
        self._require_whole_prompt(request, usage)
        text = "".join(part["text"] for part in parts if part["type"] == "output_text")
        calls = [
            ToolCall(id=item["call_id"], tool=item["name"], arguments=item["arguments"] or "{}")
            for item in items
            if item["type"] == "function_call"
        ]
        return reply_to(request, text, usage, self._tool_request(calls, items))
