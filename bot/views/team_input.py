"""What the team has changed in a debate, and what came of it."""

from itertools import pairwise

from bot.views.verdict import answer_parts
from bot.views.words import words_for
from engine.record import brief_changes
from engine.record import events as ev
from engine.record.state import Debate
from engine.record.turns import Brief, Change
from engine.text.parts import Part, bold, inline, part, prose, section
from engine.text.plain import clip
from engine.text.words import Words
from jobs.service import listens

LONGEST_SHOWN = 400  # the reply itself stands just above


def listening_note(debate: Debate) -> list[Part]:
    """Tells people, before they write, who will read it."""
    if listens(debate):
        return [part("note", words_for(debate)("card.listening"))]
    if debate.opened.listening == "mentions" and debate.phase in ("open", "running", "voting"):
        return [part("note", words_for(debate)("card.mentions_only"))]
    return []


def addition_parts(debate: Debate, spoke: ev.PersonSpoke) -> list[Part]:
    say = words_for(debate)
    if spoke.replaces:
        key = "change.corrected" if spoke.text else "change.removed"
        return prose("text", say(key, name=str(spoke.by), old=spoke.replaces, new=spoke.text))
    lead = say(f"added.{spoke.kind}", name=str(spoke.by), claim=spoke.claim or "–")
    return prose("text", " ".join([spoke.text, *(f"({each.title})" for each in spoke.sources)]), bold(lead), " ")


def history(say: Words, brief: Brief) -> list[Part]:
    """Who changed what, and the facts that the team still disputes."""
    disputed = [
        " / ".join(say("change.says", name=str(claim.by), new=claim.new) for claim in dispute.claims)
        for dispute in brief.disputes
    ]
    return [
        *section(say("brief.disputed"), disputed),
        *section(say("brief.changes"), [say.text(brief_changes.told(change)) for change in brief.changes]),
    ]


def since_the_decision(debate: Debate) -> list[Part]:
    """What people said once the vote had closed, which the decision did not take in."""
    closed = debate.closed
    later = [each for each in debate.all(ev.Revised) if closed and each.after_the_close and each.at > closed.at]
    parts = [each for revised in later for each in revision_parts(debate, revised)]
    return [part("text", bold(words_for(debate)("brief.since"))), *parts] if parts else []


def revision_parts(debate: Debate, revised: ev.Revised) -> list[Part]:
    """Nothing, for replies that brought nothing."""
    say = words_for(debate)
    if revised.failure:
        key = "verdict.not_revised" if revised.asked else "verdict.not_weighed"
        return [part("text", say(key, why=revised.failure.told(say)))]
    parts = [part("bullet", inline(_short(say, change))) for change in revised.changes]
    parts += [part("note", say.text(each)) for each in revised.notices]
    if revised.verdict and rewrote(debate, revised):
        remark = prose("text", revised.remark)
        return [part("heading", say("verdict.revised")), *parts, *remark, *answer_parts(debate, revised.verdict)]
    if revised.turned_to:
        parts += prose("text", revised.remark, bold(f"⚠ {say('verdict.would_turn', option=revised.turned_to)}"), " ")
    elif revised.remark:
        stands = say("verdict.decision_stands" if revised.after_the_close else "verdict.stands")
        parts += prose("text", revised.remark, bold(stands), " ")
    return parts


def rewrote(debate: Debate, revised: ev.Revised) -> bool:
    """Whether it gave another answer than the one before it."""
    for before, after in pairwise(debate.verdicts):
        if after is revised.verdict:
            return bool(revised.asked) or before.answer != after.answer
    return False


def _short(say: Words, change: Change) -> str:
    shortened = {"new": clip(change.new, LONGEST_SHOWN), "old": clip(change.old, LONGEST_SHOWN)}
    return say.text(brief_changes.told(change.model_copy(update=shortened)))
