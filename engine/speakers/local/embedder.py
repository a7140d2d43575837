"""Turns a text into a vector, so that texts with like meanings can be found. The model runs in a child process."""

import asyncio
import json
import logging
import os
import sys
import time
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress
from pathlib import Path

from engine.speakers.local.weights import EMBEDDER_FILE

LONGEST_TEXT = 600  # characters; about as many as the model is given tokens for
RETRY_SECONDS = 600
IDLE_SECONDS = 600  # without a word from the child process, after which it is ended
log = logging.getLogger(__name__)


class NoEmbedder(Exception):
    """The model is not running."""


class Embedder:
    """Downloads and loads the model when `start` is called, and ends it once it is idle or hangs."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / EMBEDDER_FILE
        self._starting: asyncio.Task[None] | None = None
        self._process: Process | None = None
        self._is_loaded = False
        self._idle: asyncio.TimerHandle | None = None
        self._retry_at = 0.0
        self._turn = asyncio.Lock()
        self._unread = 0  # replies, since a caller may be cancelled before it reads its own

    @property
    def is_running(self) -> bool:
        return self._is_loaded and self._process is not None and self._process.returncode is None

    async def start(self) -> bool:
        """Waits until the model runs, and says whether it does. Cancelling the wait does not stop the start."""
        is_idle = self._starting is None or self._starting.done()
        if is_idle and not self.is_running and time.monotonic() >= self._retry_at:
            self._starting = asyncio.create_task(self._start())
        if self._starting:
            await asyncio.shield(self._starting)
        return self.is_running

    async def embed(self, text: str) -> list[float]:
        """Returns a unit vector for the beginning of the text. Raises NoEmbedder."""
        async with self._turn:
            if not self.is_running:
                raise NoEmbedder
            assert self._process and self._process.stdin and self._process.stdout
            printable = text[:LONGEST_TEXT].encode(errors="ignore").decode()
            self._process.stdin.write(json.dumps(printable or ".").encode() + b"\n")
            self._unread += 1
            while self._unread:
                if not (reply := await self._process.stdout.readline()).endswith(b"\n"):
                    self._is_loaded = False
                    raise NoEmbedder
                self._unread -= 1
            self._end_when_idle()
            vector: list[float] = json.loads(reply)
            return vector

    async def _start(self) -> None:
        async with self._turn:  # a caller may still be reading from the last process
            await self._stop()
        try:
            if not self.path.exists():  # converting takes a gigabyte, which only a process that ends gives back
                await self._run("-m", "engine.speakers.local.weights", str(self.path))
                await self._stop()
            await self._run(str(Path(__file__).with_name("embedding_server.py")), str(self.path))
            self._is_loaded = True
        except (NoEmbedder, OSError) as error:
            self._retry_at = time.monotonic() + RETRY_SECONDS
            log.warning("past decisions are searched by their words alone: %s", error)

    async def _run(self, *arguments: str) -> None:
        """Starts a child process, and waits until it says that it is ready."""
        # Moot may run from a folder where it is not installed.
        env = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, [str(Path(__file__).parents[3]), *sys.path]))}
        command = [sys.executable, "-P", *arguments]
        self._process = await asyncio.create_subprocess_exec(
            *command, env=env, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, start_new_session=True
        )
        self._end_when_idle()
        assert self._process.stdout
        if (said := (await self._process.stdout.readline()).decode().strip()) != "ready":
            raise NoEmbedder(said or f"{self.path} could not be made or loaded")

    def _end_when_idle(self) -> None:
        if self._idle:
            self._idle.cancel()
        self._idle = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._kill)

    def _kill(self) -> None:
        self._is_loaded = False
        if self._process:
            with suppress(ProcessLookupError):
                self._process.kill()

    async def _stop(self) -> None:
        self._kill()
        self._unread = 0
        if process := self._process:
            self._process = None
            await process.communicate(b"")

    async def close(self) -> None:
        if self._starting:
            self._starting.cancel()
            await asyncio.wait([self._starting])
        await self._stop()
