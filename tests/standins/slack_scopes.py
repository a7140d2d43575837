"""The bot scopes for what is not a method: events, commands and downloads. None needs no scope."""

EVENTS = {
    "app_home_opened": None,
    "app_mention": "app_mentions:read",
    "app_uninstalled": None,
    "message.channels": "channels:history",
    "message.groups": "groups:history",
    "message.im": "im:history",
    "tokens_revoked": None,
}
COMMANDS = "commands"  # shortcuts too
DOWNLOADING = "files:read"
FILE_INPUT = "files:read"
POSTING_UNINVITED = "chat:write.public"


def subscription(event_type, channel_kind):
    """The name by which a manifest asks for this event."""
    if event_type != "message":
        return event_type
    return {"public": "message.channels", "private": "message.groups", "direct": "message.im"}[channel_kind]
