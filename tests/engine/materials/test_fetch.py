import asyncio
import gzip

import pytest
from aiohttp import web as server

from engine.materials.fetch import LARGEST_PAGE, Fetcher, is_public
from engine.text.words import Refusal
from tests.standins.web import Web


def answering(**response):
    async def handler(request):
        return server.Response(**response)

    return handler


@pytest.fixture
def fetcher(web):
    return Fetcher([f"127.0.0.1:{web.port}"])


def test_only_public_addresses_count_as_public():
    """Only classified here: nothing is sent to any of them."""
    private = "10.0.0.1 172.16.0.1 192.168.1.1 127.0.0.2 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 fe80::1 fd00::1"
    assert not any(map(is_public, [*private.split(), "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"]))
    assert is_public("93.184.216.34") and is_public("2606:4700::1")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
async def test_a_private_address_is_refused_however_it_is_written(web, host):
    web.add("page", "Internal.")
    with pytest.raises(Refusal, match="private address"):
        await Fetcher().page(f"http://{host}:{web.port}/page")
    assert web.visits == []


async def test_a_redirect_is_checked_like_the_first_address(web, fetcher):
    async with Web() as other:
        for target, why in (
            (other.add("page", "Internal."), "private address"),
            ("ftp://127.0.0.1/x", "not an http"),
            ("/hop", "reached"),
        ):
            with pytest.raises(Refusal, match=why):
                await fetcher.page(web.add("hop", answering(status=302, headers={"Location": target})))
        assert other.visits == []


async def test_a_page_is_reduced_to_its_text_in_its_own_encoding(web, fetcher):
    page = await fetcher.page(web.add("article", "REST is widely used by partners of all sizes."))
    assert page.title == "article" and "widely used" in page.text and "track()" not in page.text
    korean = "<html><title>제목</title><body><p>응답 시간이 줄었습니다.</p></body></html>".encode("euc-kr")
    page = await fetcher.page(
        web.add("ko", answering(body=korean, headers={"Content-Type": "text/html; charset=euc-kr"}))
    )
    assert (page.title, page.text) == ("제목", "응답 시간이 줄었습니다.")


async def test_size_is_capped_packed_or_not(web, fetcher):
    large = b"a " * LARGEST_PAGE
    for handler in (answering(body=large), answering(body=gzip.compress(large), headers={"Content-Encoding": "gzip"})):
        with pytest.raises(Refusal, match="larger than 5 MiB"):
            await fetcher.page(web.add("large", handler))


async def test_time_is_capped_for_a_page_that_trickles(web):
    async def trickle(request):
        await (response := server.StreamResponse()).prepare(request)
        for _ in range(100):
            await response.write(b"a")
            await asyncio.sleep(0.05)

    with pytest.raises(Refusal, match="too long"):
        await Fetcher(["127.0.0.1"], seconds=0.3).page(web.add("slow", trickle))
