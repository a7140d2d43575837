"""Migrates a journal from format 2, which copied facts and other debates, to format 3, which refers to them."""

import re
from dataclasses import dataclass, field
from typing import Any, ClassVar

from engine.record.ballots import alias
from engine.record.events.base import token
from engine.record.migration.format_1 import Json
from engine.record.migration.look_ups import as_tool_calls
from engine.record.sources import REFERENCE, Texts
from engine.record.standing_facts import EVERYWHERE
from engine.record.tool_results import ToolResult
from engine.text.words import Notice, Words, catalogue


class _RetiredWords(Words):
    packages: ClassVar[tuple[str, ...]] = (*Words.packages, "engine.record.migration")


@dataclass
class Originals:
    """What a journal's copies were made from, as far as that still exists. Copies are known by their digests."""

    copies: Texts = field(default_factory=dict)
    debates: dict[str, str] = field(default_factory=dict)  # the id of each copy's debate
    places: dict[str, list[str]] = field(default_factory=dict)  # and the channels that it came from
    workspace_facts: set[str] = field(default_factory=set)  # their ids


def from_format_2(events: list[Json], originals: Originals) -> list[Json]:
    events = _without_retired_notices(events, _RetiredWords(events[0]["language"]))
    opened = events[0]
    opened |= {"format": 3, "vote_key": token()}
    recalled = _recalled(opened, originals)
    upgraded = []
    for event in events:
        upgraded.append(event)
        match event["type"]:
            case "mode_chosen" if recalled and any(each["type"] == "step_taken" for each in events):
                upgraded.append(recalled)  # a debate that has not begun recalls for itself when it does
            case "looked_up":
                for result in event["results"]:
                    _refer(result, originals)
            case "vote_cast" if opened["options"].get("anonymous"):
                event["voter"]["id"] = alias(opened["vote_key"], event["voter"]["id"])
            case "linked":
                later = event.pop("superseded_by")
                event["later"] = [later | {"answer": "replaces"}] if later else []
                event["earlier"] = [each | {"answer": "replaces"} for each in event.pop("supersedes")]
    upgraded = as_tool_calls(upgraded)
    if count := opened.get("migrated"):  # events have been put in among those
        opened["migrated"] = upgraded.index(events[count - 1]) + 1
    return upgraded + _agreements(events)


def _without_retired_notices(value: Any, say: Words) -> Any:
    """Copies stored JSON, with each notice that Moot no longer has written out as a sentence."""
    if isinstance(value, list):
        return [_without_retired_notices(each, say) for each in value]
    if not isinstance(value, dict):
        return value
    if value.keys() == {"key", "values"} and value["key"] in catalogue("engine.record.migration"):
        return say.text(Notice.model_validate(value))
    return {name: _without_retired_notices(each, say) for name, each in value.items()}


def _recalled(opened: Json, originals: Originals) -> Json | None:
    """Takes the copies out of the first event. Returns the event that refers to their originals, if there are any."""
    facts = [fact["id"] for fact in opened.pop("standing", [])]
    archive = opened.pop("archive", [])
    decisions = [source for source in opened["materials"] if source["origin"] == "decision"]
    opened["materials"] = [source for source in opened["materials"] if source not in decisions]
    places = {EVERYWHERE} if originals.workspace_facts.intersection(facts) else set()
    for source in decisions:
        debate = originals.debates.get(source["digest"], "")
        places.update(originals.places.get(source["digest"], ()))
        source["digest"] = REFERENCE + debate
        if not debate:
            source |= {"title": Words(opened["language"])("erased.debate"), "url": ""}
    if not (facts or decisions or archive):
        return None
    drawn = {"facts": [{"id": fact} for fact in facts], "decisions": decisions, "places": sorted(places)}
    return {"type": "recalled", "key": "recalled", "at": opened["at"], "can_search": bool(archive), **drawn}


def _refer(result: Json, originals: Originals) -> None:
    """Notes which decisions a search found, and cuts out those that have been deleted since."""
    if result["tool"] != "decisions":
        return
    first_id = ToolResult.model_validate(result).id
    result |= {"debates": [], "places": []}
    passages = []
    for passage in re.split(r"\n\n(?=An earlier debate of this team, opened )", result["result"]):
        copies = [digest for digest in originals.debates if passage and originals.copies[digest].startswith(passage)]
        if copies:
            passages.append(passage)
            result["debates"].append(originals.debates[copies[0]])
            result["places"] += originals.places[copies[0]]
    if (kept := "\n\n".join(passages)) != result["result"]:
        result |= {"result": kept, "first_id": first_id, "title": Words()("erased.debate")}


def _agreements(events: list[Json]) -> list[Json]:
    """Adds the owners' agreement to what was superseded before Moot asked for it, so that it stays superseded."""
    closes = [each for each in events if each["type"] in ("vote_closed", "close_undone")]
    links = [each for each in events if each["type"] == "linked"]
    if not links or not closes or closes[-1]["type"] != "vote_closed":
        return []
    closes[-1]["rivals"] = [each["id"] for each in links[-1]["earlier"]]
    agreed = {"type": "confirmed", "at": events[-1]["at"], "answer": "replaces"}
    return [agreed | {"key": f"agreed:{rival}", "earlier": rival} for rival in closes[-1]["rivals"]]
