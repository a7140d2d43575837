"""Asks one of Moot's modules to work in a child process, and ends that if it takes too much time or memory.

Requests and answers are lines of JSON. Whatever is large passes through a nameless file that the two share.
"""

import json
import os
import selectors
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, Literal

import psutil

from engine.materials.child_process import Json

_INHERITED = ("PYTHONHOME", "PYTHONUSERBASE", "HOME", "LD_LIBRARY_PATH")  # and so no key


@dataclass(frozen=True)
class Limits:
    memory: int  # bytes
    seconds: float
    gives_way_after: float  # seconds; from then on, other work on the machine comes first
    gives_way_by: int  # steps of `nice`
    cpu_seconds: float = float("inf")


class Stopped(Exception):
    """The child ended before it answered."""

    def __init__(self, why: Literal["memory", "time", "crash"]) -> None:
        self.why = why


class Child:
    """A process that starts at its first request. The module's `answerer` is given the shared file."""

    def __init__(self, module: str) -> None:
        self.file = TemporaryFile()  # noqa: SIM115 - nameless, so it does not outlast a crash
        self.memory = 0  # bytes, at its last answer
        self.has_ended = False
        self._module = module
        self._process: subprocess.Popen[bytes] | None = None
        self._gives_way = False
        self._busy = threading.Lock()
        self._starting = threading.Lock()

    def ask(self, request: Json, limits: Limits, data: Iterable[bytes] = ()) -> Any:
        """Puts the data in the shared file, and returns the answer. It blocks. Raises Stopped."""
        with self._busy:
            process = self._started()
            assert process.stdin
            self.file.seek(0)
            self.file.truncate()
            self.file.writelines(data)
            self.file.seek(0)
            try:
                process.stdin.write(json.dumps([limits.seconds, request]).encode() + b"\n")
                process.stdin.flush()
                return json.loads(self._watch(process, limits))
            except (BrokenPipeError, psutil.Error):
                raise Stopped("crash") from None

    def end(self) -> None:
        """Kills the process at once, even while it works, and clears up after it in a thread."""
        with self._starting:
            if self.has_ended:
                return
            self.has_ended = True
        if self._process:
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        threading.Thread(target=self._clear_up, name="moot-child").start()

    def _clear_up(self) -> None:
        with self._busy, self.file, suppress(BrokenPipeError):
            if self._process:
                with self._process:  # closes its pipes, and waits for it
                    pass

    def _started(self) -> subprocess.Popen[bytes]:
        with self._starting:
            if self.has_ended:
                raise Stopped("crash")
            if not self._process:
                environment = {key: os.environ[key] for key in _INHERITED if key in os.environ}
                environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(Path(__file__).parents[2]), *sys.path]))
                # Not multiprocessing, which would import the caller's main module again.
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", f"{__package__}.child_process", self._module, str(self.file.fileno())],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    pass_fds=[self.file.fileno()],
                    env=environment,
                    process_group=0,
                )
            return self._process

    def _watch(self, process: subprocess.Popen[bytes], limits: Limits) -> bytes:
        """Waits for an answer. The limits are kept from outside, because macOS enforces none on memory."""
        assert process.stdout
        watched = psutil.Process(process.pid)
        began = time.monotonic()
        before = sum(watched.cpu_times()[:2])
        with selectors.DefaultSelector() as output:
            output.register(process.stdout, selectors.EVENT_READ)
            while not output.select(0.02):
                used = sum(watched.cpu_times()[:2]) - before
                if watched.memory_info().rss > limits.memory:
                    raise Stopped("memory")
                if used > limits.cpu_seconds or time.monotonic() > began + limits.seconds:
                    raise Stopped("time")
                if time.monotonic() > began + limits.gives_way_after and not self._gives_way:
                    self._gives_way = True
                    os.setpriority(os.PRIO_PGRP, process.pid, watched.nice() + limits.gives_way_by)
        line: bytes = process.stdout.readline()
        if not line.endswith(b"\n"):
            raise Stopped("crash")
        self.memory = watched.memory_info().rss
        return line
