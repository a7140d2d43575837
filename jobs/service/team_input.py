"""Adds what people say to a debate: context from forms, corrections, follow-up questions and thread replies."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Literal

from engine.materials.files.limits import MOST_FILES, MOST_IMAGES
from engine.materials.uploads import leave_out_images, require_sight
from engine.record import events as ev
from engine.record.contributions import words_in
from engine.record.sources import Materials, Texts, for_reply
from engine.record.state import Debate, as_last_edited
from engine.steps.options import MOST_SIDES
from engine.text.plain import clip
from engine.text.words import Notice, Refusal, notice
from jobs.runtime import Runtime
from jobs.service import rules
from jobs.service.actor import Actor
from jobs.service.materials import Attachment, Download, Quoted, add_quoted, read_attachments, say_reading
from jobs.storage import keys
from jobs.storage.store import WrongPhase

Confirmation = Literal["told.context", "told.weighing", "told.late_context", "told.result"]
MOST_ADDITIONS = 50
MOST_FOLLOW_UPS = 50
MOST_REPLIES = 200  # with their edits
TOLD_FOR_SECONDS = 30 * 86_400
_ASIDE = re.compile(r"\s*(//|[(\[]\s*(aside|여담)\s*[)\]]|(aside|여담)\s*:)", re.IGNORECASE)


@dataclass(frozen=True)
class ThreadReply:
    """A reply as it stands now. An edit has the id of the reply that it edits; a deleted reply has only its id."""

    id: str
    text: str = ""
    attachments: list[Attachment] = field(default_factory=list)
    addressed: bool = False  # it mentions the bot
    quoted: list[Quoted] = field(default_factory=list)
    notes: list[Notice] = field(default_factory=list)  # on what it shows that could not be read
    answers: str = ""  # the id of a person's message that it is a reply to

    @property
    def is_empty(self) -> bool:
        return not (self.text.strip() or self.attachments or self.quoted or self.notes)


@dataclass(frozen=True)
class Files:
    """The files that come with an addition: how many were sent, and what was read from them."""

    count: int
    read: Materials


class TeamInput:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def require_open_to_context(self, debate: Debate) -> None:
        """Refuses if the debate takes no more context. A front end asks before it shows the form."""
        rules.require_phase_for(debate, ev.PersonSpoke)

    async def add_context(
        self,
        actor: Actor,
        debate: Debate,
        text: str,
        kind: ev.ContextKind = "fact",
        claim: str = "",
        files: Files | None = None,
    ) -> Confirmation:
        """Adds a fact, constraint, option or test result. Returns the key of the words that confirm it."""
        claim = claim.strip("[] ").upper()
        if claim and claim not in debate.claims:
            raise Refusal("refusal.no_claim", claim=clip(claim, 20))
        if kind == "option" and debate.phase in ("decided", "finished"):
            raise Refusal(f"phase.{debate.phase}")
        if kind == "option":
            text = rules.checked_text(text, rules.LONGEST_OPTION)
        else:
            text = rules.checked_text(text, optional=bool(files and files.count) and kind == "fact")
        spoke = ev.PersonSpoke(by=actor.person, kind=kind, text=text, claim=claim)
        texts = self.attach(debate, spoke, files) if files and files.count else {}
        if not (text or spoke.sources):
            raise Refusal("refusal.unread", why=spoke.notes)
        await self._add(debate, [spoke], texts)
        if kind == "result":
            return "told.result"
        if debate.phase in ev.ENDED:
            return "told.weighing" if spoke.to_weigh and debate.verdict else "told.late_context"
        return "told.context"

    async def answer_questions(self, actor: Actor, debate: Debate, answers: Mapping[str, str]) -> None:
        """Adds the answers of the one person at a terminal or MCP client, by question, as they were typed.

        A debate that waited goes on, even with no answers. After the verdict, the answers are weighed.
        """
        waiting = bool(debate.open_inquiry)
        if not set(answers) <= set(debate.unanswered):
            raise Refusal("refusal.answered")
        said = []
        for question, answer in answers.items():
            text = rules.checked_text(answer)
            said.append(ev.PersonSpoke(by=actor.person, text=text, asked=question, to_weigh=not waiting))
        _require_room_for_additions(debate, len(said))
        for spoke in said:
            await self._runtime.append(debate, spoke)
        if waiting:
            await self._runtime.append(debate, ev.InquiryClosed())

    async def read_files(
        self, actor: Actor, debate: Debate, attachments: list[Attachment], download: Download
    ) -> Files:
        """Downloads and reads attachments for `add_context`, if the debate has room for them."""
        _require_room(debate, len(attachments))
        await say_reading(actor, attachments)
        return Files(len(attachments), await read_attachments(actor, attachments, download))

    def require_may_correct(self, actor: Actor, debate: Debate) -> None:
        if actor.person.id != debate.opened.asker.id:
            raise Refusal("refusal.not_asker", name=str(debate.opened.asker))
        if debate.phase not in ("running", "failed", "voting") or debate.brief is None:
            raise Refusal(f"phase.{debate.phase}")

    async def correct_brief(
        self, actor: Actor, debate: Debate, options: str, assumptions: str, changes_seen: int
    ) -> Confirmation:
        """Applies the asker's corrections to the brief.

        `options` and `assumptions` are the lists as they should stand, one a line. A rewritten assumption becomes a
        fact.
        """
        self.require_may_correct(actor, debate)
        assert debate.brief
        if any(change.kind == "option" or change.old for change in debate.brief.changes[changes_seen:]):
            raise Refusal("refusal.stale_brief")
        if not (wanted := rules.checked_choices(options)):
            raise Refusal("refusal.option_count", most=MOST_SIDES)
        said = []
        for old, new in _differences(debate.brief.choices, wanted):
            said.append(ev.PersonSpoke(by=actor.person, kind="option", text=new, replaces=old))
        for old, new in _differences(debate.brief.assumptions, rules.checked_lines(assumptions)):
            said.append(ev.PersonSpoke(by=actor.person, kind="fact", text=new, replaces=old))
        if not said:
            raise Refusal("refusal.unchanged")
        await self._add(debate, said)
        return "told.weighing" if debate.verdict else "told.context"

    async def ask_follow_up(self, actor: Actor, debate: Debate, text: str) -> None:
        """Asks an ended debate a question, which is answered from its record."""
        if debate.phase not in ev.ENDED:
            raise WrongPhase(debate)
        _require_room_for_a_follow_up(debate)
        asked = ev.FollowUpAsked(by=actor.person, text=rules.checked_text(text))
        await rules.count_against_hourly_limit(self._runtime, actor)
        await self._runtime.append(debate, asked)

    async def accepts_reply(self, actor: Actor, debate: Debate, reply: ThreadReply) -> bool:
        """Whether the debate would take this reply. A front end asks before it follows the reply's links."""
        if actor.outsider or is_aside(reply.text):
            return False
        return reply.addressed or await self._still_listens(debate)

    async def is_first_ignored(self, actor: Actor, debate: Debate, reply: ThreadReply) -> bool:
        """Whether this is the actor's first reply since listening was turned off.

        They are told once, because the channel message still says that replies are heard.
        """
        if (
            actor.outsider
            or is_aside(reply.text)
            or not listens(debate)
            or await self.accepts_reply(actor, debate, reply)
        ):
            return False
        telling = f"unheard:{debate.id}:{actor.person.id}"
        return await self._runtime.workspaces.first_sight(actor.workspace, telling, TOLD_FOR_SECONDS)

    async def add_reply(self, actor: Actor, debate: Debate, reply: ThreadReply, download: Download) -> bool:
        """Adds a thread reply or its edit, and returns whether it is now part of the debate.

        A repeat changes nothing.
        """
        if actor.outsider:
            if reply.addressed:
                raise Refusal("refusal.other_organisation")
            return False
        earlier = [each for each in debate.spoken if each.message == reply.id]
        if reply.is_empty or not await self.accepts_reply(actor, debate, reply):
            return bool(earlier and words_in(earlier[-1]))  # an edit that is not heard takes nothing back
        text = rules.checked_text(reply.text, optional=True)
        shown = await _shown_in(reply, debate, actor)
        if earlier and _is_repeat(earlier[-1], text, reply, shown):
            return bool(text or reply.attachments or shown.sources)
        if sum(bool(each.message) for each in debate.spoken) >= MOST_REPLIES:
            raise Refusal("refusal.many_additions", limit=MOST_REPLIES)
        _require_room(debate, len(reply.attachments), reply.id)
        if debate.phase == "finished":  # there is no verdict to weigh it against
            return await self._ask(actor, debate, reply, text)
        if reply.addressed and not earlier:
            await rules.count_against_hourly_limit(self._runtime, actor)

        files = await read_attachments(actor, reply.attachments, download)
        files.sources += shown.sources
        files.notes += shown.notes
        spoke = ev.PersonSpoke(
            key=f"reply:{reply.id}:{len(earlier)}",
            by=actor.person,
            text=text,
            message=reply.id,
            addressed=reply.addressed,
            to_weigh=True,
        )
        texts = self.attach(debate, spoke, Files(len(reply.attachments), files))
        await self._runtime.append(debate, spoke, beside=texts)
        if files.notes and not (text or files.sources):
            raise Refusal("refusal.unread", why=files.notes)
        return bool(text or files.sources)

    async def _ask(self, actor: Actor, debate: Debate, reply: ThreadReply, text: str) -> bool:
        """Takes a reply as a follow-up question: only once, however often it is edited."""
        asked = ev.FollowUpAsked(key=f"ask:{reply.id}", by=actor.person, text=text)
        if text and not debate.find(ev.FollowUpAsked, asked.key):
            _require_room_for_a_follow_up(debate)
            await rules.count_against_hourly_limit(self._runtime, actor)
            await self._runtime.append(debate, asked)
        return bool(text)

    async def weigh_again(self, actor: Actor, debate: Debate) -> None:
        """Retries the ruling on what the team added, after that failed."""
        last = debate.last(ev.Revised)
        if not (last and last.failure and last.heard == len(debate.spoken)) or debate.since(last, ev.RevisionRetried):
            raise Refusal("refusal.weighed")
        await rules.count_against_hourly_limit(self._runtime, actor)
        await self._runtime.append(
            debate, ev.RevisionRetried(key=f"again:{last.key}", by=actor.person, failed=last.key)
        )

    async def _still_listens(self, debate: Debate) -> bool:
        settings = await self._runtime.channels.settings(debate.workspace, debate.opened.home)
        return settings.listening and listens(debate)

    def attach(self, debate: Debate, spoke: ev.PersonSpoke, files: Files) -> Texts:
        """Puts the files on the event, within the debate's limits, and returns their texts for storing."""
        _require_room(debate, files.count, spoke.message)
        read = files.read
        if any(source.origin == "image" for source in read.sources):
            lineup = debate.plan.lineup if debate.mode else self._runtime.lineup(debate.opened)
            require_sight(read, lineup.models, strict=False)
            seen = [each for other in _others(debate, spoke.message) for each in other.sources]
            leave_out_images(read, MOST_IMAGES - sum(each.origin == "image" for each in seen))
        spoke.files = files.count
        spoke.notes = read.notes
        spoke.sources, texts = for_reply(read.sources)
        return texts

    async def _add(self, debate: Debate, said: Sequence[ev.PersonSpoke], texts: Texts | None = None) -> None:
        _require_room_for_additions(debate, len(said))
        for spoke in said:
            spoke.to_weigh = debate.workspace != keys.LOCAL  # no worker waits there once the verdict is in
            await self._runtime.append(debate, spoke, beside=texts)


def _others(debate: Debate, message: str) -> list[ev.PersonSpoke]:
    """The debate's additions, without the reply that is being edited."""
    return [each for each in as_last_edited(debate.spoken) if not message or each.message != message]


def _require_room(debate: Debate, count: int, message: str = "") -> None:
    if count and count + sum(each.files for each in _others(debate, message) if each.sources) > MOST_FILES:
        raise Refusal("material.many_added", limit=MOST_FILES)


def _require_room_for_additions(debate: Debate, count: int) -> None:
    if count and sum(not each.may_be_chatter for each in debate.spoken) + count > MOST_ADDITIONS:
        raise Refusal("refusal.many_additions", limit=MOST_ADDITIONS)


def _require_room_for_a_follow_up(debate: Debate) -> None:
    if len(debate.all(ev.FollowUpAsked)) >= MOST_FOLLOW_UPS:
        raise Refusal("refusal.many_additions", limit=MOST_FOLLOW_UPS)


def listens(debate: Debate) -> bool:
    """Whether the debate takes replies that do not mention Moot. It stops when the vote closes."""
    return debate.opened.listening == "replies" and debate.phase in ("open", "running", "failed", "voting")


def is_aside(text: str) -> bool:
    """Whether a reply is marked as not meant for the debate, as with a leading `//`."""
    return bool(_ASIDE.match(text))


async def _shown_in(reply: ThreadReply, debate: Debate, actor: Actor) -> Materials:
    """Collects what a reply quotes, and the notes on what could not be read, as material."""
    shown = Materials(notes=list(reply.notes))
    await add_quoted(shown, reply.quoted, debate.language)
    if reply.addressed and reply.answers and not any(each.message == reply.answers for each in debate.spoken):
        shown.notes.append(notice("material.answered_unread", name=actor.person.name))
    return shown


def _is_repeat(last: ev.PersonSpoke, text: str, reply: ThreadReply, shown: Materials) -> bool:
    quoted = [source for source in last.sources if source.origin == "quoted"]
    return (last.text, last.files, quoted) == (text, len(reply.attachments), for_reply(shown.sources)[0])


def _differences(old: list[str], new: list[str]) -> list[tuple[str, str]]:
    """Pairs each removed line with an added one. A line with no partner is paired with ""."""
    gone = [each for each in old if each not in new]
    added = [each for each in new if each not in old]
    return list(zip_longest(gone, added, fillvalue=""))
