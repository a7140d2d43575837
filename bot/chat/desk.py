"""The one door that chat front ends knock on. It always answers: a refusal or a fault becomes a private message."""

import logging
from collections.abc import Awaitable, Mapping
from dataclasses import dataclass

from redis.exceptions import RedisError

from bot.chat import actions, intake, overview
from bot.chat.command import parse
from bot.chat.intake import Download, Proposal
from bot.views import forms
from bot.views.posts import Post, Reply, Values, first
from engine.record.events import Lineup, Opened
from engine.text.parts import part
from engine.text.plain import clean, fold
from engine.text.words import Refusal
from jobs.service import workspaces
from jobs.service.actor import Actor
from jobs.service.debates import Service
from jobs.service.options import People, read_options

HANDED_BACK = 8_000
log = logging.getLogger(__name__)


async def answered(actor: Actor, work: Awaitable[Reply], typed: str = "") -> Reply:
    """The work's reply, or why it failed, with what the person typed so that it is not lost."""
    try:
        return await work
    except Refusal as refusal:
        told = refusal.told(actor.say)
    except RedisError:
        log.warning("Redis is out of reach")
        told = actor.say("refusal.storage")
    except Exception:
        log.exception("a request failed")
        told = actor.say("refusal.fault")
    return with_text(actor, told, typed)


def with_text(actor: Actor, told: str, typed: str) -> Post:
    handed = (
        [part("note", actor.say("told.your_text")), part("code", clean(typed)[:HANDED_BACK])] if typed.strip() else []
    )
    return Post([part("text", told), *handed])


@dataclass
class Desk:
    service: Service
    download: Download

    async def debate(self, actor: Actor, text: str, people: People) -> Reply:
        """`/debate` with its options in the text."""
        return await answered(actor, self._typed(actor, text, people), text)

    async def debate_with(
        self, actor: Actor, question: str, typed: Mapping[str, str], people: People, files: list[intake.Attachment]
    ) -> Reply:
        """`/debate` with its options apart from the text."""

        async def work() -> Reply:
            return await self._begin(
                actor, Proposal(question=question, options=read_options(typed, people), attachments=files)
            )

        return await answered(actor, work(), question)

    async def from_message(self, actor: Actor, proposal: Proposal) -> Reply:
        """The "Debate this" shortcut on someone's message."""
        return await answered(actor, intake.ask_consent(self.service, actor, proposal))

    async def mentioned(self, actor: Actor, proposal: Proposal, people: People) -> Reply:
        async def work() -> Reply:
            if not await workspaces.first_sight(self.service.runtime, actor):
                return None
            question, options = parse(proposal.question, people)
            if not question and not proposal.attachments:
                question = proposal.messages[0].text if proposal.messages else "help"
            return await self._begin(actor, proposal.model_copy(update={"question": question, "options": options}))

        return await answered(actor, work(), proposal.question)

    async def overheard(self, actor: Actor, text: str) -> Post | None:
        try:
            return await intake.offer(self.service, actor, text)
        except Refusal:
            return None  # nobody asked, so nobody is told

    async def moot(self, actor: Actor, name: str, argument: str, channel_name: overview.ChannelName) -> Reply:
        async def work() -> Reply:
            match fold(name):
                case "list":
                    return await overview.agenda(self.service, actor)
                case "search":
                    return await overview.search(self.service, actor, argument)
                case "usage":
                    return await overview.usage(self.service, actor, argument, channel_name)
                case "delete":
                    return await overview.confirm_deletion(self.service, actor, argument)
                case "suggest":
                    return await overview.suggest(self.service, actor, argument)
                case "help" | "":
                    return overview.help_post(actor.say, *self._offering(actor))
            raise Refusal("refusal.subcommand", name=name[:40], names=", ".join(overview.SUBCOMMANDS))

        return await answered(actor, work())

    async def act(self, actor: Actor, action: str, values: Values | None = None) -> Reply:
        """A click, or with `values` a submitted form."""
        typed = "\n".join(first(values or {}, name) for name in ("question", "text", "answer", "reason")).strip()
        return await answered(actor, self._act(actor, action, values), typed)

    async def _act(self, actor: Actor, action: str, values: Values | None) -> Reply:
        name, _, draft = action.partition(":")
        if name not in ("new", "edit", "confirm"):
            return await actions.perform(self.service, actor, action, values)
        proposal = await intake.recall(self.service, actor, draft) if name != "new" else Proposal(question="")
        if values is not None:
            proposal.question = first(values, "question")
            proposal.options.mode = first(values, "mode") or proposal.options.mode
        elif name != "confirm":
            return forms.question(actor.say, *self._offering(actor), action, proposal.question)
        if name == "new":
            return await self._begin(actor, proposal)
        await intake.confirm(self.service, actor, draft, proposal, self.download)
        return None

    async def _typed(self, actor: Actor, text: str, people: People) -> Reply:
        question, options = parse("help" if fold(text).lstrip("-—–") in ("help", "h") else text, people)
        return await self._begin(actor, Proposal(question=question, options=options))

    async def _begin(self, actor: Actor, proposal: Proposal) -> Reply:
        if proposal.messages or proposal.attachments:
            return await intake.ask_consent(self.service, actor, proposal)
        if fold(proposal.question) in ("help", "도움말"):
            return overview.help_post(actor.say, *self._offering(actor))
        if not proposal.question.strip() and not proposal.options.model_fields_set:
            return forms.question(actor.say, *self._offering(actor))
        await self.service.open(actor, self.service.draft(actor, proposal.question, proposal.options))
        return None

    def _offering(self, actor: Actor) -> tuple[Lineup, bool]:
        lineup = self.service.lineup(Opened(question="", workspace=actor.workspace))
        return lineup, self.service.runtime.search is not None
