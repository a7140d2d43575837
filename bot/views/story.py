"""What each event of a debate reads as, with no buttons. The terminal and the exports show these one after another."""

from bot.views.changes import addition_parts, revision_parts
from bot.views.erasure import erasure_parts
from bot.views.outcome import close_parts
from bot.views.review import review_parts
from bot.views.rounds import shown_parts, title_of
from bot.views.verdict import receipt_part, verdict_details, verdict_parts
from bot.views.votes import REASONS_SHOWN, ballot_parts
from bot.views.words import words_for
from engine.record import ballots
from engine.record import events as ev
from engine.record.state import Debate
from engine.record.writer import Writer
from engine.text.parts import Part, bold, link, moment, part, prose
from engine.text.words import Refusal

TOLD = (
    *(ev.Shown, ev.PersonSpoke, ev.PersonAsked, ev.Ruled, ev.Revised, ev.Finished, ev.Failed),
    *(ev.VoteClosed, ev.FollowUpAnswered, ev.ReviewAsked, ev.Reopened, ev.Reaffirmed, ev.Erased, ev.VotersLost),
)
"""The events that people read of."""


def story(debate: Debate) -> list[Part]:
    """The whole debate, with nothing left out."""
    parts = []
    for event in debate.events:
        parts += told(debate, event, whole=True)
        if isinstance(event, ev.Ruled):
            parts += [each for ballot in ballots.ballots(debate) for each in ballot_parts(debate, ballot)]
    return parts


def details(debate: Debate, key: str) -> list[Part]:
    """What stands behind a reply's button."""
    if (debate.find(ev.Ruled, key) or debate.find(ev.Revised, key)) and debate.verdict:
        return verdict_details(debate, debate.verdict)
    if shown := debate.find(ev.Briefed, key) or debate.find(ev.RoundClosed, key) or debate.find(ev.Reported, key):
        return told(debate, shown, whole=True)
    raise Refusal("refusal.old_button")


def told(debate: Debate, event: ev.Event, *, whole: bool = False) -> list[Part]:
    say = words_for(debate)
    match event:
        case ev.Shown():
            return [part("heading", title_of(debate, event)), *shown_parts(debate, event, whole=whole)]
        case ev.PersonSpoke():
            return addition_parts(debate, event) if event in debate.additions else []
        case ev.PersonAsked():
            return _question(debate, event) if event in debate.awaited else [_answered(debate, event)]
        case ev.Ruled():
            return [part("heading", say("verdict.title")), *verdict_parts(debate, event, whole=whole)]
        case ev.Revised():
            return revision_parts(debate, event)
        case ev.Finished():
            return [part("text", say("card.finished")), receipt_part(debate)]
        case ev.Failed():
            return _failure(debate, event)
        case ev.VoteClosed():
            return close_parts(debate, event, None if whole else REASONS_SHOWN)
        case ev.FollowUpAnswered():
            asked = debate.find(ev.FollowUpAsked, event.asked)
            question = prose("quote", asked.text, f"{asked.by}: ") if asked else []
            return question + Writer(debate).sections(event.sections)
        case ev.ReviewAsked():
            return review_parts(debate, event)
        case ev.Reopened():
            return [part("text", say.spans("after.reopened", name=str(event.by), debate=link(event.child, event.url)))]
        case ev.Reaffirmed():
            return [part("text", say("after.holds", name=str(event.by)))]
        case ev.Erased():
            return erasure_parts(debate, event)
        case ev.VotersLost() if debate.phase == "voting":
            return [part("text", say("vote.voters_lost"))]
    return []


def _question(debate: Debate, asked: ev.PersonAsked) -> list[Part]:
    say = words_for(debate)
    parts = [*Writer(debate).sections(asked.recap), part("text", bold(f"{asked.who}: {say.text(asked.question)}"))]
    if asked.form == "choice":
        parts += [part("bullet", f"{number}. {option}") for number, option in enumerate(asked.options, 1)]
    return [*parts, part("note", say.spans("ask.until", when=moment(asked.deadline)))]


def _answered(debate: Debate, asked: ev.PersonAsked) -> Part:
    say, answer = words_for(debate), debate.answer_to(asked)
    if not answer or not answer.values:
        return part("note", say("ask.unanswered", name=str(asked.who)))
    chosen = "" if asked.form == "text" else f" {', '.join(answer.values)}"
    return part("note", say("ask.answered", name=str(asked.who)), chosen)


def _failure(debate: Debate, failed: ev.Failed) -> list[Part]:
    say = words_for(debate)
    causes = [part("text", cause) for cause in dict.fromkeys(failure.told(say) for failure in failed.failures)]
    if failed.absent:
        causes.append(part("text", say("card.absent", sides=[say.text(side) for side in failed.absent])))
    kept = say("card.kept_final") if failed.final else say("card.kept")
    return [part("heading", say("card.failed")), *causes, part("text", kept), receipt_part(debate)]
