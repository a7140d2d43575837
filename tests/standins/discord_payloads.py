"""Discord's objects, with every field that it always sends."""

from tests.standins import discord_rules

APPLICATION = "100000000000000001"
WHEN = "2026-01-01T00:00:00+00:00"
TEXT_CHANNEL, DM, PUBLIC_THREAD, PRIVATE_THREAD = 0, 1, 11, 12
THREADS = (PUBLIC_THREAD, PRIVATE_THREAD)
HAS_THREAD = 1 << 5  # a message's flag
INVITED, ACCEPTED = 1, 2
SERVER_MEMBERS = 1 << 15  # the application's flag for that intent, while it is in fewer than 100 servers


def _nulls(names):
    return dict.fromkeys(names.split())


def user(user_id, name):
    fixed = {"discriminator": "0", "public_flags": 0, "flags": 0, **_nulls("avatar global_name primary_guild")}
    return {"id": user_id, "username": name, **fixed}


BOT = user("100000000000000002", "Moot") | {"bot": True}
OWNER = user("100000000000000004", "owner")


def member(person, roles=()):
    fixed = {"joined_at": WHEN, "deaf": False, "mute": False, "pending": False, "flags": 0}
    unset = _nulls("avatar banner nick premium_since communication_disabled_until")
    return {"user": person, "roles": list(roles), **fixed, **unset}


def application(team):
    """`team` maps ids to how far each person has got with their invitation. Without one, a person owns it."""
    owned = {"owner": OWNER, "team": None}
    if team:
        team_id = "100000000000000005"
        facts = {"team_id": team_id, "role": "developer", "permissions": ["*"]}
        members = [{"user": user(each, "dev"), "membership_state": state, **facts} for each, state in team.items()]
        owned = {
            "owner": user(team_id, f"team{team_id}"),
            "team": {"id": team_id, "name": "Us", "icon": None, "owner_user_id": next(iter(team)), "members": members},
        }
    return {
        "id": APPLICATION,
        "name": "Moot",
        "description": "",
        "verify_key": "",
        "bot_public": True,
        "bot_require_code_grant": False,
        "flags": 0,
        "flags_new": "0",
        "redirect_uris": [],
        "eligible_oauth2_scopes": [],
        "explicit_content_filter": 0,
        "approximate_guild_count": 1,
        "approximate_user_install_count": 0,
        "approximate_user_authorization_count": 0,
        **_nulls("icon type interactions_endpoint_url role_connections_verification_url"),
        **owned,
    }


def role(role_id, name, permissions, **fields):
    colours = {"color": 0, "colors": {"primary_color": 0, **_nulls("secondary_color tertiary_color")}}
    fixed = {"position": 0, "hoist": False, "managed": False, "mentionable": False, "flags": 0}
    identity = {"id": role_id, "name": name, "permissions": str(permissions)}
    return identity | colours | fixed | _nulls("icon unicode_emoji") | fields


def guild(guild_id, roles):
    zeros = "system_channel_flags verification_level default_message_notifications mfa_level explicit_content_filter"
    zeros += " premium_tier premium_subscription_count nsfw_level max_stage_video_channel_users max_video_channel_users"
    return {
        "id": guild_id,
        "name": "Test",
        "owner_id": "1",
        "roles": roles,
        "region": "deprecated",
        "preferred_locale": "en-US",
        "afk_timeout": 300,
        "max_members": 500_000,
        **dict.fromkeys(zeros.split(), 0),
        **dict.fromkeys(("widget_enabled", "premium_progress_bar_enabled", "nsfw"), False),
        **{name: [] for name in ("features", "emojis", "stickers")},
        **_nulls("icon description home_header splash discovery_splash banner application_id afk_channel_id"),
        **_nulls("system_channel_id widget_channel_id max_presences vanity_url_code rules_channel_id"),
        **_nulls("safety_alerts_channel_id public_updates_channel_id incidents_data"),
    }


def thread(parent, thread_id, name, minutes, kind=PUBLIC_THREAD):
    metadata = {"archived": False, "locked": False, "auto_archive_duration": minutes, "archive_timestamp": WHEN}
    place = {"id": thread_id, "type": kind, "guild_id": parent["guild_id"], "parent_id": parent["id"], "name": name}
    return place | {"owner_id": BOT["id"], "message_count": 0, "member_count": 0, "thread_metadata": metadata}


def channel(stored):
    return {"flags": 0} | ({"total_message_sent": 0} if stored["type"] in THREADS else {}) | stored


def _gallery_item(sent, attachments):
    file = next(each for each in attachments if each["filename"] == discord_rules.file_name(sent["media"]))
    media = {key: file[key] for key in ("id", "url", "proxy_url")} | {"attachment_id": file["id"]}
    return {"description": None, "spoiler": False} | sent | {"media": media}


def _component(sent, attachments):
    if sent["type"] == discord_rules.GALLERY:
        return sent | {"items": [_gallery_item(each, attachments) for each in sent["items"]]}
    if sent["type"] == discord_rules.FILE:
        name = sent["file"]["url"].removeprefix("attachment://")
        file = next(each for each in attachments if each["filename"] == name)
        return sent | {
            "file": {key: file[key] for key in ("id", "url", "proxy_url")},
            "name": name,
            "size": file["size"],
        }
    if "components" in sent:
        return sent | {"components": [_component(each, attachments) for each in sent["components"]]}
    return sent


def message(stored, *, readable=True):
    """Discord blanks what an application without the Message Content intent may not read."""
    raw = stored.raw
    attachments = raw.get("files", [])
    content = {
        "content": raw.get("content") or "",
        "attachments": [] if discord_rules.is_v2(raw) else attachments,  # not those that components show
        "embeds": [{"type": "rich"} | each for each in raw.get("embeds") or ()],
        "components": [_component(each, attachments) for each in raw.get("components") or ()],
    }
    if "message_snapshots" in raw:
        content["message_snapshots"] = raw["message_snapshots"]
    return {
        "id": stored.id,
        "channel_id": stored.channel,
        "author": raw.get("author", BOT),
        "type": raw.get("type", 0),
        **{
            name: raw[name] for name in ("message_reference", "referenced_message") if name in raw and raw.get("author")
        },
        **({"poll": raw["poll"]} if readable and raw.get("poll") else {}),
        "flags": raw.get("flags", 0),
        "timestamp": WHEN,
        "edited_timestamp": raw.get("edited_timestamp"),
        "mentions": raw.get("mentions", []),
        "mention_roles": raw.get("mention_roles", []),
        **dict.fromkeys(("tts", "pinned", "mention_everyone"), False),
        **(content if readable else {name: type(value)() for name, value in content.items()}),
    }
