"""Fetches a web page, and nothing from the network that Moot itself runs in."""

import asyncio
import ipaddress
import re
import socket
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from email.message import Message
from html import unescape
from pathlib import PurePosixPath

import httpx2

from engine.materials.files.formats import plain_text
from engine.materials.files.limits import MIB, is_table
from engine.materials.sign_in_pages import obstacle_in
from engine.materials.uploads import read_linked, short_name
from engine.network import proxy_for, tls
from engine.record.sources import Material, Materials
from engine.text.plain import clean, clip
from engine.text.secrets import redact
from engine.text.words import Refusal

LARGEST_PAGE = 5 * MIB
MOST_REDIRECTS = 5
_TABLE_TYPES = {"text/csv": ".csv", "application/csv": ".csv", "text/tab-separated-values": ".tsv"}
_EMBEDS_IPV4 = (ipaddress.ip_network("64:ff9b::/96"), ipaddress.ip_network("::/96"))


def is_public(address: str) -> bool:
    """Whether an IP address is on the open internet. An IPv4 address that is wrapped in IPv6 is judged as itself."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        embedded = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if any(ip in net for net in _EMBEDS_IPV4) else None
        ip = ip.ipv4_mapped or ip.sixtofour or embedded or ip
    return ip.is_global and not ip.is_multicast and not getattr(ip, "is_site_local", False)


class NotFound(Refusal):
    """There is nothing at that address."""


@dataclass(frozen=True)
class Fetched:
    asked: httpx2.URL
    url: httpx2.URL  # after any redirects
    response: httpx2.Response
    body: bytes


Headers = Callable[[httpx2.URL], Mapping[str, str]]
"""Asked anew at each redirect, so that a credential does not follow one."""


class Fetcher:
    """Fetches pages from public addresses. Only `allowed` hosts (`host` or `host:port`) may have private ones."""

    def __init__(self, allowed: Sequence[str] = (), seconds: float = 15) -> None:
        self._allowed = {host.lower() for host in allowed}
        self._seconds = seconds

    def allowing(self, host: str) -> "Fetcher":
        return Fetcher([*self._allowed, host], self._seconds)

    async def page(self, url: str) -> Material:
        """Reads a page as a single source, for a web search."""
        sources = (await self.read(url)).sources
        return Material(sources[0].title, "link", "\n\n".join(each.text for each in sources), sources[0].url)

    async def read(self, url: str) -> Materials:
        """Reads a page into sources and notes. Raises a Refusal that says why it could not be read."""
        name = name_of(url)
        fetched = await self.get(url, name)
        response = fetched.response
        if response.status_code == 401:
            raise Refusal("material.sign_in", name=name)
        if not response.is_success:
            refusal = NotFound if response.status_code == 404 else Refusal
            raise refusal("material.status", name=name, status=response.status_code)
        is_html = "html" in response.headers.get("content-type", "")
        html = await asyncio.to_thread(_markup, fetched) if is_html else ""
        called = name if html else _table_name(fetched) or name
        try:
            read = await read_linked(called, fetched.body, url, response.charset_encoding, html=is_html)
        except Refusal as refused:
            if refused.notice.key == "material.no_text":
                await _refuse_if_blocked(name, fetched, html, "")
            raise
        first = read.sources[0]
        await _refuse_if_blocked(name, fetched, html, first.text)
        first.title = _title(html) or first.title
        return read

    async def get(self, url: str, name: str, headers: Headers = lambda _: {}) -> Fetched:
        """Sends a GET, and returns the response whatever its status. Raises a Refusal about `name` if there is none."""
        try:
            async with asyncio.timeout(self._seconds):
                return await self._follow(httpx2.URL(url), name, headers)
        except TimeoutError:
            raise Refusal("material.slow", name=name) from None
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError, OverflowError, zlib.error) as error:
            raise Refusal("material.unreachable", name=name) from error

    async def _follow(self, asked: httpx2.URL, name: str, more: Headers) -> Fetched:
        url = asked
        for _ in range(MOST_REDIRECTS + 1):
            # The request goes to the address that was checked, so a second DNS answer cannot redirect it.
            # A proxy is given that address too, never the name, which it might resolve to one of its own network.
            pinned = url.copy_with(host=await self._address(url, name))
            headers = {"Host": url.netloc.decode(), "User-Agent": "Moot (debate bot)", "Accept-Encoding": "gzip"}
            headers |= more(url)
            async with (
                httpx2.AsyncClient(proxy=proxy_for(str(url)), verify=tls(), trust_env=False, timeout=None) as client,
                client.stream(
                    "GET", pinned, headers=headers, extensions={"sni_hostname": url.raw_host.decode()}
                ) as response,
            ):
                if not response.has_redirect_location:
                    return Fetched(asked, url, response, await _body(response, name))
                url = url.join(response.headers["location"])
        raise Refusal("material.unreachable", name=name)

    async def _address(self, url: httpx2.URL, name: str) -> str:
        """Resolves the link's host. Raises a Refusal if it has a private address and is not allowed one."""
        if url.scheme not in ("http", "https") or not url.host:
            raise Refusal("material.not_web", name=name)
        found = await asyncio.get_running_loop().getaddrinfo(url.raw_host.decode(), None, type=socket.SOCK_STREAM)
        addresses = sorted((str(entry[4][0]) for entry in found), key=lambda address: ":" in address)
        if not {url.host, url.netloc.decode()} & self._allowed and not all(map(is_public, addresses)):
            raise Refusal("material.private", name=name)
        return addresses[0]


def name_of(url: str) -> str:
    return clip(redact(url)[0], 120)


def _table_name(fetched: Fetched) -> str:
    """A file name for a link to a table, or else "". Readers know CSV by its ending, which an address may lack."""
    headers = Message()
    for key in ("content-type", "content-disposition"):
        headers[key] = fetched.response.headers.get(key, "")
    names = [PurePosixPath(path).name for path in (headers.get_filename(""), fetched.url.path, fetched.asked.path)]
    if ending := _TABLE_TYPES.get(headers.get_content_type()):
        names.append(next(filter(None, names), fetched.url.host) + ending)
    return short_name(redact(next(filter(is_table, names), ""))[0])


def _markup(fetched: Fetched) -> str:
    try:
        return plain_text(fetched.body, fetched.response.charset_encoding)
    except ValueError:  # a PDF that was served as a page
        return ""


async def _refuse_if_blocked(name: str, fetched: Fetched, html: str, text: str) -> None:
    if html and (obstacle := await asyncio.to_thread(obstacle_in, html, text, fetched.asked.path, fetched.url.path)):
        raise Refusal(f"material.{obstacle}", name=name)


def _title(html: str) -> str:
    found = re.search(r"<title[^>]{0,100}>([^<]{1,600})</title>", html, re.IGNORECASE)
    return clip(clean(unescape(found[1])), 120) if found else ""


async def _body(response: httpx2.Response, name: str) -> bytes:
    """Reads the body up to the size limit. It is inflated here, in bounded pieces, since httpx2 has no bound."""
    packed = response.headers.get("content-encoding", "").lower() in ("gzip", "deflate")
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += inflater.decompress(chunk, LARGEST_PAGE + 1) if packed else chunk
        if max(len(body), response.num_bytes_downloaded) > LARGEST_PAGE:
            raise Refusal("material.too_large", name=name, limit=LARGEST_PAGE // MIB)
    return bytes(body)
