"""Lists what a person has said in a debate, so that they can withdraw it."""

from collections.abc import Collection
from dataclasses import dataclass, field

from engine.record import ballots
from engine.record import events as ev
from engine.record.comments import GAP
from engine.record.erasure.reach import is_unknown
from engine.record.options import Person
from engine.record.sources import Texts, messages_in
from engine.record.state import Debate, answer_key


@dataclass
class Contribution:
    """One thing that a person said. A reply and its edits count as one."""

    keys: list[str] = field(default_factory=list)  # as an erasure names them
    text: str = ""  # as it last stood, with the names of its files
    message: str = ""  # the platform's id, if it is a reply


def contributions(
    debate: Debate, person: Person, conversations: Texts, unnamed: Collection[str] = ()
) -> list[Contribution]:
    """Lists what the person said, oldest first.

    `conversations` has the texts of the debated conversations, and `unnamed` the keys of their private answers.
    """
    found: dict[str, Contribution] = {}
    for source in debate.opened.materials:
        if person.id in (source.by or [debate.opened.asker.id]):
            file = found.setdefault(source.upload or source.key, Contribution(text=f"({source.title})"))
            file.keys.append(source.key)
    for source in debate.brought:
        for each, text in messages_in(source, conversations.get(source.digest, "")):
            if each.by == person.id:
                found[each.key] = Contribution([each.key], text)
    comments = {vote.key: vote.comment for vote in debate.all(ev.VoteCast) if vote.comment}
    heard = set(comments.values())
    for event in debate.events:
        if event.key in heard:  # it is listed with its vote
            continue
        if (author := _author(debate, event)) is None or not (text := words_in(event)):
            continue
        writer = ballots.as_voter(debate, person) if isinstance(event, ev.VoteCast) else person
        if author.id == writer.id or event.key in unnamed:
            message = _message_of(event)
            comment = comments.get(event.key, "")
            keys = [comment] if debate.find(ev.PersonSpoke, comment) else []
            said = found.setdefault(message or comment or event.key, Contribution(keys, message=message))
            said.keys.append(event.key)
            said.text = text
    return list(found.values())


def keys_of_reply(debate: Debate, message: str) -> list[str]:
    """Lists the keys of the events that hold words of a thread reply."""
    return [event.key for event in debate.events if _message_of(event) == message and words_in(event)]


def replies_on_record(debate: Debate) -> set[str]:
    """Returns the platform's ids of the thread replies whose words the journal holds."""
    return {_message_of(event) for event in debate.events if words_in(event)} - {""}


def words_in(event: ev.Event) -> str:
    """Returns what a person wrote in the event."""
    match event:
        case ev.PersonSpoke(withdrawn=False):
            texts = [event.text or event.replaces, *(f"({source.title})" for source in event.sources)]
        case ev.VoteCast():
            texts = [event.condition if event.condition != GAP else "", event.reason]
        case ev.FollowUpAsked(text=text) | ev.Settled(sentence=text) | ev.Reviewed(note=text):
            texts = [text]
        case ev.PersonAnswered():
            texts = event.values
        case _ if is_unknown(event) and hasattr(event, "by"):
            fields = event.model_dump(exclude={"at", "key", "type", "by"})
            texts = [str(value) for value in fields.values() if value and isinstance(value, str | list | dict)]
        case _:
            texts = []
    return " ".join(filter(None, texts))


def _author(debate: Debate, event: ev.Event) -> Person | None:
    if isinstance(event, ev.VoteCast):
        return event.voter
    if isinstance(event, ev.PersonAnswered):
        turns = [each for each in debate.all(ev.PersonAsked) if each.form == "text" and answer_key(each) == event.key]
        return turns[0].who if turns else None
    return getattr(event, "by", None)


def _message_of(event: ev.Event) -> str:
    if isinstance(event, ev.FollowUpAsked) and event.key.startswith("ask:"):  # a reply that asked something
        return event.key.removeprefix("ask:")
    return event.message if isinstance(event, ev.PersonSpoke) else ""
