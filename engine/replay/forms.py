"""The form that a reply must take: its schema, and how it is read. One form also takes a request for look-ups."""

import re
from dataclasses import dataclass
from typing import Any, Generic

from pydantic import JsonValue

from engine.prompts import prompt
from engine.speakers.schema import A, Answer, Choices, Prose, Schema, line, read_reply, schema_for, several

MOST_LOOK_UPS = 4  # in one request
_REQUEST = re.compile(r"""["']look_ups["']\s*:(?!\s*(?:\[\s*\]|null))""")
_NO_REQUEST = re.compile(r'(?:```\w*\s*)?\{\s*"look_ups"\s*:\s*\[\s*\]\s*\}(?:\s*```)?')


class Wanted(Answer):
    tool: str = line("The look-up's name.", 12)
    source: str = line("For search and read: a source's id. Otherwise empty.", 12, optional=True)
    query: str = line("The SQL, the words to find, or the page to read.", 2_000, optional=True)


class LookUpRequest(Answer):
    look_ups: list[Wanted] = several("What to look up before you reply. Empty if this is your reply.", 0, MOST_LOOK_UPS)


class Misasked(ValueError):
    """Its text tells the speaker what to do instead."""


@dataclass(frozen=True)
class Form(Generic[A]):
    kind: type[A]
    choices: Choices

    @property
    def schema(self) -> Schema:
        return schema_for(self.kind, self.choices)

    def read(self, text: str) -> Any:
        return read_reply(self.kind, text, self.choices)

    def restore(self, value: JsonValue) -> Any:
        return self.kind.model_validate(value)


@dataclass(frozen=True)
class LookingForm(Form[A]):
    """Its schema is the same whether or not it is `open` to a request, so that a seat's cache holds."""

    open: bool

    @property
    def schema(self) -> Schema:
        if not (own := super().schema):
            return own
        properties = schema_for(LookUpRequest, {})["properties"] | own["properties"]
        return own | {"properties": properties, "required": list(properties)}

    def read(self, text: str) -> Any:
        asks = _REQUEST.search(text)
        if asks and self.open:
            return _request_in(text)
        if not issubclass(self.kind, Prose):
            return super().read(text)
        if asks:
            raise Misasked(prompt("lookups.too_late").text)
        return super().read(_NO_REQUEST.sub("", text))

    def restore(self, value: JsonValue) -> Any:
        if isinstance(value, dict) and value.get("look_ups"):
            return LookUpRequest.model_validate(value)
        return super().restore(value)


def _request_in(text: str) -> LookUpRequest:
    try:
        request = read_reply(LookUpRequest, text, {})
    except ValueError:
        request = LookUpRequest()
    if not request.look_ups:
        raise Misasked(prompt("lookups.misasked").text)
    return request
