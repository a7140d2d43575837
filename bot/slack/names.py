"""Finds the id behind a name in the policy, for `moot doctor`."""

from bot.settings.ids import Name
from bot.settings.settings import Settings
from bot.slack.api import SlackApi
from bot.slack.errors import PlatformError

WORKSPACE = "doctor"  # there is one token, so any name will do


async def look_up(settings: Settings, name: Name) -> dict[str, str]:
    if settings.slack_oauth or name.setting == "discord_servers":
        return {}

    api = SlackApi.with_token(settings.slack_api_url, settings.slack_bot_token)
    async with api.session:
        try:
            return await (_people(api, name) if name.setting == "admins" else _channels(api, name))
        except PlatformError:
            return {}


async def _people(api: SlackApi, name: Name) -> dict[str, str]:
    found = {}
    for user in await api.every(WORKSPACE, "users_list", "members"):
        profile = user.get("profile", {})
        known_as = [profile.get("real_name"), profile.get("display_name"), user.get("name")]
        if name.is_one_of(*known_as) and not (user.get("deleted") or user.get("is_bot")):
            found[user["id"]] = f"{', '.join(dict.fromkeys(filter(None, known_as)))} in Slack"
    return found


async def _channels(api: SlackApi, name: Name) -> dict[str, str]:
    kinds = "public_channel,private_channel"
    channels = await api.every(WORKSPACE, "conversations_list", "channels", types=kinds, exclude_archived=True)
    return {each["id"]: f"#{each['name']} in Slack" for each in channels if name.is_one_of(each["name"])}
