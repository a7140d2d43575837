"""The one interface of all speakers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace

from pydantic import BaseModel, JsonValue
from pydantic_core import to_json

from engine.prompts import prompt
from engine.record.speakers import SpeakerRef, Usage
from engine.speakers.schema import Choices, Schema, without_choices, without_lengths


@dataclass(frozen=True)
class ToolSpec:
    """A tool as a model is told of it."""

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


@dataclass(frozen=True)
class Request:
    """`blocks` run from the most lasting to the task at hand, so that providers can cache the front."""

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
    web_search: bool = False  # the provider's search tool is run on the blocks, and the reply is its `Addresses`
    image: str = ""  # a data URL, for a speaker that sees
    tools: tuple[ToolSpec, ...] = ()
    may_call: bool = True  # False: the tools stay listed, so that a cache holds, but the reply has to be the answer
    exchanges: tuple[Exchange, ...] = ()  # these follow the blocks
    advice: str = ""  # comes last of all: why the previous try at this reply could not be used

    @property
    def system_with_schema(self) -> str:
        """For a speaker that cannot be handed a schema apart from its prompt."""
        if not self.schema:
            return self.system
        return f"{self.system}\n\n{prompt('common.format', schema=to_json(without_lengths(self.schema)).decode())}"

    def with_choices_in_prompt(self) -> "Request":
        """The same request, with this debate's enums listed after the task and not held in the schema."""
        schema, choices = without_choices(self.schema, self.choices)
        task = self.blocks[-1]
        for name, values in choices.items():
            task += f"\n\n{prompt('common.one_of', field=name, values=to_json(values).decode())}"
        return replace(self, schema=schema, blocks=(*self.blocks[:-1], task), choices={})

    def as_text(self) -> str:
        """The whole request, for a speaker that takes one prompt and no schema."""
        return "\n\n".join([self.system_with_schema, *self.blocks])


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
        self.kind, self.detail, self.wait, self.usage = kind, detail, wait, usage
        self.blames = blames  # the server's whole objection, in which a parameter may be named


class NeedsPerson(Exception):
    """The turn has to come from a person, who may have to carry `paste` to a chat site."""

    def __init__(self, paste: str = "") -> None:
        self.paste = paste


class Speaker(ABC):
    """Subclass it and set `ref`. `provider` says where prompts go, and which speakers share a rate limit."""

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
        """What a call of so many tokens costs in US dollars, if its price is known."""
        return None

    async def warm_up(self) -> None:  # noqa: B027 - most speakers load nothing
        """Loads now what its first call would otherwise wait for."""

    async def close(self) -> None:  # noqa: B027 - most speakers hold nothing
        """Releases connections and processes."""
