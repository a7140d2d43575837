"""The one table from event to post. The thread, direct messages, the terminal and the exports all read it.

To add a kind of post, define its event in `engine/record/events/`, give it a row in `POST_KINDS`, and put its words in
`words.toml`. A row needs only `parts`. It is then delivered, shown everywhere, and covered by erasure.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from bot.views import (
    action_plans,
    card,
    direct,
    erasure,
    outcome,
    private_answers,
    reviews,
    rounds,
    team_input,
    verdict,
    votes,
)
from bot.views.direct import Direct
from bot.views.posts import Button
from engine.record import events as ev
from engine.record.ballots import Ballot
from engine.record.state import Debate
from engine.text.parts import Part

E = TypeVar("E", bound=ev.Event)


def _nothing(debate: Debate, event: ev.Event) -> list[Any]:
    return []


def _always(debate: Debate, event: ev.Event) -> bool:
    return True


def _never(debate: Debate, event: ev.Event) -> bool:
    return False


def _unless_empty(debate: Debate, event: ev.Event) -> bool:
    return bool(kind_of(event).parts(debate, event))


@dataclass(frozen=True)
class PostKind(Generic[E]):
    """How one type of event is shown. Each function is given the debate as it stands now, and the event."""

    event: type[E]
    parts: Callable[[Debate, E], list[Part]] = _nothing  # what it says
    whole: Callable[[Debate, E], list[Part]] | None = None  # a longer form, for `moot show` and the exports
    terminal: Callable[[Debate, E], list[Part]] | None = None  # another form, for a terminal that follows the debate
    details: Callable[[Debate, E], list[Part]] = _nothing  # what its Details button shows
    detail_buttons: Callable[[Debate, E], list[Button]] = _nothing  # under that
    buttons: Callable[[Debate, E], list[Button]] = _nothing
    menu: Callable[[Debate, E], list[Button]] = _nothing  # its rarer actions, under More
    ballots: Callable[[Debate, E], list[Ballot]] = _nothing  # posted after it
    direct: Callable[[Debate, E], Iterable[Direct]] = _nothing  # who gets a direct message about it
    in_thread: Callable[[Debate, E], bool] = _unless_empty  # `_always` spares rendering a long post to find out
    live: Callable[[Debate, E], bool] = _never  # whether its post may need editing since it was made
    in_reports: bool = True  # whether the HTML report and the decision record list it among the other posts


POST_KINDS: list[PostKind[Any]] = [
    PostKind(ev.Opened, details=card.card_details, detail_buttons=card.card_detail_buttons),
    # While the debate runs
    PostKind(ev.FirstTake, terminal=card.first_take_parts),
    PostKind(ev.Delayed, terminal=card.outage_parts),
    PostKind(
        ev.Briefed,
        rounds.brief_parts,
        whole=rounds.whole_brief_parts,
        terminal=partial(rounds.brief_parts, stands_alone=True),
        details=rounds.whole_brief_parts,
        detail_buttons=rounds.brief_detail_buttons,
        buttons=rounds.brief_buttons,
        in_thread=_always,
        live=rounds.brief_was_changed,
        in_reports=False,
    ),
    PostKind(
        ev.RoundClosed,
        rounds.round_parts,
        whole=rounds.whole_round_parts,
        details=rounds.whole_round_parts,
        detail_buttons=rounds.report_a_result,
        buttons=rounds.round_buttons,
        in_thread=_always,
        live=rounds.was_contradicted_later,
        in_reports=False,
    ),
    PostKind(
        ev.Reported,
        rounds.report_parts,
        whole=rounds.whole_report_parts,
        details=rounds.whole_report_parts,
        buttons=rounds.round_buttons,
        in_thread=_always,
        in_reports=False,
    ),
    # Team input
    PostKind(
        ev.PersonSpoke,
        team_input.spoke_parts,
        buttons=team_input.spoke_buttons,
        in_thread=team_input.needs_a_post,
        in_reports=False,
    ),
    PostKind(
        ev.PersonAsked,
        team_input.question_parts,
        buttons=team_input.question_buttons,
        direct=direct.your_turn,
        in_thread=_always,
        live=_always,
        in_reports=False,
    ),
    PostKind(
        ev.Revised,
        team_input.revision_parts,
        details=verdict.latest_details,
        detail_buttons=verdict.evidence_button,
        buttons=team_input.revision_buttons,
        ballots=votes.added_ballots,
        direct=direct.revised,
        in_reports=False,
    ),
    PostKind(ev.FollowUpAnswered, team_input.follow_up_parts, in_thread=_always),
    # Asking in private
    PostKind(ev.TeamAsked, direct=private_answers.asked),
    PostKind(ev.InformantAdded, direct=private_answers.added),
    PostKind(ev.ReminderFell, direct=private_answers.reminded),
    PostKind(
        ev.InquiryClosed,
        private_answers.answers_parts,
        buttons=private_answers.answers_buttons,
        in_reports=False,
    ),
    # How it ends
    PostKind(
        ev.Ruled,
        verdict.verdict_parts,
        whole=partial(verdict.verdict_parts, whole=True),
        terminal=verdict.terminal_verdict_parts,
        details=verdict.latest_details,
        detail_buttons=verdict.evidence_button,
        buttons=verdict.verdict_buttons,
        ballots=votes.first_ballots,
        direct=direct.ruled,
        in_thread=_always,
        live=lambda debate, _: debate.answer_was_revised or any(each.questions for each in debate.verdicts),
        menu=verdict.result_menu,
        in_reports=False,
    ),
    PostKind(
        ev.Finished,
        verdict.finished_parts,
        buttons=verdict.finished_buttons,
        direct=direct.finished,
        menu=verdict.result_menu,
        in_reports=False,
    ),
    PostKind(ev.Failed, verdict.failure_parts, buttons=verdict.failure_buttons, direct=direct.failed, in_reports=False),
    # The vote
    PostKind(ev.Reminded, direct=direct.reminded),
    PostKind(ev.RunOff, direct=direct.run_off),
    PostKind(ev.VotersLost, votes.voters_lost_parts, in_reports=False),
    PostKind(
        ev.VoteClosed,
        outcome.close_parts,
        whole=partial(outcome.close_parts, whole=True),
        terminal=partial(outcome.close_parts, whole=True),
        details=partial(outcome.close_parts, whole=True),
        buttons=outcome.close_buttons,
        direct=direct.decided,
        in_thread=_always,
        live=_always,
        menu=outcome.close_menu,
        in_reports=False,
    ),
    PostKind(ev.Settled, direct=direct.decided),
    # After the decision
    PostKind(ev.ActionPlanned, terminal=action_plans.planned_parts),
    PostKind(ev.Assigned, direct=direct.assigned),
    PostKind(ev.Linked, direct=direct.challenged),
    PostKind(
        ev.ReviewAsked,
        reviews.review_parts,
        buttons=reviews.review_buttons,
        menu=reviews.review_menu,
        direct=direct.review_due,
        in_thread=_always,
        live=_always,
        in_reports=False,
    ),
    PostKind(ev.Reaffirmed, reviews.reaffirmed_parts),
    PostKind(ev.Reopened, reviews.reopened_parts, in_reports=False),
    PostKind(ev.Erased, erasure.erasure_parts, direct=direct.option_erased, in_reports=False),
]
_BY_EVENT = {kind.event: kind for kind in POST_KINDS}
_NOT_SHOWN = PostKind(ev.Event, in_thread=_never)


def kind_of(event: ev.Event) -> PostKind[Any]:
    """Finds the event's row. An event without one is shown nowhere."""
    return _BY_EVENT.get(type(event), _NOT_SHOWN)
