"""Classifies a model server's errors, by their codes where there are any, and otherwise by their words."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from pydantic_core import from_json, to_json

from engine.record.speakers import Usage
from engine.speakers.base import SpeakerError
from engine.text.plain import clean, clip
from engine.text.secrets import redact

_BY_CODE = {
    "no_credit": (
        "insufficient_quota",
        "enforced_spend_limit_reached",
        "billing_error",
        "billing_hard_limit_reached",
        "billing_not_active",
    ),
    "bad_key": ("invalid_api_key", "authentication_error", "API_KEY_INVALID", "UNAUTHENTICATED"),
    "no_model": ("model_not_found", "not_found_error", "DeploymentNotFound"),
    "too_long": ("context_length_exceeded", "request_too_large", "exceed_context_size_error"),
    "refused": (
        *("content_filter", "content_policy_violation", "invalid_prompt", "ResponsibleAIPolicyViolation"),
        *("bio_policy", "misalignment_policy_violation", "image_content_policy_violation"),
    ),
    "forbidden": ("permission_error", "PERMISSION_DENIED", "data_residency_mismatch"),
    "rate_limited": ("rate_limit_error", "rate_limit_exceeded", "RESOURCE_EXHAUSTED"),
    "server": ("overloaded_error", "api_error", "server_error", "timeout_error"),
}
_BY_STATUS = {
    401: "bad_key",
    402: "no_credit",
    403: "forbidden",
    404: "no_model",
    408: "server",
    409: "server",
    413: "too_long",
    429: "rate_limited",
    501: "rejected",
}
_BY_WORDS = (
    # OpenAI gives a request that no wait can make room for the code of any rate limit.
    ("rate_limited", r"^request too large", "over_rate"),
    ("rejected", r"credit balance is too low|reached your specified .*usage limits", "no_credit"),
    # So does Gemini, to an account that has run out of money.
    ("rate_limited", r"credits are depleted|exceeded its monthly spending cap", "no_credit"),
    ("rejected", r"anthropic-workspace-id", "no_workspace"),
    ("rejected", r"content filtering", "refused"),
    ("rejected", r"api key not valid|valid api key", "bad_key"),
    (
        "rejected",
        r"context[ _](length|window|size)|prompt is too long|exceeds the maximum number of tokens|maximum model length",
        "too_long",
    ),
    ("no_model", r"(only supported in |use /)v1/responses|not a chat model", "not_for_chat"),
    ("rejected", r"(only supported in |use /)v1/responses|not a chat model|does not support chat", "not_for_chat"),
)


def error_for(status: int, body: Any, headers: Mapping[str, str]) -> SpeakerError:
    """Returns the SpeakerError for a server's error. `status` is 200 for an error inside a reply."""
    error = _unwrapped(body)
    message = _message(error)
    codes = _codes(error)
    if status == 200:
        unnumbered = 400 if any(code == "invalid_request_error" or "image" in code for code in codes) else 500
        status = error["code"] if isinstance(error.get("code"), int) else unnumbered
    kind = next((kind for kind, known in _BY_CODE.items() if codes & set(known)), None)
    if kind is None or (kind == "server" and status < 500):  # some servers call every error an api_error
        kind = _BY_STATUS.get(status, "server" if status >= 500 else "rejected")
    for first, words, then in _BY_WORDS:
        if kind == first and re.search(words, message, re.IGNORECASE):
            kind = then
    if kind == "no_credit" and "openrouter_in_flight_budget" in codes:
        kind = "rate_limited"
    if kind == "rate_limited" and _spent_for_the_day(error):
        kind = "daily_quota"
    if kind == "refused":
        return refusal(message)
    detail = str(status) if kind in ("server", "bad_key") else _quotable(message) or str(status)
    blames = to_json(error).decode()[:4_000] if status in (400, 422) else ""
    return SpeakerError(kind, detail, wait=wait_asked(headers) or _retry_delay(error), blames=blames)


def refusal(*causes: str | None, usage: Usage | None = None) -> SpeakerError:
    """Returns the error for a model's or a filter's refusal, with the cause that the server gave."""
    return SpeakerError("refused", _quotable(": ".join(filter(None, causes))), usage=usage)


def wait_asked(headers: Mapping[str, str]) -> float:
    """Returns how many seconds the headers ask to wait before a retry, or 0."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "")):
            return float(value) * unit
    with suppress(ValueError):
        return max(parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time(), 0)
    return 0


def _unwrapped(body: Any) -> dict[str, Any]:
    """Returns a body's error object. Gemini wraps it in an array, LM Studio sends a string, and old vLLM no wrapper."""
    if isinstance(body, list) and body:
        body = body[0]
    if isinstance(body, dict):
        body = body.get("error") or body
    return body if isinstance(body, dict) else {"message": str(body or "")}


def _message(error: dict[str, Any]) -> str:
    """Returns an error's message. From OpenRouter that is the upstream provider's, since its own says little."""
    message = str(error.get("message") or "")
    with suppress(ValueError, LookupError, TypeError):
        return str(_unwrapped(from_json(error["metadata"]["raw"]))["message"])
    return message


def _quotable(message: str) -> str:
    return clip(redact(clean(message))[0], 240)


def _google_detail(error: dict[str, Any], name: str) -> dict[str, Any]:
    """Returns the detail of this type in one of Google's errors, or an empty one."""
    details = error.get("details")
    for detail in details if isinstance(details, list) else ():
        if isinstance(detail, dict) and detail.get("@type") == f"type.googleapis.com/google.rpc.{name}":
            return detail
    return {}


def _spent_for_the_day(error: dict[str, Any]) -> bool:
    violations = _google_detail(error, "QuotaFailure").get("violations") or ()
    return any("PerDay" in violation.get("quotaId", "") for violation in violations)


def _retry_delay(error: dict[str, Any]) -> float:
    delay = re.fullmatch(r"(\d+(?:\.\d+)?)s", str(_google_detail(error, "RetryInfo").get("retryDelay")))
    return float(delay[1]) if delay else 0


def _codes(error: dict[str, Any]) -> set[str]:
    nested = [error.get(name) for name in ("details", "metadata", "innererror")]
    holders = [error, *(each for item in nested for each in (item if isinstance(item, list) else [item]))]
    names = ("code", "type", "status", "reason", "error_code", "limit_source")
    return {str(each.get(name)) for each in holders if isinstance(each, dict) for name in names}
