"""`moot mcp`: the tools over stdio, with a worker for this machine's tables."""

import asyncio
import inspect
import logging
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from bot.mcp.decisions import DecisionLog
from bot.mcp.tables import Json, Tables
from bot.mcp.tools import Tools
from bot.settings.settings import Settings, SettingsError
from engine.text.words import Refusal, Words
from jobs.service import Service, StorageError, trouble_behind

INSTRUCTIONS = (
    "Moot has several language models debate a question. Call `debate` for a recommendation, or "
    "`deliberation_start` for an open table. Debates outlive any one call: come back with `deliberation_status`."
)
log = logging.getLogger(__name__)


def _explaining(tool: Callable[..., Awaitable[Json]]) -> Callable[..., Awaitable[Json]]:
    """Wraps a tool so that a refusal or a storage fault reaches the client as a readable error."""

    @wraps(tool)
    async def call(**arguments: Any) -> Json:
        try:
            return await tool(**arguments)
        except (Refusal, SettingsError) as error:
            raise ToolError(str(error)) from error
        except StorageError as error:
            trouble = trouble_behind(error)
            log.warning(trouble.for_the_log)
            raise ToolError(Words()(trouble.refusal)) from error

    return call


async def serve_stdio(settings: Settings, service: Service) -> None:
    tables = Tables(settings, service)
    server: MCPServer[Any] = MCPServer("moot", instructions=INSTRUCTIONS, log_level=None)
    for tools in (Tools(tables), DecisionLog(service)):
        for name, tool in inspect.getmembers(tools, inspect.iscoroutinefunction):
            hints = HINTS[name]
            server.add_tool(_explaining(tool), name, hints.title, inspect.getdoc(tool), hints)
    working = asyncio.create_task(_work(tables))
    try:
        await server.run_stdio_async()
    finally:
        working.cancel()
        await asyncio.gather(working, return_exceptions=True)


async def _work(tables: Tables) -> None:
    """Runs this machine's tables until it is cancelled, however long Redis is away."""
    await tables.loading
    while True:
        try:
            async with tables.service.workers.serving(tables.queue, tables.settings.moot_concurrency):
                await tables.keep_archive()
        except StorageError:
            log.warning("the worker could not reach Redis to start")
            await asyncio.sleep(1)


def _reads(title: str, *, open_world: bool = False) -> ToolAnnotations:
    return ToolAnnotations(
        title=title, read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=open_world
    )


def _writes(title: str, *, open_world: bool, destructive: bool = False, idempotent: bool = False) -> ToolAnnotations:
    return ToolAnnotations(
        title=title,
        read_only_hint=False,
        destructive_hint=destructive,
        idempotent_hint=idempotent,
        open_world_hint=open_world,
    )


# What each tool does to the world. A client goes by this when it decides whether to ask the user first.
# A tool's world is open if it has models speak, or looks into the user's browser.
HINTS = {
    "debate": _writes("Debate a question", open_world=True),
    "decision_search": _reads("Search past decisions"),
    "deliberation_start": _writes("Open a roundtable", open_world=True),
    "deliberation_speaker_candidates": _reads("List the speakers", open_world=True),
    "deliberation_list_active": _reads("List the active tables"),
    "deliberation_status": _reads("Show where a table stands"),
    "deliberation_context": _writes("Load the project's context", open_world=True),
    "deliberation_browser_llm_tabs": _reads("List the chat tabs", open_world=True),
    "deliberation_route_turn": _writes("Take the next turn", open_world=True),
    "deliberation_respond": _writes("Answer a table", open_world=True),
    "deliberation_history": _reads("Show a table's record"),
    "deliberation_synthesize": _writes("End with a synthesis", open_world=True, destructive=True, idempotent=True),
    "deliberation_list": _reads("List the archive"),
    "deliberation_reset": _writes("Stop tables", open_world=False, destructive=True, idempotent=True),
    "deliberation_cli_config": _writes("Choose the assistants", open_world=False, destructive=True, idempotent=True),
}
