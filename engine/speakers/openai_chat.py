"""Calls models through Chat Completions, at OpenAI or at any compatible server."""

import hashlib
import re
from collections.abc import AsyncIterator
from dataclasses import asdict
from typing import Any

from engine.record.speakers import Usage
from engine.speakers.abilities import Abilities
from engine.speakers.api import CONNECTIONS, ApiSpeaker, Json
from engine.speakers.base import Reply, Request, SpeakerError, ToolCall
from engine.speakers.endpoint import priced
from engine.speakers.errors import error_for, refusal
from engine.speakers.replies import call_id, reply_to
from engine.speakers.schema import Choices, Schema, without_counts, without_lengths
from engine.text.plain import clean

_MARKS = {
    "breakpoints": {"prompt_cache_breakpoint": {"mode": "explicit"}},
    "cache_control": {"cache_control": {"type": "ephemeral"}},
}
_UNFINISHED = ("", "error", "abort", "insufficient_system_resource")  # the last two are vLLM's and DeepSeek's
_ESCAPED = frozenset('"\\\n\r\t')  # OpenAI refuses a strict enum whose value needs an escape

# About as much as the thriftiest tokeniser takes as one token.
_LONGEST_TOKEN = re.compile(
    r"[\u0e00-\u0eff]{1,4}"  # Thai and Lao
    r"|[\u3040-\u9fff\uac00-\ud7af]{1,2}"  # Chinese, Japanese and Korean
    r"|[0-9]{1,3}"
    r"|[!-/:-@\[-`{-~]+"  # punctuation
    r"|[^\s!-@\[-`{-~]{1,10}"  # letters of any other script
)


class OpenAISpeaker(ApiSpeaker):
    _path = "/chat/completions"
    _search_path = "/responses"
    _sdk_name = "openai"

    def _new_client(self) -> Any:
        import openai

        endpoint = self._endpoint
        return openai.AsyncOpenAI(
            api_key=endpoint.api_key or "none",
            base_url=endpoint.base_url or "https://api.openai.com/v1",
            max_retries=0,
            # The built-in model's server hangs up after each stream, which would fail a call that follows at once.
            default_headers={"Connection": "close"} if endpoint.direct else None,
            http_client=openai.DefaultAioHttpClient(limits=CONNECTIONS, trust_env=not endpoint.direct),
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
        body: Json = {"model": self._model, "messages": [system, *self._messages(self._arranged(request, can), can)]}
        if request.tools and can.tools != "json":
            body["tools"] = [{"type": "function", "function": asdict(tool)} for tool in request.tools]
            body["tool_choice"] = "auto" if request.may_call else "none"
        if can.stream:
            body["stream"] = True
        if can.stream and can.stream_usage:
            body["stream_options"] = {"include_usage": True}
        if can.token_limit != "none":
            body[can.token_limit] = request.max_tokens
        if can.effort and request.effort:
            body["reasoning_effort"] = request.effort
        if can.no_store:
            body["store"] = False
        if can.cache == "breakpoints":
            body["prompt_cache_options"] = {"mode": "explicit"}  # or every prompt is written, at a surcharge
        if can.cache in ("breakpoints", "key") and request.marks:
            body["prompt_cache_key"] = hashlib.sha256(request.blocks[0].encode()).hexdigest()[:32]
        if request.schema and can.output == "schema":
            held = {"name": request.name, "strict": True, "schema": self._schema(request)}
            body["response_format"] = {"type": "json_schema", "json_schema": held}
        elif request.schema and can.output == "json":
            body["response_format"] = {"type": "json_object"}
        return body

    def _messages(self, request: Request, can: Abilities) -> list[Json]:
        marks = dict.fromkeys(request.marks, _MARKS[can.cache]) if can.cache in _MARKS else {}
        texts = request.blocks if request.exchanges else (*request.blocks, *request.closing)
        messages: list[Json] = [{"role": "user", "content": _content(texts, marks, request.image)}]
        for index, exchange in enumerate(request.exchanges, len(request.blocks)):
            messages.append(self._carried(exchange))
            for call, result in zip(exchange.request.tool_calls, exchange.results, strict=True):
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
            if index in marks and exchange.results[-1]:
                messages[-1]["content"] = [{"type": "text", "text": exchange.results[-1]} | marks[index]]
        if request.exchanges and request.closing:
            messages.append({"role": "user", "content": "\n\n".join(request.closing)})
        return messages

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
        usage = self._usage(clean(str(model)), counts)
        if objection or finish.startswith("content_filter"):  # Gemini adds which filter it was
            raise refusal(objection or finish, usage=usage)
        if finish in ("length", "model_length"):
            raise SpeakerError("cut_off", usage=usage)
        if usage.input_tokens and self._was_cut(request, usage.input_tokens):
            raise SpeakerError("truncated", f"{usage.input_tokens:,}", usage=usage)
        text = "".join(_text(delta.get("content")) for delta in deltas)
        if not (written := _tool_calls(request, deltas)):
            return reply_to(request, text, usage)
        calls = [
            ToolCall(id=call["id"], tool=call["function"]["name"], arguments=call["function"]["arguments"])
            for call in written
        ]
        message = {"role": "assistant", "content": text or None, "tool_calls": written} | _reasoning(deltas)
        return reply_to(request, text, usage, self._tool_request(calls, message))

    def _usage(self, model: str, counts: Json) -> Usage:
        if (read := counts.get("prompt_tokens")) is None:
            return Usage(model=model)
        written = counts.get("completion_tokens") or 0
        cache = counts.get("prompt_tokens_details") or {}
        left_out = max((counts.get("total_tokens") or 0) - read - written, 0)  # Gemini's thinking
        usage = Usage(
            model=model,
            input_tokens=read,
            output_tokens=written + left_out,
            cache_read_tokens=cache.get("cached_tokens") or 0,
            cache_write_tokens=cache.get("cache_write_tokens") or 0,
            thinking_tokens=(counts.get("completion_tokens_details") or {}).get("reasoning_tokens") or left_out,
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
        counts = whole.get("usage") or {}
        usage = Usage(
            input_tokens=counts.get("input_tokens"),
            output_tokens=counts.get("output_tokens"),
            cache_read_tokens=(counts.get("input_tokens_details") or {}).get("cached_tokens") or 0,
            thinking_tokens=(counts.get("output_tokens_details") or {}).get("reasoning_tokens") or 0,
            searches=sum(action.get("type") == "search" for action in actions),
        )
        urls = [source["url"] for action in actions for source in action.get("sources") or () if source.get("url")]
        return urls if actions else None, usage

    def _was_cut(self, request: Request, read: int) -> bool:
        """Says whether the server silently cut the prompt, as Ollama does: to its window, or to half of it."""
        if self._endpoint.server == "ollama":
            return cut_by_ollama(request.as_text(), read)
        return fills_a_window(read) and read < fewest_tokens(request.as_text()) * 0.9


def _content(texts: tuple[str, ...], marks: dict[int, Any], image: str) -> str | list[Json]:
    if image:
        return [{"type": "text", "text": "\n\n".join(texts)}, {"type": "image_url", "image_url": {"url": image}}]
    if not marks:
        return "\n\n".join(texts)
    return [{"type": "text", "text": f"{text}\n\n"} | marks.get(index, {}) for index, text in enumerate(texts)]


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


def fills_a_window(read: int) -> bool:
    """Says whether a count of tokens is very near a usual context window, or half of one."""
    return read > 2_000 and min(read % 1_024, -read % 1_024) <= 8


def fewest_tokens(text: str) -> int:
    """Estimates the fewest tokens that any tokeniser makes of the text."""
    return len(_LONGEST_TOKEN.findall(text))


def cut_by_ollama(text: str, read: int) -> bool:
    """Says whether Ollama read too few tokens for the text. A count that looks like a window is doubted sooner."""
    fewest = fewest_tokens(text)
    if not fills_a_window(read):
        return read < fewest * 0.7
    # Half a window and two tokens is exactly what a cut leaves. Many open models take each digit as a token.
    if read % 1_024 == 2 and read < sum(map(text.count, "0123456789")):
        return True
    return read < max(fewest, len(text) / 4.5)
