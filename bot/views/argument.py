"""The one post in the thread of an argument that a debate settles. It is edited as the debate goes on."""

from bot.views.card import QUESTION_SHOWN, recommendation_part
from bot.views.outcome import outcome_title
from bot.views.posts import Post
from bot.views.words import words_for
from engine.record import events as ev
from engine.record.state import Debate
from engine.steps.argument import LONGEST_LINE, MOST_POINTS
from engine.text.parts import Part, bold, link, part
from engine.text.plain import clip


def argument_post(debate: Debate, url: str) -> Post:
    """Says who holds what, what was corrected and what is open, and links to the debate's card at `url`."""
    say = words_for(debate)
    read = debate.last(ev.ArgumentRead) or ev.ArgumentRead(question="")
    views = [f"{view.name}: {view.text}" for view in read.views]
    corrections = [say("settling.corrected_by", fact=each.text, name=each.name) for each in read.corrections]
    parts = [
        part("text", bold(clip(debate.question, QUESTION_SHOWN))),
        *_listed(say("settling.views"), views),
        *_listed(say("settling.corrections"), [*corrections, *_corrected_since(debate)]),
        *_listed(say("settling.open"), _open_points(debate, read)),
        *_result(debate),
        part("note", link(say("settling.link"), url)),
    ]
    return Post(parts)


def _listed(title: str, lines: list[str]) -> list[Part]:
    """Makes a titled list. Unlike `section`, it reads no markup, since the lines hold people's names."""
    if not lines:
        return []
    return [part("text", bold(title)), *(part("bullet", each) for each in lines)]


def _corrected_since(debate: Debate) -> list[str]:
    """Lists the latest facts that the team corrected in the debate. A private answer gets no name."""
    say = words_for(debate)
    lines = []
    for change in debate.brief.changes if debate.brief else []:
        if change.kind != "fact" or change.fate != "holds" or not (change.old and change.new):
            continue
        fact = say("settling.should_read", old=clip(change.old, LONGEST_LINE), new=clip(change.new, LONGEST_LINE))
        spoke = debate.find(ev.PersonSpoke, change.said)
        is_named = spoke and not spoke.private
        lines.append(say("settling.corrected_by", fact=fact, name=str(change.by)) if is_named else fact)
    return lines[-MOST_POINTS:]


def _open_points(debate: Debate, read: ev.ArgumentRead) -> list[str]:
    """Lists what the thread left open, or from the verdict on, what the debate did."""
    verdict = debate.verdict
    if verdict is None:
        return read.open_points
    if debate.phase == "decided":
        return []
    points = [each.question for each in verdict.unresolved if not each.outdated]
    points += [each.question for each in verdict.questions]
    return [clip(each, LONGEST_LINE) for each in points[:MOST_POINTS]]


def _result(debate: Debate) -> list[Part]:
    say = words_for(debate)
    if debate.verdict is None:
        return [part("text", say(f"settling.phase_{debate.phase}"))]
    parts = [recommendation_part(debate, debate.verdict)]
    if debate.weak_model:
        parts.append(part("note", f"⚠ {say('list.weak')}"))
    if debate.phase == "decided":
        parts.append(outcome_title(debate))
    return parts
