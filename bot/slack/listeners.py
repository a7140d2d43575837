"""Turns what Slack sends into calls on the router. Everything is acknowledged before anything else is done."""

import hashlib
import re
from functools import partial
from typing import Any

from slack_bolt.async_app import AsyncAck, AsyncApp, AsyncBoltContext

from bot.chat.router import Router
from bot.chat.suggestions import weighs_two_options
from bot.slack import blocks, modals
from bot.slack.api import PlatformError, SlackApi
from bot.slack.directory import Directory
from bot.slack.installations import workspace_of
from bot.slack.markup import unescape
from bot.slack.replies import Origin, reply
from bot.views.words import words_for
from engine.record.options import Person
from engine.text.parts import inline, part
from engine.text.plain import language_of
from jobs.service import Actor, Attachment, Proposal, Said

Payload = dict[str, Any]
SHORTCUT = "debate_this"
THREAD_LIMIT = 200


class Listeners:
    def __init__(self, router: Router, api: SlackApi) -> None:
        self._router = router
        self._api = api
        self._directory = Directory(api)

    def attach(self, app: AsyncApp) -> None:
        app.command("/debate")(self.debate)
        app.command("/moot")(self.moot)
        app.action(re.compile(f"^{blocks.PREFIX}"))(self.click)
        app.view(modals.CALLBACK)(self.submit)
        app.message_shortcut(SHORTCUT)(self.shortcut)
        app.event("app_mention")(self.mention)
        app.event("message")(self.message)
        app.event("app_home_opened")(self.home)
        app.event(re.compile("app_uninstalled|tokens_revoked"))(self.uninstalled)

    async def debate(self, ack: AsyncAck, context: AsyncBoltContext, body: Payload) -> None:
        await ack()
        text, people = unescape(body.get("text", ""))
        actor, origin = await self._who(context, body, text)
        await reply(
            self._api, actor, origin, await self._router.debate(actor, text, people), body.get("trigger_id", "")
        )

    async def moot(self, ack: AsyncAck, context: AsyncBoltContext, body: Payload) -> None:
        await ack()
        text, _ = unescape(body.get("text", ""))
        actor, origin = await self._who(context, body, text)
        name, argument = [*text.split(maxsplit=1), "", ""][:2]
        answer = await self._router.moot(actor, name, argument, partial(self._directory.channel_name, actor.workspace))
        await reply(self._api, actor, origin, answer)

    async def click(self, ack: AsyncAck, context: AsyncBoltContext, body: Payload, action: Payload) -> None:
        await ack()
        actor, origin = await self._who(context, body)
        chosen = (action.get("selected_option") or {}).get("value") or action["action_id"].removeprefix(blocks.PREFIX)
        await reply(self._api, actor, origin, await self._router.act(actor, chosen), body.get("trigger_id", ""))

    async def submit(self, ack: AsyncAck, context: AsyncBoltContext, body: Payload, view: Payload) -> None:
        await ack()
        actor, origin = await self._who(context, body, origin=Origin.model_validate_json(view["private_metadata"]))
        await reply(self._api, actor, origin, await self._router.act(actor, origin.action, modals.submitted(view)))

    async def shortcut(self, ack: AsyncAck, context: AsyncBoltContext, body: Payload) -> None:
        await ack()
        message = body["message"]
        actor, origin = await self._who(context, body)
        proposal = await self._gather(actor, unescape(message.get("text", ""))[0], message)
        await reply(self._api, actor, origin, await self._router.from_message(actor, proposal))

    async def mention(self, context: AsyncBoltContext, body: Payload, event: Payload) -> None:
        if event.get("bot_id") or event.get("edited"):
            return
        text, people = unescape(re.sub(rf"<@{context.bot_user_id}(\|[^>]*)?>", "", event.get("text", "")))
        actor, origin = await self._who(context, body, text)
        proposal = await self._gather(actor, text, event, itself=False)
        await reply(self._api, actor, origin, await self._router.mentioned(actor, proposal, people))

    async def message(self, context: AsyncBoltContext, body: Payload, event: Payload) -> None:
        text, people = unescape(event.get("text", ""))
        ours = (
            event.get("subtype")
            or event.get("bot_id")
            or any(each.id == context.bot_user_id for each in people.values())
        )
        if not ours and weighs_two_options(text):
            actor, origin = await self._who(context, body, text)
            await reply(self._api, actor, origin, await self._router.overheard(actor, text))

    async def home(self, context: AsyncBoltContext, body: Payload, event: Payload) -> None:
        if event.get("tab") == "home":
            actor, _ = await self._who(context, body)
            agenda = await self._router.agenda(actor)
            parts = [part("text", inline(words_for(actor.person)("help.lead"))), *agenda.parts]
            view = {"type": "home", "blocks": blocks.blocks_of(parts)}
            await self._api.call(actor.workspace, "views_publish", user_id=actor.person.id, view=view)

    async def uninstalled(self, context: AsyncBoltContext, event: Payload) -> None:
        if event["type"] == "app_uninstalled" or event.get("tokens", {}).get("bot"):
            await self._api.installations.remove(workspace_of(context.team_id))

    async def _who(
        self, context: AsyncBoltContext, body: Payload, text: str = "", origin: Origin | None = None
    ) -> tuple[Actor, Origin]:
        workspace = workspace_of(context.team_id)
        user = context.user_id or ""
        message = body.get("message") or body.get("event") or body.get("container") or {}
        origin = origin or Origin(
            channel=context.channel_id or "",
            # A channel message with replies has a thread_ts too, but whoever clicked it is looking at the channel.
            thread=thread if (thread := message.get("thread_ts", "")) != message.get("ts") else "",
            response_url=context.response_url or "",
        )
        profile = await self._directory.profile(workspace, user)
        name = profile.name or body.get("user_name") or body.get("user", {}).get("username", "")
        person = Person(id=user, name=name, language=profile.language or (language_of(text) if text else ""))
        request = body.get("trigger_id") or body.get("event_id", "")
        actor = Actor(
            workspace,
            person,
            origin.channel,
            request=request and hashlib.sha256(f"{workspace}:{request}:{text}".encode()).hexdigest(),
            sees_elsewhere=partial(self._directory.sees, workspace, user),
        )
        return actor, origin

    async def _gather(self, actor: Actor, question: str, message: Payload, *, itself: bool = True) -> Proposal:
        """A message with its files, and its thread if the bot may read that."""
        proposal = Proposal(question=question)
        messages = [message]
        if thread := message.get("thread_ts"):
            try:
                page = await self._api.call_as_member(
                    actor.workspace,
                    actor.channel,
                    "conversations_replies",
                    channel=actor.channel,
                    ts=thread,
                    limit=THREAD_LIMIT,
                )
                others = [each for each in page["messages"] if each["ts"] != message["ts"] and "metadata" not in each]
                messages = sorted([*others, message], key=lambda each: float(each["ts"]))
                proposal.thread_unread = bool(page.get("has_more"))
            except PlatformError:
                proposal.thread_unread = True
        for each in messages:
            if each.get("text") and (itself or each is not message):
                name = await self._author_of(actor.workspace, each)
                proposal.messages.append(Said(name=name, text=unescape(each["text"])[0]))
            proposal.attachments += [
                Attachment(name=file.get("name", "file"), size=file.get("size", 0), url=file.get("url_private", ""))
                for file in each.get("files", [])
            ]
        return proposal

    async def _author_of(self, workspace: str, message: Payload) -> str:
        user: str = message.get("user", "")
        if not user:
            return "?"
        return (await self._directory.profile(workspace, user)).name or user
