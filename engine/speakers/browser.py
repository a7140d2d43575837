"""A chat tab or side panel in the user's own Chrome as a speaker."""

import asyncio
import hashlib
import os
import tempfile
import tomllib
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from engine.record.speakers import SpeakerRef, Usage
from engine.speakers.base import NeedsPerson, Reply, Request, Speaker
from engine.speakers.devtools import DevToolsError, Page, Tab, attached, list_tabs
from engine.speakers.replies import reply_to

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


class Site(BaseModel):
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
        self.provider, self.site, self._chrome_url = site.url, site, chrome_url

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
        before, previous, still = state[:2], "", 0.0
        while True:
            await asyncio.sleep(POLL)
            replies, text, busy = await page.call(_STATE, site.reply, site.busy)
            still, previous = (still + POLL if text == previous and not busy else 0), text
            if [replies, text] != before and text.strip() and still >= (0.5 if site.busy else 3):
                return str(text)
            if still >= FIRST_SIGN_SECONDS:
                raise DevToolsError("no reply appeared")
