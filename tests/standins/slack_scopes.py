"""The bot scope that Slack's reference gives for each method and event that Moot uses. None needs no scope."""

_HISTORY = {"public": "channels:history", "private": "groups:history", "direct": "im:history"}
_READ = {"public": "channels:read", "private": "groups:read", "direct": "im:read"}
_METHODS = {
    "auth.test": None,
    "chat.postEphemeral": "chat:write",
    "chat.postMessage": "chat:write",
    "chat.update": "chat:write",
    "conversations.history": _HISTORY,
    "conversations.info": _READ,
    "conversations.join": "channels:join",
    "conversations.members": _READ,
    "conversations.open": "im:write",
    "conversations.replies": _HISTORY,
    "files.completeUploadExternal": "files:write",
    "files.getUploadURLExternal": "files:write",
    "files.info": "files:read",
    "oauth.v2.access": None,
    "users.conversations": "channels:read",  # it lists public channels unless asked for others
    "users.info": "users:read",
    "views.open": None,
    "views.publish": None,
}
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
POSTING_UNINVITED = "chat:write.public"


def for_method(method, channel_kind):
    needed = _METHODS[method]
    return needed[channel_kind] if isinstance(needed, dict) else needed


def subscription(event_type, channel_kind):
    """The name by which a manifest asks for this event."""
    if event_type != "message":
        return event_type
    return {"public": "message.channels", "private": "message.groups", "direct": "message.im"}[channel_kind]
