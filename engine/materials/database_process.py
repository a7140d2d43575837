"""The child process that holds one debate's tables. DuckDB and the sandbox are imported when they are first needed."""

from collections.abc import Callable
from functools import cache
from typing import IO, TYPE_CHECKING

from engine.materials.child_process import Json

if TYPE_CHECKING:
    from engine.materials.tables import Tables


def answerer(file: IO[bytes]) -> Callable[[Json], Json]:
    @cache
    def tables(memory: int) -> "Tables":
        from engine.materials.tables import Tables

        return Tables(file, memory)

    def answer(request: Json) -> Json:
        if request["do"] == "nothing":
            return {}
        if request["do"] != "code":
            return tables(request["memory"]).answer(request)
        from engine.materials import sandbox

        return sandbox.run(request, lambda *query: tables(request["memory"]).select(*query))

    return answer
