"""A second opinion on each exchange, from Discord's OpenAPI document (discord/discord-api-spec) where it is at hand."""

import json
from functools import cache

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from tests import shared

DOCUMENT = shared.SPECS / "discord-openapi.json"
JSON, MULTIPART = "application/json", "multipart/form-data"
_BOOLEANS = {"true": True, "True": True, "1": True, "false": False, "False": False, "0": False}


class Invalid(Exception):
    def __init__(self, why, path=()):
        super().__init__(f"OpenAPI: /{'/'.join(map(str, path))}: {why}")
        self.path = path


@cache
def _document(for_requests):
    document = json.loads(DOCUMENT.read_text(encoding="utf-8"))
    if for_requests:  # it has ids as strings, but Discord takes the numbers that discord.py sends for some
        document["components"]["schemas"]["SnowflakeType"]["type"] = ["string", "integer"]
    return document


def _validate(schema, value, path=(), *, for_requests=True):
    validator = Draft202012Validator(schema | {"components": _document(for_requests)["components"]})
    if error := best_match(validator.iter_errors(value)):
        raise Invalid(error.message[-200:], (*path, *error.absolute_path))


def _typed(text, schema):
    if schema.get("type") == "boolean":
        return _BOOLEANS.get(text, text)
    return int(text) if schema.get("type") == "integer" and text.isdigit() else text


def _check_parameters(declared, given):
    for name, text in given.items():
        if name not in declared:
            raise Invalid("no such parameter", [name])
        _validate(declared[name]["schema"], _typed(text, declared[name]["schema"]), [name])
    if lacking := [name for name, each in declared.items() if each.get("required") and name not in given]:
        raise Invalid("it is required", lacking[:1])


def check_request(method, route, ids, query, body, parts=()):
    """`ids` are the parameters in the path. `parts` names the files of a multipart request."""
    if not DOCUMENT.exists():
        shared.put_off("discord request", method, route, ids, query, body, parts)
        return
    path = _document(True)["paths"].get(route, {})
    if not (operation := path.get(method.lower())):
        raise Invalid(f"there is no {method} {route}")
    parameters = [*path.get("parameters", ()), *operation.get("parameters", ())]
    for place, given in (("path", ids), ("query", query)):
        _check_parameters({each["name"]: each for each in parameters if each["in"] == place}, given)
    expected = operation.get("requestBody", {})
    if body is None and not expected.get("required"):
        return
    if not (content := expected.get("content", {}).get(MULTIPART if parts else JSON)):
        raise Invalid("it takes no such body")
    _validate(content["schema"], body | dict.fromkeys(parts, "") if parts else body)


def check_response(method, route, status, body):
    if not DOCUMENT.exists():
        shared.put_off("discord response", method, route, status, body)
        return
    if not (expected := _document(False)["paths"][route][method.lower()]["responses"].get(str(status))):
        raise Invalid(f"{method} {route} never answers {status}")
    if status != 204:
        _validate(expected["content"][JSON]["schema"], body, for_requests=False)
