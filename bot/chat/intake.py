"""Debates that start from a message. Other people's words and any files leave only after the asker confirms."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import replace

from pydantic import BaseModel

from bot.views.posts import Button, Post
from engine.evidence.documents import MOST_FILES, Upload, add_source, check_size, read_uploads
from engine.record.options import Options
from engine.record.sources import Materials, Source
from engine.starting import checked_question
from engine.text.parts import URL, inline, part
from engine.text.plain import clean, clip, language_of
from engine.text.secrets import redact
from engine.text.words import Refusal, Words
from jobs.service import workspaces
from jobs.service.actor import Actor
from jobs.service.debates import Service

_WEIGHS_TWO = re.compile(
    r"\b(?:should|shall|do) we\b[^?]{3,150}\bor\b[^?]{2,100}\?|\w (?:vs\.?|versus) \w[^?]{0,100}\?"
    r"|\b(?:torn|choos\w+|decid\w+) between\b.{2,100}\b(?:and|or)\b|\bwhich is better\b.{0,100}\bor\b"
    r"|중에?서? ?(?:뭐|무엇|어느|어떤).{0,60}\?|까요?[,?]? (?:아니면|또는) .{1,80}\?",
    re.IGNORECASE,
)


class Attachment(BaseModel):
    name: str
    size: int
    url: str


class Said(BaseModel):
    name: str
    text: str


class Proposal(BaseModel):
    question: str
    options: Options = Options()
    messages: list[Said] = []
    attachments: list[Attachment] = []
    thread_unread: bool = False
    owner: str = ""  # the only one who may confirm it, if set
    channel: str = ""
    thread: str = ""
    parent: str = ""


Download = Callable[[str, Attachment], Awaitable[bytes]]
"""Fetches a workspace's file, and raises a Refusal if it cannot."""


def weighs_two_options(text: str) -> bool:
    return len(text) <= 500 and bool(_WEIGHS_TWO.search(text))


def _providers(service: Service, actor: Actor, proposal: Proposal) -> str:
    lineup = service.lineup(service.draft(actor, "draft", proposal.options))
    return ", ".join(service.runtime.roster.providers(lineup))


async def _keep(service: Service, actor: Actor, proposal: Proposal) -> str:
    kept = proposal.model_copy(
        deep=True, update={"channel": actor.channel, "thread": actor.thread, "parent": actor.parent}
    )
    kept.question = redact(clean(kept.question))[0]
    for said in kept.messages:
        said.text = redact(clean(said.text))[0]
    return await workspaces.keep_draft(service.runtime, actor.workspace, kept.model_dump_json())


async def ask_consent(service: Service, actor: Actor, proposal: Proposal) -> Post:
    say, providers = actor.say, _providers(service, actor, proposal)
    draft = await _keep(service, actor, proposal.model_copy(update={"owner": actor.person.id}))
    parts = (
        [part("text", inline(clip(redact(proposal.question)[0], 300), strong=True))]
        if proposal.question.strip()
        else []
    )
    parts.append(part("text", say("consent.lead", providers=providers)))
    if proposal.messages:
        names = clip(", ".join(dict.fromkeys(said.name for said in proposal.messages)), 200)
        parts.append(part("bullet", say("consent.messages", count=len(proposal.messages), names=names)))
    parts += [
        part("bullet", f"{clip(each.name, 80)} ({max(1, each.size // 1024):,} KB)")
        for each in proposal.attachments[:MOST_FILES]
    ]
    parts += [part("bullet", say("consent.links", count=len(links)))] if (links := _links(proposal)) else []
    parts += [part("note", say("material.thread_unread"))] if proposal.thread_unread else []
    buttons = [Button(say("button.send"), f"confirm:{draft}", True), Button(say("button.edit"), f"edit:{draft}")]
    try:
        checked_question(proposal.question)
    except Refusal:
        buttons = buttons[1:]
    return Post([*parts, part("note", say("consent.secrets"))], buttons)


async def offer(service: Service, actor: Actor, text: str) -> Post | None:
    """A quiet offer to debate a message, in a channel that asked for such offers. No model has seen the message."""
    runtime = service.runtime
    if not weighs_two_options(text) or not await workspaces.wants_suggestions(runtime, actor.workspace, actor.channel):
        return None
    if not await workspaces.first_sight(runtime, actor):
        return None
    proposal, say = Proposal(question=text), actor.say
    line = say("consent.offer", providers=_providers(service, actor, proposal))
    return Post(
        [part("note", line)], [Button(say("button.debate_it"), f"confirm:{await _keep(service, actor, proposal)}")]
    )


async def recall(service: Service, actor: Actor, draft: str) -> Proposal:
    if (stored := await workspaces.read_draft(service.runtime, actor.workspace, draft)) is None:
        raise Refusal("refusal.draft_gone")
    if (proposal := Proposal.model_validate_json(stored)).owner not in ("", actor.person.id):
        raise Refusal("refusal.not_your_draft")
    return proposal


async def confirm(service: Service, actor: Actor, draft: str, proposal: Proposal, download: Download) -> None:
    say, notes, uploads = Words(language_of(proposal.question)), [], []
    for number, attachment in enumerate(proposal.attachments, 1):
        try:
            check_size(attachment.name, attachment.size)
            uploads.append(
                Upload(attachment.name, await download(actor.workspace, attachment) if number <= MOST_FILES else b"")
            )
        except Refusal as refusal:
            notes.append(refusal.told(say))
    files = await read_uploads(uploads, say, strict=False)
    notes += [say("material.thread_unread")] if proposal.thread_unread else []
    materials = Materials(files.sources, _links(proposal), notes + files.notes)
    if talk := "\n\n".join(f"{said.name}: {said.text}" for said in proposal.messages if said.text != proposal.question):
        await add_source(materials, Source(title=say("material.conversation"), origin="chat", text=talk), say)
    actor = replace(actor, channel=proposal.channel, thread=proposal.thread, parent=proposal.parent, request=draft)
    await service.open(actor, service.draft(actor, proposal.question, proposal.options, materials))
    await workspaces.drop_draft(service.runtime, actor.workspace, draft)


def _links(proposal: Proposal) -> list[str]:
    return list(dict.fromkeys(url for said in proposal.messages for url in URL.findall(said.text)))
