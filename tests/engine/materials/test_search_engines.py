import pytest
from ddgs.engines.duckduckgo import Duckduckgo

from engine.materials import search_engines
from tests.standins.web import DuckDuckGo

ADDRESSES = [
    "https://example.com/Annual%20Report.pdf",
    "https://example.com/item?id=7&lang=en",
    "https://example.com/C++/R%26D%2F2026%23one",
]


@pytest.mark.parametrize("redirected", [True, False])
async def test_duckduckgo_gives_each_address_as_it_is_and_no_advertisement(monkeypatch, redirected):
    async with DuckDuckGo() as site:
        monkeypatch.setattr(Duckduckgo, "search_url", f"{site.url}/html/")
        add = site.add_redirected if redirected else site.links.append
        for address in ["https://duckduckgo.com/y.js?ad_domain=example.com", *ADDRESSES]:
            add(address)
        assert await search_engines.duckduckgo("annual report") == ADDRESSES


async def test_the_limiter_of_searxng_is_named_with_the_cure(web):
    web.searxng_limiter = True
    with pytest.raises(search_engines.SearchRefused, match=r"429.*limiter.*pass_ip"):
        await search_engines.searxng(web.url)("annual report")


async def test_a_searxng_that_gives_no_json_is_named_with_the_cure(web):
    web.searxng_formats = ["html"]
    with pytest.raises(search_engines.SearchRefused, match=r"403.*json.*search\.formats"):
        await search_engines.searxng(web.url)("annual report")
