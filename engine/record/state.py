"""A debate as its journal tells it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from engine.record import events as ev
from engine.record.options import Person
from engine.record.sources import Source
from engine.record.turns import Brief, Claim
from engine.record.verdict import Verdict
from engine.speakers.base import SpeakerRef
from engine.text.words import Words

E = TypeVar("E", bound=ev.Happening)


class Debate:
    def __init__(self, opened: ev.Opened, later: Iterable[ev.Event] = ()) -> None:
        self.opened = opened
        self.id, self.workspace, self.question = opened.id, opened.workspace, opened.question
        self.options, self.say = opened.options, Words(opened.language)
        self.phase: ev.Phase = "new"
        self.events: list[ev.Event] = []
        self.steps: dict[str, ev.StepTaken] = {}
        self.votes: dict[str, dict[str, ev.VoteCast]] = defaultdict(dict)
        self._by_type: dict[type, list[ev.Event]] = defaultdict(list)
        self._by_key: dict[str, ev.Event] = {}
        self._unposted_failures: list[str] = []
        for event in (opened, *later):
            self.apply(event)

    def apply(self, event: ev.Event) -> None:
        self.events.append(event)
        self._by_type[type(event)].append(event)
        self._by_key[event.key] = event
        self.phase = event.then or self.phase
        match event:
            case ev.StepTaken():
                self.steps[event.step] = event
                self._unposted_failures += [event.step] if event.failure else []
            case ev.RoundClosed():
                self._unposted_failures.clear()
            case ev.Retried():
                # A turn that the thread already shows as missing stays missing; the rest are asked again.
                while self._unposted_failures:
                    del self.steps[self._unposted_failures.pop()]
            case ev.VoteCast():
                self.votes[event.ballot][event.voter.id] = event

    def all(self, kind: type[E]) -> list[E]:
        return self._by_type.get(kind, [])  # type: ignore[return-value]

    def last(self, kind: type[E]) -> E | None:
        return found[-1] if (found := self.all(kind)) else None

    def find(self, kind: type[E], key: str) -> E | None:
        return event if isinstance(event := self._by_key.get(key), kind) else None

    @property
    def plan(self) -> ev.ModeChosen:
        return self.all(ev.ModeChosen)[0]

    @property
    def mode(self) -> str | None:
        return self.plan.mode if self.all(ev.ModeChosen) else None

    @property
    def start_at(self) -> float:
        return 0 if self.all(ev.Hastened) else self.plan.start_at

    @property
    def chair(self) -> SpeakerRef | None:
        """The model that a person put in place of a failed moderator or judge."""
        return next((retry.chair for retry in reversed(self.all(ev.Retried)) if retry.chair), None)

    @property
    def brief(self) -> Brief | None:
        return next((each.brief for each in reversed(self.all(ev.RoundClosed)) if each.brief), None)

    @property
    def rounds(self) -> list[ev.RoundClosed]:
        return [each for each in self.all(ev.RoundClosed) if each.speeches]

    @property
    def verdict(self) -> Verdict | None:
        return ruled.verdict if (ruled := self.last(ev.Ruled)) else None

    @property
    def deadline(self) -> float:
        return (self.last(ev.Extended) or self.all(ev.Ruled)[0]).deadline

    @property
    def sources(self) -> list[Source]:
        return [*self.opened.materials, *(source for read in self.all(ev.SourcesRead) for source in read.sources)]

    @property
    def claims(self) -> dict[str, Claim]:
        rows: dict[str, Claim] = {}
        for closed in self.all(ev.RoundClosed):
            spoken = [claim for speech in closed.speeches for claim in speech.claims]
            rows |= {claim.id: claim for claim in [*spoken, *closed.ledger]}
        return rows

    @property
    def documents(self) -> dict[str, str]:
        holders: list[ev.RoundClosed | ev.Ruled] = [*self.all(ev.RoundClosed), *self.all(ev.Ruled)]
        return dict(sorted((name, text) for holder in holders for name, text in holder.documents.items()))

    @property
    def awaited(self) -> list[ev.PersonAsked]:
        """The questions that people have yet to answer."""
        asked = self.all(ev.PersonAsked) if self.phase == "running" else []
        return [each for each in asked if not self.answer_to(each)]

    def answer_to(self, asked: ev.PersonAsked) -> ev.PersonAnswered | None:
        return self.find(ev.PersonAnswered, answer_key(asked))

    @property
    def open_follow_ups(self) -> list[ev.FollowUpAsked]:
        answered = {answer.asked for answer in self.all(ev.FollowUpAnswered)}
        return [asked for asked in self.all(ev.FollowUpAsked) if asked.key not in answered]

    @property
    def followers(self) -> list[Person]:
        return [followed.by for followed in self.all(ev.Followed)]


def answer_key(asked: ev.PersonAsked) -> str:
    """A late answer and the timeout share this key, so only one of them is recorded."""
    return f"answer:{asked.key}"
