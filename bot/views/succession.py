"""Two decisions on one question: the question to the earlier one's owner, and how each is marked."""

from typing import get_args

from bot.views.actions import Action, Verb
from bot.views.posts import Button, Post
from bot.views.words import words_for
from engine.record import events as ev
from engine.record.decision import decision
from engine.record.state import Debate
from engine.text.parts import Part, link, part


def was_asked(debate: Debate, later: str) -> bool:
    """False for a mark from before owners were asked."""
    marks = [each for linked in debate.all(ev.Linked) for each in linked.later if each.id == later]
    return any(each.answer is None or each.by for each in marks)


def challenge_post(debate: Debate, later: str) -> Post:
    """In the earlier decision's thread."""
    say, decided = words_for(debate), decision(debate)
    mark = next((each for each in decided.later if each.id == later), None) if decided else None
    if decided is None or mark is None:
        return Post([part("note", say("challenge.over"))])
    parts = [part("text", say.spans("challenge.chose", debate=link(mark.id, mark.url), choice=mark.choice))]
    if mark.answer:
        parts.append(part("text", say(f"challenge.{mark.answer}", name=str(mark.by))))
    else:
        parts.append(part("text", say("challenge.asks", choice=decided.outcome.course, name=str(decided.owner))))
    answers = [each for each in get_args(ev.Answer) if each != mark.answer]
    return Post(
        parts, [Button(say(f"button.{each}"), Action(Verb.SUPERSEDE, later, debate.id, each)) for each in answers]
    )


def succession_parts(debate: Debate) -> list[Part]:
    say, decided = words_for(debate), decision(debate)
    assert decided
    marks = {
        "decision.superseded_by": [decided.superseded_by] if decided.superseded_by else [],
        "decision.awaits": decided.awaits_agreement,
        "decision.turned_down": decided.turned_down,
        "decision.supersedes": decided.supersedes,
    }
    parts = []
    for key, others in marks.items():
        for other in others:
            marked = (say.spans(key, debate=link(other.id, other.url)), f" ({other.choice})")
            parts.append(part("note", *marked) if key == "decision.supersedes" else part("text", "⚠ ", *marked))
    return parts
