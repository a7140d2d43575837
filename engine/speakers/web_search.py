"""The providers' own search tools. Only the addresses that a search found are taken from a reply."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from engine.record.speakers import Usage
from engine.speakers.base import Request

Json = dict[str, Any]


@dataclass(frozen=True)
class SearchTool:
    path: str
    body: Callable[[str, Request, str], Json]  # from the model, the request and the effort
    found: Callable[[Json], tuple[list[str] | None, Usage]]  # None: the reply shows no search


def _anthropic_body(model: str, request: Request, effort: str) -> Json:
    # Called directly, the tool needs no code execution, and its results are in the reply.
    tool = {"type": "web_search_20260318", "name": "web_search", "max_uses": 1, "allowed_callers": ["direct"]}
    body = {
        "model": model,
        "max_tokens": request.max_tokens,
        "system": request.system,
        "messages": [{"role": "user", "content": [{"type": "text", "text": block} for block in request.blocks]}],
        "tools": [tool],
    }
    if effort:
        body["output_config"] = {"effort": effort}
    return body


def _anthropic_found(message: Json) -> tuple[list[str] | None, Usage]:
    counts = message["usage"]
    cached, stored = counts.get("cache_read_input_tokens") or 0, counts.get("cache_creation_input_tokens") or 0
    usage = Usage(
        input_tokens=counts["input_tokens"] + cached + stored,
        output_tokens=counts["output_tokens"],
        cache_read_tokens=cached,
        cache_write_tokens=stored,
        searches=(counts.get("server_tool_use") or {}).get("web_search_requests") or 0,
    )
    results = [block["content"] for block in message["content"] if block["type"] == "web_search_tool_result"]
    urls = [hit["url"] for hits in results if isinstance(hits, list) for hit in hits]  # an error is no list
    return urls if results else None, usage


def _openai_body(model: str, request: Request, effort: str) -> Json:
    body = {
        "model": model,
        "instructions": request.system,
        "input": "\n\n".join(request.blocks),
        "tools": [{"type": "web_search", "search_context_size": "low"}],
        "tool_choice": "required",
        "max_tool_calls": 1,
        "include": ["web_search_call.action.sources"],
        "max_output_tokens": request.max_tokens,
        "store": False,
    }
    if effort:
        body["reasoning"] = {"effort": effort}
    return body


def _openai_found(response: Json) -> tuple[list[str] | None, Usage]:
    actions = [item.get("action") or {} for item in response["output"] if item["type"] == "web_search_call"]
    counts = response.get("usage") or {}
    usage = Usage(
        input_tokens=counts.get("input_tokens"),
        output_tokens=counts.get("output_tokens"),
        cache_read_tokens=(counts.get("input_tokens_details") or {}).get("cached_tokens") or 0,
        thinking_tokens=(counts.get("output_tokens_details") or {}).get("reasoning_tokens") or 0,
        searches=sum(action.get("type") == "search" for action in actions),
    )
    urls = [source["url"] for action in actions for source in action.get("sources") or () if source.get("url")]
    return urls if actions else None, usage


TOOLS = {
    "anthropic": SearchTool("/v1/messages", _anthropic_body, _anthropic_found),
    "openai": SearchTool("/responses", _openai_body, _openai_found),
}
