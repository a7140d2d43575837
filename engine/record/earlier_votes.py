"""Votes that were cast before the options or the constraints changed."""

from collections.abc import Collection, Mapping

from engine.record import events as ev
from engine.record.state import Debate
from engine.text.words import Text


def overtaken_votes(debate: Debate, choices: Mapping[str, Text], gone: Collection[str]) -> tuple[set[str], set[str]]:
    """The keys of the earlier votes on the decision, and of those among them that cannot carry their option.

    Someone who votes for an option after it was barred knows that, so their vote counts.
    """
    if debate.last(ev.Revised) is None and debate.last(ev.Erased) is None:
        return set(), set()
    earlier: set[str] = set()
    cast: list[ev.VoteCast] = []
    cast_before_out: dict[Text, set[str]] = {}  # by each option that is barred or withdrawn now
    for event in debate.events:
        if isinstance(event, ev.VoteCast) and event.ballot == "decision":
            cast.append(event)
        elif isinstance(event, ev.Ruled | ev.Revised) and (out := _ruled_out_by(event, cast_before_out)) is not None:
            keys = {vote.key for vote in cast}
            if out != set(cast_before_out) or _changes_the_terms(event):
                earlier = keys
            cast_before_out = {option: cast_before_out.get(option, keys) for option in out}
    void = set()
    for vote in cast:
        if vote.choice in gone or vote.key in cast_before_out.get(choices.get(vote.choice, ""), ()):
            void.add(vote.key)
    return earlier, void


def lost_votes(debate: Debate) -> set[str]:
    """The keys of the anonymous votes that an import could not tie to their voters."""
    lost = debate.last(ev.VotersLost)
    if lost is None:
        return set()
    return {vote.key for vote in debate.all(ev.VoteCast)} - {vote.key for vote in debate.since(lost, ev.VoteCast)}


def _ruled_out_by(event: ev.Ruled | ev.Revised, so_far: Collection[Text]) -> set[Text] | None:
    """The options that are barred or withdrawn from this event on. None if it changes nothing for the vote."""
    if event.verdict is None and event.brief is None:
        return None
    barred = event.verdict.barred if event.verdict else so_far
    return {*barred, *(event.brief.withdrawn if event.brief else ())}


def _changes_the_terms(event: ev.Ruled | ev.Revised) -> bool:
    if isinstance(event, ev.Ruled):
        return True  # a vote can come before it only if the verdict was written again
    return any(change.kind != "fact" and change.fate == "holds" for change in event.changes)
