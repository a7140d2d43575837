"""Finds the events that may repeat some erased words, because a model wrote them after reading those."""

from itertools import dropwhile

from pydantic import BaseModel, Field

from engine.record import events as ev
from engine.record.events.base import token
from engine.record.sources import Source
from engine.record.state import Debate, places_of

_BY_MODELS = (
    *(ev.Recalled, ev.StepTaken, ev.SourcesRead, ev.TableProfiled, ev.ToolRan, ev.Sifted, ev.FirstTake, ev.Shown),
    *(ev.PersonAsked, ev.Ruled, ev.Revised, ev.RevisionAsked, ev.FollowUpAnswered, ev.Failed, ev.Restarted),
    *(ev.TeamAsked, ev.InformantAdded),
    ev.ActionPlanned,
    ev.RevisionRetried,  # it goes with the failure that it names
)
"""The events that may repeat what came before them."""
_REPEAT_NOTHING = (
    ev.ArgumentRead,  # it goes with any message of the conversation, which is all that its writer read
    *(ev.Opened, ev.ModeChosen, ev.Hastened, ev.Delayed, ev.Finished, ev.Retried, ev.Cancelled, ev.Erased),
    *(ev.Reworded, ev.PersonSpoke, ev.PersonAnswered, ev.WrapUpAsked, ev.Followed, ev.FollowUpAsked),
    *(ev.VoteCast, ev.RunOff, ev.VotersLost, ev.Extended, ev.Reminded, ev.VoteClosed, ev.CloseUndone, ev.Settled),
    ev.PremiseChecked,
    *(ev.Assigned, ev.Reviewed, ev.ReviewAsked, ev.Reaffirmed, ev.Reopened, ev.Linked, ev.Confirmed),
    *(ev.InquiryClosed, ev.ReminderFell, ev.HistoryAllowed),
)
"""The events that hold no words but their author's own, or that `remains` clears field by field."""


class Erasure(BaseModel):
    """What is to be taken out of a debate."""

    key: str = Field(default_factory=token)
    said: list[str] = []  # the keys of people's events, of sources, and of messages in a debated conversation
    origins: list[str] = []  # of what it drew on, as `origins_of` names them
    since: float = 0  # when the words came to stand in those; what was written before then cannot hold them
    gone: bool = False  # the origins no longer exist
    terms: list[str] = []  # of the words, by which an option that was named after them is known
    shortened: dict[str, Source] = Field({}, exclude=True)  # conversations without those messages, by the old digests


def origins_of(event: ev.Event) -> list[str]:
    """Lists what the event draws on or names, as `debate:ID`, `fact:ID`, `message:KEY` or `place:CHANNEL`.

    A message counts under its channel's id too, since a thread can be deleted whole.
    """
    facts: list[str] = []
    debates: list[str] = []
    messages: list[str] = []
    match event:
        case ev.Opened():
            debates = [event.parent]
        case ev.Recalled():
            facts = [fact.id for fact in event.facts]
            debates = [source.debate for source in event.decisions]
        case ev.ToolRan():
            debates = event.result.debates
            messages = [*event.result.messages, *sorted({each.partition("/")[0] for each in event.result.messages})]
        case ev.Reopened():
            debates = [event.child]
        case ev.Linked():
            debates = [each.id for each in (*event.earlier, *event.later)]
    named = [f"debate:{each}" for each in debates if each] + [f"fact:{each}" for each in facts]
    named += [f"message:{each}" for each in messages]
    return named + [f"place:{each}" for each in places_of(event)]


def with_comments(debate: Debate, erasure: Erasure) -> Erasure:
    """Widens the erasure to every copy of a comment: in each vote that carries it, and as it was heard."""
    votes = [vote for vote in debate.all(ev.VoteCast) if vote.comment]
    comments = {vote.comment for vote in votes if vote.key in erasure.said or vote.comment in erasure.said}
    copies = [*comments, *(vote.key for vote in votes if vote.comment in comments)]
    return erasure.model_copy(update={"said": [*erasure.said, *copies]})


def is_erased(source: Source, erasure: Erasure) -> bool:
    """Whether the erasure takes all or part of the source."""
    if any(key in erasure.said for key in source.keys):
        return True
    return any(f"place:{each}" in erasure.origins for each in source.places)


def is_unknown(event: ev.Event) -> bool:
    """Whether neither list above has the event. Erasure then assumes the worst of it, and removes it whole."""
    return not isinstance(event, _BY_MODELS + _REPEAT_NOTHING)


def reached_by(debate: Debate, erasure: Erasure) -> set[str]:
    """Returns the keys of the events that may repeat the erased words."""
    reached = {each.key for each in debate.events if erasure.origins and is_unknown(each)}
    for place, event in enumerate(debate.events):
        if event.key in erasure.said or _brings_an_erased_source(event, erasure):
            readers = _readers_of(debate, event, debate.events[place + 1 :])
        elif isinstance(event, ev.Recalled | ev.ToolRan) and set(origins_of(event)) & set(erasure.origins):
            readers = _readers_since(erasure.since, debate.events[place:])
        else:
            continue
        reached |= {each.key for each in readers if isinstance(each, _BY_MODELS)}
        reached |= {each.key for each in debate.events[place:] if is_unknown(each)}
    return reached


def _brings_an_erased_source(event: ev.Event, erasure: Erasure) -> bool:
    match event:
        case ev.Opened(materials=sources) | ev.PersonSpoke(sources=sources):
            return any(is_erased(source, erasure) for source in sources)
    return False


def _readers_since(since: float, events: list[ev.Event]) -> list[ev.Event]:
    """Drops the events from before the words existed. A tool's result from before then never gains them."""
    if isinstance(events[0], ev.ToolRan) and events[0].at < since:
        return []
    return list(dropwhile(lambda event: event.at < since, events))


def _readers_of(debate: Debate, event: ev.Event, later: list[ev.Event]) -> list[ev.Event]:
    """Picks, from the later events, those whose writers may have read this one."""
    match event:
        case ev.PersonSpoke():
            return _readers_of_an_addition(debate, event, later)
        case ev.FollowUpAsked():
            return [each for each in later if _answers(each) == event.key]
        case ev.VoteCast() | ev.Settled() | ev.Reviewed():
            return _readers_of_the_vote(debate, later)
    return later


def _readers_of_an_addition(debate: Debate, spoke: ev.PersonSpoke, later: list[ev.Event]) -> list[ev.Event]:
    if is_chatter(debate, spoke) or not (spoke.text or spoke.sources or spoke.replaces):
        return []
    if (ruled := debate.last(ev.Ruled)) and ruled not in later:
        return later
    number = debate.spoken.index(spoke)
    for place, event in enumerate(later):
        if (brief := getattr(event, "brief", None)) and any(change.said == spoke.key for change in brief.changes):
            return later[place:]  # in a brief that was inherited, or that an erasure left
        if isinstance(event, ev.StepTaken) and event.step.endswith(":heard") and int(str(event.value)) > number:
            return later[place:]
        if isinstance(event, ev.Ruled):
            return later[place + 1 :]
    return []


def is_chatter(debate: Debate, spoke: ev.PersonSpoke) -> bool:
    """Whether the moderator judged the reply to be chatter, so that no other model read it."""
    sifted = debate.all(ev.Sifted)
    return any(spoke.key in each.chatter for each in sifted) and all(spoke.key not in each.passed_on for each in sifted)


def _readers_of_the_vote(debate: Debate, later: list[ev.Event]) -> list[ev.Event]:
    """Picks the events that read votes' comments: follow-up answers, action plans, and rulings after the close."""
    late = tuple(f"{each.key}:" for each in debate.all(ev.Revised) if each.after_the_close)
    readers: list[ev.Event] = []
    for event in later:
        name = event.step if isinstance(event, ev.StepTaken) else event.key
        is_a_readers_tool = isinstance(event, ev.ToolRan) and any(each.key == event.request for each in readers)
        if _answers(event) or f"{name}:".startswith((*late, "action-plan:")) or is_a_readers_tool:
            readers.append(event)
    return readers


def _answers(event: ev.Event) -> str:
    """Returns the key of the follow-up question that the event answers, if any."""
    if isinstance(event, ev.FollowUpAnswered):
        return event.asked
    if isinstance(event, ev.StepTaken) and event.step.startswith("follow-up:"):
        return event.step.removeprefix("follow-up:")
    return ""
