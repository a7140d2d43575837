"""Which workspaces have installed Moot, which is the operator's own, and who is from another organisation."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from slack_bolt.async_app import AsyncBoltContext
from slack_sdk.oauth.installation_store import Installation
from slack_sdk.oauth.installation_store.async_installation_store import AsyncInstallationStore
from slack_sdk.oauth.state_store.async_state_store import AsyncOAuthStateStore

from bot.settings.settings import Settings
from bot.slack.api import SlackApi
from bot.slack.channels import Profile
from bot.slack.errors import SDK_ERRORS
from jobs.service import Installations, Installed, Ownership


def workspace_of(team_id: str | None) -> str:
    return f"slack:{team_id}"


class BotToken(Ownership):
    """Knows the operator's workspace as the one that SLACK_BOT_TOKEN belongs to."""

    def __init__(self, settings: Settings, api: SlackApi) -> None:
        self._settings = settings
        self._api = api
        self._workspace = ""

    async def operator_runs(self, workspace: str) -> bool:
        if not self._settings.slack_oauth:
            return True  # that token answers every request
        if self._settings.slack_bot_token and not self._workspace:
            with suppress(*SDK_ERRORS):  # beside OAuth it may be a stale one
                who = await self._api.client(self._settings.slack_bot_token).auth_test()
                self._workspace = workspace_of(who["team_id"])
        return workspace == self._workspace


class OAuthStore(AsyncInstallationStore, AsyncOAuthStateStore):
    """Lets Bolt's OAuth flow keep its installations and states in the service."""

    def __init__(self, installations: Installations) -> None:
        self._installations = installations

    async def async_save(self, installation: Installation) -> None:
        installed = Installed(
            token=installation.bot_token or "",
            bot_id=installation.bot_id or "",
            bot_user_id=installation.bot_user_id or "",
        )
        await self._installations.save(workspace_of(installation.team_id), installed, installation.team_name or "")

    async def async_issue(self, *args: Any, **kwargs: Any) -> str:
        return await self._installations.issue_state()

    async def async_consume(self, state: str) -> bool:
        return await self._installations.consume_state(state)


@dataclass(frozen=True)
class Organisation:
    """The team that a request is served for, as opposed to another organisation in a shared channel."""

    team: str  # the workspace that the request is served for
    ids: frozenset[str]  # of the workspace, and of its Enterprise Grid

    @classmethod
    def serving(cls, context: AsyncBoltContext) -> Self:
        """Finds the team whose token answers, since a shared channel's payload may name the sender's instead."""
        installed = context.authorize_result
        assert installed and installed.team_id
        in_our_grid = installed.enterprise_id and context.enterprise_id == installed.enterprise_id
        team = context.team_id if in_our_grid and context.team_id else installed.team_id
        return cls(team, frozenset(filter(None, [team, installed.team_id, installed.enterprise_id])))

    def has(self, profile: Profile, body: dict[str, Any]) -> bool:
        """Whether the sender belongs to it, by their profile, or by the payload if Slack gave no profile."""
        return bool(self.ids & (profile.belongs_to or {_team_of_sender(body)}))


def _team_of_sender(body: dict[str, Any]) -> str:
    event = body.get("event", {})
    named = event.get("user_team") or event.get("team") or body.get("user", {}).get("team_id")
    return str(named or body.get("team_id"))
