"""Builds the JSON Schema of an answer, and reads the answer from a reply."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import BaseModel, Field

from engine.record.options import StepKind
from engine.text.plain import clean, fold

Choices = Mapping[str, Sequence[str]]
"""The values allowed in fields of these names, at any depth."""
Schema = dict[str, Any]
Sentence = Annotated[str, Field(json_schema_extra={"maxLength": 180})]
Name = Annotated[str, Field(json_schema_extra={"maxLength": 40})]
LONGEST_REPLY = 200_000
MOST_FALSE_STARTS = 5


class Answer(BaseModel):
    """The base of everything that a speaker is asked to return. `kind_of_step` chooses the reasoning effort."""

    kind_of_step: ClassVar[StepKind] = "chore"

    @classmethod
    def from_prose(cls, text: str, choices: Choices) -> Self:
        """Builds this answer from a person's own words. Types that only models fill raise ValueError."""
        raise ValueError("the reply is not in the requested form")


class Prose(Answer):
    """A reply in free text, which is asked for without a schema."""

    kind_of_step: ClassVar[StepKind] = "first"
    text: str = Field(min_length=1)


class Addresses(Answer):
    """The URLs that a provider's search tool found."""

    urls: list[str]


A = TypeVar("A", bound=Answer)


def line(about: str, chars: int = 200, *, optional: bool = False) -> Any:
    """Declares a text field. The model is told its length, but a longer text is still accepted."""
    wish: Schema = {"maxLength": chars}
    if optional:
        return Field("", description=about, json_schema_extra=wish)
    return Field(description=about, json_schema_extra=wish, min_length=1)


def several(about: str, least: int, most: int) -> Any:
    """Declares a list field. The model is told its counts, but other counts are still accepted."""
    return Field([], description=about, json_schema_extra={"minItems": least, "maxItems": most})


def reshape(schema: Schema, change: Callable[[str, Schema], Schema], name: str = "") -> Schema:
    """Copies a schema that has no references, applying `change(field name, node)` to every node."""
    node = dict(schema)
    if "properties" in node:
        node["properties"] = {key: reshape(child, change, key) for key, child in node["properties"].items()}
    if "items" in node:
        node["items"] = reshape(node["items"], change, name)
    return change(name, node)


@cache
def _strict(kind: type[Answer]) -> Schema:
    whole = kind.model_json_schema()
    definitions = whole.pop("$defs", {})

    def tighten(name: str, node: Schema) -> Schema:
        if "$ref" in node:
            return reshape(definitions[node.pop("$ref").rsplit("/", 1)[1]], tighten) | node
        node.pop("title", None)
        node.pop("default", None)
        if "properties" in node:
            node.pop("description", None)  # a class docstring is for programmers
            node |= {"required": list(node["properties"]), "additionalProperties": False}
        return node

    return reshape(whole, tighten)


def schema_for(kind: type[Answer], choices: Choices) -> Schema:
    """Returns an answer's schema in the strictest form: no references, and every field required. Prose has none."""
    if issubclass(kind, Prose):
        return {}

    def restrict(name: str, node: Schema) -> Schema:
        if name in choices and node.get("type") == "string":
            kept = {key: value for key, value in node.items() if not key.endswith("Length")}
            return kept | {"enum": list(choices[name])}
        return node

    return reshape(_strict(kind), restrict) if choices else _strict(kind)


def without_choices(schema: Schema, choices: Choices) -> tuple[Schema, Choices]:
    """Removes these enums from a schema, and returns it with the enums that were removed."""
    taken: dict[str, Sequence[str]] = {}

    def free(name: str, node: Schema) -> Schema:
        if name in choices and "enum" in node:
            taken[name] = node.pop("enum")
        return node

    return reshape(schema, free), taken


def without_lengths(schema: Schema) -> Schema:
    """Moves limits on length into descriptions: a server that enforced them would cut a sentence in half."""

    def loosen(_: str, node: Schema) -> Schema:
        node.pop("minLength", None)
        if longest := node.pop("maxLength", None):
            node["description"] = f"{node.get('description', '')} At most {longest} characters.".strip()
        return node

    return reshape(schema, loosen)


def without_counts(schema: Schema) -> Schema:
    """Moves the limits of lists into descriptions, for a model whose server refuses them."""

    def loosen(_: str, node: Schema) -> Schema:
        limits = [f"{key}: {node.pop(key)}" for key in ("minItems", "maxItems") if key in node]
        if limits:
            node["description"] = f"{node.get('description', '')} ({', '.join(limits)})".strip()
        return node

    return reshape(schema, loosen)


def read_reply(kind: type[A], text: str, choices: Choices) -> A:
    """Finds the JSON object in a reply, past fences, chatter and drafts. Raises ValueError with what is wrong."""
    if len(text) > LONGEST_REPLY:
        raise ValueError("the reply is far too long")
    if issubclass(kind, Prose):
        return kind.model_validate({"text": clean(text).strip()})
    problem: ValueError | None = None
    found: A | None = None
    read_up_to = 0
    failures = 0
    for opening in re.finditer(r'\{\s*"', text):
        if opening.start() < read_up_to:
            continue
        try:
            data, end = json.JSONDecoder(strict=False).raw_decode(text, opening.start())
            reply = kind.model_validate(_tidy("", data, choices))
        except RecursionError:
            raise ValueError("the reply is nested too deeply") from None
        except ValueError as error:
            problem = problem or error
            failures += 1
            if failures == MOST_FALSE_STARTS:
                break
            continue
        read_up_to = end
        if found is None or reply.model_fields_set >= found.model_fields_set:
            found = reply
    if found is None:
        raise problem or ValueError("the reply holds no JSON object")
    return found


def _tidy(name: str, value: Any, choices: Choices) -> Any:
    if isinstance(value, dict):
        return {key: _tidy(key, child, choices) for key, child in value.items() if child is not None}
    if isinstance(value, list):
        return [_tidy(name, child, choices) for child in value]
    if not isinstance(value, str):
        return value
    text = clean(value).strip()
    allowed = next((each for each in choices.get(name, ()) if fold(each) == fold(text)), None)
    if allowed is None and name in ("choice", "plan") and name in choices:
        raise ValueError(f"{name} must be one of {json.dumps(list(choices[name]), ensure_ascii=False)}")
    return allowed or text
