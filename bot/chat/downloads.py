"""Downloads a file that someone attached, however slow the line is."""

import aiohttp

from engine.materials.files.limits import check_size

SILENCE = 20  # seconds without a byte


def until_silence() -> aiohttp.ClientTimeout:
    """A timeout with no limit on the whole, since a large file takes minutes on a slow line."""
    return aiohttp.ClientTimeout(total=None, connect=SILENCE, sock_read=SILENCE)


async def receive(response: aiohttp.ClientResponse, name: str) -> bytes:
    """Reads the body, and raises a Refusal as soon as it is too large for a file of this name."""
    data = bytearray()
    async for chunk in response.content.iter_any():
        data += chunk
        check_size(name, len(data))
    return bytes(data)
