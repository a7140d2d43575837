"""A real Chromium, with a chat page and an extension of the tests' own."""

import asyncio
import os
import shutil
import signal
from pathlib import Path

import aiohttp
import pytest
from aiohttp import web

from engine.speakers.browser import Tab, attached, list_tabs
from tests.standins.loopback import Server, until

EXTENSION = Path(__file__).parent / "extension"
SELECTORS = {"input": "#box", "reply": "#log pre", "busy": ".busy"}
FLAGS = "--headless --disable-gpu --disable-quic --no-first-run"
FLAGS += " --disable-background-networking --disable-component-update --disable-sync"


class Chrome(Server):
    def __init__(self, profile):
        self.profile, self.binary = profile, shutil.which("chromium") or shutil.which("chromium-browser")
        if not self.binary:
            pytest.skip("Chromium is not on PATH")

    def routes(self):
        return [web.static("/", EXTENSION)]

    async def __aenter__(self):
        await super().__aenter__()
        self.process = await asyncio.create_subprocess_exec(
            self.binary,
            *FLAGS.split(),
            *["--no-sandbox"] * (os.geteuid() == 0),
            "--remote-debugging-port=0",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            f"--user-data-dir={self.profile}",
            f"--load-extension={EXTENSION}",
            "about:blank",
            stdout=asyncio.subprocess.DEVNULL,
            stderr=asyncio.subprocess.DEVNULL,
            start_new_session=True,
        )
        record = self.profile / "DevToolsActivePort"
        self.address = (
            f"http://127.0.0.1:{(await until(lambda: record.exists() and record.read_text().split(), 60))[0]}"
        )
        return self

    async def __aexit__(self, *_):
        os.killpg(self.process.pid, signal.SIGKILL)
        await self.process.wait()
        await super().__aexit__()

    async def _ask(self, method, path):
        async with (
            aiohttp.ClientSession() as session,
            session.request(method, f"{self.address}/json/{path}") as response,
        ):
            return await response.json(content_type=None)

    async def open(self, url):
        target = await self._ask("PUT", f"new?{url}")
        tab = Tab("", url, target["webSocketDebuggerUrl"])
        await until(lambda: self.evaluate(tab, "location.href != 'about:blank' && document.readyState == 'complete'"))
        return tab

    async def evaluate(self, tab, expression):
        async with attached(tab) as page:
            answer = await page.send(
                "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True, userGesture=True
            )
        return answer["result"].get("value")

    async def open_side_panel(self):
        """Returns the extension's address."""

        async def worker():
            return next(
                (each["url"] for each in await self._ask("GET", "list") if each["url"].endswith("/worker.js")), None
            )

        async def panel():
            return next((tab for tab in await list_tabs(self.address) if tab.url == f"{base}chat.html"), None)

        base = (await until(worker)).removesuffix("worker.js")
        opener = await self.open(f"{base}manifest.json")
        await self.evaluate(
            opener, "chrome.windows.getCurrent().then((own) => chrome.sidePanel.open({windowId: own.id}))"
        )
        tab = await until(panel)
        await until(lambda: self.evaluate(tab, "!!window.prompts"))
        return tab.url
