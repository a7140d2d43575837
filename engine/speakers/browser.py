"""Uses a chat tab or side panel in the user's own Chrome as a speaker.

It talks the DevTools protocol itself, because automation libraries attach to every tab.
"""

import asyncio
import hashlib
import json
import os
import tempfile
import tomllib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict

from engine.record.speakers import SpeakerRef, Usage
from engine.speakers.base import NeedsPerson, Reply, Request, Speaker
from engine.speakers.replies import reply_to

if TYPE_CHECKING:
    import aiohttp

_FOCUS = """(input) => {
  const box = document.querySelector(input);
  if (!box || (box.value ?? box.innerText).trim()) return false;  // the user's own draft is left alone
  box.focus();
  return true;
}"""
_CLICK = "(send) => { const button = document.querySelector(send); button?.click(); return !!button; }"
_STATE = """(reply, busy) => {
  const replies = document.querySelectorAll(reply);
  return [replies.length, replies[replies.length - 1]?.innerText ?? "", !!(busy && document.querySelector(busy))];
}"""
POLL = 0.25
FIRST_SIGN_SECONDS = 30


class DevToolsError(Exception):
    pass


@dataclass(frozen=True)
class Tab:
    title: str
    url: str
    socket_url: str


async def list_tabs(address: str) -> list[Tab]:
    """Lists Chrome's tabs and extension panels, without attaching to any."""
    import aiohttp  # it is slow to load, and every command loads this file

    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=5), raise_for_status=True) as session,
            session.get(f"{address.rstrip('/')}/json/list") as response,
        ):
            targets = await response.json()
    except (aiohttp.ClientError, TimeoutError) as error:
        raise DevToolsError(f"Chrome does not answer at {address}") from error
    pages = [each for each in targets if each["type"] in ("page", "other") and "webSocketDebuggerUrl" in each]
    return [Tab(page["title"], page["url"], page["webSocketDebuggerUrl"]) for page in pages]


class Page:
    def __init__(self, socket: "aiohttp.ClientWebSocketResponse") -> None:
        self._socket = socket
        self._ids = count(1)

    async def send(self, method: str, **params: Any) -> Any:
        call = next(self._ids)
        await self._socket.send_json({"id": call, "method": method, "params": params})
        async for message in self._socket:
            if (answer := message.json()).get("id") == call:
                if "error" in answer or "exceptionDetails" in answer["result"]:
                    raise DevToolsError(f"{method} failed")
                return answer["result"]
        raise DevToolsError("the tab was closed")

    async def call(self, function: str, *arguments: str) -> Any:
        """Runs one of Moot's own functions in the page. Arguments travel as JSON, never as code."""
        expression = f"({function})(...{json.dumps(arguments)})"
        return (await self.send("Runtime.evaluate", expression=expression, returnByValue=True))["result"].get("value")


@asynccontextmanager
async def attached(tab: Tab) -> AsyncIterator[Page]:
    import aiohttp

    try:
        async with aiohttp.ClientSession() as session, session.ws_connect(tab.socket_url) as socket:
            yield Page(socket)
    except aiohttp.ClientError as error:
        raise DevToolsError("the tab cannot be reached") from error


class Site(BaseModel):
    """A chat site's address and CSS selectors: an entry of sites.toml, or of [sites] in moot.toml."""

    model_config = ConfigDict(extra="forbid")

    url: str
    input: str
    reply: str
    send: str = ""
    busy: str = ""
    family: str = "unknown"

    def shows_in(self, tab: Tab) -> bool:
        # A bare origin gets its slash, or "https://chat.example" would match "https://chat.example.evil".
        return tab.url.startswith(self.url if self.url.count("/") > 2 else f"{self.url}/")


def known_sites() -> dict[str, Site]:
    entries = tomllib.loads((files("engine.speakers") / "sites.toml").read_text("utf-8"))
    return {name: Site.model_validate(entry) for name, entry in entries.items()}


class TabSpeaker(Speaker):
    needs_this_machine = True
    patience = 3  # tables take turns at a tab

    def __init__(self, name: str, site: Site, chrome_url: str) -> None:
        self.ref = SpeakerRef(name=f"tab:{name}", family=site.family, kind="tab", room=20_000)
        self.provider = site.url
        self.site = site
        self._chrome_url = chrome_url

    async def speak(self, request: Request) -> Reply:
        from filelock import AsyncFileLock

        name = hashlib.sha256(f"{os.getuid()} {self._chrome_url} {self.site.url}".encode()).hexdigest()[:16]
        try:
            async with AsyncFileLock(Path(tempfile.gettempdir(), f"moot-tab-{name}.lock")):  # one prompt at a time
                if not (tab := next(filter(self.site.shows_in, await list_tabs(self._chrome_url)), None)):
                    raise DevToolsError("no such tab")
                async with attached(tab) as page:
                    return reply_to(request, await self._converse(page, request.as_text()), Usage())
        except DevToolsError:
            raise NeedsPerson(paste=replace(request, tools=()).as_text()) from None

    async def _converse(self, page: Page, prompt: str) -> str:
        """Types the prompt into the page, sends it, and returns the reply once it has stopped changing."""
        site = self.site
        await page.send("Emulation.setFocusEmulationEnabled", enabled=True)  # works without raising the tab
        while (state := await page.call(_STATE, site.reply, site.busy))[2]:
            await asyncio.sleep(POLL)
        if not await page.call(_FOCUS, site.input):
            raise DevToolsError("no empty box to type in")
        await page.send("Input.insertText", text=prompt)
        await asyncio.sleep(POLL)  # sites enable their button once they have seen the text
        if not (site.send and await page.call(_CLICK, site.send)):
            for kind in ("keyDown", "keyUp"):
                await page.send(
                    "Input.dispatchKeyEvent", type=kind, key="Enter", code="Enter", windowsVirtualKeyCode=13
                )
        before = state[:2]
        previous = ""
        still = 0.0
        while True:
            await asyncio.sleep(POLL)
            replies, text, busy = await page.call(_STATE, site.reply, site.busy)
            still = still + POLL if text == previous and not busy else 0
            previous = text
            if [replies, text] != before and text.strip() and still >= (0.5 if site.busy else 3):
                return str(text)
            if still >= FIRST_SIGN_SECONDS:
                raise DevToolsError("no reply appeared")
