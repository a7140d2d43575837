"""Makes a tool of each connector's tool that the debate was given when it began."""

from functools import partial
from typing import Any

from pydantic import RootModel
from pydantic_core import to_json

from engine.prompts import Prompts, fenced
from engine.record.tool_results import ConnectorTool, ToolResult
from engine.replay.floor import Floor
from engine.text.plain import clip
from engine.text.secrets import redact
from engine.tools.tool import Tool

PART = "result_part"  # Moot's own argument, which the server never sees
_prompts = Prompts(__file__, "connectors.md")


class Arguments(RootModel[dict[str, Any]]):
    """Any object. The server checks it."""


def connector_tools(floor: Floor) -> dict[str, Tool[Any]]:
    """They come from the journal, so a replay offers the same ones whatever the servers do by then."""
    return {each.name: _as_tool(each) for each in floor.debate.recalled.connector_tools}


def _as_tool(given: ConnectorTool) -> Tool[Arguments]:
    description = fenced("passage", given.description)
    properties = given.parameters["properties"] | {PART: {"type": "integer", "description": _prompts("part").text}}
    return Tool(
        given.name,
        _prompts("description", connector=given.connector, about=given.about, description=description),
        Arguments,
        partial(_run, given),
        reaches_web=False,
        citable=True,
        parameters=given.parameters | {"properties": properties},
    )


async def _run(given: ConnectorTool, floor: Floor, arguments: Arguments) -> ToolResult:
    sent = dict(arguments.root)
    wanted = sent.pop(PART, None) or 1
    result = await floor.stage.call_connector(given, sent)
    result.query = clip(redact(to_json(arguments.root).decode())[0], 500)
    result.title = f"{given.connector}: {given.tool}"
    parts = _parts(result.result, floor.result_room)
    if not parts:
        result.result = ""
        result.remark = result.remark or _prompts("empty").text
    elif wanted not in range(1, len(parts) + 1):
        result.result = ""
        result.remark = _prompts("no_such_part", argument=PART, parts=len(parts)).text
    elif len(parts) > 1:
        result.result = parts[int(wanted) - 1]
        result.remark = _prompts("more", part=wanted, parts=len(parts), argument=PART).text
        result.cut = True
    return result


def _parts(text: str, room: int) -> list[str]:
    """Splits the text between lines, or else between words, so that no figure or address is cut in two."""
    parts = []
    rest = text.strip()
    while len(rest) > room:
        ends = (rest.rfind(gap, room // 2, room) for gap in ("\n", " ", '",'))
        end = next((each for each in ends if each > 0), room)
        parts.append(rest[:end])
        rest = rest[end:].lstrip()
    return [*parts, rest] if rest else parts
