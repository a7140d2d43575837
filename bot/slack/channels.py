"""Who can read a Slack channel."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from bot.slack.api import SlackApi, granted_scopes
from bot.slack.directory import Directory, Profile, is_direct, is_public_channel
from bot.slack.errors import PlatformError, code_of
from engine.record.options import MOST_VOTERS, Person
from engine.text.words import Refusal
from jobs.service import Blocked, Channels, Throttled, Unanswered

PATIENCE_SECONDS = 8  # longer than a rate limit is waited out
PROFILES_AT_ONCE = 20
SHARED = ("is_shared", "is_ext_shared", "is_pending_ext_shared", "is_org_shared")


class SlackChannels(Channels):
    """Of one workspace."""

    def __init__(self, api: SlackApi, directory: Directory, workspace: str) -> None:
        super().__init__()
        self._api = api
        self._directory = directory
        self._workspace = workspace

    async def name(self, channel: str) -> str:
        return await self._directory.channel_name(self._workspace, channel)

    async def is_public(self, channel: str) -> bool:
        if is_direct(channel):
            return False
        async with _in_time(unless=("channel_not_found", "missing_scope")):  # the first: it is private, or gone
            return is_public_channel(await self._info(channel))
        return False

    async def has_only_members(self, channel: str) -> bool:
        if is_direct(channel):  # a debate there draws on nothing from elsewhere
            return False

        async def ask() -> bool:
            info, members = await asyncio.gather(self._info(channel), self._members(channel))
            return not any(map(info.get, SHARED)) and await self._directory.are_members(self._workspace, members)

        async with _in_time():
            return await self._once(("only members", channel), ask)

    async def is_reader(self, person: str, channel: str, *, likely: bool = False) -> bool:
        async with _in_time(unless=("channel_not_found", "missing_scope", "user_not_found", "user_not_visible")):
            if is_direct(channel):  # the bot is in no other direct channel than its own with someone
                opened = await self._api.call_patiently(self._workspace, "conversations_open", users=person)
                return bool(opened["channel"]["id"] == channel)
            if likely and person in await self._members(channel):
                return True
            if is_public_channel(await self._info(channel)) and (await self._standing_of(person)).full_member:
                return True
            return person in await self._members(channel)
        return False

    async def is_guest(self, person: str) -> bool:
        try:
            return (await self._standing_of(person)).guest
        except PlatformError as error:
            if isinstance(error, Blocked):
                raise Unanswered(error.key, **error.values) from error
            raise Unanswered("refusal.who_unknown") from error

    async def is_full_member(self, person: str) -> bool:
        async with _in_time():
            return (await self._standing_of(person)).full_member

    async def _standing_of(self, person: str) -> Profile:
        try:
            return await self._directory.sure_profile(self._workspace, person)
        except Throttled:  # as when hundreds vote at once
            is_member = await self._directory.are_members(self._workspace, [person])
            return Profile(guest=not is_member, full_member=is_member)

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
            if not await self._is_open(channel):
                inside = set(await self._members(channel))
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

    async def _is_open(self, channel: str) -> bool:
        return not is_direct(channel) and is_public_channel(await self._info(channel))

    async def _info(self, channel: str) -> Any:
        ask = partial(self._api.call_patiently, self._workspace, "conversations_info", channel=channel)
        return (await self._once(("info", channel), ask))["channel"]

    async def _members(self, channel: str) -> list[str]:
        if is_direct(channel):  # listing its members would take im:read
            opened = await self._api.call_patiently(
                self._workspace, "conversations_open", channel=channel, return_im=True
            )
            return [opened["channel"]["user"]]
        ask = partial(self._api.every, self._workspace, "conversations_members", "members", channel=channel)
        return await self._once(("members", channel), ask)


@asynccontextmanager
async def _in_time(unless: tuple[str, ...] = ()) -> AsyncIterator[None]:
    """Raises Unanswered if Slack is slow or fails. An error in `unless` is an answer, and only ends the block."""
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            yield
    except (*PlatformError, TimeoutError) as error:
        if code_of(error) not in unless:
            raise Unanswered from error
