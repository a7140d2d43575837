"""Takes answers in private. A person's own words go to one model call, and only a wording that they approve is kept."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePath
from weakref import WeakValueDictionary

from pydantic import BaseModel, Field

from engine.materials.files.limits import MOST_FILES
from engine.private_answers import (
    Wording,
    as_an_addition,
    confidant,
    has_the_questions,
    open_questions,
    wording_request,
)
from engine.record import events as ev
from engine.record.comments import GAP
from engine.record.events.base import token
from engine.record.options import MOST_INFORMANTS, Person
from engine.record.sources import Texts
from engine.record.state import Debate
from engine.text.words import Refusal, Words
from jobs.limits import rates
from jobs.runtime import Runtime
from jobs.service import rules
from jobs.service.access import Access
from jobs.service.actor import Actor
from jobs.service.informants import as_informant
from jobs.service.materials import Attachment, Download
from jobs.service.side_calls import side_call
from jobs.service.team_input import MOST_ADDITIONS, TeamInput
from jobs.storage import keys
from jobs.storage.private_answers import AnswerStore
from jobs.storage.store import MovedOn, WrongPhase
from jobs.worker.past_decisions import find_readable

CALLS_AN_HOUR = 30  # for each person
PATIENCE_SECONDS = 90
LONGEST_REPLY = 8_000


class Worded(BaseModel):
    """What a person is shown for approval. It holds none of their own words, unless they typed the wording."""

    id: str = Field(default_factory=token)  # new at each change, so that a button approves only what stood beside it
    wording: str = ""
    gives_away: bool = False
    follow_up: str = ""  # a question back to them, which is still open
    followed_up: str = ""  # the one that they have had
    files: list[Attachment] = []  # under neutral names, and not downloaded yet
    shares_files: bool = False

    @property
    def can_be_shared(self) -> bool:
        return bool(self.wording or self.shares_files)

    @property
    def is_empty(self) -> bool:
        return not (self.wording or self.files or self.follow_up)


class PrivateAnswers:
    def __init__(self, runtime: Runtime, access: Access, team_input: TeamInput) -> None:
        self._runtime = runtime
        self._access = access
        self._team_input = team_input
        self._turns: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()

    async def waiting_on(self, actor: Actor) -> list[Debate]:
        """Lists the debates that a direct message from the actor may answer, in any workspace of their platform.

        One that they have answered counts only if no other waits for their answer or approval.
        """
        in_hand = []
        unanswered = []
        answered = []
        for debate in await self._that_asked(actor):
            if not await actor.acting_in(debate.workspace).alone.sees(debate.opened.channel):
                continue
            if not (await self._worded(actor, debate)).is_empty:
                in_hand.append(debate)
            elif actor.person.id not in await self._stored(debate).answered():
                unanswered.append(debate)
            else:
                answered.append(debate)
        return [*in_hand, *unanswered] or answered

    async def require_may_answer(self, actor: Actor, debate: Debate) -> None:
        """Refuses unless the debate takes answers, and the actor can read its channel."""
        if debate.phase not in ("running", "failed", "voting", "decided"):
            raise WrongPhase(debate)
        if not _is_asked(debate, actor.person):
            self._access.require_insider(actor)
        if debate.workspace != keys.LOCAL and not await actor.alone.sees(debate.opened.channel):
            raise Refusal("refusal.no_debate", id=debate.id)

    async def word(
        self, actor: Actor, debate: Debate, text: str, files: Sequence[Attachment] = (), *, surely: bool = True
    ) -> Worded | None:
        """Has a model word the actor's reply, or add it to their wording so far. An empty result is "I don't know".

        Unless it is `surely` an answer, returns None if the model finds that it is about something else.
        """
        async with self._turns.setdefault((debate.id, actor.person.id), asyncio.Lock()):  # each adds to the last
            return await self._word(actor, debate, text, files, surely=surely)

    async def _word(
        self, actor: Actor, debate: Debate, text: str, files: Sequence[Attachment], *, surely: bool
    ) -> Worded | None:
        await self.require_may_answer(actor, debate)
        text = rules.checked_text(text, LONGEST_REPLY, optional=bool(files))
        before = await self._worded(actor, debate)
        worded = before.model_copy(update={"id": token()})
        if files:
            worded.files = _neutral(debate, [*before.files, *files])
            worded.shares_files = False
        if text:
            found = await self._ask_the_model(actor, debate, text, before)
            if not (found.is_an_answer or surely):
                return None
            worded.wording = rules.checked_text(found.wording, optional=True)
            worded.gives_away = found.gives_away
            worded.follow_up = "" if before.followed_up else found.follow_up
            worded.followed_up = before.followed_up or found.follow_up
        await self._keep(actor, debate, worded)
        if worded.is_empty:
            await self.decline(actor, debate)
        return worded

    async def shown(self, actor: Actor, debate: Debate, wording_id: str) -> Worded:
        """Returns the actor's wording with this id, unless it has been replaced, shared or dropped."""
        worded = await self._worded(actor, debate)
        if worded.id != wording_id:
            raise Refusal("inquiry.stale")
        return worded

    async def change(self, actor: Actor, debate: Debate, wording_id: str, wording: str) -> Worded:
        """Replaces the wording with one that the actor typed for the team to read. It still needs their approval."""
        worded = await self.shown(actor, debate, wording_id)
        changes = {"id": token(), "wording": rules.checked_text(wording), "follow_up": ""}
        return await self._keep(actor, debate, worded.model_copy(update=changes))

    async def switch_files(self, actor: Actor, debate: Debate, wording_id: str) -> Worded:
        """Adds the actor's files to what they would approve, or takes them out again."""
        worded = await self.shown(actor, debate, wording_id)
        changes = {"id": token(), "shares_files": bool(worded.files) and not worded.shares_files}
        return await self._keep(actor, debate, worded.model_copy(update=changes))

    async def approve(
        self, actor: Actor, debate: Debate, wording_id: str, *, named: bool = False, download: Download | None = None
    ) -> None:
        """Adds the wording to the debate, unnamed or under the actor's name. Files need `download`."""
        await self.require_may_answer(actor, debate)
        worded = await self.shown(actor, debate, wording_id)
        if not worded.can_be_shared:
            raise Refusal("refusal.no_text")
        if sum(each.private for each in debate.spoken) >= MOST_ADDITIONS:
            raise Refusal("refusal.many_additions", limit=MOST_ADDITIONS)
        files = None
        if worded.shares_files and download:
            files = await self._team_input.read_files(actor, debate, worded.files, download)
            if not files.read.sources:
                raise Refusal("refusal.unread", why=files.read.notes)
        await self._stored(debate).note_writers({worded.id: actor.person.id})
        while not debate.find(ev.PersonSpoke, worded.id):
            spoke = as_an_addition(debate, worded.wording, actor.person if named else None)
            spoke.key = worded.id
            texts: Texts = self._team_input.attach(debate, spoke, files) if files else {}
            with suppress(MovedOn):  # the inquiry may have closed meanwhile
                await self._runtime.append(debate, spoke, at_length=len(debate.events), beside=texts)
        await self.decline(actor, debate)

    async def decline(self, actor: Actor, debate: Debate) -> None:
        """Drops any wording that the actor has not approved, and stops waiting for them.

        The inquiry closes once it waits for nobody.
        """
        stored = self._stored(debate)
        had_follow_up = (await self._worded(actor, debate)).followed_up
        await self._keep(actor, debate, Worded(followed_up=GAP if had_follow_up else ""))  # it may echo their words
        await stored.note_answered(actor.person.id)
        while await stored.answered() >= {each.id for each in debate.informants} and debate.open_inquiry:
            with suppress(MovedOn):  # someone else may have been asked meanwhile
                await self._runtime.append(debate, ev.InquiryClosed(), at_length=len(debate.events))

    def require_may_ask(self, actor: Actor, debate: Debate) -> None:
        """Refuses anyone but those who were asked, the asker and the admins."""
        rules.require_phase_for(debate, ev.InformantAdded)
        if not _is_asked(debate, actor.person):
            rules.require_owner(self._runtime.policy, actor, debate.opened.asker)
        if not open_questions(debate):
            raise Refusal("inquiry.no_questions")

    async def ask_another(self, actor: Actor, debate: Debate, person: Person, *, instead: bool = False) -> None:
        """Puts the open questions to one more person. `instead` also stops waiting for the actor.

        Naming someone who has them already changes nothing, so that nobody learns who was.
        """
        await self.require_may_answer(actor, debate)
        self.require_may_ask(actor, debate)
        informant = await as_informant(self._runtime.policy, actor, person, debate.opened.channel)
        if informant is None:
            raise Refusal("inquiry.cannot_ask", name=str(person))
        if instead and person.id == actor.person.id:
            raise Refusal("inquiry.yourself")
        if not has_the_questions(debate, person):
            if len(debate.informants) >= MOST_INFORMANTS and not _is_asked(debate, person):
                raise Refusal("inquiry.full", most=MOST_INFORMANTS)
            times = sum(each.person.id == person.id for each in debate.all(ev.InformantAdded))
            key = f"informant:{person.id}:{times}"  # the same for two people who name them at once
            await self._stored(debate).forget_answered(person.id)
            await self._runtime.append(
                debate, ev.InformantAdded(key=key, person=informant, questions=open_questions(debate))
            )
        if instead:
            await self.decline(actor, debate)

    def first_take(self, actor: Actor, debate: Debate) -> ev.TeamAsked:
        """Returns the open inquiry, whose first take only the asker may see."""
        if actor.person.id != debate.opened.asker.id:
            raise Refusal("inquiry.askers_only", name=str(debate.opened.asker))
        if not debate.open_inquiry:
            raise Refusal("inquiry.closed")
        return debate.open_inquiry

    async def go_on(self, actor: Actor, debate: Debate) -> None:
        """Closes the inquiry without waiting for the rest."""
        rules.require_owner(self._runtime.policy, actor, debate.opened.asker)
        if not debate.open_inquiry:
            raise Refusal("inquiry.closed")
        await self._runtime.append(debate, ev.InquiryClosed())

    async def _ask_the_model(self, actor: Actor, debate: Debate, text: str, before: Worded) -> Wording:
        runtime = self._runtime
        rate = rates.Rate(f"{actor.workspace}:wording:{actor.person.id}", 3_600 / CALLS_AN_HOUR, CALLS_AN_HOUR)
        if await rates.book(runtime.connection, [rate], within=0):
            raise Refusal("inquiry.too_often", limit=CALLS_AN_HOUR)
        found = None
        if speaker := runtime.roster.speakers.get(confidant(debate).name):  # no other, since they were told of this one
            seen = await actor.alone.view_of(debate)
            request = wording_request(seen, text, draft=before.wording, follow_up=before.followed_up)
            found = await side_call(runtime, debate, speaker, request, Wording, PATIENCE_SECONDS)
        if found is None:
            raise Refusal("inquiry.unreachable")
        return found

    async def _that_asked(self, actor: Actor) -> list[Debate]:
        """Loads the debates that put questions to the actor, and are still under way."""
        runtime = self._runtime
        workspaces = [actor.workspace]
        if keys.budget_of(actor.workspace) != actor.workspace:  # a direct message that belongs to no server
            servers = [each for each in await runtime.workspaces.names() if keys.budget_of(each) == each]
            workspaces += [each for each in servers if keys.platform_of(each) == keys.platform_of(actor.workspace)]
        found = []
        for workspace in workspaces:
            entries = await runtime.indexes.that_asked(workspace, actor.person.id)
            for entry in await runtime.indexes.in_phase(workspace, entries, "running", "failed", "voting"):
                if debate := await find_readable(runtime, workspace, entry.debate):
                    found.append(debate)
        return found

    def _stored(self, debate: Debate) -> AnswerStore:
        return AnswerStore(self._runtime.connection, debate)

    async def _worded(self, actor: Actor, debate: Debate) -> Worded:
        stored = await self._stored(debate).wording(actor.person.id)
        return Worded.model_validate_json(stored) if stored else Worded()

    async def _keep(self, actor: Actor, debate: Debate, worded: Worded) -> Worded:
        await self._stored(debate).keep_wording(actor.person.id, worded.model_dump_json())
        return worded


def _is_asked(debate: Debate, person: Person) -> bool:
    return any(each.id == person.id for each in debate.informants)


def _neutral(debate: Debate, files: Sequence[Attachment]) -> list[Attachment]:
    """Renames files, since a file's name can tell whose it is. The ending stays, to say how it is read."""
    if len(files) > MOST_FILES:
        raise Refusal("material.many_added", limit=MOST_FILES)
    say = Words(debate.language)
    renamed = []
    for number, file in enumerate(files, 1):
        name = say("inquiry.file", number=number) + PurePath(file.name).suffix[:6]
        renamed.append(Attachment(name=name, size=file.size, url=file.url))
    return renamed
