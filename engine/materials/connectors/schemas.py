"""Rewrites a server's tool names and JSON Schemas in the small form that every model API accepts."""

import json
import re
from collections.abc import Callable
from typing import Any

from engine.record.sources import digest_of

Schema = dict[str, Any]
MOST_NODES = 300
LONGEST_NAME = 64
_TYPES = ("string", "integer", "number", "boolean", "array", "object")
_IN_WORDS = ("default", "format", "pattern", "minimum", "maximum", "maxLength", "minItems", "maxItems")
_ARGUMENT = re.compile(r"[a-zA-Z0-9_.-]{1,64}")


def name_for(connector: str, tool: str) -> str:
    """Returns a valid name that no other tool has: only these hold `__`, and a connector's name does not."""
    name = f"{connector}__{tool}"
    valid = re.sub(r"[^a-zA-Z0-9_-]", "_", name)[:LONGEST_NAME]
    return name if valid == name else f"{valid[: LONGEST_NAME - 9]}_{digest_of(tool)[:8]}"


def simplified(schema: Schema, tidy: Callable[[str], str]) -> Schema:
    """Returns the schema of a tool's arguments with no references, and with its limits in words.

    `tidy` is applied to the texts in it. Raises ValueError if no model could be given it.
    """
    try:
        whole = _Simplifier(schema, tidy).node(schema, ())
    except (AttributeError, LookupError, TypeError, RecursionError):
        raise ValueError("its arguments' schema is not valid") from None
    forms = whole.get("anyOf", [whole])  # no API takes a choice at the top
    properties = {name: node for form in forms for name, node in form.get("properties", {}).items()}
    required = [name for name in properties if all(name in form.get("required", ()) for form in forms)]
    return {"type": "object", "properties": properties, "required": required}


class _Simplifier:
    def __init__(self, root: Schema, tidy: Callable[[str], str]) -> None:
        self._root = root
        self._tidy = tidy
        self._nodes = 0

    def node(self, given: Schema | bool, within: tuple[str, ...]) -> Schema:
        """`within` lists the references that led here."""
        given, within = self._flattened(given, within)
        stated = given.get("type") or ("object" if "properties" in given else "array" if "items" in given else [])
        kinds = [kind for kind in _TYPES if kind in (stated if isinstance(stated, list) else [stated])]
        if (choices := given.get("anyOf") or given.get("oneOf")) and "properties" not in given:
            forms = [self.node(each, within) for each in choices if each is True or each.get("type") != "null"]
        else:
            forms = [self._of_type(kind, given, within) for kind in kinds]
        node: Schema = {"anyOf": forms} if len(forms) > 1 else forms[0] if forms else {}

        limits = {key: given[key] for key in _IN_WORDS if given.get(key) is not None}
        values = [given["const"]] if "const" in given else [each for each in given.get("enum", ()) if each is not None]
        if values and all(isinstance(each, str) for each in values):
            node = {"type": "string", "enum": list(map(self._tidy, values))}
        elif values:
            limits["enum"] = values
        about = given.get("description") or node.get("description", "")
        in_words = json.dumps(limits, ensure_ascii=False) if limits else ""
        if description := self._tidy(f"{about} {in_words}".strip()):
            node["description"] = description
        return node

    def _flattened(self, given: Schema | bool, within: tuple[str, ...]) -> tuple[Schema, tuple[str, ...]]:
        """Merges into the node what it refers to, and its `allOf`."""
        self._nodes += 1
        if self._nodes > MOST_NODES:
            raise ValueError("its arguments' schema is too large")
        if isinstance(given, bool):
            return {}, within
        parts = list(given.get("allOf", ()))
        if reference := given.get("$ref"):
            parts.append({"type": "object"} if reference in within else self._target(reference))
            within = (*within, reference)
        merged: Schema = {}
        for part in [*(self._flattened(each, within)[0] for each in parts), given]:
            both = {key: merged[key] | part[key] for key in ("properties",) if key in merged and key in part}
            merged |= part | both | {"required": [*merged.get("required", ()), *part.get("required", ())]}
        return merged, within

    def _target(self, reference: str) -> Any:
        """Looks a reference up. One to another document is never fetched, and allows anything."""
        if not reference.startswith("#"):
            return {}
        target: Any = self._root
        for key in reference.split("/")[1:]:
            target = target[int(key) if isinstance(target, list) else key.replace("~1", "/").replace("~0", "~")]
        return target

    def _of_type(self, kind: str, given: Schema, within: tuple[str, ...]) -> Schema:
        if kind == "array":
            items = given.get("items")
            return {"type": kind, "items": self.node(items if isinstance(items, dict) else {}, within)}
        if kind != "object" or not given.get("properties"):
            return {"type": kind}
        properties = {}
        for name, child in given["properties"].items():
            if _ARGUMENT.fullmatch(name):
                properties[name] = self.node(child, within)
            elif name in given["required"]:
                raise ValueError("it needs an argument whose name model APIs refuse")
        required = [name for name in properties if name in given["required"]]
        return {"type": kind, "properties": properties, "required": required}
