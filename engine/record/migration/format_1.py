"""From format 1 to format 2."""

from typing import Any

from engine.record.sources import Texts, digest_of

Json = dict[str, Any]


def from_format_1(journal: list[Json]) -> tuple[list[Json], Texts]:
    """The journal in format 2, and the texts that now stand beside it."""
    upgrade = _FromFormat1()
    events = [upgrade.event(event) for event in journal]
    events[0]["migrated"] = len(events)
    return events, upgrade.texts


class _FromFormat1:
    """Format 1 held sources' texts and rendered posts. Sentences that it had translated stay as plain strings."""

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
            source["digest"], source["characters"] = digest_of(text), len(text)
            self.texts[source["digest"]] = text


def _retype_reply(event: Json) -> None:
    """Briefs and speeches were stored as data too, so of their posts only the notes underneath need keeping."""
    parts = event.pop("parts")
    if event["speeches"] or event["step"] == "brief":
        event["type"] = "round_closed" if event["speeches"] else "briefed"
        notes = [part for part in parts if part["kind"] == "note"]
        event["notices"] = ["".join(span["text"] for span in note["spans"]) for note in notes]
    else:
        event["type"], event["sections"] = "reported", _kept(parts)


def _kept(parts: list[Json]) -> list[Json]:
    return [{"type": "kept", "parts": parts}] if parts else []
