"""Runs the tools that a seat calls, and holds the rules on which seat is offered which tool."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from engine.prompts import Block, joined, prompt
from engine.record import events as ev
from engine.record.tool_results import ToolResult
from engine.replay.floor import Floor, Seat
from engine.replay.stage import DebateFailed, at_once
from engine.replay.task import Task
from engine.replay.transcript import result_block
from engine.speakers.base import Exchange, ToolCall, ToolRequest
from engine.speakers.schema import A, Choices, Prose
from engine.text.plain import clean, clip
from engine.tools import all_tools
from engine.tools.connectors import connector_tools
from engine.tools.tool import Tool

MOST_CALLS = 8  # of tools, for one reply
LONGEST_ARGUMENTS = 20_000  # characters
Tools = Mapping[str, Tool[Any]]


def tools_for_seats(floor: Floor) -> Tools:
    """Returns the tools for a seat that reads the debate. Its prompt may be private, so none reaches the web."""
    tools = all_tools() | connector_tools(floor)
    return {name: tool for name, tool in tools.items() if not tool.reaches_web and tool.is_offered(floor)}


def tools_for_research(floor: Floor) -> Tools:
    """Returns the tools that reach the web. They are only for a call whose whole prompt may leave."""
    public = {name: tool for name, tool in all_tools().items() if not tool.private}
    return {name: tool for name, tool in public.items() if tool.reaches_web and tool.is_offered(floor)}


def expects_tool_calls(floor: Floor) -> bool:
    """Whether a seat that works the question through is likely to call a tool, so that its prompt is worth caching."""
    return bool(floor.transcript.tables or floor.transcript.cut_short) or searches_records(floor)


def searches_records(floor: Floor) -> bool:
    """Whether speakers can look in the team's chat history or its connectors."""
    return bool(floor.debate.recalled.connector_tools or floor.stage.history)


async def ask_with_tools(
    floor: Floor, step: str, seat: Seat, task: Task[A], *, most_replies: float = math.inf
) -> A | None:
    """Asks the seat, runs the tools that it calls, and asks again until it answers. Returns None if it failed.

    Others see its results only after `transcript.share_results()`. `most_replies` limits the calls to the model.
    """
    chain = floor.chains[step] = [step]
    own = floor.transcript.unshared[step] = []
    tools = tools_for_seats(floor)
    for_the_answer = 2 if task.repair else 1
    if _may_use_tools(floor, seat) and most_replies > for_the_answer:
        task = _offering(task, tools)
    while True:
        request = await floor.take(chain[-1], seat, replace(task, repair=task.repair and most_replies > 1))
        if not isinstance(request, ToolRequest):
            return request
        taken = floor.debate.steps[chain[-1]]
        allowed = request.tool_calls[: MOST_CALLS - len(own)]
        results = await run_calls(floor, taken, dict(enumerate(allowed)), tools)
        own += results
        floor.note_once(note for result in results for note in result.notes)
        most_replies -= len(taken.calls)
        may_call = len(own) < MOST_CALLS and most_replies > for_the_answer
        if taken.speaker != str(seat.speaker):
            request.carried = None  # another model has taken the chair, and could not read it
        exchange = Exchange(request, _as_read(results, len(request.tool_calls), is_last=not may_call))
        task = replace(task, may_call=may_call, exchanges=(*task.exchanges, exchange))
        chain.append(f"{step}:tools{len(chain)}")


async def require_with_tools(
    floor: Floor, step: str, seat: Seat, blocks: Sequence[Block], kind: type[A], choices: Choices | None = None
) -> A:
    """Like `floor.require`, with tools. The chair writes alone, so its results are shared at once."""
    answer = await ask_with_tools(floor, step, seat, Task(blocks, kind, choices or {}))
    if answer is None:
        raise DebateFailed(floor.failure(step), replaceable=True)
    floor.transcript.share_results()
    return answer


async def run_calls(
    floor: Floor, request: ev.StepTaken, calls: Mapping[int, ToolCall], tools: Tools
) -> list[ToolResult]:
    """Runs these calls of a request at once, or returns their journalled results. Each is keyed by its place."""

    async def run(place: int, call: ToolCall) -> ToolResult:
        tool = tools.get(call.tool)
        if tool is None or tool.private:
            floor.transcript.has_private_results = True
        key = f"tool:{request.key}:{place}"
        if done := floor.debate.find(ev.ToolRan, key):
            return done.result
        floor.playback.require_free()
        result = await _run(floor, tool, call)
        await floor.journal.append(ev.ToolRan(key=key, request=request.key, seat=request.seat, result=result))
        return result

    return await at_once(run(place, call) for place, call in calls.items())


async def _run(floor: Floor, tool: Tool[Any] | None, call: ToolCall) -> ToolResult:
    if tool is None:
        return _failed(call, prompt("tools.not_offered").text)
    if len(call.arguments) > LONGEST_ARGUMENTS:
        return _failed(call, prompt("tools.too_long", limit=LONGEST_ARGUMENTS).text)
    try:
        result = await tool.run(floor, tool.arguments.model_validate_json(call.arguments or "{}"))
    except ValidationError as error:
        return _failed(call, "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()))
    except (ValueError, ArithmeticError, OSError) as error:
        return _failed(call, str(error))
    result.tool = tool.name
    result.query = clean(result.query)
    result.title = result.title or tool.name
    result.citable = tool.citable and bool(result.result)
    return result


def _failed(call: ToolCall, why: str) -> ToolResult:
    remark = prompt("tools.failed", why=clip(clean(why), 500)).text
    return ToolResult(tool=clip(clean(call.tool), 40), query=clip(clean(call.arguments), 200), remark=remark)


def _may_use_tools(floor: Floor, seat: Seat) -> bool:
    if seat.speaker.weak or seat.speaker.kind == "person":
        return False
    return sum(len(each.result) for each in floor.transcript.results.values()) < floor.room


def _offering(task: Task[A], tools: Tools) -> Task[A]:
    """Returns the task with the tools, and with advice on them after its last block."""
    citing = prompt("tools.in_prose" if issubclass(task.kind, Prose) else "tools.in_schema")
    advice = Block(prompt("tools.offer", most=MOST_CALLS, citing=citing).text)
    blocks = [*task.blocks[:-1], joined(task.blocks[-1], advice)]
    return replace(task, blocks=blocks, tools=tuple(tool.spec for tool in tools.values()))


def _as_read(results: Sequence[ToolResult], asked_for: int, *, is_last: bool) -> tuple[str, ...]:
    """Returns a text for each call, also for those past the budget."""
    texts = [result_block(result).text for result in results]
    texts += [prompt("tools.over_budget").text] * (asked_for - len(results))
    if is_last:
        texts[-1] += f"\n\n{prompt('tools.closed')}"
    return tuple(texts)
