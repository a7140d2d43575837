"""What each model server refuses, and the shape of its errors, from their references."""

import base64
import io
import json
import re

from PIL import Image

from tests.standins.model_caches import has_breakpoints

_ANTHROPIC_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}
_OPENAI_CODES = {401: "invalid_api_key", 404: "model_not_found", 429: "rate_limit_exceeded"}
_GEMINI_STATUSES = {400: "INVALID_ARGUMENT", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE"}
_GEMINI_FIELDS = (
    "model messages stream stream_options max_tokens max_completion_tokens reasoning_effort response_format"
    " tools tool_choice"
)
EFFORTS = ("low", "medium", "high", "xhigh", "max")
VLLM_WINDOW = 8_192
_ASKING_FOR_THOUGHTS = {"reasoning", "thinking", "trace"}


def error_body(server, status, message, code=None):
    if server == "anthropic":
        return {"type": "error", "error": {"type": _ANTHROPIC_TYPES.get(status, "api_error"), "message": message}}
    if server == "gemini":
        return [{"error": {"code": status, "message": message, "status": _GEMINI_STATUSES.get(status, "INTERNAL")}}]
    if server in ("openrouter", "vllm"):
        return {"error": {"code": status, "message": message}}
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return {"error": {"message": message, "type": kind, "param": None, "code": code or _OPENAI_CODES.get(status)}}


def gemini_quota(period, seconds):
    """Builds Gemini's error for a spent quota. Even a day's has a short wait, and there is no Retry-After."""
    violation = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier", "quotaValue": "20"}
    body = error_body("gemini", 429, "You exceeded your current quota, please check your plan and billing details.")
    body[0]["error"]["details"] = [
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{seconds}s"},
    ]
    return body


def invites_a_refusal(schema):
    """Says whether a field has a name that Claude may take for an attempt to extract its thinking."""
    return any(_ASKING_FOR_THOUGHTS & set(name.split("_")) for node in _objects(schema) for name in node["properties"])


def workspace_objection(workspace, headers):
    """Checks the workspace header, which a key that is not scoped to a workspace needs."""
    if "anthropic-workspace-id" not in headers:
        return (
            "This API key is not scoped to a workspace, so this request must include the anthropic-workspace-id header."
        )
    if headers["anthropic-workspace-id"] != workspace:
        return "anthropic-workspace-id header must be a valid workspace ID."
    return ""


def images_in(body):
    """Returns the media type and the bytes of each image in a request to either API."""
    content = next(each for each in body["messages"] if each["role"] == "user")["content"]
    found = []
    for part in content if isinstance(content, list) else ():
        if part["type"] == "image":
            found.append((part["source"]["media_type"], part["source"]["data"]))
        elif part["type"] in ("image_url", "input_image"):
            url = part["image_url"]["url"] if part["type"] == "image_url" else part["image_url"]
            found.append(re.fullmatch("data:(.+?);base64,(.+)", url).groups())
    return [(media_type, base64.b64decode(data, validate=True)) for media_type, data in found]


def _image_objection(body):
    for media_type, data in images_in(body):
        image = Image.open(io.BytesIO(data))
        if image.format not in ("PNG", "JPEG", "GIF", "WEBP") or Image.MIME[image.format] != media_type:
            return "Image does not match the provided media type."
        if len(data) * 4 / 3 > 5 * 2**20 or max(image.size) > 8_000:
            return "The image is too large."
    return ""


def _claude_schema_objection(held):
    if found := re.search(r'"(maxLength|minLength|maxItems|maximum|minItems(?=": [2-9]))":', json.dumps(held)):
        return f"output_config.format.schema: property '{found[1]}' is not supported"
    return ""


def anthropic_objection(body, headers):
    config = body.get("output_config", {})
    blocks = [block for message in body["messages"] for block in message["content"]]
    if "temperature" in body or "max_tokens" not in body or "anthropic-version" not in headers:
        return "Invalid request."
    if objection := _claude_schema_objection(config.get("format")) or _image_objection(body):
        return objection
    texts = [block["text"] for block in blocks if block["type"] == "text"]
    if sum("cache_control" in block for block in blocks) > 4 or not all(map(str.strip, texts)):
        return "Invalid content blocks."
    if "effort" in config and ("haiku-4" in body["model"] or config["effort"] not in EFFORTS):
        return "This model does not support the effort parameter."
    return ""


def chat_objection(server, body, tokens):
    model = body["model"]
    sent = json.dumps(body)
    if objection := _image_objection(body):
        return objection
    if "stream_options" in body and not body.get("stream"):
        return "The 'stream_options' parameter is only allowed when 'stream' is enabled."
    if server == "openrouter" and "claude" in model:
        return _claude_schema_objection(body.get("response_format"))
    if server == "gemini":
        if model.startswith("gemini-3-pro") and body.get("reasoning_effort") == "medium":
            return "Thinking level MEDIUM is not supported for this model. Please retry with other thinking level."
        unknown = [name for name in body if name not in _GEMINI_FIELDS.split()]
        return "".join(f'Invalid JSON payload received. Unknown name "{name}": Cannot find field.' for name in unknown)
    if server == "vllm":
        limit = body.get("max_completion_tokens") or body.get("max_tokens") or 0
        if tokens > VLLM_WINDOW:
            return f"The decoder prompt (length {tokens}) is longer than the maximum model length of {VLLM_WINDOW}."
        if tokens + limit > VLLM_WINDOW:
            return (
                f"This model's maximum context length is {VLLM_WINDOW} tokens. However, you requested "
                f"{tokens + limit} tokens ({tokens} in the messages, {limit} in the completion)."
            )
    if server not in ("openai", "azure"):
        return ""
    if "temperature" in body or ("max_tokens" in body and model.startswith("gpt")):
        return "Unsupported parameter."
    if "reasoning_effort" in body and model.startswith("gpt-4"):
        return "Unsupported parameter: 'reasoning_effort' is not supported with this model."
    if body.get("reasoning_effort") == "max" and model.startswith("gpt-5.5"):
        return "Unsupported value: 'reasoning_effort' does not support 'max' with this model."
    if not has_breakpoints(model) and (named := re.search(r'"(prompt_cache_(?:options|breakpoint))"', sent)):
        return f"Unsupported parameter: '{named[1]}' is not supported with this model."
    for node in _objects(body.get("response_format", {}).get("json_schema", {}).get("schema", {})):
        if node.get("additionalProperties") is not False or set(node.get("required", ())) != set(node["properties"]):
            return "Invalid schema."
        for field in node["properties"].values():
            if any('"' in value or "\n" in value for value in map(str, field.get("enum", ()))):
                return 'Invalid schema for response_format: " is not allowed in string literals (strict=true).'
    return ""


def _objects(node):
    if node.get("type") == "object":
        yield node
    for child in [*node.get("properties", {}).values(), *([node["items"]] if "items" in node else [])]:
        yield from _objects(child)
