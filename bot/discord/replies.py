"""Shows the answer to one person's request, usually to them alone."""

import asyncio
import io
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import discord

from bot.chat.router import form_offer
from bot.discord import errors, renderer
from bot.views.drafts import Portable
from bot.views.posts import File, Form, Post, Reply, plain
from engine.record.options import Person
from engine.text.words import Notice, Words
from jobs.service import Body, Page

T = TypeVar("T")
FORM_SECONDS = 1.5  # a form must be the first answer, and some answer is due within three seconds
SHOWN_SECONDS = 60
BACKLOG_SECONDS = 5  # about how long a verdict and its ballots take up a channel's rate limit
TAKEN_IN = "👀"


async def to_interaction(interaction: discord.Interaction, say: Words, work: Awaitable[Reply]) -> None:
    """Answers an interaction privately, and acknowledges it in time however long the work takes."""
    task = asyncio.ensure_future(work)
    await asyncio.wait([task], timeout=FORM_SECONDS)
    thinking = interaction.type is discord.InteractionType.application_command or interaction.message is None
    if not interaction.response.is_done():
        if task.done() and isinstance(form := task.result(), Form):
            await _open(interaction, say, form)
            return
        await interaction.response.defer(ephemeral=True, thinking=thinking)
    answer = await task
    if isinstance(answer, Form):
        answer = form_offer(say, answer)
    if answer is None and thinking:
        answer = plain(say("told.started"))  # or "Moot is thinking" would stay
    follow_up = partial(interaction.followup.send, ephemeral=True)
    try:
        if isinstance(answer, File):
            await follow_up(file=discord.File(io.BytesIO(answer.data), answer.name))
        elif answer:
            for page in renderer.pages(answer):
                await _send(follow_up, page)
    except discord.HTTPException as error:
        await follow_up(**_why(say, error))


async def clear_menu(interaction: discord.Interaction) -> None:
    """Clears the select that was used, which would send nothing for the same choice until its message is updated.

    The edit changes nothing, so it cannot undo one that a worker makes meanwhile.
    """
    if (message := interaction.message) is None:
        return
    posted = interaction.client.get_partial_messageable(message.channel.id).get_partial_message(message.id)
    edit = interaction.edit_original_response if message.flags.ephemeral else posted.edit
    with suppress(*errors.UNANSWERED):  # the choice has been dealt with
        await edit(allowed_mentions=discord.AllowedMentions.none())


async def to_message(message: discord.Message, post: Post) -> None:
    """Answers a message by direct message, since only an interaction can be answered privately in place.

    A post whose buttons work only in the channel goes there, silently.
    """
    in_channel = _replying_to(message)
    with suppress(discord.Forbidden):  # it is in the log, and no way is left to tell them
        for page in renderer.pages(post):
            if page.body.get("buttons") and not isinstance(post, Portable):
                await _send(in_channel, page)
                continue
            try:
                await _send(message.author.send, page)
            except discord.HTTPException:
                await _send(partial(in_channel, delete_after=SHOWN_SECONDS), page)


async def aloud(message: discord.Message, post: Post) -> None:
    """Posts an answer for the whole channel, or privately if that fails."""
    try:
        for page in renderer.pages(post):
            posted = await _send(_replying_to(message), page)
            await post.on_posted(str(message.channel.id), str(posted.id))
    except discord.HTTPException:
        await to_message(message, post)


async def to_person(client: discord.Client, person: Person, post: Post) -> None:
    """Sends a direct message, unless the person refuses those."""
    with suppress(*errors.UNANSWERED):
        direct = await client.create_dm(discord.Object(int(person.id)))
        for page in renderer.pages(post):
            await _send(direct.send, page)


async def to_thread(thread: discord.Thread, post: Post) -> None:
    """Posts silently in a thread, for when Discord does not say who acted."""
    with suppress(*errors.UNANSWERED):
        await _send(partial(thread.send, silent=True), renderer.pages(post)[0])


async def mark(bot: discord.abc.Snowflake, message: discord.Message, taken: bool) -> None:
    """Puts 👀 on a thread reply, or takes it off. A failure is ignored."""
    with suppress(*errors.UNANSWERED):
        if taken:
            await message.add_reaction(TAKEN_IN)
        else:
            await message.remove_reaction(TAKEN_IN, bot)


def _replying_to(message: discord.Message) -> Callable[..., Awaitable[discord.Message]]:
    send = partial(message.channel.send, silent=True)
    if message.guild and not message.channel.permissions_for(message.guild.me).read_message_history:
        return send  # Discord would refuse a reply
    return partial(send, reference=message.to_reference(fail_if_not_exists=False))


async def meanwhile(asked: discord.Interaction | discord.Message, say: Words, what: Notice) -> None:
    """Tells the person what they are waiting for. An interaction has to be deferred first."""
    arguments = _one_line(say.text(what))
    with suppress(*errors.UNANSWERED):  # the answer matters more
        if isinstance(asked, discord.Message):
            await _replying_to(asked)(delete_after=SHOWN_SECONDS, **arguments)
        elif asked.response.is_done():
            await asked.followup.send(ephemeral=True, **arguments)


async def _open(interaction: discord.Interaction, say: Words, form: Form) -> None:
    try:
        await interaction.response.send_modal(renderer.modal(form))
    except discord.HTTPException as error:
        await interaction.response.send_message(ephemeral=True, **_why(say, error))


async def _send(send: Callable[..., Awaitable[T]], page: Page) -> T:
    """Sends a page, or its plain form if Discord refuses the first."""
    try:
        return await _send_patiently(send, page.body)
    except discord.HTTPException as error:
        if not errors.is_about_the_message(error):
            raise
        return await _send_patiently(send, page.plain)


async def _send_patiently(send: Callable[..., Awaitable[T]], body: Body) -> T:
    """Sends a message, and once more after a pause if it is rate limited.

    discord.py gives up after five rate limits, and a worker that posts in the same channel can win every turn.
    """
    try:
        return await send(**renderer.arguments(body))
    except discord.HTTPException as error:
        if error.status != 429:
            raise
        await asyncio.sleep(BACKLOG_SECONDS)
        return await send(**renderer.arguments(body))


def _why(say: Words, error: discord.HTTPException) -> dict[str, Any]:
    cause = errors.cause(error)
    return _one_line(say(cause.key, **cause.values))


def _one_line(text: str) -> dict[str, Any]:
    """The arguments that send one line of text."""
    return renderer.arguments(renderer.pages(plain(text))[0].body)
