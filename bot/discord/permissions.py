"""What the bot and its users may do in a channel."""

import discord

from engine.text.words import Refusal

BESIDES_POSTING = ["create_public_threads", "send_messages_in_threads", "read_message_history", "attach_files"]
INVITED_WITH = discord.Permissions(
    view_channel=True, send_messages=True, add_reactions=True, **dict.fromkeys(BESIDES_POSTING, True)
)


def needed_in(channel: object) -> list[str]:
    """What a debate cannot do without."""
    if isinstance(channel, discord.Thread):
        return ["view_channel", "send_messages_in_threads"]
    if isinstance(channel, discord.TextChannel):
        return ["view_channel", "send_messages", "create_public_threads", "send_messages_in_threads"]
    return ["view_channel", "send_messages"]


def missing(granted: discord.Permissions, needed: list[str]) -> str:
    """As Discord's settings name them."""
    lacking = [name for name in needed if not getattr(granted, name)]
    return ", ".join(name.replace("_", " ").title().replace(" In ", " in ") for name in lacking)


def require_for_a_debate(granted: discord.Permissions, channel: object) -> None:
    if lacking := missing(granted, needed_in(channel)):
        raise Refusal("blocked.discord", permissions=lacking)


async def fetch_lacking(client: discord.Client, channel_id: int, also: list[str]) -> str:
    """For a client with no gateway, and so no cache: what the bot lacks to send there, and of `also`."""
    try:
        channel = await client.fetch_channel(channel_id)
    except discord.Forbidden:
        return missing(discord.Permissions.none(), ["view_channel"])
    if isinstance(channel, discord.abc.PrivateChannel) or not client.user:
        return ""
    guild = await client.fetch_guild(channel.guild.id)
    room = await guild.fetch_channel(channel.parent_id if isinstance(channel, discord.Thread) else channel.id)
    # Not the channel's own method, which takes Attach Files away from whoever may write only in its threads.
    granted = discord.abc.GuildChannel.permissions_for(room, await guild.fetch_member(client.user.id))  # type: ignore[arg-type]
    send = "send_messages_in_threads" if isinstance(channel, discord.Thread) else "send_messages"
    return missing(granted, [send, *also])
