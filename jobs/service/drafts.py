"""Holds a question as a draft until its asker agrees to send other people's words, or files, to the models."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal

from pydantic import BaseModel
from redis.exceptions import RedisError

from engine.materials.uploads import require_sight
from engine.record.options import Options, Person
from engine.record.sources import Material, Materials
from engine.record.state import Debate
from engine.text.addresses import URL
from engine.text.plain import clean, language_of
from engine.text.secrets import redact
from engine.text.words import Notice, Refusal, Words, notice
from jobs.runtime import Runtime
from jobs.service.actor import Actor
from jobs.service.debates import Debates
from jobs.service.materials import (
    Attachment,
    Download,
    Quoted,
    add_quoted,
    as_one_source,
    bracketed,
    byline,
    read_attachments,
    say_reading,
)
from jobs.service.speakers import Speakers

_PLACE = ("channel", "thread", "parent", "private_thread")  # what a proposal keeps of its actor


class Said(BaseModel):
    """One message of the conversation that a question came from."""

    name: str
    text: str
    by: str = ""  # their id
    at: float | None = None
    preface: list[Notice] = []  # Moot's lines before it, such as on a gap in its thread


class ChatThread(BaseModel):
    """The thread that a proposal's messages were read from."""

    id: str = ""
    channel: str = ""  # the one that it hangs from, if a debate about it can be held there
    began_here: bool = False  # the message that was pointed at is its first, and has replies
    is_a_debate: bool = False


class Proposal(BaseModel):
    """A question, with the messages and files that a front end found around it."""

    question: str
    options: Options = Options()
    messages: list[Said] = []
    attachments: list[Attachment] = []
    quoted: list[Quoted] = []
    notes: list[Notice] = []  # on what the messages show that could not be read
    thread_unread: bool = False
    people: dict[str, Person] = {}  # whom the question may mention, by the `@name` that stands for each
    informants: list[Person] = []  # others who are asked if they can be, such as a thread's writers; never the asker
    found_in: ChatThread = ChatThread()
    settles: Literal["", "always", "unless_reworded"] = ""  # whether the debate is to settle the messages' argument
    owner: str = ""  # the only one who may confirm it, if set
    channel: str = ""
    thread: str = ""
    parent: str = ""
    private_thread: bool = False

    @property
    def needs_consent(self) -> bool:
        return bool(self.messages or self.attachments or self.quoted or self.notes)

    def settle(self, asker: Person, when: Literal["always", "unless_reworded"]) -> None:
        """Leaves the question for a model to write from the messages, and makes their writers the informants."""
        self.question = ""
        self.settles = when
        writers = {said.by: Person(id=said.by, name=said.name) for said in self.messages}
        self.informants = [person for person in writers.values() if person.id not in ("", asker.id)]

    def reword(self, question: str) -> None:
        """Takes the asker's own question in place of the one that was proposed."""
        self.question = question
        if self.settles == "unless_reworded":
            self.settles = ""
            self.informants = []

    def as_drafted(self, actor: Actor) -> Actor:
        """Returns the actor as if in the place where this was drafted, which is where the debate will be held."""
        return replace(actor, **self.model_dump(include=set(_PLACE)))

    @property
    def named(self) -> list[Person]:
        """The people to ask besides those in the options: whom the question still mentions, and the informants."""
        mentioned = []
        rest = self.question
        for mention in sorted(self.people, key=len, reverse=True):  # so that @anna is not taken for @ann
            if mention in rest:
                mentioned.append(self.people[mention])
                rest = rest.replace(mention, "")
        return [*mentioned, *self.informants]

    @property
    def links(self) -> list[str]:
        return list(dict.fromkeys(url for said in self.messages for url in URL.findall(said.text)))


@dataclass(frozen=True)
class Draft:
    """A proposal that is stored for an hour, with the providers that its text would go to."""

    id: str
    proposal: Proposal
    providers: list[str]
    files: Materials = field(default_factory=Materials)  # what came of reading its attachments


class Drafts:
    def __init__(self, runtime: Runtime, debates: Debates, speakers: Speakers) -> None:
        self._stored = runtime.workspaces
        self._debates = debates
        self._speakers = speakers

    async def save(self, actor: Actor, proposal: Proposal, download: Download) -> Draft:
        """Stores a draft that only the actor may confirm.

        Its files are read now, so that they know what they confirm.
        """
        draft = await self._save(actor, proposal, owner=actor.person.id)
        await actor.brings_bot(actor.channel)  # its files can be read only from inside
        if not proposal.attachments:
            return draft
        await say_reading(actor, proposal.attachments)
        files = await read_attachments(actor, proposal.attachments, download)
        opened = self._debates.prepare(actor, "draft", proposal.options).opened
        require_sight(files, self._speakers.lineup(opened).models, strict=False)
        await self._stored.keep_draft_files(actor.workspace, draft.id, files)
        return replace(draft, files=files)

    async def suggest(self, actor: Actor, text: str) -> Draft | None:
        """Stores a draft that anyone may confirm, if the channel wants suggestions and this message has had none."""
        if not await self._stored.wants_suggestions(actor.workspace, actor.channel):
            return None
        if not await self._stored.first_sight(actor.workspace, actor.request):
            return None
        return await self._save(actor, Proposal(question=text), owner="")

    async def find(self, actor: Actor, draft_id: str) -> Proposal:
        """Returns a draft's proposal, unless it has expired or is someone else's."""
        stored = await self._stored.draft(actor.workspace, draft_id)
        if stored is None:
            raise Refusal("refusal.draft_gone")
        proposal = Proposal.model_validate_json(stored)
        if proposal.owner not in ("", actor.person.id):
            raise Refusal("refusal.not_your_draft")
        return proposal

    async def confirm(
        self,
        actor: Actor,
        draft_id: str,
        download: Download,
        *,
        question: str | None = None,
        mode: str = "",
        ask: Sequence[Person] = (),
    ) -> Debate:
        """Opens a draft's debate. A `question` or `mode` takes the place of the draft's, and `ask` adds to it."""
        proposal = await self.find(actor, draft_id)
        if question is not None:
            proposal.reword(question)
        if mode:
            proposal.options.mode = mode
        proposal.options.ask += ask
        files = await self._stored.draft_files(actor.workspace, draft_id)
        if files is None:  # it has none, or an earlier release kept it
            files = await read_attachments(actor, proposal.attachments, download)
        untitled = bool(proposal.settles) and not proposal.question.strip()
        if untitled:
            language = language_of(" ".join(said.text for said in proposal.messages))
            proposal.question = Words(language)("argument.question")
        materials = await _with_talk(files, proposal)
        there = replace(proposal.as_drafted(actor), request=draft_id)
        if proposal.settles:
            there = self._beside(proposal.found_in, there)
        new = self._debates.prepare(there, proposal.question, proposal.options, materials, informants=proposal.named)
        new.opened.untitled = untitled
        new.opened.settles = proposal.found_in.id if proposal.settles else ""
        debate = await self._debates.open(there, new)
        with suppress(RedisError):  # the debate is stored, and the draft expires
            await self._stored.drop_draft(actor.workspace, draft_id)
        return debate

    def _beside(self, thread: ChatThread, actor: Actor) -> Actor:
        """Returns the actor as if in the thread's channel, where a debate gets a thread of its own, if it may."""
        outside = replace(actor, channel=thread.channel, thread="", parent="")
        return outside if thread.channel and self._debates.is_allowed_here(outside) else actor

    async def _save(self, actor: Actor, proposal: Proposal, owner: str) -> Draft:
        # The question may still be missing, and the other checks should not wait for it.
        providers = self._speakers.providers(self._debates.prepare(actor, "draft", proposal.options).opened)
        place = {name: getattr(actor, name) for name in _PLACE}
        kept = proposal.model_copy(deep=True, update={"owner": owner, **place})
        kept.question = redact(clean(kept.question))[0]
        written: list[Said | Quoted] = [*kept.messages, *kept.quoted]
        for said in written:
            said.text = redact(clean(said.text))[0]
        return Draft(await self._stored.keep_draft(actor.workspace, kept.model_dump_json()), kept, providers)


async def _with_talk(materials: Materials, proposal: Proposal) -> Materials:
    """Adds the proposal's links, notes, quoted material and conversation to its files."""
    materials.links = proposal.links
    if proposal.thread_unread:
        materials.notes.append(notice("material.thread_unread"))
    materials.notes += proposal.notes
    await add_quoted(materials, proposal.quoted, language_of(proposal.question))
    if proposal.messages:  # their secrets went when the draft was kept
        materials.sources.append(_conversation(proposal))
    return materials


def _conversation(proposal: Proposal) -> Material:
    """Joins the proposal's messages into one source.

    A message that became the question is included, since only here does it have its date. Moot's own lines are messages
    by nobody, so that they stay when the message beside them is withdrawn.
    """
    say = Words(language_of(proposal.question))
    talk: list[tuple[str, str]] = []
    for said in proposal.messages:
        talk += [("", bracketed(say, note)) for note in said.preface]
        talk.append((said.by, f"{byline(said.name, said.at)} {said.text}"))
    if proposal.thread_unread:
        talk.append(("", bracketed(say, notice("material.thread_unread"))))
    source = as_one_source(say("material.conversation"), "chat", talk)
    names = {said.by: said.name for said in proposal.messages if said.by}
    for message in source.messages:
        message.name = names.get(message.by, "")
    return source
