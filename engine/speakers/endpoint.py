"""What the two model APIs share: where they are, what a call costs, and what their errors mean."""

import re
from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel

from engine.record.speakers import Usage
from engine.speakers.base import SpeakerError
from engine.text.plain import clean, clip
from engine.text.secrets import redact

_THINKING = re.compile(r"\A\s*(?:<think>.*?(?:</think>|\Z)|[^{`]*?</think>)", re.DOTALL)


class Endpoint(BaseModel):
    name: str
    api: Literal["openai", "anthropic"] = "openai"
    base_url: str | None = None
    api_key: str = ""


class Price(BaseModel):
    """US dollars for a million tokens."""

    input: float
    output: float


def usage_of(
    endpoint: Endpoint, price: Price | None, model: str, read: int, written: int, cached: int = 0, stored: int = 0
) -> Usage:
    """`read` includes the tokens that were `cached` or `stored` in the provider's cache."""
    usage = Usage(model=clean(model), input_tokens=read, output_tokens=written)
    if price:
        usage.cost = (read * price.input + written * price.output) / 1e6
        return usage
    import genai_prices

    tokens = genai_prices.Usage(
        input_tokens=read, output_tokens=written, cache_read_tokens=cached, cache_write_tokens=stored
    )
    try:
        # Another host's price for the same model id is not the maker's, so a base URL is looked up by itself.
        if endpoint.base_url:
            known = genai_prices.calc_price(tokens, model, provider_api_url=endpoint.base_url)
        else:
            known = genai_prices.calc_price(tokens, model, provider_id=endpoint.api)
    except (LookupError, ValueError):
        return usage
    usage.cost = float(known.total_price)
    return usage


def warm_up() -> None:
    """Loads the price list now, so that the first call does not hold up a worker's event loop."""
    usage_of(Endpoint(name="openai"), None, "gpt", 0, 0)


def spoken(text: str, usage: Usage) -> str:
    """A reply without its thinking. An empty one is a failure."""
    if not (answer := _THINKING.sub("", text).strip()):
        raise SpeakerError("empty", usage=usage)
    return answer


def error_for(status: int, message: str, headers: Mapping[str, str]) -> SpeakerError:
    said = message.lower()
    if status == 402 or "insufficient_quota" in said or "credit balance" in said:
        return SpeakerError("no_credit")
    if status == 429:
        wait = headers.get("retry-after", "")
        return SpeakerError("rate_limited", wait=float(wait) if re.fullmatch(r"\d+(\.\d+)?", wait) else 0)
    if status == 413 or re.search(r"context[ _](length|window|size)|prompt is too long", said):
        return SpeakerError("too_long")
    if "content_filter" in said or "content_policy" in said:
        return SpeakerError("refused")
    if status in (400, 422):
        return SpeakerError("rejected", clip(redact(message)[0], 200))
    kinds = {401: "bad_key", 403: "forbidden", 404: "no_model", 408: "timeout"}
    return SpeakerError(kinds.get(status, "server"), str(status))
