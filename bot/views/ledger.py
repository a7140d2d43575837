"""The ledger, the references and the tool calls, for whoever asks."""

from engine.record import events as ev
from engine.record.sources import Source, transcription_step
from engine.record.state import Debate
from engine.record.tool_results import ToolResult
from engine.record.writer import MARKS, Writer
from engine.text.parts import Part, link, part, section
from engine.text.plain import clip
from engine.text.words import Words

ROWS_SHOWN = 12


def ledger(debate: Debate, say: Words) -> list[Part]:
    writer = Writer(debate, say)
    parts = [part("heading", say("ledger.title")), part("note", say("ledger.key"))]
    for claim in debate.claims.values():
        parts += writer.claim(claim)
        if claim.sorting:
            mark = f"{MARKS[claim.status]} {say(f'check.{claim.status}')}"
            facts = [mark, say(f"sorting.{claim.sorting}"), claim.sorting_reason, claim.effect]
            parts.append(part("quote", " · ".join(filter(None, facts))))
        for spoke in debate.spoken:
            if spoke.claim == claim.id:
                parts.append(part("quote", f"{say('ledger.reported', name=str(spoke.by))} {spoke.text}"))
    if debate.sources:
        parts.append(part("heading", say("verdict.references")))
        parts += [part("bullet", f"{source.id} ", link(source.title, source.url)) for source in debate.sources]
    parts += [shown for source in debate.sources for shown in _transcription(debate, source, say)]
    if results := [each for each in debate.tool_results if each.result or each.remark]:
        parts.append(part("heading", say("ledger.tool_calls")))
        parts += [shown for each in results for shown in _tool_call(each, say)]
    queries = [query for read in debate.all(ev.SourcesRead) for query in read.queries]
    return parts + section(say("ledger.searches"), queries)


def _transcription(debate: Debate, source: Source, say: Words) -> list[Part]:
    """Shows what a model read in an image, so that a person can check it."""
    step = debate.steps.get(transcription_step(source.digest))
    if not (step and isinstance(step.value, dict)):
        return []
    return [part("text", say("ledger.transcribed", title=source.title)), part("code", str(step.value["text"]))]


def _tool_call(result: ToolResult, say: Words) -> list[Part]:
    """Shows code with its output, and any other call in a line."""
    if not result.result:
        return [part("bullet", say("ledger.no_result", tool=result.tool, query=clip(result.query, 200)))]
    if not result.computed:
        return [part("bullet", f"{result.id} {result.title} ({clip(result.query, 200)})")]
    rows = result.result.split("\n")
    parts = [
        part("bullet", f"{result.id} {result.title}"),
        part("code", result.query),
        part("code", "\n".join(rows[:ROWS_SHOWN])),
    ]
    if result.cut or len(rows) > ROWS_SHOWN:
        parts.append(part("note", say("ledger.more_rows")))
    return parts
