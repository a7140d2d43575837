"""The Slack app's manifest. docs/setup.md gives the reason for each scope."""

from typing import Any

SHORTCUT = "debate_this"
NEEDED = ("commands", "chat:write", "users:read")
SCOPES = (
    *NEEDED,
    "chat:write.public",
    "channels:join",
    "channels:history",
    "groups:history",
    "reactions:write",
    "im:write",
    "im:history",
    "channels:read",
    "groups:read",
    "usergroups:read",
    "files:read",
    "files:write",
    "app_mentions:read",
)
EVENTS = (
    "app_mention",
    "app_home_opened",
    "message.channels",
    "message.groups",
    "message.im",
    "app_uninstalled",
    "tokens_revoked",
)


def manifest(base_url: str | None) -> dict[str, Any]:
    """The manifest for HTTP at `base_url`, or for Socket Mode if there is none."""
    base = (base_url or "").rstrip("/")

    def at(field: str) -> dict[str, str]:
        return {field: f"{base}/slack/events"} if base else {}

    commands = (
        ("/debate", "Have language models debate a question", "REST or GraphQL for the partner API?"),
        ("/moot", "List, search and manage debates", "list | search WORDS | context | settings | usage | help"),
    )
    shortcut = {
        "name": "Debate this",
        "type": "message",
        "callback_id": SHORTCUT,
        "description": "Start a debate from this message",
    }
    oauth: dict[str, Any] = {"scopes": {"bot": list(SCOPES)}}
    if base:
        oauth["redirect_urls"] = [f"{base}/slack/oauth_redirect"]
    return {
        "display_information": {"name": "Moot", "description": "Models argue it out. Your team decides."},
        "features": {
            "bot_user": {"display_name": "Moot", "always_online": True},
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
            "shortcuts": [shortcut],
            "slash_commands": [
                {"command": name, "description": about, "usage_hint": hint, "should_escape": True, **at("url")}
                for name, about, hint in commands
            ],
        },
        "oauth_config": oauth,
        "settings": {
            "socket_mode_enabled": not base,
            "token_rotation_enabled": False,
            "interactivity": {"is_enabled": True, **at("request_url")},
            "event_subscriptions": {"bot_events": list(EVENTS), **at("request_url")},
        },
    }
