"""A second opinion on each message, from Discord's OpenAPI document (discord/discord-api-spec) where it is at hand."""

import json
import os
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

SPECS = Path(os.environ.get("MOOT_SPECS", Path(__file__).parents[3] / "shared/specs"))
DOCUMENT = SPECS / "discord-openapi.json"
POST, EDIT, FOLLOW_UP = "MessageCreateRequest", "MessageEditRequestPartial", "IncomingWebhookRequestPartial"


@cache
def _validator(request):
    components = json.loads(DOCUMENT.read_text(encoding="utf-8"))["components"]
    # The document has ids as strings, but discord.py numbers its uploads and sends the id of a reply as a number.
    components["schemas"]["SnowflakeType"]["type"] = ["string", "integer"]
    return Draft202012Validator({"$ref": f"#/components/schemas/{request}", "components": components})


def check(require, request, body):
    if DOCUMENT.exists():
        error = best_match(_validator(request).iter_errors(body))
        require(not error, error and f"OpenAPI: {error.json_path}: {error.message[-200:]}")
