"""Answers that one person alone sees."""

import logging
from contextlib import suppress

import aiohttp
from pydantic import BaseModel

from bot.slack import blocks, modals
from bot.slack.api import PlatformError, SlackApi
from bot.views.posts import Button, File, Form, Post, Reply, plain
from bot.views.words import words_for
from engine.text.parts import part
from jobs.service import Actor, Body

log = logging.getLogger(__name__)


class Origin(BaseModel):
    """Where a request came from. A form carries it to its submission."""

    channel: str = ""
    thread: str = ""
    response_url: str = ""
    action: str = ""


async def reply(api: SlackApi, actor: Actor, origin: Origin, answer: Reply, trigger: str = "") -> None:
    if isinstance(answer, Form):
        carried = origin.model_copy(update={"action": answer.action.encode()})
        view = modals.modal(answer, words_for(actor.person), carried.model_dump_json())
        try:
            await api.call(actor.workspace, "views_open", trigger_id=trigger, view=view)
            return
        except PlatformError:
            answer = Post(
                [part("text", words_for(actor.person)("told.open_form"))], [Button(answer.title, answer.action)]
            )
    if isinstance(answer, File):
        try:
            await api.call_as_member(
                actor.workspace,
                origin.channel,
                "files_upload_v2",
                channel=origin.channel,
                thread_ts=origin.thread or None,
                filename=answer.name,
                content=answer.data,
            )
            return
        except Exception:  # the SDK's upload has errors of its own, besides the API's
            log.exception("a file could not be uploaded")
            answer = plain(words_for(actor.person)("blocked.slack_upload"))
    if answer:
        for page in blocks.pages(answer):
            await _privately(api, actor, origin, page.body)


async def _privately(api: SlackApi, actor: Actor, origin: Origin, body: Body) -> None:
    """By the first way that works: the response URL expires, and the bot may be absent from the channel."""
    thread = {"thread_ts": origin.thread} if origin.thread else {}
    if origin.response_url:
        # Without `replace_original`, the answer would overwrite the message that was clicked.
        message = {**body, **thread, "response_type": "ephemeral", "replace_original": False}
        with suppress(aiohttp.ClientError, TimeoutError):
            async with api.session.post(origin.response_url, json=message) as response:
                if response.ok:
                    return
    user = actor.person.id
    with suppress(*PlatformError):
        await api.call(actor.workspace, "chat_postEphemeral", channel=origin.channel, user=user, **thread, **body)
        return
    try:
        await api.call(
            actor.workspace, "chat_postMessage", channel=user, unfurl_links=False, unfurl_media=False, **body
        )
    except PlatformError:
        log.warning("a private answer could not be delivered")
