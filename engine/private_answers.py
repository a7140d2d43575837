"""Turns what someone told Moot in private into wording that they can approve for the team.

Their own words go to one model call, and must be stored nowhere.
"""

from collections.abc import Sequence

from pydantic import Field

from engine.prompts import Block, fenced, joined, prompt
from engine.record import events as ev
from engine.record.events.base import token
from engine.record.options import UNNAMED, Person
from engine.record.speakers import SpeakerRef
from engine.record.state import Debate
from engine.record.working_hours import after_working
from engine.speakers.base import Request
from engine.speakers.schema import Answer, line, schema_for
from engine.steps.inquiry import HOURS_TO_ANSWER
from engine.text.plain import clean
from engine.text.secrets import redact
from engine.text.words import Words


class Wording(Answer):
    kind_of_step = "answer"
    is_an_answer: bool = Field(True, description="False only if the message is plainly about something else.")
    wording: str = line("What the team would read. Empty if they know nothing that bears on it.", 600, optional=True)
    gives_away: bool = Field(False, description="Whether teammates could likely tell from it who wrote it.")
    follow_up: str = line("One short question back to them, or empty.", 160, optional=True)


def open_questions(debate: Debate) -> list[str]:
    """Returns what the team is being asked: the verdict's questions once there is one, or else the inquiry's."""
    if debate.verdict and debate.verdict.questions:
        return [each.question for each in debate.verdict.questions]
    asked = debate.last(ev.TeamAsked)
    return asked.questions if asked else []


def first_asked(debate: Debate, asked: ev.TeamAsked) -> list[Person]:
    """Lists those who get the inquiry's questions at once. If an erasure had them rewritten, some were named since."""
    later = debate.since(asked, ev.InformantAdded)
    return [*debate.opened.informants, *(each.person for each in debate.all(ev.InformantAdded) if each not in later)]


def has_the_questions(debate: Debate, person: Person) -> bool:
    """Whether the open questions have been put to this person."""
    sent = [(each.person.id, each.questions) for each in debate.all(ev.InformantAdded)]
    if asked := debate.last(ev.TeamAsked):
        sent += [(each.id, asked.questions) for each in first_asked(debate, asked)]
    return (person.id, open_questions(debate)) in sent


def reminders(debate: Debate) -> dict[float, list[Person]]:
    """Returns when the open inquiry's informants are reminded: halfway through each one's working time."""
    asked = debate.open_inquiry
    if asked is None:
        return {}
    since = [(asked.at, person) for person in first_asked(debate, asked)]
    since += [(added.at, added.person) for added in debate.since(asked, ev.InformantAdded)]
    due: dict[float, list[Person]] = {}
    for start, person in since:
        if (at := after_working(start, HOURS_TO_ANSWER / 2, person.zone)) < asked.deadline:
            due.setdefault(at, []).append(person)
    return due


def confidant(debate: Debate) -> SpeakerRef:
    """Returns the one model that reads people's own words."""
    return debate.plan.lineup.models[0]


def wording_request(debate: Debate, words: str, *, draft: str = "", follow_up: str = "") -> Request:
    """Builds the whole request for a `Wording`, from `wording_prompt`."""
    limits = debate.plan.limits
    blocks = wording_prompt(debate, words, draft=draft, follow_up=follow_up)
    return Request(
        system=prompt("inquiry.confidant").text,
        blocks=tuple(block.text for block in blocks if block.text),
        schema=schema_for(Wording, {}),
        name=Wording.__name__,
        max_tokens=limits.reply_tokens,
        effort=limits.effort_for(Wording.kind_of_step),
    )


def wording_prompt(debate: Debate, words: str, *, draft: str = "", follow_up: str = "") -> Sequence[Block]:
    """Builds the prompt that `Wording` answers, under the system prompt `inquiry.confidant`.

    `draft` is the wording so far, if these words add to it or correct it. `follow_up` is the one question that they
    may be asked back, once it has been asked.
    """
    asked = [fenced("question", each, role="put to them") for each in [*open_questions(debate), follow_up] if each]
    return [
        joined(fenced("question", debate.corrected_question, role="the team's decision"), *asked),
        fenced("passage", draft, role="the wording so far") if draft else Block(),
        fenced("team", redact(clean(words))[0], role="their reply"),
        joined(prompt("inquiry.word"), prompt("inquiry.no_follow_up" if follow_up else "inquiry.follow_up")),
    ]


def as_an_addition(debate: Debate, wording: str, name: Person | None = None) -> ev.PersonSpoke:
    """Returns the approved wording as an event that holds no trace of its writer, unless they gave their `name`."""
    by = name or Person(id=UNNAMED + token(), name=Words(debate.language)("inquiry.teammate"))
    is_held = bool(debate.opened.informants) and not debate.all(ev.InquiryClosed)
    spoke = ev.PersonSpoke(by=by, text=wording, private=True, to_weigh=not is_held)
    if is_held:
        spoke.at = (debate.last(ev.TeamAsked) or debate.opened).at  # when someone answered could give them away
    return spoke


def with_answers_together(debate: Debate) -> list[ev.Event]:
    """Returns the events with the inquiry's answers right after its questions, so that their places tell nothing."""
    asked = debate.last(ev.TeamAsked)
    if asked is None:
        return debate.events
    later = debate.after(asked)
    answers = [each for each in debate.inquiry_answers if each in later]
    earlier = debate.events[: len(debate.events) - len(later)]
    return [*earlier, *answers, *(each for each in later if each not in answers)]
