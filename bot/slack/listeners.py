"""Turns what Slack sends into calls on the router. Everything is acknowledged before anything else is done."""

import asyncio
import hashlib
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from slack_bolt import BoltResponse
from slack_bolt.async_app import AsyncAck, AsyncApp, AsyncBoltContext

from bot.chat import shutdown
from bot.chat.router import Router
from bot.chat.suggestions import weighs_two_options
from bot.chat.thread_replies import ReplyEvent
from bot.slack import renderer
from bot.slack.access import Organisation, workspace_of
from bot.slack.api import SlackApi
from bot.slack.channels import Directory, SlackChannels, is_direct
from bot.slack.errors import PlatformError
from bot.slack.manifest import SHORTCUT
from bot.slack.markup import Payload, attachment_of, unescape, without_bot
from bot.slack.reader import SlackReader
from bot.slack.replies import Origin, aloud, mark, meanwhile, reply
from bot.views.posts import Post
from bot.views.words import words_for
from engine.record.options import Person
from engine.text.parts import inline, part
from engine.text.plain import language_of
from jobs.service import Actor, Installations, ThreadReply, is_aside

BY_PEOPLE = (None, "file_share", "thread_broadcast", "me_message")


@dataclass(frozen=True)
class Typed:
    """A person's message as it now stands, whichever event told of it."""

    message: Payload  # without the mention of the bot
    addressed: bool
    direct: bool
    changed: bool
    deleted: bool
    previewed: bool  # only what Slack shows under it has changed

    @classmethod
    def of(cls, event: Payload, bot: str) -> Self | None:
        """Reads an event. Returns None for a bot's message, Slack's own notes, and a change that does not show."""
        edited = event.get("subtype") == "message_changed"
        deleted = event.get("subtype") == "message_deleted"
        previous = event.get("previous_message", {})
        message = event["message"] if edited else event
        if deleted:
            message = previous
        if message.get("bot_id") or not message.get("user") or message.get("subtype") not in BY_PEOPLE:
            return None
        content = _content({} if deleted else message)
        previewed = edited and _typed(content) == _typed(_content(previous))
        if previewed and content["attachments"] == previous.get("attachments", []):
            return None
        words = without_bot(content["text"], bot)
        addressed = words != content["text"]
        content["text"] = words
        direct = event.get("channel_type") == "im"
        return cls(message | content, addressed, direct, edited or deleted, deleted, previewed)

    @property
    def thread(self) -> str:
        """The thread that the message replies in, or nothing."""
        thread: str = self.message.get("thread_ts", "")
        return "" if thread == self.message["ts"] else thread

    @property
    def thread_by(self) -> str:
        """Who wrote the thread's first message. A reply that also went to the channel has that message as `root`."""
        user: str = self.message.get("parent_user_id") or self.message.get("root", {}).get("user", "")
        return user


def _content(message: Payload) -> Payload:
    files = [file for file in message.get("files", []) if file.get("mode") != "tombstone"]  # that one was deleted
    shown = {name: message.get(name, []) for name in ("blocks", "attachments")}
    return {"text": message.get("text", ""), "files": files, **shown}


def _typed(content: Payload) -> tuple[object, ...]:
    tables = [each.get("rows") for each in content["blocks"] if "rows" in each]
    return content["text"], content["files"], tables


async def _acknowledge(ack: AsyncAck, next_: Callable[[], Awaitable[None]]) -> BoltResponse | None:
    """Acknowledges before the listener starts. Bolt notices a listener's own acknowledgement only every 10 ms."""
    if shutdown.is_out_of_time():
        return BoltResponse(status=503)  # Slack then sends an event again, and tells a person that it failed
    shutdown.hold()  # until the listener's own task does
    await ack()
    await next_()
    return None


class Listeners:
    def __init__(self, router: Router, api: SlackApi, installations: Installations) -> None:
        self._router = router
        self._api = api
        self._installations = installations
        self._directory = Directory(api)

    def attach(self, app: AsyncApp) -> None:
        app.use(_acknowledge)
        app.command("/debate")(self.debate)
        app.command("/moot")(self.moot)
        app.action(re.compile(f"^{renderer.PREFIX}"))(self.click)
        app.view(renderer.CALLBACK)(self.submit)
        app.message_shortcut(SHORTCUT)(self.shortcut)
        app.event("app_mention")(self.mention)
        app.event("message")(self.message)
        app.event("app_home_opened")(self.home)
        app.event(re.compile("app_uninstalled|tokens_revoked"))(self.uninstalled)

    async def debate(self, context: AsyncBoltContext, body: Payload) -> None:
        text, people = unescape(body.get("text", ""))
        actor, origin = await self._who(context, body, text)
        answer = await self._router.debate(actor, text, people, partial(self._reader, context))
        await reply(self._api, actor, origin, answer, body.get("trigger_id", ""))

    async def moot(self, context: AsyncBoltContext, body: Payload) -> None:
        text, _ = unescape(body.get("text", ""))
        actor, origin = await self._who(context, body, text)
        name, argument = [*text.split(maxsplit=1), "", ""][:2]
        answer = await self._router.subcommand(actor, name, argument)
        await reply(self._api, actor, origin, answer)

    async def click(self, context: AsyncBoltContext, body: Payload, action: Payload) -> None:
        actor, origin = await self._who(context, body)
        chosen = (action.get("selected_option") or {}).get("value") or action["action_id"].removeprefix(renderer.PREFIX)
        answer = await self._router.click(actor, chosen, partial(self._reader, context))
        await reply(self._api, actor, origin, answer, body.get("trigger_id", ""))

    async def submit(self, context: AsyncBoltContext, body: Payload, view: Payload) -> None:
        actor, origin = await self._who(context, body, origin=Origin.model_validate_json(view["private_metadata"]))
        values = renderer.submitted(view)
        for name, users in renderer.picked_users(view).items():
            for user in users:
                values[name] += [user, (await self._directory.profile(actor.workspace, user)).name]
        answer = await self._router.click(actor, origin.action, partial(self._reader, context), values)
        await reply(self._api, actor, origin, answer)

    async def shortcut(self, context: AsyncBoltContext, body: Payload) -> None:
        actor, origin = await self._who(context, body)
        answer = await self._router.from_message(actor, self._reader(context, actor), body["message"])
        await reply(self._api, actor, origin, answer)

    async def mention(self, context: AsyncBoltContext, body: Payload, event: Payload) -> None:
        if not event.get("edited"):  # an edit comes as a message event too
            await self.message(context, body, event)

    async def message(self, context: AsyncBoltContext, body: Payload, event: Payload) -> None:
        workspace = workspace_of(Organisation.serving(context).team)
        typed = Typed.of(event, context.bot_user_id or "")
        handling = [self._typed(context, body, event, typed)] if typed else []
        await asyncio.gather(*handling, self._tell_history(workspace, event, context.bot_user_id or ""))

    async def _tell_history(self, workspace: str, event: Payload, bot: str) -> None:
        """Passes on which message was written, changed or withdrawn, and none of its words."""
        message = event.get("message") or event.get("previous_message") or event
        if event["type"] != "message" or is_direct(event["channel"]) or message.get("user") == bot:
            return
        if "ts" not in message:
            return
        if message.get("parent_user_id") != bot:
            for changed in {message["ts"], message.get("thread_ts", message["ts"])}:
                await self._router.message_changed(workspace, event["channel"], changed)
        # The first message of a thread is not deleted, but changed into a tombstone.
        is_gone = event.get("subtype") == "message_deleted" or message.get("subtype") == "tombstone"
        if is_gone or ("message" in event and is_aside(unescape(message.get("text", ""))[0])):
            await self._router.message_withdrawn(workspace, event["channel"], message["ts"])

    async def _typed(self, context: AsyncBoltContext, body: Payload, event: Payload, typed: Typed) -> None:
        workspace = workspace_of(Organisation.serving(context).team)
        channel = event["channel"]
        body = body | {"event": typed.message}
        ours = bool(typed.thread) and typed.thread_by == context.bot_user_id
        card_at = float(typed.thread) if ours else None
        async with (
            self._router.in_turn(f"{channel}:{typed.message['ts']}"),
            self._router.debate_in(
                workspace, channel, typed.thread, addressed=typed.addressed, ours=ours, card_at=card_at
            ) as debate,
        ):
            if debate:
                await self._thread_reply(context, body, typed, debate)
            elif typed.changed:
                return
            elif typed.direct or event["type"] == "app_mention":
                await self._mention(context, body, typed)
            elif not typed.addressed and not event.get("subtype"):
                await self._suggest(context, body, event)

    async def _thread_reply(self, context: AsyncBoltContext, body: Payload, typed: Typed, debate: str) -> None:
        message = typed.message
        text, _ = unescape(message["text"])
        actor, origin = await self._who(context, body, text)
        files = [attachment_of(file) for file in message["files"]]
        said = ThreadReply(message["ts"], text.strip(), files, typed.addressed)
        marking = None if typed.deleted else partial(mark, self._api, actor, said.id)
        read = partial(self._reader(context, actor).reply, message)
        written = ReplyEvent(debate, said, typed.changed, marking, read, typed.previewed)
        await reply(self._api, actor, origin, await self._router.thread_reply(actor, written))

    async def _mention(self, context: AsyncBoltContext, body: Payload, typed: Typed) -> None:
        message = typed.message
        text, _ = unescape(message["text"])
        actor, origin = await self._who(context, body, text)
        post = partial(aloud, self._api, actor, origin, typed.thread or ("" if typed.direct else message["ts"]))
        answer = await self._router.mention(actor, text.strip(), self._reader(context, actor), message, post)
        if typed.direct and isinstance(answer, Post):  # it is private already, and there it stays
            await post(answer)
        else:
            await reply(self._api, actor, origin, answer)

    async def _suggest(self, context: AsyncBoltContext, body: Payload, event: Payload) -> None:
        text, _ = unescape(event.get("text", ""))
        if weighs_two_options(text):
            actor, origin = await self._who(context, body, text)
            named, _ = unescape(await self._directory.named(actor.workspace, event["text"]))
            await reply(self._api, actor, origin, await self._router.suggest(actor, named))

    async def home(self, context: AsyncBoltContext, body: Payload, event: Payload) -> None:
        if event.get("tab") == "home":
            actor, _ = await self._who(context, body)
            agenda = await self._router.agenda(actor)
            parts = [part("text", inline(words_for(actor.person)("help.lead"))), *agenda.parts]
            view = {"type": "home", "blocks": renderer.blocks_of(parts)}
            with suppress(*PlatformError):  # it is logged, and nobody waits for an answer
                await self._api.call(actor.workspace, "views_publish", user_id=actor.person.id, view=view)

    async def uninstalled(self, context: AsyncBoltContext, event: Payload) -> None:
        if event["type"] == "app_uninstalled" or event.get("tokens", {}).get("bot"):
            await self._installations.remove(workspace_of(context.team_id))

    def _reader(self, context: AsyncBoltContext, actor: Actor) -> SlackReader:
        return SlackReader(self._api, self._directory, actor, context.bot_user_id or "")

    async def _who(
        self, context: AsyncBoltContext, body: Payload, text: str = "", origin: Origin | None = None
    ) -> tuple[Actor, Origin]:
        organisation = Organisation.serving(context)
        workspace = workspace_of(organisation.team)
        user = context.user_id or ""
        message = body.get("message") or body.get("event") or body.get("container") or {}
        origin = origin or Origin(
            channel=context.channel_id or "",
            # A channel message with replies has a thread_ts too, but whoever clicked it is looking at the channel.
            thread=thread if (thread := message.get("thread_ts", "")) != message.get("ts") else "",
            response_url=context.response_url or "",
        )
        channels = SlackChannels(self._api, self._directory, workspace)
        if body.get("event", {}).get("type") == "app_mention":
            channels.known_joined.add(origin.channel)
        self._directory.look_up(workspace, user)
        if body.get("command") == "/debate" and text and not is_direct(origin.channel):
            await channels.shows_replies(origin.channel)  # meanwhile, since the debate will need that answer
        profile = await self._directory.profile(workspace, user)
        if not profile.belongs_to and not organisation.has(profile, body):  # a Grid colleague's payload looks alike
            profile = await self._directory.patient_profile(workspace, user)
        name = profile.name or body.get("user_name") or body.get("user", {}).get("username", "")
        person = Person(id=user, name=name, language=profile.language or (language_of(text) if text else ""))
        request = body.get("trigger_id") or body.get("event_id", "")
        actor = Actor(
            workspace,
            person,
            origin.channel,
            direct=is_direct(origin.channel),
            channels=channels,
            request=request and hashlib.sha256(f"{workspace}:{request}:{text}".encode()).hexdigest(),
            admin=profile.admin,
            outsider=not organisation.has(profile, body),
            brings_bot=channels.join,
        )
        return replace(actor, meanwhile=partial(meanwhile, self._api, actor, origin)), origin
