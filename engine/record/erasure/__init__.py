"""Takes words out of a journal, and with them whatever models wrote after reading them.

`reach` finds what read them, and `remains` says what is kept of each such event.
"""

from collections.abc import Collection

from engine.record import ballots
from engine.record import events as ev
from engine.record.action_plans import needs_a_run
from engine.record.earlier_votes import terms_of_the_vote
from engine.record.erasure.reach import Erasure, origins_of, reached_by, with_comments
from engine.record.erasure.remains import Remains, without_the_words
from engine.record.state import Debate

__all__ = ["CLOSED", "FOR_SHOW", "Erasure", "erased", "origins_of", "without_what_was_drawn"]

CLOSED = ("decided", "finished", "cancelled")  # the phases in which nothing is written again
FOR_SHOW = "for show"  # the key of an erasure that is not stored
_POSTED = (ev.FirstTake, ev.Shown, ev.Ruled, ev.Revised)
_OF_THE_VOTE = (
    *(ev.Extended, ev.RunOff, ev.Reminded, ev.VoteClosed, ev.CloseUndone, ev.Settled),
    *(ev.Assigned, ev.Linked, ev.Confirmed, ev.ActionPlanned, ev.PremiseChecked),
)


def erased(debate: Debate, erasure: Erasure) -> Debate | None:
    """Returns the debate without the erased words. None if neither it nor a run of it can hold them.

    Until the vote has closed, what is removed is written again. After that, the outcome stays as it is.
    """
    return _rewritten(debate, with_comments(debate, erasure), again=debate.phase not in CLOSED)


def without_what_was_drawn(debate: Debate, places: Collection[str]) -> Debate:
    """Returns the debate without what came from these channels, to be shown and never stored."""
    erasure = Erasure(key=FOR_SHOW, origins=[f"place:{place}" for place in places])
    shown = _rewritten(debate, erasure, again=debate.verdict is None) or debate
    if mark := shown.find(ev.Erased, erasure.key):
        mark.by_models_too = False  # nothing has happened that the thread should tell of
    return shown


def _rewritten(debate: Debate, erasure: Erasure, *, again: bool) -> Debate | None:
    reached = reached_by(debate, erasure)
    cleared = [without_the_words(debate, event, erasure) for event in debate.events]
    if not reached and cleared == debate.events and not (needs_a_run(debate) and erasure.origins):
        return None
    remains = Remains(debate, erasure, [each for each in cleared if each and each.key not in reached], again=again)
    events = []
    for event in filter(None, cleared):
        kept = remains.of(event) if event.key in reached else remains.pass_on(event)
        if kept:
            events.append(kept)

    if debate.verdict and not any(isinstance(event, ev.Ruled) for event in events):
        events = [event for event in events if not isinstance(event, _OF_THE_VOTE)]
        events.append(ev.Restarted(choices=remains.options_to_argue))
    mark = ev.Erased(key=erasure.key, options=list(map(remains.label, ballots.options_in_place(debate))))
    mark.by_models_too = any(isinstance(each, _POSTED) and each.key in reached for each in debate.events)
    mark.written_again = again and mark.by_models_too
    if mark.written_again:
        mark.terms = remains.relabelled(terms_of_the_vote(debate))
    opened, *later = events
    assert isinstance(opened, ev.Opened)
    return Debate(opened, [*later, mark])
