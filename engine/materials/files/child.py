"""Reads a file in a child process, which is ended if it takes too long or too much memory."""

import gc
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import IO

from engine.materials.child_process import Json
from engine.materials.children import Child, Limits, Stopped
from engine.materials.files import limits
from engine.materials.files.formats import parse
from engine.materials.places import Places
from engine.record.sources import Materials, from_pieces, in_pieces
from engine.text.words import Notice, Refusal

PATIENCE = 5  # its seconds are of CPU, and on a busy machine it may be this many times as long in getting them
QUICK = 1  # second, in which most small files are read
_FOR_LARGE_FILES = Places(4)
_FOR_SMALL_FILES = Places(6)  # which wait for no large one


def parse_in_child(name: str, data: bytes, charset: str | None, html: bool = False) -> Future[Materials]:
    """Runs `parse` in a child process, once one of the few places for those is free."""
    places = _FOR_SMALL_FILES if len(data) <= limits.SMALL_FILE else _FOR_LARGE_FILES
    return places.submit(partial(_run, name, data, {"name": name, "charset": charset, "html": html}))


def _run(name: str, data: bytes, request: Json) -> Materials:
    seconds = limits.TABLE_SECONDS if limits.is_table(name) else limits.SECONDS
    quick = QUICK if len(data) <= limits.SMALL_FILE else 0
    allowed = Limits(limits.MEMORY, seconds * PATIENCE, gives_way_after=quick, gives_way_by=5, cpu_seconds=seconds)
    child = Child(__name__)
    try:
        answer = child.ask(request, allowed, [data])
        if "refusal" in answer:
            refused = Notice.model_validate(answer["refusal"])
            raise Refusal(refused.key, **refused.values)
        child.file.seek(0)
        return from_pieces(answer["outline"], (child.file.read(size).decode() for size in answer["sizes"]))
    except Stopped as stopped:
        if stopped.why == "memory":
            raise Refusal("material.heavy", name=name, limit=limits.MEMORY // limits.MIB) from None
        raise Refusal("material.slow" if stopped.why == "time" else "material.unreadable", name=name) from None
    finally:
        child.end()


def answerer(file: IO[bytes]) -> Callable[[Json], Json]:
    gc.disable()  # it would walk a million rows again and again
    return partial(_answer, file)


def _answer(file: IO[bytes], request: Json) -> Json:
    try:
        outline, pieces = in_pieces(parse(data=file.read(), **request))
    except Refusal as refusal:
        return {"refusal": refusal.notice.model_dump(mode="json")}
    file.seek(0)
    sizes = [file.write(piece.encode()) for piece in pieces]
    file.flush()
    return {"outline": outline, "sizes": sizes}
