"""The interface that all speakers share: a `Request` goes in, and a `Reply` or a `SpeakerError` comes out."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace

from pydantic import BaseModel, JsonValue
from pydantic_core import to_json

from engine.prompts import Prompts, prompt
from engine.record.speakers import SpeakerRef, Usage
from engine.speakers.schema import Choices, Schema, without_choices, without_lengths

speaker_prompt = Prompts(__file__, "prompts.md")
_RESULT_TAG = re.compile(r"<(?=\s*/?\s*tool_result)", re.IGNORECASE)


@dataclass(frozen=True)
class ToolSpec:
    """A tool's name, description and JSON Schema of arguments, as a model is shown them."""

    name: str
    description: str
    parameters: Schema


class ToolCall(BaseModel):
    id: str
    tool: str
    arguments: str  # JSON as the model wrote it, which may not be valid


class ToolRequest(BaseModel):
    """A reply that calls tools in place of answering. It is journalled as its step's value."""

    tool_calls: list[ToolCall]
    text: str = ""  # what the model said beside its calls
    carried: JsonValue = None  # what its provider must be sent back unchanged, such as signed thinking


@dataclass(frozen=True)
class Exchange:
    """An earlier request for tools in this turn, with one result for each call."""

    request: ToolRequest
    results: tuple[str, ...]

    def as_text(self) -> str:
        parts = []
        for call, result in zip(self.request.tool_calls, self.results, strict=True):
            fenced = _RESULT_TAG.sub("‹", result)
            parts.append(speaker_prompt("tool_result", tool=call.tool, arguments=call.arguments, result=fenced).text)
        return "\n\n".join(parts)


@dataclass(frozen=True)
class Request:
    """One call to a speaker. `blocks` go from the most stable to the task, so that providers can cache the front."""

    system: str
    blocks: tuple[str, ...]
    schema: Schema  # empty for prose
    name: str
    seat: str = ""
    max_tokens: int = 8_000
    effort: str = ""  # of reasoning; empty leaves it to the model
    silence: float = 180  # how many seconds a stream may say nothing
    marks: tuple[int, ...] = ()  # the blocks that end a prefix which was cached, or will be read again
    choices: Choices = field(default_factory=dict)  # the enums in `schema` that belong to this debate
    shares_front: bool = False  # other steps begin with the same first block and tools, so one cache can serve all
    web_search: bool = False  # the provider's search tool is run on the blocks, and the reply is its `Addresses`
    image: str = ""  # a data URL, for a speaker that sees
    tools: tuple[ToolSpec, ...] = ()
    may_call: bool = True  # False: the tools stay listed, so that a cache holds, but the reply has to be the answer
    exchanges: tuple[Exchange, ...] = ()  # these follow the blocks
    advice: str = ""  # comes last of all: why the previous try at this reply could not be used

    @property
    def offers_tools(self) -> bool:
        return bool(self.tools) and self.may_call

    @property
    def closing(self) -> tuple[str, ...]:
        """Returns the texts that follow the blocks and the exchanges."""
        no_more = speaker_prompt("no_more_tools").text if self.tools and not self.may_call else ""
        return tuple(text for text in (no_more, self.advice) if text)

    def system_text(self, *, with_schema: bool, with_tools: bool) -> str:
        """Returns the system prompt, followed by what the speaker cannot be handed apart from it."""
        parts = [self.system]
        if with_schema and self.schema:
            parts.append(self._format)
        if with_tools and self.tools:
            parts.append(speaker_prompt("tools", tools="\n".join(to_json(tool).decode() for tool in self.tools)).text)
        return "\n\n".join(parts)

    def with_choices_in_prompt(self) -> "Request":
        """Returns the same request with this debate's enums moved from the schema to the end of the task."""
        schema, choices = without_choices(self.schema, self.choices)
        task = self.blocks[-1]
        for name, values in choices.items():
            task += f"\n\n{prompt('common.one_of', field=name, values=to_json(values).decode())}"
        return replace(self, schema=schema, blocks=(*self.blocks[:-1], task), choices={})

    def with_shared_front(self) -> "Request":
        """Returns the request with all that is this step's own moved behind the first block, which is marked.

        A cache holds only while the system prompt and the enforced schema stay the same. So the seat's instructions
        follow the first block, and the schema is described after the task.
        """
        first, *rest, task = self.blocks
        if self.schema:
            task += f"\n\n{self._format}"
        marks = {0, *(mark + 1 for mark in self.marks if mark)}
        system = prompt("common.shared_system").text
        blocks = (first, self.system, *rest, task)
        return replace(self, system=system, blocks=blocks, schema={}, choices={}, marks=tuple(sorted(marks)))

    @property
    def _format(self) -> str:
        return prompt("common.format", schema=to_json(without_lengths(self.schema)).decode()).text

    @property
    def size(self) -> int:
        """Counts the bytes of all that the model is to read."""
        texts = [self.system, *self.blocks, *map(Exchange.as_text, self.exchanges), *self.closing]
        described = [to_json(each) for each in (self.schema, self.tools) if each]
        return len("\n\n".join(texts).encode(errors="replace")) + sum(map(len, described))

    def as_text(self) -> str:
        """Returns the whole request as one text, for a speaker that takes one prompt and no schema."""
        system = self.system_text(with_schema=True, with_tools=True)
        return "\n\n".join([system, *self.blocks, *map(Exchange.as_text, self.exchanges), *self.closing])


@dataclass(frozen=True)
class Reply:
    text: str
    usage: Usage
    tool_request: ToolRequest | None = None  # if set, `text` is empty


class SpeakerError(Exception):
    """A call that gave no usable reply. `kind` names an entry under [failure] in the catalogue."""

    def __init__(
        self, kind: str, detail: str = "", *, wait: float = 0, usage: Usage | None = None, blames: str = ""
    ) -> None:
        super().__init__(f"{kind}: {detail}" if detail else kind)
        self.kind = kind
        self.detail = detail
        self.wait = wait
        self.usage = usage
        self.blames = blames  # the server's whole objection, in which a parameter may be named


class NeedsPerson(Exception):
    """Raised when a person has to take the turn, perhaps by carrying the prompt `paste` to a chat site."""

    def __init__(self, paste: str = "") -> None:
        self.paste = paste


class Speaker(ABC):
    """Anything that can take a turn. Subclass it and set `ref`.

    `provider` says where prompts go, and which speakers share a rate limit.
    """

    ref: SpeakerRef
    provider: str = ""
    family_is_set: bool = False  # by the operator, so that no reply changes it
    needs_this_machine: bool = False
    streams: bool = False  # it is behind an API, and keeps the limit on silence by itself
    may_search: bool = False  # its server may have a search tool
    slow_to_load: bool = False
    patience: float = 1  # how many times the usual time limit a call may take

    @abstractmethod
    async def speak(self, request: Request) -> Reply: ...

    def cost(self, read: int, written: int) -> float | None:
        """Returns the cost in US dollars of a call with so many tokens, if the price is known."""
        return None

    async def warm_up(self) -> None:  # noqa: B027 - most speakers load nothing
        """Loads in advance whatever the first call would have to wait for."""

    async def close(self) -> None:  # noqa: B027 - most speakers hold nothing
        """Releases connections and processes."""
