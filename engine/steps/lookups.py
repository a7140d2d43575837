"""Look-ups: a speaker asks for them in place of its reply, and is asked again with their results."""

import math
from collections.abc import Sequence
from typing import cast

from engine.materials import long_texts, sql
from engine.materials.text_thread import aside
from engine.prompts import Block, joined, prompt
from engine.record import events as ev
from engine.record.sections import Section
from engine.record.tool_results import ToolResult
from engine.replay.floor import Floor, Seat
from engine.replay.forms import MOST_LOOK_UPS, LookingForm, LookUpRequest, Wanted
from engine.replay.stage import DebateFailed
from engine.replay.transcript import look_up_blocks
from engine.speakers.schema import A, Choices, Prose
from engine.steps.materials import room
from engine.text.words import Text

MOST_REQUESTS = 2  # for look-ups, before one reply
RESULTS_IN_THE_ROOM = 14  # so many results of the greatest length fill `room`


async def ask_looking(
    floor: Floor,
    step: str,
    seat: Seat,
    blocks: Sequence[Block],
    kind: type[A],
    choices: Choices | None = None,
    *,
    repair: bool = True,
    again: bool = False,
    cue: Text = "",
    recap: Sequence[Section] = (),
    most_calls: float = math.inf,
) -> A | None:
    """`floor.ask`, with look-ups where there is anything to look up. Nobody else sees them until they are shared."""
    transcript, tools = floor.transcript, _tools(floor)
    chain = floor.chains[step] = [step]
    if not tools or seat.speaker.weak or seat.speaker.kind == "person":
        return await floor.ask(step, seat, blocks, kind, choices, repair=repair, again=again, cue=cue, recap=recap)
    own = transcript.unshared[step] = []
    has_room = sum(len(each.result) for each in transcript.look_ups.values()) < room(floor)
    while True:
        requests_left = MOST_REQUESTS - (len(chain) - 1)
        spare_calls = max(most_calls - (2 if repair else 1), 0)  # the reply and its repair come first
        rounds = int(min(requests_left, spare_calls)) if has_room else 0
        results = joined(prompt("lookups.own"), look_up_blocks(own), by="\n") if own else Block()
        asked = [*blocks[:-1], joined(results, blocks[-1], _offer(tools, kind, rounds))]
        form, mend = LookingForm(kind, choices or {}, open=rounds > 0), repair and most_calls > 1
        reply = await floor.ask_in(form, chain[-1], seat, asked, repair=mend, again=again, cue=cue, recap=recap)
        if not isinstance(reply, LookUpRequest):
            return cast("A | None", reply)
        own += await _results(floor, floor.debate.steps[chain[-1]], reply.look_ups[:MOST_LOOK_UPS])
        most_calls -= len(floor.debate.steps[chain[-1]].calls)
        chain.append(f"{step}:looked{len(chain)}")


async def require_looking(
    floor: Floor, step: str, seat: Seat, blocks: Sequence[Block], kind: type[A], choices: Choices | None = None
) -> A:
    """`floor.require`, for a chair who writes alone, so that its look-ups are shared at once."""
    if (answer := await ask_looking(floor, step, seat, blocks, kind, choices)) is None:
        raise DebateFailed(floor.failure(step), replaceable=True)
    floor.transcript.share_look_ups()
    return answer


def _tools(floor: Floor) -> dict[str, Block]:
    transcript, tools = floor.transcript, {}
    if transcript.tables:
        tools["sql"] = prompt("lookups.sql", tables=", ".join(transcript.tables), rows=sql.MOST_ROWS)
    if transcript.cut_short:
        tools["search"] = prompt("lookups.search", sources=", ".join(transcript.cut_short))
    if floor.debate.recalled.can_search:
        tools["decisions"] = prompt("lookups.decisions")
    return tools


def _offer(tools: dict[str, Block], kind: type[A], rounds: int) -> Block:
    form = "in_prose" if issubclass(kind, Prose) else "in_schema"
    if not rounds:
        return prompt("lookups.closed", how=prompt(f"lookups.closed_{form}"))
    return prompt(
        "lookups.offer",
        most=MOST_LOOK_UPS,
        rounds=prompt("lookups.two_rounds" if rounds > 1 else "lookups.last_round"),
        tools=joined(*tools.values(), by="\n"),
        how=prompt(f"lookups.{form}", tool=next(iter(tools), "")),
    )


async def _results(floor: Floor, request: ev.StepTaken, wanted: Sequence[Wanted]) -> list[ToolResult]:
    """They stand for as long as the request does."""
    key = f"looked-up:{request.key}"
    if not (done := floor.debate.find(ev.LookedUp, key)):
        floor.playback.require_free()
        results = await _look_up(floor, wanted)
        done = ev.LookedUp(key=key, request=request.key, seat=request.seat, results=results)
        await floor.journal.append(done)
    return done.results


async def _look_up(floor: Floor, wanted: Sequence[Wanted]) -> list[ToolResult]:
    tables, size = list(floor.transcript.tables.values()), max(room(floor) // RESULTS_IN_THE_ROOM, 1_000)
    queries = list(dict.fromkeys(each.query for each in wanted if each.tool.lower() == "sql" and tables))
    others = [each for each in wanted if each.tool.lower() != "sql" or not tables]
    return await sql.run_queries(tables, queries, size) + [await _in_text(floor, each, size) for each in others]


async def _in_text(floor: Floor, wanted: Wanted, size: int) -> ToolResult:
    tool, long = wanted.tool.lower(), floor.transcript.cut_short.values()
    named = [each for each in long if wanted.source.lower() in ("", each.id.lower(), each.title.lower())]
    if tool == "search" and named:
        return await aside(named, long_texts.search, named, wanted.query, size)
    if tool == "read" and len(named) == 1:
        return await aside(named, long_texts.read, named[0], wanted.query, size)
    if tool == "decisions" and floor.debate.recalled.can_search:
        return await _in_decisions(floor, wanted.query, size)
    return ToolResult(tool=tool[:12], query=wanted.query, remark=prompt("lookups.not_offered").text)


async def _in_decisions(floor: Floor, query: str, size: int) -> ToolResult:
    decisions = await floor.stage.past_decisions()
    look_up = await aside(decisions, long_texts.search_decisions, decisions, query, size)
    found = [each for each in decisions if each.text[:size] in look_up.result]
    look_up.debates = [each.id for each in found]
    look_up.places = sorted({place for each in found for place in each.places})
    return look_up
