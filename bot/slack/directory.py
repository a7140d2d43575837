"""Who people are, and which channels they can see."""

import asyncio
import time
from dataclasses import dataclass

from bot.slack.api import PlatformError, SlackApi

REMEMBER_SECONDS = 600
MOST_REMEMBERED = 10_000


@dataclass(frozen=True)
class Profile:
    name: str = ""
    language: str = ""
    full_member: bool = False


class Directory:
    def __init__(self, api: SlackApi) -> None:
        self._api = api
        self._profiles: dict[tuple[str, str], tuple[float, asyncio.Task[Profile]]] = {}

    async def profile(self, workspace: str, user: str) -> Profile:
        """Quick, because a form must open within three seconds of its click; empty if Slack is slow."""
        known = self._profiles.get((workspace, user))
        if not known or known[0] < time.monotonic():
            if len(self._profiles) >= MOST_REMEMBERED:
                self._profiles.clear()
            known = (time.monotonic() + REMEMBER_SECONDS, asyncio.create_task(self._look_up(workspace, user)))
            self._profiles[workspace, user] = known
        return await known[1]

    async def _look_up(self, workspace: str, user: str) -> Profile:
        try:
            async with asyncio.timeout(1):
                found = (await self._api.call(workspace, "users_info", user=user, include_locale=True))["user"]
        except (*PlatformError, TimeoutError, TypeError):
            self._profiles.pop((workspace, user), None)
            return Profile()
        guest = any(found.get(flag) for flag in ("is_restricted", "is_ultra_restricted", "is_stranger"))
        ours = workspace.endswith(f":{found.get('team_id')}")
        language = "ko" if found.get("locale", "").startswith("ko") else "en" if found.get("locale") else ""
        return Profile(
            found.get("profile", {}).get("display_name") or found.get("name", ""), language, ours and not guest
        )

    async def sees(self, workspace: str, user: str, channel: str) -> bool:
        """Asked afresh each time, so that leaving a channel takes effect at once. When in doubt, no."""
        try:
            info = (await self._api.call(workspace, "conversations_info", channel=channel))["channel"]
            public = info.get("is_channel") and not info.get("is_private")
            if public and (await self.profile(workspace, user)).full_member:
                return True
            cursor = None
            while True:
                page = await self._api.call(
                    workspace, "conversations_members", channel=channel, limit=1000, cursor=cursor
                )
                if user in page["members"] or not (cursor := page.get("response_metadata", {}).get("next_cursor")):
                    return user in page["members"]
        except PlatformError:
            return False

    async def channel_name(self, workspace: str, channel: str) -> str:
        try:
            info = await self._api.call(workspace, "conversations_info", channel=channel)
            return f"#{info['channel'].get('name', channel)}"
        except PlatformError:
            return channel
