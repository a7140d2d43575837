"""Turns the look-ups and search queries of formats 1 and 2, which were fields of a reply, into calls of tools."""

import json
import re

from engine.record.migration.format_1 import Json

_TOOLS = {
    "sql": ("sql", "query"),
    "search": ("search_documents", "words"),
    "read": ("read_document", "pages"),
    "decisions": ("past_decisions", "words"),
}


def as_tool_calls(events: list[Json]) -> list[Json]:
    """Returns the events with one for each tool call, and with each request in today's form."""
    results = {each["request"]: each["results"] for each in events if each["type"] == "looked_up"}
    searched = {each["step"] for each in events if each["type"] == "sources_read"}
    upgraded = []
    for event in events:
        if event["type"] == "looked_up":
            upgraded += _ran(event, event["request"], event["results"])
            continue
        upgraded.append(event)
        if event["type"] != "step_taken":
            continue
        event["step"] = re.sub(r":looked(\d+)$", r":tools\1", event["step"])
        value = event["value"] if isinstance(event.get("value"), dict) else {}
        if value.get("look_ups"):
            made = results.get(event["key"], [])
            event["value"] = _request(
                [(*_TOOLS.get(each["tool"], ("unknown", "query")), each["query"]) for each in made]
            )
            event["interrupted"] = not made  # so the step is taken again
        elif "queries" in value:
            queries = [query for query in value["queries"][:2] if query]
            event["value"] = (
                _request([("web_search", "query", each) for each in queries]) if queries else {"text": "None"}
            )
            if event["step"].partition(":queries:")[0] in searched:
                upgraded += _ran(event, event["key"], [{"tool": "web_search", "query": each} for each in queries])
    return upgraded


def _request(calls: list[tuple[str, str, str]]) -> Json:
    """`calls` holds each tool's name, and the name and value of its one argument."""
    return {
        "tool_calls": [
            {"id": f"call_{place}", "tool": tool, "arguments": json.dumps({argument: value})}
            for place, (tool, argument, value) in enumerate(calls)
        ]
    }


def _ran(event: Json, request: str, results: list[Json]) -> list[Json]:
    shared = {"type": "tool_ran", "at": event["at"], "request": request, "seat": event.get("seat", "")}
    return [
        shared | {"key": f"tool:{request}:{place}", "result": result | {"computed": result["tool"] == "sql"}}
        for place, result in enumerate(results)
    ]
