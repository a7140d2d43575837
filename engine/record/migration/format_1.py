"""Migrates a journal from format 1, which held sources' texts and rendered posts, to format 2."""

from typing import Any

from engine.record.sources import Texts, digest_of

Json = dict[str, Any]


def from_format_1(journal: list[Json]) -> tuple[list[Json], Texts]:
    """Returns the journal in format 2, and the texts that now stand beside it."""
    upgrade = _FromFormat1()
    events = [upgrade.event(event) for event in journal]
    events[0]["migrated"] = len(events)
    return events, upgrade.texts


class _FromFormat1:
    """Converts events one by one, in order, and collects the sources' texts."""

    def __init__(self) -> None:
        self.texts: Texts = {}
        self._heard = 0

    def event(self, event: Json) -> Json:
        match event["type"]:
            case "opened":
                event["format"] = 2
                self._set_texts_aside(event["materials"])
            case "sources_read":
                self._set_texts_aside(event["sources"])
            case "step_taken" if event["step"].endswith(":heard"):
                self._heard = max(self._heard, event["value"])
            case "round_closed":
                _retype_reply(event)
            case "person_asked":
                event["recap"] = _kept(event["recap"])
            case "ruled":
                event["verdict"]["extra"] = _kept(event["verdict"]["extra"])
                event["heard"] = self._heard
            case "follow_up_answered":
                event["sections"] = _kept(event.pop("parts"))
        return event

    def _set_texts_aside(self, sources: list[Json]) -> None:
        for source in sources:
            text = source.pop("text")
            source["digest"] = digest_of(text)
            source["characters"] = len(text)
            self.texts[source["digest"]] = text


def _retype_reply(event: Json) -> None:
    """Turns a stored post into a brief, a round or a report. Only a report's text has to be kept whole."""
    parts = event.pop("parts")
    if event["speeches"] or event["step"] == "brief":
        event["type"] = "round_closed" if event["speeches"] else "briefed"
        notes = [part for part in parts if part["kind"] == "note"]
        event["notices"] = ["".join(span["text"] for span in note["spans"]) for note in notes]
    else:
        event["type"] = "reported"
        event["sections"] = _kept(parts)


def _kept(parts: list[Json]) -> list[Json]:
    return [{"type": "kept", "parts": parts}] if parts else []
