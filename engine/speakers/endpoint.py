"""Describes where a model is served, and works out what a call there costs."""

import re
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Literal, get_args
from urllib.parse import urlsplit

from pydantic import BaseModel

from engine.record.speakers import Usage

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

Api = Literal["openai", "responses", "anthropic"]  # "openai" is Chat Completions, wherever there is a base URL
Server = Literal["openai", "anthropic", "azure", "gemini", "openrouter", "deepseek", "ollama", "vllm", "other"]
_HOSTS: dict[str, Server] = {
    r"api\.openai\.com": "openai",
    r"api\.anthropic\.com": "anthropic",
    r"\.azure\.(com|us|cn)": "azure",
    r"googleapis\.com": "gemini",
    r"openrouter\.ai": "openrouter",
    r"api\.deepseek\.com": "deepseek",
    r":11434": "ollama",
}


class Endpoint(BaseModel):
    name: str
    api: Api = "openai"
    base_url: str | None = None
    api_key: str = ""
    key_variable: str = ""  # the setting that the key comes from
    workspace_id: str = ""  # Anthropic's, for a key that is not scoped to one
    kind: Server | None = None
    direct: bool = False  # never through a proxy

    @property
    def api_maker(self) -> Server:
        return "anthropic" if self.api == "anthropic" else "openai"

    @property
    def uses_responses(self) -> bool:
        return self.api == "responses" or (self.api == "openai" and not self.base_url)

    @cached_property
    def server(self) -> Server:
        """Returns the kind of server: as declared, or else guessed from its address, or else from its name."""
        if self.kind or not self.base_url:
            return self.kind or self.api_maker
        host = urlsplit(self.base_url).netloc.lower()
        by_host = [server for pattern, server in _HOSTS.items() if re.search(f"{pattern}(:443)?$", host)]
        by_name = [server for server in get_args(Server) if server == self.name and server != self.api_maker]
        return [*by_host, *by_name, "other"][0]


class Price(BaseModel):
    """A model's prices, in US dollars for a million tokens."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None
    searches: float = 10  # for a thousand, which is what Anthropic and OpenAI charge


def priced(endpoint: Endpoint, price: Price | None, usage: Usage) -> Usage:
    """Fills in the usage's cost, if the price is known, and returns the usage."""
    read = usage.input_tokens or 0
    written = usage.output_tokens or 0
    model = usage.model
    if price:
        cached = usage.cache_read_tokens
        stored = usage.cache_write_tokens
        prompt = (read - cached - stored) * price.input
        prompt += cached * (price.input if price.cache_read is None else price.cache_read)
        prompt += stored * (price.input if price.cache_write is None else price.cache_write)
        usage.cost = (prompt + written * price.output) / 1e6 + usage.searches * price.searches / 1_000
        return usage
    if not (listed := _listed(model, endpoint.base_url, endpoint.api_maker)):
        return usage
    import genai_prices

    tokens = genai_prices.Usage(
        input_tokens=read,
        output_tokens=written,
        cache_read_tokens=usage.cache_read_tokens,
        cache_write_tokens=usage.cache_write_tokens,
        web_searches=usage.searches,
    )
    with suppress(LookupError, ValueError):
        usage.cost = float(listed.model.calc_price(tokens, listed.provider).total_price)
    return usage


@lru_cache(maxsize=256)
def _listed(model: str, base_url: str | None, maker: str) -> "PriceCalculation | None":
    """Finds a model in the list of prices."""
    import genai_prices

    try:
        if base_url:  # another host's price for the same model id is not the maker's
            return genai_prices.calc_price(genai_prices.Usage(), model, provider_api_url=base_url)
        return genai_prices.calc_price(genai_prices.Usage(), model, provider_id=maker)
    except (LookupError, ValueError):
        return None
