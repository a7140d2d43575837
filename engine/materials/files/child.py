"""Reads a file in a child process, which is ended if it takes too long or too much memory."""

import gc
import os
import resource
import subprocess
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
from pydantic import BaseModel, TypeAdapter

from engine.materials.files import limits
from engine.materials.files.formats import parse
from engine.record.sources import Materials
from engine.text.words import Notice, Refusal

PATIENCE = 5  # its seconds are of CPU, and on a busy machine it may be this many times as long in getting them
_PLACES = ThreadPoolExecutor(limits.AT_ONCE, thread_name_prefix="moot-files")
_FOR_SMALL_FILES = ThreadPoolExecutor(1, thread_name_prefix="moot-small-files")  # which wait for no large one
_OUTCOME: TypeAdapter[Notice | Materials] = TypeAdapter(Notice | Materials)


class Order(BaseModel):
    name: str
    charset: str | None = None
    html: bool = False

    @property
    def seconds(self) -> float:
        return limits.TABLE_SECONDS if limits.is_table(self.name) else limits.SECONDS


def parse_in_child(order: Order, data: bytes) -> Future[Materials]:
    """Waits its turn. The result is that of `parse`."""
    places = _FOR_SMALL_FILES if len(data) <= limits.SMALL_FILE else _PLACES
    return places.submit(_run, order, data)


def _run(order: Order, data: bytes) -> Materials:
    # Not multiprocessing, which would import the caller's main module again. The child gets none of the keys.
    command = [sys.executable, "-P", "-m", __name__]
    paths = os.pathsep.join(filter(None, [str(Path(__file__).parents[3]), *sys.path]))
    pipe = subprocess.PIPE
    with (
        subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env={"PYTHONPATH": paths}
        ) as child,
        ThreadPoolExecutor(1) as beside,
    ):
        watching = beside.submit(_watch, child, order)
        output, _ = child.communicate(order.model_dump_json().encode() + b"\n" + data)
        watching.result()
    if child.returncode:
        raise Refusal("material.unreadable", name=order.name)
    outcome = _OUTCOME.validate_json(output)
    if isinstance(outcome, Notice):
        raise Refusal(outcome.key, **outcome.values)
    return outcome


def _watch(child: subprocess.Popen[bytes], order: Order) -> None:
    """From outside, because macOS does not enforce a process's own limit on memory."""
    deadline = time.monotonic() + order.seconds * PATIENCE
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(child.pid)
        while child.returncode is None:
            if process.memory_info().rss > limits.MEMORY:
                child.kill()
                raise Refusal("material.heavy", name=order.name, limit=limits.MEMORY // limits.MIB)
            if sum(process.cpu_times()[:2]) > order.seconds or time.monotonic() > deadline:
                child.kill()
                raise Refusal("material.slow", name=order.name)
            time.sleep(0.05)


def main() -> None:
    os.nice(5)
    gc.disable()  # it would walk a million rows again and again
    order = Order.model_validate_json(sys.stdin.buffer.readline())
    seconds = int(order.seconds) * 2
    with suppress(ValueError):  # the host's own limit is lower
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))  # in case the parent dies
    outcome: Notice | Materials
    try:
        outcome = parse(order.name, sys.stdin.buffer.read(), order.charset, order.html)
    except Refusal as refusal:
        outcome = refusal.notice
    sys.stdout.buffer.write(_OUTCOME.dump_json(outcome))


if __name__ == "__main__":
    main()
