"""Declares which API features each model supports, and turns one off for an hour when its server objects to it."""

import logging
import re
from collections.abc import Mapping
from time import monotonic
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from engine.speakers.base import Request
from engine.speakers.endpoint import Endpoint
from engine.speakers.model_names import family_of

LOWERED_SECONDS = 3_600
_SEES = re.compile(
    r"claude|gemini|gpt|(^|/)o[134]($|-)|gemma-?[3-9]|llama-?4|grok-[4-9]|pixtral|llava|vision|vl\b", re.IGNORECASE
)
_BLIND = re.compile(r"gpt-?(oss|3|4($|-\d|-32k))|o[13]-mini|gemma-?3[:-](1b|270m)|gptq", re.IGNORECASE)
log = logging.getLogger(__name__)


class Abilities(BaseModel):
    """The API features that are used with one model. An operator overrides them with `can` in moot.toml."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    output: Literal["schema", "json", "text"] = "schema"
    token_limit: Literal["max_completion_tokens", "max_tokens", "none"] = "max_completion_tokens"
    effort: bool = False
    cache: Literal["breakpoints", "cache_control", "key", "none"] = "none"
    stream: bool = True
    stream_usage: bool = True
    no_store: bool = False
    images: bool = False
    # "native" shows the answer's schema in the prompt while tools are listed: a server that enforces a schema from the
    # first token never lets the model call a tool. "json" describes the tools in the prompt too.
    tools: Literal["native_with_schema", "native", "json"] = "native"

    def for_request(self, request: Request) -> "Abilities":
        """Returns these abilities with `output` lowered to a form that leaves room for the request's tools."""
        if not request.tools or self.tools == "native_with_schema" or self.output == "text":
            return self
        return self.model_copy(update={"output": "json" if self.tools == "json" else "text"})


_EFFORT = r"reasoning[_.]effort|\beffort\b|does not support thinking|thinking.level|output_config(?!\.)"
_NEXT_EFFORT = {"max": "xhigh", "xhigh": "high"}  # many models that take an effort lack these
# How a server that takes schemas objects to a particular one.
_SCHEMA = r"invalid schema|format\.schema|schema is too complex|grammar is too large|too many states|(min|max)Items"
_TOOLS = r"\btools\b|\btool.(choice|call|use)|function.call"
_TOOLS_WITH_SCHEMA = (
    rf"^(?=.*({_TOOLS}))(?=.*(response.(format|mime)|json.(mode|schema)|text.format|output.(config|format)))"
)

# An ability, its value, the words by which an error names the parameter that it sends, and the next value down.
_STEPS_DOWN: tuple[tuple[str, object, str, object], ...] = (
    ("tools", "native_with_schema", _TOOLS_WITH_SCHEMA, "native"),
    ("tools", "native_with_schema", _TOOLS, "json"),
    ("tools", "native", _TOOLS, "json"),
    ("effort", True, rf"{_EFFORT}|encrypted content is not supported", False),
    ("cache", "breakpoints", r"prompt_cache_(breakpoint|options|key)", "key"),
    ("cache", "key", r"prompt_cache_key", "none"),
    ("cache", "cache_control", r"cache_control", "none"),
    ("no_store", True, r"""['"`\[ ]store\\?['"`\]]|: store\b""", False),
    ("stream_usage", True, r"stream_options|include_usage", False),
    ("stream", True, r"""['"`]stream\\?['"`]|streaming is not supported""", False),
    ("token_limit", "max_completion_tokens", r"max_completion_tokens|in the completion|output.tokens", "max_tokens"),
    ("token_limit", "max_tokens", r"max_tokens|in the completion|output.tokens", "none"),
    ("output", "schema", rf"(response|text|output).format|(response|json)_schema|output_config|{_SCHEMA}", "json"),
    ("output", "json", r"(response|text).format|json_object", "text"),
)


def declared(endpoint: Endpoint, model: str, overrides: Mapping[str, Any]) -> Abilities:
    """Returns what a model is known to support on this endpoint, with the operator's overrides."""
    server = endpoint.server
    family = family_of(model)
    version = _version(model)
    can: dict[str, Any] = {}
    if endpoint.api == "anthropic":
        can = {"cache": "cache_control", "token_limit": "none"}  # that API always takes `max_tokens`
        can["effort"] = family == "claude" and (version is None or version >= (4, 6))
        can["effort"] |= server == "deepseek"
    elif server == "deepseek":
        can = {"token_limit": "max_tokens", "output": "json", "effort": True}
    elif server == "ollama":
        can = {"token_limit": "max_tokens"}
    elif server == "vllm":
        can = {"token_limit": "none"}  # it refuses a limit that overshoots its window, and stops there by itself
    elif server == "openrouter":
        can = {"effort": True, "cache": "cache_control" if family == "claude" else "none"}
    elif server == "gemini":
        can = {"effort": version is None or version >= (2, 5)}
    elif server in ("openai", "azure") or (family == "gpt" and "oss" not in model):
        generation = version if version and "gpt" in model.lower() else (0, 0)
        can = {"no_store": True, "cache": "breakpoints" if generation >= (5, 6) else "key"}
        can["effort"] = generation >= (5, 0) or bool(re.match(r"o\d", model)) or (server == "azure" and family != "gpt")
    can["tools"] = _tools(endpoint, model)
    can["images"] = bool(_SEES.search(model)) and not _BLIND.search(model)
    return Abilities.model_validate(can | dict(overrides))


def _tools(endpoint: Endpoint, model: str) -> str:
    server = endpoint.server
    family = family_of(model)
    recent_gpt = family == "gpt" and (_version(model) or (0, 0)) >= (5, 4)
    if recent_gpt and server in ("openai", "azure") and not endpoint.uses_responses:
        return "json"  # Chat Completions gives these models native tools only with their reasoning turned off
    if server in ("openai", "anthropic") or family == "claude" or (family == "gpt" and "oss" not in model):
        return "native_with_schema"
    return "native"


class Lowerings:
    """Remembers which of a model's abilities its server has objected to."""

    def __init__(self, speaker: str, abilities: Abilities) -> None:
        self._speaker = speaker
        self._declared = abilities
        self._lowered: dict[str, tuple[object, float]] = {}
        self._proven: set[str] = set()  # abilities whose parameter has worked, with some value

    def current(self) -> Abilities:
        now = monotonic()
        standing = {name: value for name, (value, until) in self._lowered.items() if until > now}
        return self._declared.model_copy(update=standing) if standing else self._declared

    def keep(self, request: Request, sent: Abilities, accepted: Abilities, objections: str) -> None:
        """Remembers the lowered abilities that were accepted, unless only this request's schema or effort was bad."""
        if request.schema and accepted.for_request(request).output == "schema":
            self._proven.add("output")
        if request.effort and accepted.effort:
            self._proven.add("effort")
        if not objections:
            return
        spared = self._proven | _with_a_bad_value(request, objections)
        current = self.current()
        for name, value in accepted:
            if name in spared:
                continue
            if value != getattr(sent, name) and value != getattr(current, name):
                log.warning("%s objects to a parameter, so for an hour it has %s = %s", self._speaker, name, value)
                self._lowered[name] = (value, monotonic() + LOWERED_SECONDS)


def lowered(can: Abilities, error: str) -> Abilities | None:
    """Returns the abilities with one of them lowered, if the error names the parameter that it sends."""
    for name, value, words, lower in _STEPS_DOWN:
        if getattr(can, name) == value and re.search(words, error, re.IGNORECASE):
            return can.model_copy(update={name: lower})
    return None


def lower_effort(effort: str, error: str) -> str | None:
    """Returns the next lower level of effort, if the error is about effort and the model may lack this level."""
    return _NEXT_EFFORT.get(effort) if re.search(_EFFORT, error, re.IGNORECASE) else None


def _with_a_bad_value(request: Request, objections: str) -> set[str]:
    """Returns the abilities whose parameter the server knows, since it objected only to the value."""
    words = {"output": _SCHEMA, "effort": rf"\b{re.escape(request.effort)}\b"}
    return {name for name, pattern in words.items() if re.search(pattern, objections, re.IGNORECASE)}


def _version(model: str) -> tuple[int, int] | None:
    match = re.search(r"(?<![\d.])(\d)(?:[.-](\d)(?!\d))?(?!\d)", model)
    return (int(match[1]), int(match[2] or 0)) if match else None
