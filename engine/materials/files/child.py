"""Reads a file in a child process, which is ended if it takes too long or too much memory."""

import gc
import os
import sys
from concurrent.futures import Future, ThreadPoolExecutor

from pydantic import BaseModel, TypeAdapter

from engine.materials.children import Limits, run_child
from engine.materials.files import limits
from engine.materials.files.formats import parse
from engine.record.sources import Materials
from engine.text.words import Notice, Refusal

PATIENCE = 5  # its seconds are of CPU, and on a busy machine it may be this many times as long in getting them
_PLACES = ThreadPoolExecutor(limits.AT_ONCE, thread_name_prefix="moot-files")
_FOR_SMALL_FILES = ThreadPoolExecutor(1, thread_name_prefix="moot-small-files")  # which wait for no large one
_OUTCOME: TypeAdapter[Notice | Materials] = TypeAdapter(Notice | Materials)


class Order(BaseModel):
    """What the child is told about the file."""

    name: str
    charset: str | None = None
    html: bool = False

    @property
    def seconds(self) -> float:
        return limits.TABLE_SECONDS if limits.is_table(self.name) else limits.SECONDS


def parse_in_child(order: Order, data: bytes) -> Future[Materials]:
    """Runs `parse` in a child process, once one of the few places for those is free."""
    places = _FOR_SMALL_FILES if len(data) <= limits.SMALL_FILE else _PLACES
    return places.submit(_run, order, data)


def _run(order: Order, data: bytes) -> Materials:
    allowed = Limits(limits.MEMORY, order.seconds * PATIENCE, cpu_seconds=order.seconds)
    output, trouble = run_child(__name__, order.model_dump_json().encode() + b"\n" + data, allowed)
    if trouble == "memory":
        raise Refusal("material.heavy", name=order.name, limit=limits.MEMORY // limits.MIB)
    if trouble:
        raise Refusal("material.slow" if trouble == "time" else "material.unreadable", name=order.name)
    outcome = _OUTCOME.validate_json(output)
    if isinstance(outcome, Notice):
        raise Refusal(outcome.key, **outcome.values)
    return outcome


def main() -> None:
    os.nice(5)
    gc.disable()  # it would walk a million rows again and again
    order = Order.model_validate_json(sys.stdin.buffer.readline())
    outcome: Notice | Materials
    try:
        outcome = parse(order.name, sys.stdin.buffer.read(), order.charset, order.html)
    except Refusal as refusal:
        outcome = refusal.notice
    sys.stdout.buffer.write(_OUTCOME.dump_json(outcome))
