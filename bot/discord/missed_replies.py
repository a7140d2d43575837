"""Takes in what happened in debates' threads while Moot was away, since Discord does not send it again."""

import logging
from datetime import UTC, datetime, timedelta

import discord

from bot.discord.conversation import Conversation, workspace_of
from bot.discord.refusals import UNANSWERED
from engine.record.contributions import replies_on_record
from engine.text.words import Refusal
from jobs.service import SEEN_SECONDS, Service, StorageError

# The service remembers for a little longer which replies it has seen, so none is heard twice.
LONGEST_ABSENCE = timedelta(seconds=SEEN_SECONDS - 300)
log = logging.getLogger(__name__)


async def catch_up(client: discord.Client, service: Service, conversation: Conversation) -> None:
    for guild in client.guilds:
        for thread in guild.threads:
            try:
                await _catch_up_on(thread, service, conversation)
            except (*UNANSWERED, StorageError, Refusal):
                log.warning("a thread could not be read for replies that were missed")


async def _catch_up_on(thread: discord.Thread, service: Service, conversation: Conversation) -> None:
    if thread.parent is None or not thread.permissions_for(thread.guild.me).read_message_history:
        return  # its history would come back empty, as if every reply had been deleted
    debates = await service.debates.all_in_thread(workspace_of(thread.guild.id, thread.id), "", str(thread.id))
    if not debates:
        return
    since = max(discord.utils.utcnow() - LONGEST_ABSENCE, datetime.fromtimestamp(debates[0].opened.at, UTC))
    first_new = discord.utils.time_snowflake(since)
    # A reply that is older than the thread was carried over from another.
    unfound = {int(each) for debate in debates for each in replies_on_record(debate) if int(each) > thread.id}
    if not unfound and (thread.last_message_id or 0) < first_new:
        return
    async for message in thread.history(limit=None, after=discord.Object(min([first_new, *unfound]) - 1)):
        unfound.discard(message.id)
        if (message.edited_at or message.created_at) >= since and (message.content or message.attachments):
            await conversation.written(message, edited=bool(message.edited_at))
    for deleted in unfound:
        await conversation.deleted(thread.guild.id, thread.id, deleted)
