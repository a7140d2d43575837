"""Finds the votes that were cast before the options or the constraints changed."""

from collections.abc import Collection, Mapping

from engine.record import events as ev
from engine.record.state import Debate
from engine.text.words import Text


def overtaken_votes(debate: Debate, choices: Mapping[str, Text], gone: Collection[str]) -> tuple[set[str], set[str]]:
    """Returns the keys of the earlier votes on the decision, and of those among them that no longer count.

    Someone who votes for an option after it was barred knows that, so their vote counts.
    """
    if debate.last(ev.Revised) is None and debate.last(ev.Erased) is None:
        return set(), set()
    terms, _ = _follow(debate)
    void = set()
    for vote in debate.all(ev.VoteCast):
        cast_before_out = terms.ruled_out.get(str(choices.get(vote.choice)), ())
        if vote.ballot == "decision" and (vote.choice in gone or vote.key in cast_before_out):
            void.add(vote.key)
    return terms.earlier, void


def terms_of_the_vote(debate: Debate) -> ev.VoteTerms:
    """Returns the vote's options and bars as the voters last saw them."""
    terms, before_an_erasure = _follow(debate)
    return before_an_erasure or terms


def _follow(debate: Debate) -> tuple[ev.VoteTerms, ev.VoteTerms | None]:
    """Returns the terms now, and those from before an erasure whose verdict is yet to be written again."""
    terms = ev.VoteTerms()
    erased = None
    cast: set[str] = set()
    cast_before_erasure: set[str] = set()
    listed: set[str] = set()  # the options that have had a button
    for event in debate.events:
        if isinstance(event, ev.VoteCast) and event.ballot == "decision":
            cast.add(event.key)
        elif isinstance(event, ev.Erased):
            cast_before_erasure = cast_before_erasure if erased else set(cast)
            erased = event.terms or erased
        elif isinstance(event, ev.Ruled | ev.Revised) and (event.verdict or event.brief):
            options = set(event.verdict.alternatives) if event.verdict else terms.options
            out = {*(event.verdict.barred if event.verdict else terms.ruled_out)}
            out.update(event.brief.withdrawn if event.brief else ())
            is_new = _changes_the_terms(event, listed) or out != set(terms.ruled_out)
            listed |= options - set(event.verdict.ruled_out) if event.verdict else set()
            last = erased or terms
            earlier = last.earlier
            if erased is None and is_new:
                earlier = set(cast)
            elif erased and (options, out) != (erased.options, set(erased.ruled_out)):
                earlier = set(cast) if is_new else cast_before_erasure  # later voters saw what the erasure left
            erased = None
            terms = ev.VoteTerms(
                options=options,
                ruled_out={option: last.ruled_out.get(option, set(cast)) for option in out},
                earlier=earlier,
            )
    return terms, erased


def lost_votes(debate: Debate) -> set[str]:
    """Returns the keys of the anonymous votes that an import could not tie to their voters."""
    lost = debate.last(ev.VotersLost)
    if lost is None:
        return set()
    return {vote.key for vote in debate.all(ev.VoteCast)} - {vote.key for vote in debate.since(lost, ev.VoteCast)}


def _changes_the_terms(event: ev.Ruled | ev.Revised, listed: set[str]) -> bool:
    if isinstance(event, ev.Ruled):
        return True  # a vote can come before it only if the verdict was written again
    known = {*listed, *(event.verdict.twins if event.verdict else ())}
    return any(each.kind != "fact" and each.fate == "holds" and each.new not in known for each in event.changes)
