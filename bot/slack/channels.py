"""Asks Slack who people are, and who can read a channel."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from bot.slack.api import SlackApi, granted_scopes
from bot.slack.errors import PlatformError, code_of
from bot.slack.markup import bare_mentions, with_names
from engine.record.options import MOST_VOTERS, Person
from engine.text.words import Notice, Refusal, notice
from jobs.service import FRESH_SECONDS, Blocked, Channels, Throttled, Unanswered

PATIENCE_SECONDS = 8  # longer than a rate limit is waited out
PROFILES_AT_ONCE = 20
SHARED = ("is_shared", "is_ext_shared", "is_pending_ext_shared", "is_org_shared")
REMEMBER_SECONDS = 60  # Slack lists a workspace's people about twenty times a minute
MOST_REMEMBERED = 10_000
SLACKBOT = "USLACKBOT"  # whose profile does not say that it is a bot
MOST_NAMED = 20  # in one text


def is_direct(channel: str) -> bool:
    return channel.startswith("D")


def is_public_channel(info: dict[str, Any]) -> bool:
    return bool(info.get("is_channel") and not info.get("is_private"))


def is_guest(user: dict[str, Any]) -> bool:
    """Whether the user is a guest, or from another organisation."""
    return any(user.get(flag) for flag in ("is_restricted", "is_ultra_restricted", "is_stranger"))


@dataclass(frozen=True)
class Profile:
    name: str = ""
    language: str = ""
    zone: str = ""
    guest: bool = False
    full_member: bool = False  # of this workspace, which a colleague elsewhere in its Grid is not
    admin: bool = False
    can_vote: bool = True  # not a bot, and not deactivated
    belongs_to: frozenset[str] = frozenset()  # the ids of their workspace and its Enterprise Grid; empty if unknown


class Directory:
    """Fetches people's profiles and channels' names, and remembers the profiles for a while."""

    def __init__(self, api: SlackApi) -> None:
        self._api = api
        self._profiles: dict[tuple[str, str], tuple[float, asyncio.Task[Profile]]] = {}
        self._naming: dict[tuple[str, str], asyncio.Task[str]] = {}  # the requests that are under way
        self._listed: dict[str, tuple[float, dict[str, bool]]] = {}

    def look_up(self, workspace: str, user: str, seconds: float = REMEMBER_SECONDS) -> asyncio.Task[Profile]:
        """Begins to fetch a profile, unless it was asked for within the last `seconds`."""
        known = self._profiles.get((workspace, user))
        if not known or known[0] + seconds < time.monotonic():
            if len(self._profiles) >= MOST_REMEMBERED:
                self._profiles.clear()
            known = (time.monotonic(), asyncio.create_task(self._fetch_quickly(workspace, user)))
            self._profiles[workspace, user] = known
        return known[1]

    async def profile(self, workspace: str, user: str, seconds: float = REMEMBER_SECONDS) -> Profile:
        """Returns a profile within a second, or an empty one, since a form must open within three seconds."""
        return await asyncio.shield(self.look_up(workspace, user, seconds))

    async def sure_profile(self, workspace: str, user: str, seconds: float = REMEMBER_SECONDS) -> Profile:
        """Returns a profile however long Slack takes, and raises if Slack does not give one."""
        profile = await self.profile(workspace, user, seconds)
        return profile if profile.belongs_to else await self._fetch(workspace, user)

    async def patient_profile(self, workspace: str, user: str) -> Profile:
        """Returns a fresh profile however long Slack takes, or an empty one if Slack does not give one."""
        with suppress(*PlatformError):
            return await self._fetch(workspace, user)
        return Profile()

    async def _fetch_quickly(self, workspace: str, user: str) -> Profile:
        try:
            async with asyncio.timeout(1):
                return await self._fetch(workspace, user)
        except (*PlatformError, TimeoutError):
            self._profiles.pop((workspace, user), None)
            return Profile()

    async def _fetch(self, workspace: str, user: str) -> Profile:
        found = (await self._api.call_patiently(workspace, "users_info", user=user, include_locale=True))["user"]
        grid = found.get("enterprise_user", {})
        ours = any(workspace.endswith(f":{team}") for team in [found.get("team_id"), *grid.get("teams", [])])
        language = ""
        if locale := found.get("locale"):
            language = "ko" if locale.startswith("ko") else "en"
        return Profile(
            name=found.get("profile", {}).get("display_name") or found.get("name", ""),
            language=language,
            zone=found.get("tz") or "",
            guest=is_guest(found),
            full_member=ours and not is_guest(found),
            admin=ours and any(found.get(flag) for flag in ("is_admin", "is_owner", "is_primary_owner")),
            can_vote=not (found.get("is_bot") or found.get("deleted") or user == SLACKBOT),
            belongs_to=frozenset(filter(None, [found.get("team_id"), grid.get("enterprise_id")])),
        )

    async def are_members(self, workspace: str, users: list[str]) -> bool:
        """Whether none of them is a guest, by the list of all the workspace's people."""
        until, is_member = self._listed.get(workspace, (0, {}))
        if time.monotonic() > until or not is_member.keys() >= set(users):
            people = await self._api.every(workspace, "users_list", "members")
            is_member = {each["id"]: not is_guest(each) for each in people}
            self._listed[workspace] = (time.monotonic() + REMEMBER_SECONDS, is_member)
        return all(is_member.get(user) for user in users)

    async def named(self, workspace: str, text: str) -> str:
        """Adds names to the mentions in a message's text, which Slack gives as bare ids."""
        bare = bare_mentions(text)[:MOST_NAMED]
        names = await asyncio.gather(*(self._name_of(workspace, each) for each in bare))
        return with_names(text, dict(zip(bare, names, strict=True)))

    async def _name_of(self, workspace: str, mention: str) -> str:
        """Shares one request among the messages that are named together, as those of a search are."""
        key = (workspace, mention)
        if key not in self._naming:
            self._naming[key] = asyncio.create_task(self._fetch_name(workspace, mention))
            self._naming[key].add_done_callback(lambda _: self._naming.pop(key))
        return await asyncio.shield(self._naming[key])

    async def _fetch_name(self, workspace: str, mention: str) -> str:
        """The name behind a mention. A private channel gets none, since not all readers may know its name."""
        if mention.startswith("@"):
            return (await self.profile(workspace, mention[1:])).name
        with suppress(*PlatformError):
            if group := mention.partition("^")[2]:
                groups = (await self._api.call(workspace, "usergroups_list"))["usergroups"]
                return next((each["handle"] for each in groups if each["id"] == group), "")
            info = (await self._api.call(workspace, "conversations_info", channel=mention[1:]))["channel"]
            if not info.get("is_private"):
                return str(info.get("name", ""))
        return ""


class SlackChannels(Channels):
    """Says who can read the channels of one workspace."""

    def __init__(self, api: SlackApi, directory: Directory, workspace: str) -> None:
        super().__init__()
        self._api = api
        self._directory = directory
        self._workspace = workspace
        self.known_joined: set[str] = set()

    async def join(self, channel: str) -> bool:
        """Joins the channel if it can, and returns whether the bot is in it. Refuses where it surely cannot post."""
        if is_direct(channel):
            return False  # none can be joined, and only a post shows whether it is the bot's own
        try:
            if channel in self.known_joined or (await self._info(channel)).get("is_member"):
                return True
        except PlatformError as error:
            if code_of(error) == "channel_not_found":
                raise Refusal("blocked.slack_invite") from error
        try:
            await self._api.call(self._workspace, "conversations_join", channel=channel)
        except PlatformError:
            return False  # it may still post there
        self.known_joined.add(channel)
        return True

    async def name(self, channel: str) -> str:
        if not is_direct(channel):
            with suppress(*PlatformError):
                return f"#{(await self._outline(channel)).get('name', channel)}"
        return channel

    async def is_public(self, channel: str) -> bool:
        if is_direct(channel):
            return False
        async with _in_time(unless=("channel_not_found", "missing_scope")):  # the first: it is private, or gone
            return is_public_channel(await self._outline(channel))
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
                ask = partial(self._api.call_patiently, self._workspace, "conversations_open", users=person)
                return bool((await self._once(("direct", person), ask))["channel"]["id"] == channel)
            if likely and person in await self._members(channel):
                return True
            # They may have been made a guest. Asking now, beside the channel, saves a round trip below.
            self._directory.look_up(self._workspace, person, FRESH_SECONDS)
            theirs = None
            if await self._many("channel", channel):
                with suppress(*PlatformError):  # each channel can still be asked about
                    theirs, _ = await asyncio.gather(self._channels_of(person), self._channels_of(None))
            if theirs and channel in theirs:
                return True
            if is_public_channel(await self._outline(channel)) and (await self._membership_of(person)).full_member:
                return True
            return theirs is None and person in await self._members(channel)
        return False

    async def is_guest(self, person: str) -> bool:
        try:
            return (await self._membership_of(person)).guest
        except PlatformError as error:
            if isinstance(error, Blocked):
                raise Unanswered(error.key, **error.values) from error
            raise Unanswered("refusal.who_unknown") from error

    async def is_full_member(self, person: str) -> bool:
        async with _in_time():
            return (await self._membership_of(person, FRESH_SECONDS)).full_member

    async def _membership_of(self, person: str, seconds: float = REMEMBER_SECONDS) -> Profile:
        """The person's profile, asked for within the last `seconds`."""
        try:
            return await self._directory.sure_profile(self._workspace, person, seconds)
        except Throttled:  # as when hundreds vote at once
            is_member = await self._directory.are_members(self._workspace, [person])
            return Profile(guest=not is_member, full_member=is_member)

    async def shows_replies(self, channel: str) -> bool:
        try:
            if is_direct(channel):
                answer = await self._api.call_patiently(self._workspace, "auth_test")
                scope = "im:history"
            else:
                answer = await self._answer_about(channel)
                if not (answer["channel"].get("is_member") or channel in self.known_joined):
                    return False
                scope = "groups:history" if answer["channel"].get("is_private") else "channels:history"
        except PlatformError:
            return False
        return scope in granted_scopes(answer)

    async def joined(self) -> dict[str, str]:
        async with _in_time():
            channels = (await self._channels_of(None)).values()
        return {each["id"]: f"#{each['name']}" for each in channels if not each.get("is_archived")}

    def why_no_history(self, channel: str) -> Notice | None:
        if is_direct(channel):  # where people give their private answers
            return notice("history.direct")
        may_read = self._api.may(self._workspace, "channels:history")
        return None if may_read else notice("history.scope", scope="channels:history")

    async def human_reader(self, person: str, channel: str) -> Person | None:
        async with _in_time(unless=("user_not_found", "user_not_visible")):
            profile = await self._directory.sure_profile(self._workspace, person)
            if profile.can_vote and await self.is_reader(person, channel):
                return Person(id=person, language=profile.language, zone=profile.zone)
        return None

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

    async def _outline(self, channel: str) -> Any:
        """The channel's name and kind. Slack describes about fifty a minute, so many are taken from the bot's list."""
        if await self._many("channel", channel):
            with suppress(*PlatformError, KeyError):
                return (await self._channels_of(None))[channel]
        return await self._info(channel)

    async def _channels_of(self, person: str | None) -> dict[str, Any]:
        """The channels that a person is in, or else the bot, by id."""

        async def ask() -> dict[str, Any]:
            kinds = "public_channel" + ",private_channel" * self._api.may(self._workspace, "groups:read")
            wanted = {"user": person, "types": kinds, "team_id": self._workspace.partition(":")[2]}
            listed = await self._api.every(self._workspace, "users_conversations", "channels", **wanted)
            return {each["id"]: each for each in listed}

        return await self._once(("channels of", person), ask)

    async def _info(self, channel: str) -> Any:
        return (await self._answer_about(channel))["channel"]

    async def _answer_about(self, channel: str) -> Any:
        ask = partial(self._api.call_patiently, self._workspace, "conversations_info", channel=channel)
        return await self._once(("info", channel), ask)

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
