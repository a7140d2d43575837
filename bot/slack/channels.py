"""Who can read a Slack channel."""

import asyncio
import time
from typing import Any

from bot.slack.api import SlackApi, granted_scopes
from bot.slack.directory import Directory, is_direct, is_guest, is_public_channel
from bot.slack.errors import PlatformError
from engine.record.options import MOST_VOTERS, Person
from engine.text.words import Refusal
from jobs.service import Blocked, Channels

PATIENCE_SECONDS = 5
REMEMBER_SECONDS = 60  # Slack lists a workspace's people about twenty times a minute
PROFILES_AT_ONCE = 20
SHARED = ("is_shared", "is_ext_shared", "is_pending_ext_shared", "is_org_shared")


class SlackChannels(Channels):
    """Of one workspace."""

    def __init__(self, api: SlackApi, directory: Directory, workspace: str) -> None:
        self._api = api
        self._directory = directory
        self._workspace = workspace
        self._is_member: dict[str, bool] = {}
        self._listed_until = 0.0

    async def name(self, channel: str) -> str:
        return await self._directory.channel_name(self._workspace, channel)

    async def is_public(self, channel: str) -> bool:
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                info = await self._info(channel)
        except (*PlatformError, TimeoutError):
            return False
        return is_public_channel(info)

    async def has_only_members(self, channel: str) -> bool:
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                info = await self._info(channel)
                if any(info.get(flag) for flag in SHARED):
                    return False
                return await self._are_members(await self._all("conversations_members", channel=channel))
        except (*PlatformError, TimeoutError):
            return False

    async def shows_replies(self, channel: str) -> bool:
        try:
            if is_direct(channel):
                answer, scope = await self._api.call_patiently(self._workspace, "auth_test"), "im:history"
            else:
                answer = await self._api.call_patiently(self._workspace, "conversations_info", channel=channel)
                if not answer["channel"].get("is_member"):
                    return False
                scope = "groups:history" if answer["channel"].get("is_private") else "channels:history"
        except PlatformError:
            return False
        return scope in granted_scopes(answer)

    async def readers_among(self, group: Person, channel: str) -> list[Person]:
        try:
            listed = await self._api.call_patiently(self._workspace, "usergroups_users_list", usergroup=group.group)
            users = listed["users"]
            info = await self._info(channel)
            if not is_public_channel(info):
                inside = set(await self._all("conversations_members", channel=channel))
                users = [user for user in users if user in inside]
            if len(users) > MOST_VOTERS:  # before Slack is asked about each
                raise Refusal("refusal.too_many", name="voters", count=len(users), most=MOST_VOTERS)
            return await self._people(users)
        except PlatformError as error:
            if isinstance(error, Blocked) and error.values.get("scope") == "usergroups:read":
                raise Refusal("refusal.group_scope", group=str(group)) from error
            raise Refusal("refusal.group_unlisted", group=str(group)) from error

    async def _people(self, users: list[str]) -> list[Person]:
        people = []
        for start in range(0, len(users), PROFILES_AT_ONCE):
            batch = users[start : start + PROFILES_AT_ONCE]
            profiles = await asyncio.gather(*(self._directory.sure_profile(self._workspace, user) for user in batch))
            for user, profile in zip(batch, profiles, strict=True):
                if profile.can_vote:
                    people.append(Person(id=user, name=profile.name, language=profile.language))
        return people

    async def _are_members(self, users: list[str]) -> bool:
        if time.monotonic() > self._listed_until or not self._is_member.keys() >= set(users):
            people = await self._all("users_list")
            self._is_member = {each["id"]: not is_guest(each) for each in people}
            self._listed_until = time.monotonic() + REMEMBER_SECONDS
        return all(self._is_member.get(user) for user in users)

    async def _info(self, channel: str) -> Any:
        return (await self._api.call_patiently(self._workspace, "conversations_info", channel=channel))["channel"]

    async def _all(self, method: str, **arguments: str) -> list[Any]:
        return await self._api.every(self._workspace, method, "members", **arguments)
