"""Debates that start from a message. Other people's words and any files leave only after the asker confirms."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from pydantic import BaseModel

from engine.evidence.documents import MOST_FILES, Upload, add_source, check_size, read_uploads
from engine.record.options import Options
from engine.record.sources import Material, Materials
from engine.text.parts import URL
from engine.text.plain import clean, language_of
from engine.text.secrets import redact
from engine.text.words import Notice, Refusal, Text, Words, notice
from jobs.runtime import Runtime
from jobs.service.actor import Actor
from jobs.service.quoting import Quoted, add_quoted
from jobs.service.speakers import Speakers
from jobs.service.starting import Starting


class Attachment(BaseModel):
    name: str
    size: int
    url: str


class Said(BaseModel):
    name: str
    text: str


class Proposal(BaseModel):
    """A question, with what a front end found around it."""

    question: str
    options: Options = Options()
    messages: list[Said] = []
    attachments: list[Attachment] = []
    quoted: list[Quoted] = []
    notes: list[Notice] = []  # on what the messages show that could not be read
    thread_unread: bool = False
    owner: str = ""  # the only one who may confirm it, if set
    channel: str = ""
    thread: str = ""
    parent: str = ""

    @property
    def needs_consent(self) -> bool:
        return bool(self.messages or self.attachments or self.quoted or self.notes)

    @property
    def links(self) -> list[str]:
        return list(dict.fromkeys(url for said in self.messages for url in URL.findall(said.text)))


@dataclass(frozen=True)
class Draft:
    """A proposal that is kept for an hour, and where its text would go."""

    id: str
    proposal: Proposal
    providers: list[str]


Download = Callable[[str, Attachment], Awaitable[bytes]]
"""Fetches a workspace's file, and raises a Refusal if it cannot."""


class Drafts:
    def __init__(self, runtime: Runtime, starting: Starting, speakers: Speakers) -> None:
        self._stored = runtime.workspaces
        self._starting = starting
        self._speakers = speakers

    async def keep(self, actor: Actor, proposal: Proposal) -> Draft:
        """Only the actor may confirm it."""
        draft = await self._keep(actor, proposal, owner=actor.person.id)
        await actor.brings_bot(actor.channel)  # its files can be read only from inside
        return draft

    async def suggest(self, actor: Actor, text: str) -> Draft | None:
        """A draft that anyone may confirm, if the channel asked for suggestions and this message had none yet."""
        if not await self._stored.wants_suggestions(actor.workspace, actor.channel):
            return None
        if not await self._stored.first_sight(actor.workspace, actor.request):
            return None
        return await self._keep(actor, Proposal(question=text), owner="")

    async def recall(self, actor: Actor, draft_id: str) -> Proposal:
        stored = await self._stored.draft(actor.workspace, draft_id)
        if stored is None:
            raise Refusal("refusal.draft_gone")
        proposal = Proposal.model_validate_json(stored)
        if proposal.owner not in ("", actor.person.id):
            raise Refusal("refusal.not_your_draft")
        return proposal

    async def confirm(
        self, actor: Actor, draft_id: str, download: Download, *, question: str | None = None, mode: str = ""
    ) -> None:
        """Opens the debate. A `question` or `mode` takes the place of the draft's."""
        proposal = await self.recall(actor, draft_id)
        if question is not None:
            proposal.question = question
        if mode:
            proposal.options.mode = mode
        materials = await _materials(actor.workspace, proposal, download)
        there = replace(
            actor, channel=proposal.channel, thread=proposal.thread, parent=proposal.parent, request=draft_id
        )
        await self._starting.open(there, self._starting.prepare(there, proposal.question, proposal.options, materials))
        await self._stored.drop_draft(actor.workspace, draft_id)

    async def _keep(self, actor: Actor, proposal: Proposal, owner: str) -> Draft:
        # The question may still be missing, and the other checks should not wait for it.
        providers = self._speakers.providers(self._starting.prepare(actor, "draft", proposal.options).opened)
        place = {"channel": actor.channel, "thread": actor.thread, "parent": actor.parent}
        kept = proposal.model_copy(deep=True, update={"owner": owner, **place})
        kept.question = redact(clean(kept.question))[0]
        written: list[Said | Quoted] = [*kept.messages, *kept.quoted]
        for said in written:
            said.text = redact(clean(said.text))[0]
        return Draft(await self._stored.keep_draft(actor.workspace, kept.model_dump_json()), kept, providers)


async def read_attachments(workspace: str, attachments: list[Attachment], download: Download) -> Materials:
    notes: list[Text] = []
    uploads = []
    for number, attachment in enumerate(attachments, 1):
        try:
            check_size(attachment.name, attachment.size)
            data = await download(workspace, attachment) if number <= MOST_FILES else b""
            uploads.append(Upload(attachment.name, data))
        except Refusal as refusal:
            notes.append(refusal.notice)
    files = await read_uploads(uploads, strict=False)
    return Materials(files.sources, notes=notes + files.notes)


async def _materials(workspace: str, proposal: Proposal, download: Download) -> Materials:
    materials = await read_attachments(workspace, proposal.attachments, download)
    materials.links = proposal.links
    if proposal.thread_unread:
        materials.notes.append(notice("material.thread_unread"))
    materials.notes += proposal.notes
    await add_quoted(materials, proposal.quoted, language_of(proposal.question))
    talk = "\n\n".join(f"{said.name}: {said.text}" for said in proposal.messages if said.text != proposal.question)
    if talk:
        title = Words(language_of(proposal.question))("material.conversation")  # speakers read it, and cite by it
        await add_source(materials, Material(title, "chat", talk))
    return materials
