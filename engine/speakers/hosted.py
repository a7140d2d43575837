"""Makes the speaker for a model that is served through an API."""

from collections.abc import Mapping
from typing import Any

import httpx2

from engine.speakers.anthropic_messages import AnthropicSpeaker
from engine.speakers.base import Speaker
from engine.speakers.endpoint import Endpoint, Price
from engine.speakers.openai_chat import OpenAISpeaker
from engine.speakers.openai_responses import ResponsesSpeaker

DEFAULT_MODELS = {"anthropic": "claude-sonnet-5-5", "openai": "gpt-6.2-sol"}


def connect(
    endpoint: Endpoint, model: str, price: Price | None = None, can: Mapping[str, Any] | None = None
) -> Speaker:
    """Returns the speaker for a model at an endpoint. `can` overrides the model's declared abilities."""
    try:
        httpx2.URL(endpoint.base_url or "")
    except httpx2.InvalidURL as error:  # now, and not once other speakers have been paid
        raise ValueError(f"The base URL of {endpoint.name} is no address: {error}.") from error
    if endpoint.uses_responses:
        return ResponsesSpeaker(endpoint, model, price, can)
    kind = AnthropicSpeaker if endpoint.api == "anthropic" else OpenAISpeaker
    return kind(endpoint, model, price, can)


def model(name: str, *, api_key: str = "", base_url: str | None = None, workspace_id: str = "") -> Speaker:
    """Returns the speaker for `anthropic:MODEL` or `openai:MODEL`. Close it when done."""
    provider, _, model_id = name.partition(":")
    if provider not in DEFAULT_MODELS or not model_id:
        raise ValueError(f"{name!r} should look like anthropic:MODEL or openai:MODEL")
    endpoint = Endpoint.model_validate(
        {"name": provider, "api": provider, "api_key": api_key, "base_url": base_url, "workspace_id": workspace_id}
    )
    return connect(endpoint, model_id)
