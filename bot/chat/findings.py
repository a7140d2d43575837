"""What the doctor's checks share: a finding, and a test of a platform's WebSocket."""

import asyncio
import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import aiohttp

from bot.chat.connections import Connector


@dataclass(frozen=True)
class Finding:
    """One line of `moot doctor`."""

    level: Literal["ok", "warn", "fail"]
    text: str
    advice: str = ""


def unforeseen(what: str, error: Exception) -> Finding:
    """Reports a check that crashed. The error's own words are left out, since they can quote a secret."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    cause = f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
    return Finding("fail", f"{what} could not be checked ({cause})", "If its settings are right, report this line.")


PATIENCE = 10  # seconds


async def why_no_greeting(url: str, greeting: Mapping[str, object]) -> str | None:
    """Opens a WebSocket, and returns why its first message was not `greeting`, or None if it was.

    The reason never holds `url`, which may be a secret.
    """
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
