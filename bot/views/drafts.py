"""Shows a draft debate, and asks for consent before other people's words or any file go to a model."""

from bot.views.actions import Action, Verb
from bot.views.posts import Button, Post
from engine.new_debate import checked_question
from engine.record.sources import Materials
from engine.text.parts import Part, inline, part
from engine.text.plain import clip
from engine.text.words import Refusal, Words
from jobs.service import Draft

MOST_LISTED = 20
SHOWN_WHOLE = 300  # characters of a question, when the asker confirms it


class Portable(Post):
    """A post whose buttons name their workspace, so that they work in a direct message too."""


def consent_request(say: Words, draft: Draft) -> Post:
    question = draft.proposal.question
    parts = []
    if question.strip():
        parts.append(part("text", inline(clip(question, SHOWN_WHOLE), strong=True)))
    elif draft.proposal.settles:
        parts.append(part("text", say("consent.settle")))
    parts += _what_would_go(say, draft)
    if informants := draft.proposal.informants:
        parts.append(part("text", say("consent.informants", names=clip(", ".join(map(str, informants)), 200))))
    buttons = []
    if _can_be_debated(question) or (draft.proposal.settles and not question):
        buttons.append(Button(say("button.send"), Action(Verb.CONFIRM, draft.id), primary=True))
    buttons.append(Button(say("button.edit"), Action(Verb.EDIT, draft.id)))
    return Post(parts, buttons)


def when_unsure(say: Words, draft: Draft, workspace: str) -> Portable:
    """Asks whether a message is a question to debate, or a search of past decisions."""
    buttons = []
    if _can_be_debated(draft.proposal.question):
        buttons.append(Button(say("button.debate_it"), Action(Verb.CONFIRM, draft.id, workspace)))
    buttons.append(Button(say("button.search_record"), Action(Verb.LOOK_UP, draft.id, workspace)))
    buttons.append(Button(say("button.edit"), Action(Verb.EDIT, draft.id, workspace)))
    return Portable([part("text", say("consent.unsure")), *_handed_back(say, draft)], buttons)


def without_a_question(say: Words, draft: Draft, workspace: str) -> Portable:
    """Asks for the question, when someone says "settle this" and there is no conversation to take one from."""
    button = Button(say("button.edit"), Action(Verb.EDIT, draft.id, workspace), primary=True)
    return Portable([part("text", say("consent.no_question")), *_handed_back(say, draft)], [button])


def _handed_back(say: Words, draft: Draft) -> list[Part]:
    parts = [part("quote", clip(draft.proposal.question, SHOWN_WHOLE))]
    if draft.proposal.needs_consent:
        parts += _what_would_go(say, draft)
    return parts


def _what_would_go(say: Words, draft: Draft) -> list[Part]:
    proposal = draft.proposal
    parts = [part("text", say("consent.lead", providers=", ".join(draft.providers)))]
    if proposal.quoted:
        names = ", ".join(dict.fromkeys(each.name for each in proposal.quoted))
        parts.append(part("bullet", say("consent.quoted", count=len(proposal.quoted), names=clip(names, 200))))
    if proposal.messages:
        names = ", ".join(dict.fromkeys(said.name for said in proposal.messages))
        parts.append(part("bullet", say("consent.messages", count=len(proposal.messages), names=clip(names, 200))))
    sources = draft.files.sources
    for source in sources[:MOST_LISTED]:
        parts.append(part("bullet", f"{clip(source.title, 100)} ({max(1, len(source.text) // 1024):,} KB)"))
    if len(sources) > MOST_LISTED:
        parts.append(part("bullet", say("consent.more", count=len(sources) - MOST_LISTED)))
    if proposal.links:
        parts.append(part("bullet", say("consent.links", count=len(proposal.links))))
    parts += [part("note", say.text(note)) for note in proposal.notes]
    if proposal.thread_unread:
        parts.append(part("note", say("material.thread_unread")))
    parts += reading_notes(say, draft.files)
    parts.append(part("note", say("consent.secrets")))
    if any(source.origin == "image" for source in sources):
        parts.append(part("note", say("consent.images")))
    return parts


def reading_notes(say: Words, files: Materials) -> list[Part]:
    """Says what could not be read in the files, and what was changed."""
    return [part("note", say.text(note)) for note in files.notes]


def suggestion(say: Words, draft: Draft) -> Post:
    """Offers to debate a message. No model has seen the message."""
    offer = part("note", say("consent.offer", providers=", ".join(draft.providers)))
    return Post([offer], [Button(say("button.debate_it"), Action(Verb.CONFIRM, draft.id))])


def _can_be_debated(question: str) -> bool:
    try:
        checked_question(question)
    except Refusal:
        return False
    return True
