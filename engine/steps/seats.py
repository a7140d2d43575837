"""Assigns speakers to seats."""

from collections.abc import Sequence
from itertools import chain, cycle, islice, zip_longest
from string import ascii_uppercase

from engine.prompts import prompt
from engine.record.speakers import SpeakerRef
from engine.replay.floor import Floor, Seat
from engine.text.words import notice


def by_family(speakers: Sequence[SpeakerRef]) -> list[SpeakerRef]:
    """Orders speakers so that families take turns: the first of each, then the second of each."""
    families: dict[str, list[SpeakerRef]] = {}
    for speaker in speakers:
        families.setdefault(speaker.family, []).append(speaker)
    return [speaker for speaker in chain.from_iterable(zip_longest(*families.values())) if speaker]


def one_per_family(speakers: Sequence[SpeakerRef]) -> list[SpeakerRef]:
    return by_family(speakers)[: len({speaker.family for speaker in speakers})]


def fill(speakers: Sequence[SpeakerRef], count: int) -> list[SpeakerRef]:
    return list(islice(cycle(speakers), count))


def sides(floor: Floor, speakers: Sequence[SpeakerRef], options: Sequence[str]) -> list[Seat]:
    """Makes a seat for each option. A draw decides who gets which, so that no model always argues the first."""
    seated = fill(speakers, len(options))
    shift = floor.draw("sides", len(options))
    return [
        Seat(option, seated[index - shift], ascii_uppercase[index], option, prompt("common.side", option=option))
        for index, option in enumerate(options)
    ]


def panel(floor: Floor, speakers: Sequence[SpeakerRef]) -> list[Seat]:
    """Makes seats that have no assigned side."""
    seats = []
    for letter, speaker in zip(ascii_uppercase, speakers, strict=False):
        name = notice("seat.speaker", letter=letter)
        seat = Seat(name, speaker, letter, charge=prompt("common.panellist", seat=floor.say.text(name)))
        seats.append(seat.charged(prompt("common.role", role=speaker.role)) if speaker.role else seat)
    return seats


def moderator(floor: Floor) -> Seat:
    return Seat(notice("seat.moderator"), floor.debate.chair or floor.plan.lineup.models[0])


def judge(floor: Floor, seats: Sequence[Seat]) -> Seat:
    """Seats a judge of a family that did not argue, if there is one that is not weak."""
    models, argued = floor.plan.lineup.models, {seat.speaker.family for seat in seats}
    outsider = next((model for model in models if model.family not in argued and not model.weak), models[0])
    return Seat(notice("seat.judge"), floor.debate.chair or outsider)
