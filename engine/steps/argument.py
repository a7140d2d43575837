"""Reads an argument in chat: its question, who holds what, what was corrected, and what is open."""

from pydantic import BaseModel

from engine.prompts import Block, fenced, joined, prompt, today
from engine.record import events as ev
from engine.record.options import LONGEST_QUESTION, Limits
from engine.record.sources import Message, Texts, messages_in
from engine.record.speakers import SpeakerRef
from engine.replay.floor import Floor
from engine.speakers.base import Request
from engine.speakers.schema import Answer, Sentence, line, schema_for, several
from engine.steps.seats import moderator
from engine.text.plain import clip, fold

MOST_VIEWS = 8
MOST_POINTS = 3  # corrections, and open points
LONGEST_LINE = 240


class Cited(BaseModel):
    message: int
    by: str = line("The writer of that message.", 80)
    text: str = line("One short sentence.", 140)


class Reading(Answer):
    kind_of_step = "first"
    question: str = line("The decision, as one neutral question.", 160)
    views: list[Cited] = several("Who holds what.", 0, MOST_VIEWS)
    corrections: list[Cited] = several("The facts that were put right.", 0, MOST_POINTS)
    open_points: list[Sentence] = several("What is still open.", 0, MOST_POINTS)


class Argument:
    """The conversation that a debate was opened on, as one model is to read it."""

    def __init__(self, opened: ev.Opened, texts: Texts, reader: SpeakerRef) -> None:
        self._opened = opened
        self._reader = reader
        talk: list[tuple[Message, str]] = []
        for source in opened.conversations:
            talk += messages_in(source, texts[source.digest])
        while len(talk) > 2 and sum(len(text) for _, text in talk) > reader.room:
            del talk[1]  # as with a long thread, the first message and the newest stay
        self._messages = dict(enumerate(talk, 1))

    @property
    def blocks(self) -> list[Block]:
        talk = []
        for number, (message, text) in self._messages.items():
            talk.append(fenced("team", text, number=str(number), by=message.name))
        return [joined(*talk, by="\n"), prompt("argument.read")]

    def request(self, limits: Limits) -> Request:
        """Builds the call for a debate that has not started, and so has no floor."""
        return Request(
            system=f"{prompt('common.chair')}\n\n{today(self._opened.at)}",
            blocks=tuple(block.text for block in self.blocks),
            schema=schema_for(Reading, {}),
            name=Reading.__name__,
            max_tokens=limits.reply_tokens,
            effort=limits.effort_for(Reading.kind_of_step),
        )

    def checked(self, reading: Reading) -> ev.ArgumentRead:
        """Keeps the lines that cite a message by the person whom they name, and one view for each person."""
        read = ev.ArgumentRead(question=clip(reading.question, LONGEST_QUESTION))
        if self._reader.weak:  # it would put words in people's mouths
            return read
        views = dict(self._attributed(reading.views))
        read.views = list(views.values())[:MOST_VIEWS]
        read.corrections = [each for _, each in self._attributed(reading.corrections)][:MOST_POINTS]
        read.open_points = [clip(each, LONGEST_LINE) for each in reading.open_points if each][:MOST_POINTS]
        return read

    def _attributed(self, lines: list[Cited]) -> list[tuple[str, ev.Attributed]]:
        """Returns the lines that are rightly cited, oldest first, each with its writer's id."""
        found = []
        for cited in sorted(lines, key=lambda each: each.message):
            if cited.message not in self._messages:
                continue
            message, _ = self._messages[cited.message]
            if message.by and _letters(message.name) == _letters(cited.by):
                found.append((message.by, ev.Attributed(name=message.name, text=clip(cited.text, LONGEST_LINE))))
        return found


async def read_argument(floor: Floor) -> None:
    """Reads the argument, if that could not be done when the debate was opened, or a message was withdrawn since."""
    opened = floor.debate.opened
    if not opened.has_an_argument or floor.debate.last(ev.ArgumentRead):
        return
    chair = moderator(floor)
    argument = Argument(opened, await floor.journal.texts(opened.conversations), chair.speaker)
    reading = await floor.require("argument", chair, argument.blocks, Reading)
    floor.playback.require_free()
    await floor.journal.append(argument.checked(reading))


def _letters(name: str) -> str:
    """Reduces a name to what survives in a tag, which holds no quotation marks or angle brackets."""
    return fold(name.translate(str.maketrans('"<>', "   ")))
