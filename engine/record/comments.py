"""Turns the comment on a vote into something that a person said, so that it is heard like a reply."""

from engine.record import events as ev
from engine.record.options import DAY, UNNAMED, Person
from engine.text.words import Words

GAP = "…"  # stands for words that were erased


def as_spoken(vote: ev.VoteCast, opened: ev.Opened) -> ev.PersonSpoke:
    """Returns the comment without the vote's choice. In an anonymous vote it also has no alias, and no time of day."""
    say = Words(opened.language)
    condition = say("vote.only_if", condition=vote.condition) if vote.condition not in ("", GAP) else ""
    text = "\n".join(filter(None, [condition, vote.reason]))
    spoke = ev.PersonSpoke(key=vote.comment, at=vote.at, by=vote.voter, text=text, on_a_vote=True, to_weigh=True)
    if opened.options.anonymous:
        spoke.by = Person(id=UNNAMED + vote.comment, name=say("vote.a_voter"))
        spoke.at -= spoke.at % DAY
    return spoke
