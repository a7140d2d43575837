"""Seats a person as a speaker. Each of their turns raises `NeedsPerson`, and the debate waits for them."""

from engine.record.options import Person
from engine.record.speakers import SpeakerRef
from engine.speakers.base import NeedsPerson, Reply, Request, Speaker


class PersonSpeaker(Speaker):
    def __init__(self, person: Person) -> None:
        self.ref = SpeakerRef(
            name=f"person:{person.id}", family=f"person:{person.id}", kind="person", label=str(person)
        )

    async def speak(self, request: Request) -> Reply:
        raise NeedsPerson


def person_behind(ref: SpeakerRef) -> Person:
    return Person(id=ref.name.removeprefix("person:"), name=ref.label)
