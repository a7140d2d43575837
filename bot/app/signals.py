"""Stops a command cleanly when it is terminated or its terminal closes, so that it leaves no Redis behind."""

import asyncio
import os
import signal
import threading
from collections.abc import Awaitable
from types import FrameType
from typing import NoReturn, TypeVar

from jobs.storage import embedded

T = TypeVar("T")
TIDY_SECONDS = 5  # then the command is ended as it is: a read of stdin or a download cannot be cancelled


def endings() -> list[signal.Signals]:
    """The signals that end a command, besides Ctrl-C. Under `nohup`, a hang-up does not."""
    return [each for each in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(each) != signal.SIG_IGN]


async def until_terminated(command: Awaitable[T]) -> T:
    """Awaits the command. At a signal it cancels the command, and exits with the code that a shell would report."""
    task = asyncio.current_task()
    assert task
    received: list[int] = []

    def terminate(number: int, _: FrameType | None) -> None:
        if not received:
            received.append(number)
            task.get_loop().call_soon_threadsafe(task.cancel)
            threading.Timer(TIDY_SECONDS, _exit, [number]).start()

    before = {number: signal.signal(number, terminate) for number in endings()}
    try:
        return await command
    finally:
        if received:
            _exit(received[0])
        for number, handler in before.items():
            signal.signal(number, handler)


def _exit(number: int) -> NoReturn:
    try:
        embedded.leave_all()
    finally:
        os._exit(128 + number)  # `sys.exit` would wait for threads
