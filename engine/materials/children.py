"""Runs one of Moot's modules in a child process, and ends it if it takes too much time or memory."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import psutil

Trouble = Literal["memory", "time", "crash"]
_INHERITED = ("PYTHONHOME", "PYTHONUSERBASE", "HOME", "LD_LIBRARY_PATH")  # and so no key
# The alarm ends the child even if its parent has died.
_START = "import importlib, signal; signal.alarm({seconds}); importlib.import_module({module!r}).main()"


@dataclass(frozen=True)
class Limits:
    memory: int  # bytes
    seconds: float
    cpu_seconds: float = float("inf")


def run_child(module: str, given: bytes, limits: Limits, files: Sequence[int] = ()) -> tuple[bytes, Trouble | None]:
    """Runs the module's `main` with `given` as its input. Returns its output, and why it ended early, if it did.

    This blocks, so call it in a thread. `files` are the descriptors that the child inherits.
    """
    environment = {key: os.environ[key] for key in _INHERITED if key in os.environ}
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(Path(__file__).parents[2]), *sys.path]))
    # Not multiprocessing, which would import the caller's main module again.
    child = subprocess.Popen(
        [sys.executable, "-P", "-c", _START.format(seconds=int(limits.seconds) + 1, module=module)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        pass_fds=files,
        env=environment,
    )
    deadline = time.monotonic() + limits.seconds
    trouble: Trouble | None = None
    with child, ThreadPoolExecutor(1) as thread:
        exchange = thread.submit(child.communicate, given)
        while not trouble and not wait([exchange], timeout=0.02).done:
            trouble = _end_if_over(child.pid, limits, deadline)
        output, _ = exchange.result()
    if child.returncode and not trouble:
        trouble = "time" if child.returncode == -signal.SIGALRM else "crash"
    return output, trouble


def _end_if_over(pid: int, limits: Limits, deadline: float) -> Trouble | None:
    """Kills the process if it is over a limit. It is watched from outside because macOS enforces no memory limit."""
    trouble: Trouble | None = None
    with suppress(psutil.Error):  # it has just ended
        process = psutil.Process(pid)
        if process.memory_info().rss > limits.memory:
            trouble = "memory"
        elif sum(process.cpu_times()[:2]) > limits.cpu_seconds or time.monotonic() > deadline:
            trouble = "time"
        if trouble:
            for each in [process, *process.children()]:
                each.kill()
    return trouble
