"""The service's installations, as Bolt's OAuth flow wants them, and which workspace is the operator's own."""

from contextlib import suppress
from typing import Any

from slack_sdk.oauth.installation_store import Installation
from slack_sdk.oauth.installation_store.async_installation_store import AsyncInstallationStore
from slack_sdk.oauth.state_store.async_state_store import AsyncOAuthStateStore

from bot.settings.settings import Settings
from bot.slack.api import SlackApi
from bot.slack.doctor import FAILURES
from jobs.service import Installations, Installed, Ownership


def workspace_of(team_id: str | None) -> str:
    return f"slack:{team_id}"


class BotToken(Ownership):
    """The operator runs the workspace that SLACK_BOT_TOKEN belongs to."""

    def __init__(self, settings: Settings, api: SlackApi) -> None:
        self._settings = settings
        self._api = api
        self._workspace = ""

    async def operator_runs(self, workspace: str) -> bool:
        if not self._settings.slack_oauth:
            return True  # that token answers every request
        if self._settings.slack_bot_token and not self._workspace:
            with suppress(*FAILURES):  # beside OAuth it may be a stale one
                who = await self._api.client(self._settings.slack_bot_token).auth_test()
                self._workspace = workspace_of(who["team_id"])
        return workspace == self._workspace


class OAuthStore(AsyncInstallationStore, AsyncOAuthStateStore):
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
