"""Shows the answer to one person's request, usually to them alone."""

import logging
from contextlib import suppress
from functools import partial

import aiohttp
from pydantic import BaseModel

from bot.chat.publisher import patiently
from bot.chat.router import form_offer
from bot.slack import renderer
from bot.slack.api import SlackApi
from bot.slack.errors import STALE_TRIGGER, PlatformError, code_of
from bot.slack.publisher import labelled
from bot.views.posts import File, Form, Post, Reply, plain
from bot.views.words import words_for
from engine.text.words import Notice, Words
from jobs.service import Actor, Blocked, Body, Throttled, Uncertain

log = logging.getLogger(__name__)


class Origin(BaseModel):
    """Where a request came from. A form carries it to its submission."""

    channel: str = ""
    thread: str = ""
    response_url: str = ""
    action: str = ""


async def reply(api: SlackApi, actor: Actor, origin: Origin, answer: Reply, trigger: str = "") -> None:
    """Opens a form, uploads a file, or sends a post privately."""
    if isinstance(answer, Form):
        answer = await _open(api, actor, origin, answer, trigger)
    elif isinstance(answer, File):
        answer = await _upload(api, actor, origin, answer)
    if answer:
        send = partial(_privately, api, actor, origin)
        for page in renderer.pages(answer):
            if not await send(page.body) and not await send(page.plain):
                log.warning("a private answer could not be delivered")


async def aloud(api: SlackApi, actor: Actor, origin: Origin, thread: str, post: Post) -> None:
    """Posts an answer for the whole channel, or privately if that fails."""
    where = {"channel": origin.channel, "thread_ts": thread or None}
    how = {"unfurl_links": False, "unfurl_media": False, "parse": "none", "metadata": labelled("answer")}
    try:
        for page in renderer.pages(post):
            posted = await api.call_patiently(actor.workspace, "chat_postMessage", **where, **how, **page.body)
            await post.on_posted(origin.channel, posted["ts"])
    except PlatformError:
        await reply(api, actor, origin, post)


async def mark(api: SlackApi, actor: Actor, message: str, taken: bool) -> None:
    """Puts 👀 on a thread reply, or takes it off."""
    method = "reactions_add" if taken else "reactions_remove"
    with suppress(*PlatformError):  # the reply counts without it
        await api.call_patiently(actor.workspace, method, channel=actor.channel, timestamp=message, name="eyes")


async def meanwhile(api: SlackApi, actor: Actor, origin: Origin, what: Notice) -> None:
    """Tells the person privately what they are waiting for."""
    await reply(api, actor, origin, plain(words_for(actor.person).text(what)))


async def _open(api: SlackApi, actor: Actor, origin: Origin, form: Form, trigger: str) -> Post | None:
    """Opens a form. If it cannot, it returns a button that opens it, or the reason."""
    say = words_for(actor.person)
    offer = form_offer(say, form)
    if not trigger:  # a mention has none
        return offer
    carried = origin.model_copy(update={"action": form.action.encode()})
    view = renderer.modal(form, say, carried.model_dump_json(), takes_files=api.may(actor.workspace, "files:read"))
    try:
        await api.call(actor.workspace, "views_open", trigger_id=trigger, view=view)
    except (Throttled, Uncertain):
        return offer
    except PlatformError as error:
        return offer if code_of(error) in STALE_TRIGGER else plain(_why(say, error))
    return None


async def _upload(api: SlackApi, actor: Actor, origin: Origin, file: File) -> Post | None:
    upload = partial(
        api.call_as_member,
        actor.workspace,
        origin.channel,
        "files_upload_v2",
        channel=origin.channel,
        thread_ts=origin.thread or None,
        filename=file.name,
        content=file.data,
    )
    try:
        uploaded = await patiently(upload)
    except PlatformError as error:
        say = words_for(actor.person)
        return plain(f"{say('blocked.slack_upload')} {_why(say, error)}")
    await file.on_posted(origin.channel, uploaded["file"]["id"])
    return None


def _why(say: Words, error: Exception) -> str:
    if isinstance(error, Blocked):
        return say(error.key, **error.values)
    if isinstance(error, Throttled | Uncertain):
        return say("blocked.slack_busy")
    return say("blocked.rejected", detail=str(error))


async def _privately(api: SlackApi, actor: Actor, origin: Origin, body: Body) -> bool:
    """Sends a private message by the response URL, or else in the channel, or else as a direct message."""
    thread = {"thread_ts": origin.thread} if origin.thread else {}
    if origin.response_url:
        # Without `replace_original`, the answer would overwrite the message that was clicked.
        message = {**body, **thread, "response_type": "ephemeral", "replace_original": False}
        with suppress(aiohttp.ClientError, TimeoutError):
            async with api.session.post(origin.response_url, json=message) as response:
                if response.ok:
                    return True
                log.warning("a request to Slack failed: response_url: status %s", response.status)
    workspace = actor.workspace
    user = actor.person.id
    with suppress(*PlatformError):
        await api.call_patiently(workspace, "chat_postEphemeral", channel=origin.channel, user=user, **thread, **body)
        return True
    with suppress(*PlatformError):
        await api.call_patiently(
            workspace, "chat_postMessage", channel=user, unfurl_links=False, unfurl_media=False, **body
        )
        return True
    return False
