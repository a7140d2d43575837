"""Posts about team input: what people added or were asked, and what came of it."""

from itertools import pairwise

from bot.views.actions import Action, Verb
from bot.views.erasure import withdraw_button
from bot.views.posts import Button, button
from bot.views.verdict import answer_parts
from bot.views.words import words_for
from engine.record import brief_changes
from engine.record import events as ev
from engine.record.state import Debate
from engine.record.turns import Brief, Change
from engine.record.writer import Writer
from engine.text.parts import Part, bold, inline, moment, part, prose, section
from engine.text.plain import clip
from engine.text.words import Words
from jobs.service import listens

LONGEST_SHOWN = 400  # the reply itself stands just above


def listening_note(debate: Debate) -> list[Part]:
    """Tells people, before they write in the thread, that Moot reads it."""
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
    text = f"{spoke.asked} → {spoke.text}" if spoke.asked else spoke.text
    return prose("text", " ".join([text, *(f"({each.title})" for each in spoke.sources)]), bold(lead), " ")


def spoke_parts(debate: Debate, spoke: ev.PersonSpoke) -> list[Part]:
    return addition_parts(debate, spoke) if spoke in debate.additions and spoke not in debate.inquiry_answers else []


def spoke_buttons(debate: Debate, spoke: ev.PersonSpoke) -> list[Button]:
    return [withdraw_button(words_for(debate), debate)]


def needs_a_post(debate: Debate, spoke: ev.PersonSpoke) -> bool:
    """True for context from a form, and a late private answer.

    A reply is in the thread already, a correction is posted with its effect, and an inquiry's answers together.
    """
    return not (spoke.may_be_chatter or spoke.replaces or spoke.withdrawn or spoke in debate.inquiry_answers)


def question_parts(debate: Debate, asked: ev.PersonAsked) -> list[Part]:
    """Puts a question to a person or, once it is no longer open, says what came of it."""
    if asked not in debate.awaited:
        return [_answered(debate, asked)]
    say = words_for(debate)
    parts = [*Writer(debate).sections(asked.recap), part("text", bold(f"{asked.who}: {say.text(asked.question)}"))]
    if asked.form == "choice":
        parts += [part("bullet", f"{number}. {option}") for number, option in enumerate(asked.options, 1)]
    return [*parts, part("note", say.spans("ask.until", when=moment(asked.deadline)))]


def question_buttons(debate: Debate, asked: ev.PersonAsked) -> list[Button]:
    if asked not in debate.awaited:
        return []
    if asked.form == "choice":
        buttons = [
            Button(f"{index + 1}. {clip(option, 28)}", Action(Verb.PICK, debate.id, asked.key, str(index)))
            for index, option in enumerate(asked.options)
        ]
    else:
        buttons = [button(debate, "button.answer", Verb.ANSWER, asked.key, primary=True)]
    if asked.paste:
        buttons.append(button(debate, "button.prompt", Verb.PROMPT, asked.key))
    return [*buttons, button(debate, "button.skip", Verb.SKIP, asked.key)]


def _answered(debate: Debate, asked: ev.PersonAsked) -> Part:
    say = words_for(debate)
    answer = debate.answer_to(asked)
    if not answer or not answer.values:
        return part("note", say("ask.unanswered", name=str(asked.who)))
    chosen = "" if asked.form == "text" else f" {', '.join(answer.values)}"
    return part("note", say("ask.answered", name=str(asked.who)), chosen)


def follow_up_parts(debate: Debate, answered: ev.FollowUpAnswered) -> list[Part]:
    asked = debate.find(ev.FollowUpAsked, answered.asked)
    question = prose("quote", asked.text, f"{asked.by}: ") if asked else []
    return question + Writer(debate).sections(answered.sections)


def history(say: Words, brief: Brief) -> list[Part]:
    """Lists who changed what in the brief, and the facts that the team still disputes."""
    disputed = [
        " / ".join(say("change.says", name=str(claim.by), new=claim.new) for claim in dispute.claims)
        for dispute in brief.disputes
    ]
    parts = [
        *section(say("brief.disputed"), disputed),
        *section(say("brief.changes"), [say.text(brief_changes.told(change)) for change in brief.changes]),
    ]
    return [*parts, part("note", say("change.reworded"))] if parts else []


def since_the_decision(debate: Debate) -> list[Part]:
    """Lists what people said after the vote closed, which the decision did not take in."""
    closed = debate.closed
    later = [each for each in debate.all(ev.Revised) if closed and each.after_the_close and each.at > closed.at]
    parts = [each for revised in later for each in revision_parts(debate, revised)]
    return [part("text", bold(words_for(debate)("brief.since"))), *parts] if parts else []


def revision_parts(debate: Debate, revised: ev.Revised) -> list[Part]:
    """Writes what new input did to the brief and the answer. Empty if it added nothing."""
    say = words_for(debate)
    if revised.failure:
        key = "verdict.not_revised" if revised.asked else "verdict.not_weighed"
        return [part("text", say(key, why=revised.failure.told(say)))]
    parts = [part("bullet", inline(_short(say, change))) for change in revised.changes]
    parts += [part("note", say.text(each)) for each in revised.notices]
    if revised.verdict and _rewrote(debate, revised):
        remark = prose("text", revised.remark)
        return [part("heading", say("verdict.revised")), *parts, *remark, *answer_parts(debate, revised.verdict)]
    if revised.broken:  # the outcome's post says whether the decision stands
        parts += prose("text", revised.remark)
    elif revised.turned_to:
        parts += prose("text", revised.remark, bold(f"⚠ {say('verdict.would_turn', option=revised.turned_to)}"), " ")
    elif revised.remark:
        stands = say("verdict.decision_stands" if revised.after_the_close else "verdict.stands")
        parts += prose("text", revised.remark, bold(stands), " ")
    return parts


def revision_buttons(debate: Debate, revised: ev.Revised) -> list[Button]:
    if revised.failure and not revised.asked:
        return [button(debate, "button.retry", Verb.WEIGH)]
    if _rewrote(debate, revised):
        return [button(debate, "button.details", Verb.DETAILS, revised.key)]
    return []


def _rewrote(debate: Debate, revised: ev.Revised) -> bool:
    """Whether the revision gave another answer than the one before it."""
    for before, after in pairwise(debate.verdicts):
        if after is revised.verdict:
            return bool(revised.asked) or before.answer != after.answer
    return False


def _short(say: Words, change: Change) -> str:
    shortened = {"new": clip(change.new, LONGEST_SHOWN), "old": clip(change.old, LONGEST_SHOWN)}
    return say.text(brief_changes.told(change.model_copy(update=shortened)))
