"""The doctor's try of a platform's WebSocket."""

import asyncio
from collections.abc import Mapping

import aiohttp

from engine.network import Connector

PATIENCE = 10  # seconds


async def why_no_greeting(url: str, greeting: Mapping[str, object]) -> str | None:
    """Opens the socket, reads its first message and closes it. The reason never holds `url`, which may be a secret."""
    try:
        async with (
            asyncio.timeout(PATIENCE),
            aiohttp.ClientSession(connector=Connector()) as session,
            session.ws_connect(url) as socket,
        ):
            first = await socket.receive_json()
    except TimeoutError:
        return f"it gave no answer in {PATIENCE} seconds"
    except aiohttp.ClientResponseError as error:
        return f"the answer was HTTP {error.status}, not a WebSocket"
    except aiohttp.ClientSSLError:
        return "its TLS certificate is not trusted"
    except aiohttp.ClientError:
        return "it cannot be reached"
    except (TypeError, ValueError):
        first = None
    return None if isinstance(first, dict) and greeting.items() <= first.items() else "it opened, but sent no greeting"
